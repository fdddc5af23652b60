//! Whatever the viewer drops or caps, it says once, with the numbers.

use voxcast::glam::{DVec3, IVec3};
use voxcast::{Camera, Chunk};

use super::*;
use crate::viewer::app::{Brush, Rig, Tool};

#[test]
fn a_brush_stops_at_the_ceiling_of_an_endless_world() {
    let mut desk = Desk::open(TempDir::new().unwrap(), None, &[]);
    let top = desk.app.camera().eye.as_ivec3().with_y(509);
    desk.set(top.into(), GREY);
    let middle = top.as_dvec3() + 0.5;
    desk.app.rig = Rig::new(Camera::looking_at(middle + DVec3::new(0.1, 30.0, 0.1), middle), 30.0);
    desk.app.editor.tool = Tool::Place;
    desk.app.editor.brush = Brush::Box;
    desk.app.editor.size = 5;
    for _ in 0..2 {
        desk.drag(PointerButton::Primary, CENTER, CENTER);
        desk.advance(Instant::now());
    }
    let warnings = desk.warnings();
    assert!(
        warnings.len() == 1 && warnings[0].starts_with("75 of") && warnings[0].contains("0 to 511"),
        "{warnings:?}"
    );
    assert_eq!(desk.grid().get(top.with_y(511)), desk.brush_color());
    desk.press_with(Modifiers::COMMAND, Key::Z);
    assert!(desk.grid().get(top.with_y(511)).is_empty());
}

#[test]
fn undo_says_when_it_starts_to_forget() {
    let mut desk = Desk::with_slab();
    // The history counts each use of this chunk's 16 KiB, although they share it.
    let chunk = Chunk::from_fn(|cell| Voxel::color(cell.to_array().map(|at| at as u8)));
    for y in 1..=3 {
        let document = &mut desk.app.session.document;
        let positions = CellBox::new([0, y, 0], [139, y, 139]);
        let fill = |grid: &mut Grid| positions.cells().for_each(|at: IVec3| _ = grid.insert_chunk(at, chunk.clone()));
        let grid = document.scene.first_grid().unwrap();
        document.history.change(&mut document.scene, grid, fill);
        document.history.end_step();
        // This spares the test an autosave of them all.
        document.history.begin_save();
        document.history.end_save(true);
        desk.advance(Instant::now());
    }
    assert_eq!(desk.warnings(), ["undo is limited to 512 MiB: it keeps 1 of 2 steps"]);
}

#[test]
fn of_several_dropped_files_the_first_opens() {
    let mut desk = Desk::with_slab();
    write_grid(&desk.path("empty.vxc"), Grid::new());
    desk.app.session.open_dropped(&["empty.vxc", "slab.vxc"].map(|name| desk.path(name)));
    desk.finish_work();
    assert!(desk.grid().is_empty());
    assert_eq!(desk.warnings(), ["2 files were dropped, and only empty.vxc is opened"]);
}

#[test]
fn a_save_of_an_animation_keeps_its_frames_or_says_which_one_it_would_hold() {
    let mut desk = super::files::animation();
    desk.app.pause_at(1);
    desk.app.session.save_as(desk.path("still.schem"));
    desk.finish_work();
    let prompt = format!("{:?}", desk.app.session.prompt);
    assert!(prompt.contains("it holds only frame 1 of 3 frames"), "{prompt}");

    desk.app.session.cancel();
    desk.app.session.save_as(desk.path("whole.vxc"));
    desk.finish_work();
    assert_eq!(formats::load(desk.path("whole.vxc"), &LoadOptions::new()).unwrap().frame_count(), 3);
}

#[test]
fn warnings_that_find_no_room_are_counted() {
    let mut desk = Desk::with_slab();
    (0..7).for_each(|number| desk.app.session.notices.warn(number));
    assert_eq!((desk.warnings().len(), desk.app.session.notices.pushed_out()), (4, 3));
}
