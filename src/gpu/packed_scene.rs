//! Turns a scene's changes into writes to the pools.
//!
//! An update has two halves. [`PackedScene::plan`] packs the changed chunks and checks the limits, and changes
//! nothing that is drawn. [`PackedScene::commit`] cannot fail. So an error leaves the picture as it was.

use glam::IVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::UploadError;
use super::allocator::Allocator;
use super::ball::Ball;
use super::leaps::Obstacles;
use super::materials::{BlockTraits, Materials};
use super::packed_grid::{PackedGrid, TableLimits};
use super::plan::{GridPlan, Plan};
use super::record::PackedChunk;
use super::record_store::RecordStore;
use super::table::TableShape;
use super::writes::{Pool, Writes};
use crate::world::{GridId, Scene};

/// A window's update with fewer chunks than this is packed on the calling thread.
const TRICKLE_CHUNKS: usize = 8192;

/// The CPU's account of what the pools hold.
#[derive(Clone)]
pub(super) struct PackedScene {
    pub grids: FxHashMap<GridId, PackedGrid>,
    pub materials: Materials,
    /// Of every voxel that has been packed.
    pub traits: BlockTraits,
    /// Counts in words of `chunk_occupancy`. The chunk table has 32 words for each.
    tables: Allocator,
    store: RecordStore,
}

impl PackedScene {
    pub fn new(materials: Materials) -> Self {
        let (grids, traits, tables, store) = Default::default();
        Self { grids, materials, traits, tables, store }
    }

    fn per_pool(&self, measure: fn(&Allocator) -> u32) -> [u64; 4] {
        let tables = u64::from(measure(&self.tables));
        [tables, 32 * tables, measure(&self.store.occupancy).into(), measure(&self.store.colors).into()]
    }

    /// The words that each pool needs.
    pub fn pool_words(&self) -> [u64; 4] {
        self.per_pool(Allocator::end)
    }

    /// The words of each pool that are in use.
    pub fn live_words(&self) -> [u64; 4] {
        self.per_pool(Allocator::live)
    }

    pub fn pending_chunks(&self) -> usize {
        self.grids.values().map(|grid| grid.pending.len()).sum()
    }

    /// Whether what has been packed would be the same under other materials.
    pub fn holds_under(&self, materials: &Materials) -> bool {
        !self.traits.has(BlockTraits::UNKNOWN) && materials.packs_like(&self.materials)
    }

    pub fn has_window(&self) -> bool {
        self.grids.values().flat_map(|grid| &grid.table).any(|table| table.shape().wraps)
    }

    /// Packs changed chunks, oldest first, until `budget` bytes are spoken for. One chunk always goes.
    pub fn plan(
        &mut self,
        scene: &Scene,
        new_materials: Option<&Materials>,
        budget: Option<u64>,
        limits: TableLimits,
    ) -> Result<Plan, UploadError> {
        let mut plan = Plan {
            most_words: self.pool_words(),
            is_capped: budget.is_some(),
            spare_bytes: budget.unwrap_or(u64::MAX),
            ..Plan::default()
        };
        for (&id, _) in self.grids.iter().filter(|(id, _)| scene.grid(**id).is_none()) {
            plan.grids.push(GridPlan { id, shape: None, chunks: Vec::new() });
        }
        let mut changed = Vec::new();
        for (id, grid) in scene.grids() {
            let packed = self.grids.entry(id).or_default();
            packed.catch_up(grid);
            let shape = packed.wanted_shape(grid, limits)?;
            if !packed.pending.is_empty() || shape != packed.shape() {
                changed.push((packed.pending.len(), id, shape));
            }
        }
        // Short queues go first, so that a small edit does not wait behind a stream.
        changed.sort_by_key(|&(pending, ..)| pending);
        for (_, id, shape) in changed {
            let packed = &self.grids[&id];
            let new_table = shape.filter(|&shape| packed.needs_new_table(shape));
            if let Some(words) = new_table.map(TableShape::bit_words) {
                // A lone table is replaced where it lies.
                let words =
                    words + if self.grids.len() == 1 { 0 } else { plan.most_words[Pool::ChunkOccupancy as usize] };
                plan.most_words[Pool::ChunkOccupancy as usize] = words;
                plan.most_words[Pool::ChunkTable as usize] = 32 * words;
            }
            let pack = |position: IVec3| {
                let chunk =
                    scene[id].chunk(position).filter(|_| shape.is_some_and(|shape| shape.positions.contains(position)));
                (position, chunk.and_then(|chunk| PackedChunk::new(chunk, new_materials.unwrap_or(&self.materials))))
            };
            let is_vacant = |position| new_table.is_none() && packed.record(position).is_none();
            // A stream's workers keep the other cores busy, and waiting for one of them would stall the frame.
            let is_trickle = shape.is_some_and(|shape| shape.wraps) && packed.pending.len() < TRICKLE_CHUNKS;
            let chunks = if plan.is_capped || is_trickle {
                plan.take(packed.pending.iter().copied().map(pack), |position| budget.is_some() && is_vacant(position))
            } else {
                let all: Vec<_> = packed.pending.par_iter().with_min_len(2).copied().map(pack).collect();
                plan.take(all.into_iter(), |_| false)
            };
            plan.grids.push(GridPlan { id, shape, chunks });
        }
        let replaced = plan.grids.iter().flat_map(|grid| {
            let records = grid.chunks.iter().filter_map(|&(position, _)| self.grids[&grid.id].record(position));
            records.map(|record| self.store.own_words(record))
        });
        let unused =
            self.pool_words().iter().sum::<u64>() - self.live_words().iter().sum::<u64>() + replaced.sum::<u64>();
        plan.live_words = plan.most_words.iter().sum::<u64>().saturating_sub(unused);
        Ok(plan)
    }

    /// Carries a plan out, and returns the writes that bring the pools up to date.
    pub fn commit(&mut self, scene: &Scene, plan: Plan) -> Writes {
        let mut writes = Writes::default();
        let reshapes = plan.grids.iter().any(|GridPlan { id, shape, .. }| self.grids[id].shape() != *shape);
        // Every release comes before any insert, so that no word is written twice.
        for GridPlan { id, shape, chunks } in &plan.grids {
            let packed = self.grids.entry(*id).or_default();
            packed.reshape(*shape, &mut self.tables, &mut self.store);
            chunks
                .iter()
                .filter_map(|&(position, _)| packed.record(position))
                .for_each(|record| self.store.release(record));
        }
        let edited = plan.changes_picture();
        for GridPlan { id, chunks, .. } in plan.grids {
            let (Some(grid), Some(packed)) = (scene.grid(id), self.grids.get_mut(&id)) else {
                self.grids.remove(&id);
                continue;
            };
            let (count, mut filled) = (chunks.len(), Obstacles::default());
            for (position, chunk) in chunks {
                let traits = chunk.as_ref().map(|chunk| chunk.traits).unwrap_or_default();
                self.traits = self.traits | traits;
                if traits.has(BlockTraits::EMISSIVE) {
                    packed.glowing.extend(grid.chunk(position).map(|chunk| (position, chunk.clone())));
                } else {
                    packed.glowing.remove(&position);
                }
                let record =
                    chunk.map(|chunk| (self.store.insert(&chunk.contents, &self.materials, &mut writes), chunk.bounds));
                if let Some(ball) = &mut packed.ball
                    && let Some(chunk) = grid.chunk(position)
                {
                    ball.enclose(position, chunk);
                }
                packed.set_chunk(position, record, &mut filled);
                packed.pop_pending();
            }
            if let Some(table) = &mut packed.table {
                let mostly_new = !plan.is_capped && count as u64 > table.shape().positions.volume() / 16 + 256;
                if table.is_new() {
                    // While chunks are pending, the device holds voxels that the grid does not.
                    packed.ball = Ball::around(grid).filter(|_| packed.pending.is_empty() && !table.shape().wraps);
                }
                if table.is_new() || mostly_new {
                    packed.leaps.regrow_all(table);
                } else {
                    packed.leaps.avoid(table, filled);
                }
            }
        }
        // Leaps grow back in frames without edits. A window has few such frames, so it waits only while it moves.
        let mut may_regrow = !reshapes;
        for PackedGrid { table, leaps, .. } in self.grids.values_mut() {
            let Some(table) = table else { continue };
            if may_regrow && (!edited || table.shape().wraps) {
                may_regrow = !leaps.regrow_some(table, plan.spare_bytes);
            }
            table.flush(&mut writes);
        }
        writes
    }
}
