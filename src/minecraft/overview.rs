//! All of a world in bounded memory: as a map, or one region after another.

use glam::{DVec3, Vec3Swizzles};
use rayon::prelude::*;

use super::MinecraftWorld;
use super::pyramid::TOP;
use super::reduction::{self, Chunks, DATUM, lattice};
use crate::formats::minecraft::Translator;
use crate::formats::minecraft::anvil::Save;
use crate::formats::{FormatError, Loaded};
use crate::warnings::Warnings;
use crate::world::{CellBox, Chunk, Grid, Scene, Transform};

/// A map of up to this many columns is exact, which takes about 250 MB.
const EXACT_COLUMNS: usize = 8192;
/// A coarse map has at most this many, each of a few chunks.
const COARSE_COLUMNS: usize = 32_768;
/// A level is not chosen past this only because the picture is small, or far outposts would vanish.
const COARSEST_FOR_PIXELS: u32 = 3;

impl MinecraftWorld {
    fn cells(&self) -> CellBox {
        self.options.clip.unwrap_or(CellBox::ALL)
    }

    /// Whether the world, or what is [clipped](crate::formats::LoadOptions::clip) from it, is small enough for its
    /// [`overview`](Self::overview) to be exact.
    #[doc(hidden)]
    pub fn is_small(&self) -> bool {
        self.save.columns_in(self.cells()).nth(EXACT_COLUMNS).is_none()
    }

    /// The whole world as one object, for a picture so many pixels wide. A large world has coarser voxels.
    pub fn overview(&self, pixels: u32) -> Result<Loaded, FormatError> {
        let loaded = if self.is_small() { self.save.load(&self.options) } else { self.map(self.level_for(pixels)) };
        loaded.map_err(|error| error.in_file(self.path()))
    }

    fn level_for(&self, pixels: u32) -> u32 {
        let mut count = 0_usize;
        let columns = self.save.columns_in(self.cells()).inspect(|_| count += 1).map(|column| column.extend(0));
        let width = CellBox::around(columns).map_or(0, |columns| columns.size().xy().max_element());
        let for_pixels = (width.saturating_mul(Chunk::SIDE as u32) / pixels.max(1)).max(2).ilog2();
        let for_memory = count.div_ceil(COARSE_COLUMNS).next_power_of_two().ilog2().div_ceil(2);
        for_pixels.min(COARSEST_FOR_PIXELS).max(for_memory)
    }

    fn map(&self, level: u32) -> Result<Loaded, FormatError> {
        let (regions, progress) = (Vec::from_iter(self.save.regions_in(self.cells())), self.options.start_progress());
        let read = |&region| {
            self.pyramids.of_region(&self.save, region, level, None).inspect(|_| progress.step(regions.len()))
        };
        let chunks = regions.par_iter().map(read).collect::<Result<Vec<_>, _>>()?;
        let kinds = self.pyramids.kinds.of(&self.save.lexicon);
        let chunks: Chunks = chunks.into_iter().flatten().collect();
        let chunks = (TOP..level).fold(chunks, |finer, _| reduction::halved(&finer, &kinds));

        // A coarse cell is kept if its middle is. A clip too thin to hold any middle keeps the cells at its own.
        let (half, cells) = (1 << level >> 1, self.cells());
        let [low, high] =
            [cells.min().saturating_add([half - 1; 3].into()), cells.max().saturating_sub([half; 3].into())];
        let middle = ((cells.min().as_i64vec3() + cells.max().as_i64vec3()) / 2).as_ivec3();
        let kept = lattice(level).cells_of(CellBox::new(low.min(middle), high.max(middle)));
        let grid: Grid =
            chunks.into_iter().map(|(position, chunk)| (position, chunk.clipped(position, kept))).collect();

        let (mut loaded, side) = (self.save.scene_of(grid, &self.options)?, 1 << level);
        for (_, object) in loaded.scene.objects_mut() {
            object.transform =
                Transform { scale: side.into(), ..Transform::from_translation(DVec3::Y * f64::from(DATUM)) };
        }
        loaded.warnings.push(format!("the world is large, so each voxel of its map is {side} blocks wide"));
        Ok(loaded)
    }

    /// Reads the world exactly, one region after another, and hands each to `visit` as a scene of its own. It returns the
    /// warnings.
    #[doc(hidden)]
    pub fn visit_regions(&self, mut visit: impl FnMut(&Scene)) -> Result<Vec<String>, FormatError> {
        let (regions, progress) = (Vec::from_iter(self.save.regions_in(self.cells())), self.options.start_progress());
        let (mut palette, mut translator) = (self.options.palette.clone(), Translator::new(self.options.packs.clone()));
        for &region in &regions {
            let Some(cells) = Save::positions_of(region).chunks_to_cells().intersection(self.cells()) else { continue };
            let mut grid = self.save.grid(cells, &Default::default()).map_err(|error| error.in_file(self.path()))?;
            translator.translate(&self.save.lexicon, &mut grid, &mut palette);
            let mut scene = Scene::from_grid(grid, palette);
            visit(&scene);
            palette = std::mem::take(scene.palette_mut());
            progress.step(regions.len());
        }
        let mut warnings = Warnings::default();
        self.save.take_warnings(&mut warnings);
        translator.take_warnings(&mut warnings);
        Ok(warnings.into())
    }
}
