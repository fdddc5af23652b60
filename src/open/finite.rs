//! Any file as a finite scene. These two calls are public as `formats::load` and `formats::read`.

use std::path::Path;

use glam::{IVec3, Vec3Swizzles};

use crate::formats::vxc::{Endless, World};
use crate::formats::{self, FormatError, LoadOptions, Loaded};
use crate::minecraft::MinecraftWorld;
use crate::terrain;
use crate::world::{CellBox, Grid, Transform};

/// A clip of an endless world gives its own cells up to this width, and otherwise cuts those round the camera.
const WIDEST_CLIP: u32 = 4096;

/// Reads the voxel file or the mesh at `path`. Errors name the file.
///
/// An endless save gives its edits and the land round its camera. [`open::file`](super::file) streams it instead.
pub fn load(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Loaded, FormatError> {
    formats::load_stored(path.as_ref(), options).map(|loaded| clip(make_finite(loaded, options), options))
}

/// Reads a voxel file from memory, as [`load`] does. A mesh then finds none of the files that it refers to.
pub fn read(bytes: &[u8], options: &LoadOptions) -> Result<Loaded, FormatError> {
    formats::read_stored(bytes, None, options).map(|loaded| clip(make_finite(loaded, options), options))
}

pub(super) fn clip(mut loaded: Loaded, options: &LoadOptions) -> Loaded {
    if let Some(cells) = options.clip.filter(|_| loaded.endless.is_none()) {
        loaded.scene.clip(cells);
        if loaded.scene.grids().all(|(_, grid)| grid.is_empty()) {
            loaded.warnings.push(format!("there are no voxels from {} to {}", cells.min(), cells.max()));
        }
    }
    loaded
}

fn make_finite(mut loaded: Loaded, options: &LoadOptions) -> Loaded {
    let Some(Endless { grid, cleared, eye }) = loaded.endless.clone() else { return loaded };
    let reach = terrain::BUILTIN_REACH;
    let center = (eye.as_ivec3() & !15).with_y(0).clamp(IVec3::MIN + reach, IVec3::MAX - reach);
    let round_camera = CellBox::new((center - reach).with_y(i32::MIN), (center + reach - 1).with_y(i32::MAX));

    let is_in_place = super::endless::placement(&loaded.scene, grid) == Transform::IDENTITY;
    let clipped = options.clip.filter(|cells| is_in_place && cells.size().xz().max_element() <= WIDEST_CLIP);

    let mut world = World::new(std::mem::take(&mut loaded.scene));
    (world.generator, world.endless) = (loaded.generator.clone(), loaded.endless.take());
    match unedited(&mut world, clipped.unwrap_or(round_camera), options, &mut loaded.warnings) {
        Ok(mut land) => {
            cleared.into_iter().for_each(|position| _ = land.remove_chunk(position));
            world.scene[grid].chunks().for_each(|(position, chunk)| _ = land.insert_chunk(position, chunk.clone()));
            world.scene[grid] = land;
            let side = 2 * reach;
            let warning = format!("this world is endless; the scene holds its edits and {side} × {side} cells of it");
            loaded.warnings.extend(clipped.is_none().then_some(warning));
        }
        Err(error) => {
            loaded.warnings.push(format!("this world is endless, and the scene holds only its edits: {error}"))
        }
    }
    Loaded { scene: world.scene, ..loaded }
}

/// Some cells of what an endless world was edited over.
fn unedited(
    world: &mut World,
    cells: CellBox,
    options: &LoadOptions,
    warnings: &mut Vec<String>,
) -> Result<Grid, Box<dyn std::error::Error>> {
    let Some(source) = MinecraftWorld::under(world, options)? else { return Ok(terrain::cells_for(world, cells)?) };
    let (grid, more) = source.cells_for(world, cells)?;
    warnings.extend(Vec::from(more));
    Ok(grid)
}
