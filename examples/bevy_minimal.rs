//! A `.vox` file beside a mesh: `cargo run --release --features bevy-examples --example bevy_minimal`

use bevy::prelude::*;
use voxcast::bevy::{VoxcastPlugin, VoxelObject};

fn main() {
    App::new().add_plugins((DefaultPlugins, VoxcastPlugin)).add_systems(Startup, setup).run();
}

fn setup(
    mut commands: Commands,
    assets: Res<AssetServer>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands.spawn((VoxelObject(assets.load("lighthouse.vox")), Transform::from_scale(Vec3::splat(0.1))));
    commands.spawn((
        Mesh3d(meshes.add(Cylinder::new(3.8, 0.3).mesh().resolution(96))),
        MeshMaterial3d(materials.add(Color::srgb(0.15, 0.45, 0.6))),
    ));
    commands.spawn((
        DirectionalLight { illuminance: 5000.0, shadow_maps_enabled: true, ..default() },
        Transform::from_xyz(-3.0, 6.0, 4.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    commands.spawn((
        Camera3d::default(),
        AmbientLight { brightness: 900.0, ..default() },
        Transform::from_xyz(4.0, 5.5, 10.5).looking_at(Vec3::Y * 2.2, Vec3::Y),
    ));
}
