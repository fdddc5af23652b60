//! Packs one chunk into its record in `occupancy` and its run in `colors`.
//!
//! A record is a directory word for each of the 64 bricks, two header words, and the bricks' masks. A chunk that holds
//! much of one translucent voxel also has a body record, a second directory with masks in which that voxel counts as
//! empty and all else as solid. The constants here have twins in `shaders/trace/grid.wesl`.

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::brick_boxes::write_empty_boxes;
use super::material_rows::BlockTraits;
use super::materials::{Materials, Packing};
use super::rows::{Rows, brick_masks, rows_without};
use crate::world::{CellBox, Chunk, Voxel};

/// Header word: where the colour run starts, or the voxel itself if the chunk has only one.
pub(super) const CHUNK_COLORS_BASE: usize = 64;
/// Header word: the index width in bits 0 to 7, where the body record starts, and the palette's length from bit 16.
pub(super) const FORMAT: usize = 65;
pub(super) const BODY_RECORD_SHIFT: u32 = 8;
/// A third header word, if there is a body record: its voxel.
pub(super) const BODY_VOXEL: usize = 66;
/// Rays cross a smaller body cell by cell.
const LEAST_BODY_CELLS: u16 = 128;

/// Marks the directory word of a brick that holds something. Bits 0 to 7 say where its mask is in the record.
const SOLID_BRICK: u32 = 1 << 31;
pub(super) const COLOR_OFFSET_SHIFT: u32 = 8;
pub(super) const OCCLUDER_COUNT_SHIFT: u32 = 20;
/// Rays may get through some of the brick's voxels.
pub(super) const SEE_THROUGH_BRICK: u32 = 1 << 27;
/// Some of them are translucent.
pub(super) const TRANSLUCENT_BRICK: u32 = 1 << 28;

/// Stands for an empty cell among palette indices.
const NO_INDEX: u16 = u16::MAX;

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
    /// The words that the record of a full chunk takes.
    pub fn full_words(traits: BlockTraits) -> usize {
        FORMAT + 3 + if is_body(traits) { 1 + 64 } else { 0 }
    }

    pub fn full(voxel: Voxel, materials: &Materials) -> Self {
        IndexedCells::new(&Chunk::uniform(voxel), materials).pack()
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
        Self { palette, rows: rows_without(NO_INDEX, &indices), indices }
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

    fn pack(&self) -> Record {
        let traits = self.traits();
        let looks_at_cells = traits.intersects(BlockTraits::SEE_THROUGH | BlockTraits::SHAPED);
        let mut occupancy = Vec::with_capacity(FORMAT + 1 + 2 * 64);
        occupancy.resize(BODY_VOXEL, 0);
        let body = self.largest_body();
        occupancy.extend(body.map(|index| self.palette[usize::from(index)].voxel.bits()));
        let mut run = Vec::with_capacity(Chunk::VOLUME);
        let (mut solid_bricks, mut solid_cells, mut full_mask_at) = (0, 0, None);

        for (brick, mask) in brick_masks(&self.rows).into_iter().enumerate().filter(|&(_, mask)| mask != 0) {
            let mut append_mask = || {
                occupancy.extend([mask as u32, (mask >> 32) as u32]);
                occupancy.len() as u32 - 2
            };
            let mask_at = if mask == u64::MAX { *full_mask_at.get_or_insert_with(append_mask) } else { append_mask() };
            if self.palette.len() > 1 || looks_at_cells {
                self.append_indices(brick, mask, &mut run);
            }
            let contents = match looks_at_cells {
                true => self.describe_brick(&run[solid_cells as usize..]),
                false => mask.count_ones() << OCCLUDER_COUNT_SHIFT,
            };
            occupancy[brick] = SOLID_BRICK | contents | solid_cells << COLOR_OFFSET_SHIFT | mask_at;
            solid_cells += mask.count_ones();
            solid_bricks |= 1 << brick;
        }
        write_empty_boxes(&self.rows, solid_bricks, &mut occupancy);

        let (format, colors) = self.pack_colors(&run);
        occupancy[FORMAT] = format;
        if let Some(body) = body {
            occupancy[FORMAT] |= (occupancy.len() as u32) << BODY_RECORD_SHIFT;
            occupancy.extend(body_record(&rows_without(body, &self.indices)));
        }
        occupancy[CHUNK_COLORS_BASE] = self.palette[0].voxel.bits();
        Record { occupancy, colors }
    }

    /// The flags and the count of occluders for a brick with these solid cells.
    fn describe_brick(&self, indices: &[u16]) -> u32 {
        let is_one_voxel = indices.iter().fold(true, |is_same, &index| is_same & (index == indices[0]));
        let (kinds, repeats) = if is_one_voxel { (&indices[..1], indices.len() as u32) } else { (indices, 1) };
        let (traits, eighths) = kinds.iter().fold((BlockTraits::empty(), 0), |(traits, eighths), &index| {
            let cell = &self.palette[usize::from(index)];
            (traits | cell.traits, eighths + u32::from(cell.eighths))
        });
        let flag = |flag, is_set| if is_set { flag } else { 0 };
        flag(SEE_THROUGH_BRICK, traits.intersects(BlockTraits::SEE_THROUGH))
            | flag(TRANSLUCENT_BRICK, traits.contains(BlockTraits::TRANSLUCENT))
            | (eighths * repeats / 8) << OCCLUDER_COUNT_SHIFT
    }

    /// The index of the translucent voxel that is worth a body record. Only the first few are compared.
    fn largest_body(&self) -> Option<u16> {
        let bodies = (0..).zip(&self.palette).filter(|(_, cell)| is_body(cell.traits)).take(4);
        let cells_of = |body| self.indices.iter().map(|&index| u16::from(index == body)).sum::<u16>();
        let (cells, body) = bodies.map(|(body, _)| (cells_of(body), body)).max()?;
        (cells >= LEAST_BODY_CELLS).then_some(body)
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

/// A walk has to stop at every shape, whatever it is made of.
fn is_body(traits: BlockTraits) -> bool {
    traits.contains(BlockTraits::TRANSLUCENT) && !traits.contains(BlockTraits::SHAPED)
}

/// A directory and masks for the cells that end a body. Bricks along a level surface or bed share their mask.
fn body_record(rows: &Rows) -> Vec<u32> {
    let (mut record, mut solid_bricks) = (vec![0; 64], 0);
    for (brick, mask) in brick_masks(rows).into_iter().enumerate().filter(|&(_, mask)| mask != 0) {
        let halves = [mask as u32, (mask >> 32) as u32];
        let known = record[64..].as_chunks().0.iter().position(|&other| other == halves);
        record[brick] = SOLID_BRICK | known.map_or(record.len(), |number| 64 + 2 * number) as u32;
        record.extend(known.is_none().then_some(halves).into_iter().flatten());
        solid_bricks |= 1 << brick;
    }
    write_empty_boxes(rows, solid_bricks, &mut record);
    record
}

fn append_packed<const PER_WORD: usize>(indices: &[u16], words: &mut Vec<u32>) {
    let word = |group: &[u16]| group.iter().rev().fold(0, |word, &index| word << (32 / PER_WORD) | u32::from(index));
    let (groups, rest) = indices.as_chunks::<PER_WORD>();
    words.extend(groups.iter().map(|group| word(group)));
    words.extend((!rest.is_empty()).then(|| word(rest)));
}
