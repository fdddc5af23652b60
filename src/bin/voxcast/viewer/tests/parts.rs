//! Scenes that have parts, and models made from nothing.

use proptest::prelude::*;
use voxcast::formats::Format;
use voxcast::glam::IVec3;
use voxcast::{Face, Material};

use super::*;
use crate::viewer::app::{Action, Brush, PartAction, Selection, Tool};
use crate::viewer::session::{Parts, Prompt};

const WHITE: Voxel = Voxel::color([255; 3]);

/// A cube four cells wide at the origin, named `first`, and a turned copy named `second` ten cells along X.
fn pair() -> voxcast::formats::vxc::World {
    let mut world = voxcast::formats::vxc::World::new(Scene::new());
    let mut parts = Parts::new(&mut world.scene);
    world.scene[parts.models()[0].grid].fill(CellBox::new([-2, 0, -2], [1, 3, 1]), WHITE).unwrap();
    let first = parts.find("model").unwrap();
    let second = parts.duplicate(first).unwrap();
    parts[first].name = "first".into();
    parts[second].name = "second".into();
    parts.translate(second, [10, 0, 0]);
    parts.turn(second, voxcast::blocks::Turn::mirror(Face::PosX));
    world.document = Some(parts);
    world
}

impl Desk {
    fn with_pair() -> Self {
        let folder = TempDir::new().unwrap();
        formats::save_world(folder.path().join("pair.vox"), Format::Vox, &pair()).unwrap();
        let mut desk = Self::open(folder, Some("pair.vox"), &[]);
        desk.press(&[Key::Num7]);
        desk
    }

    fn with_new_model() -> Self {
        let mut desk = Self::with_slab();
        desk.press_with(Modifiers::COMMAND, Key::N);
        desk.finish_work();
        desk.press(&[Key::Num7]);
        desk
    }

    fn parts(&self) -> &Parts {
        self.app.session.document.parts.as_ref().unwrap()
    }

    fn flattened(&self) -> Grid {
        formats::flatten(&self.app.session.document.scene).unwrap()
    }

    fn files(&self) -> [Vec<u8>; 2] {
        [Format::Vox, Format::Vxc].map(|format| {
            formats::save_world(self.path("copy"), format, &self.app.session.document.snapshot()).unwrap();
            std::fs::read(self.path("copy")).unwrap()
        })
    }

    /// One edit of any kind, picked by some numbers.
    fn edit_at_random(&mut self, (kind, which, [x, y, z]): (u8, prop::sample::Index, [i8; 3])) {
        let ids: Vec<_> = self.parts().parts().map(|(id, _)| id).collect();
        let (id, side, cell) = (*which.get(&ids), *which.get(&Face::ALL), [x, y, z].map(i32::from));
        let grids: Vec<_> = self.app.session.document.scene.grids().map(|(id, _)| id).collect();
        self.app.editor.selection = Some(Selection::Part(id));
        let actions = [PartAction::Duplicate, PartAction::Delete, PartAction::Isolate, PartAction::ShowAll];
        let (color, document) = ([x, y, z].map(i8::cast_unsigned), &mut self.app.session.document);
        match kind {
            0..4 => self.app.perform(Action::Parts(actions[usize::from(kind)])),
            4 => self.app.perform(Action::Parts(PartAction::Turn(side))),
            5 => self.app.perform(Action::Parts(PartAction::Mirror(side))),
            6 => self.app.move_part(id, cell.into()),
            7 => self.app.rename(Selection::Part(id), &format!("part {x}")),
            8 => self.app.toggle_hidden(Selection::Part(id)),
            9 if !document.parts.as_ref().unwrap().layers().is_empty() => self.app.toggle_hidden(Selection::Layer(0)),
            10 => {
                document.change_parts(|parts, scene| parts.set_swatch(1 + color[0] % 2, Material::glass(color), scene))
            }
            11 => document.change_parts(|parts, scene| parts.set_swatch(2, parts.swatches().material(1), scene)),
            12 => self.app.perform(Action::Undo),
            13 => self.app.perform(Action::Redo),
            14 => self.app.pause_at(x.into()),
            15 => _ = document.change(*which.get(&grids), |grid| grid.flood([-1, 0, -1], Voxel::color(color))),
            16 => _ = document.change(*which.get(&grids), |grid| grid.carve(CellBox::new(cell, [0; 3]))),
            _ => {
                _ = document.change(*which.get(&grids), |grid| grid.fill(CellBox::at(cell.into()), Voxel::color(color)))
            }
        }
        self.app.session.document.history.end_step();
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: prop::test_runner::RngSeed::Fixed(19),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn undoing_any_edits_saves_the_file_that_none_would_have(
        is_animated: bool,
        edits in prop::collection::vec((0..20u8, any::<prop::sample::Index>(), any::<[i8; 3]>()), 1..24),
    ) {
        let mut desk = if is_animated { files::animation() } else { Desk::with_pair() };
        let untouched = desk.files();
        edits.into_iter().for_each(|edit| desk.edit_at_random(edit));
        let (edited, steps) = (desk.files(), desk.app.session.document.history.step_count());
        let mut undone = 0;
        while desk.is_edited() && undone < steps {
            desk.app.perform(Action::Undo);
            undone += 1;
        }
        prop_assert!(desk.files() == untouched);
        (0..undone).for_each(|_| desk.app.perform(Action::Redo));
        prop_assert!(desk.files() == edited);
    }
}

#[test]
fn a_mirrored_part_is_edited_where_it_is_clicked() {
    let mut desk = Desk::with_pair();
    desk.press(&[Key::B]);
    desk.click_above(11, 1);
    let all = desk.flattened();
    assert_eq!([[11, 4, 1], [-2, 4, 1]].map(|cell| all.get(cell)), [desk.brush_color(); 2], "they share a model");
    assert_eq!(all.solid_count(), 2 * 65);
}

#[test]
fn a_part_is_selected_dragged_copied_and_deleted() {
    let mut desk = Desk::with_pair();
    let (before, second) = (desk.flattened(), desk.parts().find("second").unwrap());
    desk.press(&[Key::H]);
    desk.click_above(10, 0);
    assert!(desk.app.selection() == Some(Selection::Part(second)) && !desk.is_edited());
    desk.press_with(Modifiers::COMMAND, Key::D);
    desk.drag(PointerButton::Primary, desk.above(10, 0), desk.above(5, 1));
    let mut expected = before.clone();
    expected.fill(CellBox::new([3, 0, -1], [6, 3, 2]), WHITE).unwrap();
    assert!(desk.flattened() == expected && desk.parts().pose_in_scene(second).translation.x == 10);
    desk.press(&[Key::Delete]);
    assert!(desk.flattened() == before && desk.app.selection().is_none());
    desk.press_with(Modifiers::COMMAND, Key::Z);
    assert!(desk.flattened() == expected);
    (0..2).for_each(|_| desk.press_with(Modifiers::COMMAND, Key::Z));
    assert!(!desk.is_edited());
}

#[test]
fn a_new_model_is_built_with_a_dragged_box_symmetry_and_a_flood() {
    let mut desk = Desk::with_new_model();
    assert!(desk.app.title() == "Untitled - voxcast" && desk.app.editor.tool == Tool::Place && desk.app.has_guides());
    desk.app.editor.brush = Brush::Drag;
    desk.app.editor.depth = 3;
    desk.app.editor.symmetry = [true, false, false];
    desk.drag(PointerButton::Primary, desk.above(2, -3), desk.above(19, 4));
    let mut expected = Grid::new();
    for [from, to] in [[2, 19], [-3, -20]] {
        expected.fill(CellBox::new([from, 0, -3], [to, 2, 4]), desk.brush_color()).unwrap();
    }
    assert!(*desk.grid() == expected);

    desk.app.editor.symmetry = [false; 3];
    desk.app.editor.swatch = Some(1);
    desk.press(&[Key::J]);
    desk.click_above(4, 0);
    expected.fill(CellBox::new([2, 0, -3], [19, 2, 4]), WHITE).unwrap();
    desk.app.session.save_as(desk.path("new.vox"));
    desk.finish_work();
    assert!(read_grid(&desk.path("new.vox")) == expected && !desk.is_edited());
    (0..2).for_each(|_| desk.press_with(Modifiers::COMMAND, Key::Z));
    assert!(desk.grid().is_empty());
}

#[test]
fn escape_drops_a_box_that_is_being_dragged() {
    let mut desk = Desk::with_new_model();
    desk.app.editor.brush = Brush::Drag;
    let button = |pressed| Event::PointerButton {
        pos: CENTER,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    desk.send([button(true), Event::PointerMoved(desk.above(5, 5))]);
    assert!(desk.app.dragged_box().is_some());
    desk.press(&[Key::Escape]);
    desk.send([button(false)]);
    assert!(!desk.is_edited());
}

#[test]
fn losses_are_listed_before_anything_is_written_and_only_once() {
    let mut desk = Desk::with_pair();
    let path = desk.path("out.schem");
    desk.app.session.save_as(path.clone());
    desk.finish_work();
    let Some(Prompt::Losses(_, losses)) = desk.app.session.prompt.clone() else {
        panic!("{:?}", desk.app.session.prompt)
    };
    assert!(losses.iter().any(|loss| loss.contains("lost their names")) && !path.exists(), "{losses:?}");
    desk.app.session.write_despite(path.clone(), losses);
    desk.finish_work();
    desk.set([0, 4, 0], WHITE);
    desk.app.session.save();
    desk.finish_work();
    assert!(desk.app.session.prompt.is_none() && read_grid(&path).solid_count() == 2 * 65);
}

#[test]
fn edits_follow_a_part_that_another_program_moves_but_edits_of_parts_do_not_carry_over() {
    let mut desk = Desk::with_pair();
    desk.set([0, 4, 0], GREY);
    let move_on_disk = |desk: &mut Desk, offset: IVec3| {
        let mut world = pair();
        let parts = world.document.as_mut().unwrap();
        parts.translate(parts.find("first").unwrap(), offset);
        formats::save_world(desk.path("pair.vox"), Format::Vox, &world).unwrap();
    };
    move_on_disk(&mut desk, IVec3::Z * 30);
    desk.wait_until(|desk| desk.flattened().get([0, 4, 30]) == GREY);
    desk.app.rename(Selection::Layer(0), "mine");
    move_on_disk(&mut desk, IVec3::Z * 500);
    desk.wait_until(|desk| desk.error().is_some());
    assert!(desk.error().unwrap().contains("do not carry over") && desk.parts().layers()[0].name == "mine");
}
