//! The open document and its files: opening, reloading, saving, and the questions that keep edits safe.

mod document;
mod history;
mod job;
mod loading;
mod notices;
mod saving;
mod watch;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use self::document::{Document, file_name};
pub use self::job::{Job, Waker};
pub use self::loading::Admit;
use self::loading::Loading;
pub use self::notices::{Level, Notices, Topic};
use self::saving::Saving;
use self::watch::{Stamps, Watch};

/// How often a progress bar moves.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// A way of leaving the document.
#[derive(Clone, Debug, PartialEq)]
pub enum Departure {
    /// For a file, or with none for the built-in world.
    Open(Option<PathBuf>),
    Quit,
}

/// A question that waits for the user.
#[derive(Clone, Debug, PartialEq)]
pub enum Prompt {
    FileToOpen,
    FileToSave,
    /// Save the edits before the [`Departure`], or discard them?
    UnsavedEdits,
    Replace(PathBuf),
}

pub struct Session {
    pub document: Document,
    pub notices: Notices,
    pub prompt: Option<Prompt>,
    pub catalogs: Vec<PathBuf>,
    pub waker: Waker,
    /// Set once it is time to quit. A first file that cannot be opened is an error.
    pub outcome: Option<anyhow::Result<()>>,
    has_quit: bool,
    has_document: bool,
    /// What waits for an answer or a save.
    departure: Option<Departure>,
    loading: Option<Loading>,
    saving: Option<Saving>,
    /// Whether the user has agreed to the document's file being written.
    may_overwrite: bool,
    model_files: Stamps,
    catalog_files: Stamps,
    watch: Option<Watch>,
}

impl Session {
    /// Starts loading at once.
    pub fn new(file: Option<PathBuf>, catalogs: Vec<PathBuf>, waker: Waker) -> Self {
        let mut session = Self {
            document: Document::default(),
            notices: Notices::default(),
            prompt: None,
            catalogs,
            waker,
            outcome: None,
            has_quit: false,
            has_document: false,
            departure: None,
            loading: None,
            saving: None,
            may_overwrite: false,
            model_files: Stamps::default(),
            catalog_files: Stamps::default(),
            watch: None,
        };
        session.start_opening(file);
        session
    }

    pub fn has_document(&self) -> bool {
        self.has_document
    }

    /// Leaves the document, once any save is done and the user has said what becomes of unsaved edits.
    pub fn leave(&mut self, departure: Departure) {
        self.departure = Some(departure);
        match (&self.saving, self.document.history.has_unsaved_edits()) {
            (Some(_), _) => self.prompt = None,
            (None, true) => self.prompt = Some(Prompt::UnsavedEdits),
            (None, false) => self.depart(),
        }
    }

    /// Goes on with leaving, whatever is unsaved.
    pub fn depart(&mut self) {
        self.prompt = None;
        match self.departure.take() {
            Some(Departure::Open(file)) => self.start_opening(file),
            Some(Departure::Quit) => (self.outcome, self.has_quit) = (Some(Ok(())), true),
            None => {}
        }
    }

    /// Closes the prompt, and drops what led to it.
    pub fn cancel(&mut self) {
        (self.prompt, self.departure) = (None, None);
    }

    /// Takes in finished work, and tells whether another document has opened.
    pub fn poll(&mut self, now: Instant, admit: Admit) -> bool {
        self.finish_saving();
        let has_opened = self.finish_loading(admit);
        if self.activity().is_none() && self.watch.as_mut().is_some_and(|watch| watch.take_due(now)) {
            self.reload_what_changed();
        }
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
        self.document.path.as_deref().map_or("world".into(), crate::input::stem)
    }

    fn watch_files(&mut self) {
        let watch = Watch::new(self.model_files.paths().chain(self.catalog_files.paths()), &self.waker);
        self.watch = watch.map_err(|error| self.notices.warn(format_args!("files will not reload: {error}"))).ok();
    }
}

/// `stem.extension` in `folder`, or the first of `stem-2`, `stem-3` and so on that is free.
pub fn unused_path(folder: &Path, stem: &str, extension: &str) -> PathBuf {
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    let mut paths =
        [stem.to_owned()].into_iter().chain(numbered).map(|stem| folder.join(format!("{stem}.{extension}")));
    let path = paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
    std::path::absolute(&path).unwrap_or(path)
}
