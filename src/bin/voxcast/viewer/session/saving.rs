//! Saving, in the background. No file is replaced, and nothing is left out, without the user's word.

use std::path::PathBuf;

use anyhow::Context;
use voxcast::formats::{self, Format};

use super::{Job, Prompt, Session, Stamps, Topic, file_name};
use crate::paths::{is_same_file, outside_worlds};

pub(super) struct Saving {
    pub job: Job<Outcome>,
    path: PathBuf,
}

pub(super) enum Outcome {
    Written(Stamps),
    /// A mesh was written. It would not open as the same voxels, so the document keeps its file and its unsaved edits.
    Exported,
    /// Nothing was written, as the file would lack these.
    WouldLose(Vec<String>),
}

/// A save that waits for another, or for a reload.
#[derive(PartialEq)]
pub(super) enum Waiting {
    Save,
    Write(PathBuf),
}

impl Session {
    /// Writes to the file of the last save, unless another program has changed it. Otherwise it asks where.
    pub fn save(&mut self) {
        match self.document.path.clone().filter(|_| self.may_overwrite) {
            // Until that save is done, its own write cannot be told from another program's.
            _ if self.saving.is_some() => self.wait_to(Waiting::Save),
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

    /// Answers [`Prompt::Losses`]. Later saves do not ask about the same again.
    pub fn write_despite(&mut self, path: PathBuf, losses: Vec<String>) {
        self.accepted_losses = losses;
        self.write(path);
    }

    /// Asks only if the file cannot hold everything. What another program has written to the document's own file is taken in first.
    pub fn write(&mut self, path: PathBuf) {
        self.prompt = None;
        if self.is_opening() {
            return self.notices.warn(format_args!("{} was not saved, as another file is opening", path.display()));
        }
        if self.document.endless.as_ref().is_some_and(|endless| endless.minecraft.is_some())
            && path.parent().is_some_and(|folder| outside_worlds(folder) != folder)
        {
            self.departure = None;
            let error = anyhow::anyhow!(
                "{}: voxcast never writes into a Minecraft world; choose another folder",
                path.display()
            );
            return self.notices.fail(Topic::Saving, &error);
        }
        let is_own_file = self.document.path.as_ref().is_some_and(|own| is_same_file(own, &path));
        if is_own_file && self.activity().is_none() && self.model_files.are_stale() {
            self.reload_model();
        }
        if self.activity().is_some() {
            return self.wait_to(Waiting::Write(path));
        }
        self.document.history.begin_save();
        let (world, written) = (self.document.snapshot(), path.clone());
        let (mut losses, accepted) = (self.document.left_out.clone(), self.accepted_losses.clone());
        let job = Job::start(format!("Saving {}", file_name(&path)), &self.waker, move |_| {
            let format = Format::for_output(&written)?;
            losses.extend(formats::losses(format, &world).with_context(|| written.display().to_string())?);
            if losses.iter().any(|loss| !accepted.iter().any(|known| is_same_kind(known, loss))) {
                return Ok(Outcome::WouldLose(losses));
            }
            formats::save_world(&written, format, &world)?;
            let is_mesh = matches!(format, Format::Glb | Format::Obj);
            Ok(if is_mesh { Outcome::Exported } else { Outcome::Written(Stamps::of([written])) })
        });
        self.saving = Some(Saving { job, path });
    }

    fn wait_to(&mut self, save: Waiting) {
        self.prompt = None;
        if self.waiting.back() != Some(&save) {
            self.waiting.push_back(save);
        }
    }

    pub(super) fn is_saving(&self) -> bool {
        self.saving.is_some() || !self.waiting.is_empty()
    }

    /// Takes in a finished save, and starts the next that waits.
    pub(super) fn continue_saving(&mut self) {
        let was_saving = self.is_saving();
        self.finish_saving();
        while self.activity().is_none()
            && let Some(next) = self.waiting.pop_front()
        {
            match next {
                Waiting::Save if self.document.history.has_unsaved_edits() => self.save(),
                Waiting::Save => {}
                Waiting::Write(path) => self.write(path),
            }
        }
        if was_saving
            && self.prompt.is_none()
            && let Some(departure) = self.departure.take()
        {
            self.leave(departure);
        }
    }

    fn finish_saving(&mut self) {
        let Some(result) = self.saving.as_ref().and_then(|saving| saving.job.poll()) else { return };
        let Some(Saving { path, .. }) = self.saving.take() else { return };
        self.document.history.end_save(matches!(result, Ok(Outcome::Written(_))));
        let stamps = match result {
            Ok(Outcome::Written(stamps)) => stamps,
            Ok(Outcome::Exported) => {
                self.notices.resolve(Topic::Saving);
                return self.notices.inform(format_args!("Exported {}", file_name(&path)));
            }
            Ok(Outcome::WouldLose(losses)) => {
                self.waiting.clear();
                self.prompt = Some(Prompt::Losses(path, losses));
                return;
            }
            Err(error) => {
                self.departure = None;
                return self.notices.fail(Topic::Saving, &error);
            }
        };
        self.notices.resolve(Topic::Saving);
        self.notices.inform(format_args!("Saved {}", file_name(&path)));
        self.document.left_out.clear();
        self.document.path = Some(path);
        self.model_files = stamps;
        self.may_overwrite = true;
        self.watch_files();
    }
}

/// Whether two losses differ in their numbers alone, which every edit changes.
fn is_same_kind(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|loss| loss.chars().filter(|c| !c.is_ascii_digit()));
    a.eq(b)
}
