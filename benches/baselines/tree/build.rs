//! Packs a grid as a sparse 64-tree.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use voxcast::glam::IVec3;
use voxcast::{CellBox, Chunk, Grid, Voxel};

use crate::Result;

/// `SIDE` in `walk.wgsl`.
pub const MAX_SIDE: u32 = 4096;

/// The buffers of `walk.wgsl`.
pub struct Packed {
    /// The root's first cell.
    pub corner: IVec3,
    pub bounds: CellBox,
    pub levels: u32,
    /// Level after level, from the root.
    pub nodes: Vec<[u32; 4]>,
    pub voxels: Vec<u8>,
    pub palette: Vec<[u8; 4]>,
}

/// A chunk is two levels of the tree.
struct Twig {
    mask: u64,
    leaves: Vec<u64>,
    voxels: Vec<u8>,
}

pub fn pack(grid: &Grid, bounds: CellBox) -> Result<Packed> {
    let chunks = bounds.cells_to_chunks();
    let side = chunks.chunks_to_cells().size().max_element();
    if side > MAX_SIDE {
        return Err(format!("it is {side} voxels across in whole chunks, and the 64-tree holds {MAX_SIDE}").into());
    }
    let levels = side.next_power_of_two().ilog2().div_ceil(2);
    let mut sorted: Vec<_> = grid.chunks().map(|(position, chunk)| (path_to(position - chunks.min()), chunk)).collect();
    sorted.sort_unstable_by_key(|&(path, _)| path);

    let kinds = sorted.par_iter().flat_map_iter(|(_, chunk)| chunk.counts()).map(|(voxel, _)| voxel);
    let kinds: BTreeSet<_> = kinds.filter(|voxel| !voxel.is_empty()).collect();
    if kinds.len() > 256 {
        return Err(format!("it has {} colours, and the 64-tree holds 256", kinds.len()).into());
    }
    let bytes = kinds.iter().copied().zip(0..=u8::MAX).collect();
    let twigs: Vec<_> = sorted.par_iter().map(|(_, chunk)| Twig::new(chunk, &bytes)).collect();

    let mut branches = Vec::new();
    for below in (0..levels - 2).rev().map(|level| 6 * level) {
        let families = sorted.chunk_by(|a, b| a.0 >> (below + 6) == b.0 >> (below + 6));
        branches
            .extend(families.map(|family| family.iter().fold(0, |mask, (path, _)| mask | 1 << (path >> below & 63))));
    }
    branches.extend(twigs.iter().map(|twig| twig.mask));
    let leaves = twigs.iter().flat_map(|twig| twig.leaves.iter().copied());
    let mut voxels: Vec<_> = twigs.iter().flat_map(|twig| &twig.voxels).copied().collect();
    voxels.resize(voxels.len().next_multiple_of(4), 0);
    Ok(Packed {
        corner: chunks.min() * Chunk::SIDE,
        bounds,
        levels,
        nodes: link(branches, 1).chain(link(leaves, 0)).collect(),
        voxels,
        palette: kinds.iter().filter_map(|voxel| voxel.as_color()).map(|[r, g, b]| [r, g, b, 255]).collect(),
    })
}

/// The children that lead from the root to a chunk, six bits each, with the root's highest.
fn path_to(position: IVec3) -> u32 {
    (0..4).map(|level: i32| ((position >> (2 * level) & 3).dot(IVec3::new(1, 4, 16)) as u32) << (6 * level)).sum()
}

/// Makes nodes of masks whose children lie in one run from the index `first`.
fn link(masks: impl IntoIterator<Item = u64>, first: u32) -> impl Iterator<Item = [u32; 4]> {
    masks.into_iter().scan(first.wrapping_sub(1), |before, mask| {
        let (low, high) = (mask as u32, (mask >> 32) as u32);
        let node = [low, high, *before, before.wrapping_add(low.count_ones())];
        *before = before.wrapping_add(mask.count_ones());
        Some(node)
    })
}

impl Twig {
    fn new(chunk: &Chunk, bytes: &FxHashMap<Voxel, u8>) -> Self {
        let place = |child: i32| IVec3::new(child, child >> 2, child >> 4) & 3;
        let (cells, mut twig) = (chunk.to_voxels(), Self { mask: 0, leaves: Vec::new(), voxels: Vec::new() });
        for leaf in 0..64 {
            let mut mask = 0;
            for child in 0..64 {
                let voxel = cells[Chunk::index_of(place(leaf) * 4 + place(child))];
                if !voxel.is_empty() {
                    mask |= 1 << child;
                    twig.voxels.push(bytes[&voxel]);
                }
            }
            if mask != 0 {
                twig.mask |= 1 << leaf;
                twig.leaves.push(mask);
            }
        }
        twig
    }
}
