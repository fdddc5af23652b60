//! Light from a picture of the sky, and light in clouds and through glass.

use voxcast::glam::{DVec3, Vec3};
use voxcast::render::{Picture, SkyMap};
use voxcast::{Camera, Material, Mode, Palette, Scene, Voxel};

use crate::film::in_linear_color;
use crate::scenes::{WHITE, assert_near, boxes, dented_ball, from_above, measuring_frame, white_gloss_and_glass};

const FLOOR: ([i32; 3], [i32; 3], Voxel) = ([-64, -1, -64], [63, -1, 63], WHITE);

/// The mean of the red light, and the furthest that a pixel is from that.
fn mean_and_noise(picture: &Picture) -> (f64, f64) {
    let reds = picture.linear.iter().map(|pixel| f64::from(pixel[0]));
    let mean = reds.clone().sum::<f64>() / picture.linear.len() as f64;
    (mean, reds.map(|red| (red - mean).abs()).fold(0.0, f64::max))
}

#[test]
fn a_white_furnace_keeps_its_energy_under_a_picture_of_the_sky() {
    let (gloss, glass) = white_gloss_and_glass();
    for material in [Material::matte([255; 3]), gloss, glass, Material::cloud([255; 3], 0.3)] {
        let (grid, palette) = dented_ball(material);
        let mut frame = measuring_frame(Camera::looking_at([13.0, 15.0, 20.0], [0.0; 3]).perspective(20.0), 0.0, 0.0);
        (frame.mode, frame.samples, frame.bounces) = (Mode::Path, Some(32), 32);
        frame.lighting.sky_map = Some(SkyMap::new([16, 8], vec![Vec3::splat(0.5); 16 * 8]).unwrap());
        let picture = in_linear_color(&Scene::from_grid(grid, palette)).render(&frame, [16, 16]).unwrap();
        assert_near(mean_and_noise(&picture).0, 0.5, 0.015);
    }
}

#[test]
fn one_bright_pixel_of_the_sky_lights_a_floor_by_its_solid_angle_with_little_noise_and_casts_a_shadow() {
    use std::f64::consts::PI;
    // Three quarters of the way round is +X. The row lies between 42.2° and 45° from the zenith.
    let mut colors = vec![Vec3::ZERO; 128 * 64];
    colors[15 * 128 + 96] = Vec3::splat(1000.0);
    let [top, bottom] = [15.0, 16.0].map(|row| (PI * row / 64.0).sin().powi(2));
    let expected = 1000.0 * (bottom - top) / 128.0;

    let headless = in_linear_color(&boxes(&[FLOOR, ([4, 0, -9], [4, 11, 9], WHITE)]).into());
    let mut frame = measuring_frame(from_above(20.0, 0.0, 2.0), 0.0, 0.0).with_mode(Mode::Path).with_samples(8);
    (frame.lighting.sky_map, frame.bounces) = (Some(SkyMap::new([128, 64], colors).unwrap()), 1);
    let (mean, noise) = mean_and_noise(&headless.render(&frame, [8, 8]).unwrap());
    assert_near(mean, expected, 0.01 * expected);
    assert!(noise < 0.06 * expected, "{noise}");

    frame.camera = from_above(0.0, 0.0, 2.0);
    assert_eq!(mean_and_noise(&headless.render(&frame, [8, 8]).unwrap()), (0.0, 0.0));
    frame.lighting.sky_map.as_mut().unwrap().turn_degrees = 180.0;
    assert_near(mean_and_noise(&headless.render(&frame, [8, 8]).unwrap()).0, expected, 0.01 * expected);
}

#[test]
fn a_black_cloud_lets_light_through_by_beer_and_lamberts_law() {
    let mut palette = Palette::new();
    let [thin, thick] = [0.05, 0.2].map(|it| Voxel::with_material(&mut palette, Material::cloud([0; 3], it)));
    let clouds = [([-9, 20, -9], [8, 25, 8], thin), ([-9, 26, -9], [8, 28, 8], thick)];
    let clear = (-0.05f64 * 6.0 - 0.2 * 3.0).exp();
    let headless = in_linear_color(&Scene::from_grid(boxes(&[&[FLOOR], &clouds[..]].concat()), palette));
    for mode in [Mode::Lit, Mode::Path, Mode::Live] {
        // The sun's light comes down through the clouds, and goes back up through them.
        let mut frame = measuring_frame(from_above(0.0, 0.0, 4.0), 0.0, 1.0).with_mode(mode).with_samples(32);
        (frame.lighting.sun.direction, frame.bounces) = (DVec3::Y, 1);
        assert_near(mean_and_noise(&headless.render(&frame, [16, 16]).unwrap()).0, clear * clear, 0.004);
    }
}

/// Seen from the sun, light that is scattered once at optical depth τ has come through 2τ, and a quarter of it comes back.
#[test]
fn a_thin_dark_cloud_scatters_the_sun_back_as_single_scattering_says() {
    let mut palette = Palette::new();
    let cloud = Voxel::with_material(&mut palette, Material::cloud([63; 3], 0.1));
    let headless = in_linear_color(&Scene::from_grid(boxes(&[([-40, 0, -40], [39, 4, 39], cloud)]), palette));
    let mut frame = measuring_frame(from_above(0.0, 0.0, 4.0), 0.0, 100.0).with_mode(Mode::Path).with_samples(64);
    frame.lighting.sun.direction = DVec3::Y;
    let once = 100.0 * crate::scenes::linear(63) / 4.0 * (1.0 - (-2.0f64 * 0.5).exp()) / 2.0;
    let ratio = mean_and_noise(&headless.render(&frame, [16, 16]).unwrap()).0 / once;
    assert!((0.99..1.07).contains(&ratio), "{ratio}");
}

#[test]
fn a_small_lamp_behind_a_pane_lights_a_floor_with_no_fireflies() {
    let mut palette = Palette::new();
    let lamp = Voxel::with_material(&mut palette, Material::emissive([255; 3], 300.0));
    let mut clear = Material::glass([255; 3]);
    clear.opacity = 0.0;
    let pane = ([-20, 10, -20], [19, 10, 19], Voxel::with_material(&mut palette, clear));
    let scene = Scene::from_grid(boxes(&[FLOOR, pane, ([0, 12, 0], [0, 12, 0], lamp)]), palette);
    let camera = Camera::looking_at([0.5, 4.0, 0.5], [0.5, 0.0, 0.5]).orthographic(0.01);
    let mut frame = measuring_frame(camera, 0.0, 0.0).with_mode(Mode::Path).with_samples(16);
    frame.bounces = 1;
    let (mean, noise) = mean_and_noise(&in_linear_color(&scene).render(&frame, [64, 64]).unwrap());
    assert_near(mean, 300.0 / (std::f64::consts::PI * 144.0), 0.02);
    assert!(noise < 0.3 * mean, "{noise} about {mean}");
}
