//! Which voxels some grids hold.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Grid, Voxel};
use crate::blocks::BlockId;

impl Grid {
    /// Each distinct voxel in the grids' chunks, empty included, with its number of cells.
    pub(crate) fn voxel_counts<'a>(grids: impl IntoIterator<Item = &'a Grid>) -> FxHashMap<Voxel, u64> {
        let mut counts = FxHashMap::<Voxel, u64>::default();
        for (voxel, count) in grids.into_iter().flat_map(|grid| grid.chunks()).flat_map(|(_, chunk)| chunk.counts()) {
            *counts.entry(voxel).or_default() += count as u64;
        }
        counts
    }

    /// The blocks that some cell of the grids holds, found on all cores.
    pub(crate) fn blocks_used<'a>(grids: impl IntoIterator<Item = &'a Grid>) -> FxHashSet<BlockId> {
        let chunks: Vec<_> = grids.into_iter().flat_map(|grid| grid.chunks().map(|(_, chunk)| chunk)).collect();
        let blocks = chunks.par_iter().flat_map_iter(|chunk| chunk.counts()).filter_map(|(voxel, _)| voxel.as_block());
        let sets = blocks.fold(FxHashSet::default, |mut set, id| {
            set.insert(id);
            set
        });
        sets.flatten_iter().collect()
    }
}
