//! Undo, redo, and what has yet to be saved.

mod rebase;

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicU64, Ordering};

use voxcast::world::{Edit, GridId};
use voxcast::{Grid, Scene};

pub use self::rebase::Rebased;

/// The oldest steps are forgotten once all of them take more memory than this.
pub const MAX_BYTES: u64 = 512 << 20;

/// Names one state of the voxels. Undoing a step brings the earlier name back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct State(u64);

impl State {
    fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// Changes to one grid that are undone together.
pub struct Step {
    pub grid: GridId,
    pub edit: Edit,
    before: State,
    after: State,
}

/// A state that a file holds, and the net change since. That outlasts forgotten steps.
#[derive(Default)]
struct Checkpoint {
    state: State,
    changes: HashMap<GridId, Edit>,
}

#[derive(Default)]
pub struct History {
    done: VecDeque<Step>,
    undone: Vec<Step>,
    /// Whether the next change joins the last step.
    is_step_open: bool,
    forgotten_steps: usize,
    now: State,
    saved: Checkpoint,
    /// What is being written. Edits go on meanwhile.
    saving: Option<Checkpoint>,
}

impl History {
    /// Changes a grid. Changes make one step until [`end_step`](Self::end_step).
    pub fn change<R>(&mut self, scene: &mut Scene, grid: GridId, change: impl FnOnce(&mut Grid) -> R) -> R {
        let (result, edit) = scene[grid].record(change);
        if edit.is_empty() {
            return result;
        }
        self.note_change(grid, &edit);
        self.undone.clear();
        let after = State::unique();
        match self.done.back_mut().filter(|step| self.is_step_open && step.grid == grid) {
            Some(step) => {
                step.edit.append(edit);
                step.after = after;
            }
            None => self.done.push_back(Step { grid, edit, before: self.now, after }),
        }
        self.now = after;
        self.is_step_open = true;
        result
    }

    fn note_change(&mut self, grid: GridId, edit: &Edit) {
        for checkpoint in std::iter::once(&mut self.saved).chain(&mut self.saving) {
            checkpoint.changes.entry(grid).or_default().append(edit.clone());
        }
    }

    pub fn end_step(&mut self) {
        if std::mem::take(&mut self.is_step_open) {
            let mut bytes: u64 = self.done.iter().map(|step| step.edit.cpu_bytes()).sum();
            while bytes > MAX_BYTES && self.done.len() > 1 {
                bytes -= self.done.pop_front().map_or(0, |step| step.edit.cpu_bytes());
                self.forgotten_steps += 1;
            }
        }
    }

    /// The last step, while changes still join it.
    pub fn open_step(&self) -> Option<&Step> {
        self.done.back().filter(|_| self.is_step_open)
    }

    /// The steps that can be undone or redone.
    pub fn step_count(&self) -> usize {
        self.done.len() + self.undone.len()
    }

    /// The steps that have been dropped to stay within [`MAX_BYTES`].
    pub fn forgotten_steps(&self) -> usize {
        self.forgotten_steps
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
        let ((), change) = scene[step.grid].record(|grid| replay(grid, &step.edit));
        self.note_change(step.grid, &change);
    }

    pub fn state(&self) -> State {
        self.now
    }

    pub fn has_unsaved_edits(&self) -> bool {
        self.now != self.saved.state
    }

    /// Notes that the present state is being written.
    pub fn begin_save(&mut self) {
        self.end_step();
        self.saving = Some(Checkpoint { state: self.now, changes: HashMap::new() });
    }

    pub fn is_saving(&self) -> bool {
        self.saving.is_some()
    }

    pub fn end_save(&mut self, has_succeeded: bool) {
        if let Some(written) = self.saving.take().filter(|_| has_succeeded) {
            self.saved = written;
        }
    }
}
