//! Avian's bodies on voxels.

use std::time::Duration;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use voxcast::bevy::{VoxelCollider, VoxelModel, VoxelPhysicsPlugin};
use voxcast::{CellBox, Grid, Voxel};

use crate::collision::{built_in, spawn_grid};
use crate::server::server;
use crate::stage::{GREY, block};

/// An app with a floor that is two cells thick, and has its top at zero.
fn app_with_floor() -> (App, Handle<VoxelModel>) {
    let mut app = server();
    app.add_plugins((PhysicsPlugins::default(), VoxelPhysicsPlugin::default()));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(1.0 / 64.0))).finish();
    let mut grid = Grid::new();
    grid.fill(CellBox::new([-200, -2, -200], [199, -1, 199]), Voxel::color(GREY)).unwrap();
    let (floor, model) = spawn_grid(&mut app, grid, default());
    app.world_mut().entity_mut(floor).insert((RigidBody::Static, VoxelCollider));
    (app, model)
}

fn edit(app: &mut App, model: &Handle<VoxelModel>, cells: CellBox, voxel: Voxel) {
    app.world_mut().resource_mut::<Assets<VoxelModel>>().get_mut(model).unwrap().fill(cells, voxel).unwrap();
}

#[track_caller]
fn assert_comes_to_rest(app: &mut App, body: Entity, height: f32) {
    let is_asleep = |app: &mut App| {
        app.update();
        app.world().entity(body).contains::<Sleeping>()
    };
    (0..4).for_each(|_| app.update());
    let has_slept = (0..400).any(|_| is_asleep(app));
    let position = app.world().get::<Transform>(body).unwrap().translation;
    assert!(has_slept && (position.y - height).abs() < 0.03, "it is at {position}, and asleep: {has_slept}");
}

#[test]
fn a_body_rests_on_voxels_and_falls_when_they_are_dug_away() {
    let (app, floor) = &mut app_with_floor();
    let place = Transform::from_xyz(0.0, 3.0, 0.0);
    let body = app.world_mut().spawn((RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0), place)).id();
    assert_comes_to_rest(app, body, 0.5);
    // It stands on the corner of four chunks, out of 676.
    assert_eq!(app.world_mut().query::<&Collider>().iter(app.world()).count(), 1 + 4);

    let layer = |y| CellBox::new([-2, y, -2], [1, y, 1]);
    edit(app, floor, layer(-1), built_in(app, "core:plank_slab"));
    assert_comes_to_rest(app, body, 0.0);
    edit(app, floor, layer(-1), built_in(app, "core:water"));
    assert_comes_to_rest(app, body, -0.5);
    edit(app, floor, layer(-2), Voxel::EMPTY);
    (0..96).for_each(|_| app.update());
    assert!(app.world().get::<Transform>(body).unwrap().translation.y < -8.0);
}

#[test]
fn a_scaled_and_mirrored_piece_of_voxels_lands_on_its_own_underside() {
    let (app, _) = &mut app_with_floor();
    let mut piece = block(ivec3(4, 1, 4), Voxel::color(GREY));
    piece.fill(CellBox::new([-4, 1, -4], [3, 2, 3]), Voxel::color(GREY)).unwrap();
    let (upside_down, _) = spawn_grid(app, piece, Transform::from_scale(vec3(0.3, -0.3, 0.3)));
    let tilted = Transform::from_xyz(40.0, 4.0, 40.0).with_rotation(Quat::from_rotation_x(0.3));
    let body = app.world_mut().spawn((RigidBody::Dynamic, tilted, Visibility::default())).id();
    app.world_mut().entity_mut(upside_down).insert((VoxelCollider, ChildOf(body)));
    assert_comes_to_rest(app, body, 0.9);
    assert!((app.world().get::<ComputedMass>(body).unwrap().value() - 2.4 * 1.2 * 2.4).abs() < 1e-3);
}
