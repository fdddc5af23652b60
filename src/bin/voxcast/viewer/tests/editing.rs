//! Tools, brushes and undo.

use voxcast::glam::IVec3;

use super::*;
use crate::viewer::app::{Brush, Tool};

fn slab_with(cells: impl IntoIterator<Item = IVec3>, voxel: Voxel) -> Grid {
    let mut grid = slab();
    cells.into_iter().for_each(|cell| _ = grid.set(cell, voxel));
    grid
}

fn cells(low: [i32; 3], high: [i32; 3]) -> impl Iterator<Item = IVec3> {
    CellBox::new(low, high).cells()
}

#[test]
fn a_stroke_leaves_one_unbroken_layer_and_is_undone_at_once() {
    for (tool, y) in [(Key::B, 3), (Key::X, 2), (Key::G, 2)] {
        let mut desk = Desk::with_slab();
        desk.press(&[tool]);
        desk.drag(PointerButton::Primary, desk.above(2, 5), desk.above(17, 5));
        let voxel = if tool == Key::X { Voxel::EMPTY } else { desk.brush_color() };
        let expected = slab_with(cells([2, y, 5], [17, y, 5]), voxel);
        assert!(*desk.grid() == expected && desk.is_edited(), "{tool:?}");

        desk.press_with(Modifiers::COMMAND, Key::Z);
        assert!(*desk.grid() == slab() && !desk.is_edited(), "{tool:?}");
        desk.press_with(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
        assert!(*desk.grid() == expected && desk.is_edited(), "{tool:?}");
    }
}

#[test]
fn a_stroke_that_goes_back_over_itself_does_not_pile_up() {
    let mut desk = Desk::with_slab();
    desk.press(&[Key::B]);
    let (from, to, modifiers) = (desk.above(2, 5), desk.above(6, 5), Modifiers::NONE);
    let press = Event::PointerButton { pos: from, button: PointerButton::Primary, pressed: true, modifiers };
    desk.send([press, Event::PointerMoved(to), Event::PointerMoved(from)]);
    assert!(*desk.grid() == slab_with(cells([2, 3, 5], [6, 3, 5]), desk.brush_color()));
}

#[test]
fn boxes_and_spheres_have_the_size_that_is_set() {
    let color = Desk::with_slab().brush_color();
    let ball = || cells([-2; 3], [2; 3]).filter(|at| at.length_squared() <= 5).map(|at| at + IVec3::new(9, 2, 9));
    for (tool, brush, size, expected) in [
        (Tool::Place, Brush::Box, 4, slab_with(cells([8, 3, 8], [11, 6, 11]), color)),
        (Tool::Paint, Brush::Box, 3, slab_with(cells([8, 1, 8], [10, 2, 10]), color)),
        (Tool::Erase, Brush::Sphere, 5, slab_with(ball(), Voxel::EMPTY)),
        (Tool::Place, Brush::Sphere, 5, slab_with(ball().map(|at| at + IVec3::Y), color)),
    ] {
        let mut desk = Desk::with_slab();
        desk.app.editor.tool = tool;
        desk.app.editor.brush = brush;
        desk.app.editor.size = size;
        desk.click_above(9, 9);
        assert!(*desk.grid() == expected, "{tool:?} {brush:?}");
    }
}

#[test]
fn the_ground_can_be_built_on_but_not_erased() {
    let mut desk = Desk::with_slab();
    desk.press(&[Key::X]);
    desk.click_above(-3, 4);
    assert!(!desk.is_edited());
    desk.press(&[Key::B]);
    desk.click_above(-3, 4);
    assert!(*desk.grid() == slab_with([IVec3::new(-3, 0, 4)], desk.brush_color()));
}

#[test]
fn the_eyedropper_takes_colours_and_blocks() {
    let mut desk = Desk::with_slab();
    let bricks = Voxel::named(desk.app.session.document.scene.palette(), "core:bricks").unwrap();
    desk.app.editor.tool = Tool::Place;
    desk.app.editor.block = bricks.as_block();
    desk.click_above(1, 1);
    for (from, to, expected) in [(5, 6, GREY), (1, 2, bricks)] {
        desk.press(&[Key::I]);
        desk.click_above(from, 1);
        desk.press(&[Key::B]);
        desk.click_above(to, 1);
        assert_eq!(desk.grid().get([to, 3, 1]), expected);
    }
}

#[test]
fn what_is_meant_for_the_panels_leaves_the_scene_alone() {
    let mut desk = Desk::with_slab();
    desk.press(&[Key::B]);
    let click = |pressed| Event::PointerButton {
        pos: CENTER,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    let events = vec![key_event(Key::X, true, Modifiers::NONE), click(true), click(false)];
    assert_eq!(desk.app.take_input(events.clone(), &Claims { is_typing: true, covers: &|_| true }), events);
    assert!(!desk.is_edited() && desk.app.editor.tool == Tool::Place);
}

#[test]
fn a_moved_object_is_edited_in_its_own_cells() {
    let (folder, mut scene) = (TempDir::new().unwrap(), Scene::from(slab()));
    scene.objects_mut().for_each(|(_, object)| object.transform.translation = [100.0, 7.0, -40.0].into());
    formats::save(folder.path().join("moved.vxc"), &scene).unwrap();
    let mut desk = Desk::open(folder, Some("moved.vxc"), &[]);
    desk.press(&[Key::Num7, Key::X]);
    desk.click_above(103, -35);
    assert!(*desk.grid() == slab_with([IVec3::new(3, 2, 5)], Voxel::EMPTY));
}

#[test]
fn the_brush_s_block_turns_and_flips() {
    let mut desk = Desk::with_slab();
    *desk.app.session.document.scene.palette_mut() = voxcast::Palette::builtin();
    let named = |name| Voxel::named(&voxcast::Palette::builtin(), name).unwrap();
    for (x, block, keys, placed) in [
        (3, "core:plank_stairs", &[Key::R, Key::U][..], "core:plank_stairs[facing=east,half=top]"),
        (6, "core:beam", &[Key::U, Key::R], "core:beam[axis=x]"),
        (9, "core:beam[axis=x]", &[Key::U], "core:beam[axis=y]"),
        (12, "core:stone", &[Key::R, Key::U], "core:stone"),
    ] {
        desk.app.editor.take_up(named(block), &desk.app.session.document);
        desk.press(&[Key::B]);
        desk.press(keys);
        desk.click_above(x, 9);
        assert_eq!(desk.grid().get([x, 3, 9]), named(placed), "{placed}");
    }
}
