//! What shows while a shader compiles.

use bevy::prelude::*;
use voxcast::bevy::{VoxelModel, VoxelStats};
use voxcast::{Material, Voxel};

use crate::picture::is_mostly;
use crate::stage::{Compiling, GREEN, GREY, RED, Stage, block, matte, play};

/// Turns a cube green, and adds the scene's first glass, which calls for other variants of all that traces.
fn repaint_and_glaze(stage: &mut Stage, cube: &Handle<VoxelModel>) {
    let glass = stage.voxel_of(Material::glass([150, 170, 255]));
    let mut models = stage.world_mut().resource_mut::<Assets<VoxelModel>>();
    let mut cube = models.get_mut(cube).unwrap();
    **cube = block(IVec3::ONE, Voxel::color(GREEN));
    cube.set([0, 3, 0], glass);
}

#[test]
fn the_last_picture_and_its_shadows_stay_while_shaders_compile() {
    play(|_| {
        let stage = &mut Stage::apart(Compiling::InTheBackground);
        stage.cast_shadows();
        stage.spawn_mesh(vec3(16.0, 2.0, 16.0), matte(GREY), Transform::from_xyz(0.0, -1.0, 0.0));
        stage.run_until(|stage| stage.picture().center().y > 100.0);
        let bare = stage.picture();

        let spot = vec3(-4.0, 0.0, -4.0);
        let place = stage.sunward_of(spot, 4.0);
        let (_, cube) = stage.spawn_grid(block(IVec3::ONE, Voxel::color(RED)), place);
        stage.update();
        stage.read(&stage.image).assert_matches(&bare, 0.0, "before the first picture");
        let before = stage.picture();
        let [on_cube, in_shadow] = [place.translation, spot].map(|point| stage.pixel_of(point));
        assert!(is_mostly(0)(before.at(on_cube)) && before.at(in_shadow).y < 0.6 * bare.at(in_shadow).y);

        repaint_and_glaze(stage, &cube);
        stage.update();
        stage.read(&stage.image).assert_matches(&before, 0.0, "while compiling");
        stage.update();
        assert!(stage.world().resource::<VoxelStats>().is_compiling);
        stage.run_until(|stage| {
            let picture = stage.read(&stage.image);
            assert_eq!(picture.at(in_shadow), before.at(in_shadow));
            let is_new = is_mostly(1)(picture.at(on_cube));
            assert!(is_new || picture.at(on_cube) == before.at(on_cube), "the cube has vanished");
            is_new && !stage.world().resource::<VoxelStats>().is_compiling
        });
        stage.picture();
    });
}

#[test]
fn synchronous_compilation_shows_a_change_in_its_own_frame() {
    play(|_| {
        let stage = &mut Stage::apart(Compiling::Synchronously);
        let (_, cube) = stage.spawn_grid(block(IVec3::ONE, Voxel::color(RED)), default());
        assert!(is_mostly(0)(stage.picture().center()));
        repaint_and_glaze(stage, &cube);
        stage.update();
        assert!(is_mostly(1)(stage.read(&stage.image).center()));
    });
}
