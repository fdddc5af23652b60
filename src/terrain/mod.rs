//! Seeded, endless terrain over the built-in catalog: seas, rivers, forests, deserts, mountains and caves.

mod biomes;
mod blocks;
mod builtin;
mod coarse;
mod column;
mod cover;
mod miniatures;
mod noise;
mod props;
mod rock;
mod saves;
mod scatter;
mod survey;

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::{IVec2, IVec3, Vec3Swizzles, ivec3};
use rayon::prelude::*;

use self::blocks::Blocks;
pub(crate) use self::builtin::BUILTIN_REACH;
pub use self::builtin::{BUILTIN_SEED, Viewpoint, builtin_scene, builtin_scene_with, builtin_viewpoint};
use self::column::Column;
use self::noise::Noise;
use self::rock::Rock;
pub(crate) use self::saves::cells_for;
pub use self::saves::resume;
use self::scatter::Scatter;
use self::survey::Survey;
use crate::blocks::Palette;
use crate::formats::vxc::Generator;
use crate::stream::{ChunkSource, SourceError};
use crate::world::{CellBox, Chunk, Grid};

/// Saves hold only their edits, so any change to what a seed gives needs a new version, with the old one kept.
const VERSION: u32 = 1;

/// The coarsest level that it makes.
const MAX_LEVEL: u32 = 20;

/// Columns of chunks along the side of the patches that share one survey.
const PATCH: i32 = 4;

/// An endless landscape, from Y = 0 up to [`HEIGHT`](Self::HEIGHT).
///
/// A seed gives the same voxels on every platform, on any number of threads and in any order of chunks.
///
/// ```
/// use voxcast::terrain::Terrain;
/// use voxcast::{CellBox, Palette, Scene};
///
/// let mut palette = Palette::builtin();
/// let terrain = Terrain::new(7, &mut palette);
/// let grid = terrain.generate(CellBox::new([0, 0, 0], [63, Terrain::HEIGHT - 1, 63]));
/// assert!(!grid.get([10, 0, 10]).is_empty());
/// let scene = Scene::from_grid(grid, palette);
/// ```
#[derive(Clone)]
pub struct Terrain {
    seed: u64,
    shortcuts: Shortcuts,
    blocks: Blocks,
    land: Noise,
    grain: Noise,
    rock: Rock,
    scatter: Arc<Scatter>,
}

/// The means by which generation is fast, as switches for the benchmark and the tests.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Shortcuts {
    /// Skips the chunks that the noise's bounds prove all air, all water or all stone.
    pub skip_by_bounds: bool,
    /// Samples noise at every fourth cell and interpolates. This alone changes the world, slightly.
    pub coarse_noise: bool,
    /// Samples the land once for all the chunks above it.
    pub cache_columns: bool,
    /// Samples each field once for all the biomes that meet at a point.
    pub share_noise: bool,
}

impl Shortcuts {
    pub const ALL: Self = Self { skip_by_bounds: true, coarse_noise: true, cache_columns: true, share_noise: true };

    fn lattice_shift(self) -> i32 {
        if self.coarse_noise { 2 } else { 0 }
    }
}

impl Terrain {
    /// Every voxel's Y is at least zero and below this.
    pub const HEIGHT: i32 = 512;
    /// Water fills the open cells whose Y is below this.
    pub const SEA_LEVEL: i32 = 64;

    /// The landscape of a seed. Its voxels are blocks of `palette`, which gains any `core:` id that it lacks.
    pub fn new(seed: u64, palette: &mut Palette) -> Self {
        let (noise, blocks) = (Noise::new(seed), Blocks::reserve(palette));
        Self {
            seed,
            shortcuts: Shortcuts::ALL,
            blocks,
            land: noise.fork(0),
            grain: noise.fork(1),
            rock: Rock::new(noise.fork(2)),
            // Of all salts, this one puts a lighthouse and a cottage in the built-in view.
            scatter: Arc::new(Scatter::new(noise.fork(203), &blocks)),
        }
    }

    #[doc(hidden)]
    pub fn with_shortcuts(self, shortcuts: Shortcuts) -> Self {
        Self { shortcuts, ..self }
    }

    /// The seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The Y of the lowest cell above the land or the sea bed, leaving out trees, buildings, crags and caves.
    pub fn ground_level(&self, x: i32, z: i32) -> i32 {
        let place = IVec2::new(x, z);
        Survey::new(self, place & !15, IVec2::splat(Chunk::SIDE)).ground(place & 15).level()
    }

    /// Generates the cells of a box, on all cores. A million cells of the map take about 25 MB.
    pub fn generate(&self, cells: CellBox) -> Grid {
        let crop = |(position, chunk): (IVec3, Chunk)| (position, chunk.clipped(position, cells));
        let patches: Vec<_> = self.patches(cells.cells_to_chunks()).collect();
        let chunks = patches.into_par_iter().map(|patch| self.patch(patch).into_iter().map(crop).collect::<Vec<_>>());
        chunks.collect::<Vec<_>>().into_iter().flatten().collect()
    }

    /// Cuts a box of chunk positions into patches, leaving out what lies above and below the world.
    fn patches(&self, positions: CellBox) -> impl Iterator<Item = CellBox> {
        let size = ivec3(PATCH, Self::HEIGHT / Chunk::SIDE, PATCH);
        let [first, last] = [positions.min(), positions.max()].map(|corner| corner.div_euclid(size).with_y(0));
        let patches = CellBox::new(first, last).cells();
        patches.filter_map(move |patch| CellBox::new(patch * size, (patch + 1) * size - 1).intersection(positions))
    }

    /// The chunks of one patch that are not empty.
    fn patch(&self, positions: CellBox) -> Vec<(IVec3, Chunk)> {
        if !self.shortcuts.cache_columns && positions.volume() > 1 {
            return positions.cells().flat_map(|position| self.patch(CellBox::at(position))).collect();
        }
        let (first, last) = (positions.min(), positions.max());
        let size = positions.size().xz().as_ivec2() * Chunk::SIDE;
        let survey = Survey::new(self, first.xz() * Chunk::SIDE, size);
        let props = self.scatter.over(self, &survey, size);
        let mut chunks = Vec::new();
        for foot in CellBox::new(first, last.with_y(first.y)).cells() {
            let column = Column::new(self, &survey, &props, foot.xz());
            let layers = (first.y..=last.y).map(|layer| (foot.with_y(layer), column.chunk(layer)));
            chunks.extend(layers.filter(|(_, chunk)| !chunk.is_empty()));
        }
        chunks
    }
}

impl ChunkSource for Terrain {
    fn chunk(&self, position: IVec3) -> Chunk {
        self.chunks(CellBox::at(position)).pop().map_or(Chunk::EMPTY, |(_, chunk)| chunk)
    }

    fn chunks(&self, positions: CellBox) -> Vec<(IVec3, Chunk)> {
        self.patches(positions).flat_map(|patch| self.patch(patch)).collect()
    }

    fn has_coarse_chunks(&self) -> bool {
        true
    }

    fn coarse_chunks(&self, level: u32, positions: CellBox) -> Result<Vec<(IVec3, Chunk)>, SourceError> {
        if !(1..=MAX_LEVEL).contains(&level) {
            return Err(SourceError::Failed(format!("terrain has levels 1 to {MAX_LEVEL}, and not {level}").into()));
        }
        let world = CellBox::new(IVec3::MIN >> level, IVec3::MAX >> level).cells_to_chunks();
        let Some(positions) = positions.intersection(world) else { return Ok(Vec::new()) };
        let [first, last] = [positions.min(), positions.max()]
            .map(|at| at.with_y(0).div_euclid(IVec3::splat(coarse::SIDE / Chunk::SIDE)));
        let patches =
            CellBox::new(first, last).cells().map(|at| coarse::Patch::new(self, level, at.xz() * coarse::SIDE));
        Ok(patches.flat_map(|patch| patch.chunks(positions)).collect())
    }

    fn sea_level(&self) -> i32 {
        Self::SEA_LEVEL
    }

    fn layers(&self) -> RangeInclusive<i32> {
        0..=Self::HEIGHT / Chunk::SIDE - 1
    }

    fn generator(&self) -> Option<Generator> {
        Some(Generator::new("voxcast:terrain", VERSION, self.seed))
    }
}

impl fmt::Debug for Terrain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Terrain(seed {})", self.seed)
    }
}
