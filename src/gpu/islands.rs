//! Splits a grid whose voxels lie far apart into islands, so that no table spans the emptiness between them.

use glam::{IVec3, UVec3};
use rustc_hash::FxHashMap;

use super::packed_grid::{MARGIN, MAX_EXTENT};
use crate::world::{CellBox, Changes, Chunk, Grid, Revision};

/// A table may have this many positions for each chunk. They take about as much as the chunk's voxels do.
const POSITIONS_A_CHUNK: u64 = 256;
/// A grid stays whole while its table has at most this many, since rays are quickest in one piece.
const WHOLE_POSITIONS: u64 = 4 << 20;
/// The same for an island, of which there may be thousands.
const ISLAND_POSITIONS: u64 = 32 << 10;

fn is_wasteful(bounds: CellBox, chunks: usize, free_positions: u64) -> bool {
    let table = bounds.grown(UVec3::splat(MARGIN));
    table.volume() > free_positions.max(POSITIONS_A_CHUNK * chunks as u64)
        || table.size().max_element() > MAX_EXTENT / Chunk::SIDE as u32
}

/// The box that a grid keeps may be too large, and the tight one takes a visit to every chunk.
fn is_scattered(grid: &Grid, free_positions: u64) -> bool {
    let wastes = |bounds: CellBox| is_wasteful(bounds, grid.chunk_count(), free_positions);
    grid.reach.is_some_and(wastes) && grid.chunk_bounds().is_some_and(wastes)
}

/// A k-d tree that gives every chunk position to one island.
enum Node {
    Island(u32),
    Split { axis: usize, upper_from: i32, sides: Box<[Node; 2]> },
}

pub(super) struct Islands {
    /// They share their chunks with the grid.
    pub grids: FxHashMap<u32, Grid>,
    root: Node,
    numbers_used: u32,
    seen: Revision,
}

impl Islands {
    /// Gives `None` for a grid that is better left whole.
    pub fn of(grid: &Grid) -> Option<Self> {
        if grid.window().is_some() || grid.levels.is_some() || !is_scattered(grid, WHOLE_POSITIONS) {
            return None;
        }
        let mut islands =
            Self { grids: FxHashMap::default(), root: Node::Island(0), numbers_used: 0, seen: grid.revision() };
        islands.root = islands.split_up(grid);
        Some(islands)
    }

    /// Takes in the grid's changes. Gives `None` once the grid is better off whole.
    pub fn follow(mut self, grid: &Grid) -> Option<Self> {
        let (Changes::Chunks(positions), None) = (grid.changes_since(self.seen), grid.window()) else {
            return Self::of(grid);
        };
        self.seen = grid.revision();
        let mut touched = FxHashMap::default();
        for position in positions {
            let Node::Island(number) = *self.root.leaf_at(position) else { continue };
            self.grids
                .entry(number)
                .or_default()
                .insert_chunk(position, grid.chunk(position).cloned().unwrap_or_default());
            touched.insert(number, position);
        }
        for (number, position) in touched {
            if self.grids[&number].is_empty() && !is_scattered(grid, WHOLE_POSITIONS) {
                return None;
            }
            if is_scattered(&self.grids[&number], 8 * ISLAND_POSITIONS) {
                let island = self.grids.remove(&number)?;
                *self.root.leaf_at(position) = self.split_up(&island);
            }
        }
        Some(self)
    }

    fn split_up(&mut self, grid: &Grid) -> Node {
        self.split(grid.chunks().map(|(position, chunk)| (position, chunk.clone())).collect())
    }

    fn split(&mut self, chunks: Vec<(IVec3, Chunk)>) -> Node {
        let positions = chunks.iter().map(|&(position, _)| position);
        let bounds = CellBox::around(positions.clone());
        let Some(bounds) = bounds.filter(|&bounds| is_wasteful(bounds, chunks.len(), ISLAND_POSITIONS)) else {
            self.numbers_used += 1;
            self.grids.insert(self.numbers_used, chunks.into_iter().collect());
            return Node::Island(self.numbers_used);
        };
        let (axis, upper_from) = best_cut(positions, bounds);
        let (lower, upper): (Vec<_>, _) = chunks.into_iter().partition(|(position, _)| position[axis] < upper_from);
        Node::Split { axis, upper_from, sides: Box::new([self.split(lower), self.split(upper)]) }
    }
}

impl Node {
    fn leaf_at(&mut self, position: IVec3) -> &mut Self {
        match self {
            Self::Island(_) => self,
            Self::Split { axis, upper_from, sides } => {
                sides[usize::from(position[*axis] >= *upper_from)].leaf_at(position)
            }
        }
    }
}

/// An axis, and a coordinate on it. Glass and corner shading end at a cut, so it goes through a gap if there is one.
fn best_cut(positions: impl Iterator<Item = IVec3> + Clone, bounds: CellBox) -> (usize, i32) {
    let middle: IVec3 = (bounds.min() + bounds.max() + 1) >> 1;
    let mut axes: [usize; 3] = [0, 1, 2];
    axes.sort_by_key(|&axis| std::cmp::Reverse(bounds.size()[axis]));
    let in_a_gap = axes.into_iter().find_map(|axis| {
        let mut used: Vec<i32> = positions.clone().map(|position| position[axis]).collect();
        used.sort_unstable();
        let gaps = used.windows(2).filter(|pair| pair[1] - pair[0] > 1);
        let cuts = gaps.map(|pair| pair[0].midpoint(pair[1]) + 1);
        Some((axis, cuts.min_by_key(|cut| cut.abs_diff(middle[axis]))?))
    });
    in_a_gap.unwrap_or((axes[0], middle[axes[0]]))
}
