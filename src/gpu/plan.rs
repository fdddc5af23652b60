//! The changes that one update will make, and what they cost.

use glam::IVec3;
use rustc_hash::FxHashSet;

use super::leaps::Obstacles;
use super::materials::BlockTraits;
use super::record::PackedChunk;
use super::record_store::RecordStore;
use super::table::TableShape;
use super::writes::{Pool, Writes};
use crate::world::{GridId, Voxel};

/// What one chunk's bit, table word and ranges upload beside its record and colours.
const CHUNK_OVERHEAD_BYTES: u64 = 20 + 4 * Writes::RANGE_BYTES;

/// A position, and what it holds now.
pub(super) type ChunkChange = (IVec3, Option<PackedChunk>);

pub(super) struct GridPlan {
    pub id: GridId,
    /// A grid that is gone or empty has none.
    pub shape: Option<TableShape>,
    /// The front of the grid's queue.
    pub chunks: Vec<ChunkChange>,
}

#[derive(Default)]
pub(super) struct Plan {
    pub grids: Vec<GridPlan>,
    /// The most words that each pool needs afterwards.
    pub most_words: [u64; 4],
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

impl Plan {
    pub fn changes_picture(&self) -> bool {
        !self.grids.is_empty()
    }

    /// Takes chunks while the budget lasts. One that fills a vacant position also pays for the leaps round it.
    pub fn take(
        &mut self,
        mut changes: impl Iterator<Item = ChunkChange>,
        is_vacant: impl Fn(IVec3) -> bool,
    ) -> Vec<ChunkChange> {
        let (mut taken, mut filled) = (Vec::new(), Obstacles::default());
        while (self.spare_bytes > 0 || self.chunk_count == 0)
            && let Some((position, chunk)) = changes.next()
        {
            let words =
                chunk.as_ref().map_or([0, 0], |chunk| RecordStore::words_for(&chunk.contents, &mut self.shared));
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
            self.traits = self.traits | chunk.as_ref().map(|chunk| chunk.traits).unwrap_or_default();
            self.chunk_count += 1;
            taken.push((position, chunk));
        }
        taken
    }
}
