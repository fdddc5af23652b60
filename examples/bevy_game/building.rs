//! Digging, building and opening doors, at the crosshair.

use bevy::prelude::*;
use voxcast::Voxel;
use voxcast::bevy::{VoxelPalette, Voxels};

use crate::homestead::Door;
use crate::hud::Status;
use crate::player::{self, Player};

const REACH: f32 = 6.0;
const BLOCKS: [(KeyCode, &str); 5] = [
    (KeyCode::Digit1, "core:bricks"),
    (KeyCode::Digit2, "core:plank_stairs"),
    (KeyCode::Digit3, "core:glass"),
    (KeyCode::Digit4, "core:torch"),
    (KeyCode::Digit5, "core:lamp"),
];

pub fn plugin(app: &mut App) {
    app.insert_resource(Held(BLOCKS[0].1)).add_systems(Update, (choose_block, use_hands.run_if(player::is_playing)));
}

/// The id of the block that a right click builds.
#[derive(Resource)]
struct Held(&'static str);

fn choose_block(keys: Res<ButtonInput<KeyCode>>, mut held: ResMut<Held>, mut status: Single<&mut Text, With<Status>>) {
    if let Some(&(_, id)) = BLOCKS.iter().find(|(key, _)| keys.just_pressed(*key)) {
        held.0 = id;
        status.0 = format!("Holding {id}");
    }
}

fn use_hands(
    mut voxels: Voxels,
    eye: Single<&Transform, With<Player>>,
    mut objects: Query<(&GlobalTransform, Option<&mut Door>)>,
    (held, palette, buttons): (Res<Held>, Res<VoxelPalette>, Res<ButtonInput<MouseButton>>),
    mut gizmos: Gizmos,
) -> Result {
    let (ray, water) = (Ray3d::new(eye.translation, eye.forward()), Voxel::named(&palette, "core:water"));
    let Some(hit) = voxels.cast_ray_where(ray, REACH, |hit| Some(hit.voxel) != water) else { return Ok(()) };
    let (place, door) = objects.get_mut(hit.entity)?;
    if let Some(mut door) = door {
        door.is_open ^= buttons.any_just_pressed([MouseButton::Left, MouseButton::Right]);
        return Ok(());
    }
    let outline = Transform::from_translation(hit.cell.as_vec3() + 0.5).with_scale(Vec3::splat(1.01));
    gizmos.cube(*place * outline, Color::BLACK);

    if buttons.just_pressed(MouseButton::Left) {
        voxels.edit(hit.model, |grid| grid.set(hit.cell, Voxel::EMPTY));
    } else if buttons.just_pressed(MouseButton::Right) {
        let facing = Voxel::named(&palette, &format!("{}[facing={}]", held.0, compass_point(*eye.forward())));
        let block = facing.or(Voxel::named(&palette, held.0)).ok_or("the palette lacks the block")?;
        let cell = hit.cell + hit.face.normal();
        let before = voxels.models.get(hit.model).map_or(Voxel::EMPTY, |model| model.get(cell));
        voxels.edit(hit.model, |grid| grid.set(cell, block));
        // Nobody wants to be built in.
        if block.is_solid(&palette) && voxels.overlapping(player::body(&eye)).iter().any(|it| it.cell == cell) {
            voxels.edit(hit.model, |grid| grid.set(cell, before));
        }
    }
    Ok(())
}

fn compass_point(direction: Vec3) -> &'static str {
    match (direction.x.abs() > direction.z.abs(), direction.x > 0.0, direction.z > 0.0) {
        (true, true, _) => "east",
        (true, false, _) => "west",
        (false, _, true) => "south",
        (false, _, false) => "north",
    }
}
