//! Leap distances: the empty box round each empty chunk, which a ray crosses in one step.
//!
//! They are a cache of `chunk_occupancy`. A box that is too small costs time; one that is too large would hide
//! voxels. So filling a chunk cuts the boxes round it at once, and boxes grow back a tile at a time.

use std::collections::VecDeque;

use glam::{IVec3, UVec3};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::brick_boxes::{pack_sides, unpack_sides};
use super::table::{ChunkTable, GROUP};
use super::writes::Writes;
use crate::world::CellBox;

/// The most chunks that a box reaches on each side. A longer reach makes edits dearer and rays hardly faster.
const REACH: i32 = 7;
const TILE: IVec3 = IVec3::new(16, 8, 16);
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
    /// Adds a chunk, and returns the most bytes that this adds to the repair.
    pub fn add(&mut self, position: IVec3) -> u64 {
        let cost = |obstacle| bytes_to_rewrite(within_reach(obstacle));
        let cluster = position.div_euclid(CLUSTER);
        let before = self.0.get(&cluster).copied();
        let after = before.unwrap_or(CellBox::at(position)).union(CellBox::at(position));
        self.0.insert(cluster, after);
        cost(after) - before.map_or(0, cost)
    }
}

/// Keeps the leaps of one table valid, and remembers where they are shorter than they could be.
#[derive(Clone, Default)]
pub(super) struct Leaps {
    stale: VecDeque<IVec3>,
    queued: FxHashSet<IVec3>,
}

impl Leaps {
    /// The most bytes that one call of [`regrow_one_tile`](Self::regrow_one_tile) uploads.
    pub fn tile_bytes() -> u64 {
        bytes_to_rewrite(CellBox::new(IVec3::ZERO, TILE - 1))
    }

    /// Cuts every box that reaches over a new chunk.
    pub fn avoid(&mut self, table: &mut ChunkTable, obstacles: Obstacles) {
        for obstacle in obstacles.0.into_values() {
            let Some(near) = within_reach(obstacle).intersection(table.shape().positions) else { continue };
            table.update_leaps(near, |position, leap| cut(leap, position, obstacle));
            self.mark_stale(near);
        }
    }

    /// Gives leaps to empty positions that have entered a window, whose other chunks are all within `kept`.
    pub fn enter(&mut self, table: &mut ChunkTable, slab: CellBox, kept: CellBox) {
        let longest = pack_sides(IVec3::splat(REACH), IVec3::splat(REACH));
        table.update_leaps(slab, |position, _| cut(longest, position, kept));
        self.mark_stale(slab);
    }

    /// Notes that the boxes round an emptied chunk could be larger.
    pub fn chunk_emptied(&mut self, position: IVec3) {
        self.mark_stale(CellBox::at(position).grown(UVec3::ONE));
    }

    fn mark_stale(&mut self, positions: CellBox) {
        self.stale.extend(tiles_of(positions).filter(|tile| self.queued.insert(*tile)));
    }

    /// Recomputes the tile that has waited longest, and tells whether there was one.
    pub fn regrow_one_tile(&mut self, table: &mut ChunkTable) -> bool {
        while let Some(tile) = self.stale.pop_front() {
            self.queued.remove(&tile);
            if let Some(positions) = tile_in(table, tile) {
                let counts = ChunkCounts::new(table, positions);
                table.update_leaps(positions, |position, _| counts.leap(position));
                return true;
            }
        }
        false
    }

    /// Recomputes every leap, on all cores.
    pub fn regrow_all(&mut self, table: &mut ChunkTable) {
        *self = Self::default();
        let tiles: Vec<_> = tiles_of(table.shape().positions).filter_map(|tile| tile_in(table, tile)).collect();
        for batch in tiles.chunks(256) {
            let grow = |&positions: &CellBox| {
                let counts = ChunkCounts::new(table, positions);
                positions.cells().filter(|&at| !table.is_occupied(at)).map(|at| counts.leap(at)).collect()
            };
            let grown: Vec<Vec<u32>> = batch.par_iter().map(grow).collect();
            for (&positions, leaps) in batch.iter().zip(grown) {
                let mut leaps = leaps.into_iter();
                table.update_leaps(positions, |_, _| leaps.next().unwrap_or(0));
            }
        }
    }
}

/// Pulls in the one side of a leap's box that clears `obstacle` and keeps the most.
#[inline]
fn cut(leap: u32, position: IVec3, obstacle: CellBox) -> u32 {
    let (mut down, mut up) = unpack_sides(leap);
    let (below, above) = (position - obstacle.max(), obstacle.min() - position);
    if (down.cmplt(below) | up.cmplt(above)).any() {
        return leap;
    }
    let gap = below.max(above);
    let axis = gap.max_position();
    if gap[axis] <= 0 {
        return 0;
    }
    (if below[axis] > 0 { &mut down } else { &mut up })[axis] = gap[axis] - 1;
    pack_sides(down, up)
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
        for z in inside.min().z..=inside.max().z {
            for y in inside.min().y..=inside.max().y {
                let row = counts.offsets(IVec3::new(covered.min().x, y, z) + 1).iter().sum::<usize>();
                let mut sum = 0;
                for (x, slot) in (covered.min().x..).zip(&mut counts.sums[row..row + size[0] - 1]) {
                    let position = IVec3::new(x, y, z);
                    sum += u16::from((inside.min().x..=inside.max().x).contains(&x) && table.is_occupied(position));
                    *slot = sum;
                }
            }
        }
        counts.sums.chunks_exact_mut(strides[2]).for_each(|slice| add_up(slice, strides[1]));
        add_up(&mut counts.sums, strides[2]);
        counts
    }

    fn offsets(&self, corner: IVec3) -> [usize; 3] {
        std::array::from_fn(|axis| (corner[axis] - self.covered.min()[axis]) as usize * self.strides[axis])
    }

    #[inline]
    fn is_clear(&self, [x0, y0, z0]: [usize; 3], [x1, y1, z1]: [usize; 3]) -> bool {
        let row = |at: usize| i32::from(self.sums[at + x1]) - i32::from(self.sums[at + x0]);
        row(y1 + z1) - row(y0 + z1) == row(y1 + z0) - row(y0 + z0)
    }

    /// Pushes each side out in turn until all are blocked.
    fn leap(&self, position: IVec3) -> u32 {
        let mut room = [
            (position - self.limit.min()).min(IVec3::splat(REACH)),
            (self.limit.max() - position).min(IVec3::splat(REACH)),
        ];
        if self.is_clear(self.offsets(position - room[0]), self.offsets(position + room[1] + 1)) {
            return pack_sides(room[0], room[1]);
        }
        let mut corners = [self.offsets(position), self.offsets(position + 1)];
        for reached in 0..REACH {
            for (side, axis) in [(0, 0), (1, 0), (0, 2), (1, 2), (0, 1), (1, 1)] {
                if room[side][axis] > reached {
                    let mut grown = corners;
                    let (edge, stride) = (&mut grown[side][axis], self.strides[axis]);
                    *edge = if side == 0 { *edge - stride } else { *edge + stride };
                    if self.is_clear(grown[0], grown[1]) {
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
