//! Counting voxels, a scene at a time.

use std::collections::BTreeMap;

use voxcast::glam::DVec3;
use voxcast::gpu::GridUpload;
use voxcast::world::GridStats;
use voxcast::{Grid, Scene};

#[derive(Default)]
pub struct Census {
    pub stats: GridStats,
    pub bounds: Option<(DVec3, DVec3)>,
    pub gpu_bytes: u64,
    /// The states of a block count together.
    pub blocks: BTreeMap<String, u64>,
    /// The part of `gpu_bytes` that the next scene will bring again.
    palette_bytes: u64,
}

impl Census {
    /// Adds a scene whose palette holds those of the scenes before it.
    pub fn add(&mut self, scene: &Scene) {
        let grids = || scene.grids().map(|(_, grid)| grid);
        self.stats.extend(grids());
        self.bounds = self.bounds.into_iter().chain(scene.bounds()).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));

        let mut by_name = BTreeMap::<&str, u64>::new();
        for (voxel, count) in grids().flat_map(Grid::chunks).flat_map(|(_, chunk)| chunk.counts()) {
            if let Some(id) = voxel.as_block().and_then(|block| scene.palette().stable_id(block)) {
                *by_name.entry(id.name()).or_default() += count as u64;
            }
        }
        by_name.into_iter().for_each(|(name, count)| *self.blocks.entry(name.to_owned()).or_default() += count);

        // One voxel brings the atlas with it.
        let sample = Grid::from_iter(grids().flat_map(Grid::solid_cells).take(1));
        let palette_bytes = GridUpload::gpu_bytes_of(&Scene::from_grid(sample, scene.palette().clone()));
        self.gpu_bytes -= std::mem::replace(&mut self.palette_bytes, palette_bytes).min(self.gpu_bytes);
        self.gpu_bytes = self.gpu_bytes.saturating_add(GridUpload::gpu_bytes_of(scene));
    }
}
