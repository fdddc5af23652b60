//! The endless world, and saving it.

use std::path::Path;

use avian3d::prelude::RigidBody;
use bevy::input::common_conditions::input_just_pressed;
use bevy::prelude::*;
use voxcast::bevy::{PlacedVoxels, VoxelCollider, VoxelModel, VoxelObject, VoxelPalette, VoxelStream};
use voxcast::formats::vxc;
use voxcast::stream::{Settings, Streamer};
use voxcast::terrain::{self, BUILTIN_SEED, Terrain};
use voxcast::{Grid, Palette};

use crate::throwing::Debris;
use crate::{homestead, hud, player};

pub const VIEW_DISTANCE: u32 = 512;
const SAVE: &str = "bevy_game.vxc";

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, open).add_systems(Update, save.run_if(input_just_pressed(KeyCode::F5)));
}

fn open(mut commands: Commands, mut palette: ResMut<VoxelPalette>, mut models: ResMut<Assets<VoxelModel>>) -> Result {
    let (terrain, settings) = (Terrain::new(BUILTIN_SEED, &mut palette), Settings::new().view_distance(VIEW_DISTANCE));
    let (site, mut grid) = (homestead::site(&terrain), Grid::new());
    let start = site.as_vec3() + homestead::START;

    // The first view is loaded at once. From then on chunks arrive in the background.
    let streamer = if Path::new(SAVE).exists() {
        let mut resumed = terrain::resume(vxc::load(SAVE, Palette::clone(&palette))?, settings)?;
        **palette = resumed.scene.palette().clone();
        commands.spawn_batch(VoxelObject::restore(&resumed, &mut models).into_iter().map(|object| (object, Debris)));
        resumed.streamer.load(&mut grid, start);
        resumed.streamer
    } else {
        let mut streamer = Streamer::new(terrain, settings);
        streamer.load(&mut grid, start);
        homestead::build(&mut grid, &palette, site)?;
        streamer
    };
    let stream = VoxelStream::new(streamer, commands.spawn(player::at(start)).id());
    commands.spawn((VoxelObject(models.add(grid)), stream, RigidBody::Static, VoxelCollider));
    commands.spawn(homestead::door(&mut models, site)?);
    Ok(())
}

fn save(
    placed: PlacedVoxels,
    mut models: ResMut<Assets<VoxelModel>>,
    palette: Res<VoxelPalette>,
    world: Single<(Entity, &VoxelStream)>,
    debris: Query<Entity, With<Debris>>,
    mut status: Single<&mut Text, With<hud::Status>>,
) {
    let Some(snapshot) = placed.snapshot(&mut models, &palette, *world, debris) else { return };
    status.0 = snapshot.save(SAVE).map_or_else(|error| error.to_string(), |_| format!("Saved {SAVE}"));
}
