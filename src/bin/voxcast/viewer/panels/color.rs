//! Picking a colour.

use egui::ecolor::HsvaGamma;
use egui::{Color32, Mesh, Response, Sense, StrokeKind, TextEdit, Ui, Vec2, vec2};

use super::theme::{BACKDROP, ROUNDING, ROW_HEIGHT, TEXT};
use crate::values;

#[derive(Default)]
pub struct ColorPicker {
    /// Kept beside the colour, since grey has no hue to come back to.
    shade: HsvaGamma,
    hex: String,
}

pub fn hex([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

pub fn opaque([red, green, blue]: [u8; 3]) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

impl ColorPicker {
    /// Tells whether the user has chosen the colour.
    pub fn show(&mut self, ui: &mut Ui, color: &mut [u8; 3], is_in_use: bool) -> bool {
        if Color32::from(self.shade) != opaque(*color) {
            self.shade = opaque(*color).into();
        }
        let shade = &mut self.shade;
        let (hue, pure) = (shade.h, |h| HsvaGamma { h, s: 1.0, v: 1.0, a: 1.0 });
        let in_square = color_field(ui, 104.0, vec2(shade.s, 1.0 - shade.v), |at| HsvaGamma {
            s: at.x,
            v: 1.0 - at.y,
            ..pure(hue)
        });
        let on_strip = color_field(ui, 14.0, vec2(hue, 0.5), |at| pure(at.x));
        in_square.inspect(|at| (shade.s, shade.v) = (at.x, 1.0 - at.y));
        on_strip.inspect(|at| shade.h = at.x);
        let mut is_chosen = in_square.or(on_strip).is_some();
        if is_chosen {
            let [red, green, blue, _] = Color32::from(*shade).to_array();
            *color = [red, green, blue];
        }

        ui.horizontal(|ui| {
            let (rect, swatch) = ui.allocate_exact_size(vec2(ui.available_width() - 92.0, ROW_HEIGHT), Sense::CLICK);
            ui.painter().rect_filled(rect, ROUNDING, opaque(*color));
            mark(ui, &swatch, is_in_use);
            let id = ui.id().with("hex");
            if !ui.memory(|memory| memory.has_focus(id)) {
                self.hex = hex(*color);
            }
            let field =
                TextEdit::singleline(&mut self.hex).id(id).font(egui::TextStyle::Monospace).margin(vec2(9.0, 6.0));
            let field = ui.add(field.desired_width(f32::INFINITY));
            let typed = values::color(self.hex.trim()).ok().filter(|_| field.changed());
            is_chosen |= swatch.clicked() || typed.is_some();
            *color = typed.unwrap_or(*color);
        });
        is_chosen
    }
}

/// A gradient with a marker. Places in it run from 0 to 1, and it returns the one that the pointer is pressed on.
fn color_field(ui: &mut Ui, height: f32, marker: Vec2, color_at: impl Fn(Vec2) -> HsvaGamma) -> Option<Vec2> {
    const STEPS: u32 = 6;
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::CLICK | Sense::DRAG);
    let mut mesh = Mesh::default();
    for index in 0..(STEPS + 1).pow(2) {
        let (column, row) = (index % (STEPS + 1), index / (STEPS + 1));
        let at = vec2(column as f32, row as f32) / STEPS as f32;
        mesh.colored_vertex(rect.lerp_inside(at), color_at(at).into());
        if column < STEPS && row < STEPS {
            mesh.add_triangle(index, index + 1, index + STEPS + 1);
            mesh.add_triangle(index + 1, index + STEPS + 1, index + STEPS + 2);
        }
    }
    ui.painter().add(mesh);
    let center = rect.shrink(6.0).clamp(rect.lerp_inside(marker));
    ui.painter().circle_stroke(center, 4.0, (3.0, Color32::from_black_alpha(110)));
    ui.painter().circle_stroke(center, 4.5, (1.5, Color32::WHITE));
    response.interact_pointer_pos().map(|pointer| (rect.clamp(pointer) - rect.min) / rect.size())
}

/// Rings the colour or block that is in use.
pub fn mark(ui: &Ui, swatch: &Response, is_in_use: bool) {
    if is_in_use {
        ui.painter().rect_stroke(swatch.rect, ROUNDING, (3.0, BACKDROP), StrokeKind::Inside);
    }
    if is_in_use || swatch.hovered() {
        ui.painter().rect_stroke(swatch.rect, ROUNDING, (if is_in_use { 2.0 } else { 1.0 }, TEXT), StrokeKind::Inside);
    }
}
