//! Finished pictures: the lens, bloom and the denoiser.

use voxcast::glam::{DVec3, Vec3};
use voxcast::render::{Aovs, Lens, Picture};
use voxcast::{Camera, Frame, Grid, Headless, Material, Mode, Palette, Scene, Voxel};

use crate::common::upload;
use crate::scenes::{RED, WHITE, assert_near, boxes, measuring_frame};

pub fn in_linear_color(scene: &Scene) -> Headless {
    let (mut headless, mut aovs) = (upload(scene), Aovs::default());
    aovs.linear = true;
    headless.set_aovs(aovs);
    headless
}

/// One glowing voxel, whose front is the square from (0, 0) to (1, 1) at z = 0.
fn spark(emission: f32) -> Scene {
    let mut palette = Palette::new();
    let lamp = Voxel::with_material(&mut palette, Material::emissive([255; 3], emission));
    Scene::from_grid(Grid::from_iter([([0, 0, -1].into(), lamp)]), palette)
}

/// The sum of the light, and its mean squared distance in pixels from the middle.
fn moments(picture: &Picture) -> [f64; 2] {
    let pixels = (0..picture.size.y).flat_map(|y| (0..picture.size.x).map(move |x| (x, y)));
    let [light, spread] = pixels.fold([0.0; 2], |[light, spread], (x, y)| {
        let offset =
            DVec3::new(f64::from(x) + 0.5, f64::from(y) + 0.5, 0.0) - picture.size.as_dvec2().extend(0.0) / 2.0;
        let own = f64::from(picture.linear_at(x, y)[0]);
        [light + own, spread + own * offset.length_squared()]
    });
    [light, spread / light]
}

#[test]
fn a_blur_circle_has_the_size_that_a_thin_lens_gives_it() {
    let headless = in_linear_color(&spark(1.0));
    // The picture is 32 voxels high at the spark, which is 100 away, so a voxel there is two pixels.
    let camera = Camera::looking_at([0.5, 0.5, 100.0], [0.5, 0.5, 0.0]).perspective(2.0 * 0.16f64.atan().to_degrees());
    for mode in [Mode::Lit, Mode::Path] {
        let mut frame = measuring_frame(camera, 0.0, 0.0).with_mode(mode).with_samples(128);
        let [light, sharp] = moments(&headless.render(&frame, [64, 64]).unwrap());
        for (aperture, focus) in [(6.0, 100.0), (6.0, 25.0), (8.0, 1e6)] {
            frame.lens = Some(Lens::new(aperture, focus));
            let picture = headless.render(&frame, [64, 64]).unwrap();
            let [blurred_light, blurred] = moments(&picture);
            // An even disc's mean squared radius is an eighth of its squared diameter.
            assert_near((8.0 * (blurred - sharp).max(0.0)).sqrt(), 2.0 * aperture * (100.0 - focus).abs() / focus, 1.0);
            assert_near(blurred_light / light, 1.0, 0.12);
            assert_near(picture.depth_at(32, 32).into(), 100.0, 0.01);
        }
    }
}

#[test]
fn bloom_spreads_only_what_is_too_bright_and_alike_at_any_size_and_across_tiles() {
    let camera = Camera::looking_at([0.5, 0.5, 9.0], [0.5, 0.5, 0.0]).orthographic(2.0);
    let mut frame = measuring_frame(camera, 0.0, 0.0).with_samples(1);
    let plain = upload(&spark(0.7)).render(&frame, [256, 4]).unwrap();
    frame.bloom = 0.5;
    assert!(upload(&spark(0.7)).render(&frame, [256, 4]).unwrap() == plain);

    // The wide picture's second tile starts at 2,560, and does not hold the lamp.
    let headless = upload(&spark(60.0));
    frame.camera.eye.x += 8.0;
    let [small, wide] = [1, 20].map(|scale| headless.render(&frame, [256 * scale, 4 * scale]).unwrap());
    let glow = Vec::from_iter((116..256).map(|x| small.color_at(x, 2)[0]));
    assert!(glow.is_sorted_by(|near, far| near >= far) && glow[12] > 20 && glow[139] == 0, "{glow:?}");
    for x in 120..256 {
        let (own, truth) = (wide.color_at(20 * x + 10, 50)[0], small.color_at(x, 2)[0]);
        assert!(own.abs_diff(truth) <= 4, "{own} for {truth} at {x}");
    }
}

/// A room with a pillar, a chequered floor and one window.
fn room() -> (Scene, Frame) {
    let mut grid = boxes(&[([-9, -1, -9], [8, 8, 8], WHITE), ([-8, 0, -8], [7, 7, 7], Voxel::EMPTY)]);
    grid.carve(voxcast::CellBox::new([-4, 8, 0], [3, 8, 7])).unwrap();
    grid.fill(voxcast::CellBox::new([-2, 0, -4], [0, 7, -2]), WHITE).unwrap();
    for (x, z) in (-8..8).flat_map(|x| (-8..8).map(move |z| (x, z))).filter(|(x, z)| (x + z) % 2 == 0) {
        grid.set([x, -1, z], RED);
    }
    let mut frame =
        measuring_frame(Camera::looking_at([4.0, 4.0, 7.0], [-2.0, 2.0, -4.0]), 1.5, 0.0).with_mode(Mode::Path);
    (frame.bounces, frame.lighting.sun.color) = (2, Vec3::ZERO);
    (grid.into(), frame)
}

fn squared_error(picture: &Picture, truth: &Picture) -> f64 {
    let pairs = picture.color.as_flattened().iter().zip(truth.color.as_flattened());
    pairs.map(|(&own, &truth)| f64::from(own.abs_diff(truth)).powi(2)).sum()
}

#[test]
fn the_denoiser_gains_ten_decibels_in_a_room_and_keeps_its_light() {
    let (scene, mut frame) = room();
    let headless = in_linear_color(&scene);
    let [noisy, truth] =
        [16, 1024].map(|samples| headless.render(&frame.clone().with_samples(samples), [48, 32]).unwrap());
    frame.denoise = true;
    let denoised = headless.render(&frame.with_samples(16), [48, 32]).unwrap();
    let gain = 10.0 * (squared_error(&noisy, &truth) / squared_error(&denoised, &truth)).log10();
    assert!(gain > 10.0, "{gain} dB");
    assert_near(moments(&denoised)[0] / moments(&truth)[0], 1.0, 0.04);
}

#[test]
fn the_denoiser_costs_hard_shadows_and_glowing_faces_under_half_a_decibel() {
    let mut scene = spark(30.0);
    let grid = scene.first_grid().unwrap();
    scene[grid].paste(&boxes(&[([-9, -9, -3], [9, 9, -3], WHITE), ([-3, -2, -2], [-2, 2, 0], RED)]), [0; 3]).unwrap();
    let headless = upload(&scene);
    let mut frame = measuring_frame(Camera::looking_at([3.0, 2.0, 12.0], [0.0; 3]), 0.0, 1.0).with_mode(Mode::Path);
    (frame.lighting.sun.direction, frame.bounces, frame.exposure) = (DVec3::new(-1.0, 0.4, 1.0), 1, -2.0);
    let [plain, truth] =
        [32, 512].map(|samples| headless.render(&frame.clone().with_samples(samples), [48, 32]).unwrap());
    frame.denoise = true;
    let denoised = headless.render(&frame.with_samples(32), [48, 32]).unwrap();
    let [after, before] = [denoised, plain].map(|picture| squared_error(&picture, &truth));
    assert!(10.0 * (after / before).log10() < 0.5, "{after} against {before}");
}

/// A tile is 2,560 pixels wide. A view that holds the whole picture is the truth.
#[test]
fn a_denoised_picture_has_no_seam_between_tiles() {
    let (scene, mut frame) = room();
    (frame.denoise, frame.samples, frame.camera) =
        (true, Some(2), Camera::looking_at([0.0, 4.0, 4.0], [0.0, 0.0, 4.0]).orthographic(0.01));
    let (headless, size) = (upload(&scene), [2700, 4]);
    let mut view = voxcast::View::new(&headless.gpu().device, size).unwrap();
    while crate::common::draw(&headless, &mut view, &frame) {}
    let whole = headless.gpu().read_picture(&view).unwrap();
    let (tiled, at_seam) = (headless.render(&frame, size).unwrap(), whole.color_at(2560, 2));
    let wrong = Vec::from_iter((0..whole.color.len()).filter(|&pixel| tiled.color[pixel] != whole.color[pixel]));
    assert!(at_seam[0] > 20 && wrong.is_empty(), "{at_seam:?}, and these pixels differ: {wrong:?}");
}
