//! Voxels and meshes hide each other under every kind of camera.

use bevy::camera::{Hdr, RenderTarget, ScalingMode, Viewport};
use bevy::core_pipeline::prepass::{DepthPrepass, MotionVectorPrepass, NormalPrepass, ViewPrepassTextures};
use bevy::prelude::*;
use bevy::render::camera::TemporalJitter;
use bevy::render::render_resource::Extent3d;
use bevy::render::renderer::RenderDevice;
use bevy::render::sync_world::RenderEntity;
use voxcast::wgpu;

use crate::picture::{Picture, is_mostly};
use crate::stage::{Compiling, GREEN, RED, SIZE, Stage, Twins, matte, play, take_errors};

/// A red cube with a green mesh stuck through it, which is in front at one end and behind at the other.
fn skewered_cube(stage: &mut Stage) -> Twins {
    stage.spawn_mesh(vec3(1.2, 1.2, 10.0), matte(GREEN), Transform::from_rotation(Quat::from_rotation_y(-0.1)));
    stage.spawn_twins(IVec3::splat(2), RED, default())
}

fn assert_hidden_both_ways(stage: &Stage, picture: &Picture, what: &str) {
    assert!(is_mostly(1)(picture.at(stage.pixel_of(vec3(-0.3, 0.3, 3.0)))), "{what}: the mesh is not in front");
    assert!(is_mostly(0)(picture.at(stage.pixel_of(vec3(0.2, 0.0, -2.6)))), "{what}: the mesh is not behind");
}

fn orthographic() -> Projection {
    let scaling_mode = ScalingMode::FixedVertical { viewport_height: 10.0 };
    Projection::Orthographic(OrthographicProjection { scaling_mode, ..OrthographicProjection::default_3d() })
}

#[test]
fn occlusion_holds_as_settings_are_toggled() {
    play(|stage| {
        let (twins, camera) = (skewered_cube(stage), stage.camera);
        // Each step changes one setting of the running camera.
        for settings in [0b0000, 0b0001, 0b1001, 0b1011, 0b0011, 0b0010, 0b0110, 0b0111, 0b0101, 0b0100, 0b0000] {
            let [msaa, hdr, ortho, prepass] = [1, 2, 4, 8].map(|bit| settings & bit != 0);
            stage.set(camera, if msaa { Msaa::Sample4 } else { Msaa::Off });
            stage.set(camera, if ortho { orthographic() } else { default() });
            stage.entity(camera).remove::<(Hdr, DepthPrepass)>();
            if prepass {
                stage.set(camera, DepthPrepass);
            }
            if hdr {
                stage.set(camera, Hdr);
            }
            let what = format!("msaa {msaa}, hdr {hdr}, orthographic {ortho}, prepass {prepass}");
            let [voxels, truth] = stage.compare(&[twins], Stage::picture);
            assert_hidden_both_ways(stage, &voxels, &what);
            if msaa {
                voxels.assert_matches_inside(&truth, 2.0, &what);
            } else {
                voxels.assert_matches(&truth, 2.0, &what);
            }
        }
    });
}

#[test]
fn a_scaled_camera_and_its_near_plane_are_obeyed() {
    play(|stage| {
        let twins = skewered_cube(stage);
        // This one lies wholly between the eye and the near plane.
        let near =
            stage.spawn_twins(IVec3::ONE, GREEN, Transform::from_xyz(4.1, 5.0, 9.4).with_scale(Vec3::splat(0.3)));
        stage.set(
            stage.camera,
            Projection::Perspective(PerspectiveProjection {
                near: 2.0,
                near_clip_plane: vec4(0.0, 0.0, -1.0, -2.0),
                ..default()
            }),
        );
        let camera = stage.camera;
        stage.entity(camera).get_mut::<Transform>().unwrap().scale = vec3(2.5, 2.0, 2.0);
        let [voxels, truth] = stage.compare(&[twins, near], Stage::picture);
        assert!(truth.count(is_mostly(0)) > 500);
        voxels.assert_matches(&truth, 2.0, "scaled camera");
    });
}

#[test]
fn each_half_of_a_split_screen_equals_that_camera_alone() {
    play(|stage| {
        skewered_cube(stage);
        let (half, screen) = (SIZE / uvec2(2, 1), stage.image.clone());
        let cameras = [stage.camera, stage.spawn_camera(vec3(-9.3, 4.1, 7.2))];
        let targets = cameras.map(|camera| {
            let target = stage.new_target(half);
            stage.set(camera, RenderTarget::from(target.clone()));
            target
        });
        stage.picture();
        let alone = targets.map(|target| stage.read(&target));
        assert!(alone[0].differences(&alone[1], 10.0) > 500 && alone[1].count(is_mostly(0)) > 500);

        for (order, camera) in (0..).zip(cameras) {
            let viewport = Viewport { physical_position: uvec2(order * half.x, 0), physical_size: half, ..default() };
            let settings = Camera { order: order as isize, viewport: Some(viewport), ..default() };
            stage.set(camera, (settings, RenderTarget::from(screen.clone())));
            stage.entity(camera).get_mut::<Projection>().unwrap().set_changed();
        }
        let both = stage.picture();
        both.crop(UVec2::ZERO, half).assert_matches(&alone[0], 0.0, "left half");
        both.crop(uvec2(half.x, 0), half).assert_matches(&alone[1], 0.0, "right half");
    });
}

#[test]
fn resizing_gives_whole_pictures() {
    play(|stage| {
        let twins = skewered_cube(stage);
        let first = stage.picture();
        let resize = |stage: &mut Stage, size: UVec2| {
            let image = stage.image.clone();
            let extent = Extent3d { width: size.x, height: size.y, ..default() };
            stage.world_mut().resource_mut::<Assets<Image>>().get_mut(&image).unwrap().resize(extent);
        };
        for size in [UVec2::ONE, uvec2(801, 601)] {
            resize(stage, size);
            let [voxels, truth] = stage.compare(&[twins], Stage::picture);
            assert_eq!(voxels.size, size);
            voxels.assert_matches(&truth, 2.0, &format!("size {size}"));
        }

        // An image cannot have no pixels, so this takes a window that is minimised.
        let window = stage.spawn(Window { resolution: (0, 0).into(), ..default() });
        stage.set(stage.camera, RenderTarget::Window(bevy::window::WindowRef::Entity(window)));
        resize(stage, SIZE);
        assert_eq!(stage.picture().count(is_mostly(0)), 0);
        let (camera, target) = (stage.camera, RenderTarget::from(stage.image.clone()));
        stage.set(camera, target);
        stage.entity(camera).get_mut::<Projection>().unwrap().set_changed();
        stage.picture().assert_matches(&first, 0.0, "back to the first size");
    });
}

#[test]
fn the_prepass_has_depth_normals_and_motion() {
    play(|stage| {
        let turning = skewered_cube(stage);
        let still = stage.spawn_twins(IVec3::ONE, RED, Transform::from_xyz(4.0, 0.0, -1.0));
        let camera = stage.camera;
        stage.set(camera, (DepthPrepass, NormalPrepass, MotionVectorPrepass));
        let start = *stage.world().get::<Transform>(camera).unwrap();

        let [voxels, truth] = stage.compare(&[turning, still], |stage| {
            stage.set(camera, (start, TemporalJitter { offset: vec2(-0.2, 0.45) }));
            stage.set(turning.parent, Transform::IDENTITY);
            stage.picture();
            stage.set(camera, TemporalJitter { offset: vec2(0.4, -0.3) });
            stage.set(camera, start.with_translation(start.translation + vec3(0.3, 0.2, 0.0)));
            stage.set(turning.parent, Transform::from_xyz(0.0, 0.4, 0.0).with_rotation(Quat::from_rotation_y(0.2)));
            stage.update();
            let (world, view) = (stage.render_world(), stage.world().get::<RenderEntity>(camera).unwrap().id());
            let prepass = world.get::<ViewPrepassTextures>(view).unwrap();
            let textures = [prepass.depth_view(), prepass.normal_view(), prepass.motion_vectors_view()];
            (textures.map(|texture| Picture::read(world, texture.unwrap())), stage.read(&stage.image))
        });
        assert!(truth.0[2].count(|motion| motion.xy().length() > 0.02) > 1000);
        for (index, (what, tolerance)) in
            [("depth", 1e-5), ("normals", 0.003), ("motion", 2e-4)].into_iter().enumerate()
        {
            voxels.0[index].assert_matches(&truth.0[index], tolerance, what);
        }
        voxels.1.assert_matches(&truth.1, 2.0, "colour after a prepass");
    });
}

#[cfg(feature = "bevy-examples")]
#[test]
fn taa_smooths_moving_voxels_as_it_does_meshes() {
    play(|stage| {
        let twins = skewered_cube(stage);
        let jagged = stage.picture();
        let [voxels, truth] = stage.compare(&[twins], |stage| {
            stage.set(stage.camera, bevy::anti_alias::taa::TemporalAntiAliasing::default());
            stage.picture();
            // The jitter repeats every eight frames.
            stage.run_until(|stage| stage.world().resource::<bevy::diagnostic::FrameCount>().0.is_multiple_of(8));
            stage.set(stage.camera, bevy::anti_alias::taa::TemporalAntiAliasing { reset: true });
            for step in (0..16).rev() {
                stage.set(twins.parent, Transform::from_xyz(0.11 * step as f32, 0.0, 0.0));
                stage.update();
            }
            stage.read(&stage.image)
        });
        assert!(voxels.differences(&jagged, 16.0) > 100, "the edges are still jagged");
        voxels.assert_matches(&truth, 16.0, "taa");
    });
}

#[test]
fn voxels_come_back_on_a_new_device() {
    play(|_| {
        let mut stage = Stage::apart(Compiling::Synchronously);
        let (voxels, model) =
            stage.spawn_grid(crate::stage::block(IVec3::splat(2), voxcast::Voxel::color(RED)), default());
        let before = stage.picture();
        assert!(is_mostly(0)(before.center()));
        let lost = stage.world().resource::<RenderDevice>().wgpu_device().clone();
        lost.destroy();
        lost.poll(wgpu::PollType::wait_indefinitely()).ok();

        // Edits and moves go on while there is no device.
        let mut frames = 0;
        stage.run_until(|stage| {
            frames += 1;
            stage.set(voxels, Transform::from_xyz(0.0, (frames % 2) as f32, 0.0));
            let mut models = stage.world_mut().resource_mut::<Assets<voxcast::bevy::VoxelModel>>();
            models.get_mut(&model).unwrap().set([0, 0, 0], voxcast::Voxel::color([frames as u8; 3]));
            frames == 10
        });
        stage.picture().assert_matches(&before, 0.0, "after recovery");
        assert!(matches!(&take_errors()[..], [error] if error.contains("DeviceLost")));
    });
}
