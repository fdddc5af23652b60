//! Dig and build in an endless world, among meshes and moving voxel objects:
//! `cargo run --release --features bevy-examples --example bevy_game`

use std::f32::consts::{FRAC_PI_2, TAU};

use bevy::anti_alias::taa::TemporalAntiAliasing;
use bevy::camera::Hdr;
use bevy::input::mouse::AccumulatedMouseMotion;
use bevy::light::{CascadeShadowConfigBuilder, DirectionalLightShadowMap};
use bevy::prelude::*;
use voxcast::bevy::{LiveLight, VoxcastPlugin, VoxelModel, VoxelObject, VoxelPalette, VoxelStream, Voxels};
use voxcast::stream::{Settings, Streamer};
use voxcast::terrain::{BUILTIN_SEED, Terrain};
use voxcast::{CellBox, Grid, Voxel};

const SKY: Color = Color::linear_rgb(0.55, 0.9, 1.7);
const VIEW_DISTANCE: u32 = 768;
const BLOCKS: [(KeyCode, &str); 4] = [
    (KeyCode::Digit1, "core:bricks"),
    (KeyCode::Digit2, "core:planks"),
    (KeyCode::Digit3, "core:glass"),
    (KeyCode::Digit4, "core:lamp"),
];

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, VoxcastPlugin))
        .insert_resource(ClearColor(SKY))
        .insert_resource(GlobalAmbientLight { color: Color::srgb(0.8, 0.88, 1.0), brightness: 2200.0, ..default() })
        .insert_resource(DirectionalLightShadowMap { size: 1024 })
        .insert_resource(Held(BLOCKS[0].1))
        .add_systems(Startup, setup)
        .add_systems(Update, (fly, circle, choose_block, dig_and_build, throw, bounce))
        .run();
}

/// The id of the block that a click builds.
#[derive(Resource)]
struct Held(&'static str);

/// Drifts round a point.
#[derive(Component)]
struct Circling {
    center: Vec3,
    phase: f32,
}

#[derive(Component)]
struct Ball {
    velocity: Vec3,
}

/// The mesh and material that all balls share.
#[derive(Resource)]
struct BallLook(Mesh3d, MeshMaterial3d<StandardMaterial>);

const BALL_RADIUS: f32 = 0.7;

fn setup(
    mut commands: Commands,
    mut palette: ResMut<VoxelPalette>,
    mut models: ResMut<Assets<VoxelModel>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) -> Result {
    let terrain = Terrain::new(BUILTIN_SEED, &mut palette);
    // The viewpoint is over a bay, and the game starts on its left shore.
    let view = terrain.viewpoint();
    let ahead = (view.target - view.eye).as_vec3().with_y(0.0).normalize();
    let right = ahead.cross(Vec3::Y);
    let shore = view.eye.as_vec3() + ahead * 55.0 - right * 55.0;
    let eye = shore.with_y(terrain.ground_level(shore.x as i32, shore.z as i32).max(Terrain::SEA_LEVEL) as f32 + 10.0);
    let center = eye + ahead * 55.0 + right * 25.0 + Vec3::Y * 2.0;

    let camera = commands.spawn((
        (Camera3d::default(), Hdr, Msaa::Off, TemporalAntiAliasing::default(), LiveLight::default()),
        Projection::Perspective(PerspectiveProjection { fov: 1.0, ..default() }),
        DistanceFog {
            color: SKY,
            falloff: FogFalloff::Linear { start: 150.0, end: VIEW_DISTANCE as f32 - 32.0 },
            ..default()
        },
        Transform::from_translation(eye).looking_to(ahead + right * 0.2 - Vec3::Y * 0.15, Vec3::Y),
    ));
    // The first view is loaded at once. From then on chunks arrive in the background.
    let (mut streamer, mut world) = (Streamer::new(terrain, Settings::new().view_distance(VIEW_DISTANCE)), Grid::new());
    streamer.load(&mut world, eye);
    let stream = VoxelStream::new(streamer, camera.id());
    commands.spawn((VoxelObject(models.add(world)), stream));

    let balloon = models.add(balloon(&palette)?);
    for phase in [0.0, TAU / 3.0, 2.0 * TAU / 3.0] {
        let size = Transform::from_scale(Vec3::splat(0.4));
        commands.spawn((VoxelObject(balloon.clone()), size, Circling { center, phase }));
    }
    let paint = StandardMaterial { base_color: Color::srgb(1.0, 0.5, 0.1), perceptual_roughness: 0.3, ..default() };
    commands.insert_resource(BallLook(meshes.add(Sphere::new(BALL_RADIUS)).into(), materials.add(paint).into()));

    commands.spawn((
        DirectionalLight {
            color: Color::srgb(1.0, 0.95, 0.86),
            illuminance: 7000.0,
            shadow_maps_enabled: true,
            ..default()
        },
        CascadeShadowConfigBuilder { num_cascades: 2, first_cascade_far_bound: 25.0, ..default() }.build(),
        Transform::default().looking_to(ahead * 0.5 + right * 0.7 - Vec3::Y, Vec3::Y),
    ));
    commands.spawn((
        Text::new("WASD, Q, E: fly   Right drag: look   Space: throw\nClick: dig   Shift-click: build   1-4: block"),
        TextFont::from_font_size(14.0),
        BackgroundColor(Color::BLACK.with_alpha(0.6)),
        Node { position_type: PositionType::Absolute, bottom: px(0), padding: px(8).all(), ..default() },
    ));
    Ok(())
}

/// A striped envelope over a basket.
fn balloon(palette: &VoxelPalette) -> Result<Grid> {
    let stripe = |cell: IVec3| {
        let point = cell.as_vec3() + 0.5;
        let radius = if point.y > 18.0 {
            (81.0 - (point.y - 18.0).powi(2)).sqrt()
        } else {
            9.0 - (18.0 - point.y).powi(2) / 21.0
        };
        let is_red = (point.xz().to_angle() / TAU * 12.0).rem_euclid(2.0) < 1.0;
        let color = if is_red { [205, 50, 45] } else { [245, 235, 210] };
        (point.xz().length() < radius).then_some((cell, Voxel::color(color)))
    };
    let mut grid: Grid = CellBox::new([-9, 6, -9], [8, 26, 8]).cells().filter_map(stripe).collect();
    let planks = Voxel::named(palette, "core:planks").ok_or("the palette has no planks")?;
    grid.fill(CellBox::new([-2, 0, -2], [1, 2, 1]), planks)?;
    for [x, z] in [[-2, -2], [-2, 1], [1, -2], [1, 1]] {
        grid.fill(CellBox::new([x, 3, z], [x, 6, z]), Voxel::color([70, 55, 45]))?;
    }
    Ok(grid)
}

fn fly(
    mut camera: Single<&mut Transform, With<Camera3d>>,
    (keys, buttons): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>),
    mouse: Res<AccumulatedMouseMotion>,
    time: Res<Time>,
) {
    if buttons.pressed(MouseButton::Right) {
        let (yaw, pitch, _) = camera.rotation.to_euler(EulerRot::YXZ);
        let turned = vec2(yaw, pitch) - mouse.delta * 0.003;
        camera.rotation =
            Quat::from_euler(EulerRot::YXZ, turned.x, turned.y.clamp(0.01 - FRAC_PI_2, FRAC_PI_2 - 0.01), 0.0);
    }
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let along = camera.rotation * vec3(axis(KeyCode::KeyA, KeyCode::KeyD), 0.0, axis(KeyCode::KeyW, KeyCode::KeyS));
    camera.translation += (along + Vec3::Y * axis(KeyCode::KeyQ, KeyCode::KeyE)) * 25.0 * time.delta_secs();
}

fn circle(mut balloons: Query<(&mut Transform, &Circling)>, time: Res<Time>) {
    for (mut transform, Circling { center, phase }) in &mut balloons {
        let angle = phase + 0.1 * time.elapsed_secs();
        transform.rotation = Quat::from_rotation_y(angle);
        transform.translation = *center + transform.rotation * vec3(18.0, 3.0 * (2.0 * angle).sin(), 0.0);
    }
}

fn choose_block(keys: Res<ButtonInput<KeyCode>>, mut held: ResMut<Held>) {
    if let Some(&(_, id)) = BLOCKS.iter().find(|(key, _)| keys.just_pressed(*key)) {
        held.0 = id;
    }
}

/// Works on the balloons too, and since they share a model, on all of them at once.
fn dig_and_build(
    mut voxels: Voxels,
    (keys, buttons): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>),
    (held, palette): (Res<Held>, Res<VoxelPalette>),
    objects: Query<&GlobalTransform>,
    mut gizmos: Gizmos,
) -> Result {
    let Some(hit) = voxels.under_cursor() else { return Ok(()) };
    let outline = Transform::from_translation(hit.cell.as_vec3() + 0.5).with_scale(Vec3::splat(1.04));
    gizmos.cube(*objects.get(hit.entity)? * outline, Color::WHITE);
    if buttons.just_pressed(MouseButton::Left) {
        let (cell, voxel) = match Voxel::named(&palette, held.0) {
            Some(block) if keys.any_pressed([KeyCode::ShiftLeft, KeyCode::ShiftRight]) => {
                (hit.cell + hit.face.normal(), block)
            }
            _ => (hit.cell, Voxel::EMPTY),
        };
        voxels.edit(hit.model, |grid| grid.set(cell, voxel));
    }
    Ok(())
}

fn throw(
    mut commands: Commands,
    keys: Res<ButtonInput<KeyCode>>,
    camera: Single<&Transform, With<Camera3d>>,
    look: Res<BallLook>,
) {
    if keys.just_pressed(KeyCode::Space) {
        let start = Transform::from_translation(camera.translation + camera.forward() * 3.0);
        commands.spawn((Ball { velocity: camera.forward() * 12.0 }, look.0.clone(), look.1.clone(), start));
    }
}

/// Each ball looks ahead with a ray, and bounces off the voxel that it finds.
fn bounce(
    mut commands: Commands,
    mut balls: Query<(Entity, &mut Transform, &mut Ball)>,
    voxels: Voxels,
    time: Res<Time>,
) {
    for (entity, mut transform, mut ball) in &mut balls {
        ball.velocity.y -= 20.0 * time.delta_secs();
        let Ok((direction, step)) = Dir3::new_and_length(ball.velocity * time.delta_secs()) else { continue };
        match voxels.cast_ray_where(Ray3d::new(transform.translation, direction), step + BALL_RADIUS, |_| true) {
            Some(hit) => {
                transform.translation = hit.point + hit.normal * BALL_RADIUS;
                ball.velocity = ball.velocity.reflect(hit.normal) * 0.55;
            }
            None => transform.translation += direction * step,
        }
        if transform.translation.y < 0.0 {
            commands.entity(entity).despawn();
        }
    }
}
