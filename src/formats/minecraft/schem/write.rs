//! Writing version 2, which every WorldEdit since 1.13 reads.

use std::collections::BTreeMap;
use std::io::{self, Write};

use fastnbt::{ByteArray, IntArray, SerOpts};
use flate2::Compression;
use flate2::write::GzEncoder;
use glam::IVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::blocks::Palette;
use crate::formats::error::Result;
use crate::formats::limits;
use crate::formats::minecraft::states::{State, best_release};
use crate::formats::minecraft::substitutes;
use crate::warnings::Warnings;
use crate::world::{CellBox, Chunk, Grid, Voxel};

const AIR: &str = "minecraft:air";

/// A schematic that is known to be within the limits.
#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
pub(in crate::formats) struct Writer {
    version: i32,
    data_version: i32,
    width: i16,
    height: i16,
    length: i16,
    offset: IntArray,
    palette_max: i32,
    palette: BTreeMap<String, i32>,
    block_data: ByteArray,
}

impl Writer {
    pub fn new(grid: &Grid, palette: &Palette, warnings: &mut Warnings) -> Result<Self> {
        // The game has no empty schematic, so an empty scene is one cell of air.
        let cells = grid.bounds().unwrap_or(CellBox::new(IVec3::ZERO, IVec3::ZERO));
        limits::SCHEM_SIDE.check(cells.size().max_element() as u64)?;
        limits::SCHEM_BYTES.check(cells.volume())?;

        let counts = count_voxels(grid, palette);
        let states = substitutes::states_for(&counts, palette, warnings);
        let data_version = best_release(&Vec::from_iter(states.iter()));
        let mut names = BTreeMap::from([(AIR.to_owned(), 0)]);
        let mut numbers = FxHashMap::default();
        let mut bytes = cells.volume();
        for (&(voxel, count), state) in counts.iter().zip(states) {
            let next = names.len() as i32;
            let number = *names.entry(spell(state, data_version, warnings)).or_insert(next) as u32;
            numbers.insert(voxel, number);
            bytes += count * u64::from(number.max(1).ilog2() / 7);
        }
        limits::SCHEM_BYTES.check(bytes)?;

        // NBT has no unsigned numbers, so a side above 32,767 is stored as a negative one.
        let [width, height, length] = cells.size().to_array().map(|side| (side as u16).cast_signed());
        Ok(Self {
            version: 2,
            data_version,
            width,
            height,
            length,
            offset: IntArray::new(cells.min().to_array().into()),
            palette_max: names.len() as i32,
            palette: names,
            block_data: ByteArray::new(block_data(grid, cells, &numbers)),
        })
    }

    pub fn write(&self, out: impl Write) -> Result<()> {
        let mut gzip = GzEncoder::new(out, Compression::default());
        let nbt = fastnbt::to_bytes_with_opts(self, SerOpts::new().root_name("Schematic")).map_err(io::Error::other)?;
        gzip.write_all(&nbt)?;
        gzip.finish()?;
        Ok(())
    }
}

/// The commonest come first, so that they get the numbers of one byte.
fn count_voxels(grid: &Grid, palette: &Palette) -> Vec<(Voxel, u64)> {
    let mut counts = Vec::from_iter(Grid::voxel_counts([grid]));
    counts.retain(|(voxel, _)| voxel.is_visible(palette));
    counts.sort_unstable_by_key(|&(voxel, count)| (std::cmp::Reverse(count), voxel));
    counts
}

fn spell(state: State, data_version: i32, warnings: &mut Warnings) -> String {
    if !state.is_vanilla() {
        return state.to_string();
    }
    let known = state.in_release(data_version);
    if known.is_none() {
        warnings.name("these states are written as they are, but the game may not know them", &state);
    }
    known.unwrap_or(state).to_string()
}

/// One LEB128 number a cell, with x running fastest, then z, then y.
fn block_data(grid: &Grid, cells: CellBox, numbers: &FxHashMap<Voxel, u32>) -> Vec<i8> {
    let (low, high) = (cells.min(), cells.max());
    let layer = |y: i32| {
        let mut bytes = Vec::new();
        for z in low.z..=high.z {
            let mut chunk = None;
            for cell in (low.x..=high.x).map(|x| IVec3::new(x, y, z)) {
                if cell.x == low.x || cell.x % Chunk::SIDE == 0 {
                    chunk = grid.chunk(Chunk::position_of(cell));
                }
                let mut number = chunk.and_then(|chunk| numbers.get(&chunk.get(cell))).copied().unwrap_or(0);
                while number >= 0x80 {
                    bytes.push((number | 0x80) as i8);
                    number >>= 7;
                }
                bytes.push(number as i8);
            }
        }
        bytes
    };
    (low.y..=high.y).into_par_iter().map(layer).collect::<Vec<_>>().concat()
}
