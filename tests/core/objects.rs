//! Many placed grids.

use voxcast::glam::{DQuat, DVec3, IVec3};
use voxcast::{Camera, Frame, Grid, Mode, Scene, Shape, Transform};

use crate::common::{Random, render, upload};
use crate::scenes::{RED, WHITE, assert_near, boxes, clutter, from_above, linear, measuring_frame};
use crate::truth::Tally;

fn random_transform(random: &mut Random, center: DVec3) -> Transform {
    Transform {
        translation: center + random.point(60.0),
        rotation: DQuat::from_scaled_axis(random.point(3.0)),
        scale: random.between(0.2, 2.0),
    }
}

#[test]
fn moving_objects_agree_with_the_cpu_and_upload_no_voxels() {
    let mut tally = Tally::default();
    for center in [IVec3::ZERO, IVec3::splat(1 << 24)] {
        let (mut random, mut scene) = (Random(12), Scene::from(clutter(12, center, 40.0)));
        let mut ball = Grid::new();
        ball.fill(Shape::sphere([0.0; 3], 6.0), RED).unwrap();
        let grids = [ball, boxes(&[([20, 0, 0], [37, 2, 5], WHITE)]), Grid::new()].map(|grid| scene.add_grid(grid));
        let center = center.as_dvec3();
        let mut objects: Vec<_> =
            (0..90).map(|index| scene.place(grids[index % 3], random_transform(&mut random, center))).collect();
        let mut headless = upload(&scene);
        for round in 0..6 {
            objects.iter().for_each(|&object| scene[object].transform = random_transform(&mut random, center));
            scene[objects[round]].visible = false;
            scene[objects[round + 6]].transform.scale = f64::NAN;
            scene.remove_object(objects.pop().unwrap());
            assert_eq!(headless.update(&scene).unwrap().voxel_bytes, 0);
            tally.compare(&headless, &scene, Camera::looking_at(center + random.point(90.0), center), [64, 48]);
        }
        // An edit reaches every copy, a grid that was empty appears, and one that is removed frees its memory.
        scene[grids[0]].fill(Shape::sphere([20.0, 0.0, 0.0], 5.0), WHITE).unwrap();
        scene[grids[2]].fill(Shape::sphere([0.0; 3], 3.0), WHITE).unwrap();
        headless.update(&scene).unwrap();
        tally.compare(&headless, &scene, Camera::looking_at(center + random.point(90.0), center), [64, 48]);
        let live = headless.resident().live_bytes();
        scene.remove_grid(scene.first_grid().unwrap());
        headless.update(&scene).unwrap();
        assert!(headless.resident().live_bytes() < live / 4);
        tally.compare(&headless, &scene, Camera::looking_at(center + random.point(90.0), center), [64, 48]);
    }
    tally.finish();
}

/// So many keep their tree's shape from frame to frame.
#[test]
fn a_drifting_swarm_agrees_with_the_cpu() {
    let (mut random, mut scene, mut tally) = (Random(13), Scene::new(), Tally::default());
    let grid = scene.add_grid(boxes(&[([0, 0, 0], [2, 1, 3], WHITE)]));
    let mut objects: Vec<_> =
        (0..1500).map(|_| scene.place(grid, random_transform(&mut random, DVec3::ZERO))).collect();
    let mut headless = upload(&scene);
    for drift in [0.3, 0.3, 40.0, 0.3] {
        objects.iter().for_each(|&object| scene[object].transform.translation += random.point(drift));
        // Their number stays the same, and their order does not.
        scene.remove_object(objects.swap_remove(7));
        objects.push(scene.place(grid, random_transform(&mut random, DVec3::ZERO)));
        headless.update(&scene).unwrap();
        tally.compare(&headless, &scene, Camera::looking_at(random.point(90.0), DVec3::ZERO), [48, 36]);
    }
    tally.finish();
}

#[test]
fn copies_share_their_voxels_and_may_all_stand_in_one_place() {
    let mut scene = Scene::from(clutter(13, IVec3::ZERO, 20.0));
    let (grid, alone) = (scene.first_grid().unwrap(), upload(&scene));
    (0..40).for_each(|_| _ = scene.place(grid, Transform::IDENTITY));
    let crowd = upload(&scene);
    assert_eq!(crowd.resident().live_bytes(), alone.resident().live_bytes());
    let frame = Frame::new(Camera::looking_at([40.3, 30.1, 50.7], [0.0; 3])).with_mode(Mode::Albedo);
    assert_eq!(crowd.render(&frame, [32, 24]).unwrap().color, alone.render(&frame, [32, 24]).unwrap().color);
}

#[test]
fn objects_shade_others_and_not_themselves_and_obey_layers() {
    let mut scene = Scene::new();
    let plate = scene.add_grid(boxes(&[([-10, -1, -10], [9, -1, 9], WHITE)]));
    let turn = DQuat::from_rotation_y(0.4);
    scene.place(plate, Transform { translation: DVec3::new(0.3, 0.1, 0.2), rotation: turn, scale: 7.0 });
    let roof = scene.place(plate, Transform { translation: DVec3::new(20.0, 20.6, 0.0), rotation: turn, scale: 0.5 });
    scene[roof].layers = 2;

    let mut frame = measuring_frame(from_above(0.0, 0.0, 64.0), 0.0, 1.0);
    frame.lighting.sun.direction = DVec3::new(1.0, 1.0, 0.0);
    let picture = render(&scene, &frame, [64, 64]);
    // The roof is 10 wide, so its shadow covers 100 pixels. Every other pixel is in full sun.
    let shaded = picture.color.iter().filter(|color| color[0] == 0).count();
    assert!((95..=110).contains(&shaded), "{shaded}");
    assert_eq!(picture.color_at(32, 32)[0], 0);
    picture
        .color
        .iter()
        .filter(|color| color[0] > 0)
        .for_each(|color| assert_near(linear(color[0]), 0.5f64.sqrt(), 0.005));

    frame.layers = 1;
    assert!(render(&scene, &frame, [64, 64]).color.iter().all(|color| color[0] > 200));
}
