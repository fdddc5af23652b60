//! Leaving unsaved edits on the disk, and answering the offers of those that an earlier viewer left.

use web_time::Instant;

use super::recovery::Offer;
use super::{Departure, Session, Topic};
use crate::paths::is_same_file;
use crate::terminal;

impl Session {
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
