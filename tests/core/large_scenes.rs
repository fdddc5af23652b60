//! Scenes whose voxels lie far apart, and those that the device cannot hold whole.

use voxcast::bench::mismatch_fraction;
use voxcast::glam::{DQuat, DVec3, IVec3, UVec2, ivec3};
use voxcast::gpu::Focus;
use voxcast::{Camera, CellBox, Frame, Grid, Headless, Mode, Scene, Transform, Voxel, wgpu};

use crate::common::{Random, gpu_with, upload};
use crate::scenes::{RED, WHITE};

const SIZE: UVec2 = UVec2::new(64, 48);

fn cube_at(corner: IVec3) -> CellBox {
    CellBox::new(corner, corner + 19)
}

fn look_at(point: DVec3) -> Frame {
    Frame::new(Camera::looking_at(point + DVec3::new(31.3, 22.1, 40.2), point)).with_mode(Mode::Albedo)
}

fn check_view_of(headless: &Headless, scene: &Scene, point: DVec3) {
    let frame = look_at(point);
    assert!(headless.hits(&frame, SIZE).unwrap().iter().flatten().count() > 100, "nothing shows at {point}");
    assert!(mismatch_fraction(headless, scene, &frame, SIZE, usize::MAX).unwrap() < 0.002, "at {point}");
}

#[test]
fn two_cubes_take_about_the_memory_of_one_at_any_distance() {
    let mut scene = Scene::from(Grid::new());
    let (grid, near) = (scene.first_grid().unwrap(), IVec3::splat(-1_000_000));
    scene[grid].fill(cube_at(near), WHITE).unwrap();
    let mut edited = upload(&scene);
    let one = edited.resident().gpu_bytes();
    let offsets = [IVec3::splat(2000), IVec3::splat(5000), IVec3::X * 2_000_000, IVec3::splat(i32::MAX - 20)];
    for far in offsets.map(|offset| near + offset) {
        let (_, edit) = scene[grid].record(|grid| grid.fill(cube_at(far), RED));
        edited.update(&scene).unwrap();
        for headless in [&upload(&scene), &edited] {
            assert!(headless.resident().gpu_bytes() < one + 50_000_000, "{} bytes", headless.resident().gpu_bytes());
            [near, far].into_iter().for_each(|corner| check_view_of(headless, &scene, corner.as_dvec3() + 10.0));
        }
        scene[grid].undo(&edit);
    }
}

#[test]
fn scattered_voxels_stay_right_under_edits_in_every_object_that_shows_them() {
    let (mut scene, mut random) = (Scene::from(Grid::new()), Random(9));
    let grid = scene.first_grid().unwrap();
    let turned = Transform::about_pivot(DVec3::ZERO, DVec3::X * 100.0, DQuat::from_rotation_y(0.7), 1.0);
    scene.place(grid, turned);
    let (mut headless, mut corners) = (upload(&scene), Vec::new());
    for step in 0..24 {
        if step % 4 == 3 {
            let gone = corners.swap_remove(random.below(corners.len() as u32) as usize);
            scene[grid].carve(cube_at(gone)).unwrap();
        } else {
            corners.push(random.point([300.0, 9000.0, 1e6][step % 4]).as_ivec3());
            scene[grid].fill(cube_at(corners[corners.len() - 1]), RED).unwrap();
        }
        headless.update(&scene).unwrap();
        let point = corners[random.below(corners.len() as u32) as usize].as_dvec3() + 10.0;
        check_view_of(&headless, &scene, point);
        check_view_of(&headless, &scene, turned.to_scene(point));
    }
    assert!(headless.resident().gpu_bytes() < 30_000_000);
}

#[test]
fn with_a_focus_a_scene_too_large_is_exact_near_the_camera_and_whole_far_away() {
    const ALLOWED: u64 = 1 << 20;
    let mut random = Random(4);
    let floor = CellBox::new([0, 0, 0], [1535, 0, 383]).cells();
    let mut scene =
        Scene::from(Grid::from_iter(floor.map(|cell| (cell, Voxel::color([random.below(250) as u8, 200, 0])))));
    let (grid, whole) = (scene.first_grid().unwrap(), scene.clone());
    let mut headless =
        Headless::new(&gpu_with(wgpu::Limits { max_storage_buffer_binding_size: ALLOWED, ..Default::default() }));
    assert!(headless.update(&scene).is_err());

    let from_above = Frame::new(Camera::looking_at([768.0, 99.0, 192.0], [768.0, 0.0, 192.0]).orthographic(380.0));
    for x in [20, 700, 1500] {
        let point = DVec3::new(x.into(), 0.0, 100.0);
        headless.resident_mut().set_focus(Some(Focus::new(look_at(point).camera.eye)));
        headless.update(&scene).unwrap();
        let coarsening = headless.resident().coarsening().unwrap();
        assert!((96..1024).contains(&coarsening.view_distance), "{coarsening}");
        assert!(coarsening.to_string().contains(&format!("the device allows {ALLOWED}")));
        check_view_of(&headless, &scene, point);
        let picture = headless.render(&from_above.clone().with_mode(Mode::Albedo), [384, 96]).unwrap();
        assert!(picture.color.iter().all(|&[_, green, ..]| green == 200), "the floor has a hole");
    }
    assert_eq!(scene[grid], whole[grid]);

    scene[grid].fill(CellBox::new([40, 1, 40], [41, 90, 41]), RED).unwrap();
    headless.update(&scene).unwrap();
    let down_the_tower = Frame::new(Camera::looking_at([41.0, 200.0, 41.0], [41.0, 0.0, 41.0])).with_mode(Mode::Albedo);
    let top = headless.hits(&down_the_tower, [1, 1]).unwrap()[0].unwrap();
    assert!(
        Voxel::color(top.color) == RED && top.cell.y.abs_diff(90) <= 16 && top.cell != ivec3(41, 90, 41),
        "{top:?}"
    );
}
