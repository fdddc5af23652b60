//! Undo, redo, and what has yet to be saved.

mod rebase;

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicU64, Ordering};

use voxcast::world::{Edit, GridId};
use voxcast::{Grid, Scene};

pub use self::rebase::Rebased;
use super::Parts;

/// The oldest steps are forgotten once all of them take more memory than this.
pub const MAX_BYTES: u64 = 512 << 20;

/// Names one state of the document. Undoing a step brings the earlier name back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct State(u64);

impl State {
    fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// Changes that are undone together: to one grid, or to the parts and any grids.
pub struct Step {
    pub edits: HashMap<GridId, Edit>,
    /// The parts on the other side of the step: before it while it is done, and after it once it is undone.
    other_parts: Option<Box<(Parts, State)>>,
    before: State,
    after: State,
}

impl Step {
    fn cpu_bytes(&self) -> u64 {
        self.edits.values().map(Edit::cpu_bytes).chain(self.other_parts.iter().map(|other| other.0.cpu_bytes())).sum()
    }
}

/// A state that a file holds, and the net change since. That outlasts forgotten steps.
#[derive(Default)]
struct Checkpoint {
    state: State,
    parts_state: State,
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
    /// It changes with the parts alone.
    parts_state: State,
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
        let joins = self.open_step().is_some_and(|step| step.other_parts.is_none() && step.edits.contains_key(&grid));
        self.add(joins, None, vec![(grid, edit)]);
        result
    }

    /// Changes the parts and arranges the scene, in the same way. `change` returns what it did to any grids.
    pub fn change_parts(
        &mut self,
        scene: &mut Scene,
        parts: &mut Parts,
        change: impl FnOnce(&mut Parts, &mut Scene) -> Vec<(GridId, Edit)>,
    ) {
        let joins = self.open_step().is_some_and(|step| step.other_parts.is_some());
        let earlier = (!joins).then(|| Box::new((parts.clone(), self.parts_state)));
        let edits = change(parts, scene);
        parts.arrange(scene);
        self.parts_state = State::unique();
        self.add(joins, earlier, edits);
    }

    fn add(&mut self, joins: bool, other_parts: Option<Box<(Parts, State)>>, edits: Vec<(GridId, Edit)>) {
        edits.iter().for_each(|(grid, edit)| self.note_change(*grid, edit));
        self.undone.clear();
        if !joins {
            self.done.push_back(Step { edits: HashMap::new(), other_parts, before: self.now, after: self.now });
        }
        self.now = State::unique();
        self.is_step_open = true;
        if let Some(step) = self.done.back_mut() {
            step.after = self.now;
            edits.into_iter().for_each(|(grid, edit)| step.edits.entry(grid).or_default().append(edit));
        }
    }

    fn note_change(&mut self, grid: GridId, edit: &Edit) {
        for checkpoint in std::iter::once(&mut self.saved).chain(&mut self.saving) {
            checkpoint.changes.entry(grid).or_default().append(edit.clone());
        }
    }

    pub fn end_step(&mut self) {
        if std::mem::take(&mut self.is_step_open) {
            let mut bytes: u64 = self.done.iter().map(Step::cpu_bytes).sum();
            while bytes > MAX_BYTES && self.done.len() > 1 {
                bytes -= self.done.pop_front().map_or(0, |step| step.cpu_bytes());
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

    pub fn undo(&mut self, scene: &mut Scene, parts: Option<&mut Parts>) {
        self.end_step();
        let Some(mut step) = self.done.pop_back() else { return };
        self.replay(scene, parts, &mut step, Grid::undo);
        self.now = step.before;
        self.undone.push(step);
    }

    pub fn redo(&mut self, scene: &mut Scene, parts: Option<&mut Parts>) {
        let Some(mut step) = self.undone.pop() else { return };
        self.replay(scene, parts, &mut step, Grid::redo);
        self.now = step.after;
        self.done.push_back(step);
    }

    fn replay(&mut self, scene: &mut Scene, parts: Option<&mut Parts>, step: &mut Step, replay: fn(&mut Grid, &Edit)) {
        for (&grid, edit) in &step.edits {
            let ((), change) = scene[grid].record(|grid| replay(grid, edit));
            self.note_change(grid, &change);
        }
        if let Some(((other, state), parts)) = step.other_parts.as_deref_mut().zip(parts) {
            parts.restore(&std::mem::replace(other, parts.clone()), scene);
            std::mem::swap(state, &mut self.parts_state);
        }
    }

    pub fn parts_state(&self) -> State {
        self.parts_state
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
        self.saving = Some(Checkpoint { state: self.now, parts_state: self.parts_state, changes: HashMap::new() });
    }

    pub fn end_save(&mut self, has_succeeded: bool) {
        if let Some(written) = self.saving.take().filter(|_| has_succeeded) {
            self.saved = written;
        }
    }
}
