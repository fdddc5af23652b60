//! The numbers that decide how a grid is stored.

use std::collections::BTreeMap;

use super::{Grid, StorageMode};

/// A census of chunks. Collect it from any number of grids.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GridStats {
    /// Chunks that hold a voxel.
    pub chunks: u64,
    /// Cells that are not empty.
    pub solid_voxels: u64,
    /// Memory held on the CPU.
    pub cpu_bytes: u64,
    /// The number of chunks in each storage mode.
    pub storage_modes: BTreeMap<StorageMode, u64>,
    /// The number of chunks with each count of distinct voxels, of which empty is one.
    pub distinct_voxels: BTreeMap<usize, u64>,
}

impl<'a> Extend<&'a Grid> for GridStats {
    fn extend<I: IntoIterator<Item = &'a Grid>>(&mut self, grids: I) {
        for grid in grids {
            self.cpu_bytes += grid.cpu_bytes();
            for (_, chunk) in grid.chunks() {
                self.chunks += 1;
                self.solid_voxels += chunk.solid_count() as u64;
                *self.storage_modes.entry(chunk.storage_mode()).or_default() += 1;
                *self.distinct_voxels.entry(chunk.counts().len()).or_default() += 1;
            }
        }
    }
}

impl<'a> FromIterator<&'a Grid> for GridStats {
    fn from_iter<I: IntoIterator<Item = &'a Grid>>(grids: I) -> Self {
        let mut stats = Self::default();
        stats.extend(grids);
        stats
    }
}
