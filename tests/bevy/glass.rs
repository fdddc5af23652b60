//! Meshes behind glass and in water.

use bevy::prelude::*;
use voxcast::bevy::VoxelPalette;
use voxcast::{CellBox, Material, Voxel};

use crate::stage::{GREY, Stage, block, matte, play};

#[test]
fn meshes_show_through_glass() {
    play(|stage| {
        stage.set(stage.camera, Transform::from_xyz(0.0, 0.0, 14.0));
        let [behind, before] = [vec3(-1.5, 0.0, -3.0), vec3(1.5, 0.0, 3.0)];
        for place in [behind, before] {
            stage.spawn_mesh(Vec3::splat(2.0), matte(GREY), Transform::from_translation(place));
        }
        let bare = stage.picture();
        let glass = stage.voxel_of(Material::glass([150, 170, 255]));
        stage.spawn_grid(block(ivec3(4, 3, 1), glass), default());
        for msaa in [Msaa::Off, Msaa::Sample4] {
            stage.set(stage.camera, msaa);
            let glazed = stage.picture();
            let [behind, before, beside] = [behind, before, behind + Vec3::Y * 2.5].map(|point| stage.pixel_of(point));
            assert!(glazed.at(behind).z > glazed.at(behind).x + 10.0, "no tint: {}", glazed.at(behind));
            assert!(glazed.at(behind).z > glazed.at(beside).z + 20.0, "the mesh does not show: {}", glazed.at(behind));
            assert_eq!(glazed.at(before), bare.at(before));
        }
    });
}

/// The truth is a fish of voxels, whose rays end at it.
#[test]
fn a_mesh_in_deep_water_is_tinted_only_by_what_lies_before_it() {
    play(|stage| {
        let water = Voxel::named(stage.world().resource::<VoxelPalette>(), "core:water").unwrap();
        let mut sea = block(ivec3(16, 40, 16), water);
        sea.fill(CellBox::new([-16, -41, -16], [15, -41, 15]), Voxel::color(GREY)).unwrap();
        stage.spawn_grid(sea, Transform::from_xyz(0.0, -40.0, 0.0));
        // The sun's light would be dimmed on its way to the voxels, and not on its way to the mesh.
        stage.set(stage.sun, Visibility::Hidden);
        stage.insert_resource(GlobalAmbientLight { brightness: 2000.0, ..default() });
        stage.set(stage.camera, Transform::from_xyz(0.0, 10.0, 0.0).looking_to(Vec3::NEG_Y, Vec3::Z));
        let fish = stage.spawn_twins(IVec3::splat(2), [240, 200, 160], default());

        for msaa in [Msaa::Off, Msaa::Sample4] {
            stage.set(stage.camera, msaa);
            let [shallow, deep] = [0.5, 6.0].map(|depth| {
                stage.set(fish.parent, Transform::from_xyz(0.0, -2.0 - depth, 0.0));
                let [truth, mesh] = stage.compare(&[fish], Stage::picture).map(|picture| picture.center());
                assert!(mesh.abs_diff_eq(truth, 8.0), "{mesh} for {truth}, {depth} deep");
                mesh
            });
            assert!(shallow.x > 150.0 && deep.x < shallow.x - 40.0, "{shallow} and {deep}");
        }
    });
}
