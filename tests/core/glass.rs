//! Translucent voxels with known answers.

use voxcast::glam::DVec3;
use voxcast::{Camera, Material, Mode, Palette, Scene, Shape, Transform, Voxel};

use crate::common::{Random, render};
use crate::scenes::{RED, WHITE, assert_near, boxes, from_above, linear, mean_light, measuring_frame};

/// With an index of 1 nothing is reflected or bent.
fn glass(palette: &mut Palette, color: [u8; 3], opacity: f32, absorption: f32) -> Voxel {
    let mut material = Material::glass(color);
    (material.opacity, material.absorption, material.ior) = (opacity, absorption, 1.0);
    Voxel::with_material(palette, material)
}

#[test]
fn absorption_follows_thickness() {
    for mode in [Mode::Lit, Mode::Path] {
        // The thickest body holds whole bricks and whole chunks, which rays cross in one step.
        for (thickness, scale) in [(1, 1.0), (7, 1.0), (45, 1.0), (7, 0.3)] {
            let mut scene = Scene::new();
            let tinted = glass(scene.palette_mut(), [255, 188, 100], 0.0, 0.05);
            let grid = scene.add_grid(boxes(&[([-20, 3, -20], [20, 2 + thickness, 20], tinted)]));
            scene.place(grid, Transform { scale, ..Transform::IDENTITY });
            let picture = render(&scene, &measuring_frame(from_above(0.0, 0.0, 2.0), 0.9, 0.0).with_mode(mode), [4, 4]);
            for (channel, byte) in [255, 188, 100].into_iter().enumerate() {
                assert_near(
                    mean_light(&picture.color, channel),
                    0.9 * linear(byte).powf(0.05 * f64::from(thickness)),
                    0.006,
                );
            }
        }
    }
}

/// The truth adds up the way through each body in steps of a hundredth of a cell.
#[test]
fn slanted_rays_are_dimmed_by_every_cell_of_a_ragged_body() {
    const SIZE: [u32; 2] = [12, 12];
    for seed in 0..6 {
        let (mut random, mut palette) = (Random(seed), Palette::new());
        let bodies = [0.02, 0.06].map(|absorption| (glass(&mut palette, [188; 3], 0.0, absorption), absorption));
        let mut grid = boxes(&[([-35, -20, -33], [34, 5, 32], bodies[0].0)]);
        for turn in 0..40 {
            let voxel = [Voxel::EMPTY, bodies[0].0, bodies[1].0][turn % 3];
            grid.fill(Shape::sphere(random.point(34.0), random.between(1.0, 11.0)), voxel).unwrap();
        }
        // Every other eye is under water.
        let camera = Camera::looking_at(random.point([60.0, 15.0][seed as usize % 2]), random.point(10.0));
        let picture = render(&Scene::from_grid(grid.clone(), palette), &measuring_frame(camera, 0.9, 0.0), SIZE);
        for (at, color) in (0..).zip(&picture.color) {
            let ray = camera.rays(SIZE.into()).through_pixel([at % SIZE[0], at / SIZE[0]].into());
            let voxels = (0..18_000).map(|step| grid.get(ray.at((f64::from(step) + 0.5) / 100.0).floor().as_ivec3()));
            let depth: f64 = voxels
                .filter_map(|voxel| bodies.iter().find(|it| it.0 == voxel))
                .map(|it| f64::from(it.1) / 100.0)
                .sum();
            assert_near(linear(color[0]), 0.9 * linear(188).powf(depth), 0.006);
        }
    }
}

#[test]
fn an_eye_under_water_sees_through_what_is_left_of_it() {
    let mut palette = Palette::new();
    let water = glass(&mut palette, [188; 3], 0.9, 0.1);
    let scene = Scene::from_grid(boxes(&[([-20; 3], [19; 3], water)]), palette);
    let frame = measuring_frame(Camera::looking_at([0.0, 7.5, 0.0], [0.0, 30.0, 0.0]).orthographic(1.0), 0.9, 0.0);
    for mode in [Mode::Lit, Mode::Path] {
        let picture = render(&scene, &frame.clone().with_mode(mode), [2, 2]);
        assert_near(mean_light(&picture.color, 0), 0.9 * linear(188).powf(1.25), 0.005);
        assert_eq!(picture.depth, [0.0; 4]);
    }
}

#[test]
fn only_equal_glass_merges() {
    let mut palette = Palette::new();
    let (yellow, blue) = (glass(&mut palette, [255, 255, 0], 0.5, 0.0), glass(&mut palette, [0, 0, 255], 0.5, 0.0));
    let seen = |near: Voxel, far: Voxel, gap: i32| {
        let grid = boxes(&[([-4, 16, -4], [4, 17, 4], near), ([-4, 13 - gap, -4], [4, 15 - gap, 4], far)]);
        let picture = render(
            &Scene::from_grid(grid, palette.clone()),
            &measuring_frame(from_above(0.0, 0.0, 1.0), 0.8, 0.0),
            [1, 1],
        );
        [0, 2].map(|channel| mean_light(&picture.color, channel) / 0.8)
    };
    // Each surface shows half its own colour and half of what lies behind, which in the end is the white sky.
    for (found, [red, blue]) in [
        (seen(yellow, yellow, 0), [1.0, 0.5]),
        (seen(yellow, yellow, 1), [1.0, 0.25]),
        (seen(yellow, blue, 0), [0.75, 0.5]),
        (seen(blue, yellow, 0), [0.5, 0.75]),
    ] {
        assert_near(found[0], red, 0.01);
        assert_near(found[1], blue, 0.01);
    }
}

#[test]
fn the_floor_under_glass_is_lit_in_its_colour() {
    let mut palette = Palette::new();
    let pane = glass(&mut palette, [255, 188, 100], 0.2, 0.5);
    let grid = boxes(&[
        ([-30, -1, -30], [30, -1, 30], WHITE),
        ([-30, 10, -30], [30, 13, 30], pane),
        ([5, 20, -9], [9, 20, 9], RED),
    ]);
    let scene = Scene::from_grid(grid, palette);
    for mode in [Mode::Lit, Mode::Path] {
        let mut frame =
            measuring_frame(Camera::looking_at([4.0, 5.0, 0.0], [4.0, 0.0, 0.0]).orthographic(6.0), 0.0, 1.0)
                .with_mode(mode);
        (frame.lighting.sun.direction, frame.bounces) = (DVec3::Y, 1);
        let picture = render(&scene, &frame, [2, 2]);
        for (channel, byte) in [255, 188, 100].into_iter().enumerate() {
            assert_near(linear(picture.color_at(0, 0)[channel]), 0.8 * linear(byte).powi(2), 0.005);
        }
        assert_eq!(picture.color_at(1, 0), [0, 0, 0, 255], "what is opaque beyond the glass still casts its shadow");
    }
}

#[test]
fn a_path_refracts_by_snells_law() {
    let (mut palette, mut clear) = (Palette::new(), Material::glass([255; 3]));
    clear.opacity = 0.0;
    let (slab, lamp) = (
        Voxel::with_material(&mut palette, clear),
        Voxel::with_material(&mut palette, Material::emissive([255; 3], 1.0)),
    );
    let scene =
        Scene::from_grid(boxes(&[([-40, 0, -9], [40, 19, 9], slab), ([10, -1, -9], [10, -1, 9], lamp)]), palette);
    // At 45° into an index of 1.5, 20 voxels of depth take the ray 10.69 along. Unbent, they would take it 20.
    let light_entering_at = |x: f64| {
        let camera = Camera::looking_at([x - 9.0, 29.0, 0.0], [x, 20.0, 0.0]).orthographic(0.05);
        let mut frame = measuring_frame(camera, 0.0, 0.0).with_mode(Mode::Path).with_samples(32);
        frame.bounces = 1;
        mean_light(&render(&scene, &frame, [4, 4]).color, 0)
    };
    assert_near(light_entering_at(-0.2), 0.95, 0.02);
    assert_eq!([-2.0, 0.6, -9.5].map(light_entering_at), [0.0; 3]);
}

#[test]
fn a_path_sees_through_many_clear_panes() {
    let mut palette = Palette::new();
    let clear = glass(&mut palette, [255; 3], 0.0, 0.0);
    let panes = (0..20).map(|pane| ([-99, 1 + 2 * pane, -99], [99, 1 + 2 * pane, 99], clear));
    let parts: Vec<_> = panes.chain([([-99, -1, -99], [99, -1, 99], WHITE)]).collect();
    let frame = measuring_frame(from_above(0.0, 0.0, 4.0), 0.5, 0.0).with_mode(Mode::Path).with_samples(4);
    assert_near(mean_light(&render(&Scene::from_grid(boxes(&parts), palette), &frame, [4, 4]).color, 0), 0.5, 0.01);
}

#[test]
fn fog_goes_on_behind_glass() {
    let mut palette = Palette::new();
    let clear = glass(&mut palette, [255; 3], 0.0, 0.0);
    let scene =
        Scene::from_grid(boxes(&[([-9, 190, -9], [9, 190, 9], clear), ([-9, -1, -9], [9, -1, 9], WHITE)]), palette);
    for mode in [Mode::Lit, Mode::Path] {
        let mut frame = measuring_frame(from_above(0.0, 0.0, 4.0), 0.0, 0.0).with_mode(mode);
        frame.lighting.fog.density = 0.004;
        frame.lighting.fog.color = Some(voxcast::glam::Vec3::ONE);
        assert_near(mean_light(&render(&scene, &frame, [2, 2]).color, 0), 1.0 - (-0.004f64 * 200.0).exp(), 0.005);
    }
}
