//! Turns a scene's changes into writes to the pools.
//!
//! An update has two halves. [`PackedScene::plan`] packs the changed chunks and checks the limits, and changes
//! nothing that is drawn. [`PackedScene::commit`] cannot fail. So an error leaves the picture as it was.

use glam::IVec3;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::UploadError;
use super::allocator::Allocator;
use super::ball::Ball;
use super::leaps::{Leaps, Obstacles};
use super::materials::{BlockTraits, Materials};
use super::packed_grid::PackedGrid;
use super::record::PackedChunk;
use super::record_store::RecordStore;
use super::table::TableShape;
use super::writes::{Pool, Writes};
use crate::world::{GridId, Scene};

/// What one chunk's bit, table word and ranges upload beside its record and colours.
const CHUNK_OVERHEAD_BYTES: u64 = 20 + 4 * Writes::RANGE_BYTES;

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

/// The changes that one update will make.
#[derive(Default)]
pub(super) struct Plan {
    /// Grids that are gone have no shape.
    grids: Vec<GridPlan>,
    /// The most words that each pool needs afterwards.
    pub most_words: [u64; 4],
    /// About how many words of all pools are in use afterwards.
    pub live_words: u64,
    is_capped: bool,
    /// What the budget leaves for growing leaps back.
    spare_bytes: u64,
}

struct GridPlan {
    id: GridId,
    shape: Option<TableShape>,
    /// The front of the grid's queue.
    chunks: Vec<(IVec3, Option<PackedChunk>)>,
}

impl Plan {
    pub fn chunk_count(&self) -> usize {
        self.grids.iter().map(|grid| grid.chunks.len()).sum()
    }

    pub fn traits(&self) -> BlockTraits {
        let chunks = self.grids.iter().flat_map(|grid| &grid.chunks).flat_map(|(_, chunk)| chunk);
        chunks.fold(BlockTraits::default(), |all, chunk| all | chunk.traits)
    }

    pub fn changes_picture(&self) -> bool {
        !self.grids.is_empty()
    }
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

    pub fn has_window(&self) -> bool {
        self.grids.values().flat_map(|grid| &grid.table).any(|table| table.shape().wraps)
    }

    /// Packs changed chunks, oldest first, until `budget` bytes are spoken for. One chunk always goes.
    pub fn plan(
        &mut self,
        scene: &Scene,
        new_materials: Option<&Materials>,
        budget: Option<u64>,
        allowed: u64,
    ) -> Result<Plan, UploadError> {
        let mut plan = Plan {
            most_words: self.pool_words(),
            is_capped: budget.is_some(),
            spare_bytes: budget.unwrap_or(u64::MAX),
            ..Plan::default()
        };
        let materials = new_materials.unwrap_or(&self.materials);
        for (&id, _) in self.grids.iter().filter(|(id, _)| scene.grid(**id).is_none()) {
            plan.grids.push(GridPlan { id, shape: None, chunks: Vec::new() });
        }
        for (id, grid) in scene.grids() {
            let packed = self.grids.entry(id).or_default();
            packed.catch_up(grid);
            let shape = packed.wanted_shape(grid, allowed)?;
            if packed.pending.is_empty() && shape == packed.table.as_ref().map(|table| table.shape()) {
                continue;
            }
            let new_table = shape.filter(|&shape| packed.needs_new_table(shape));
            plan.most_words[Pool::ChunkOccupancy as usize] += new_table.map_or(0, TableShape::bit_words);
            plan.most_words[Pool::ChunkTable as usize] += new_table.map_or(0, |shape| 32 * shape.bit_words());

            let (mut chunks, mut filled) = (Vec::new(), Obstacles::default());
            let mut shared = FxHashSet::default();
            let batch_len = if budget.is_none() { 4096 } else { 32 };
            packed.pending.make_contiguous();
            'batches: for batch in packed.pending.as_slices().0.chunks(batch_len) {
                let pack = |&position: &IVec3| {
                    let chunk =
                        grid.chunk(position).filter(|_| shape.is_some_and(|shape| shape.positions.contains(position)));
                    (position, chunk.and_then(|chunk| PackedChunk::new(chunk, materials)))
                };
                // Under a budget the work is small, and waiting for a busy thread pool would stall the frame.
                let batch: Vec<_> = if budget.is_none() {
                    batch.par_iter().with_min_len(2).map(pack).collect()
                } else {
                    batch.iter().map(pack).collect()
                };
                for (position, chunk) in batch {
                    let words =
                        chunk.as_ref().map_or([0, 0], |chunk| RecordStore::words_for(&chunk.contents, &mut shared));
                    let cuts_leaps = chunk.is_some() && new_table.is_none() && packed.record(position).is_none();
                    let repair = if cuts_leaps { filled.add(position) } else { 0 };
                    let bytes = 4 * (words[0] + words[1]) + CHUNK_OVERHEAD_BYTES + repair;
                    if bytes > plan.spare_bytes && (!chunks.is_empty() || plan.chunk_count() > 0) {
                        plan.spare_bytes = 0;
                        break 'batches;
                    }
                    plan.spare_bytes = plan.spare_bytes.saturating_sub(bytes);
                    plan.most_words[Pool::Occupancy as usize] += words[0];
                    plan.most_words[Pool::Colors as usize] += words[1];
                    chunks.push((position, chunk));
                }
            }
            plan.grids.push(GridPlan { id, shape, chunks });
        }
        let added = plan.most_words.iter().sum::<u64>() - self.pool_words().iter().sum::<u64>();
        let replaced = plan.grids.iter().flat_map(|grid| {
            let records = grid.chunks.iter().filter_map(|&(position, _)| self.grids[&grid.id].record(position));
            records.map(|record| self.store.own_words(record))
        });
        plan.live_words = self.live_words().iter().sum::<u64>() + added - replaced.sum::<u64>();
        Ok(plan)
    }

    /// Carries a plan out, and returns the writes that bring the pools up to date.
    pub fn commit(&mut self, scene: &Scene, plan: Plan) -> Writes {
        let mut writes = Writes::default();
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
                match grid.chunk(position).filter(|_| traits.has(BlockTraits::EMISSIVE)) {
                    Some(chunk) => packed.glowing.insert(position, chunk.clone()),
                    None => packed.glowing.remove(&position),
                };
                let record =
                    chunk.map(|chunk| (self.store.insert(&chunk.contents, &self.materials, &mut writes), chunk.bounds));
                if let Some((ball, chunk)) = packed.ball.as_mut().zip(grid.chunk(position)) {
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
        // Leaps grow back in frames without edits. A window has few such frames, so it does not wait for one.
        let mut may_regrow = plan.spare_bytes >= Leaps::tile_bytes();
        for PackedGrid { table, leaps, .. } in self.grids.values_mut() {
            let Some(table) = table else { continue };
            if may_regrow && (!edited || table.shape().wraps) {
                may_regrow = !leaps.regrow_one_tile(table);
            }
            table.flush(&mut writes);
        }
        writes
    }
}
