//! Keeping the [`Recovery`](super::Recovery) up to date, and answering what it offers.

use std::time::{Duration, Instant};

use voxcast::blocks::PaletteRevision;

use super::history::State;
use super::recovery::{Offer, Origin, Unsaved};
use super::{Departure, Once, Session, Topic};
use crate::paths::is_same_file;
use crate::terminal;

/// A snapshot visits every chunk, so a stroke takes one only this often until it ends.
const STROKE_INTERVAL: Duration = Duration::from_secs(1);

/// The snapshot that the recovery has.
pub(super) struct Kept {
    version: (State, PaletteRevision),
    taken: Instant,
}

impl Session {
    pub(super) fn keep_unsaved(&mut self, now: Instant) {
        if let Some(error) = self.recovery.take_failure() {
            self.notices.warn_once(Once::Autosave, format_args!("edits are not being autosaved: {error:#}"));
        }
        let document = &self.document;
        let version = (document.history.state(), document.scene.palette().revision());
        let is_drawing = document.history.open_step().is_some();
        let will_do = |kept: &Kept| kept.version == version || (is_drawing && now < kept.taken + STROKE_INTERVAL);
        if self.has_quit || !document.history.has_unsaved_edits() {
            if self.kept.take().is_some() {
                self.recovery.keep(None);
            }
        } else if !self.kept.as_ref().is_some_and(will_do) {
            let file = document.path.as_ref().and_then(|path| std::path::absolute(path).ok());
            let folder = file.and_then(|file| Some(file.parent()?.into()));
            let origin = Origin { name: document.name(), stem: self.stem(), folder };
            self.recovery.keep(Some(Unsaved { world: document.snapshot(), origin }));
            self.kept = Some(Kept { version, taken: now });
        }
    }

    /// Writes what is unsaved to a rescue file, unless the user has quit and discarded it. The session is then over.
    pub fn rescue(&mut self) {
        // A panic may have left the document half changed. The last snapshot is whole.
        if !std::thread::panicking() {
            self.document.history.end_step();
            self.keep_unsaved(Instant::now());
        }
        self.recovery.rescue();
    }

    pub(super) fn find_offers(&mut self) {
        self.offers = self.recovery.find_offers();
        if let Some(offer) = self.offers.first() {
            let (name, path) = (offer.name(), offer.path());
            terminal::warn(format_args!("an earlier viewer left unsaved edits to {name} in {}", path.display()));
        }
    }

    /// Whoever opens a rescue file has found it.
    pub(super) fn forget_offers_of_open_file(&mut self) {
        let Some(path) = &self.document.path else { return };
        let found = self.offers.extract_if(.., |offer| offer.is_rescue_file() && is_same_file(&offer.path(), path));
        found.for_each(Offer::discard);
    }

    /// Opens the edits of the first offer.
    pub fn accept_offer(&mut self) {
        let Some(offer) = self.offers.first() else { return };
        match offer.restore() {
            Ok(path) => {
                self.discard_offer();
                self.notices.inform(format_args!("The edits are in {}", path.display()));
                self.leave(Departure::Open(Some(path)));
            }
            Err(error) => self.notices.fail(Topic::Saving, &error),
        }
    }

    pub fn discard_offer(&mut self) {
        if !self.offers.is_empty() {
            self.offers.remove(0).discard();
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.rescue();
    }
}
