//! Carrying unsaved edits over to a file that another program has changed.
//!
//! Each state since the last save is merged three ways: a cell that differs from the old file keeps the user's voxel,
//! and every other cell takes the new file's. Undo then leads back to the new file, and never to the old one.

use voxcast::glam::IVec3;
use voxcast::world::{Edit, GridId};
use voxcast::{CellBox, Chunk, Scene};

use super::{History, Step};

pub struct Rebased {
    pub history: History,
    /// The cells that the user and the other program have changed to different voxels.
    pub conflicts: usize,
}

/// The file as it was, and as it is now.
struct Merge {
    base: Scene,
    theirs: Scene,
}

impl Merge {
    fn chunks(&self, ours: &Scene, grid: GridId, position: IVec3) -> [Chunk; 3] {
        [&self.base, ours, &self.theirs].map(|scene| scene[grid].chunk(position).cloned().unwrap_or_default())
    }

    /// Makes one step that brings the chunks of `edit` to the merge of `ours`.
    fn add_step(&self, history: &mut History, merged: &mut Scene, ours: &Scene, grid: GridId, edit: &Edit) {
        history.change(merged, grid, |merged| {
            for position in edit.chunk_positions() {
                let [base, ours, theirs] = self.chunks(ours, grid, position);
                let pick = |cell| if ours.get(cell) == base.get(cell) { theirs.get(cell) } else { ours.get(cell) };
                merged.insert_chunk(position, if theirs == base { ours.clone() } else { Chunk::from_fn(pick) });
            }
        });
        // Unlike `end_step`, this forgets no step that has yet to be undone.
        history.is_step_open = false;
    }

    fn redo_step(&self, history: &mut History, merged: &mut Scene, ours: &mut Scene, step: &Step) {
        for (&grid, edit) in &step.edits {
            ours[grid].redo(edit);
            self.add_step(history, merged, ours, grid, edit);
        }
    }

    fn conflicts(&self, ours: &Scene, grid: GridId, position: IVec3) -> usize {
        let [base, ours, theirs] = self.chunks(ours, grid, position);
        let all_differ = |&cell: &IVec3| {
            let [base, ours, theirs] = [&base, &ours, &theirs].map(|chunk| chunk.get(cell));
            base != ours && ours != theirs && theirs != base
        };
        if theirs == base { 0 } else { CellBox::of_chunk(IVec3::ZERO).cells().filter(all_differ).count() }
    }
}

impl History {
    /// Whether the unsaved edits can be carried over: they leave the parts alone, and each edited grid `is_there`.
    pub fn fits(&self, is_there: impl Fn(GridId) -> bool) -> bool {
        let has_parts_as_saved = self.parts_state == self.saved.parts_state;
        !self.has_unsaved_edits() || (has_parts_as_saved && self.saved.changes.keys().copied().all(is_there))
    }

    /// Lays the unsaved edits of `edited` over `reloaded`, which they must [fit](Self::fits).
    ///
    /// Steps from before the last save are dropped, since undoing one could revert the other program's work.
    pub fn rebase(&self, edited: &Scene, reloaded: &mut Scene) -> Rebased {
        let mut base = edited.clone();
        self.saved.changes.iter().for_each(|(&grid, edit)| base[grid].undo(edit));
        let merge = Merge { base, theirs: reloaded.clone() };
        let mut history = History::default();

        let first_unsaved = self.done.iter().position(|step| step.before == self.saved.state);
        if let Some(first_unsaved) = first_unsaved {
            let mut ours = merge.base.clone();
            for step in self.done.range(first_unsaved..) {
                merge.redo_step(&mut history, reloaded, &mut ours, step);
            }
        } else {
            // No run of steps leads here from the saved state: it was undone, or its steps are forgotten.
            for (&grid, edit) in &self.saved.changes {
                merge.add_step(&mut history, reloaded, edited, grid, edit);
            }
        }

        let present = history.now;
        let mut ours = edited.clone();
        // If the saved state was undone, the steps to redo may be from before that save.
        let is_kept = |step: &&Step| {
            let fits =
                step.other_parts.is_none() && step.edits.keys().all(|grid| self.saved.changes.contains_key(grid));
            first_unsaved.is_some() && fits
        };
        for step in self.undone.iter().rev().take_while(is_kept) {
            merge.redo_step(&mut history, reloaded, &mut ours, step);
        }
        while history.now != present {
            history.undo(reloaded, None);
        }

        let chunks =
            self.saved.changes.iter().flat_map(|(&grid, edit)| edit.chunk_positions().map(move |at| (grid, at)));
        Rebased { history, conflicts: chunks.map(|(grid, position)| merge.conflicts(edited, grid, position)).sum() }
    }
}
