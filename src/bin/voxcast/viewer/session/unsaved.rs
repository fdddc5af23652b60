//! Keeping the [`Recovery`](super::Recovery) up to date.

use std::ffi::OsString;
use std::time::Duration;

use voxcast::blocks::PaletteRevision;
use voxcast::formats::vxc::World;
use web_time::Instant;

use super::Session;
use super::history::State;

/// A snapshot visits every chunk, so a stroke takes one only this often until it ends.
const STROKE_INTERVAL: Duration = Duration::from_secs(1);

/// An edit is on the disk within this time.
pub const MAX_DELAY: Duration = Duration::from_secs(60);
const MIN_DELAY: Duration = Duration::from_secs(1);
/// Within those bounds, an autosave waits this many times as long as the last one took to write.
const DELAY_FACTOR: u32 = 20;

/// The document that edits were made to.
#[derive(Clone)]
#[cfg_attr(not(web), derive(serde::Serialize, serde::Deserialize))]
pub struct Origin {
    pub name: String,
    pub stem: String,
    /// That of its file. A `PathBuf` would be serialised only if it were UTF-8.
    pub folder: Option<OsString>,
}

pub struct Unsaved {
    pub world: World,
    pub origin: Origin,
}

pub fn autosave_delay(last_write: Duration) -> Duration {
    (last_write * DELAY_FACTOR).max(MIN_DELAY).min(MAX_DELAY.saturating_sub(2 * last_write))
}

/// The snapshot that the recovery has.
pub(super) struct Kept {
    version: (State, PaletteRevision),
    taken: Instant,
}

impl Session {
    pub(super) fn keep_unsaved(&mut self, now: Instant) {
        #[cfg(not(web))]
        if let Some(error) = self.recovery.take_failure() {
            self.notices.warn_once(super::Once::Autosave, format_args!("edits are not being autosaved: {error:#}"));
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
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_is_on_the_disk_within_a_minute_even_behind_another_write() {
        for write in [0, 1, 300, 2900, 10_000, 30_000].map(Duration::from_millis) {
            assert!(autosave_delay(write) + 2 * write <= Duration::from_secs(60), "{write:?}");
        }
    }
}
