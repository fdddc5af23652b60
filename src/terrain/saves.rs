//! Terrain and saved worlds.

use super::Terrain;
use crate::formats::vxc::World;
use crate::stream::{ResumeError, Resumed, Settings, Streamer};
use crate::world::{CellBox, Grid};

/// The terrain of a save's seed. Whether the save was made by this generator at all is still to be checked.
fn terrain_for(world: &mut World) -> Terrain {
    Terrain::new(world.generator.as_ref().map_or(0, |generator| generator.seed), world.scene.palette_mut())
}

/// Goes on with an endless world that was saved over [`Terrain`].
pub fn resume(mut world: World, settings: Settings) -> Result<Resumed, ResumeError> {
    let terrain = terrain_for(&mut world);
    Streamer::resume(world, terrain, settings)
}

/// Some cells of the terrain that an endless world was edited over.
pub(crate) fn cells_for(world: &mut World, cells: CellBox) -> Result<Grid, ResumeError> {
    let terrain = terrain_for(world);
    world.endless_over(&terrain).map(|_| terrain.generate(cells))
}
