//! The file's palette, and the editor of one colour's material.

use egui::{Rect, Sense, StrokeKind, Ui, Vec2, vec2};
use voxcast::Material;
use voxcast::blocks::Visibility;
use voxcast::world::Swatches;

use super::color::{ColorPicker, hex, opaque};
use super::theme::{BACKDROP, TEXT};
use super::widgets::{Scale, choice, heading, note, slider};
use crate::viewer::app::App;

const COLUMNS: usize = 16;
/// Swatches are wider than they are high, which leaves room for the material below.
const SWATCH_HEIGHT: f32 = 11.0;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Matte,
    Glossy,
    Glass,
    Cloud,
    Lamp,
}

impl Kind {
    const ALL: [(Self, &str); 5] = [
        (Self::Matte, "Matte"),
        (Self::Glossy, "Metal"),
        (Self::Glass, "Glass"),
        (Self::Cloud, "Cloud"),
        (Self::Lamp, "Lamp"),
    ];

    fn of(material: &Material) -> Self {
        match material {
            _ if material.is_cloud() => Self::Cloud,
            _ if material.visibility == Visibility::Translucent => Self::Glass,
            _ if material.emission > 0.0 => Self::Lamp,
            _ if *material == Material::matte(material.color) => Self::Matte,
            _ => Self::Glossy,
        }
    }

    fn example(self, color: [u8; 3]) -> Material {
        match self {
            Self::Matte => Material::matte(color),
            Self::Glossy => Material::metal(color, 0.2),
            Self::Glass => Material::glass(color),
            Self::Cloud => Material::cloud(color, 0.2),
            Self::Lamp => Material::emissive(color, 2.0),
        }
    }
}

pub fn show(ui: &mut Ui, app: &mut App, picker: &mut ColorPicker) {
    let Some(swatches) = app.session.document.parts.as_ref().map(|parts| parts.swatches()) else { return };
    if let Some(index) = board(ui, swatches, app.editor.swatch) {
        app.editor.swatch = Some(index);
        app.editor.block = None;
    }
    let Some(index) = app.editor.swatch else {
        return note(ui, "Click a colour to paint with it, or to change it wherever it is used.");
    };
    let before = swatches.material(index);
    heading(ui, &format!("Colour {index}, wherever it is used"));
    let mut material = choice(ui, Kind::of(&before), &Kind::ALL).map_or(before, |kind| kind.example(before.color));
    sliders(ui, &mut material);
    picker.show(ui, &mut material.color, false);
    app.editor.color = material.color;
    if material != before && !app.session.is_opening() {
        app.session.document.change_parts(|parts, scene| parts.set_swatch(index, material, scene));
    }
}

/// Returns the index that has been clicked.
fn board(ui: &mut Ui, swatches: &Swatches, chosen: Option<u8>) -> Option<u8> {
    let pitch = vec2(ui.available_width() / COLUMNS as f32, SWATCH_HEIGHT);
    let (whole, response) = ui.allocate_exact_size(pitch * COLUMNS as f32, Sense::CLICK);
    let places = swatches.order().iter().enumerate().map(|(place, &index)| {
        let corner = whole.min + vec2((place % COLUMNS) as f32, (place / COLUMNS) as f32) * pitch;
        (index, Rect::from_min_size(corner, pitch))
    });
    let pointer = response.hover_pos().or(response.interact_pointer_pos());
    let hovered = places.clone().find(|(_, rect)| pointer.is_some_and(|at| rect.contains(at))).map(|(index, _)| index);
    for (index, rect) in places.clone() {
        let (material, rect) = (swatches.material(index), Rect::from_min_size(rect.min, pitch - Vec2::splat(1.0)));
        ui.painter().rect_filled(rect, 1, opaque(material.color));
        // A dot marks the colours that have a material.
        if Kind::of(&material) != Kind::Matte {
            ui.painter().circle(rect.center(), 1.8, TEXT, (1.0, BACKDROP));
        }
    }
    for (index, rect) in places.filter(|(index, _)| [chosen, hovered].contains(&Some(*index))) {
        ui.painter().rect_stroke(rect, 2, (1.0, BACKDROP), StrokeKind::Inside);
        ui.painter().rect_stroke(rect, 2, (if Some(index) == chosen { 2.0 } else { 1.0 }, TEXT), StrokeKind::Outside);
    }
    let index = hovered?;
    response
        .on_hover_text_at_pointer(format!("{index}:  {}", hex(swatches.material(index).color)))
        .clicked()
        .then_some(index)
}

/// No slider reaches the value at which its material would be of another kind, and the slider would vanish.
fn sliders(ui: &mut Ui, material: &mut Material) {
    let percent = |it: f32| format!("{:.0}%", it * 100.0);
    match Kind::of(material) {
        Kind::Matte => {}
        Kind::Glossy => {
            slider(ui, "Metal", &mut material.metal, Scale::even(0.01..=1.0, 0.01), percent);
            slider(ui, "Roughness", &mut material.roughness, Scale::even(0.0..=0.99, 0.01), percent);
        }
        Kind::Glass => {
            slider(ui, "Opacity", &mut material.opacity, Scale::even(0..=1, 0.01), percent);
            slider(ui, "Tint", &mut material.absorption, Scale::curved(0..=4, 0.01), |it| format!("{it:.2}"));
            slider(ui, "Refraction", &mut material.ior, Scale::even(1..=3, 0.01), |it| format!("{it:.2}"));
        }
        Kind::Cloud => {
            if slider(ui, "Density", &mut material.scattering, Scale::curved(0.01..=4.0, 0.01), |it| format!("{it:.2}"))
            {
                *material = Material::cloud(material.color, material.scattering);
            }
        }
        Kind::Lamp => {
            slider(ui, "Brightness", &mut material.emission, Scale::curved(0.1..=100.0, 0.1), |it| format!("{it:.1}"));
        }
    }
}
