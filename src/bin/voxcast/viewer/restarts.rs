//! Starting again on a new device. The app holds the scene and its edits, so that goes on where the old one stopped.

use std::time::Duration;

use web_time::Instant;

use super::app::App;

/// The viewer gives up after this many failures in a row.
const MAX_FAILURES: u32 = 8;
/// A driver that has been reset needs a moment.
const PAUSE: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Restarts {
    failures: u32,
}

impl Restarts {
    /// Tells the user of a failure. Returns when to try again, or else the error.
    pub fn after(&mut self, error: anyhow::Error, app: &mut App) -> anyhow::Result<Instant> {
        if self.failures == MAX_FAILURES {
            return Err(error);
        }
        app.session.notices.warn(format_args!("{error:#}; starting again with all edits kept"));
        self.failures += 1;
        Ok(Instant::now() + PAUSE * (self.failures - 1))
    }
}
