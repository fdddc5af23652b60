//! What the pools hold, as the CPU knows it.
//!
//! An update has two halves. [`PackedScene::plan`] packs the changed chunks and checks the limits, and changes
//! nothing that is drawn. [`PackedScene::commit`] cannot fail. So an error leaves the picture as it was.

use rustc_hash::FxHashMap;

use super::allocator::Allocator;
use super::islands::Islands;
use super::levels::ResidentRegions;
use super::material_rows::BlockTraits;
use super::materials::Materials;
use super::packed_grid::PackedGrid;
use super::pieces::PieceId;
use super::prepacked::Prepacked;
use super::record_store::RecordStore;
use super::writes::PerPool;
use crate::world::GridId;

/// The CPU's account of what the pools hold.
pub(super) struct PackedScene {
    pub grids: FxHashMap<PieceId, PackedGrid>,
    /// Of the grids that are split.
    pub islands: FxHashMap<GridId, Islands>,
    /// Of the grids that have coarse levels.
    pub regions: FxHashMap<GridId, ResidentRegions>,
    /// Set while a grid is streamed. It packs under `materials`.
    pub prepacked: Option<Prepacked>,
    /// Whether the next commit grows back all leaps.
    pub finishes_leaps: bool,
    pub materials: Materials,
    /// Of every voxel that has been packed.
    pub traits: BlockTraits,
    /// Of the chunk table, in units of 32 words.
    pub tables: Allocator,
    pub store: RecordStore,
}

impl PackedScene {
    pub fn new(materials: Materials) -> Self {
        let (grids, islands, regions, traits, tables, store) = Default::default();
        Self { grids, islands, regions, prepacked: None, finishes_leaps: false, materials, traits, tables, store }
    }

    fn per_pool(&self, measure: fn(&Allocator) -> u32) -> PerPool<u64> {
        [
            32 * u64::from(measure(&self.tables)),
            measure(&self.store.occupancy).into(),
            measure(&self.store.colors).into(),
        ]
    }

    /// The words that each pool needs.
    pub fn pool_words(&self) -> PerPool<u64> {
        self.per_pool(Allocator::end)
    }

    /// The words of each pool that are in use.
    pub fn live_words(&self) -> PerPool<u64> {
        self.per_pool(Allocator::live)
    }

    pub fn pending_chunks(&self) -> usize {
        self.grids.values().map(|grid| grid.pending.len()).sum()
    }

    /// Whether what has been packed would be the same under other materials.
    pub fn holds_under(&self, materials: &Materials) -> bool {
        !self.traits.intersects(BlockTraits::UNKNOWN) && materials.packs_like(&self.materials)
    }

    pub fn has_window(&self) -> bool {
        self.grids.values().flat_map(|grid| &grid.table).any(|table| table.shape().wraps)
    }
}
