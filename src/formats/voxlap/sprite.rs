//! What `.kv6` and `.kvx` share: a box, and the voxels on the surface of what is in it.

use glam::IVec3;
use rayon::prelude::*;

use crate::formats::error::{Result, damaged};
use crate::formats::limits::{self, Budget};
use crate::warnings::Warnings;
use crate::world::{Chunk, Grid, Voxel};

pub(super) struct Sprite {
    /// In the file's axes.
    pub size: IVec3,
    /// In the world's axes, with the box's lowest corner at the origin.
    cells: Vec<(IVec3, Voxel)>,
    outside: usize,
}

impl Sprite {
    pub fn new(size: IVec3, most_voxels: usize) -> Result<Self> {
        if size.min_element() < 0 {
            return Err(damaged(format_args!("the sprite has the size {size}")));
        }
        limits::MODEL_SIDE.check(size.max_element() as u64)?;
        limits::SPRITE_VOXELS.check(most_voxels as u64)?;
        Ok(Self { size, cells: Vec::new(), outside: 0 })
    }

    pub fn add(&mut self, x: i32, y: i32, z: i32, voxel: Voxel) {
        if z < self.size.z {
            self.cells.push((IVec3::new(x, self.size.z - 1 - z, y), voxel));
        } else {
            self.outside += 1;
        }
    }

    pub fn into_grid(mut self, warnings: &mut Warnings) -> Result<Grid> {
        warnings.count("voxels outside the sprite's size were dropped", self.outside);
        let chunk_of = |&(cell, _): &(IVec3, Voxel)| Chunk::position_of(cell);
        self.cells.par_sort_by_key(|cell| chunk_of(cell).to_array());
        let runs: Vec<_> = self.cells.chunk_by(|a, b| chunk_of(a) == chunk_of(b)).collect();
        limits::CHUNKS.check(runs.len() as u64)?;
        let memory = Budget::new(limits::VOXEL_BYTES);
        let chunks = runs.par_iter().map(|run| {
            let mut voxels = [Voxel::EMPTY; Chunk::VOLUME];
            for &(cell, voxel) in *run {
                voxels[Chunk::index_of(cell)] = voxel;
            }
            Ok((chunk_of(&run[0]), memory.keep(Chunk::from_voxels(&voxels))?))
        });
        Ok(chunks.collect::<Result<Vec<_>>>()?.into_iter().collect())
    }
}
