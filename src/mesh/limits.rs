//! How much a conversion may take. `docs/meshes.md` lists the same numbers.

use std::sync::atomic::{AtomicU64, Ordering};

use super::MeshError;

/// An upper bound on some quantity.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub most: u64,
    pub what: &'static str,
}

pub(super) const CHUNKS: Limit = Limit { most: 1 << 22, what: "chunks of 16³ cells" };
pub(super) const VOXEL_BYTES: Limit =
    Limit { most: if cfg!(web) { 1 << 30 } else { 1 << 31 }, what: "bytes of voxels in memory" };
/// It bounds the time, which overlapping triangles would leave open.
pub(super) const COVERED_CELLS: Limit = Limit { most: 1 << 31, what: "cells under all triangles together" };
pub(super) const BINNED: Limit = Limit { most: 1 << 28, what: "pairs of a triangle and a chunk" };
pub(super) const GAPS: Limit = Limit { most: 1 << 26, what: "columns of cells between surfaces" };
pub(super) const STRIPS: Limit = Limit { most: 1 << 25, what: "strips of faces, each within one row of a chunk" };
pub(super) const FACETS: Limit = Limit { most: 1 << 24, what: "faces once they are merged" };

impl Limit {
    pub(super) fn check(self, amount: u64) -> Result<(), MeshError> {
        if amount <= self.most { Ok(()) } else { Err(MeshError::TooLarge { amount, limit: self }) }
    }

    pub(super) fn tally(self) -> Tally {
        Tally { limit: self, total: AtomicU64::new(0) }
    }
}

/// A running total, shared between threads, that may not pass its limit.
pub(super) struct Tally {
    limit: Limit,
    total: AtomicU64,
}

impl Tally {
    pub fn add(&self, amount: usize) -> Result<(), MeshError> {
        self.limit.check(self.total.fetch_add(amount as u64, Ordering::Relaxed) + amount as u64)
    }
}
