//! Bounced light on the cameras that ask for it.

use bevy::prelude::*;
use voxcast::bevy::{LiveLight, VoxelModel};
use voxcast::render::Quality;
use voxcast::{CellBox, Material, Voxel};

use crate::picture::Picture;
use crate::stage::{GREY, Stage, block, play};

/// The picture once live light and TAA have had time to settle.
fn settled(stage: &mut Stage) -> Picture {
    for _ in 0..24 {
        stage.update();
    }
    stage.picture()
}

/// Puts the camera in a sealed room with walls one voxel thick, then lights a lamp behind it, then takes that away.
fn assert_lit_by_its_lamp_alone(stage: &mut Stage, quality: Quality) {
    let mut room = block(IVec3::splat(5), Voxel::color(GREY));
    room.carve(CellBox::new([-4; 3], [3; 3])).unwrap();
    let (_, room) = stage.spawn_grid(room, default());
    let set_lamp = |stage: &mut Stage, voxel| {
        stage.world_mut().resource_mut::<Assets<VoxelModel>>().get_mut(&room).unwrap().set([0, 2, 3], voxel);
    };
    stage.cast_shadows();
    stage.set(stage.camera, Transform::from_xyz(1.0, 0.0, 2.5).looking_at(vec3(-2.0, -2.0, -4.0), Vec3::Y));
    let ambient = settled(stage);
    assert!(ambient.mean().y > 50.0, "{}", ambient.mean());

    stage.set(stage.camera, LiveLight::new(quality));
    assert_eq!(settled(stage).count(|pixel| pixel.xyz().max_element() > 2.0), 0, "light leaks in");

    let lamp = stage.voxel_of(Material::emissive([255, 120, 40], 30.0));
    set_lamp(stage, lamp);
    let lit = settled(stage);
    assert_eq!(lit.count(|pixel| pixel.x < 30.0 || pixel.x < 1.5 * pixel.z), 0, "the mean is {}", lit.mean());

    set_lamp(stage, Voxel::EMPTY);
    let dimmed = settled(stage).mean();
    assert!(dimmed.x < 0.2 * lit.mean().x, "{dimmed} after {}", lit.mean());

    let camera = stage.camera;
    stage.entity(camera).remove::<LiveLight>();
    assert!(settled(stage).mean().abs_diff_eq(ambient.mean(), 3.0));
}

#[test]
fn a_sealed_room_is_dark_until_a_voxel_glows() {
    play(|stage| assert_lit_by_its_lamp_alone(stage, Quality::High));
    play(|stage| assert_lit_by_its_lamp_alone(stage, Quality::Low));
}

#[cfg(feature = "bevy-examples")]
#[test]
fn a_sealed_room_is_dark_until_a_voxel_glows_with_taa() {
    play(|stage| {
        stage.set(stage.camera, bevy::anti_alias::taa::TemporalAntiAliasing::default());
        assert_lit_by_its_lamp_alone(stage, Quality::High);
    });
}

#[test]
fn a_mesh_in_a_sealed_room_is_dark_until_a_voxel_glows_and_then_is_lit_as_voxels_are() {
    play(|stage| {
        let mut room = block(IVec3::splat(6), Voxel::color(GREY));
        room.carve(CellBox::new([-5; 3], [4; 3])).unwrap();
        let (_, room) = stage.spawn_grid(room, default());
        let small = Transform::from_xyz(0.0, 0.0, -1.0).with_scale(Vec3::splat(0.5));
        let twins = stage.spawn_twins(IVec3::ONE, GREY, small);
        stage.cast_shadows();
        stage.set(stage.camera, (Transform::from_xyz(0.0, 0.0, 2.0), LiveLight::default()));
        let [_, dark] = stage.compare(&[twins], settled).map(|picture| picture.center());
        assert!(dark.xyz().max_element() <= 6.0, "the mesh is {dark} in the dark");

        let lamp = stage.voxel_of(Material::emissive([255, 120, 40], 12.0));
        stage.world_mut().resource_mut::<Assets<VoxelModel>>().get_mut(&room).unwrap().set([0, 1, 4], lamp);
        let [truth, lit] = stage.compare(&[twins], settled).map(|picture| picture.center());
        assert!(lit.x > 60.0 && lit.x > 2.0 * lit.z, "the mesh is {lit}");
        assert!(lit.abs_diff_eq(truth, 0.15 * truth.x), "the mesh is {lit}, and voxels are {truth}");
    });
}

/// No face of a lone cube sees another, so the whole sky reaches each, as it does a mesh.
#[test]
fn a_lone_cube_matches_its_mesh_and_other_cameras_are_untouched() {
    play(|stage| {
        let twins = stage.spawn_twins(IVec3::splat(2), [200, 150, 90], default());
        let other_image = stage.new_target(crate::stage::SIZE);
        let other = stage.spawn_camera(vec3(-9.3, 4.1, 7.2));
        stage.set(other, bevy::camera::RenderTarget::from(other_image.clone()));
        stage.picture();
        let before = stage.read(&other_image);

        stage.set(stage.camera, LiveLight::default());
        let [voxels, truth] = stage.compare(&[twins], settled);
        voxels.assert_matches(&truth, 6.0, "live light in the open");
        stage.read(&other_image).assert_matches(&before, 0.0, "a camera with no live light");
    });
}
