//! Stretched and mirrored objects, against grids whose cells were stretched and mirrored one by one.

use std::collections::HashSet;

use voxcast::glam::{DQuat, DVec3, IVec3};
use voxcast::world::Object;
use voxcast::{Camera, CellBox, Grid, Material, Mode, Palette, Ray, Scene, Transform, Voxel};

use crate::common::{Random, render, upload};
use crate::scenes::{RED, WHITE, assert_near, boxes, cell, color, mean_light, measuring_frame};
use crate::truth::Tally;

fn dust(random: &mut Random) -> Grid {
    (0..300).map(|_| (cell(random, 6.0), color(random))).collect()
}

fn stretched(grid: Grid, transform: Transform, stretch: DVec3) -> Scene {
    let mut scene = Scene::new();
    let mut object = Object::new(scene.add_grid(grid), transform);
    object.stretch = stretch;
    scene.add_object(object);
    scene
}

#[test]
fn queries_find_what_they_would_in_a_grid_stretched_by_hand() {
    let (mut random, factors) = (Random(5), IVec3::new(2, -3, -1));
    let grid = dust(&mut random);
    let copies = |at: IVec3| {
        let [a, b] = [at * factors, (at + 1) * factors];
        CellBox::new(a.min(b), a.max(b) - 1).cells()
    };
    let by_hand = grid.solid_cells().flat_map(|(at, voxel)| copies(at).map(move |cell| (cell, voxel))).collect();
    let rotation = DQuat::from_scaled_axis(random.point(2.0));
    let transform = Transform { translation: random.point(3.0), rotation, scale: 0.7 };
    let (scene, truth) = (stretched(grid, transform, factors.as_dvec3()), stretched(by_hand, transform, DVec3::ONE));
    let [(low, high), (true_low, true_high)] = [&scene, &truth].map(|scene| scene.bounds().unwrap());
    assert!(low.abs_diff_eq(true_low, 1e-9) && high.abs_diff_eq(true_high, 1e-9));

    let (mut hits, mut overlaps) = (0, 0);
    for _ in 0..300 {
        let origin = random.point(1.0).normalize() * 40.0;
        let ray = Ray::new(origin, random.point(6.0) - origin).up_to(41.0);
        let (found, expected) = (scene.cast_ray(ray), truth.cast_ray(ray));
        assert_eq!(found.map(|hit| hit.voxel), expected.map(|hit| hit.voxel));
        if let Some((found, expected)) = found.zip(expected) {
            assert_near(found.distance, expected.distance, 1e-9);
            assert!(found.normal.abs_diff_eq(expected.normal, 1e-9));
            hits += 1;
        }
        let low = random.point(6.0);
        let high = low + random.point(2.0).abs();
        let [found, expected] =
            [&scene, &truth].map(|scene| HashSet::<_>::from_iter(scene.overlapping(low, high).map(|it| it.2)));
        assert_eq!(found, expected);
        overlaps += found.len();
    }
    assert!(hits > 100 && overlaps > 100, "{hits} {overlaps}");
    assert_eq!(stretched(dust(&mut random), transform, DVec3::new(1.0, 0.0, 1.0)).bounds(), None);
}

#[test]
fn the_gpu_agrees_with_the_cpu_on_stretches_mirrors_and_priorities() {
    let (mut random, mut scene, mut tally) = (Random(6), Scene::new(), Tally::default());
    let grid = dust(&mut random);
    let mut red = grid.clone();
    red.remap(|_| RED);
    let grids = [grid, red].map(|grid| scene.add_grid(grid));
    for _ in 0..8 {
        let rotation = DQuat::from_scaled_axis(random.point(3.0));
        let mut object = Object::new(grids[0], Transform { translation: random.point(20.0), rotation, scale: 1.0 });
        let sides = random.point(1.5);
        object.stretch = sides + sides.signum() * 0.5;
        for (grid, priority) in grids.into_iter().zip([2, 1 + 2 * random.below(2)]) {
            object.grid = grid;
            object.priority = priority;
            scene.add_object(object);
        }
    }
    let headless = upload(&scene);
    for _ in 0..3 {
        tally.compare(&headless, &scene, Camera::looking_at(random.point(1.0).normalize() * 45.0, [0.0; 3]), [64, 48]);
    }
    tally.finish();
}

#[test]
fn a_stretched_lamp_lights_the_floor_by_its_form_factor() {
    let mut palette = Palette::new();
    let lamp = Voxel::with_material(&mut palette, Material::emissive([255; 3], 2.0));
    let mut scene = Scene::from_grid(boxes(&[([-16, -1, -16], [15, -1, 15], WHITE)]), palette);
    // It covers 8 × 8, at a height of 8.
    let panel = scene.add_grid(boxes(&[([-1, 0, -4], [0, 0, 3], lamp)]));
    let panel = scene.place(panel, Transform::from_translation([0.0, 8.0, 0.0]));
    scene[panel].stretch = DVec3::new(-4.0, 0.5, 1.0);
    let mut frame = measuring_frame(Camera::looking_at([0.0, 4.0, 0.0], [0.0; 3]).orthographic(0.01), 0.0, 0.0);
    frame.mode = Mode::Path;
    frame.samples = Some(64);
    frame.bounces = 1;
    let slope = 0.5 / 1.25f64.sqrt();
    let form_factor = 4.0 * slope * slope.atan() / std::f64::consts::PI;
    assert_near(mean_light(&render(&scene, &frame, [16, 16]).color, 0), 2.0 * form_factor, 0.01);
}
