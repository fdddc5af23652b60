//! The changes that one update will make, and what they cost.

use glam::IVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::chunk_table::TableShape;
use super::islands::Islands;
use super::leaps::Obstacles;
use super::material_rows::BlockTraits;
use super::materials::Materials;
use super::packed_grid::TableLimits;
use super::packed_scene::PackedScene;
use super::pieces::{PieceId, Pieces};
use super::prepacked::Prepacked;
use super::record::PackedChunk;
use super::record_store::RecordStore;
use super::writes::{PerPool, Pool, Writes};
use super::{SceneRef, UploadError};
use crate::parallel;
use crate::world::{Grid, GridId, Voxel};

/// What one chunk's bit, table word and ranges upload beside its record and colours.
const CHUNK_OVERHEAD_BYTES: u64 = 20 + 4 * Writes::RANGE_BYTES;

/// A window's update with fewer chunks than this is packed on the calling thread.
const TRICKLE_CHUNKS: usize = 8192;

/// A position, and what it holds now.
pub(super) type ChunkChange = (IVec3, Option<PackedChunk>);

pub(super) struct GridPlan {
    pub id: PieceId,
    /// A grid that is gone or empty has none.
    pub shape: Option<TableShape>,
    /// The front of the grid's queue.
    pub chunks: Vec<ChunkChange>,
}

#[derive(Default)]
pub(super) struct Plan {
    pub grids: Vec<GridPlan>,
    /// The most words that each pool needs afterwards.
    pub most_words: PerPool<u64>,
    /// About how many words of all pools are in use afterwards.
    pub live_words: u64,
    pub is_capped: bool,
    /// What is left of the budget.
    pub spare_bytes: u64,
    pub chunk_count: usize,
    pub traits: BlockTraits,
    /// The voxels whose shared record has been counted.
    pub shared: FxHashSet<Voxel>,
}

impl PackedScene {
    /// Packs changed chunks, oldest first, until `budget` bytes are spoken for. One chunk always goes.
    pub fn plan(
        &mut self,
        scene: SceneRef,
        new_materials: Option<&Materials>,
        budget: Option<u64>,
        limits: TableLimits,
    ) -> Result<Plan, UploadError> {
        self.prepacked.iter_mut().for_each(Prepacked::collect);
        let islands = self.follow_islands(scene);
        let plan = self.plan_pieces(Pieces { scene, islands: &islands }, new_materials, budget, limits);
        self.islands = islands;
        plan
    }

    fn follow_islands(&mut self, scene: SceneRef) -> FxHashMap<GridId, Islands> {
        let mut before = std::mem::take(&mut self.islands);
        let follow = |(id, grid)| match before.remove(&id) {
            Some(islands) => Some((id, islands.follow(grid)?)),
            None if self.grids.get(&PieceId::whole(id)).is_some_and(|packed| packed.has_seen(grid)) => None,
            None => Some((id, Islands::of(grid)?)),
        };
        scene.grids().filter_map(follow).collect()
    }

    fn plan_pieces(
        &mut self,
        pieces: Pieces,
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
        for (&id, _) in self.grids.iter().filter(|(id, _)| pieces.get(**id).is_none()) {
            plan.grids.push(GridPlan { id, shape: None, chunks: Vec::new() });
        }
        let mut changed = Vec::new();
        for (id, grid) in pieces.iter() {
            let packed = self.grids.entry(id).or_default();
            packed.catch_up(grid);
            let shape = packed.wanted_shape(grid, limits)?;
            if !packed.pending.is_empty() || shape != packed.shape() {
                changed.push((packed.pending.len(), id, grid, shape));
            }
        }
        // Short queues go first, so that a small edit does not wait behind a stream.
        changed.sort_by_key(|&(pending, ..)| pending);
        for (_, id, grid, shape) in changed {
            self.plan_grid(&mut plan, id, grid, shape, new_materials);
        }
        plan.live_words = plan.most_words.iter().sum::<u64>().saturating_sub(self.words_unused_after(&plan));
        Ok(plan)
    }

    fn plan_grid(
        &self,
        plan: &mut Plan,
        id: PieceId,
        grid: &Grid,
        shape: Option<TableShape>,
        new_materials: Option<&Materials>,
    ) {
        let packed = &self.grids[&id];
        let new_table = shape.filter(|&shape| packed.needs_new_table(shape));
        if let Some(bit_words) = new_table.map(TableShape::bit_words) {
            let table_words = &mut plan.most_words[Pool::ChunkTable as usize];
            // A lone table is replaced where it lies.
            *table_words = 32 * bit_words + if self.grids.len() == 1 { 0 } else { *table_words };
            plan.most_words[Pool::Occupancy as usize] += bit_words;
        }
        let pack_chunk = |chunk| match (new_materials, &self.prepacked) {
            (None, Some(prepacked)) => prepacked.pack(chunk),
            _ => PackedChunk::new(chunk, new_materials.unwrap_or(&self.materials)),
        };
        let pack = |position: IVec3| {
            let chunk = grid.chunk(position).filter(|_| shape.is_some_and(|shape| shape.positions.contains(position)));
            (position, chunk.and_then(pack_chunk))
        };
        let pays_for_leaps = plan.is_capped && new_table.is_none();
        // A stream's workers keep the other cores busy, and waiting for one of them would stall the frame.
        let is_trickle = shape.is_some_and(|shape| shape.wraps) && packed.pending.len() < TRICKLE_CHUNKS;
        let chunks = if plan.is_capped || is_trickle {
            plan.take(packed.pending.iter().copied().map(pack), |at| pays_for_leaps && packed.record(at).is_none())
        } else {
            let all = parallel::map(&Vec::from_iter(&packed.pending), |&&position| pack(position));
            plan.take(all.into_iter(), |_| false)
        };
        plan.grids.push(GridPlan { id, shape, chunks });
    }

    /// The gaps in the pools, and the records that a plan replaces.
    fn words_unused_after(&self, plan: &Plan) -> u64 {
        let replaced = plan.grids.iter().flat_map(|grid| {
            let records = grid.chunks.iter().filter_map(|&(position, _)| self.grids[&grid.id].record(position));
            records.map(|record| self.store.own_words(record))
        });
        self.pool_words().iter().sum::<u64>() - self.live_words().iter().sum::<u64>() + replaced.sum::<u64>()
    }
}

impl Plan {
    pub fn changes_picture(&self) -> bool {
        !self.grids.is_empty()
    }

    /// Takes chunks while the budget lasts. One that fills a vacant position also pays for the leaps round it.
    fn take(
        &mut self,
        mut changes: impl Iterator<Item = ChunkChange>,
        is_vacant: impl Fn(IVec3) -> bool,
    ) -> Vec<ChunkChange> {
        let (mut taken, mut filled) = (Vec::new(), Obstacles::default());
        while (self.spare_bytes > 0 || self.chunk_count == 0)
            && let Some((position, chunk)) = changes.next()
        {
            let words = chunk.as_ref().map_or([0, 0], |chunk| RecordStore::words_for(chunk, &mut self.shared));
            let mut bytes = 4 * (words[0] + words[1]) + CHUNK_OVERHEAD_BYTES;
            if chunk.is_some() && is_vacant(position) {
                bytes += filled.bytes_to_add(position);
                filled.add(position);
            }
            if bytes > self.spare_bytes && self.chunk_count > 0 {
                self.spare_bytes = 0;
                break;
            }
            self.spare_bytes = self.spare_bytes.saturating_sub(bytes);
            self.most_words[Pool::Occupancy as usize] += words[0];
            self.most_words[Pool::Colors as usize] += words[1];
            self.traits |= chunk.as_ref().map(|chunk| chunk.traits).unwrap_or_default();
            self.chunk_count += 1;
            taken.push((position, chunk));
        }
        taken
    }
}
