//! Which chunks changed since when, for any number of readers.

use std::sync::atomic::{AtomicU64, Ordering};

use glam::IVec3;
use rustc_hash::FxHashSet;

use crate::stamp::Stamp;

/// The log remembers at least this many changes, and for the latest reader as many distinct chunks.
const REMEMBERED_CHUNKS: usize = 1 << 16;

/// A moment in the life of one [`Grid`](super::Grid). Keep it, and later ask the grid what has changed since.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Revision {
    grid: Stamp,
    edits: u64,
}

/// What changed in a grid since a [`Revision`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Changes {
    /// These chunk positions, each listed once, were written, inserted or removed.
    Chunks(Vec<IVec3>),
    /// Any chunk may differ: the revision is of another grid, or more than 65,536 changes old.
    Everything,
}

#[derive(Default)]
pub(super) struct ChangeLog {
    grid: Stamp,
    edits: u64,
    /// Oldest first, each with the edit count that it raised the grid to.
    entries: Vec<(u64, IVec3)>,
    forgotten_through: u64,
    /// One more than the newest revision handed out. Until there is one, building a grid logs nothing.
    observed_below: AtomicU64,
}

impl ChangeLog {
    pub fn revision(&self) -> Revision {
        self.observed_below.store(self.edits + 1, Ordering::Relaxed);
        Revision { grid: self.grid, edits: self.edits }
    }

    pub fn note(&mut self, position: IVec3) {
        self.edits += 1;
        if *self.observed_below.get_mut() == 0 {
            return;
        }
        self.entries.pop_if(|(_, last)| *last == position);
        self.entries.push((self.edits, position));
        if self.entries.len() == 2 * REMEMBERED_CHUNKS {
            self.shorten();
        }
    }

    fn shorten(&mut self) {
        // A stream is read every frame, so it has no use for the older half and no time to sift it.
        let (halfway, _) = self.entries[REMEMBERED_CHUNKS - 1];
        if halfway < *self.observed_below.get_mut() {
            self.forgotten_through = halfway;
            self.entries.drain(..REMEMBERED_CHUNKS);
            return;
        }
        let mut seen = FxHashSet::default();
        self.entries.reverse();
        self.entries.retain(|(_, position)| seen.insert(*position));
        if let Some(&(newest_dropped, _)) = self.entries.get(REMEMBERED_CHUNKS) {
            self.forgotten_through = newest_dropped;
            self.entries.truncate(REMEMBERED_CHUNKS);
        }
        self.entries.reverse();
    }

    pub fn since(&self, revision: Revision) -> Changes {
        if revision.grid != self.grid || revision.edits < self.forgotten_through {
            return Changes::Everything;
        }
        let first = self.entries.partition_point(|&(edits, _)| edits <= revision.edits);
        let mut seen = FxHashSet::with_capacity_and_hasher(self.entries.len() - first, Default::default());
        let positions = self.entries[first..].iter().map(|&(_, position)| position);
        Changes::Chunks(positions.filter(|position| seen.insert(*position)).collect())
    }

    pub fn heap_bytes(&self) -> usize {
        self.entries.capacity() * size_of::<(u64, IVec3)>()
    }
}
