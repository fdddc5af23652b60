//! The questions that a session asks.

use std::path::Path;

use egui::text::{CCursor, CCursorRange};
use egui::{Align, Button, Color32, Id, Key, Layout, Modal, Modifiers, RichText, ScrollArea, TextEdit, Ui, vec2};
use voxcast::formats::MeshOptions;

use super::chooser::Chooser;
use super::theme::{self, ACCENT, DIM};
use super::widgets;
use crate::mesh_args::MeshArgs;
use crate::paths::is_same_file;
use crate::terminal;
use crate::viewer::app::App;
use crate::viewer::session::{Prompt, Session, file_name};

#[derive(Default)]
pub struct Dialogs {
    chooser: Option<Chooser>,
}

pub fn modal(id: Id) -> Modal {
    Modal::new(id).frame(theme::card(20)).backdrop_color(Color32::from_black_alpha(130))
}

/// The button that Enter presses, unless Tab has gone to another.
pub fn default_button(ui: &mut Ui, label: &str) -> bool {
    let takes_enter = ui.memory(|memory| memory.focused().is_none()) || ui.text_edit_focused();
    ui.add(Button::new(label).fill(ACCENT)).clicked()
        || (takes_enter && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter)))
}

pub fn cancel_button(ui: &mut Ui, session: &mut Session) {
    if ui.button("Cancel").clicked() {
        session.cancel();
    }
}

/// A row of buttons from the right.
pub fn footer(ui: &mut Ui, buttons: impl FnOnce(&mut Ui)) {
    ui.add_space(10.0);
    ui.allocate_ui_with_layout([ui.available_width(), 26.0].into(), Layout::right_to_left(Align::Center), buttons);
}

impl Dialogs {
    pub fn show(&mut self, ui: &Ui, App { session, .. }: &mut App) {
        let prompt = session.prompt.clone();
        self.chooser.take_if(|chooser| Some(&chooser.prompt) != prompt.as_ref());
        let Some(prompt) = prompt else { return };
        let width = (ui.content_rect().width() - 64.0).max(120.0);
        let shown = modal(Id::new(std::mem::discriminant(&prompt))).show(ui, |ui| {
            ui.set_width(width.min(if matches!(prompt, Prompt::FileToOpen | Prompt::FileToSave | Prompt::SkyToOpen) {
                560.0
            } else {
                400.0
            }));
            match &prompt {
                Prompt::UnsavedEdits => unsaved_edits(ui, session),
                Prompt::Replace(path) => replace(ui, session, path),
                Prompt::Losses(path, losses) => confirm_losses(ui, session, path, losses),
                Prompt::FileToOpen => self.choose_file(ui, session, &prompt, "Open"),
                Prompt::FileToSave => self.choose_file(ui, session, &prompt, "Save as"),
                Prompt::SkyToOpen => self.choose_file(ui, session, &prompt, "Open a picture of the sky"),
            }
        });
        if shown.should_close() {
            session.cancel();
        }
        if session.prompt != Some(prompt) {
            ui.request_repaint();
        }
    }

    fn choose_file(&mut self, ui: &mut Ui, session: &mut Session, prompt: &Prompt, heading: &str) {
        ui.heading(heading);
        self.chooser.get_or_insert_with(|| Chooser::new(prompt.clone(), session)).show(ui, session);
    }
}

fn unsaved_edits(ui: &mut Ui, session: &mut Session) {
    ui.heading("Save your edits?");
    ui.label(RichText::new(format!("{} has edits that are not saved.", session.document.name())).color(DIM));
    footer(ui, |ui| {
        if default_button(ui, "Save") {
            session.save();
        }
        cancel_button(ui, session);
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            if ui.button("Discard the edits").clicked() {
                session.depart();
            }
        });
    });
}

fn replace(ui: &mut Ui, session: &mut Session, path: &Path) {
    ui.heading(format!("Replace {}?", file_name(path)));
    let document = &session.document;
    let is_source = document.path.as_ref().is_some_and(|source| is_same_file(source, path));
    let consequence = match is_source {
        true => "This is the file that you opened. It will hold what you see now.",
        false => "The file exists. What it holds now will be lost.",
    };
    ui.label(RichText::new(consequence).color(DIM));
    if confirm_file(ui, session, "Replace") {
        session.write(path.to_owned());
    }
}

fn confirm_losses(ui: &mut Ui, session: &mut Session, path: &Path, losses: &[String]) {
    ui.heading(format!("{} cannot hold everything", file_name(path)));
    ui.label(RichText::new("Nothing has been written yet. This is what saving would change:").color(DIM));
    ScrollArea::vertical().max_height(220.0).show(ui, |ui| {
        for loss in losses {
            ui.horizontal_top(|ui| {
                (ui.colored_label(theme::WARNING, "•"), ui.add(egui::Label::new(terminal::plain_text(loss)).wrap()))
            });
        }
    });
    if confirm_file(ui, session, "Save anyway") {
        session.write_despite(path.to_owned(), losses.to_vec());
    }
}

/// The buttons of a question about a file to write. Tells whether the answer is to go on.
fn confirm_file(ui: &mut Ui, session: &mut Session, label: &str) -> bool {
    let mut goes_on = false;
    footer(ui, |ui| {
        goes_on = default_button(ui, label);
        if ui.button("Another name").clicked() {
            session.prompt = Some(Prompt::FileToSave);
        }
        cancel_button(ui, session);
    });
    goes_on
}

pub fn mesh_options(ui: &mut Ui, mesh: &mut MeshArgs) {
    const RESOLUTIONS: [(u32, &str); 6] =
        [(64, "64"), (128, "128"), (256, "256"), (512, "512"), (1024, "1024"), (2048, "2048")];
    let cells = mesh.resolution.unwrap_or(MeshOptions::DEFAULT_RESOLUTION);
    ui.label(format!("Cells along the longest side of a mesh: {cells}"));
    mesh.resolution = widgets::choice(ui, cells, &RESOLUTIONS).or(mesh.resolution);
    widgets::switch(ui, "Fill closed meshes", &mut mesh.solid);
}

/// A field that always has the keyboard. After `selects_all`, what is typed replaces the name that was there.
pub fn name_field(ui: &mut Ui, name: &mut String, hint: &str, selects_all: bool) {
    let id = Id::new("file name");
    if selects_all {
        let mut state = TextEdit::load_state(ui, id).unwrap_or_default();
        let all = CCursorRange::two(CCursor::new(0), CCursor::new(name.chars().count()));
        state.cursor.set_char_range(Some(all));
        state.store(ui, id);
    }
    if !ui.is_sizing_pass() && !ui.memory(|memory| memory.has_focus(id)) {
        ui.memory_mut(|memory| memory.request_focus(id));
    }
    let field = TextEdit::singleline(name).id(id).hint_text(hint).return_key(None);
    ui.add(field.margin(vec2(9.0, 6.0)).desired_width(f32::INFINITY));
}
