//! Placing, hiding, editing and picking.

use bevy::camera::RenderTarget;
use bevy::camera::visibility::RenderLayers;
use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy::window::WindowRef;
use voxcast::bevy::{VoxelObject, VoxelStats, Voxels};
use voxcast::{CellBox, Face, Grid, Voxel};

use crate::picture::is_mostly;
use crate::stage::{BLUE, GREEN, RED, SIZE, Stage, block, play, take_errors};

/// A cube of 64 cells a side, in colours that do not compress.
fn speckled() -> Grid {
    let color = |cell: IVec3| [200, (cell.x * 7 + cell.y * 3) as u8 % 64, (cell.z * 5 + cell.y) as u8 % 64];
    CellBox::new([-32; 3], [31; 3]).cells().map(|cell| (cell, Voxel::color(color(cell)))).collect()
}

fn stats(stage: &Stage) -> VoxelStats {
    *stage.world().resource()
}

#[test]
fn objects_follow_transforms_visibility_and_layers() {
    play(|stage| {
        let turned = Transform::from_xyz(-2.5, 0.3, 0.0).with_rotation(Quat::from_euler(EulerRot::XYZ, 0.4, 0.9, 0.2));
        let red = stage.spawn_twins(ivec3(4, 2, 3), RED, turned.with_scale(Vec3::splat(0.45)));
        let green = stage.spawn_twins(IVec3::ONE, GREEN, Transform::from_xyz(3.0, 0.0, 0.0));
        let [voxels, truth] = stage.compare(&[red, green], Stage::picture);
        voxels.assert_matches(&truth, 2.0, "transforms");

        let seen = |stage: &mut Stage| {
            let picture = stage.picture();
            [0, 1].map(|channel| picture.count(is_mostly(channel)) > 0)
        };
        assert_eq!(seen(stage), [true, true]);
        stage.set(red.parent, Visibility::Hidden);
        assert_eq!(seen(stage), [false, true]);
        stage.set(red.parent, Visibility::Visible);
        stage.set(green.voxels, RenderLayers::none().with(100));
        assert_eq!(seen(stage), [true, false]);
        stage.set(stage.camera, RenderLayers::none().with(100));
        assert_eq!(seen(stage), [false, true]);
        for scale in [0.0, f32::NAN] {
            stage.set(green.voxels, Transform::from_scale(Vec3::splat(scale)));
            assert_eq!(seen(stage), [false, false]);
        }
    });
}

#[test]
fn a_stretched_and_mirrored_object_is_where_bevy_puts_its_cells() {
    play(|stage| {
        let turned = Transform::from_rotation(Quat::from_euler(EulerRot::XYZ, 0.4, 0.9, 0.2));
        let twins = stage.spawn_twins(IVec3::splat(2), RED, turned.with_scale(vec3(1.5, 0.4, 0.8)));
        let [voxels, truth] = stage.compare(&[twins], Stage::picture);
        voxels.assert_matches(&truth, 2.0, "a stretched box");

        stage.set(twins.parent, Visibility::Hidden);
        let arms = [(IVec3::X, RED), (IVec3::Y, GREEN), (IVec3::Z, BLUE)].map(|(axis, color)| (3 * axis, color));
        let (object, _) = stage.spawn_grid(arms.iter().map(|&(cell, it)| (cell, Voxel::color(it))).collect(), turned);
        for scale in [vec3(-1.0, 1.0, 1.0), vec3(1.2, -0.7, 1.0), vec3(-0.8, -1.0, -1.3)] {
            let transform = turned.with_scale(scale);
            stage.set(object, transform);
            let picture = stage.picture();
            for (channel, (cell, _)) in arms.into_iter().enumerate() {
                let pixel = stage.pixel_of(transform * (cell.as_vec3() + 0.5));
                assert!(is_mostly(channel)(picture.at(pixel)), "arm {channel} at a scale of {scale}");
            }
        }
    });
}

#[test]
fn entities_share_a_model_and_despawning_frees_it() {
    play(|stage| {
        stage.picture();
        let empty = stats(stage).gpu_bytes;
        let small = Transform::from_scale(Vec3::splat(0.02));
        let (first, model) = stage.spawn_grid(speckled(), small);
        let one_shown = stage.picture().count(is_mostly(0));
        let one = stats(stage).gpu_bytes;
        assert!(one > empty + 200_000, "{one} against {empty}");

        let copy = |x| stage.spawn((VoxelObject(model.clone()), small.with_translation(Vec3::X * x)));
        let copies = [-4.0, -2.0, 2.0, 4.0].map(copy);
        assert!(stage.picture().count(is_mostly(0)) > 3 * one_shown);
        assert!(stats(stage).gpu_bytes < one + 2000);

        for entity in copies.into_iter().chain([first]) {
            stage.world_mut().despawn(entity);
        }
        assert_eq!(stage.picture().count(is_mostly(0)), 0);
        assert!(stats(stage).gpu_bytes < empty + (one - empty) / 10, "{:?} against {empty}", stats(stage));
    });
}

#[test]
fn an_edit_shows_in_the_same_frame_as_a_partial_write() {
    play(|stage| {
        stage.spawn_grid(speckled(), Transform::from_xyz(0.0, 0.0, -32.0));
        stage.set(stage.camera, Transform::from_xyz(0.5, 0.5, 10.0));
        assert!(is_mostly(0)(stage.picture().center()));
        assert_eq!(stats(stage).uploaded_bytes, 0);

        let camera = stage.camera;
        let paint = move |mut voxels: Voxels| {
            let hit = voxels.at_position(camera, SIZE.as_vec2() / 2.0).unwrap();
            voxels.edit(hit.model, |grid| grid.set(hit.cell, Voxel::color(BLUE))).unwrap();
            hit.cell
        };
        assert_eq!(stage.world_mut().run_system_once(paint).unwrap(), ivec3(0, 0, 31));
        stage.update();
        assert!(is_mostly(2)(stage.read(&stage.image).center()));
        let VoxelStats { uploaded_bytes, gpu_bytes, .. } = stats(stage);
        assert!((1..gpu_bytes / 32).contains(&uploaded_bytes), "{uploaded_bytes} of {gpu_bytes}");
    });
}

#[test]
fn rays_find_the_nearest_voxel_and_the_one_under_the_cursor() {
    play(|stage| {
        let cube = || block(IVec3::splat(2), Voxel::color(RED));
        let turned =
            Transform::from_xyz(0.0, 0.0, 3.0).with_rotation(Quat::from_rotation_y(std::f32::consts::FRAC_PI_2));
        let (far, _) = stage.spawn_grid(cube(), Transform::from_xyz(0.0, 0.0, -3.0));
        let (near, _) = stage.spawn_grid(cube(), turned.with_scale(Vec3::splat(0.5)));
        stage.update();

        let ray = Ray3d::new(vec3(0.2, 0.7, 10.0), Dir3::NEG_Z);
        let cast = move |voxels: Voxels| {
            let past_near = |reach| voxels.cast_ray_where(ray, reach, |hit| hit.entity != near).map(|hit| hit.entity);
            (voxels.cast_ray(ray).unwrap(), [past_near(11.1), past_near(10.9)])
        };
        let (hit, past_near) = stage.world_mut().run_system_once(cast).unwrap();
        assert_eq!((hit.entity, hit.cell, hit.face), (near, ivec3(-2, 1, 0), Face::NegX));
        assert!(hit.point.abs_diff_eq(vec3(0.2, 0.7, 4.0), 1e-4) && hit.normal.abs_diff_eq(Vec3::Z, 1e-4));
        assert_eq!(past_near, [Some(far), None]);

        let mut window = Window { resolution: SIZE.into(), ..default() };
        window.set_cursor_position(Some(stage.pixel_of(vec3(1.5, 2.0, -3.5)).as_vec2() + 0.5));
        let window = stage.spawn(window);
        let camera = stage.spawn_camera(vec3(5.1, 6.3, 11.7));
        stage.set(camera, RenderTarget::Window(WindowRef::Entity(window)));
        let pointed_at = |stage: &mut Stage| {
            stage.world_mut().run_schedule(PostUpdate);
            stage.world_mut().run_system_once(|voxels: Voxels| voxels.under_cursor()).unwrap()
        };
        assert_eq!(pointed_at(stage).map(|hit| (hit.entity, hit.cell)), Some((far, ivec3(1, 1, -1))));
        stage.set(far, RenderLayers::layer(1));
        assert_eq!(pointed_at(stage), None);
    });
}

#[test]
fn a_model_too_large_for_the_device_logs_once_and_the_rest_goes_on() {
    play(|stage| {
        let (small, _) = stage.spawn_grid(block(IVec3::ONE, Voxel::color(GREEN)), Transform::from_xyz(30.0, 0.0, 0.0));
        let mut grid = block(IVec3::ONE, Voxel::color(RED));
        // Its table alone is too large.
        grid.set_window(Some(voxcast::world::ChunkWindow::new(IVec3::splat(-512), UVec3::splat(1024))));
        let (_, model) = stage.spawn_grid(grid, Transform::from_xyz(-3.0, 0.0, 0.0));
        stage.picture();
        stage.set(small, Transform::IDENTITY);
        let picture = stage.picture();
        assert!(is_mostly(1)(picture.center()) && picture.count(is_mostly(0)) == 0);
        let errors = take_errors();
        assert!(
            matches!(&errors[..], [error] if error.contains("not drawn") && error.contains("the device allows")),
            "{errors:?}"
        );

        let trim =
            move |mut voxels: Voxels| _ = voxels.edit(&model, |grid| *grid = block(IVec3::ONE, Voxel::color(RED)));
        stage.world_mut().run_system_once(trim).unwrap();
        assert!(stage.picture().count(is_mostly(0)) > 100);
    });
}
