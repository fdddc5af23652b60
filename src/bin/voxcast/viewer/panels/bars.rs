//! The bars above and below the picture.

use egui::{Align, Label, Layout, RichText, Ui};

use super::brush;
use super::icons::{self, Icon};
use super::readings::Refinement;
use super::theme::{DIM, FAINT};
use super::widgets::{self, Scale};
use crate::viewer::app::{Action, App, Brush, Target, Tool};

/// In a narrower bar, buttons that have an icon drop their label.
const MIN_WIDTH_FOR_LABELS: f32 = 800.0;

pub fn top(ui: &mut Ui, app: &mut App) {
    let has_labels = ui.available_width() >= MIN_WIDTH_FOR_LABELS;
    let document = &app.session.document;
    let (can_undo, can_redo) = (document.history.next_undo().is_some(), document.history.next_redo().is_some());
    let mut clicked = None;
    let mut button = |ui: &mut Ui, icon: Icon, label: &str, action: Action| {
        let label = if has_labels || icon.is_empty() { label } else { "" };
        if widgets::explain(widgets::tool_button(ui, icon, label, false), action).clicked() {
            clicked = Some(action);
        }
    };
    ui.horizontal_centered(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        button(ui, icons::NEW, "New", Action::New);
        button(ui, icons::OPEN, "Open", Action::Open);
        button(ui, icons::SAVE, "Save", Action::Save);
        button(ui, &[], "Save as", Action::SaveAs);
        ui.add(egui::Separator::default().spacing(12.0).shrink(6.0));
        ui.add_enabled_ui(can_undo, |ui| button(ui, icons::UNDO, "", Action::Undo));
        ui.add_enabled_ui(can_redo, |ui| button(ui, icons::REDO, "", Action::Redo));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            button(ui, icons::QUESTION, "", Action::ToggleHelp);
            button(ui, icons::TERMINAL, "Copy command", Action::CopyCommand);
            button(ui, icons::CAMERA, "Screenshot", Action::Screenshot);
            if app.session.has_document() && ui.available_width() > 60.0 {
                let edited = if document.history.has_unsaved_edits() { "  ·  edited" } else { "" };
                let name = Label::new(RichText::new(document.name() + edited).color(DIM)).truncate();
                ui.centered_and_justified(|ui| ui.add(name));
            }
        });
    });
    clicked.into_iter().for_each(|action| app.perform(action));
}

/// The controls of an animation.
pub fn timeline(ui: &mut Ui, app: &mut App) {
    const RATE_WIDTH: f32 = 110.0;
    let Some(playback) = &app.session.document.playback else { return };
    let (mut frame, last, mut rate) = (playback.frame, playback.frame_count - 1, playback.frames_per_second);
    let icon = if playback.is_playing() { icons::PAUSE } else { icons::PLAY };
    ui.horizontal_centered(|ui| {
        if widgets::explain(widgets::tool_button(ui, icon, "", false), Action::TogglePlaying).clicked() {
            app.perform(Action::TogglePlaying);
        }
        ui.allocate_ui([(ui.available_width() - RATE_WIDTH).max(1.0), ui.available_height()].into(), |ui| {
            if widgets::slider(ui, "Frame", &mut frame, Scale::even(0..=last, 1.0), |it| format!("{it} / {last}")) {
                app.pause_at(frame.into());
            }
        });
        widgets::slider(ui, "Rate", &mut rate, Scale::even(1..=30, 1.0), |rate| format!("{rate} fps"));
    });
    app.session.document.playback.iter_mut().for_each(|playback| playback.frames_per_second = rate);
}

pub fn status(ui: &mut Ui, app: &App, target: Option<Target>, refinement: Option<Refinement>) {
    let small = |text: String| Label::new(RichText::new(text).small().color(DIM)).truncate();
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        ui.add(small(progress(app, refinement)));
        if let Some(Target { cell, voxel, object, .. }) = target.filter(|target| !target.voxel.is_empty()) {
            ui.label(RichText::new("  |  ").small().color(FAINT));
            let name = brush::name_of(voxel, app.session.document.scene.palette());
            let cell = object.to_scene(cell.as_dvec3() + 0.5).floor().as_i64vec3();
            ui.add(small(format!("{name}  at  {}, {}, {}", cell.x, cell.y, cell.z)));
        }
        ui.add_space(16.0);
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(small(hints(app).join("  ·  "))));
    });
}

fn progress(app: &App, refinement: Option<Refinement>) -> String {
    let Some(Refinement { size, samples, wanted_samples: wanted }) = refinement else { return String::new() };
    let streaming = app.session.document.endless.as_ref().map(|endless| endless.driver.status().percent_loaded);
    let state = match streaming.filter(|&percent| percent < 100) {
        Some(percent) => format!("world {percent}% loaded"),
        None if wanted == 1 => "1 sample".into(),
        None if samples >= wanted => format!("{samples} samples"),
        None => format!("{samples} of {wanted} samples"),
    };
    format!("{} × {}  ·  {state}", size.x, size.y)
}

fn hints(app: &App) -> Vec<&'static str> {
    let mut hints = match app.editor.tool {
        _ if app.is_focusing => vec!["Click what should be sharp"],
        Tool::Look if app.has_mouse_look => vec![],
        Tool::Look if app.rig.is_flying => vec!["Drag to look"],
        Tool::Look => vec!["Drag to turn"],
        Tool::Select => vec!["Click a part to select it", "Drag to move it"],
        Tool::Fill => vec!["Click to recolour all that is joined"],
        _ if app.editor.tool.uses_brush() && app.editor.brush == Brush::Drag => vec!["Drag from corner to corner"],
        Tool::Place => vec!["Click or drag to place"],
        Tool::Erase => vec!["Click or drag to erase"],
        Tool::Paint => vec!["Click or drag to paint"],
        Tool::Eyedropper => vec!["Click to take a colour or block"],
    };
    if app.has_mouse_look {
        hints.push("Esc frees the mouse");
    } else if app.editor.tool != Tool::Look {
        hints.push("Right drag to turn");
    }
    hints.extend(if app.rig.is_flying {
        ["WASD to fly", "Wheel for speed"]
    } else {
        ["Wheel to zoom", "Middle drag to pan"]
    });
    hints.push("F1 for help");
    hints
}
