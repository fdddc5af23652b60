//! Lights, shadows, fog and tone mapping, and the order of what is see-through.

use bevy::camera::visibility::RenderLayers;
use bevy::camera::{Exposure, Hdr};
use bevy::core_pipeline::Skybox;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::light::{NotShadowCaster, NotShadowReceiver};
use bevy::prelude::*;
use voxcast::bevy::VoxelSettings;

use crate::picture::is_mostly;
use crate::stage::{BLUE, GREEN, GREY, RED, Stage, play, warnings_with};

type Step = (&'static str, fn(&mut Stage));

/// Each step must change the picture, and leave the cube within a few levels of its twin.
fn assert_follows(stage: &mut Stage, steps: &[Step]) {
    let twins =
        stage.spawn_twins(IVec3::splat(2), [200, 150, 90], Transform::from_rotation(Quat::from_rotation_y(-0.3)));
    let mut before = stage.picture();
    for (what, step) in steps {
        step(stage);
        let [voxels, truth] = stage.compare(&[twins], Stage::picture);
        assert!(voxels.differences(&before, 6.0) > 200, "{what} changed nothing");
        // Only the sun's light is corrected to Bevy's diffuse model.
        voxels.assert_matches(&truth, if *what == "two directional lights" { 6.0 } else { 3.0 }, what);
        before = voxels;
    }
}

#[test]
fn a_voxel_cube_is_lit_as_a_matte_mesh_is() {
    play(|stage| {
        assert_follows(
            stage,
            &[
                ("a low sun", |stage| {
                    stage.set(stage.sun, Transform::default().looking_to(vec3(-1.0, -0.3, -0.3), Vec3::Y))
                }),
                ("a sun on another layer", |stage| stage.set(stage.sun, RenderLayers::layer(3))),
                ("the camera's ambient light", |stage| {
                    stage.set(
                        stage.camera,
                        AmbientLight { color: Color::srgb(0.4, 0.6, 1.0), brightness: 900.0, ..default() },
                    );
                }),
                ("a point light", |stage| {
                    let light =
                        PointLight { color: Color::srgb(1.0, 0.7, 0.5), intensity: 6e5, range: 12.0, ..default() };
                    stage.spawn((light, Transform::from_xyz(-1.0, 0.5, 7.0)));
                }),
                ("exposure", |stage| stage.set(stage.camera, Exposure { ev100: 10.7 })),
                ("two directional lights", |stage| {
                    stage.set(stage.sun, RenderLayers::default());
                    let light = DirectionalLight { illuminance: 1500.0, ..default() };
                    stage.spawn((light, Transform::default().looking_to(Vec3::NEG_Y, Vec3::X)));
                }),
            ],
        );
    });
}

#[test]
fn a_spot_light_has_the_cone_that_it_has_on_a_mesh() {
    play(|stage| {
        let twins = stage.spawn_twins(IVec3::splat(2), GREY, default());
        let unlit = stage.picture();
        let spot = SpotLight { intensity: 1e6, inner_angle: 0.12, outer_angle: 0.25, ..default() };
        stage.spawn((spot, Transform::from_xyz(1.0, 1.0, 8.0).looking_at(vec3(0.3, 0.2, 2.0), Vec3::Y)));
        let [voxels, truth] = stage.compare(&[twins], Stage::picture);
        let [inside, outside] = [vec3(0.3, 0.2, 2.0), vec3(-1.7, -1.7, 2.0)].map(|point| stage.pixel_of(point));
        assert!(truth.at(inside).y > unlit.at(inside).y + 30.0, "{}", truth.at(inside));
        assert_eq!(voxels.at(outside), unlit.at(outside));
        voxels.assert_matches(&truth, 3.0, "a spot light");
    });
}

#[test]
fn an_environment_map_lights_each_side_of_a_cube_as_it_does_a_mesh() {
    play(|stage| {
        let twins = stage.spawn_twins(IVec3::splat(2), GREY, default());
        stage.set(stage.sun, Visibility::Hidden);
        stage.insert_resource(GlobalAmbientLight::NONE);
        let cube = stage.new_cube_map([RED, GREY, GREEN, GREY, GREY, BLUE]);
        let light =
            EnvironmentMapLight { diffuse_map: cube.clone(), specular_map: cube, intensity: 1500.0, ..default() };
        let sides = [Vec3::X, Vec3::Y, Vec3::Z].map(|normal| 2.0 * normal);
        let mut before = stage.picture();
        for rotation in [Quat::IDENTITY, Quat::from_rotation_y(std::f32::consts::FRAC_PI_2)] {
            stage.set(stage.camera, EnvironmentMapLight { rotation, ..light.clone() });
            let [voxels, truth] = stage.compare(&[twins], Stage::picture);
            assert!(voxels.differences(&before, 20.0) > 200, "{rotation} changed nothing");
            for pixel in sides.map(|side| stage.pixel_of(side)) {
                let (own, true_color) = (voxels.at(pixel), truth.at(pixel));
                assert!(own.abs_diff_eq(true_color, 6.0), "{own} for {true_color}, under {rotation}");
            }
            before = voxels;
        }
    });
}

#[test]
fn fog_and_tone_mapping_are_bevys() {
    play(|stage| {
        assert_follows(
            stage,
            &[
                ("a curve and dither", |stage| stage.set(stage.camera, (Tonemapping::Reinhard, DebandDither::Enabled))),
                #[cfg(feature = "bevy-examples")]
                ("a curve from a table", |stage| stage.set(stage.camera, Tonemapping::AgX)),
                ("fog", |stage| {
                    let falloff = FogFalloff::Exponential { density: 0.08 };
                    stage.set(stage.camera, DistanceFog { color: Color::srgb(0.2, 0.5, 0.9), falloff, ..default() });
                }),
                ("fog in HDR", |stage| stage.set(stage.camera, (Hdr, Exposure { ev100: 8.0 }))),
            ],
        );
    });
}

#[test]
fn shadows_fall_both_ways_and_can_be_switched_off() {
    play(|stage| {
        stage.cast_shadows();
        let floor = stage.spawn_twins(ivec3(8, 1, 8), GREY, Transform::from_xyz(0.0, -1.0, 0.0));
        // One shadow lies in each cascade, and the third comes from far outside both.
        let spots = [vec3(-1.0, 0.0, 4.0), vec3(-4.0, 0.0, -4.0), vec3(4.0, 0.0, -2.0)];
        let casters = [0, 1, 2].map(|index| {
            let place = stage.sunward_of(spots[index], [9.0, 4.0, 300.0][index]);
            stage.spawn_twins(IVec3::ONE, RED, place)
        });
        let in_shadow = |stage: &mut Stage| {
            let picture = stage.picture();
            let open = picture.at(stage.pixel_of(vec3(3.0, 0.0, 3.5))).y;
            let floor = spots.map(|spot| picture.at(stage.pixel_of(spot)));
            assert!(floor.iter().all(|pixel| pixel.x == pixel.y), "a caster is in the way: {floor:?}");
            floor.map(|pixel| pixel.y < 0.6 * open)
        };
        let switch = |stage: &mut Stage, on_meshes, from_meshes| {
            let mut settings = stage.world_mut().resource_mut::<VoxelSettings>();
            settings.shadows_on_meshes = on_meshes;
            settings.shadows_from_meshes = from_meshes;
        };

        assert_eq!(stage.compare(&casters, in_shadow), [[true; 3]; 2], "voxels, then meshes, on voxels");
        switch(stage, true, false);
        assert_eq!(stage.compare(&casters, in_shadow), [[true; 3], [false; 3]]);
        switch(stage, true, true);

        stage.set(floor.voxels, Visibility::Hidden);
        stage.set(floor.mesh, Visibility::Inherited);
        assert_eq!(in_shadow(stage), [true; 3], "voxels on a mesh");
        let [voxels, truth] = stage.compare(&casters, Stage::picture);
        voxels.assert_matches(&truth, 6.0, "the shape of shadows on a mesh");
        switch(stage, false, true);
        assert_eq!(stage.compare(&casters, in_shadow), [[false; 3], [true; 3]]);
    });
}

#[test]
fn voxels_can_be_told_not_to_cast_or_receive_shadows() {
    play(|stage| {
        stage.cast_shadows();
        let spot = vec3(-1.0, 0.0, 4.0);
        let floor = stage.spawn_twins(ivec3(8, 1, 8), GREY, Transform::from_xyz(0.0, -1.0, 0.0));
        let caster = stage.spawn_twins(IVec3::ONE, RED, stage.sunward_of(spot, 9.0));
        let is_shaded = |stage: &mut Stage| {
            let picture = stage.picture();
            picture.at(stage.pixel_of(spot)).y < 0.6 * picture.at(stage.pixel_of(vec3(3.0, 0.0, 3.5))).y
        };
        // Voxels on voxels, a mesh on voxels, then voxels on a mesh.
        let shadows = |stage: &mut Stage| {
            let [on_voxels, from_mesh] = stage.compare(&[caster], is_shaded);
            [on_voxels, from_mesh, stage.compare(&[floor], is_shaded)[1]]
        };
        assert_eq!(shadows(stage), [true; 3]);
        stage.set(caster.voxels, NotShadowCaster);
        assert_eq!(shadows(stage), [false, true, false]);
        stage.entity(caster.voxels).remove::<NotShadowCaster>();
        stage.set(floor.voxels, NotShadowReceiver);
        assert_eq!(shadows(stage), [false, false, true]);
    });
}

#[test]
fn lights_past_the_limit_are_reported_once_and_the_nearest_stay() {
    play(|stage| {
        stage.spawn_twins(IVec3::splat(2), GREY, default());
        let lamp = PointLight { intensity: 6e5, range: 12.0, ..default() };
        let unlit = stage.picture();
        // Bevy culls lights that are out of view, so these stand behind the cube.
        for number in 0..69 {
            stage.spawn((lamp, Transform::from_xyz(-15.0, -18.0, -30.0 - 0.1 * number as f32)));
        }
        stage.spawn((lamp, Transform::from_xyz(-1.0, 0.5, 7.0)));
        assert!(stage.picture().differences(&unlit, 6.0) > 200);
        assert_eq!(warnings_with("70 lights beside the sun, and only the nearest 64"), 1);
    });
}

#[test]
fn blended_meshes_and_the_skybox_keep_their_order() {
    play(|stage| {
        let twins = stage.spawn_twins(IVec3::splat(2), RED, default());
        let veil = StandardMaterial { alpha_mode: AlphaMode::Blend, ..Color::srgba(0.0, 1.0, 0.0, 0.5).into() };
        stage.spawn_mesh(vec3(1.2, 1.2, 10.0), veil, default());
        let image = Some(stage.new_cube_map([BLUE; 6]));
        stage.set(stage.camera, Skybox { image, brightness: 1000.0, ..default() });

        let [voxels, truth] = stage.compare(&[twins], Stage::picture);
        assert!([0, 1, 2].iter().all(|&channel| truth.count(is_mostly(channel)) > 50));
        voxels.assert_matches(&truth, 2.0, "blended mesh and skybox");
    });
}

#[cfg(feature = "bevy-examples")]
#[test]
fn gizmos_are_hidden_by_voxels_and_the_ui_is_not() {
    play(|stage| {
        let twins = stage.spawn_twins(IVec3::splat(2), RED, default());
        let mut lines = GizmoAsset::new();
        lines.line(vec3(-6.0, 0.0, 0.0), vec3(6.0, 0.0, 0.0), Color::srgb(0.0, 1.0, 0.0));
        let handle = stage.world_mut().add_asset(lines);
        stage.spawn(Gizmo { handle, ..default() });
        let panel = Node { left: px(60), top: px(30), width: px(10), height: px(10), ..default() };
        stage.spawn((panel, BackgroundColor(Color::srgb(0.0, 0.0, 1.0)), UiTargetCamera(stage.camera)));

        let [voxels, truth] = stage.compare(&[twins], Stage::picture);
        assert!(voxels.count(is_mostly(1)) > 50 && is_mostly(0)(voxels.center()));
        assert_eq!(voxels.count(is_mostly(2)), 100);
        voxels.assert_matches(&truth, 2.0, "gizmos and ui");
    });
}
