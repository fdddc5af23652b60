//! Messages about chunks, and a server's stream.

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use voxcast::Voxel;
use voxcast::bevy::{ChunkCause, ChunksChanged, VoxelObject, VoxelStream, Voxels};
use voxcast::stream::Streamer;

use crate::saves::{settings, settle, spawn_world};
use crate::server::{dig_at, height_at, server};
use crate::streaming::Floor;

#[derive(Resource, Default)]
struct Heard(Vec<(ChunkCause, IVec3)>);

fn listen(mut messages: MessageReader<ChunksChanged>, mut heard: ResMut<Heard>) {
    heard.0.extend(messages.read().flat_map(|it| it.positions.iter().map(|&position| (it.cause, position))));
}

#[test]
fn messages_tell_streaming_from_edits() {
    use ChunkCause::{Edited, Loaded, Unloaded};
    let app = &mut server();
    app.init_resource::<Heard>().add_systems(Last, listen);
    let causes = |app: &mut App, positions: [IVec3; 2]| {
        let heard = std::mem::take(&mut app.world_mut().resource_mut::<Heard>().0);
        positions.map(|position| Vec::from_iter(heard.iter().filter(|it| it.1 == position).map(|it| it.0)))
    };
    let (home, away) = (ivec3(0, -1, 0), ivec3(100, -1, 0));
    let world = spawn_world(app, Streamer::new(Floor, settings()), default());
    assert_eq!(causes(app, [home, away]), [vec![Loaded], vec![]]);

    dig_at(app, 0.5);
    let model = app.world().get::<VoxelObject>(world).unwrap().id();
    let dig_unloaded = move |mut voxels: Voxels| voxels.edit(model, |grid| grid.set([1600, -1, 0], Voxel::EMPTY));
    app.world_mut().run_system_once(dig_unloaded).unwrap();
    app.update();
    assert_eq!(causes(app, [home, away]), [vec![Edited], vec![Edited]]);

    let viewer = app.world().get::<VoxelStream>(world).unwrap().viewer;
    app.world_mut().entity_mut(viewer).insert(Transform::from_xyz(1600.0, 0.0, 0.0));
    settle(app, world);
    assert_eq!(causes(app, [home, away]), [vec![Unloaded], vec![Loaded]]);
    assert_eq!([1600.5, 1601.5].map(|x| height_at(app, x)), [Some(-1.0), Some(0.0)]);
}

#[test]
fn a_server_keeps_the_ground_under_every_player() {
    let app = &mut server();
    let world = spawn_world(app, Streamer::new(Floor, settings()), default());
    let player = app.world_mut().spawn(Transform::from_xyz(9000.0, 0.0, 0.0)).id();
    app.world_mut().get_mut::<VoxelStream>(world).unwrap().other_viewers.push(player);
    let ground = |app: &mut App| {
        settle(app, world);
        [0.5, 4000.5, 9000.5].map(|x| height_at(app, x).is_some())
    };
    assert_eq!(ground(app), [true, false, true]);
    app.world_mut().despawn(player);
    assert_eq!(ground(app), [true, false, false]);
}
