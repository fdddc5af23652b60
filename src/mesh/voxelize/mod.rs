//! Triangles to voxels.
//!
//! A cell is solid if a triangle passes through it, so every ray that meets the mesh meets a voxel. The triangles are
//! sorted into chunks, and each chunk is then drawn on its own and packed at once.

mod bins;
mod fill;
mod paint;
mod placed;
mod triangle;

use glam::IVec3;
use rayon::prelude::*;

use self::paint::{Painted, Painter};
use self::placed::Placed;
use super::{MeshError, Model, Step};
use crate::blocks::{Material, Palette};
use crate::warnings::Warnings;
use crate::world::{Chunk, Grid, Voxel};

/// Chunks keep all their colours while that cannot take more memory than this.
const TRUE_COLOR_BYTES: usize = 1 << 29;
/// The most colours in a chunk otherwise. With the empty cell they fill a palette of 8 bits.
const FEW_COLORS: usize = 255;
/// The palette takes no more materials once it has this many blocks.
const MAX_BLOCKS: usize = 1 << 17;

/// How a mesh becomes voxels.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// Cells along the longest side, from 1 to 2¹⁴.
    pub resolution: u32,
    /// Whether what the surfaces enclose is filled.
    pub solid: bool,
}

/// The voxels of a model, with the low corner of their box at the origin. Their materials are added to `palette`.
pub fn voxelize(
    model: &Model,
    settings: Settings,
    palette: &mut Palette,
    warnings: &mut Warnings,
    step: Step,
) -> Result<Grid, MeshError> {
    let placed = Placed::new(model, settings.resolution)?;
    let bins = bins::sort_into_chunks(&placed)?;
    let is_large = bins.len().saturating_mul(Chunk::most_heap_bytes(Chunk::VOLUME)) > TRUE_COLOR_BYTES;
    let most_colors = if is_large && model.primitives.iter().any(|it| it.varies()) { FEW_COLORS } else { usize::MAX };
    let painter = Painter::new(&placed, palette, most_colors, settings.solid);

    let total = bins.len();
    let paint = |(position, triangles): (IVec3, Vec<u32>)| {
        step(total + 1);
        painter.paint(position, &triangles)
    };
    let mut chunks = bins.into_par_iter().map(paint).collect::<Result<Vec<_>, _>>()?;
    let error = chunks.iter().map(|painted| painted.color_error).max().unwrap_or(0);
    if error > 0 {
        warnings.add(format_args!(
            "to save memory each 16³ cells keep {FEW_COLORS} colours, which changes a channel by at most {error} of 255"
        ));
    }
    intern_materials(&mut chunks, palette, warnings);
    let filled = if settings.solid { fill::inside(&chunks, placed.size, palette, warnings)? } else { Vec::new() };
    Ok(chunks.into_iter().map(|painted| (painted.position, painted.chunk)).chain(filled).collect())
}

/// Gives the chunks' own materials their ids in the palette, in an order that is the same on every run.
fn intern_materials(chunks: &mut [Painted], palette: &mut Palette, warnings: &mut Warnings) {
    let first_own = palette.blocks().len();
    let mut intern = |material: &Material| {
        if palette.blocks().len() < MAX_BLOCKS {
            return Voxel::with_material(palette, *material);
        }
        warnings.add(format_args!("the textures make more than {MAX_BLOCKS} materials, so some voxels are matte"));
        Voxel::color(material.color)
    };
    let voxels: Vec<Vec<_>> = chunks.iter().map(|it| it.materials.iter().map(&mut intern).collect()).collect();
    chunks.par_iter_mut().zip(voxels).filter(|(_, voxels)| !voxels.is_empty()).for_each(|(painted, voxels)| {
        let own = |voxel: Voxel| Some(voxels[voxel.as_block()?.index().checked_sub(first_own)?]);
        painted.chunk = painted.chunk.map(|voxel| own(voxel).unwrap_or(voxel));
    });
}
