//! The parts of a file as entities and as assets, and their animation.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use tempfile::TempDir;
use voxcast::bevy::{VoxelAnimation, VoxelModel, VoxelObject, VoxelScene, VoxelSceneReady};

use crate::build::vox;
use crate::server::{height_at, hit_at, server_with};

/// A body, and a named arm and lift, along X. The lift rises a cell in each of four frames, and grows in the third.
fn crane() -> Vec<u8> {
    let solid = |[width, depth, height]: [u8; 3]| {
        let cells = (0..width).flat_map(|x| (0..depth).flat_map(move |y| (0..height).map(move |z| [x, y, z, 1])));
        vox::model([width, depth, height].map(i32::from), &Vec::from_iter(cells))
    };
    vox::file(&[
        solid([2, 2, 2]),
        solid([6, 2, 2]),
        solid([2, 2, 6]),
        vox::transform(0, 1, -1, &[], &[&[]]),
        vox::group(1, &[], &[2, 4, 10]),
        vox::transform(2, 3, -1, &[("_name", "body")], &[&[]]),
        vox::shape(3, &[], &[(0, 0)]),
        vox::transform(4, 5, -1, &[("_name", "jib")], &[&[("_t", "10 0 4")]]),
        vox::group(5, &[], &[6, 8]),
        vox::transform(6, 7, -1, &[("_name", "arm")], &[&[("_t", "2 0 0")]]),
        vox::shape(7, &[], &[(0, 1)]),
        vox::transform(8, 3, -1, &[("_name", "spare"), ("_hidden", "1")], &[&[("_t", "8 0 0")]]),
        vox::transform(10, 11, -1, &[("_name", "lift")], &[&[("_t", "30 0 0")], &[("_f", "3"), ("_t", "30 0 3")]]),
        vox::shape(11, &[], &[(0, 0), (2, 2)]),
    ])
}

/// An app whose frames last as long as those of an animation.
fn app_with_crane() -> (App, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("crane.vox"), crane()).unwrap();
    let file_path = folder.path().display().to_string();
    let mut app = server_with(AssetPlugin { file_path, watch_for_changes_override: Some(false), ..default() });
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(100)));
    (app, folder)
}

fn load(app: &mut App, path: &'static str) -> Handle<VoxelModel> {
    let handle = app.world().load_asset(path);
    while !app.world().resource::<AssetServer>().is_loaded_with_dependencies(&handle) {
        assert!(!app.world().resource::<AssetServer>().load_state(&handle).is_failed());
        app.update();
    }
    handle
}

fn spawn_scene(app: &mut App) -> Entity {
    let scene = VoxelScene(load(app, "crane.vox"));
    let mut scene = app.world_mut().spawn(scene);
    let scene = scene.observe(|ready: On<VoxelSceneReady>, mut commands: Commands| {
        commands.entity(ready.entity).insert(Name::new(format!("{} frames", ready.frame_count)));
    });
    let scene = scene.id();
    app.update();
    scene
}

fn named(app: &mut App, name: &str) -> Entity {
    let mut names = app.world_mut().query::<(Entity, &Name)>();
    names.iter(app.world()).find(|(_, own)| own.as_str() == name).unwrap_or_else(|| panic!("none is {name}")).0
}

fn skyline(app: &mut App) -> Vec<Option<f32>> {
    (-4..36).map(|x| height_at(app, x as f32 + 0.5)).collect()
}

#[test]
fn a_file_spawns_as_named_parts_that_stand_where_its_flattened_voxels_do_and_turn_about_their_pivots() {
    let (app, _folder) = &mut app_with_crane();
    let flat = VoxelObject(load(app, "crane.vox"));
    let flat = app.world_mut().spawn(flat).id();
    app.update();
    let truth = skyline(app);
    assert_eq!(truth.iter().flatten().count(), 10);
    app.world_mut().despawn(flat);

    let scene = spawn_scene(app);
    assert_eq!((skyline(app), named(app, "4 frames")), (truth, scene));
    let [jib, arm, spare] = ["jib", "arm", "spare"].map(|name| named(app, name));
    assert_eq!(app.world().get::<ChildOf>(arm), Some(&ChildOf(jib)));
    assert_eq!(hit_at(app, 14.5).map(|hit| hit.entity), Some(arm));

    // The arm reached from 1 before the jib's pivot to 5 past it.
    app.world_mut().get_mut::<Transform>(jib).unwrap().rotate_z(std::f32::consts::FRAC_PI_2);
    app.update();
    assert_eq!([0.5, 9.5, 14.5].map(|x| height_at(app, x)), [Some(1.0), Some(9.0), None]);
    app.world_mut().entity_mut(spare).insert(Visibility::Inherited);
    app.update();
    assert_eq!(height_at(app, 9.5), Some(13.0));

    app.world_mut().entity_mut(scene).remove::<VoxelScene>();
    app.update();
    assert_eq!(skyline(app).iter().flatten().count(), 0);
}

#[test]
fn a_label_loads_one_part_or_group_about_its_own_pivot() {
    let (app, _folder) = &mut app_with_crane();
    for (path, first) in [("crane.vox#arm", -3), ("crane.vox#jib", -1)] {
        let part = VoxelObject(load(app, path));
        let part = app.world_mut().spawn(part).id();
        app.update();
        assert_eq!(skyline(app), Vec::from_iter((-4..36).map(|x| (first..first + 6).contains(&x).then_some(1.0))));
        app.world_mut().despawn(part);
    }
}

#[test]
fn an_animation_plays_loops_pauses_and_ends() {
    let (app, _folder) = &mut app_with_crane();
    let scene = spawn_scene(app);
    let mut play = |change: fn(&mut VoxelAnimation)| {
        let mut animation = VoxelAnimation::default();
        animation.frame = 0.5;
        change(&mut animation);
        app.world_mut().entity_mut(scene).insert(animation);
        [(); 5].map(|()| {
            app.update();
            height_at(app, 30.5).unwrap()
        })
    };
    assert_eq!(play(|_| {}), [2.0, 5.0, 6.0, 1.0, 2.0]);
    assert_eq!(play(|it| (it.frame, it.is_playing) = (2.0, false)), [5.0; 5]);
    assert_eq!(play(|it| it.is_looping = false), [2.0, 5.0, 6.0, 6.0, 6.0]);
    assert_eq!(play(|it| it.frames_per_second = -10.0), [6.0, 5.0, 2.0, 1.0, 6.0]);
}
