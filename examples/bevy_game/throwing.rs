//! Balls, which are meshes, and blasts that cut pieces loose. Avian moves both.

use avian3d::prelude::*;
use bevy::input::common_conditions::input_just_pressed;
use bevy::prelude::*;
use voxcast::Shape;
use voxcast::bevy::{VoxelCollider, VoxelStream, Voxels};
use voxcast::world::Support;

use crate::player::Player;

const BALL_RADIUS: f32 = 0.3;
const BLAST_RADIUS: f64 = 2.6;
const FLASH_LUMENS: f32 = 2e7;

pub fn plugin(app: &mut App) {
    let (throw, blast) =
        (throw.run_if(input_just_pressed(KeyCode::KeyQ)), blast.run_if(input_just_pressed(KeyCode::KeyE)));
    app.add_systems(Update, (throw, blast, fade_flashes));
}

/// A piece that has broken off the world.
#[derive(Component)]
#[require(RigidBody::Dynamic, VoxelCollider)]
pub struct Debris;

#[derive(Component)]
struct Flash;

fn throw(mut commands: Commands, eye: Single<&Transform, With<Player>>, assets: Res<AssetServer>) {
    let paint = StandardMaterial { base_color: Color::srgb(0.9, 0.9, 0.85), perceptual_roughness: 0.6, ..default() };
    commands.spawn((
        (Mesh3d(assets.add(Sphere::new(BALL_RADIUS).into())), MeshMaterial3d(assets.add(paint))),
        (RigidBody::Dynamic, Collider::sphere(BALL_RADIUS), Restitution::new(0.6), AngularDamping(3.0)),
        (Transform::from_translation(eye.translation + *eye.forward()), LinearVelocity(eye.forward() * 7.0)),
    ));
}

fn blast(
    mut commands: Commands,
    mut voxels: Voxels,
    eye: Single<&Transform, With<Player>>,
    world: Single<Entity, With<VoxelStream>>,
) -> Result {
    let ray = Ray3d::new(eye.translation, eye.forward());
    let Some(hit) = voxels.cast_ray_where(ray, 60.0, |hit| hit.entity == *world) else { return Ok(()) };
    let crater = Shape::sphere(hit.point, BLAST_RADIUS);
    voxels.edit(hit.model, |grid| grid.carve(crater)).transpose()?;

    let edited = crater.bounds().ok_or("the blast has no size")?;
    for (piece, place) in voxels.break_off(hit.entity, hit.model, edited, Support::new().max_voxels(20_000)) {
        let outward = (place.translation - hit.point).normalize_or_zero();
        let (speed, spin) = (outward * 3.0, Vec3::Y.cross(*eye.forward()) * 0.8);
        commands.spawn((Debris, piece, place, LinearVelocity(speed), AngularVelocity(spin)));
    }
    let fire = PointLight { color: Color::srgb(1.0, 0.6, 0.25), intensity: FLASH_LUMENS, range: 30.0, ..default() };
    commands.spawn((Flash, fire, Transform::from_translation(hit.point)));
    Ok(())
}

fn fade_flashes(mut commands: Commands, mut flashes: Query<(Entity, &mut PointLight), With<Flash>>, time: Res<Time>) {
    for (flash, mut light) in &mut flashes {
        light.intensity.smooth_nudge(&0.0, 12.0, time.delta_secs());
        if light.intensity < FLASH_LUMENS / 1000.0 {
            commands.entity(flash).despawn();
        }
    }
}
