//! Saving, in the background. No file is replaced without the user's word.

use std::path::{Path, PathBuf};

use super::history::State;
use super::{Job, Prompt, Session, Stamps, Topic, file_name, unused_path};

pub(super) struct Saving {
    pub job: Job<(Stamps, Vec<String>)>,
    path: PathBuf,
    state: State,
}

impl Session {
    /// Writes to the file of the last save, unless another program has changed it. Otherwise it asks where.
    pub fn save(&mut self) {
        match self.document.path.clone().filter(|_| self.may_overwrite) {
            Some(path) if self.model_files.are_stale() => self.save_as(path),
            Some(path) => self.write(path),
            None => self.prompt = Some(Prompt::FileToSave),
        }
    }

    /// Asks first if the file exists. A name with no extension gets `.vxc`.
    pub fn save_as(&mut self, mut path: PathBuf) {
        if path.extension().is_none() {
            path.set_extension("vxc");
        }
        if path.exists() { self.prompt = Some(Prompt::Replace(path)) } else { self.write(path) }
    }

    /// Writes without asking.
    pub fn write(&mut self, path: PathBuf) {
        self.prompt = None;
        if self.saving.is_some() || self.is_opening() {
            return self.notices.warn(format_args!("{} was not saved, as another file is in progress", path.display()));
        }
        self.stop_reloading_model();
        self.document.history.end_step();
        self.document.set_playing(false);
        let (write, written) = (self.document.writer(path.clone()), path.clone());
        let job = Job::start(format!("Saving {}", file_name(&path)), &self.waker, move |_| {
            write().map(|warnings| (Stamps::of([written]), warnings))
        });
        self.saving = Some(Saving { job, path, state: self.document.history.state() });
    }

    pub(super) fn finish_saving(&mut self) {
        let Some(result) = self.saving.as_ref().and_then(|saving| saving.job.poll()) else { return };
        let Some(Saving { path, state, .. }) = self.saving.take() else { return };
        let (stamps, warnings) = match result {
            Ok(written) => written,
            Err(error) => {
                self.departure = None;
                return self.notices.fail(Topic::Saving, &error);
            }
        };
        self.notices.resolve(Topic::Saving);
        self.notices.inform(format_args!("Saved {}", file_name(&path)));
        warnings.iter().for_each(|warning| self.notices.warn(format_args!("{}: {warning}", path.display())));
        self.document.history.mark_saved(state);
        // The file holds one frame.
        (self.document.path, self.document.playback) = (Some(path), None);
        (self.model_files, self.may_overwrite) = (stamps, true);
        self.watch_files();
        if let Some(departure) = self.departure.take() {
            self.leave(departure);
        }
    }

    /// For a viewer that ends without the user having quit: writes unsaved edits to a new file, and returns its path.
    pub fn rescue(&self) -> Option<anyhow::Result<PathBuf>> {
        let write_into = |folder: &Path| {
            let path = unused_path(folder, &format!("{}-rescued", self.stem()), "vxc");
            self.document.writer(path.clone())().map(|_| path)
        };
        let write = || write_into(Path::new(".")).or_else(|_| write_into(&std::env::temp_dir()));
        (self.document.history.has_unsaved_edits() && !self.has_quit).then(write)
    }
}
