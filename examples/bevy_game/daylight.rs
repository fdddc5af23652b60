//! Day and night. One directional light is the sun and the moon in turn.

use std::f32::consts::TAU;

use bevy::light::CascadeShadowConfigBuilder;
use bevy::prelude::*;

const SECONDS_PER_HOUR: f32 = 20.0;
const NIGHT_SKY: LinearRgba = LinearRgba::rgb(0.012, 0.02, 0.055);
const DUSK_SKY: LinearRgba = LinearRgba::rgb(0.6, 0.36, 0.3);
const DAY_SKY: LinearRgba = LinearRgba::rgb(0.55, 0.9, 1.7);
const LOW_SUN: LinearRgba = LinearRgba::rgb(1.0, 0.45, 0.18);
const HIGH_SUN: LinearRgba = LinearRgba::rgb(1.0, 0.9, 0.75);
const MOON: LinearRgba = LinearRgba::rgb(0.55, 0.7, 1.0);

pub fn plugin(app: &mut App) {
    app.insert_resource(Hour(9.0)).add_systems(Startup, spawn_light).add_systems(Update, (pass_time, shine).chain());
}

#[derive(Resource)]
struct Hour(f32);

fn spawn_light(mut commands: Commands) {
    commands.spawn((
        DirectionalLight { shadow_maps_enabled: true, ..default() },
        CascadeShadowConfigBuilder { num_cascades: 2, maximum_distance: 60.0, ..default() }.build(),
    ));
}

fn pass_time(mut hour: ResMut<Hour>, keys: Res<ButtonInput<KeyCode>>, time: Res<Time>) {
    let skipped = if keys.just_pressed(KeyCode::KeyN) { 4.0 } else { 0.0 };
    hour.0 = (hour.0 + skipped + time.delta_secs() / SECONDS_PER_HOUR) % 24.0;
}

fn shine(
    hour: Res<Hour>,
    light: Single<(&mut DirectionalLight, &mut Transform)>,
    mut fog: Single<&mut DistanceFog>,
    (mut ambient, mut clear): (ResMut<GlobalAmbientLight>, ResMut<ClearColor>),
) {
    let (east, down) = (TAU * hour.0 / 24.0).sin_cos();
    let toward_sun = vec3(east, -0.8 * down, -0.6 * down);
    let ramp = |from: f32, to: f32| ((toward_sun.y - from) / (to - from)).clamp(0.0, 1.0);

    let (mut light, mut transform) = light.into_inner();
    let (toward_light, color, lux) = if toward_sun.y > 0.0 {
        (toward_sun, LOW_SUN.mix(&HIGH_SUN, ramp(0.05, 0.45)), 7000.0 * ramp(0.0, 0.15))
    } else {
        (-toward_sun, MOON, 300.0 * ramp(0.0, -0.2))
    };
    (light.color, light.illuminance) = (color.into(), lux);
    transform.look_to(-toward_light, Vec3::Y);

    let sky = NIGHT_SKY.mix(&DUSK_SKY, ramp(-0.2, 0.05)).mix(&DAY_SKY, ramp(0.05, 0.3));
    (clear.0, fog.color) = (sky.into(), sky.into());
    // Clouds and the ground make the light of the whole sky paler than its blue.
    (ambient.color, ambient.brightness) = (sky.mix(&LinearRgba::gray(sky.luminance()), 0.5).into(), 1800.0);
}
