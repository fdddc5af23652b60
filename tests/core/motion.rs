//! Objects' numbers, and motion from frame to frame.

use voxcast::glam::{DMat4, DQuat, DVec2, DVec3, IVec3, UVec2};
use voxcast::render::{Output, Projection};
use voxcast::{Camera, Frame, Mode, Scene, Transform, View};

use crate::common::{Random, draw, gpu, upload};
use crate::scenes::{RED, WHITE, boxes};

const SIZE: UVec2 = UVec2::new(40, 30);

#[test]
fn an_object_keeps_its_number_whatever_happens_to_the_others() {
    let (mut random, mut scene) = (Random(3), Scene::new());
    let grid = scene.add_grid(boxes(&[([0; 3], [3; 3], RED)]));
    let (mut headless, mut known) = (upload(&scene), Vec::new());
    for _ in 0..60 {
        let added = scene.place(grid, Transform::from_translation(random.point(50.0).round()));
        if !known.is_empty() {
            let index = random.below(known.len() as u32) as usize;
            let (id, _) = known[index];
            match random.below(3) {
                0 => _ = scene.remove_object(known.swap_remove(index).0),
                1 => scene[id].visible ^= true,
                _ => scene[id].transform.scale = 0.5,
            }
        }
        headless.update(&scene).unwrap();
        let resident = headless.resident();
        known.push((added, resident.number_of_object(added).unwrap()));
        assert!(known.iter().all(|&(id, number)| resident.object_with_number(number) == Some(id)));
    }
}

/// Each pixel's motion must lead to a pixel whose earlier ray passed through the same point of the same object.
#[test]
fn motion_leads_back_to_where_each_surface_was() {
    let lens = Projection::Matrix(DMat4::perspective_infinite_reverse_rh(1.0, 4.0 / 3.0, 2.0));
    let cases = [
        (Projection::Perspective { fov_degrees: 60.0 }, Mode::Lit, DVec3::ZERO),
        (Projection::Orthographic { height: 40.0 }, Mode::Lit, DVec3::splat(1e9)),
        (lens, Mode::Layers, DVec3::ZERO),
    ];
    for (projection, mode, home) in cases {
        let mut scene = Scene::new();
        let floor = scene.add_grid(boxes(&[([-30, -1, -30], [30, -1, 30], WHITE)]));
        let block = scene.add_grid(boxes(&[([0; 3], [9; 3], RED)]));
        scene.place(floor, Transform::from_translation(home));
        let mover = scene.place(block, Transform::from_translation(home));
        let frame_from = |eye: DVec3| {
            let mut camera = Camera::looking_at(home + eye, home);
            camera.projection = projection;
            Frame::new(camera).with_mode(mode).with_samples(1)
        };
        let (before, first) = (scene.clone(), frame_from(DVec3::new(20.3, 25.1, 30.7)));
        let (mut headless, mut view) = (upload(&scene), View::new(&gpu().device, SIZE).unwrap());
        view.set_motion(true);
        draw(&headless, &mut view, &first);

        // Two updates lie between the frames, and one of them changes the bounds of the object's grid.
        scene[mover].transform.rotation = DQuat::from_rotation_y(0.2);
        scene[block].set(IVec3::splat(-7), RED);
        headless.update(&scene).unwrap();
        scene[mover].transform.translation += DVec3::new(1.5, 2.0, -0.5);
        scene[mover].transform.scale = 1.1;
        headless.update(&scene).unwrap();
        let second = frame_from(DVec3::new(22.3, 24.1, 29.7));
        draw(&headless, &mut view, &second);

        let motion: Vec<[f32; 2]> = gpu().read_texture(view.output(Output::Motion).texture()).unwrap();
        let numbers: Vec<u32> = gpu().read_texture(view.output(Output::Object).texture()).unwrap();
        let mut on_mover = 0;
        for (index, (moved, number)) in (0..).zip(motion.into_iter().zip(numbers)) {
            let pixel = UVec2::new(index % SIZE.x, index / SIZE.x);
            let ray = second.camera.rays(SIZE).through_pixel(pixel);
            let Some(hit) = scene.cast_ray(ray) else { continue };
            assert_eq!(headless.resident().object_with_number(number), Some(hit.object));
            let point =
                before[hit.object].transform.to_scene(scene[hit.object].transform.to_grid(ray.at(hit.distance)));
            let earlier = first.camera.rays(SIZE).through(pixel.as_dvec2() + 0.5 - DVec2::from(moved.map(f64::from)));
            let missed_by = (point - earlier.origin).reject_from(earlier.direction).length();
            assert!(missed_by < 1e-3, "{projection:?} at {pixel}: {missed_by}");
            on_mover += u32::from(hit.object == mover);
        }
        assert!(on_mover > 50);

        assert!(!view.is_finished() && draw(&headless, &mut view, &second) && view.is_finished());
        let at_rest: Vec<f32> = gpu().read_texture(view.output(Output::Motion).texture()).unwrap();
        assert!(at_rest.iter().all(|&moved| moved == 0.0));
    }
}
