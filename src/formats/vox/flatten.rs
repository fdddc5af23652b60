//! Drawing every instance into one grid.
//!
//! The world is cut into regions of 4³ chunks. Each lists the model tiles that reach into it, in drawing order, and
//! is then painted on its own thread, so no dense copy of the scene ever exists.

use glam::{I64Vec3, IVec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::axes::Y_UP;
use super::graph::Instance;
use super::model::{ColorSet, Model, Tile};
use crate::formats::error::Result;
use crate::formats::limits;
use crate::formats::load::Progress;
use crate::world::{CellBox, Chunk, Grid, Pose, Voxel};

const REGION_SIDE: i32 = 64;
const REGION_CHUNKS: usize = 64;

/// A model with the map from its cells to the world's.
struct Placed<'a> {
    model: &'a Model,
    origin: IVec3,
    axes: [IVec3; 3],
}

#[derive(Default)]
struct Region {
    /// A bit for each chunk that a tile's box touches.
    touched: u64,
    /// The index of an instance, and of a tile of its model.
    tiles: Vec<(u32, u32)>,
}

impl Region {
    /// The memory that its chunks take if each has all the colours of the tiles that touch it.
    fn most_bytes(&self, position: IVec3, instances: &[Placed]) -> u64 {
        let mut colors = [ColorSet::default(); REGION_CHUNKS];
        for &(instance, tile) in &self.tiles {
            let instance = &instances[instance as usize];
            let tile = &instance.model.tiles[tile as usize];
            for chunk in instance.chunks_of(tile).cells().filter(|&chunk| chunk >> 2 == position) {
                colors[slot_of(chunk)] = colors[slot_of(chunk)].union(tile.colors);
            }
        }
        let touched = (0..REGION_CHUNKS).filter(|slot| self.touched >> slot & 1 == 1);
        touched.map(|slot| Chunk::most_heap_bytes(colors[slot].count() + 1) as u64).sum()
    }
}

/// The colour indices of one region, chunk by chunk.
type Canvas = Vec<[u8; Chunk::VOLUME]>;

fn slot_of(chunk: IVec3) -> usize {
    ((chunk.x & 3) | (chunk.y & 3) << 2 | (chunk.z & 3) << 4) as usize
}

impl<'a> Placed<'a> {
    fn new(model: &'a Model, pose: Pose) -> Result<Self> {
        let pose = pose * Y_UP;
        // The pivot is the corner of a cell, so a model of odd size is half a cell off centre.
        let origin = pose.cell(-(model.size / 2).as_i64vec3());
        limits::COORDINATE.check(origin.abs().max_element() as u64)?;
        let axes = I64Vec3::AXES.map(|axis| pose.vector(axis).as_ivec3());
        Ok(Self { model, origin: origin.as_ivec3(), axes })
    }

    #[inline]
    fn turn(&self, cell: IVec3) -> IVec3 {
        self.axes[0] * cell.x + self.axes[1] * cell.y + self.axes[2] * cell.z
    }

    /// The positions of the chunks that a tile's box touches.
    fn chunks_of(&self, tile: &Tile) -> CellBox {
        let [a, b] = [tile.bounds.min(), tile.bounds.max()].map(|cell| self.origin + self.turn(cell));
        CellBox::new(a, b).cells_to_chunks()
    }

    fn paint(&self, tile: usize, region_corner: IVec3, canvas: &mut Canvas) {
        let tile = &self.model.tiles[tile];
        let start = self.origin + self.turn(tile.origin) - region_corner;
        for &[x, y, z, color] in &self.model.voxels[tile.voxels.clone()] {
            let cell = start + self.turn(IVec3::new(x.into(), y.into(), z.into()));
            if (cell.x | cell.y | cell.z) & -REGION_SIDE == 0 {
                canvas[slot_of(Chunk::position_of(cell))][Chunk::index_of(cell)] = color;
            }
        }
    }
}

pub(super) fn flatten(
    models: &[Model],
    instances: &[Instance],
    voxels: &[Voxel; 256],
    progress: &Progress,
) -> Result<Grid> {
    let shown = || instances.iter().map(|instance| (&models[instance.model], instance.pose));
    limits::VOX_PLACED_VOXELS.check(shown().map(|(model, _)| model.voxels.len() as u64).sum())?;
    limits::VOX_PLACED_TILES.check(shown().map(|(model, _)| model.tiles.len() as u64).sum())?;
    let placed: Vec<_> = shown().map(|(model, pose)| Placed::new(model, pose)).collect::<Result<_>>()?;
    let regions = sort_into_regions(&placed)?;
    let bytes = regions.par_iter().map(|(position, region)| region.most_bytes(*position, &placed));
    limits::VOX_RESERVED_BYTES.check(bytes.sum())?;

    let paint_region = |canvas: &mut Canvas, (position, region): &(IVec3, Region)| {
        let corner = *position * REGION_SIDE;
        for &(instance, tile) in &region.tiles {
            placed[instance as usize].paint(tile as usize, corner, canvas);
        }
        let chunks = CellBox::new(corner, corner + (REGION_SIDE - 1)).cells_to_chunks().cells();
        let packed = chunks.filter(|&chunk| region.touched >> slot_of(chunk) & 1 == 1).map(|chunk| {
            let colors = std::mem::replace(&mut canvas[slot_of(chunk)], [0; Chunk::VOLUME]);
            (chunk, Chunk::from_voxels(&colors.map(|color| voxels[usize::from(color)])))
        });
        let packed: Vec<_> = packed.collect();
        progress.step(regions.len());
        packed
    };
    let blank = || vec![[0; Chunk::VOLUME]; REGION_CHUNKS];
    let chunks: Vec<_> = regions.par_iter().map_init(blank, paint_region).collect();
    Ok(chunks.into_iter().flatten().collect())
}

fn sort_into_regions(instances: &[Placed]) -> Result<Vec<(IVec3, Region)>> {
    let mut regions = FxHashMap::<IVec3, Region>::default();
    let mut chunk_count = 0;
    for (instance_index, instance) in (0..).zip(instances) {
        for (tile_index, tile) in (0..).zip(&instance.model.tiles) {
            for chunk in instance.chunks_of(tile).cells() {
                let (region, bit) = (regions.entry(chunk >> 2).or_default(), 1 << slot_of(chunk));
                chunk_count += u64::from(region.touched & bit == 0);
                region.touched |= bit;
                if region.tiles.last() != Some(&(instance_index, tile_index)) {
                    region.tiles.push((instance_index, tile_index));
                }
            }
            limits::CHUNKS.check(chunk_count)?;
        }
    }
    Ok(regions.into_iter().collect())
}
