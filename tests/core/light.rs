//! Light with known answers.

use voxcast::glam::{DVec3, IVec3, Vec3};
use voxcast::render::{Aovs, Background, Light};
use voxcast::{Camera, CellBox, Grid, Material, Mode, Palette, Scene, Voxel};

use crate::common::{render, upload};
use crate::scenes::{
    RED, WHITE, assert_near, boxes, clutter, dented_ball, from_above, linear, mean_light, measuring_frame,
    white_gloss_and_glass,
};

const FLOOR: ([i32; 3], [i32; 3], Voxel) = ([-64, -1, -64], [63, -1, 63], WHITE);

#[test]
fn a_white_furnace_keeps_its_energy() {
    let (gloss, glass) = white_gloss_and_glass();
    let materials =
        [(Material::matte([255; 3]), 0.004), (gloss, 0.01), (Material::metal([255; 3], 0.6), 0.02), (glass, 0.01)];
    for (material, tolerance) in materials {
        let (grid, palette) = dented_ball(material);
        let mut frame = measuring_frame(Camera::looking_at([13.0, 15.0, 20.0], [0.0; 3]).perspective(20.0), 0.5, 0.0);
        (frame.mode, frame.samples, frame.bounces) = (Mode::Path, Some(32), 32);
        let picture = render(&Scene::from_grid(grid, palette), &frame, [24, 24]);
        assert!(picture.depth.iter().all(|depth| depth.is_finite()), "the ball fills the picture");
        assert_near(mean_light(&picture.color, 1), 0.5, tolerance);
    }
}

#[test]
fn a_pillars_shadow_has_its_computed_length() {
    let headless = upload(&boxes(&[FLOOR, ([0, 0, -2], [1, 11, 1], WHITE)]).into());
    for mode in [Mode::Lit, Mode::Path] {
        // The sun is 3 up for 4 along, so a pillar 12 high shades 16, and lights the floor by 3/5.
        let mut frame = measuring_frame(from_above(0.0, 0.0, 1.0), 0.0, 1.0).with_mode(mode);
        (frame.lighting.sun.direction, frame.bounces) = (DVec3::new(4.0, 3.0, 0.0), 1);
        let strip = headless.render(&frame, [256, 4]).unwrap();
        for x in 0..256 {
            let along = (f64::from(x) + 0.5) / 4.0 - 32.0;
            assert_near(linear(strip.color_at(x, 2)[0]), if (-16.0..0.0).contains(&along) { 0.0 } else { 0.6 }, 0.005);
        }
    }
}

#[test]
fn a_sealed_room_stays_black() {
    // Its walls are one voxel thick, cross chunk borders, and meet only along their edges.
    let walls = CellBox::new([-9; 3], [9; 3])
        .cells()
        .filter(|cell| cell.abs().cmpeq(IVec3::splat(9)).bitmask().count_ones() == 1);
    let headless = upload(&Grid::from_iter(walls.map(|cell| (cell, WHITE))).into());
    for (mode, sky) in [(Mode::Path, 1000.0), (Mode::Lit, 0.0)] {
        let mut frame = measuring_frame(Camera::looking_at([0.5; 3], [9.0; 3]).perspective(120.0), sky, 1000.0)
            .with_mode(mode)
            .with_samples(16);
        frame.lighting.sun.direction = DVec3::NEG_ONE;
        frame.lighting.lights.push(Light::point([-12.0; 3], Vec3::splat(1e6), 100.0));
        assert_eq!(headless.render(&frame, [33, 33]).unwrap().color, vec![[0, 0, 0, 255]; 33 * 33]);
    }
}

#[test]
fn a_point_light_falls_off_with_distance_and_casts_a_shadow() {
    let headless = upload(&boxes(&[FLOOR, ([-5, 0, -9], [-5, 4, 9], WHITE)]).into());
    for mode in [Mode::Lit, Mode::Path] {
        let mut frame = measuring_frame(from_above(0.0, 0.0, 1.0), 0.0, 0.0).with_mode(mode);
        (frame.lighting.lights, frame.bounces) = (vec![Light::point([0.0, 10.0, 0.0], Vec3::splat(80.0), 1e4)], 1);
        let strip = headless.render(&frame, [40, 1]).unwrap();
        for x in (0..40).filter(|&x| x != 15) {
            let along = f64::from(x) - 19.5;
            let expected = if (-10.0..-5.0).contains(&along) { 0.0 } else { 80.0 * 10.0 / along.hypot(10.0).powi(3) };
            assert_near(linear(strip.color_at(x, 0)[0]), expected, 0.006);
        }
    }
}

#[test]
fn a_glowing_panel_lights_the_floor_by_its_form_factor() {
    let mut palette = Palette::new();
    let lamp = Voxel::with_material(&mut palette, Material::emissive([255; 3], 2.0));
    let scene = Scene::from_grid(boxes(&[FLOOR, ([-4, 8, -4], [3, 8, 3], lamp)]), palette);
    let mut frame = measuring_frame(Camera::looking_at([0.0, 4.0, 0.0], [0.0; 3]).orthographic(0.01), 0.0, 0.0);
    (frame.mode, frame.samples, frame.bounces) = (Mode::Path, Some(64), 1);
    // Four rectangles of side x = 4/8, each with a corner above the point.
    let slope = 0.5 / 1.25f64.sqrt();
    let form_factor = 4.0 * slope * slope.atan() / std::f64::consts::PI;
    assert_near(mean_light(&render(&scene, &frame, [16, 16]).color, 0), 2.0 * form_factor, 0.008);

    frame.camera = Camera::looking_at([0.0, 4.0, 0.0], [0.0, 9.0, 0.0]);
    (frame.mode, frame.exposure) = (Mode::Lit, -2.0);
    assert_near(mean_light(&render(&scene, &frame, [4, 4]).color, 0), 0.5, 0.005);
}

#[test]
fn a_lamp_too_dim_for_every_path_to_aim_at_keeps_its_mean() {
    let light_of = |emission: f32| {
        let mut palette = Palette::new();
        let lamp = Voxel::with_material(&mut palette, Material::emissive([255; 3], emission));
        let mut headless = upload(&Scene::from_grid(boxes(&[FLOOR, ([0, 20, 0], [0, 20, 0], lamp)]), palette));
        let mut aovs = Aovs::default();
        aovs.linear = true;
        headless.set_aovs(aovs);
        let mut frame =
            measuring_frame(Camera::looking_at([0.5, 4.0, 0.5], [0.5, 0.0, 0.5]).orthographic(0.01), 0.0, 0.0);
        (frame.mode, frame.samples, frame.bounces) = (Mode::Path, Some(64), 1);
        headless.render(&frame, [32, 32]).unwrap().linear.iter().map(|light| f64::from(light[0])).sum::<f64>() / 1024.0
    };
    for emission in [0.1, 100.0] {
        assert_near(light_of(emission) / f64::from(emission) * std::f64::consts::PI * 400.0, 1.0, 0.05);
    }
}

#[test]
fn fog_takes_its_share_by_distance() {
    let scene = Scene::from(boxes(&[FLOOR]));
    for mode in [Mode::Lit, Mode::Path] {
        let mut frame = measuring_frame(from_above(0.0, 0.0, 4.0), 0.0, 0.0).with_mode(mode);
        (frame.lighting.fog.density, frame.lighting.fog.color) = (0.004, Some(Vec3::ONE));
        assert_near(mean_light(&render(&scene, &frame, [2, 2]).color, 0), 1.0 - (-0.004f64 * 200.0).exp(), 0.005);
    }
}

#[test]
fn ambient_occlusion_darkens_a_corner_alike_on_and_off_chunk_borders() {
    let pictures = [0, 4, 8].map(|shift| {
        let scene = Scene::from(boxes(&[FLOOR, ([shift, 0, -64], [shift + 9, 30, 63], WHITE)]));
        render(&scene, &measuring_frame(from_above(f64::from(shift) - 8.0, 0.0, 40.0), 0.8, 0.0), [32, 80])
    });
    assert!(pictures[0] == pictures[1] && pictures[0] == pictures[2]);
    let rows: Vec<_> = pictures[0].color.chunks(32).collect();
    assert!(rows.iter().all(|row| *row == rows[0]), "nothing varies along the wall");
    assert!(rows[0].is_sorted_by(|outer, inner| outer[0] >= inner[0]));
    assert_near(linear(rows[0][0][0]), 0.8, 0.005);
    assert!(linear(rows[0][31][0]) < 0.55);
}

#[test]
fn the_ground_catches_a_shadow_on_a_transparent_background() {
    let headless = upload(&boxes(&[([0, 40, -2], [3, 40, 1], RED)]).into());
    for mode in [Mode::Lit, Mode::Path] {
        let mut frame = measuring_frame(from_above(0.0, 0.0, 1.0), 0.0, 1.0).with_mode(mode);
        (frame.lighting.sun.direction, frame.lighting.ground) = (DVec3::new(1.0, 2.0, 0.0), Some(0.0));
        (frame.background, frame.bounces) = (Background::Transparent, 1);
        let strip = headless.render(&frame, [64, 1]).unwrap();
        let covered: Vec<_> = (0..64).filter(|&x| strip.color_at(x, 0)[3] > 0).collect();
        assert_eq!(covered, [12, 13, 14, 15, 32, 33, 34, 35]);
        assert_eq!(strip.color_at(13, 0), [0, 0, 0, 255]);

        frame.lighting.sky = voxcast::render::Sky::default();
        let [red, green, blue, alpha] = headless.render(&frame, [64, 1]).unwrap().color_at(13, 0);
        assert!([red, green, blue] == [0; 3] && alpha > 100, "a shadow under a blue sky is still only alpha");
        frame.lighting.fog.end = 100.0;
        assert_eq!(headless.render(&frame, [64, 1]).unwrap().color_at(13, 0)[3], 0, "fog hides it");
    }
}

#[test]
fn the_same_seed_gives_the_same_picture() {
    let headless = upload(&clutter(14, IVec3::ZERO, 20.0).into());
    let picture = |seed| {
        let mut frame =
            voxcast::Frame::new(Camera::looking_at([40.0, 30.0, 50.0], [0.0; 3])).with_mode(Mode::Path).with_samples(3);
        frame.seed = seed;
        headless.render(&frame, [32, 24]).unwrap()
    };
    assert_eq!(picture(1), picture(1));
    assert_ne!(picture(1), picture(2));
}
