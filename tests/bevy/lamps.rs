//! The shadows of point and spot lights.

use bevy::prelude::*;
use voxcast::bevy::VoxelPalette;
use voxcast::{Grid, Voxel};

use crate::stage::{GREY, RED, Stage, Twins, play};

const LAMP: Vec3 = vec3(-3.5, 4.5, 0.5);

/// A floor with no sun on it.
fn spawn_floor(stage: &mut Stage) -> Twins {
    stage.set(stage.sun, Visibility::Hidden);
    stage.insert_resource(GlobalAmbientLight { brightness: 40.0, ..default() });
    stage.spawn_twins(ivec3(8, 1, 8), GREY, Transform::from_xyz(0.0, -1.0, 0.0))
}

fn spawn_lamp(stage: &mut Stage, is_spot: bool) -> Entity {
    let place = Transform::from_translation(LAMP).looking_at(Vec3::ZERO, Vec3::Y);
    let (intensity, shadow_maps_enabled) = (2e6, true);
    match is_spot {
        true => stage.spawn((SpotLight { intensity, shadow_maps_enabled, inner_angle: 0.7, ..default() }, place)),
        false => stage.spawn((PointLight { intensity, shadow_maps_enabled, ..default() }, place)),
    }
}

#[test]
fn point_and_spot_lights_cast_shadows_both_ways() {
    play(|stage| {
        let floor = spawn_floor(stage);
        let (shaded, open) = (vec3(1.0, 0.0, 0.5), vec3(0.0, 0.0, 3.5));
        let between = Transform::from_translation(LAMP.midpoint(shaded)).with_scale(Vec3::splat(0.4));
        let caster = stage.spawn_twins(IVec3::ONE, RED, between);
        for is_spot in [false, true] {
            let lamp = spawn_lamp(stage, is_spot);
            let pictures = stage.compare(&[floor], |stage| stage.compare(&[caster], Stage::picture));
            let truth = &pictures[1][1];
            let [shaded, open] = [shaded, open].map(|point| stage.pixel_of(point));
            assert!(truth.at(open).y > truth.at(shaded).y + 50.0, "{} and {}", truth.at(open), truth.at(shaded));
            let names = ["voxels on voxels", "a mesh on voxels", "voxels on a mesh"];
            for (picture, name) in pictures.iter().flatten().zip(names) {
                for pixel in [shaded, open] {
                    let (own, true_color) = (picture.at(pixel), truth.at(pixel));
                    assert!(own.abs_diff_eq(true_color, 8.0), "{name}, spot {is_spot}: {own} for {true_color}");
                }
                assert!(picture.differences(truth, 25.0) < 120, "the outline of {name}, spot {is_spot}");
            }
            stage.world_mut().despawn(lamp);
        }
    });
}

#[test]
fn a_light_shines_out_of_its_lamp_block_and_not_out_of_a_box_round_that() {
    play(|stage| {
        let floor = spawn_floor(stage);
        spawn_lamp(stage, false);
        let on_floor = |stage: &mut Stage| stage.picture().at(stage.pixel_of(vec3(-1.0, 0.0, 2.0))).y;
        let bare = stage.compare(&[floor], on_floor);

        let lamp = Voxel::named(stage.world().resource::<VoxelPalette>(), "core:lamp").unwrap();
        let cell = LAMP.floor().as_ivec3();
        stage.spawn_grid(Grid::from_iter([(cell, lamp)]), default());
        assert!(bare[0] > 100.0 && stage.compare(&[floor], on_floor) == bare, "{bare:?}");

        let around = voxcast::CellBox::new(cell - 1, cell + 1).cells().filter(|&it| it != cell);
        stage.spawn_grid(around.map(|it| (it, Voxel::color(GREY))).collect(), default());
        let boxed = stage.compare(&[floor], on_floor);
        assert!(boxed.iter().all(|&level| level < 30.0), "{boxed:?}");
    });
}
