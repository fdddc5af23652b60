//! Packs one chunk into its record in `occupancy` and its run in `colors`.
//!
//! A record is a directory word for each of the 64 bricks, two header words, and the bricks' masks. The constants
//! here have twins in `shaders/trace/grid.wesl`.

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::brick_boxes::{Rows, write_empty_boxes};
use super::material_rows::BlockTraits;
use super::materials::{Materials, Packing};
use crate::world::{CellBox, Chunk, Voxel};

/// Header word: where the colour run starts, or the voxel itself if the chunk has only one.
pub(super) const CHUNK_COLORS_BASE: usize = 64;
/// Header word: index width in bits 0 to 7, the flags below, and the palette's length from bit 16.
pub(super) const FORMAT: usize = 65;
pub(super) const ALL_OPAQUE: u32 = 1 << 8;
pub(super) const UNIFORM: u32 = 1 << 9;

/// Marks the directory word of a brick that holds something. Bits 0 to 7 say where its mask is in the record.
const SOLID_BRICK: u32 = 1 << 31;
pub(super) const COLOR_OFFSET_SHIFT: u32 = 8;
pub(super) const OCCLUDER_COUNT_SHIFT: u32 = 20;
/// Rays may get through some of the brick's voxels. Only in a chunk that has shapes is it exact to the brick.
pub(super) const SEE_THROUGH_BRICK: u32 = 1 << 27;

/// Stands for an empty cell among palette indices.
const NO_INDEX: u16 = u16::MAX;

const ROW_BITS: [u16; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768];

pub(super) struct Record {
    pub occupancy: Vec<u32>,
    pub colors: Vec<u32>,
}

pub(super) enum Contents {
    /// Solid with one voxel: all such chunks share a record.
    Full(Voxel),
    Mixed(Record),
}

pub(super) struct PackedChunk {
    pub contents: Contents,
    /// Round the visible cells, within the chunk.
    pub bounds: CellBox,
    pub traits: BlockTraits,
}

impl PackedChunk {
    /// Gives `None` for a chunk with nothing to draw.
    pub fn new(chunk: &Chunk, materials: &Materials) -> Option<Self> {
        if let Some(voxel) = chunk.as_uniform() {
            let (traits, bounds) = (materials.traits(voxel), CellBox::of_chunk(IVec3::ZERO));
            return (!traits.intersects(BlockTraits::INVISIBLE)).then_some(Self {
                contents: Contents::Full(voxel),
                bounds,
                traits,
            });
        }
        let cells = IndexedCells::new(chunk, materials);
        let bounds = cells.bounds()?;
        Some(Self { contents: Contents::Mixed(cells.pack()), bounds, traits: cells.traits() })
    }
}

impl Record {
    /// The most words that the record of a full chunk takes.
    pub const FULL_WORDS: usize = FORMAT + 3;

    pub fn full(voxel: Voxel, materials: &Materials) -> Self {
        let mut record = IndexedCells::new(&Chunk::uniform(voxel), materials).pack();
        record.occupancy[FORMAT] |= UNIFORM;
        record
    }
}

/// A chunk's visible voxels, and each cell's index among them.
struct IndexedCells {
    palette: Vec<Packing>,
    indices: [u16; Chunk::VOLUME],
    rows: Rows,
}

impl IndexedCells {
    fn new(chunk: &Chunk, materials: &Materials) -> Self {
        let (mut palette, mut known) = (Vec::new(), FxHashMap::default());
        let indices = chunk.unpack(|voxel| match materials.packing(voxel) {
            packing if packing.traits.intersects(BlockTraits::INVISIBLE) => NO_INDEX,
            packing => *known.entry(packing.voxel).or_insert_with(|| {
                palette.push(packing);
                palette.len() as u16 - 1
            }),
        });
        let mut rows = Rows::default();
        for (row, cells) in rows.as_flattened_mut().iter_mut().zip(indices.as_chunks::<16>().0) {
            // With masks in place of shifts, the compiler does the whole row at once.
            *row =
                cells.iter().zip(ROW_BITS).fold(0, |row, (&index, bit)| row | if index == NO_INDEX { 0 } else { bit });
        }
        Self { palette, indices, rows }
    }

    fn traits(&self) -> BlockTraits {
        self.palette.iter().fold(BlockTraits::default(), |all, packing| all | packing.traits)
    }

    fn bounds(&self) -> Option<CellBox> {
        let mut used = IVec3::ZERO;
        for (at, &row) in self.rows.as_flattened().iter().enumerate() {
            let any = i32::from(row != 0);
            used |= IVec3::new(row.into(), any << (at % 16), any << (at / 16));
        }
        (used.x != 0)
            .then(|| CellBox::new(used.map(|bits| bits.trailing_zeros() as i32), used.map(|bits| bits.ilog2() as i32)))
    }

    /// Bricks run x fastest and z slowest. The cells within one run x fastest and y slowest.
    fn brick_masks(&self) -> [u64; 64] {
        let mut masks = [0; 64];
        for (brick_z, slices) in self.rows.as_chunks::<4>().0.iter().enumerate() {
            for y in 0..16 {
                let rows = (0..4).fold(0, |all, z| all | u64::from(slices[z][y]) << (16 * z));
                for brick_x in 0..4 {
                    let nibbles = (rows >> (4 * brick_x)) & 0x000F_000F_000F_000F;
                    // The product gathers the four nibbles in its top 16 bits.
                    let layer = nibbles.wrapping_mul(0x0001_0010_0100_1000) >> 48;
                    masks[brick_x + 4 * (y / 4) + 16 * brick_z] |= layer << (16 * (y % 4));
                }
            }
        }
        masks
    }

    fn pack(&self) -> Record {
        let traits = self.traits();
        let looks_at_cells = traits.intersects(BlockTraits::TRANSLUCENT | BlockTraits::SHAPED);
        let mut occupancy = Vec::with_capacity(FORMAT + 1 + 2 * 64);
        occupancy.resize(FORMAT + 1, 0);
        let mut run = Vec::with_capacity(Chunk::VOLUME);
        let (mut solid_bricks, mut solid_cells, mut full_mask_at) = (0, 0, None);

        for (brick, mask) in self.brick_masks().into_iter().enumerate().filter(|&(_, mask)| mask != 0) {
            let mut append_mask = || {
                occupancy.extend([mask as u32, (mask >> 32) as u32]);
                occupancy.len() as u32 - 2
            };
            let mask_at = if mask == u64::MAX { *full_mask_at.get_or_insert_with(append_mask) } else { append_mask() };
            let (mut occluders, mut brick_traits) = (mask.count_ones(), traits);
            if self.palette.len() > 1 || looks_at_cells {
                self.append_indices(brick, mask, &mut run);
            }
            if looks_at_cells {
                let cells = run[solid_cells as usize..].iter().map(|&index| &self.palette[usize::from(index)]);
                occluders = cells.clone().map(|cell| u32::from(cell.eighths)).sum::<u32>() / 8;
                if traits.intersects(BlockTraits::SHAPED) {
                    brick_traits = cells.fold(BlockTraits::default(), |all, cell| all | cell.traits);
                }
            }
            let flags =
                SOLID_BRICK | if brick_traits.intersects(BlockTraits::SEE_THROUGH) { SEE_THROUGH_BRICK } else { 0 };
            occupancy[brick] = flags | occluders << OCCLUDER_COUNT_SHIFT | solid_cells << COLOR_OFFSET_SHIFT | mask_at;
            solid_cells += mask.count_ones();
            solid_bricks |= 1 << brick;
        }
        write_empty_boxes(&self.rows, solid_bricks, &mut occupancy);

        let (format, colors) = self.pack_colors(&run);
        let all_opaque = !traits.intersects(BlockTraits::SEE_THROUGH);
        occupancy[FORMAT] = format | if all_opaque { ALL_OPAQUE } else { 0 };
        occupancy[CHUNK_COLORS_BASE] = self.palette[0].voxel.bits();
        Record { occupancy, colors }
    }

    fn append_indices(&self, brick: usize, mut mask: u64, run: &mut Vec<u16>) {
        let spread = |bit: usize| (bit & 3) | (bit & 12) << 6 | (bit & 48);
        let corner = (brick & 3) << 2 | (brick & 12) << 4 | (brick & 48) << 6;
        if mask == u64::MAX {
            let rows = self.indices.as_chunks::<4>().0;
            let cells: [_; 16] = std::array::from_fn(|row| rows[(corner | spread(4 * row)) / 4]);
            return run.extend_from_slice(cells.as_flattened());
        }
        run.extend((0..mask.count_ones()).map(|_| {
            let bit = mask.trailing_zeros() as usize;
            mask &= mask - 1;
            self.indices[corner | spread(bit)]
        }));
    }

    /// The palette and then the indices, or the voxels themselves where that is shorter.
    fn pack_colors(&self, run: &[u16]) -> (u32, Vec<u32>) {
        let entries = self.palette.len();
        if entries == 1 {
            return (0, Vec::new());
        }
        let bits = (entries.next_power_of_two().ilog2() as usize).next_power_of_two();
        if entries + run.len().div_ceil(32 / bits) >= run.len() {
            return (32, run.iter().map(|&index| self.palette[usize::from(index)].voxel.bits()).collect());
        }
        let mut colors = Vec::with_capacity(entries + run.len().div_ceil(32 / bits));
        colors.extend(self.palette.iter().map(|packing| packing.voxel.bits()));
        match bits {
            1 => append_packed::<32>(run, &mut colors),
            2 => append_packed::<16>(run, &mut colors),
            4 => append_packed::<8>(run, &mut colors),
            8 => append_packed::<4>(run, &mut colors),
            _ => append_packed::<2>(run, &mut colors),
        }
        ((bits | entries << 16) as u32, colors)
    }
}

fn append_packed<const PER_WORD: usize>(indices: &[u16], words: &mut Vec<u32>) {
    let word = |group: &[u16]| group.iter().rev().fold(0, |word, &index| word << (32 / PER_WORD) | u32::from(index));
    let (groups, rest) = indices.as_chunks::<PER_WORD>();
    words.extend(groups.iter().map(|group| word(group)));
    words.extend((!rest.is_empty()).then(|| word(rest)));
}
