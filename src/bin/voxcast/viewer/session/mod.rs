//! The open document and its files: opening, reloading, saving, and the questions that keep edits safe.

mod clip;
mod document;
mod history;
mod job;
mod loading;
mod notices;
mod parts;
#[cfg_attr(web, path = "page_recovery.rs")]
mod recovery;
#[cfg(not(web))]
mod rescue;
mod saving;
mod sky;
mod unsaved;
mod watch;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::Duration;

use web_time::Instant;

pub use self::document::{Document, Streaming, file_name};
pub use self::history::State;
#[cfg(web)]
pub use self::job::run_a_job;
pub use self::job::{Job, Waker};
pub use self::loading::Admit;
use self::loading::Loading;
pub use self::notices::{Level, Notices, Once, Topic};
pub use self::parts::Parts;
#[cfg(not(web))]
pub use self::recovery::Folders;
pub use self::recovery::Recovery;
use self::saving::{Saving, Waiting};
pub use self::sky::SKY_EXTENSIONS;
use self::unsaved::Kept;
use self::watch::{Stamps, Watch};
use crate::input::CatalogArgs;
use crate::light::SkyPicture;
use crate::mesh_args::MeshArgs;
use crate::paths::has_any_extension;

/// How often a progress bar moves.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// A way of leaving the document.
#[derive(Clone, Debug, PartialEq)]
pub enum Departure {
    /// For a file, or with none for the built-in world.
    Open(Option<PathBuf>),
    /// For an empty model.
    New,
    Quit,
}

/// A question that waits for the user.
#[derive(Clone, Debug, PartialEq)]
pub enum Prompt {
    FileToOpen,
    FileToSave,
    SkyToOpen,
    /// Save the edits before the [`Departure`], or discard them?
    UnsavedEdits,
    Replace(PathBuf),
    /// Write this file, though it cannot hold these things?
    Losses(PathBuf, Vec<String>),
}

pub struct Session {
    pub document: Document,
    pub notices: Notices,
    pub prompt: Option<Prompt>,
    /// The catalogs, the resource packs, and the options for the next mesh that is opened.
    pub sources: CatalogArgs,
    /// Those options as they were when the document was opened.
    pub opened_with: MeshArgs,
    pub waker: Waker,
    pub recovery: Recovery,
    /// What earlier viewers left unsaved, newest first.
    #[cfg(not(web))]
    pub offers: Vec<recovery::Offer>,
    /// Set once it is time to quit. A first file that cannot be opened is an error.
    pub outcome: Option<anyhow::Result<()>>,
    /// The dimension for the next Minecraft world that is opened.
    pub dimension: Option<String>,
    has_quit: bool,
    has_document: bool,
    /// What waits for an answer or a save.
    departure: Option<Departure>,
    loading: Option<Loading>,
    saving: Option<Saving>,
    waiting: VecDeque<Waiting>,
    kept: Option<Kept>,
    /// Whether the user has agreed to the document's file being written.
    may_overwrite: bool,
    /// What the user has agreed to a file lacking.
    accepted_losses: Vec<String>,
    model_files: Stamps,
    catalog_files: Stamps,
    /// Packs that wait for other work to end.
    dropped_packs: Vec<PathBuf>,
    sky: Option<Job<SkyPicture>>,
    watch: Option<Watch>,
}

impl Session {
    /// Starts loading at once.
    pub fn new(
        file: Option<PathBuf>,
        dimension: Option<String>,
        sources: CatalogArgs,
        recovery: Recovery,
        waker: Waker,
    ) -> Self {
        let mut session = Self {
            document: Document::default(),
            notices: Notices::default(),
            prompt: None,
            opened_with: sources.mesh,
            sources,
            dropped_packs: Vec::new(),
            recovery,
            #[cfg(not(web))]
            offers: Vec::new(),
            waker,
            outcome: None,
            dimension,
            has_quit: false,
            has_document: false,
            departure: None,
            loading: None,
            saving: None,
            waiting: VecDeque::new(),
            kept: None,
            may_overwrite: false,
            accepted_losses: Vec::new(),
            model_files: Stamps::default(),
            catalog_files: Stamps::default(),
            sky: None,
            watch: None,
        };
        session.start_opening(file);
        #[cfg(not(web))]
        session.find_offers();
        session
    }

    pub fn has_document(&self) -> bool {
        self.has_document
    }

    /// Leaves the document, once any save is done and the user has said what becomes of unsaved edits.
    pub fn leave(&mut self, departure: Departure) {
        self.departure = Some(departure);
        if self.is_saving() {
            self.prompt = None;
        } else if self.document.history.has_unsaved_edits() {
            self.prompt = Some(Prompt::UnsavedEdits);
        } else {
            self.depart();
        }
    }

    /// Lays on the resource packs and the sky among some files that were dropped on the window, and opens the first of the others.
    pub fn open_dropped(&mut self, files: &[PathBuf]) {
        let (packs, files): (Vec<_>, Vec<_>) = files.iter().cloned().partition(|path| loading::is_pack(path));
        if !packs.is_empty() {
            self.dropped_packs.extend(packs);
            (self.waker)();
        }
        let (skies, files): (Vec<_>, Vec<_>) = files.into_iter().partition(|path| sky::is_sky(path));
        skies.into_iter().for_each(|path| self.open_sky(path));
        // A mesh may come with the files that it refers to.
        let has_mesh = files.iter().any(|path| has_any_extension(path, &["gltf", "glb", "obj", "ply"]));
        let is_companion = |path: &PathBuf| has_any_extension(path, &["bin", "mtl", "png", "jpg", "jpeg"]);
        let files = Vec::from_iter(files.into_iter().filter(|path| !(has_mesh && is_companion(path))));
        let Some(first) = files.first() else { return };
        if files.len() > 1 {
            let (count, name) = (files.len(), file_name(first));
            self.notices.warn(format_args!("{count} files were dropped, and only {name} is opened"));
        }
        self.leave(Departure::Open(Some(first.clone())));
    }

    /// Like [`open_dropped`](Self::open_dropped), for files that may be the answer to a prompt.
    #[cfg(web)]
    pub fn open_chosen(&mut self, files: &[PathBuf]) {
        self.prompt.take_if(|prompt| matches!(prompt, Prompt::FileToOpen | Prompt::SkyToOpen));
        self.open_dropped(files);
    }

    /// Goes on with leaving, whatever is unsaved.
    pub fn depart(&mut self) {
        self.prompt = None;
        match self.departure.take() {
            Some(Departure::Open(file)) => self.start_opening(file),
            Some(Departure::New) => self.start_new(),
            Some(Departure::Quit) => {
                self.outcome = Some(Ok(()));
                self.has_quit = true;
            }
            None => {}
        }
    }

    /// Closes the prompt, and drops what led to it.
    pub fn cancel(&mut self) {
        self.prompt = None;
        self.departure = None;
        self.dimension = None;
    }

    /// Takes in finished work, and tells whether another document has opened.
    pub fn poll(&mut self, now: Instant, admit: Admit) -> bool {
        self.notices.empty_inbox();
        let has_opened = self.finish_loading(admit);
        self.continue_saving();
        if self.activity().is_none() && self.has_document && !self.dropped_packs.is_empty() {
            self.add_dropped_packs();
        }
        if self.activity().is_none() && self.watch.as_mut().is_some_and(|watch| watch.take_due(now)) {
            self.reload_what_changed();
        }
        if let forgotten @ 1.. = self.document.history.forgotten_steps() {
            let (limit, kept) = (history::MAX_BYTES >> 20, self.document.history.step_count());
            let text = format_args!("undo is limited to {limit} MiB: it keeps {kept} of {} steps", kept + forgotten);
            self.notices.warn_once(Once::UndoLimit, text);
        }
        self.keep_unsaved(now);
        has_opened
    }

    /// When [`poll`](Self::poll) is next worth calling, if nothing wakes the viewer before.
    pub fn due(&self, now: Instant) -> Option<Instant> {
        if self.activity().is_some() { Some(now + PROGRESS_INTERVAL) } else { self.watch.as_ref()?.due() }
    }

    /// What is going on in the background, and the share that is done.
    pub fn activity(&self) -> Option<(&str, f32)> {
        let saving = self.saving.as_ref().map(|saving| (&saving.job.label, &saving.job.progress));
        let loading = self.loading.as_ref().map(|loading| (&loading.job.label, &loading.job.progress));
        saving.or(loading).map(|(label, progress)| (label.as_str(), progress.get()))
    }

    /// The stem for files that are made from the document.
    pub fn stem(&self) -> String {
        let unnamed = if self.document.parts.is_some() { "untitled" } else { "world" };
        self.document.path.as_deref().map_or(unnamed.into(), crate::input::stem)
    }

    fn watch_files(&mut self) {
        if cfg!(web) {
            return;
        }
        let watch = Watch::new(self.model_files.paths().chain(self.catalog_files.paths()), &self.waker);
        self.watch = watch.map_err(|error| self.notices.warn(format_args!("files will not reload: {error}"))).ok();
    }
}
