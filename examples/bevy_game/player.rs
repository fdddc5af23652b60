//! A first-person player, who is a box that is swept among the voxels.

use std::f32::consts::FRAC_PI_2;

use bevy::anti_alias::taa::TemporalAntiAliasing;
use bevy::camera::Hdr;
use bevy::input::common_conditions::input_just_pressed;
use bevy::input::mouse::AccumulatedMouseMotion;
use bevy::math::bounding::Aabb3d;
use bevy::prelude::*;
use bevy::window::{CursorGrabMode, CursorOptions};
use voxcast::bevy::{LiveLight, Voxels};

use crate::world::VIEW_DISTANCE;

const HALF_SIZE: Vec3 = vec3(0.3, 0.9, 0.3);
const EYE_HEIGHT: f32 = 1.62;
const STEP_HEIGHT: f32 = 0.6;
const SPEED: f32 = 5.0;
const JUMP_SPEED: f32 = 8.0;
const GRAVITY: f32 = 25.0;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, ((look, walk).chain(), switch_torch.run_if(input_just_pressed(KeyCode::KeyT))))
        // After `Update`, so that the click that grabs the cursor does not dig.
        .add_systems(PostUpdate, grab_cursor);
}

/// It is on the camera, whose translation is the eye.
#[derive(Component, Default)]
pub struct Player {
    fall_speed: f32,
    is_grounded: bool,
}

#[derive(Component)]
struct Torch;

pub fn at(feet: Vec3) -> impl Bundle {
    let flame =
        PointLight { color: Color::srgb(1.0, 0.75, 0.45), intensity: 8e4, shadow_maps_enabled: true, ..default() };
    (
        Player::default(),
        Transform::from_translation(feet + Vec3::Y * EYE_HEIGHT).looking_to(vec3(-0.35, 0.08, -1.0), Vec3::Y),
        (Camera3d::default(), Hdr, Msaa::Off, TemporalAntiAliasing::default(), LiveLight::default()),
        Projection::Perspective(PerspectiveProjection { fov: 1.1, ..default() }),
        DistanceFog { falloff: FogFalloff::Linear { start: 120.0, end: VIEW_DISTANCE as f32 - 32.0 }, ..default() },
        children![(Torch, flame, Transform::from_xyz(0.2, -0.2, 0.0), Visibility::Hidden)],
    )
}

pub fn body(eye: &Transform) -> Aabb3d {
    Aabb3d::new(eye.translation + Vec3::Y * (HALF_SIZE.y - EYE_HEIGHT), HALF_SIZE)
}

/// Whether the game has the mouse.
pub fn is_playing(cursor: Single<&CursorOptions>) -> bool {
    !cursor.visible
}

fn grab_cursor(
    mut cursor: Single<&mut CursorOptions>,
    (keys, buttons): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>),
) {
    if keys.just_pressed(KeyCode::Escape) {
        (cursor.visible, cursor.grab_mode) = (true, CursorGrabMode::None);
    } else if cursor.visible && buttons.just_pressed(MouseButton::Left) {
        (cursor.visible, cursor.grab_mode) = (false, CursorGrabMode::Locked);
    }
}

fn look(
    mut eye: Single<&mut Transform, With<Player>>,
    cursor: Single<&CursorOptions>,
    mouse: Res<AccumulatedMouseMotion>,
) {
    if !cursor.visible && mouse.delta != Vec2::ZERO {
        let (yaw, pitch, _) = eye.rotation.to_euler(EulerRot::YXZ);
        let turned = vec2(yaw, pitch) - mouse.delta * 0.003;
        eye.rotation =
            Quat::from_euler(EulerRot::YXZ, turned.x, turned.y.clamp(0.01 - FRAC_PI_2, FRAC_PI_2 - 0.01), 0.0);
    }
}

fn walk(
    player: Single<(&mut Player, &mut Transform)>,
    voxels: Voxels,
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
) {
    let (mut player, mut eye) = player.into_inner();
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let (right, back) = (*eye.right(), eye.right().cross(Vec3::Y));
    let heading = right * axis(KeyCode::KeyA, KeyCode::KeyD) + back * axis(KeyCode::KeyW, KeyCode::KeyS);
    player.fall_speed += GRAVITY * time.delta_secs();
    if player.is_grounded && keys.pressed(KeyCode::Space) {
        player.fall_speed = -JUMP_SPEED;
    }
    let velocity = heading.normalize_or_zero() * SPEED - Vec3::Y * player.fall_speed;

    let swept = voxels.sweep(body(&eye), velocity * time.delta_secs(), STEP_HEIGHT);
    eye.translation += swept.motion();
    player.is_grounded = swept.is_grounded();
    player.fall_speed = -swept.slide(velocity).y;
}

fn switch_torch(mut torch: Single<&mut Visibility, With<Torch>>) {
    torch.toggle_inherited_hidden();
}
