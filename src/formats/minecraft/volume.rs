//! Dense boxes of block indices, and how they become a grid.

use glam::{I64Vec3, IVec3};
use rayon::prelude::*;

use super::states::State;
use crate::formats::error::{Result, damaged};
use crate::formats::limits::{self, Budget};
use crate::formats::load::Progress;
use crate::world::{CellBox, Chunk, Grid, Voxel};

/// A box of cells, stored with x running fastest, then z, then y.
pub(super) struct Volume<'a> {
    pub corner: I64Vec3,
    pub size: I64Vec3,
    /// For each index, the place of its state in the file's list. A palette may have gaps.
    pub palette: Vec<Option<usize>>,
    pub indices: Indices<'a>,
}

/// What a file holds, before its states become voxels.
#[derive(Default)]
pub(super) struct Contents<'a> {
    pub data_version: Option<i32>,
    /// The entries of all its palettes.
    pub states: Vec<State>,
    pub volumes: Vec<Volume<'a>>,
}

pub(super) enum Indices<'a> {
    Plain(&'a [u16]),
    /// One LEB128 number a cell.
    Varints(&'a [u8]),
    /// Big-endian 64-bit words, filled from the low bit. An index may straddle two.
    Packed {
        words: &'a [[u8; 8]],
        bits: usize,
    },
}

fn next_varint(bytes: &mut &[u8]) -> Option<usize> {
    let mut value = 0;
    for shift in [0, 7, 14, 21] {
        let byte = bytes.split_off_first()?;
        value |= usize::from(byte & 0x7f) << shift;
        if byte & 0x80 == 0 {
            return Some(value);
        }
    }
    None
}

fn packed_index(words: &[[u8; 8]], bits: usize, cell: usize) -> usize {
    let first_bit = cell as u64 * bits as u64;
    let word = |at: u64| words.get(at as usize).map_or(0, |&word| u128::from(u64::from_be_bytes(word)));
    let pair = word(first_bit / 64) | word(first_bit / 64 + 1) << 64;
    (pair >> (first_bit % 64)) as usize & ((1 << bits) - 1)
}

/// A volume that is known to be in range and to have data for every cell.
struct Checked<'a> {
    volume: Volume<'a>,
    cells: CellBox,
    palette: Vec<Option<Voxel>>,
    /// For varints, which cannot be indexed: the byte at which each row enters each chunk.
    starts: Vec<u32>,
}

impl<'a> Checked<'a> {
    fn new(volume: Volume<'a>, cells: CellBox, voxels: &[Voxel]) -> Result<Self> {
        let due = cells.volume();
        let mismatch = |found: u64| damaged(format_args!("a box of {} cells has data for {found}", volume.size));
        let mut starts = Vec::new();
        match volume.indices {
            Indices::Plain(numbers) if numbers.len() as u64 != due => return Err(mismatch(numbers.len() as u64)),
            Indices::Plain(_) => {}
            Indices::Packed { words, bits } => {
                let found = words.len() as u64 * 64 / bits as u64;
                if found < due {
                    return Err(mismatch(found));
                }
            }
            Indices::Varints(bytes) => {
                let found = bytes.iter().filter(|&&byte| byte < 0x80).count() as u64;
                if found != due {
                    return Err(mismatch(found));
                }
                let mut rest = bytes;
                for _row in 0..volume.size.y * volume.size.z {
                    for x in 0..volume.size.x {
                        if x % i64::from(Chunk::SIDE) == 0 {
                            starts.push((bytes.len() - rest.len()) as u32);
                        }
                        next_varint(&mut rest).ok_or_else(|| damaged("a block index is longer than four bytes"))?;
                    }
                }
            }
        }
        let palette = volume.palette.iter().map(|state| state.map(|state| voxels[state])).collect();
        Ok(Self { volume, cells, palette, starts })
    }

    /// Draws the part of the volume that lies in one chunk over `voxels`. Air leaves what is there.
    fn paint(&self, position: IVec3, voxels: &mut [Voxel; Chunk::VOLUME]) -> Result<()> {
        let Some(part) = self.cells.intersection(CellBox::of_chunk(position)) else { return Ok(()) };
        let (size, side) = (self.cells.size().as_usizevec3(), Chunk::SIDE as usize);
        for first in CellBox::new(part.min(), part.max().with_x(part.min().x)).cells() {
            let local = (first - self.cells.min()).as_usizevec3();
            let row = local.z + size.z * local.y;
            let cells = &mut voxels[Chunk::index_of(first)..][..part.size().x as usize];
            match self.volume.indices {
                Indices::Plain(numbers) => {
                    self.paint_row(cells, numbers[local.x + size.x * row..].iter().map(|&number| number.into()))?;
                }
                Indices::Packed { words, bits } => {
                    self.paint_row(cells, (local.x + size.x * row..).map(|cell| packed_index(words, bits, cell)))?;
                }
                Indices::Varints(bytes) => {
                    let mut rest = &bytes[self.starts[local.x / side + size.x.div_ceil(side) * row] as usize..];
                    self.paint_row(cells, std::iter::from_fn(|| next_varint(&mut rest)).skip(local.x % side))?;
                }
            }
        }
        Ok(())
    }

    fn paint_row(&self, cells: &mut [Voxel], indices: impl Iterator<Item = usize>) -> Result<()> {
        for (cell, index) in cells.iter_mut().zip(indices) {
            match self.palette.get(index) {
                Some(&Some(Voxel::EMPTY)) => {}
                Some(&Some(voxel)) => *cell = voxel,
                _ => return Err(damaged(format_args!("a cell holds block {index}, which is not in the palette"))),
            }
        }
        Ok(())
    }
}

/// Where volumes overlap, the later one's blocks win. `voxels` has one for each state in the file's list.
pub(super) fn to_grid(volumes: Vec<Volume>, voxels: &[Voxel], progress: &Progress) -> Result<Grid> {
    let (chunk_budget, memory) = (Budget::new(limits::CHUNKS), Budget::new(limits::VOXEL_BYTES));
    let mut checked = Vec::new();
    for volume in volumes.into_iter().filter(|volume| volume.size.min_element() > 0) {
        let (low, high) = (volume.corner, volume.corner + volume.size - 1);
        limits::COORDINATE.check(low.abs().max(high.abs()).max_element() as u64)?;
        let cells = CellBox::new(low.as_ivec3(), high.as_ivec3());
        chunk_budget.spend(cells.cells_to_chunks().volume())?;
        checked.push(Checked::new(volume, cells, voxels)?);
    }

    let mut parts: Vec<(IVec3, &Checked)> = checked
        .iter()
        .flat_map(|volume| volume.cells.cells_to_chunks().cells().map(move |position| (position, volume)))
        .collect();
    parts.sort_by_key(|(position, _)| [position.y, position.z, position.x]);
    let by_chunk: Vec<_> = parts.chunk_by(|a, b| a.0 == b.0).collect();
    let chunks = by_chunk.par_iter().map(|parts| {
        let mut voxels = [Voxel::EMPTY; Chunk::VOLUME];
        parts.iter().try_for_each(|(position, volume)| volume.paint(*position, &mut voxels))?;
        progress.step(by_chunk.len());
        Ok((parts[0].0, memory.keep(Chunk::from_voxels(&voxels))?))
    });
    Ok(chunks.collect::<Result<Vec<_>>>()?.into_iter().collect())
}
