//! Writing one grid as models of up to 256³ cells, side by side under one group. A document is written as it is.

mod document;
mod indices;
mod models;
mod nodes;
mod quantize;

use std::collections::BTreeSet;
use std::io::{self, Write};

use glam::{IVec3, UVec3};
use rayon::prelude::*;

use super::material;
use crate::blocks::Palette;
use crate::formats::error::Result;
use crate::formats::limits;
use crate::warnings::Warnings;
use crate::world::{CellBox, Chunk, Grid};
pub(in crate::formats) use document::{write as write_document, write_without_voxels};
use quantize::Swatches;

const MODEL_SIDE: i32 = 256;
/// How far MagicaVoxel's world reaches from the origin. The format itself has no such limit.
const EDITOR_REACH: i32 = 1000;
/// A record's tag and its two lengths.
const RECORD_HEADER: u64 = 12;

/// Everything about the file that can be known, and refused, before a byte is written.
pub(in crate::formats) struct Writer<'a> {
    grid: &'a Grid,
    swatches: Swatches,
    models: Vec<Part>,
    /// The records that follow the models.
    tail: Vec<u8>,
}

/// The part of the grid that becomes one model.
struct Part {
    cells: CellBox,
    voxel_count: u32,
}

/// From Y up to the file's Z up.
fn to_file(cell: IVec3) -> IVec3 {
    IVec3::new(cell.x, -1 - cell.z, cell.y)
}

impl Part {
    fn in_file(&self) -> CellBox {
        CellBox::new(to_file(self.cells.min()), to_file(self.cells.max()))
    }
}

impl<'a> Writer<'a> {
    pub fn new(grid: &'a Grid, palette: &Palette, warnings: &mut Warnings) -> Result<Self> {
        limits::FILE_BYTES.check(4 * grid.solid_count())?;
        let swatches = Swatches::choose(grid, palette, warnings);
        let mut writer = Self { grid, swatches, models: Vec::new(), tail: Vec::new() };
        if let Some(bounds) = grid.bounds() {
            let reach = bounds.min().as_i64vec3().abs().max(bounds.max().as_i64vec3().abs());
            limits::COORDINATE.check(reach.max_element() as u64 + 1)?;
            writer.models = writer.split(bounds);
            writer.warn_of_clipping(warnings);
        }
        writer.tail = [writer.graph(), writer.colors()].concat();
        limits::FILE_BYTES.check(8 + RECORD_HEADER + writer.main_bytes())?;
        Ok(writer)
    }

    fn warn_of_clipping(&self, warnings: &mut Warnings) {
        let Some(cells) = CellBox::around(self.models.iter().flat_map(|part| [part.cells.min(), part.cells.max()]))
        else {
            return;
        };
        let (low, high) = (cells.min(), cells.max());
        if low.min_element() < -EDITOR_REACH || high.max_element() >= EDITOR_REACH {
            warnings.add(clipping(low, high));
        }
    }

    /// Cuts from the grid's own corner, so that whatever fits one model stays in one.
    fn split(&self, bounds: CellBox) -> Vec<Part> {
        let tile_of = |cell: IVec3| (cell.wrapping_sub(bounds.min()).as_uvec3() / MODEL_SIDE as u32).as_ivec3();
        let mut tiles = BTreeSet::new();
        for cells in self.grid.chunks().filter_map(|(position, _)| CellBox::of_chunk(position).intersection(bounds)) {
            tiles.extend(CellBox::new(tile_of(cells.min()), tile_of(cells.max())).cells().map(|tile| tile.to_array()));
        }
        let measure = |tile: [i32; 3]| {
            let corner = bounds.min() + IVec3::from(tile) * MODEL_SIDE;
            let (mut low, mut high, mut voxel_count) = (IVec3::MAX, IVec3::MIN, 0);
            self.visit(CellBox::new(corner, corner + (MODEL_SIDE - 1)), |cell, _| {
                low = low.min(cell);
                high = high.max(cell);
                voxel_count += 1;
            });
            (voxel_count > 0).then(|| Part { cells: CellBox::new(low, high), voxel_count })
        };
        Vec::from_iter(tiles).into_par_iter().filter_map(measure).collect()
    }

    /// Calls `visit` with each visible cell of a box and its colour index, always in the same order.
    fn visit(&self, cells: CellBox, mut visit: impl FnMut(IVec3, u8)) {
        let mut chunks: Vec<_> = self.grid.chunks_in(cells.cells_to_chunks()).collect();
        chunks.sort_unstable_by_key(|(position, _)| position.to_array());
        for (position, chunk) in chunks {
            let mut start = 0;
            for run in chunk.to_voxels().chunk_by(PartialEq::eq) {
                if let Some(color) = self.swatches.index_of(run[0]) {
                    let run_cells = (start..start + run.len()).map(|at| position * Chunk::SIDE + Chunk::cell_at(at));
                    run_cells.filter(|&cell| cells.contains(cell)).for_each(|cell| visit(cell, color));
                }
                start += run.len();
            }
        }
    }

    fn graph(&self) -> Vec<u8> {
        let transform = |id: i32, layer: i32, frame: &[(&str, String)]| {
            record(b"nTRN", &[&words([id]), &dict(&[]), &words([id + 1, -1, layer, 1]), &dict(frame)])
        };
        let ids = (0..self.models.len() as i32).map(|model| 2 + 2 * model);
        let mut bytes = transform(0, -1, &[]);
        bytes.extend(record(b"nGRP", &[&words([1]), &dict(&[]), &words([ids.len() as i32]), &words(ids.clone())]));
        for ((model, id), part) in (0..).zip(ids).zip(&self.models) {
            let pivot = part.in_file().min() + (part.in_file().size() / 2).as_ivec3();
            bytes.extend(transform(id, 0, &[("_t", format!("{} {} {}", pivot.x, pivot.y, pivot.z))]));
            bytes.extend(record(b"nSHP", &[&words([id + 1]), &dict(&[]), &words([1, model]), &dict(&[])]));
        }
        bytes.extend(record(b"LAYR", &[&words([0]), &dict(&[]), &words([-1])]));
        bytes
    }

    fn colors(&self) -> Vec<u8> {
        let mut rgba = [[0, 0, 0, 255]; 256];
        for (entry, material) in rgba.iter_mut().zip(&self.swatches.materials) {
            entry[..3].copy_from_slice(&material.color);
        }
        let mut bytes = record(b"RGBA", &[rgba.as_flattened()]);
        for (index, material) in (1..).zip(&self.swatches.materials) {
            bytes.extend(record(b"MATL", &[&words([index]), &dict(&material::to_attributes(material))]));
        }
        bytes
    }

    fn main_bytes(&self) -> u64 {
        let model_bytes = |part: &Part| 2 * RECORD_HEADER + 12 + 4 + 4 * u64::from(part.voxel_count);
        self.models.iter().map(model_bytes).sum::<u64>() + self.tail.len() as u64
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        out.write_all(&header(150, self.main_bytes() as u32))?;
        for part in &self.models {
            let (corner, size) = (part.in_file().min(), part.in_file().size());
            let mut voxels = Vec::with_capacity(part.voxel_count as usize);
            self.visit(part.cells, |cell, color| {
                let UVec3 { x, y, z } = (to_file(cell) - corner).as_uvec3();
                voxels.push([x as u8, y as u8, z as u8, color]);
            });
            out.write_all(&record(b"SIZE", &[&words(size.as_ivec3().to_array())]))?;
            out.write_all(&record(b"XYZI", &[&part.voxel_count.to_le_bytes(), voxels.as_flattened()]))?;
        }
        out.write_all(&self.tail)
    }
}

fn clipping(low: IVec3, high: IVec3) -> String {
    format!(
        "the cells reach from {low} to {high}, and MagicaVoxel clips what lies more than about {EDITOR_REACH} from the \
         origin; voxcast reads them all"
    )
}

fn header(version: i32, main_bytes: u32) -> Vec<u8> {
    [super::MAGIC, &words([version]), b"MAIN", &words([0]), &main_bytes.to_le_bytes()].concat()
}

fn words(values: impl IntoIterator<Item = i32>) -> Vec<u8> {
    values.into_iter().flat_map(i32::to_le_bytes).collect()
}

fn dict(pairs: &[(&str, String)]) -> Vec<u8> {
    super::dict::write(pairs)
}

fn record(tag: &[u8; 4], content: &[&[u8]]) -> Vec<u8> {
    let length: usize = content.iter().map(|part| part.len()).sum();
    [&[tag, &*words([length as i32, 0])], content].concat().concat()
}
