//! Leap distances: the empty box round each empty chunk, which a ray crosses in one step.
//!
//! They are a cache of `chunk_occupancy`. A box that is too small costs time; one that is too large would hide
//! voxels. So filling a chunk cuts the boxes round it at once, and boxes grow back a few tiles at a time.

mod search;

use std::collections::VecDeque;
use std::hint::select_unpredictable;
use std::sync::{Arc, OnceLock};

use glam::{IVec3, UVec3};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::search::ChunkCounts;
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
/// A stream has more to regrow, and another thread does this many tiles at a time.
const TILES_A_BATCH: u64 = 12;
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

fn bytes_of_tile() -> u64 {
    bytes_to_rewrite(CellBox::new(IVec3::ZERO, TILE - 1))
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
#[derive(Default)]
pub(super) struct Leaps {
    stale: VecDeque<IVec3>,
    queued: FxHashSet<IVec3>,
    batch: Option<Batch>,
}

/// Tiles that another thread is regrowing, and where it leaves them.
struct Batch {
    tiles: Vec<IVec3>,
    regrown: Arc<OnceLock<Vec<Regrown>>>,
}

/// The leaps of one tile, for each of its positions. Those of occupied ones are zero.
struct Regrown {
    tile: IVec3,
    positions: CellBox,
    leaps: Vec<u32>,
}

impl Regrown {
    fn new(table: &ChunkTable, tile: IVec3) -> Option<Self> {
        let positions = tile_in(table, tile)?;
        let counts = ChunkCounts::new(table, positions);
        let leap = |at| {
            if table.is_occupied(at) { 0 } else { counts.open_leap(at).unwrap_or_else(|| counts.searched_leap(at)) }
        };
        Some(Self { tile, positions, leaps: positions.cells().map(leap).collect() })
    }

    fn write(&self, table: &mut ChunkTable) {
        let (first, size) = (self.positions.min(), self.positions.size().as_ivec3());
        let Some(positions) = self.positions.intersection(table.shape().positions) else { return };
        table.prefetch(positions);
        for (xs, y, z) in rows_of(positions) {
            let row = size.x * (y - first.y + size.y * (z - first.z));
            table.update_leaps(xs, y, z, |x, _| self.leaps[(row + x - first.x) as usize]);
        }
    }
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

    /// Recomputes the few tiles that have waited longest, and takes their upload from `bytes`. Tells whether it did any.
    pub fn regrow_some(&mut self, table: &mut ChunkTable, bytes: &mut u64) -> bool {
        let most_tiles = TILES_AN_UPDATE.min(*bytes / bytes_of_tile());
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
        *bytes -= tiles * bytes_of_tile();
        tiles > 0
    }

    /// The same for a window. It writes the tiles that another thread has recomputed, and hands that the next ones.
    pub fn regrow_in_background(&mut self, table: &mut ChunkTable, bytes: &mut u64) {
        let most_tiles = TILES_A_BATCH.min(*bytes / bytes_of_tile()) as usize;
        let finished = self.batch.take_if(|batch| most_tiles > 0 && batch.regrown.get().is_some());
        for (index, regrown) in finished.iter().flat_map(|batch| batch.regrown.get()).flatten().enumerate() {
            if index >= most_tiles {
                self.mark_stale(regrown.positions);
            } else if !self.queued.contains(&regrown.tile) {
                // A tile that is stale again may have a new chunk within reach, which these leaps would hide.
                regrown.write(table);
                *bytes -= bytes_of_tile();
            }
        }
        if self.batch.is_none() && most_tiles > 0 && !self.stale.is_empty() {
            let tiles: Vec<_> = self.stale.drain(..most_tiles.min(self.stale.len())).collect();
            tiles.iter().for_each(|tile| _ = self.queued.remove(tile));
            let (regrown, occupancy) = (Arc::<OnceLock<_>>::default(), table.without_words());
            self.batch = Some(Batch { tiles: tiles.clone(), regrown: regrown.clone() });
            let regrow =
                move || _ = regrown.set(tiles.into_iter().filter_map(|tile| Regrown::new(&occupancy, tile)).collect());
            if cfg!(web) { regrow() } else { rayon::spawn(regrow) }
        }
    }

    /// The tiles that wait to be regrown, of which a batch counts as one.
    pub fn backlog(&self) -> usize {
        self.stale.len() + usize::from(self.batch.is_some())
    }

    /// Recomputes every leap, on all cores.
    pub fn regrow_all(&mut self, table: &mut ChunkTable) {
        *self = Self::default();
        regrow(table, &tiles_of(table.shape().positions).collect::<Vec<_>>());
    }

    /// Recomputes all that are shorter than they could be, on all cores.
    pub fn regrow_stale(&mut self, table: &mut ChunkTable) {
        let Self { mut stale, batch, .. } = std::mem::take(self);
        stale.extend(batch.into_iter().flat_map(|batch| batch.tiles));
        regrow(table, stale.make_contiguous());
    }
}

fn regrow(table: &mut ChunkTable, tiles: &[IVec3]) {
    for batch in tiles.chunks(1024) {
        let grown: Vec<_> = batch.par_iter().filter_map(|&tile| Regrown::new(table, tile)).collect();
        grown.iter().for_each(|regrown| regrown.write(table));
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

#[cfg(test)]
mod tests;
