//! The small panels that float over the picture.

use egui::{Align2, Area, Id, Label, Margin, Order, Sense, Ui, Vec2, vec2};
use web_time::Instant;

use super::icons;
use super::theme::{self, DANGER, SERIES, WARNING};
use super::widgets;
use crate::viewer::app::{Action, App, Tool};
use crate::viewer::session::Level;

const INSET: f32 = 12.0;

pub fn float(ui: &Ui, name: &str, app: &App, corner: Align2) -> Area {
    let position = corner.pos_in_rect(&app.viewport.rect.shrink(INSET));
    Area::new(ui.id().with(name)).pivot(corner).fixed_pos(position).constrain(false)
}

pub fn tools(ui: &Ui, app: &mut App) {
    let tools = [
        (Tool::Look, icons::POINTER),
        (Tool::Select, icons::MOVE),
        (Tool::Place, icons::CUBE),
        (Tool::Erase, icons::ERASER),
        (Tool::Paint, icons::ROLLER),
        (Tool::Fill, icons::BUCKET),
        (Tool::Eyedropper, icons::EYEDROPPER),
    ];
    let has_parts = app.session.document.parts.is_some();
    float(ui, "tools", app, Align2::LEFT_TOP).show(ui, |ui| {
        theme::card(4).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            for (tool, icon) in tools.into_iter().filter(|(tool, _)| has_parts || *tool != Tool::Select) {
                let button = widgets::tool_button(ui, icon, "", app.editor.tool == tool);
                if widgets::explain(button, Action::Use(tool)).clicked() {
                    app.perform(Action::Use(tool));
                }
            }
        })
    });
}

/// Background work and notices. They show even while the panels are hidden.
pub fn messages(ui: &Ui, app: &mut App, is_compiling: bool) {
    app.session.notices.begin_layout(Instant::now());
    let is_dropping = ui.input(|input| !input.raw.hovered_files.is_empty());
    let busy = (is_compiling.then_some(("Compiling a shader", None)))
        .or(is_dropping.then_some(("Drop the file to open it", None)))
        .or(app.session.activity().map(|(label, share)| (label, Some(share).filter(|&share| share > 0.0))));
    if let Some((label, share)) = busy {
        let corner = if app.session.has_document() { Align2::CENTER_TOP } else { Align2::CENTER_CENTER };
        float(ui, "busy", app, corner).interactable(false).show(ui, |ui| {
            theme::card(Margin::symmetric(16, 10)).show(ui, |ui| {
                let width = ui.add(Label::new(label).extend()).rect.width();
                share.inspect(|&share| widgets::progress_bar(ui, width, share));
            })
        });
    }

    let mut bottom = app.viewport.rect.right_bottom() - Vec2::splat(INSET);

    let (widest, mut dismissed) = ((app.viewport.rect.width() - 130.0).clamp(80.0, 440.0), None);
    for (index, notice) in app.session.notices.all().iter().enumerate().rev() {
        let area = Area::new(Id::new((index, &notice.text))).order(Order::Foreground).pivot(Align2::RIGHT_BOTTOM);
        let shown = area.fixed_pos(bottom).show(ui, |ui| {
            theme::card(Margin { left: 12, ..Margin::same(4) }).show(ui, |ui| {
                let text = ui.painter().layout(notice.text.clone(), theme::BODY, theme::TEXT, widest);
                let size = vec2(ui.spacing().item_spacing.x, text.size().y.max(18.0) + 12.0);
                ui.allocate_ui_with_layout(size, egui::Layout::left_to_right(egui::Align::Center), |ui| {
                    let color = match notice.level {
                        Level::Info => SERIES[1],
                        Level::Warning => WARNING,
                        Level::Error(_) => DANGER,
                    };
                    let (dot, _) = ui.allocate_exact_size(vec2(12.0, 8.0), Sense::hover());
                    ui.painter().circle_filled(dot.left_center() + vec2(4.0, 0.0), 4.0, color);
                    ui.label(text);
                    if widgets::tool_button(ui, icons::CLOSE, "", false).clicked() {
                        dismissed = Some(index);
                    }
                })
            })
        });
        bottom.y -= shown.response.rect.height() + 6.0;
    }
    if let count @ 1.. = app.session.notices.pushed_out() {
        let area = Area::new(ui.id().with("more")).order(Order::Foreground).pivot(Align2::RIGHT_BOTTOM);
        let label =
            Label::new(format!("The {} has {count} more", if cfg!(web) { "console" } else { "terminal" })).extend();
        area.fixed_pos(bottom).show(ui, |ui| theme::card(Margin::symmetric(12, 6)).show(ui, |ui| ui.add(label)));
    }
    dismissed.into_iter().for_each(|index| app.session.notices.dismiss(index));
}
