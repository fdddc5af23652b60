//! Choosing a file in a page, where the browser has the list of files and a save is a download.

use egui::{Align, Layout, Ui};

use super::dialogs::{cancel_button, default_button, footer, mesh_options, name_field};
use super::widgets;
use crate::browser::Message;
use crate::viewer::session::{Departure, Prompt, SKY_EXTENSIONS, Session};

/// An `.obj` is left out, as its textures need a folder.
const FORMATS: [(&str, &str); 4] = [("vxc", ".vxc"), ("vox", ".vox"), ("schem", ".schem"), ("glb", ".glb")];

pub struct Chooser {
    pub prompt: Prompt,
    stem: String,
    extension: &'static str,
    is_new: bool,
}

impl Chooser {
    pub fn new(prompt: Prompt, session: &Session) -> Self {
        let chooser = Self { prompt, stem: session.stem(), extension: FORMATS[0].0, is_new: true };
        if chooser.prompt != Prompt::FileToSave {
            chooser.ask_the_browser();
        }
        chooser
    }

    /// A mesh's textures and a pack come through the same dialog as a model, so that shows all files.
    fn ask_the_browser(&self) {
        Message::ChooseFiles { extensions: if self.prompt == Prompt::SkyToOpen { SKY_EXTENSIONS } else { &[] } }.send();
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        if self.prompt == Prompt::FileToSave { self.show_saving(ui, session) } else { self.show_opening(ui, session) }
    }

    fn show_opening(&self, ui: &mut Ui, session: &mut Session) {
        let is_for_sky = self.prompt == Prompt::SkyToOpen;
        if !is_for_sky {
            ui.label("A model, a mesh with its textures, a resource pack, or the folder of a Minecraft world.");
            mesh_options(ui, &mut session.sources.mesh);
        }
        widgets::note(ui, "You can also drop files on the page. They stay on your machine.");
        footer(ui, |ui| {
            if default_button(ui, "Files…") {
                self.ask_the_browser();
            }
            if !is_for_sky && ui.button("Folder…").clicked() {
                Message::ChooseFolder.send();
            }
            cancel_button(ui, session);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                if !is_for_sky && ui.button("Built-in world").clicked() {
                    session.leave(Departure::Open(None));
                }
            });
        });
    }

    fn show_saving(&mut self, ui: &mut Ui, session: &mut Session) {
        name_field(ui, &mut self.stem, "A name", std::mem::take(&mut self.is_new));
        self.extension = widgets::choice(ui, self.extension, &FORMATS).unwrap_or(self.extension);
        widgets::note(ui, "The file goes to your downloads. You are told first of any losses.");
        footer(ui, |ui| {
            if default_button(ui, "Save") && !self.stem.trim().is_empty() {
                let name = self.stem.trim().replace('/', "_");
                let has_extension = FORMATS.iter().any(|(_, ending)| name.to_ascii_lowercase().ends_with(ending));
                session.write(if has_extension { name } else { format!("{name}.{}", self.extension) }.into());
            }
            cancel_button(ui, session);
        });
    }
}
