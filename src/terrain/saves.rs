//! Terrain and saved worlds.

use glam::IVec3;

use super::Terrain;
use super::builtin::BUILTIN_REACH;
use crate::formats::vxc::{Endless, World};
use crate::stream::{ResumeError, Resumed, Settings, Streamer};
use crate::world::CellBox;

/// The terrain of a save's seed. Whether the save was made by this generator at all is still to be checked.
fn terrain_for(world: &mut World) -> Terrain {
    Terrain::new(world.generator.as_ref().map_or(0, |generator| generator.seed), world.scene.palette_mut())
}

/// Goes on with an endless world that was saved over [`Terrain`].
pub fn resume(mut world: World, settings: Settings) -> Result<Resumed, ResumeError> {
    let terrain = terrain_for(&mut world);
    Streamer::resume(world, terrain, settings)
}

/// Fills in the terrain round the saved camera of an endless world, and returns the side of that square in cells.
pub(crate) fn surround_edits(world: &mut World) -> Result<i32, ResumeError> {
    let terrain = terrain_for(world);
    let Endless { grid, cleared, eye } = world.endless_over(&terrain)?.clone();
    let center = (eye.as_ivec3() & !15).with_y(0).clamp(IVec3::MIN + BUILTIN_REACH, IVec3::MAX - BUILTIN_REACH);
    let mut surroundings = terrain.generate(CellBox::new(center - BUILTIN_REACH, center + (BUILTIN_REACH - 1)));
    for position in cleared {
        surroundings.remove_chunk(position);
    }
    for (position, chunk) in world.scene[grid].chunks() {
        surroundings.insert_chunk(position, chunk.clone());
    }
    world.scene[grid] = surroundings;
    Ok(2 * BUILTIN_REACH)
}
