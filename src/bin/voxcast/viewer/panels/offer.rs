//! The card that offers what an earlier viewer left unsaved. It asks nothing of the user until they want it to.

use egui::{Align2, Button, RichText, Ui};

use super::cards::float;
use super::dialogs::footer;
use super::theme::{self, ACCENT, DIM};
use crate::terminal;
use crate::viewer::app::App;

const WIDTH: f32 = 300.0;
/// Leaves the tools clear.
const MARGIN: f32 = 110.0;

pub fn show(ui: &Ui, app: &mut App) {
    let Some(offer) = app.session.offers.first().filter(|_| app.session.has_document()) else { return };
    let age = indicatif::HumanDuration(offer.written().elapsed().unwrap_or_default());
    let mut text = format!("The viewer ended {age} ago with unsaved edits to {}.", terminal::plain_text(offer.name()));
    if app.session.offers.len() > 1 {
        text += &format!(" This is the newest of {}.", app.session.offers.len());
    }
    let refusal = if offer.is_rescue_file() { "Forget" } else { "Delete" };
    let width = WIDTH.min(app.viewport.rect.width() - MARGIN);
    float(ui, "offer", app, Align2::RIGHT_TOP).show(ui, |ui| {
        theme::card(14).show(ui, |ui| {
            ui.set_width(width);
            ui.label("Get your edits back?");
            ui.label(RichText::new(text).color(DIM));
            footer(ui, |ui| {
                if ui.add(Button::new("Open").fill(ACCENT)).clicked() {
                    app.session.accept_offer();
                }
                if ui.button("Later").clicked() {
                    app.session.offers.clear();
                }
                if ui.button(refusal).clicked() {
                    app.session.discard_offer();
                }
            });
        })
    });
}
