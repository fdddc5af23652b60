//! Leap distances: the empty box round each empty chunk, which a ray crosses in one step.
//!
//! They are a cache of `chunk_occupancy`. A box that is too small costs time; one that is too large would hide
//! voxels. So filling a chunk cuts the boxes round it at once, and boxes grow back a few tiles at a time.

use std::collections::VecDeque;
use std::hint::select_unpredictable;

use glam::{IVec3, UVec3};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::brick_boxes::pack_sides;
use super::chunk_table::{ChunkTable, GROUP, rows_of};
use super::writes::Writes;
use crate::world::CellBox;

/// The most chunks that a box reaches on each side. A longer reach makes edits dearer and rays hardly faster.
const REACH: i32 = 7;
const TILE: IVec3 = IVec3::splat(8);
/// One update regrows tiles until it has done this many, or has had to search for this many boxes.
const TILES_AN_UPDATE: u64 = 4;
const SEARCHES_AN_UPDATE: usize = 192;
/// New chunks that share an aligned box of this size cut the leaps round them together.
const CLUSTER: IVec3 = IVec3::new(8, 16, 8);

fn within_reach(positions: CellBox) -> CellBox {
    positions.grown(UVec3::splat(REACH as u32))
}

fn tiles_of(positions: CellBox) -> impl Iterator<Item = IVec3> {
    CellBox::new(positions.min().div_euclid(TILE), positions.max().div_euclid(TILE)).cells()
}

fn tile_in(table: &ChunkTable, tile: IVec3) -> Option<CellBox> {
    CellBox::new(tile * TILE, (tile + 1) * TILE - 1).intersection(table.shape().positions)
}

/// The most bytes that rewriting the leaps of a box uploads.
fn bytes_to_rewrite(positions: CellBox) -> u64 {
    let size = positions.size().as_u64vec3();
    let groups = size.x.div_ceil(GROUP as u64) + 1;
    size.y * size.z * groups * (4 * GROUP as u64 + Writes::RANGE_BYTES / 2)
}

/// Chunks that have just been filled, gathered into boxes.
#[derive(Clone, Default)]
pub(super) struct Obstacles(FxHashMap<IVec3, CellBox>);

impl Obstacles {
    pub fn add(&mut self, position: IVec3) {
        let here = CellBox::at(position);
        let cluster = self.0.entry(position.div_euclid(CLUSTER)).or_insert(here);
        *cluster = cluster.union(here);
    }

    /// The most bytes that one more chunk adds to the repair.
    pub fn bytes_to_add(&self, position: IVec3) -> u64 {
        let (cost, here) = (|obstacle| bytes_to_rewrite(within_reach(obstacle)), CellBox::at(position));
        match self.0.get(&position.div_euclid(CLUSTER)) {
            Some(&cluster) => cost(cluster.union(here)) - cost(cluster),
            None => cost(here),
        }
    }
}

/// Keeps the leaps of one table valid, and remembers where they are shorter than they could be.
#[derive(Clone, Default)]
pub(super) struct Leaps {
    stale: VecDeque<IVec3>,
    queued: FxHashSet<IVec3>,
}

impl Leaps {
    /// Cuts every box that reaches over a new chunk.
    pub fn avoid(&mut self, table: &mut ChunkTable, obstacles: Obstacles) {
        for obstacle in obstacles.0.into_values() {
            let Some(near) = within_reach(obstacle).intersection(table.shape().positions) else { continue };
            cut_round(table, near, obstacle);
            self.mark_stale(near);
        }
    }

    /// Makes leaps valid in an empty slab that has entered a window. The slab reuses the table entries of the one
    /// that left, whose leaps stay valid unless they overlap an occupied chunk.
    pub fn enter(&mut self, table: &mut ChunkTable, slab: CellBox) {
        let mut obstacles = Obstacles::default();
        let near = within_reach(slab).intersection(table.shape().positions).unwrap_or(slab);
        table.occupied_in(near).into_iter().for_each(|position| obstacles.add(position));
        for obstacle in obstacles.0.into_values() {
            within_reach(obstacle).intersection(slab).into_iter().for_each(|near| cut_round(table, near, obstacle));
        }
        self.mark_stale(slab);
    }

    /// Notes that the boxes round an emptied chunk could be larger.
    pub fn chunk_emptied(&mut self, position: IVec3) {
        self.mark_stale(CellBox::at(position).grown(UVec3::ONE));
    }

    fn mark_stale(&mut self, positions: CellBox) {
        self.stale.extend(tiles_of(positions).filter(|tile| self.queued.insert(*tile)));
    }

    /// Recomputes the few tiles that have waited longest, within an upload of `bytes`. Tells whether it did any.
    pub fn regrow_some(&mut self, table: &mut ChunkTable, bytes: u64) -> bool {
        let most_tiles = TILES_AN_UPDATE.min(bytes / bytes_to_rewrite(CellBox::new(IVec3::ZERO, TILE - 1)));
        let (mut tiles, mut searches) = (0, 0);
        while tiles < most_tiles
            && searches < SEARCHES_AN_UPDATE
            && let Some(tile) = self.stale.pop_front()
        {
            self.queued.remove(&tile);
            let Some(positions) = tile_in(table, tile) else { continue };
            let counts = ChunkCounts::new(table, positions);
            for (xs, y, z) in rows_of(positions) {
                table.update_leaps(xs, y, z, |x, _| {
                    let position = IVec3::new(x, y, z);
                    counts.open_leap(position).unwrap_or_else(|| {
                        searches += 1;
                        counts.searched_leap(position)
                    })
                });
            }
            tiles += 1;
        }
        tiles > 0
    }

    /// Recomputes every leap, on all cores.
    pub fn regrow_all(&mut self, table: &mut ChunkTable) {
        *self = Self::default();
        let tiles: Vec<_> = tiles_of(table.shape().positions).filter_map(|tile| tile_in(table, tile)).collect();
        for batch in tiles.chunks(1024) {
            let grow = |&positions: &CellBox| {
                let counts = ChunkCounts::new(table, positions);
                let leap = |at| counts.open_leap(at).unwrap_or_else(|| counts.searched_leap(at));
                positions.cells().filter(|&at| !table.is_occupied(at)).map(leap).collect()
            };
            let grown: Vec<Vec<u32>> = batch.par_iter().map(grow).collect();
            for (&positions, leaps) in batch.iter().zip(grown) {
                let mut leaps = leaps.into_iter();
                rows_of(positions)
                    .for_each(|(xs, y, z)| table.update_leaps(xs, y, z, |_, _| leaps.next().unwrap_or(0)));
            }
        }
    }
}

/// How far an obstacle is along one axis, and what that asks of a leap's side that faces it.
#[derive(Clone, Copy)]
struct Gap {
    /// Zero if the obstacle spans this coordinate.
    chunks: u32,
    /// The least side that reaches the obstacle, in its place in a leap.
    reaching: u32,
    /// The bits of a leap that stay when this side is pulled in, and the side that then just clears the obstacle.
    kept: u32,
    clearing: u32,
}

impl Gap {
    fn new(coordinate: i32, obstacle: CellBox, axis: usize) -> Self {
        let (below, above) = (coordinate - obstacle.max()[axis], obstacle.min()[axis] - coordinate);
        let chunks = below.max(above).clamp(0, REACH + 1) as u32;
        let shift = 5 * axis as u32 + if above > 0 { 15 } else { 0 };
        let kept = if chunks == 0 { 0 } else { !(31 << shift) };
        Self { chunks, reaching: chunks << shift, kept, clearing: chunks.saturating_sub(1) << shift }
    }

    fn wider(self, other: Self) -> Self {
        select_unpredictable(other.chunks > self.chunks, other, self)
    }
}

/// Where a leap reaches over `obstacle`, pulls in the one side that clears it and keeps the most.
fn cut_round(table: &mut ChunkTable, positions: CellBox, obstacle: CellBox) {
    // No side uses its top bit, so with that set one subtraction compares all six.
    let guards = pack_sides(IVec3::splat(16), IVec3::splat(16));
    table.prefetch(positions);
    let first = positions.min().x;
    let gaps: Vec<_> = (first..=positions.max().x).map(|x| Gap::new(x, obstacle, 0)).collect();
    for (xs, y, z) in rows_of(positions) {
        let (upright, deep) = (Gap::new(y, obstacle, 1), Gap::new(z, obstacle, 2));
        let (reaching, widest) = (upright.reaching | deep.reaching, upright.wider(deep));
        table.update_leaps(xs, y, z, |x, leap| {
            let across = gaps[(x - first) as usize];
            let reaches = ((leap | guards) - (reaching | across.reaching)) & guards == guards;
            let Gap { kept, clearing, .. } = across.wider(widest);
            select_unpredictable(reaches, leap & kept | clearing, leap)
        });
    }
}

/// A summed-volume table of the chunks within reach of a tile: any box is tested with eight look-ups.
struct ChunkCounts {
    covered: CellBox,
    /// Leaps stop at a fixed table's edge. A window's may pass it, as whatever enters there is cut round.
    limit: CellBox,
    strides: [usize; 3],
    sums: Vec<u16>,
}

impl ChunkCounts {
    fn new(table: &ChunkTable, tile: CellBox) -> Self {
        let covered = within_reach(tile);
        let inside = covered.intersection(table.shape().positions).unwrap_or(tile);
        let size = (covered.size() + 1).to_array().map(|side| side as usize);
        let strides = [1, size[0], size[0] * size[1]];
        let limit = if table.shape().wraps { covered } else { inside };
        let mut counts = Self { covered, limit, strides, sums: vec![0; size.iter().product()] };
        for (xs, y, z) in rows_of(inside) {
            let first = counts.offsets(IVec3::new(xs.start, y, z) + 1).iter().sum::<usize>();
            let mut occupied = table.occupied_along(xs.clone(), y, z);
            let mut sum = 0;
            for slot in &mut counts.sums[first..][..(covered.max().x + 1 - xs.start) as usize] {
                sum += u16::from(occupied.next().unwrap_or(false));
                *slot = sum;
            }
        }
        counts.sums.chunks_exact_mut(strides[2]).for_each(|slice| add_up(slice, strides[1]));
        add_up(&mut counts.sums, strides[2]);
        counts
    }

    fn offsets(&self, corner: IVec3) -> [usize; 3] {
        std::array::from_fn(|axis| (corner[axis] - self.covered.min()[axis]) as usize * self.strides[axis])
    }

    #[inline(always)]
    fn is_clear(&self, [[x0, y0, z0], [x1, y1, z1]]: [[usize; 3]; 2]) -> bool {
        let row = |at: usize| i32::from(self.sums[at + x1]) - i32::from(self.sums[at + x0]);
        row(y1 + z1) - row(y0 + z1) == row(y1 + z0) - row(y0 + z0)
    }

    /// How far a box may reach below and above a position.
    fn room(&self, position: IVec3, reach: i32) -> [IVec3; 2] {
        [position - self.limit.min(), self.limit.max() - position].map(|room| room.min(IVec3::splat(reach)))
    }

    #[inline]
    fn corners(&self, position: IVec3, reach: i32) -> [[usize; 3]; 2] {
        let [below, above] = self.room(position, reach);
        [self.offsets(position - below), self.offsets(position + above + 1)]
    }

    /// The longest leap, if nothing is in its way.
    fn open_leap(&self, position: IVec3) -> Option<u32> {
        let [below, above] = self.room(position, REACH);
        self.is_clear(self.corners(position, REACH)).then(|| pack_sides(below, above))
    }

    /// Starts from the largest clear cube, and pushes each side out in turn until all are blocked.
    fn searched_leap(&self, position: IVec3) -> u32 {
        let cube = [4, 2, 1].into_iter().fold(0, |reach, step| {
            if self.is_clear(self.corners(position, reach + step)) { reach + step } else { reach }
        });
        let (mut room, mut corners) = (self.room(position, REACH), self.corners(position, cube));
        for reached in cube..REACH {
            for (side, axis) in [(0, 0), (1, 0), (0, 2), (1, 2), (0, 1), (1, 1)] {
                if room[side][axis] > reached {
                    let mut grown = corners;
                    let (edge, stride) = (&mut grown[side][axis], self.strides[axis]);
                    *edge = if side == 0 { *edge - stride } else { *edge + stride };
                    if self.is_clear(grown) {
                        corners = grown;
                    } else {
                        room[side][axis] = reached;
                    }
                }
            }
        }
        pack_sides(room[0], room[1])
    }
}

/// Adds each stretch of `stride` values to the next.
fn add_up(values: &mut [u16], stride: usize) {
    values.chunks_exact_mut(stride).reduce(|before, after| {
        after.iter_mut().zip(&*before).for_each(|(sum, earlier)| *sum += earlier);
        after
    });
}

#[cfg(test)]
mod tests;
