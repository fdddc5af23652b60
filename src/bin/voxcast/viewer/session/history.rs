//! Undo, redo, and what has yet to be saved.

use std::collections::{HashMap, VecDeque};

use voxcast::world::{Edit, GridId};
use voxcast::{Grid, Scene};

/// The oldest steps are forgotten once all of them take more memory than this.
const MAX_BYTES: u64 = 512 << 20;

/// Names one state of the voxels. Undoing a step brings the earlier name back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct State(u64);

/// Changes to one grid that are undone together.
pub struct Step {
    pub grid: GridId,
    pub edit: Edit,
    before: State,
    after: State,
}

#[derive(Default)]
pub struct History {
    done: VecDeque<Step>,
    undone: Vec<Step>,
    /// Whether the next change joins the last step.
    is_step_open: bool,
    /// The net change since the last save, which outlasts forgotten steps.
    unsaved: HashMap<GridId, Edit>,
    now: State,
    saved: State,
    states_named: u64,
}

impl History {
    /// Changes a grid. Changes make one step until [`end_step`](Self::end_step).
    pub fn change<R>(&mut self, scene: &mut Scene, grid: GridId, change: impl FnOnce(&mut Grid) -> R) -> R {
        let (result, edit) = scene[grid].record(change);
        if edit.is_empty() {
            return result;
        }
        self.unsaved.entry(grid).or_default().append(edit.clone());
        self.undone.clear();
        self.states_named += 1;
        let (before, after) = (self.now, State(self.states_named));
        match self.done.back_mut().filter(|step| self.is_step_open && step.grid == grid) {
            Some(step) => {
                step.edit.append(edit);
                step.after = after;
            }
            None => self.done.push_back(Step { grid, edit, before, after }),
        }
        (self.now, self.is_step_open) = (after, true);
        result
    }

    pub fn end_step(&mut self) {
        if std::mem::take(&mut self.is_step_open) {
            let mut bytes: u64 = self.done.iter().map(|step| step.edit.cpu_bytes()).sum();
            while bytes > MAX_BYTES && self.done.len() > 1 {
                bytes -= self.done.pop_front().map_or(0, |step| step.edit.cpu_bytes());
            }
        }
    }

    /// The last step, while changes still join it.
    pub fn open_step(&self) -> Option<&Step> {
        self.done.back().filter(|_| self.is_step_open)
    }

    pub fn next_undo(&self) -> Option<&Step> {
        self.done.back()
    }

    pub fn next_redo(&self) -> Option<&Step> {
        self.undone.last()
    }

    pub fn undo(&mut self, scene: &mut Scene) {
        self.end_step();
        let Some(step) = self.done.pop_back() else { return };
        self.replay(scene, &step, Grid::undo);
        self.now = step.before;
        self.undone.push(step);
    }

    pub fn redo(&mut self, scene: &mut Scene) {
        let Some(step) = self.undone.pop() else { return };
        self.replay(scene, &step, Grid::redo);
        self.now = step.after;
        self.done.push_back(step);
    }

    fn replay(&mut self, scene: &mut Scene, step: &Step, replay: fn(&mut Grid, &Edit)) {
        // A reload can take a grid away.
        let Some(grid) = scene.grid_mut(step.grid) else { return };
        let ((), change) = grid.record(|grid| replay(grid, &step.edit));
        self.unsaved.entry(step.grid).or_default().append(change);
    }

    pub fn state(&self) -> State {
        self.now
    }

    pub fn has_unsaved_edits(&self) -> bool {
        self.now != self.saved
    }

    /// Notes that the file holds `state`. Edits may have gone on while it was written.
    pub fn mark_saved(&mut self, state: State) {
        self.saved = state;
        if state == self.now {
            self.unsaved.clear();
        }
    }

    /// Whether `scene` has every grid that holds an unsaved edit.
    pub fn fits(&self, scene: &Scene) -> bool {
        !self.has_unsaved_edits() || self.unsaved.keys().all(|&grid| scene.grid(grid).is_some())
    }

    /// Makes the unsaved edits again, on a scene that has just been reloaded.
    pub fn carry_over(&self, scene: &mut Scene) {
        for (&grid, edit) in &self.unsaved {
            if let Some(grid) = scene.grid_mut(grid) {
                grid.redo(edit);
            }
        }
    }
}
