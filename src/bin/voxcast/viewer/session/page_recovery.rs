//! Whatever stops the viewer, its page can offer the unsaved edits. A page has no thread for that, and no disk.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use web_time::Instant;

use super::unsaved::{Unsaved, autosave_delay};

#[derive(Default)]
pub struct Recovery {
    /// The edits that the page lacks, and when it is to have them.
    waiting: RefCell<Option<(Unsaved, Instant)>>,
    last_write: Cell<Duration>,
}

impl Recovery {
    /// Takes the latest state to keep safe, or `None` if nothing is unsaved.
    pub fn keep(&self, unsaved: Option<Unsaved>) {
        let due = self.waiting.take().map_or(Instant::now() + autosave_delay(self.last_write.get()), |(_, due)| due);
        self.waiting.replace(unsaved.map(|unsaved| (unsaved, due)));
    }

    /// Calls `write` if an autosave is due, and tells when one next is.
    pub fn autosave_by(&self, write: impl FnOnce(Unsaved)) -> Option<Instant> {
        let (mut waiting, started) = (self.waiting.borrow_mut(), Instant::now());
        if let Some((unsaved, _)) = waiting.take_if(|(_, due)| *due <= started) {
            write(unsaved);
            self.last_write.set(started.elapsed());
        }
        waiting.as_ref().map(|(_, due)| *due)
    }
}
