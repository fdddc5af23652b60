//! Choosing a file inside the window, since many machines have no system dialog to ask.

use std::ffi::OsString;
use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};

use egui::{Align, Align2, Layout, ScrollArea, Sense, Ui, vec2};
use voxcast::formats::{EXTENSIONS, MESH_EXTENSIONS};

use super::dialogs::{cancel_button, default_button, footer, mesh_options, name_field};
use super::theme::{self, ACCENT, BACKDROP, BODY, DIM, ROUNDING, TEXT, WELL};
use super::{icons, widgets};
use crate::viewer::session::{Departure, Job, Prompt, SKY_EXTENSIONS, Session};
use crate::{paths, terminal};

const WRITABLE: &[&str] = &["vxc", "vox", "schem", "glb", "obj"];
const ROW_HEIGHT: f32 = 24.0;

pub struct Chooser {
    pub prompt: Prompt,
    folder: PathBuf,
    entries: Result<Vec<Entry>, String>,
    /// A name in the folder, or a whole path.
    typed: String,
    selects_all: bool,
    system_dialog: Option<Job<Option<PathBuf>>>,
    remark: &'static str,
}

#[derive(Clone)]
struct Entry {
    is_file: bool,
    name: OsString,
}

impl Chooser {
    pub fn new(prompt: Prompt, session: &Session) -> Self {
        let source = session.document.path.as_ref().and_then(|path| std::path::absolute(path).ok());
        let folder = paths::outside_worlds(source.as_deref().and_then(Path::parent).unwrap_or(".".as_ref()));
        let (typed, remark) = match prompt {
            Prompt::FileToSave => (
                format!("{}.vxc", session.stem()),
                "Save as .vxc, .vox or .schem, or export a .glb or .obj. You are told first of any losses.",
            ),
            _ => (String::new(), "You can also drop a file on the window."),
        };
        let (entries, system_dialog) = (Ok(Vec::new()), None);
        let mut chooser =
            Self { prompt, folder: PathBuf::new(), entries, typed, selects_all: true, system_dialog, remark };
        chooser.enter(&folder);
        chooser
    }

    fn extensions(&self) -> Vec<&'static str> {
        match self.prompt {
            Prompt::FileToSave => WRITABLE.into(),
            Prompt::SkyToOpen => SKY_EXTENSIONS.into(),
            _ => [EXTENSIONS, MESH_EXTENSIONS].concat(),
        }
    }

    fn enter(&mut self, folder: &Path) {
        self.folder = paths::absolute(folder);
        if self.folder.ends_with("..") {
            self.folder = self.folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        }
        self.entries = list(&self.folder, &self.extensions()).map_err(|error| error.to_string());
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let is_saving = self.prompt == Prompt::FileToSave;
        let is_for_sky = self.prompt == Prompt::SkyToOpen;
        ui.add(
            egui::Label::new(egui::RichText::new(terminal::plain_text(self.folder.display())).color(DIM)).truncate(),
        );
        let mut chosen = self.show_folder(ui);
        name_field(ui, &mut self.typed, "A name or a path", std::mem::take(&mut self.selects_all));
        if !is_saving && !is_for_sky {
            mesh_options(ui, &mut session.sources.mesh);
        }
        widgets::note(ui, self.remark);
        footer(ui, |ui| {
            if default_button(ui, if is_saving { "Save" } else { "Open" }) && !self.typed.trim().is_empty() {
                chosen = Some(self.typed_path());
                if chosen.as_ref().is_some_and(|path| path.is_dir()) {
                    self.typed.clear();
                }
            }
            cancel_button(ui, session);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                if ui.add_enabled(self.system_dialog.is_none(), egui::Button::new("System dialog…")).clicked() {
                    self.ask_the_system(session);
                }
                if !is_saving && !is_for_sky && ui.button("Built-in world").clicked() {
                    session.leave(Departure::Open(None));
                }
            });
        });
        if let Some(answer) = self.system_dialog.as_ref().and_then(Job::poll) {
            chosen = answer.ok().flatten();
            self.system_dialog = None;
            self.remark = "The system's dialog chose no file, or this machine has none.";
        }
        match chosen {
            Some(world) if !is_saving && !is_for_sky && world.join("level.dat").is_file() => {
                session.leave(Departure::Open(Some(world)))
            }
            Some(folder) if folder.is_dir() => self.enter(&folder),
            Some(file) if is_for_sky => session.open_sky(file),
            Some(file) if is_saving => session.save_as(file),
            Some(file) => session.leave(Departure::Open(Some(file))),
            None => {}
        }
    }

    /// Returns a folder that was clicked, or a file that was double-clicked.
    fn show_folder(&mut self, ui: &mut Ui) -> Option<PathBuf> {
        let rest = if self.prompt == Prompt::FileToSave { 290.0 } else { 375.0 };
        let (height, mut chosen) = ((ui.content_rect().height() - rest).clamp(ROW_HEIGHT, 280.0), None);
        theme::docked(4.into()).fill(BACKDROP).corner_radius(ROUNDING).show(ui, |ui| {
            let entries = match &self.entries {
                Ok(entries) => entries,
                Err(error) => {
                    ui.add_sized([ui.available_width(), height], egui::Label::new(error));
                    return;
                }
            };
            ui.spacing_mut().item_spacing.y = 0.0;
            let list = ScrollArea::vertical().id_salt(&self.folder).auto_shrink(false);
            list.max_height(height).min_scrolled_height(height).show_rows(ui, ROW_HEIGHT, entries.len(), |ui, rows| {
                for Entry { is_file, name } in &entries[rows] {
                    let (rect, row) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::CLICK);
                    let is_typed = name.to_string_lossy() == self.typed;
                    if is_typed || row.hovered() {
                        ui.painter().rect_filled(rect, 4, if is_typed { ACCENT } else { WELL });
                    }
                    let (icon, color) = if *is_file { (icons::CUBE, TEXT) } else { (icons::OPEN, DIM) };
                    icons::paint(ui.painter(), icon, rect.left_center() + vec2(15.0, 0.0), color);
                    let label = terminal::plain_text(name.display());
                    ui.painter().text(rect.left_center() + vec2(32.0, 0.0), Align2::LEFT_CENTER, label, BODY, TEXT);
                    if row.clicked() && *is_file {
                        self.typed = name.to_string_lossy().into();
                        self.selects_all = true;
                    }
                    if if *is_file { row.double_clicked() && is_typed } else { row.clicked() } {
                        chosen = Some(self.folder.join(name));
                    }
                }
            });
        });
        chosen
    }

    fn typed_path(&self) -> PathBuf {
        // A listed name may not survive being text.
        let listed = self.entries.iter().flatten().find(|entry| entry.name.to_string_lossy() == self.typed);
        self.folder.join(listed.map_or_else(|| as_a_shell_reads(&self.typed), |entry| entry.name.clone().into()))
    }

    fn ask_the_system(&mut self, session: &Session) {
        let kind = if self.prompt == Prompt::SkyToOpen { "Skies" } else { "Voxels and meshes" };
        let dialog = rfd::AsyncFileDialog::new().set_directory(&self.folder).add_filter(kind, &self.extensions());
        // It has to be made on the main thread, and is waited for on another.
        let answer: std::pin::Pin<Box<dyn Future<Output = _> + Send>> = match self.prompt {
            Prompt::FileToSave => Box::pin(dialog.set_file_name(&self.typed).save_file()),
            _ => Box::pin(dialog.pick_file()),
        };
        let chosen = async { Ok(answer.await.map(PathBuf::from)) };
        self.system_dialog = Some(Job::awaiting("The system's dialog".into(), &session.waker, chosen));
    }
}

/// Pasted paths come with spaces or quotes round them, and `~` stands for the home folder.
fn as_a_shell_reads(text: &str) -> PathBuf {
    let text = text.trim();
    let text = ['"', '\''].iter().find_map(|&quote| text.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(text);
    let in_home = text.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(MAIN_SEPARATOR_STR));
    in_home
        .zip(std::env::home_dir())
        .map_or(text.into(), |(rest, home)| home.join(rest.trim_start_matches(MAIN_SEPARATOR_STR)))
}

/// The way up, then folders, then the files that have one of `extensions`.
fn list(folder: &Path, extensions: &[&str]) -> std::io::Result<Vec<Entry>> {
    let offer = |entry: std::fs::DirEntry| {
        let (path, name) = (entry.path(), entry.file_name());
        let has_extension = paths::has_any_extension(&path, extensions);
        let is_file = entry.file_type().is_ok_and(|kind| kind.is_file()) || !path.is_dir();
        (!name.as_encoded_bytes().starts_with(b".") && (has_extension || !is_file)).then_some(Entry { is_file, name })
    };
    let mut entries: Vec<_> = folder.read_dir()?.flatten().filter_map(offer).collect();
    entries.sort_by_cached_key(|entry| (entry.is_file, entry.name.to_ascii_lowercase()));
    entries.splice(..0, folder.parent().map(|_| Entry { is_file: false, name: "..".into() }));
    Ok(entries)
}
