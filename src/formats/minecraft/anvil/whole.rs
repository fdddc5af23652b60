//! A world, or a box of it, as one grid.

use glam::{IVec2, IVec3, Vec3Swizzles};
use rayon::prelude::*;

use super::batch::Batch;
use super::{Save, region};
use crate::formats::error::Result;
use crate::formats::limits::{self, Budget};
use crate::formats::minecraft::finish;
use crate::formats::{Format, LoadOptions, Loaded};
use crate::warnings::Warnings;
use crate::world::{CellBox, Chunk, Grid};

/// Columns that are read together lie in a square of this side.
const BATCH_SIDE: i32 = 8;

impl Save {
    /// The chunk positions of a region.
    pub fn positions_of(region: IVec2) -> CellBox {
        let [low, high] = [region * region::SIDE, (region + 1) * region::SIDE - 1];
        CellBox::new([low.x, i8::MIN.into(), low.y], [high.x, i8::MAX.into(), high.y])
    }

    /// The regions that have a part in a box of cells.
    pub fn regions_in(&self, cells: CellBox) -> impl Iterator<Item = IVec2> {
        self.regions().filter(move |&region| Self::positions_of(region).intersection(cells.cells_to_chunks()).is_some())
    }

    /// The columns that regions list within a box of cells, finished or not.
    pub fn columns_in(&self, cells: CellBox) -> impl Iterator<Item = IVec2> {
        let positions = cells.cells_to_chunks();
        let is_inside = move |at: &IVec2| at.cmpge(positions.min().xz()).all() && at.cmple(positions.max().xz()).all();
        self.regions_in(cells).flat_map(|region| self.columns_of(region)).filter(is_inside)
    }

    /// The chunks in a small box of positions, in the lexicon's numbers.
    pub fn chunks(&self, positions: CellBox) -> Vec<(IVec3, Chunk)> {
        let (mut batch, layer) = (Batch::new(self), CellBox::new(positions.min().with_y(0), positions.max().with_y(0)));
        layer.cells().flat_map(|position| batch.chunks(position.xz(), positions)).collect()
    }

    /// Reads a box of cells on all cores, in the lexicon's numbers.
    pub fn grid(&self, cells: CellBox, options: &LoadOptions) -> Result<Grid> {
        let mut columns = Vec::from_iter(self.columns_in(cells).take(limits::COLUMNS.most as usize + 1));
        let advise = |error: crate::formats::FormatError| error.advising("--clip takes a part of the world");
        limits::COLUMNS.check(columns.len() as u64).map_err(advise)?;
        let square = |column: &IVec2| column.div_euclid(IVec2::splat(BATCH_SIDE)).to_array();
        columns.sort_by_key(square);
        let batches = Vec::from_iter(columns.chunk_by(|a, b| square(a) == square(b)));

        let (count, memory) = (Budget::new(limits::CHUNKS), Budget::new(limits::VOXEL_BYTES));
        let (positions, progress) = (cells.cells_to_chunks(), options.start_progress());
        let read = |columns: &&[IVec2]| {
            let mut batch = Batch::new(self);
            let chunks = columns.iter().flat_map(|&column| batch.chunks(column, positions));
            let chunks = chunks.map(|(at, chunk)| Ok((at, memory.keep(chunk.clipped(at, cells))?)));
            let chunks = chunks.collect::<Result<Vec<_>>>()?;
            progress.step(batches.len());
            count.spend(chunks.len() as u64).map(|()| chunks)
        };
        let batches = batches.par_iter().map(read).collect::<Result<Vec<_>>>().map_err(advise)?;
        Ok(batches.into_iter().flatten().collect())
    }

    pub fn load(&self, options: &LoadOptions) -> Result<Loaded> {
        let grid = self.grid(options.clip.unwrap_or(CellBox::ALL), options)?;
        self.scene_of(grid, options)
    }

    /// Gives a grid in the lexicon's numbers its palette, and adds all warnings that are due.
    pub fn scene_of(&self, grid: Grid, options: &LoadOptions) -> Result<Loaded> {
        let mut warnings = Warnings::default();
        self.take_warnings(&mut warnings);
        if grid.is_empty() && options.clip.is_none() {
            warnings.add("there are no blocks in its finished chunks");
        }
        let mut loaded = finish(Format::MinecraftWorld, grid, &self.lexicon, options, warnings)?;
        loaded.left_out.push("entities, and the contents of chests and signs, were left out".into());
        Ok(loaded)
    }
}
