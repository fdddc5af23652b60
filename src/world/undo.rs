//! Recording edits and taking them back.

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::{Chunk, Grid};

/// The record of some changes to a grid, made by [`Grid::record`].
#[derive(Clone, Debug, Default)]
pub struct Edit {
    /// Each changed chunk, before and after.
    pub(super) chunks: FxHashMap<IVec3, (Chunk, Chunk)>,
}

impl Edit {
    /// Whether nothing changed.
    pub fn is_empty(&self) -> bool {
        self.chunks.is_empty()
    }

    /// The positions of the chunks that changed.
    pub fn chunk_positions(&self) -> impl Iterator<Item = IVec3> {
        self.chunks.keys().copied()
    }

    /// Adds the edit that came straight after this one, so that both are undone as one: a brush stroke.
    pub fn append(&mut self, later: Edit) {
        for (position, (before, after)) in later.chunks {
            self.chunks.entry(position).or_insert((before, Chunk::EMPTY)).1 = after;
        }
    }

    /// The most memory that the record keeps alive, for bounding a history.
    pub fn cpu_bytes(&self) -> u64 {
        let chunks: usize = self.chunks.values().map(|(before, after)| before.heap_bytes() + after.heap_bytes()).sum();
        (chunks + self.chunks.capacity() * size_of::<(IVec3, Chunk, Chunk)>()) as u64
    }
}

impl Grid {
    /// Runs `edit` and returns its result with a record of what it changed.
    ///
    /// ```
    /// use voxcast::{Grid, Voxel};
    ///
    /// let mut grid = Grid::new();
    /// let (_, edit) = grid.record(|grid| grid.set([1, 2, 3], Voxel::color([255, 0, 0])));
    /// grid.undo(&edit);
    /// assert!(grid.is_empty());
    /// grid.redo(&edit);
    /// assert_eq!(grid.solid_count(), 1);
    /// ```
    pub fn record<R>(&mut self, edit: impl FnOnce(&mut Self) -> R) -> (R, Edit) {
        let outer = self.recording.replace(FxHashMap::default());
        let result = edit(self);
        let touched = std::mem::replace(&mut self.recording, outer).unwrap_or_default();
        let mut chunks = FxHashMap::default();
        for (position, before) in touched {
            if let Some(outer) = &mut self.recording {
                outer.entry(position).or_insert_with(|| before.clone());
            }
            let after = self.chunk(position).cloned().unwrap_or_default();
            if before != after {
                chunks.insert(position, (before, after));
            }
        }
        (result, Edit { chunks })
    }

    /// Gives the cells that `edit` changed their earlier voxels. Other cells keep what they hold now.
    pub fn undo(&mut self, edit: &Edit) {
        self.replay(edit, |(before, after)| (after, before));
    }

    /// Makes the changes of `edit` again.
    pub fn redo(&mut self, edit: &Edit) {
        self.replay(edit, |(before, after)| (before, after));
    }

    fn replay(&mut self, edit: &Edit, from_and_to: fn(&(Chunk, Chunk)) -> (&Chunk, &Chunk)) {
        self.rewrite_chunks(edit.chunk_positions().collect(), |position, current| {
            let (from, to) = from_and_to(&edit.chunks[&position]);
            Some(if current == from {
                to.clone()
            } else {
                Chunk::from_fn(|cell| if from.get(cell) == to.get(cell) { current.get(cell) } else { to.get(cell) })
            })
        });
    }
}
