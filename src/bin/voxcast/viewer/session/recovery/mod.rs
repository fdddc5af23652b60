//! Whatever ends the viewer, unsaved edits can be had back.
//!
//! The session hands each unsaved state to a [`Recovery`]. That autosaves it on a thread of its own, and writes a rescue
//! file when the viewer ends. Neither needs the main thread, which may be stuck in a driver or unwinding by then.

mod slot;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Context;

pub use self::slot::Offer;
use self::slot::Slot;
use super::Waker;
use super::unsaved::{MAX_DELAY, Origin, Unsaved, autosave_delay};
use crate::{paths, terminal};

#[derive(Clone)]
pub struct Folders {
    /// Each viewer makes a folder of its own in this one.
    pub autosaves: PathBuf,
    pub rescues: PathBuf,
}

impl Folders {
    pub fn of_user() -> Self {
        let state = dirs::state_dir().or_else(dirs::data_local_dir).unwrap_or_else(std::env::temp_dir);
        Self { autosaves: state.join("voxcast").join("autosave"), rescues: paths::outside_worlds(".") }
    }
}

#[derive(Default)]
struct State {
    unsaved: Option<Arc<Unsaved>>,
    /// When the autosave is to catch up with that.
    due: Option<Instant>,
    last_write: Duration,
    failure: Option<anyhow::Error>,
    has_ended: bool,
}

struct Shared {
    folders: Folders,
    state: Mutex<State>,
    on_change: Condvar,
    /// Locked for the length of each write, and before `state`.
    slot: Mutex<Option<Slot>>,
}

/// Clones share their state.
#[derive(Clone)]
pub struct Recovery(Arc<Shared>);

/// A panic elsewhere must not stand in the way of a rescue.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Recovery {
    /// The thread ends at the [`rescue`](Self::rescue).
    pub fn start(folders: Folders, waker: &Waker) -> Self {
        let shared =
            Arc::new(Shared { folders, state: Mutex::default(), on_change: Condvar::new(), slot: Mutex::default() });
        let (worker, wake) = (shared.clone(), waker.clone());
        std::thread::spawn(move || {
            while worker.wait_until_due() {
                if let Err(error) = worker.autosave() {
                    lock(&worker.state).failure = Some(error);
                    wake();
                }
            }
        });
        Self(shared)
    }

    /// Takes the latest state to keep safe, or `None` if nothing is unsaved.
    pub fn keep(&self, unsaved: Option<Unsaved>) {
        let mut state = lock(&self.0.state);
        let due = Instant::now() + if unsaved.is_some() { autosave_delay(state.last_write) } else { Duration::ZERO };
        state.due = Some(state.due.map_or(due, |earlier| earlier.min(due)));
        state.unsaved = unsaved.map(Arc::new);
        self.0.on_change.notify_one();
    }

    /// Why the last autosave failed, if it did.
    pub fn take_failure(&self) -> Option<anyhow::Error> {
        lock(&self.0.state).failure.take()
    }

    /// What viewers that have ended left unsaved, newest first.
    pub fn find_offers(&self) -> Vec<Offer> {
        Offer::find_all(&self.0.folders)
    }

    /// Writes any unsaved edits to a new file, and names it on standard error.
    ///
    /// Any thread may call it. Later calls only wait for the first to finish.
    pub fn rescue(&self) {
        let mut slot = lock(&self.0.slot);
        let mut state = lock(&self.0.state);
        if std::mem::replace(&mut state.has_ended, true) {
            return;
        }
        let unsaved = state.unsaved.take();
        drop(state);
        self.0.on_change.notify_one();
        match unsaved.map(|unsaved| self.0.write_rescue(&mut slot, &unsaved)) {
            Some(Ok(path)) => terminal::warn(format_args!("the unsaved edits are in {}", path.display())),
            Some(Err(error)) => terminal::error(&error.context("the unsaved edits could not be written")),
            None => slot.take().into_iter().for_each(Slot::remove),
        }
        // This unlocks it for the next viewer.
        *slot = None;
    }
}

impl Shared {
    /// Tells whether the viewer still runs.
    fn wait_until_due(&self) -> bool {
        let mut state = lock(&self.state);
        while !state.has_ended {
            state = match state.due.map(|due| due.saturating_duration_since(Instant::now())) {
                Some(Duration::ZERO) => return true,
                Some(wait) => self.on_change.wait_timeout(state, wait).unwrap_or_else(PoisonError::into_inner).0,
                None => self.on_change.wait(state).unwrap_or_else(PoisonError::into_inner),
            };
        }
        false
    }

    fn autosave(&self) -> anyhow::Result<()> {
        let mut slot = lock(&self.slot);
        let mut state = lock(&self.state);
        state.due = None;
        let unsaved = state.unsaved.clone();
        drop(state);
        let Some(unsaved) = unsaved else {
            slot.take().into_iter().for_each(Slot::remove);
            return Ok(());
        };
        let started = Instant::now();
        let written = self.open_slot(&mut slot).and_then(|slot| slot.autosave(&unsaved));
        let mut state = lock(&self.state);
        state.last_write = started.elapsed();
        if written.is_err() {
            state.due.get_or_insert(started + MAX_DELAY);
        }
        written.map(drop)
    }

    fn open_slot<'a>(&self, slot: &'a mut Option<Slot>) -> anyhow::Result<&'a Slot> {
        let folder = &self.folders.autosaves;
        // Someone may have cleaned the folder out.
        let opened = slot.take().filter(Slot::exists).map_or_else(|| Slot::create(folder), Ok);
        Ok(slot.insert(opened.with_context(|| folder.display().to_string())?))
    }

    fn write_rescue(&self, slot: &mut Option<Slot>, unsaved: &Unsaved) -> anyhow::Result<PathBuf> {
        let write_into = |folder: &Path| {
            let path = rescue_path(folder, &unsaved.origin);
            unsaved.world.save(&path).map(|()| path)
        };
        match write_into(&self.folders.rescues) {
            Ok(path) => {
                // The file is safe even if the next viewer cannot be told of it.
                self.open_slot(slot).and_then(|slot| slot.point_to(&path, &unsaved.origin)).ok();
                Ok(path)
            }
            Err(_) => (self.open_slot(slot).and_then(|slot| slot.autosave(unsaved)))
                .or_else(|_| Ok(write_into(&std::env::temp_dir())?)),
        }
    }
}

fn rescue_path(folder: &Path, origin: &Origin) -> PathBuf {
    paths::absolute(&paths::unused_path(folder, &format!("{}-rescued", origin.stem), "vxc"))
}
