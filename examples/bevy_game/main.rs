//! Walk, dig, build and blast in an endless world, by day and by night:
//! `cargo run --release --features bevy-examples --example bevy_game`

mod building;
mod daylight;
mod homestead;
mod hud;
mod player;
mod throwing;
mod world;

use avian3d::PhysicsPlugins;
use bevy::light::DirectionalLightShadowMap;
use bevy::prelude::*;
use voxcast::bevy::{VoxcastPlugin, VoxelPhysicsPlugin};

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, VoxcastPlugin, PhysicsPlugins::default(), VoxelPhysicsPlugin::default()))
        .add_plugins((world::plugin, homestead::plugin, daylight::plugin))
        .add_plugins((player::plugin, building::plugin, throwing::plugin, hud::plugin))
        .insert_resource(DirectionalLightShadowMap { size: 1024 })
        .run();
}
