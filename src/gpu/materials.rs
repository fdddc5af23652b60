//! The palette as shaders see it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::material_rows::{BlockTraits, Bodies, MaterialRow};
use super::shapes::ShapeTable;
use super::tables;
use crate::blocks::{Block, BlockId, Palette};
use crate::world::Voxel;

/// All that packing a chunk needs to know of a voxel.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Packing {
    /// What is stored in its place. The states of a translucent block that look alike are one voxel, and so one body.
    pub voxel: Voxel,
    pub traits: BlockTraits,
    /// How many eighths of its cell keep out the sky.
    pub eighths: u8,
}

/// A block that the palette does not have. Shaders clamp its id to the last row, past those of the shapes.
const UNKNOWN: Packing = Packing {
    voxel: Voxel::block(BlockId(u32::MAX >> 1)),
    traits: BlockTraits::BLOCK.union(BlockTraits::UNKNOWN),
    eighths: 8,
};

/// A row for each block, then the shapes from last to first, and a last row for ids that the palette does not know.
#[derive(Clone)]
pub(crate) struct Materials {
    table: Arc<[tables::Block]>,
    packings: Arc<[Packing]>,
    radiances: Arc<[f32]>,
}

/// The table while its rows are added.
#[derive(Default)]
struct Builder {
    tile_count: u32,
    shapes: ShapeTable,
    bodies: Bodies,
}

impl Builder {
    /// The block's row, its traits with those of its shape, and its radiance.
    fn add(&mut self, block: &Block) -> (MaterialRow, BlockTraits, f32) {
        // A block whose tiles the atlas lacks shows its plain colour.
        let texture = block.texture.filter(|texture| texture.tiles.iter().all(|&tile| tile < self.tile_count));
        let mut traits = BlockTraits::of_material(block.material, texture.is_some());
        let shape = block.textured_shape().filter(|_| !traits.contains(BlockTraits::INVISIBLE));
        traits.set(BlockTraits::SHAPED, shape.is_some());
        // The row of a shape also describes the cube that coarse levels draw.
        let tint = texture.map_or([255; 3], |texture| texture.tint);
        let mut row = MaterialRow::new(block.material, tint, traits, self.bodies.number_of(block.material));
        row.tiles = texture.map(|texture| texture.tiles).unwrap_or_default();
        let Some(shape) = shape else {
            row.octants_and_body |= if traits.contains(BlockTraits::TRANSLUCENT) { 0 } else { 0xFF };
            return (row, traits, row.material.radiance());
        };
        let packed = self.shapes.add(&shape, block.material, self.tile_count, &mut self.bodies);
        row.shape_or_tile = packed.word;
        row.octants_and_body |= u32::from(packed.octants);
        (row, traits | packed.traits, packed.radiance)
    }
}

impl Materials {
    pub fn new(palette: &Palette) -> Self {
        let tile_count = palette.atlas().map_or(0, |atlas| atlas.tile_count());
        let mut builder = Builder { tile_count, ..Builder::default() };
        let (mut table, mut packings, mut radiances) = (Vec::new(), Vec::new(), Vec::new());
        let mut first_states = FxHashMap::default();
        for (id, block) in palette.blocks() {
            let (row, traits, radiance) = builder.add(block);
            let eighths = (row.octants_and_body as u8).count_ones() as u8;
            let row: tables::Block = bytemuck::cast(row);
            let name = palette.stable_id(id).filter(|_| traits.contains(BlockTraits::TRANSLUCENT));
            let first = name.map_or(id, |state| *first_states.entry((state.name(), row)).or_insert(id));
            table.push(row);
            packings.push(Packing { voxel: Voxel::block(first), traits, eighths });
            radiances.push(radiance);
        }
        let (unknown, ..) = builder.add(&Block::new("", Palette::PLACEHOLDER));
        table.extend(builder.shapes.blocks.iter().rev());
        table.push(bytemuck::cast(unknown));
        Self { table: table.into(), packings: packings.into(), radiances: radiances.into() }
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.table)
    }

    pub(super) fn packing(&self, voxel: Voxel) -> Packing {
        let traits = if voxel.is_empty() { BlockTraits::INVISIBLE } else { BlockTraits::default() };
        let plain = Packing { voxel, traits, eighths: 8 };
        voxel.as_block().map_or(plain, |id| self.packings.get(id.index()).copied().unwrap_or(UNKNOWN))
    }

    pub fn traits(&self, voxel: Voxel) -> BlockTraits {
        self.packing(voxel).traits
    }

    /// The mean over its colours of the light that a voxel gives off, as if all of a cube glowed.
    pub fn radiance(&self, voxel: Voxel) -> f32 {
        voxel.as_block().and_then(|id| self.radiances.get(id.index())).copied().unwrap_or(0.0)
    }

    /// Whether it only adds blocks to `earlier`.
    pub fn extends(&self, earlier: &Self) -> bool {
        let (rows, shapes) = earlier.table.split_at(earlier.packings.len());
        self.table.starts_with(rows) && self.table.ends_with(shapes)
    }

    /// Whether chunks that were packed under `earlier` are still right.
    pub fn packs_like(&self, earlier: &Self) -> bool {
        self.packings.starts_with(&earlier.packings)
    }
}
