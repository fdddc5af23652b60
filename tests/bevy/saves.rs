//! What a snapshot of an endless world holds.

use bevy::camera::visibility::RenderLayers;
use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use voxcast::bevy::{PlacedVoxels, VoxelModel, VoxelObject, VoxelPalette, VoxelStream};
use voxcast::formats::vxc;
use voxcast::stream::{Settings, Streamer};
use voxcast::{Grid, Material, Palette, Voxel};

use crate::server::{dig_at, height_at, hit_at, server};
use crate::stage::{RED, block};
use crate::streaming::Floor;

pub fn settings() -> Settings {
    Settings::new().view_distance(64).threads(1)
}

fn empty_object(app: &mut App) -> VoxelObject {
    VoxelObject(app.world_mut().add_asset(Grid::new()))
}

/// Runs frames until the stream has all of its view.
pub fn settle(app: &mut App, world: Entity) {
    app.update();
    while !app.world().get::<VoxelStream>(world).unwrap().status().is_settled {
        app.update();
    }
}

pub fn spawn_world(app: &mut App, streamer: Streamer, transform: Transform) -> Entity {
    let viewer = app.world_mut().spawn(Transform::IDENTITY).id();
    let object = empty_object(app);
    let world = app.world_mut().spawn((object, VoxelStream::new(streamer, viewer), transform)).id();
    settle(app, world);
    world
}

/// A snapshot with every voxel object in it.
fn snapshot(app: &mut App, world: Entity) -> vxc::World {
    let system = move |placed: PlacedVoxels,
                       mut models: ResMut<Assets<VoxelModel>>,
                       palette: Res<VoxelPalette>,
                       stream: Single<&VoxelStream>,
                       objects: Query<Entity, With<VoxelObject>>| {
        placed.snapshot(&mut models, &palette, (world, &stream), objects).unwrap()
    };
    app.world_mut().run_system_once(system).unwrap()
}

fn saved_chunks(app: &mut App, world: Entity) -> usize {
    snapshot(app, world).scene.grids().map(|(_, grid)| grid.chunk_count()).sum()
}

#[test]
fn a_new_model_keeps_the_streams_edits_and_a_new_stream_starts_afresh() {
    let app = &mut server();
    let world = spawn_world(app, Streamer::new(Floor, settings()), default());
    dig_at(app, 0.5);
    app.update();

    let object = empty_object(app);
    app.world_mut().entity_mut(world).insert(object);
    settle(app, world);
    assert_eq!(([0.5, 20.5].map(|x| height_at(app, x)), saved_chunks(app, world)), ([Some(-1.0), Some(0.0)], 1));

    let viewer = app.world().get::<VoxelStream>(world).unwrap().viewer;
    app.world_mut().entity_mut(world).insert(VoxelStream::new(Streamer::new(Floor, settings()), viewer));
    assert_eq!(saved_chunks(app, world), 0);
    settle(app, world);
    assert_eq!(([0.5, 20.5].map(|x| height_at(app, x)), saved_chunks(app, world)), ([Some(0.0); 2], 0));
}

#[test]
fn other_objects_are_saved_and_restored_with_the_world() {
    let moved =
        Transform::from_xyz(3.0, -2.0, 1.0).with_rotation(Quat::from_rotation_y(0.7)).with_scale(Vec3::splat(2.0));
    let lamp = Material::emissive(RED, 2.0);
    let app = &mut server();
    let world = spawn_world(app, Streamer::new(Floor, settings()), moved);
    let voxel = Voxel::with_material(&mut app.world_mut().resource_mut::<VoxelPalette>(), lamp);
    let cube = VoxelObject(app.world_mut().add_asset(block(IVec3::splat(2), voxel)));
    let small = Transform::from_xyz(10.0, 5.0, 0.0).with_scale(Vec3::splat(0.5));
    app.world_mut().spawn((cube.clone(), small, RenderLayers::layer(3)));
    app.world_mut().spawn((cube.clone(), Transform::from_xyz(20.0, 8.0, 0.0)));
    app.world_mut().spawn((cube, Transform::from_xyz(30.0, 8.0, 0.0), Visibility::Hidden));
    app.update();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.vxc");
    snapshot(app, world).save(&path).unwrap();

    let app = &mut server();
    let resumed = Streamer::resume(vxc::load(&path, Palette::builtin()).unwrap(), Floor, settings()).unwrap();
    **app.world_mut().resource_mut::<VoxelPalette>() = resumed.scene.palette().clone();
    let objects = VoxelObject::restore(&resumed, &mut app.world_mut().resource_mut());
    assert!(objects.len() == 3 && objects.iter().all(|(object, ..)| *object == objects[0].0));
    let world = spawn_world(app, resumed.streamer, moved);
    for object in objects {
        app.world_mut().spawn((object, ChildOf(world)));
    }
    app.update();
    assert_eq!([10.5, 11.5, 21.5, 30.5].map(|x| height_at(app, x)), [6.0, -2.0, 10.0, -2.0].map(Some));
    let hit = hit_at(app, 10.5).unwrap();
    assert_eq!(app.world().get(hit.entity), Some(&RenderLayers::layer(3)));
    assert_eq!(hit.voxel, Voxel::with_material(&mut app.world_mut().resource_mut::<VoxelPalette>(), lamp));
}
