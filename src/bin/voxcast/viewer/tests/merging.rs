//! The user and another program work on one file.

use proptest::prelude::*;

use super::*;
use crate::viewer::session::Prompt;

const RED: Voxel = Voxel::color([255, 0, 0]);
const BLUE: Voxel = Voxel::color([0, 0, 255]);
const GREEN: Voxel = Voxel::color([0, 255, 0]);

impl Desk {
    fn change_on_disk(&self, cell: [i32; 3], voxel: Voxel) {
        let mut grid = read_grid(&self.path("slab.vxc"));
        grid.set(cell, voxel);
        write_grid(&self.path("slab.vxc"), grid);
    }

    fn reload(&mut self) {
        self.app.session.reload_what_changed();
        self.finish_work();
    }

    /// Starts a save to the document's own file, and agrees to all that is asked.
    fn start_saving(&mut self) {
        let path = self.path("slab.vxc");
        let session = &mut self.app.session;
        session.save();
        if session.prompt.is_some() {
            session.write(path);
        }
    }
}

#[test]
fn an_edit_between_two_outside_changes_does_not_undo_the_second() {
    let mut desk = Desk::with_slab();
    for (x, outside) in [(1, BLUE), (2, GREEN)] {
        desk.set([x, 3, 0], RED);
        desk.change_on_disk([9, 3, 9], outside);
        desk.reload();
    }
    assert_eq!([[1, 3, 0], [2, 3, 0], [9, 3, 9]].map(|cell| desk.grid().get(cell)), [RED, RED, GREEN]);
    assert_eq!(desk.warnings(), [""; 0]);
}

#[test]
fn an_edit_that_covers_an_outside_change_says_so_and_undo_uncovers_it() {
    let mut desk = Desk::with_slab();
    desk.set([1, 1, 1], RED);
    desk.change_on_disk([1, 1, 1], BLUE);
    desk.reload();
    assert_eq!(desk.grid().get([1, 1, 1]), RED);
    assert_eq!(desk.warnings(), ["slab.vxc: your edits cover changes on disk in 1 of its cells"]);
    desk.press_with(Modifiers::COMMAND, Key::Z);
    assert!(desk.grid().get([1, 1, 1]) == BLUE && !desk.is_edited());
}

#[test]
fn a_save_straight_after_another_asks_nothing_and_is_not_dropped() {
    let mut desk = Desk::with_slab();
    desk.start_saving();
    desk.finish_work();
    desk.set([1, 3, 0], RED);
    desk.press_with(Modifiers::COMMAND, Key::S);
    // The file has changed, and the session has not yet heard from its own job.
    while read_grid(&desk.path("slab.vxc")) == slab() {
        assert!(desk.app.session.activity().is_some());
        std::thread::yield_now();
    }
    desk.set([2, 3, 0], RED);
    desk.press_with(Modifiers::COMMAND, Key::S);
    desk.press_with(Modifiers::COMMAND, Key::Q);
    desk.wait_until(|desk| desk.app.session.prompt.is_some() || desk.app.session.outcome.is_some());
    assert_eq!(desk.app.session.prompt, None::<Prompt>);
    assert_eq!(read_grid(&desk.path("slab.vxc")).get([2, 3, 0]), RED);
}

/// Two chunks, of which the slab fills part of one and none of the other.
const CELLS: [[i32; 3]; 6] = [[0, 2, 0], [1, 2, 0], [0, 3, 0], [1, 3, 0], [0, 16, 0], [1, 16, 0]];
type Voxels = [Voxel; CELLS.len()];

#[derive(Clone, Debug)]
enum UserAction {
    Paint(usize),
    Undo,
    Redo,
}

#[derive(Clone, Debug)]
enum Event {
    User(UserAction),
    Outside {
        cell: usize,
    },
    /// The user goes on while these two are under way.
    Reload(Option<UserAction>),
    Save(Option<UserAction>),
}

fn any_event() -> impl Strategy<Value = Event> {
    let user = || {
        prop_oneof![
            3 => (0..CELLS.len()).prop_map(UserAction::Paint),
            2 => Just(UserAction::Undo),
            1 => Just(UserAction::Redo),
        ]
    };
    prop_oneof![
        6 => user().prop_map(Event::User),
        3 => (0..CELLS.len()).prop_map(|cell| Event::Outside { cell }),
        2 => prop::option::of(user()).prop_map(Event::Reload),
        1 => prop::option::of(user()).prop_map(Event::Save),
    ]
}

/// What the manual promises, on whole copies of the cells. No colour is used twice, so equal copies are the same state.
struct Model {
    file: Voxels,
    /// The file when the viewer last read or wrote it.
    known: Voxels,
    states: Vec<Voxels>,
    present: usize,
    colors_used: u8,
}

impl Model {
    fn new_color(&mut self) -> Voxel {
        self.colors_used += 1;
        Voxel::color([self.colors_used, 0, 0])
    }

    fn act(&mut self, desk: &mut Desk, action: Option<UserAction>) {
        match action {
            Some(UserAction::Paint(cell)) => {
                let mut painted = self.states[self.present];
                painted[cell] = self.new_color();
                desk.set(CELLS[cell], painted[cell]);
                self.present += 1;
                self.states.splice(self.present.., [painted]);
            }
            Some(UserAction::Undo) => {
                desk.press_with(Modifiers::COMMAND, Key::Z);
                self.present = self.present.saturating_sub(1);
            }
            Some(UserAction::Redo) => {
                desk.press_with(Modifiers::COMMAND, Key::Y);
                self.present = (self.present + 1).min(self.states.len() - 1);
            }
            None => {}
        }
    }

    fn reload(&mut self) {
        if self.file == self.known {
            return;
        }
        match self.states[..=self.present].iter().position(|state| *state == self.known) {
            Some(saved) if saved == self.present => {
                self.states = vec![self.known];
                self.present = 0;
            }
            Some(saved) => {
                self.states.drain(..saved);
                self.present -= saved;
            }
            None => {
                self.states = vec![self.known, self.states[self.present]];
                self.present = 1;
            }
        }
        for (cell, voxel) in self.states.iter_mut().flat_map(|state| state.iter_mut().enumerate()) {
            if *voxel == self.known[cell] {
                *voxel = self.file[cell];
            }
        }
        self.known = self.file;
    }

    fn save(&mut self) {
        self.file = self.states[self.present];
        self.known = self.file;
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 256,
        ..Default::default()
    })]

    #[test]
    fn the_file_holds_every_change_that_nobody_undid_or_painted_over(
        events in prop::collection::vec(any_event(), 1..40),
    ) {
        let mut desk = Desk::with_slab();
        let voxels = |grid: &Grid| CELLS.map(|cell| grid.get(cell));
        let start = voxels(&slab());
        let mut model = Model { file: start, known: start, states: vec![start], present: 0, colors_used: 0 };
        for event in events.into_iter().chain([Event::Save(None)]) {
            match event {
                Event::User(action) => model.act(&mut desk, Some(action)),
                Event::Outside { cell } => {
                    model.file[cell] = model.new_color();
                    desk.change_on_disk(CELLS[cell], model.file[cell]);
                }
                Event::Reload(meanwhile) => {
                    desk.app.session.reload_what_changed();
                    model.act(&mut desk, meanwhile);
                    model.reload();
                    desk.finish_work();
                }
                Event::Save(meanwhile) => {
                    desk.start_saving();
                    if model.file == model.known {
                        model.save();
                        model.act(&mut desk, meanwhile);
                    } else {
                        model.act(&mut desk, meanwhile);
                        model.reload();
                        model.save();
                    }
                    desk.finish_work();
                }
            }
            prop_assert_eq!(voxels(desk.grid()), model.states[model.present]);
            prop_assert_eq!(voxels(&read_grid(&desk.path("slab.vxc"))), model.file);
            prop_assert_eq!(desk.is_edited(), model.states[model.present] != model.known);
        }
    }
}
