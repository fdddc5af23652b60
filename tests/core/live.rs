//! Live light with known answers. The path tracer is its truth where there is no closed form.

use voxcast::glam::{DQuat, DVec3, IVec3, Vec3};
use voxcast::render::{Cone, Light, Picture, Quality};
use voxcast::{Camera, Frame, Grid, Headless, Material, Mode, Palette, Scene, Transform, View, Voxel};

use crate::common::{draw, gpu, render, upload};
use crate::scenes::{
    RED, WHITE, assert_near, boxes, dented_ball, from_above, linear, mean_light, measuring_frame, white_gloss_and_glass,
};

const SIZE: [u32; 2] = [64, 48];
const GREY: Voxel = Voxel::color([190; 3]);

/// A scene, and a view that goes on from frame to frame.
struct Flight {
    scene: Scene,
    headless: Headless,
    view: View,
}

impl Flight {
    fn new(scene: Scene) -> Self {
        Self { headless: upload(&scene), view: View::new(&gpu().device, SIZE).unwrap(), scene }
    }

    /// The picture after this many more frames.
    fn after(&mut self, frames: u32, frame: &Frame) -> Picture {
        self.headless.update(&self.scene).unwrap();
        let frame = frame.clone().with_mode(Mode::Live).with_samples(1000);
        (0..frames).for_each(|_| assert!(draw(&self.headless, &mut self.view, &frame)));
        gpu().read_picture(&self.view).unwrap()
    }

    fn grid(&mut self) -> &mut Grid {
        let id = self.scene.first_grid().unwrap();
        &mut self.scene[id]
    }

    fn traced(&self, frame: &Frame) -> Picture {
        self.headless.render(&frame.clone().with_mode(Mode::Path).with_samples(24), SIZE).unwrap()
    }
}

/// Its walls are one voxel thick, and a lamp outside makes the scene one that has emitters.
fn room() -> (Scene, Voxel) {
    let mut palette = Palette::new();
    let lamp = Voxel::with_material(&mut palette, Material::emissive([255; 3], 40.0));
    let grid = boxes(&[
        ([-9, -1, -9], [8, 10, 8], GREY),
        ([-8, 0, -8], [7, 9, 7], Voxel::EMPTY),
        ([9, 3, 0], [9, 3, 0], lamp),
    ]);
    (Scene::from_grid(grid, palette), lamp)
}

/// Looks at a corner of the room, away from where its lamps and windows go.
fn indoors(sky: f32, sun: f32) -> Frame {
    measuring_frame(Camera::looking_at([2.3, 5.1, 3.7], [-8.0, 2.0, -8.0]), sky, sun)
}

fn level(picture: &Picture) -> f64 {
    mean_light(&picture.color, 1)
}

fn differences<'a>(a: &'a Picture, b: &'a Picture) -> impl Iterator<Item = u8> + 'a {
    a.color.iter().zip(&b.color).flat_map(|(a, b)| (0..3).map(|channel| a[channel].abs_diff(b[channel])))
}

fn mean_difference(a: &Picture, b: &Picture) -> f64 {
    differences(a, b).map(f64::from).sum::<f64>() / (3 * a.color.len()) as f64
}

#[test]
fn a_sealed_room_stays_black_under_a_noon_sun() {
    let (mut flight, mut frame) = (Flight::new(room().0), indoors(100.0, 100.0));
    frame.lighting.sun.direction = DVec3::Y;
    frame.lighting.sun.radius_degrees = 5.0;
    // It comes in through the roof, which is in the same place in the picture as the floor is next.
    frame.camera = Camera::looking_at([0.3, 16.0, 0.2], [0.0; 3]);
    assert!(level(&flight.after(4, &frame)) > 0.9);
    for (step, quality) in (0..24).zip([Quality::High; 12].into_iter().chain([Quality::Low; 12])) {
        frame.quality = quality;
        frame.camera = Camera::looking_at([0.3, 8.0, 0.2], [0.0; 3]);
        frame.camera.rotation = DQuat::from_rotation_x(0.3 * f64::from(step)) * frame.camera.rotation;
        assert_eq!(flight.after(1, &frame).color, vec![[0, 0, 0, 255]; 64 * 48], "frame {step}");
    }
}

#[test]
fn a_white_furnace_keeps_its_energy() {
    let (gloss, glass) = white_gloss_and_glass();
    for material in
        [Material::matte([255; 3]), gloss, Material::metal([255; 3], 0.6), Material::metal([255; 3], 0.0), glass]
    {
        let (mut grid, mut palette) = dented_ball(material);
        // With glass in every scene, they all share their shaders.
        grid.set([0, 0, -40], Voxel::with_material(&mut palette, glass));
        let mut frame = measuring_frame(Camera::looking_at([13.0, 15.0, 20.0], [0.0; 3]).perspective(16.0), 0.5, 0.0);
        frame.bounces = 32;
        assert_near(level(&Flight::new(Scene::from_grid(grid, palette)).after(24, &frame)), 0.5, 0.025);
    }
}

#[test]
fn nine_tenths_of_a_change_arrive_in_ten_frames() {
    let (scene, lamp) = room();
    let (mut flight, frame) = (Flight::new(scene), indoors(4.0, 0.0));
    let window = voxcast::CellBox::new([-4, 2, 8], [5, 8, 8]);
    let edits: [&dyn Fn(&mut Grid); 4] = [
        &|grid| _ = grid.set([4, 7, 4], lamp),
        &|grid| _ = grid.set([4, 7, 4], Voxel::EMPTY),
        &|grid| grid.fill(window, Voxel::EMPTY).unwrap(),
        &|grid| _ = grid.set([5, 6, 0], lamp),
    ];
    let mut before = level(&flight.after(40, &frame));
    for (number, edit) in edits.into_iter().enumerate() {
        edit(flight.grid());
        let soon = level(&flight.after(10, &frame));
        let settled = level(&flight.after(70, &frame));
        assert!((soon - before) / (settled - before) >= 0.9, "edit {number}: {before}, {soon}, {settled}");
        let truth = level(&flight.traced(&frame));
        assert_near(settled, truth, 0.002 + 0.06 * truth);
        before = settled;
    }
}

#[test]
fn light_follows_the_sun_when_it_goes_out() {
    let (mut scene, _) = room();
    let id = scene.first_grid().unwrap();
    scene[id].fill(voxcast::CellBox::new([0, 10, 0], [7, 10, 7]), Voxel::EMPTY).unwrap();
    let (mut flight, mut frame) = (Flight::new(scene), indoors(0.0, 3.0));
    frame.lighting.sun.direction = DVec3::Y;
    let lit = level(&flight.after(40, &frame));
    frame.lighting.sun.color = Vec3::ZERO;
    let left = level(&flight.after(10, &frame));
    assert!(lit > 0.02 && left < 0.1 * lit, "{left} is left of {lit}");
}

#[test]
fn a_still_picture_does_not_flicker_and_a_path_traced_one_takes_over_without_a_jump() {
    let (mut scene, lamp) = room();
    let id = scene.first_grid().unwrap();
    scene[id].set([4, 7, 4], lamp);
    let (mut flight, frame) = (Flight::new(scene), indoors(0.0, 0.0));
    let mut last = flight.after(16, &frame);
    for _ in 0..16 {
        let next = flight.after(1, &frame);
        assert!(mean_difference(&last, &next) < 0.5);
        last = next;
    }

    let path = frame.with_mode(Mode::Path).with_samples(24);
    draw(&flight.headless, &mut flight.view, &path);
    let alone = flight.headless.render(&path.clone().with_samples(1), SIZE).unwrap();
    assert!(mean_difference(&last, &gpu().read_picture(&flight.view).unwrap()) < 0.1 * mean_difference(&last, &alone));
    while draw(&flight.headless, &mut flight.view, &path) {}
    assert_eq!(gpu().read_picture(&flight.view).unwrap().color, flight.traced(&path).color);
}

#[test]
fn a_moving_object_leaves_no_trail() {
    let mut scene = Scene::from(boxes(&[([-64, -1, -64], [63, -1, 63], WHITE)]));
    let block = scene.add_grid(boxes(&[([-2, 0, -2], [1, 3, 1], RED)]));
    let mover = scene.place(block, Transform::from_translation([-14.3, 0.0, 0.0]));
    let mut frame = measuring_frame(from_above(0.0, 0.0, 24.0), 0.4, 0.5);
    frame.lighting.sun.direction = DVec3::new(0.0, 1.0, 1.0);
    let mut flight = Flight::new(scene);
    flight.after(32, &frame);
    let mut moving = None;
    for _ in 0..16 {
        flight.scene[mover].transform.translation.x += 1.5;
        moving = Some(flight.after(1, &frame));
    }
    // The block now starts at x = 7.7, which is column 47. Its path and that of its shadow are all to the left.
    let (moving, truth) = (moving.unwrap(), flight.traced(&frame).color);
    for x in 0..44 {
        let column = |colors: &[[u8; 4]]| (12..28).map(|y| linear(colors[64 * y + x][1])).sum::<f64>() / 16.0;
        assert_near(column(&moving.color), column(&truth), 0.03);
    }
}

#[test]
fn a_flight_looks_the_same_a_billion_cells_away() {
    let pictures = [0, 1 << 30].map(|far| {
        let (mut scene, lamp) = room();
        let (id, (object, _)) = (scene.first_grid().unwrap(), scene.objects().next().unwrap());
        scene[id].set([4, 7, 4], lamp);
        scene[object].transform.translation = IVec3::splat(far).as_dvec3();
        let (mut flight, mut frame) = (Flight::new(scene), indoors(0.0, 0.0));
        frame.camera.eye += f64::from(far);
        let frames = (0..20).map(|_| {
            frame.camera.eye.x -= 0.125;
            flight.after(1, &frame)
        });
        (frames.last().unwrap(), flight.traced(&frame))
    });
    let [(near, truth), (far, _)] = &pictures;
    assert!(mean_difference(near, far) < 0.5, "{}", mean_difference(near, far));
    assert_near(level(far), level(truth), 0.06 * level(truth));
}

#[test]
fn a_mirror_shows_the_scene_and_glass_bends_it() {
    let (mut palette, mut clear) = (Palette::new(), Material::glass([255; 3]));
    clear.opacity = 0.0;
    let glass = Voxel::with_material(&mut palette, clear);
    let mirror = Voxel::with_material(&mut palette, Material::metal([255; 3], 0.0));
    // It is dark, so that it reflects next to none of its own light.
    let lamp = Voxel::with_material(&mut palette, Material::emissive([40; 3], 0.8 / linear(40) as f32));
    let scene = Scene::from_grid(
        boxes(&[
            ([-40, 0, -9], [40, 19, 9], glass),
            ([10, -1, -9], [10, -1, 9], lamp),
            ([-40, 19, 20], [40, 19, 30], mirror),
            ([31, 50, -9], [31, 50, 30], lamp),
        ]),
        palette,
    );
    let headless = upload(&scene);
    let light_from = |x: f64, z: f64| {
        let camera = Camera::looking_at([x - 9.0, 29.0, z], [x, 20.0, z]).orthographic(0.05);
        let mut frame = measuring_frame(camera, 0.0, 0.0).with_mode(Mode::Live).with_samples(8);
        frame.bounces = 1;
        level(&headless.render(&frame, [8, 8]).unwrap())
    };
    // At 45° into an index of 1.5, 20 voxels of depth take a ray 10.69 along, and Fresnel's equations reflect 5%.
    assert_near(light_from(-0.6, 0.0), 0.95 * 0.8, 0.02);
    assert_near(light_from(0.8, 0.0), 0.05 * 0.8, 0.01);
    assert_near(light_from(0.8, 25.0), 0.8, 0.03);
    assert_eq!([light_from(-9.5, 0.0), light_from(5.0, 25.0)], [0.0; 2]);
}

#[test]
fn a_shadow_is_as_soft_as_the_sun_is_wide() {
    let scene = Scene::from(boxes(&[([-64, -1, -64], [63, -1, 63], WHITE), ([0, 40, -64], [63, 40, 63], WHITE)]));
    let mut frame = measuring_frame(Camera::looking_at([0.0, 9.0, 0.0], [0.0; 3]).orthographic(6.0), 0.0, 1.0);
    frame.lighting.sun.direction = DVec3::Y;
    frame.lighting.sun.radius_degrees = 5.0;
    frame.bounces = 1;
    let picture = Flight::new(scene).after(48, &frame);
    for x in 0..64 {
        // The share of a disc that lies beyond a chord.
        let chord = ((f64::from(x) - 31.5) / 8.0 / (40.5 * 5f64.to_radians().tan())).clamp(-1.0, 1.0);
        let share = (chord.acos() - chord * (1.0 - chord * chord).sqrt()) / std::f64::consts::PI;
        assert_near((20..28).map(|y| linear(picture.color_at(x, y)[0])).sum::<f64>() / 8.0, share, 0.03);
    }
}

#[test]
fn a_spot_light_fades_between_its_two_angles_in_every_mode() {
    let scene = Scene::from(boxes(&[([-64, -1, -64], [63, -1, 63], WHITE)]));
    for mode in [Mode::Lit, Mode::Live, Mode::Path] {
        let mut frame = measuring_frame(from_above(0.0, 0.0, 1.0), 0.0, 0.0).with_mode(mode);
        frame.lighting.lights =
            vec![Light::spot([0.0, 10.0, 0.0], Vec3::splat(80.0), 1e4, Cone::new(-DVec3::Y, 20.0, 45.0))];
        let strip = render(&scene, &frame, [40, 1]);
        for x in 0..40 {
            let cosine = 10.0 / (f64::from(x) - 19.5).hypot(10.0);
            let [inner, outer] = [20f64, 45.0].map(|degrees| degrees.to_radians().cos());
            let in_cone = ((cosine - outer) / (inner - outer)).clamp(0.0, 1.0);
            assert_near(linear(strip.color_at(x, 0)[0]), 0.8 * cosine.powi(3) * in_cone * in_cone, 0.006);
        }
    }
}

#[test]
fn a_million_lamps_outside_a_room_do_not_double_its_noise() {
    let noise = |has_lamps_outside: bool| {
        let (mut scene, lamp) = room();
        let id = scene.first_grid().unwrap();
        scene[id].set([4, 7, 4], lamp);
        if has_lamps_outside {
            scene[id].fill(voxcast::CellBox::new([-520, -6, -520], [519, -6, 519]), lamp).unwrap();
        }
        let headless = upload(&scene);
        let [a, b] = [1, 2].map(|seed| {
            let mut frame = indoors(0.0, 0.0).with_mode(Mode::Path).with_samples(8);
            frame.seed = seed;
            headless.render(&frame, SIZE).unwrap()
        });
        (differences(&a, &b).map(|levels| f64::from(levels).powi(2)).sum::<f64>().sqrt(), level(&a))
    };
    let ((alone, level_alone), (crowded, level_crowded)) = (noise(false), noise(true));
    println!("the noise is {} times as large", crowded / alone);
    assert!(crowded <= 2.0 * alone, "{crowded} against {alone}");
    assert_near(level_crowded, level_alone, 0.03 * level_alone);
}
