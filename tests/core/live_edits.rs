//! The resident scene after edits, against a fresh upload and the CPU.

use voxcast::blocks::{Block, Visibility};
use voxcast::glam::{DVec3, IVec3, UVec3};
use voxcast::gpu::GridUpload;
use voxcast::world::ChunkWindow;
use voxcast::{Camera, CellBox, Chunk, Frame, Grid, Headless, Material, Mode, Scene, Shape, Voxel};

use crate::common::{Random, gpu, render, upload};
use crate::scenes::{RED, WHITE, boxes, cell, clutter, color};
use crate::truth::Tally;

fn random_edit(random: &mut Random, grid: &mut Grid, reach: f64) {
    let (place, voxel) = (cell(random, reach), color(random));
    let ball = Shape::sphere(place.as_dvec3(), random.between(1.0, 22.0));
    let position = Chunk::position_of(place);
    match random.below(9) {
        0 => grid.fill(ball, voxel).unwrap(),
        1 => grid.carve(ball).unwrap(),
        2 => grid.paint(ball, voxel).unwrap(),
        3 => _ = grid.insert_chunk(position, Chunk::uniform([RED, WHITE][random.below(2) as usize])),
        4 => grid.carve(CellBox::at(position).grown(UVec3::ONE).chunks_to_cells()).unwrap(),
        5 => {
            // Every width of index, up to direct colours.
            let kinds = [2, 3, 9, 100, 700, 50_000][random.below(6) as usize];
            let speckle = |number: u32| {
                if number.is_multiple_of(3) {
                    Voxel::EMPTY
                } else {
                    Voxel::color([number as u8, (number >> 8) as u8, 7])
                }
            };
            grid.insert_chunk(position, Chunk::from_fn(|_| speckle(random.below(kinds))));
        }
        6 => {
            let (_, edit) = grid.record(|grid| grid.fill(ball, voxel));
            grid.undo(&edit);
        }
        _ => _ = grid.set(place, voxel),
    }
}

fn assert_same_as_fresh(headless: &Headless, scene: &Scene, camera: Camera) {
    let frame = Frame::new(camera).with_mode(Mode::Albedo);
    assert_eq!(headless.render(&frame, [64, 48]).unwrap(), render(scene, &frame, [64, 48]), "{camera:?}");
}

#[test]
fn after_any_edits_the_picture_is_that_of_a_fresh_upload_and_of_the_cpu() {
    let mut tally = Tally::default();
    for seed in 0..4 {
        let (mut random, mut scene) = (Random(seed), Scene::from(Grid::new()));
        let (grid, mut headless) = (scene.first_grid().unwrap(), upload(&scene));
        for round in 0..24 {
            // The reach keeps growing, and so must the table and the pools.
            let reach = 16.0 + 4.0 * f64::from(round);
            (0..1 + random.below(12)).for_each(|_| random_edit(&mut random, &mut scene[grid], reach));
            // Updates with no edit let leaps grow back, which must be as safe as cutting them.
            (0..1 + random.below(4)).for_each(|_| _ = headless.update(&scene).unwrap());
            let camera = Camera::looking_at(random.point(1.2 * reach), random.point(0.2 * reach));
            assert_same_as_fresh(&headless, &scene, camera);
            tally.compare(&headless, &scene, camera, [48, 32]);
        }
        scene[grid] = clutter(seed, IVec3::splat(100_000), 30.0);
        headless.update(&scene).unwrap();
        tally.compare(
            &headless,
            &scene,
            Camera::looking_at([100_050.3; 3], [100_001.0, 100_000.0, 100_002.0]),
            [48, 32],
        );
    }
    tally.finish();
}

#[test]
fn a_new_chunk_in_open_air_is_hit_from_every_side_in_the_next_frame() {
    let mut scene = Scene::from(boxes(&[([-300; 3], [-300; 3], WHITE), ([300; 3], [300; 3], WHITE)]));
    let (mut random, mut tally, grid, mut headless) =
        (Random(9), Tally::default(), scene.first_grid().unwrap(), upload(&scene));
    for _ in 0..12 {
        let position = cell(&mut random, 9.0);
        scene[grid].insert_chunk(position, Chunk::uniform(RED));
        headless.update(&scene).unwrap();
        let target = (position * 16 + 8).as_dvec3();
        for _ in 0..4 {
            tally.compare(
                &headless,
                &scene,
                Camera::looking_at(target + random.point(200.0), target).orthographic(30.0),
                [16, 16],
            );
        }
    }
    tally.finish();
}

#[test]
fn an_edit_uploads_what_it_touches_however_large_the_world() {
    let bytes = [128, 512].map(|reach| {
        let mut scene = Scene::from(boxes(&[([-reach, -20, -reach], [reach, 5, reach], WHITE)]));
        let (grid, mut headless) = (scene.first_grid().unwrap(), upload(&scene));
        assert_eq!(headless.resident().gpu_bytes(), GridUpload::new(&scene).unwrap().gpu_bytes());
        assert_eq!(headless.update(&scene).unwrap().bytes, 0);
        scene[grid].set([3, 6, 3], RED);
        let stats = headless.update(&scene).unwrap();
        assert_eq!(stats.chunks, 1);
        stats.bytes
    });
    assert!(bytes[0] == bytes[1] && bytes[0] <= 4096, "{bytes:?}");
}

#[test]
fn after_100_000_edits_the_pools_hold_at_most_twice_the_live_bytes() {
    let (mut random, mut scene) = (Random(10), Scene::from(clutter(10, IVec3::ZERO, 60.0)));
    let (grid, mut headless) = (scene.first_grid().unwrap(), upload(&scene));
    let colors = [(); 40].map(|()| color(&mut random));
    for round in 0..250 {
        let around = cell(&mut random, 50.0);
        for _ in 0..399 {
            let voxel = if random.below(3) == 0 { Voxel::EMPTY } else { colors[random.below(1 + round % 40) as usize] };
            scene[grid].set(around + cell(&mut random, 12.0), voxel);
        }
        // Late on, most of the world is dug away.
        scene[grid].carve(Shape::sphere(random.point(50.0), if round < 235 { 9.0 } else { 36.0 })).unwrap();
        headless.update(&scene).unwrap();
        let (held, live) = (headless.resident().gpu_bytes(), headless.resident().live_bytes());
        assert!(held <= 2 * live + 512, "round {round}: {held} bytes hold {live}");
    }
    assert_same_as_fresh(&headless, &scene, Camera::looking_at([90.3, 70.1, 80.2], [0.0; 3]));
}

#[test]
fn a_budget_spreads_a_large_edit_over_frames() {
    const BUDGET: u64 = 96 << 10;
    let mut scene = Scene::from(boxes(&[([-100; 3], [-100; 3], WHITE), ([100; 3], [100; 3], WHITE)]));
    let (grid, mut headless) = (scene.first_grid().unwrap(), upload(&scene));
    headless.resident_mut().set_upload_budget(Some(BUDGET));
    scene[grid].fill(Shape::sphere([0.0; 3], 90.0), RED).unwrap();
    let updates = (1..1000).find(|_| {
        let stats = headless.update(&scene).unwrap();
        assert!(stats.bytes <= BUDGET && stats.chunks > 0, "{stats:?}");
        stats.pending_chunks == 0
    });
    assert!(updates.unwrap() > 3);
    assert_same_as_fresh(&headless, &scene, Camera::looking_at([190.3, 70.1, 80.2], [0.0; 3]));
}

#[test]
fn a_sliding_window_shows_exactly_its_chunks() {
    let (mut random, mut tally, mut scene) =
        (Random(11), Tally::default(), Scene::from(clutter(11, IVec3::ZERO, 150.0)));
    let (grid, mut headless, mut origin) = (scene.first_grid().unwrap(), Headless::new(gpu()), IVec3::splat(-8));
    for round in 0..40 {
        origin = if round % 13 == 12 {
            -8 + cell(&mut random, 9.0)
        } else {
            origin + (random.point(2.4).round()).as_ivec3()
        };
        let window = ChunkWindow::new(origin, UVec3::new(16, if round < 30 { 8 } else { 16 }, 16));
        scene[grid].set_window(Some(window).filter(|_| round != 20));
        (0..6).for_each(|_| random_edit(&mut random, &mut scene[grid], 150.0));
        headless.update(&scene).unwrap();
        let (low, high) = window.chunks().chunks_to_cells().span();
        let camera = Camera::looking_at(low.midpoint(high) + random.point(160.0), low.midpoint(high));
        tally.compare(&headless, &scene, camera, [48, 32]);
    }
    tally.finish();
}

#[test]
fn leaps_that_wrap_round_to_the_front_of_a_window_do_not_pass_through_a_wall() {
    // The wall fills the window's last chunk. The far voxel only stretches the bounds, so that rays start at the eye.
    let mut scene = Scene::from(boxes(&[([496, 0, 32], [511, 15, 47], RED), ([543, 0, 511], [543, 0, 511], WHITE)]));
    let (grid, mut headless) = (scene.first_grid().unwrap(), Headless::new(gpu()));
    for x in [0, 2] {
        scene[grid].set_window(Some(ChunkWindow::new(IVec3::new(x, 0, 0), UVec3::new(32, 4, 32))));
        headless.update(&scene).unwrap();
    }
    let frame = Frame::new(Camera::looking_at([540.5, 8.5, 40.5], [0.0, 8.5, 40.5])).with_mode(Mode::Albedo);
    let depth = headless.render(&frame, [1, 1]).unwrap().depth[0];
    assert!((depth - 28.5).abs() < 1e-3, "{depth}");
}

#[test]
fn leaps_regrow_within_a_small_budget_and_leave_the_picture_unchanged() {
    let mut scene = Scene::from(boxes(&[([0; 3], [0; 3], RED), ([300; 3], [300; 3], RED)]));
    let (grid, mut headless) = (scene.first_grid().unwrap(), upload(&scene));
    for voxel in [WHITE, Voxel::EMPTY] {
        scene[grid].set([150; 3], voxel);
        assert!(headless.update(&scene).unwrap().changed_picture);
    }
    headless.resident_mut().set_upload_budget(Some(4096));
    let later: Vec<_> = (0..30).map(|_| headless.update(&scene).unwrap()).collect();
    assert!(later.iter().any(|stats| stats.bytes > 0) && later.iter().all(|stats| stats.bytes <= 4096));
    assert!(later.iter().all(|stats| !stats.changed_picture));
}

#[test]
fn redefining_a_block_changes_the_picture_with_no_edit() {
    let (mut scene, id) = (Scene::from(boxes(&[([0, 0, -9], [0, 0, -9], RED)])), "test:block".parse().unwrap());
    let (grid, block) = (scene.first_grid().unwrap(), scene.palette_mut().reserve(&id));
    scene[grid].set([0, 0, 0], Voxel::block(block));
    let mut headless = upload(&scene);
    let mut seen = |scene: &Scene| {
        headless.update(scene).unwrap();
        let frame = Frame::new(Camera::looking_at([0.5, 0.5, 5.0], DVec3::splat(0.5))).with_mode(Mode::Albedo);
        headless.render(&frame, [1, 1]).unwrap().color[0]
    };
    assert_eq!(seen(&scene), [255, 0, 255, 255]);
    let mut material = Material::matte([1, 2, 3]);
    for (visibility, expected) in [
        (Visibility::Opaque, [1, 2, 3, 255]),
        (Visibility::Empty, [200, 30, 30, 255]),
        (Visibility::Opaque, [1, 2, 3, 255]),
    ] {
        material.visibility = visibility;
        scene.palette_mut().define(&id, Block::new("", material));
        assert_eq!(seen(&scene), expected);
    }
}

#[test]
fn a_small_edit_does_not_wait_behind_a_backlog() {
    let mut scene = Scene::from(Grid::new());
    let (large, small, mut headless) = (scene.first_grid().unwrap(), scene.add_grid(Grid::new()), upload(&scene));
    let object = scene.place(small, voxcast::Transform::from_translation([0.0, 200.0, 0.0]));
    headless.resident_mut().set_upload_budget(Some(4096));
    scene[large].fill(Shape::sphere([0.0; 3], 60.0), WHITE).unwrap();
    scene[small].set([0, 0, 0], RED);
    assert!(headless.update(&scene).unwrap().pending_chunks > 100);
    let frame = Frame::new(Camera::looking_at([0.5, 210.0, 0.5], [0.5; 3]));
    assert_eq!(headless.hits(&frame, [1, 1]).unwrap()[0].map(|hit| hit.object), Some(object));
}

#[test]
fn loading_an_upload_heeds_a_palette_that_changed_since() {
    let (mut scene, id) = (Scene::from(Grid::new()), "test:block".parse().unwrap());
    let (grid, block) = (scene.first_grid().unwrap(), scene.palette_mut().reserve(&id));
    scene[grid].set([0, 0, 0], Voxel::block(block));
    let (packed, mut air) = (GridUpload::new(&scene).unwrap(), Material::matte([0; 3]));
    air.visibility = Visibility::Empty;
    scene.palette_mut().define(&id, Block::new("", air));

    let (mut headless, mut encoder) = (Headless::new(gpu()), gpu().encoder());
    headless.resident_mut().load(&gpu().queue, &mut encoder, &scene, packed).unwrap();
    gpu().run(encoder).unwrap();
    assert_eq!(headless.hits(&Frame::new(Camera::looking_at([0.5, 0.5, 5.0], [0.5; 3])), [1, 1]).unwrap(), [None]);
}
