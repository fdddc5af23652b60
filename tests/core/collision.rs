//! The swept box against the box query, and against walls, steps and slopes whose answers are known.

use std::f64::consts::FRAC_PI_2;

use voxcast::blocks::{Block, BlockShape, Element};
use voxcast::glam::{DQuat, DVec3, IVec3, Quat, dvec3};
use voxcast::world::{Object, Sweep, Swept};
use voxcast::{CellBox, Grid, Material, Palette, Scene, Transform, Voxel};

use crate::common::Random;
use crate::scenes::{RED, assert_near, boxes, cell};

const PLAYER: DVec3 = dvec3(0.6, 1.8, 0.6);

fn player(low: DVec3, motion: impl Into<DVec3>) -> Sweep {
    Sweep::new(low, low + PLAYER, motion)
}

#[track_caller]
fn assert_moved(swept: &Swept, expected: [f64; 3]) {
    assert!(swept.motion.abs_diff_eq(expected.into(), 1e-4), "{swept:?}");
}

/// The builtin blocks, with a leaning post and a pane of no thickness.
fn shapes() -> (Palette, [Voxel; 5], Voxel) {
    let mut palette = Palette::builtin();
    let mut define = |id: &str, element: Element| {
        let block = Block::new("", Material::matte([9; 3])).with_shape(BlockShape::new([element]).unwrap());
        Voxel::block(palette.define(&id.parse().unwrap(), block))
    };
    let post = Element::new([0.4, -0.3, 0.4], [0.6, 1.3, 0.6]).rotated([0.5; 3], Quat::from_rotation_z(0.5), false);
    let (post, pane) = (define("test:post", post), define("test:pane", Element::new([0.5, 0.0, 0.0], [0.5, 1.0, 1.0])));
    let [stairs, slab, fence] = ["plank_stairs", "plank_slab", "fence"].map(|name| block(&palette, name));
    (palette, [RED, post, stairs, slab, fence], pane)
}

fn block(palette: &Palette, name: &str) -> Voxel {
    Voxel::named(palette, &format!("core:{name}")).unwrap()
}

fn any_placement(random: &mut Random, scene: &mut Scene, grid: Grid, center: DVec3) -> Object {
    let mut object = Object::new(scene.add_grid(grid), Transform::from_translation(center));
    match random.below(4) {
        0 => {}
        1 => object.transform.rotation = DQuat::from_rotation_y(FRAC_PI_2),
        kind => {
            object.transform.rotation = DQuat::from_scaled_axis(random.point(2.0));
            object.transform.scale = random.between(0.8, 1.3);
            if kind == 3 {
                object.stretch = dvec3(-1.2, 0.9, 1.0);
            }
        }
    }
    scene.add_object(object);
    object
}

#[test]
fn a_box_never_ends_in_a_solid_or_leaves_a_sealed_room() {
    let (mut random, (palette, furniture, _)) = (Random(11), shapes());
    let (mut contacts, mut travelled) = (0, 0.0);
    for round in 0..24 {
        let center = [DVec3::ZERO, dvec3(2e9, -1e6, 77.0)][round % 2];
        let mut room = boxes(&[([-6; 3], [5; 3], RED), ([-5; 3], [4; 3], Voxel::EMPTY)]);
        let mut scattered = Grid::new();
        for _ in 0..20 {
            for grid in [&mut room, &mut scattered] {
                let at = cell(&mut random, 4.9);
                if at.abs().max_element() > 3 {
                    grid.set(at, furniture[random.below(5) as usize]);
                }
            }
        }
        let mut scene = Scene::with_palette(palette.clone());
        let room = any_placement(&mut random, &mut scene, room, center);
        any_placement(&mut random, &mut scene, scattered, center);

        let size = random.point(0.6) + 0.7;
        let mut low = center - size / 2.0;
        for _ in 0..60 {
            let speed = 10f64.powf([random.between(-3.0, 1.0), random.between(1.0, 12.0)][random.below(2) as usize]);
            let along_axes = random.point(1.4).round();
            let motion = if random.below(3) == 0 { along_axes } else { random.point(1.0) } * speed;
            let swept = scene.sweep(Sweep::new(low, low + size, motion).step_up(f64::from(random.below(2)) * 1.1));
            low += swept.motion;
            assert!(!swept.is_stuck);
            assert_eq!(scene.overlapping(low, low + size).next(), None, "round {round}, after {motion}");
            // The corners are inside the walls, which takes no overlap test to see.
            for corner in CellBox::new(IVec3::ZERO, IVec3::ONE).cells() {
                let point = room.to_grid(low + size * corner.as_dvec3());
                assert!(point.abs().max_element() <= 5.0, "round {round}: {point} after {motion}");
            }
            contacts += swept.contacts.len();
            travelled += swept.motion.length();
        }
    }
    assert!(contacts > 1500 && travelled > 2000.0, "{contacts} contacts in {travelled} units");
}

#[test]
fn a_wall_of_no_thickness_stops_any_speed_from_any_distance() {
    let (palette, _, pane) = shapes();
    let scene = Scene::from_grid(boxes(&[([0, -3, -3], [0, 3, 3], pane)]), palette);
    for (distance, speed) in [(1.0, 2.0), (1.0, 1e300), (1e9, 2e9)] {
        let swept = scene.sweep(player(dvec3(-distance, 0.0, 0.0), [speed, 0.0, 0.0]));
        assert_moved(&swept, [distance - 0.1, 0.0, 0.0]);
        assert_eq!((swept.contacts[0].normal, swept.contacts[0].voxel), (DVec3::NEG_X, pane));
    }
    for motion in [DVec3::NAN, DVec3::INFINITY, DVec3::ZERO] {
        assert_eq!(scene.sweep(player(DVec3::NEG_X, motion)).motion, DVec3::ZERO);
    }
}

#[test]
fn a_box_slides_over_the_seams_of_floors_and_walls_however_they_are_turned() {
    for angle in [0.0, 0.4, FRAC_PI_2] {
        let (mut scene, rotation) = (Scene::new(), DQuat::from_rotation_y(angle));
        let grid = scene.add_grid(boxes(&[([-40, -1, -9], [40, -1, 9], RED), ([-40, 0, 0], [40, 3, 0], RED)]));
        scene.place(grid, Transform { rotation, ..Transform::IDENTITY });
        // It starts with its faces exactly on seams.
        let mut low = (rotation * dvec3(-30.0, 0.0, -3.0)).round();
        let start = low;
        for _ in 0..200 {
            let swept = scene.sweep(Sweep::new(low, low + 1.0, rotation * dvec3(0.25, -0.25, 0.25)));
            assert!(swept.is_grounded());
            low += swept.motion;
        }
        assert_near((low - start).dot(rotation * DVec3::X), 50.0, 1e-6);
        assert_near(low.y, 0.0, 1e-5);
        let swept = scene.sweep(Sweep::new(low, low + 1.0, rotation * dvec3(0.25, -0.25, 0.25)));
        assert!(swept.slide(rotation * dvec3(3.0, -4.0, 5.0)).abs_diff_eq(rotation * DVec3::X * 3.0, 1e-9));
    }
}

#[test]
fn a_walker_climbs_what_is_low_enough_and_only_from_the_ground() {
    let palette = Palette::builtin();
    let [slab, water, stairs] = ["plank_slab", "water", "plank_stairs[facing=east]"].map(|name| block(&palette, name));
    let walk = |cells: &[([i32; 3], Voxel)], y: f64, step_height: f64| {
        let mut grid = boxes(&[([-9, -1, -9], [9, -1, 9], RED)]);
        cells.iter().for_each(|&(cell, voxel)| _ = grid.set(cell, voxel));
        let sweep = player(dvec3(0.2, y, 0.2), [cells.len().max(1) as f64, -0.01, 0.0]).step_up(step_height);
        Scene::from_grid(grid, palette.clone()).sweep(sweep)
    };
    assert_moved(&walk(&[([1, 0, 0], slab)], 0.0, 0.5), [1.0, 0.5, 0.0]);
    assert_moved(&walk(&[([1, 0, 0], slab)], 0.0, 0.4), [0.2, 0.0, 0.0]);
    assert_moved(&walk(&[([1, 0, 0], slab)], 0.2, 0.6), [0.2, -0.01, 0.0]);
    assert_moved(&walk(&[([1, 0, 0], RED)], 0.0, 0.6), [0.2, 0.0, 0.0]);
    assert_moved(&walk(&[([1, 0, 0], water)], 0.0, 0.0), [1.0, 0.0, 0.0]);
    assert_moved(&walk(&[([1, 0, 0], slab), ([1, 2, 0], RED)], 0.0, 0.6), [0.2, 0.0, 0.0]);
    // Under a lintel that a rise of the whole step height would strike.
    assert_moved(&walk(&[([1, 0, 0], slab), ([1, 3, 0], RED)], 0.0, 1.5), [2.0, 0.0, 0.0]);

    let flight = walk(&[([1, 0, 0], stairs), ([2, 1, 0], stairs), ([3, 2, 0], stairs)], 0.0, 0.6);
    assert_moved(&flight, [3.0, 3.0, 0.0]);
    assert_eq!(flight.slide(dvec3(4.0, -1.0, 0.0)), dvec3(4.0, 0.0, 0.0), "a step does not slow a walker");
}

#[test]
fn a_walker_stands_on_a_gentle_slope_and_cannot_climb_a_steep_one() {
    let after = |degrees: f64, motion: [f64; 3], step_height| {
        let mut scene = Scene::new();
        let grid = scene.add_grid(boxes(&[([-30, -1, -4], [30, -1, 4], RED)]));
        scene.place(grid, Transform { rotation: DQuat::from_rotation_z(degrees.to_radians()), ..Transform::IDENTITY });
        let start = dvec3(-0.5, 0.1 * degrees.to_radians().tan() + 1e-3, 0.0);
        (0..20).fold(start, |low, _| low + scene.sweep(player(low, motion).step_up(step_height)).motion) - start
    };
    assert!(after(30.0, [0.0, -0.1, 0.0], 0.6).length() < 2e-3);
    assert_near(after(30.0, [0.0, -0.1, 0.0], 0.0).length(), 2.0 * 0.5, 2e-3);
    assert!(after(30.0, [0.1, -0.1, 0.0], 0.6).y > 0.8);
    assert!(after(60.0, [0.3, -0.01, 0.0], 0.6).y <= 0.0);
    assert!(after(60.0, [0.0, -0.1, 0.0], 0.6).y < -1.0);
}

#[test]
fn a_box_that_begins_inside_is_pushed_out_unless_it_is_buried() {
    let mut scene = Scene::from(boxes(&[([-9, -9, -9], [9, -1, 9], RED)]));
    assert_moved(&scene.sweep(player(dvec3(0.41, -0.2, 0.0), [1.0, 0.0, 0.0])), [1.0, 0.2, 0.0]);
    let buried = scene.sweep(player(dvec3(0.0, -6.0, 0.0), [1.0, 0.0, 0.0]));
    assert!(buried.is_stuck && buried.motion == DVec3::ZERO);

    let door = scene.add_grid(boxes(&[([0, 0, -9], [0, 19, 9], RED)]));
    let door = scene.place(door, Transform { scale: 0.1, ..Transform::IDENTITY });
    assert_moved(&scene.sweep(player(dvec3(0.03, 0.0, 0.0), DVec3::ZERO)), [0.07, 0.0, 0.0]);
    let through = scene.sweep_where(player(dvec3(0.03, 0.0, 0.0), DVec3::NEG_X), |object, _| object != door);
    assert_moved(&through, [-1.0, 0.0, 0.0]);
}
