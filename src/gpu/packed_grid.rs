//! What the device holds of one grid, and what it still lacks.

use std::collections::VecDeque;

use glam::{IVec3, UVec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::UploadError;
use super::allocator::Allocator;
use super::ball::Ball;
use super::chunk_table::{ChunkTable, TableShape};
use super::emitters::GlowingChunk;
use super::leaps::{Leaps, Obstacles};
use super::record_store::RecordStore;
use super::writes::Pool;
use crate::stamp::Stamp;
use crate::world::{CellBox, Changes, Chunk, Grid, Revision};

/// The most cells on one axis of a resident grid. The shader counts cells in the mantissa of an `f32`.
pub(super) const MAX_EXTENT: u32 = 1 << 20;

/// A new table has this many spare chunks on every side, so that building on a surface does not outgrow it.
pub(super) const MARGIN: u32 = 2;

/// How large a table may be.
#[derive(Clone, Copy)]
pub(super) struct TableLimits {
    bytes: u64,
    extent: u32,
}

impl TableLimits {
    /// For sizing a scene without holding it.
    pub const NONE: Self = Self { bytes: u64::MAX, extent: u32::MAX };

    /// For a device that allows one buffer this many bytes.
    pub fn of_device(bytes: u64) -> Self {
        Self { bytes, extent: MAX_EXTENT }
    }
}

#[derive(Default)]
pub(super) struct PackedGrid {
    pub table: Option<ChunkTable>,
    pub leaps: Leaps,
    /// Round every resident voxel. It shrinks only with the table.
    bounds: Option<CellBox>,
    /// Round every resident voxel too, if the grid was small when its table was made.
    pub ball: Option<Ball>,
    /// The chunks that give off light.
    pub glowing: FxHashMap<IVec3, GlowingChunk>,
    /// Changes whenever those do.
    pub glowing_stamp: Stamp,
    /// Positions whose chunk may differ from the resident one, oldest first.
    pub pending: VecDeque<IVec3>,
    queued: FxHashSet<IVec3>,
    seen: Option<Revision>,
    /// The window as of `seen`.
    window: Option<CellBox>,
    /// Set when the table should be fitted to the grid afresh.
    replaced: bool,
    /// Round the pending chunks that the table has no place for.
    outside: Option<CellBox>,
}

impl PackedGrid {
    pub fn shape(&self) -> Option<TableShape> {
        self.table.as_ref().map(ChunkTable::shape)
    }

    /// The box that rays are clipped to, or `None` if there is nothing to draw.
    pub fn visible_bounds(&self) -> Option<CellBox> {
        self.bounds?.intersection(self.table.as_ref()?.shape().positions.chunks_to_cells())
    }

    pub fn record(&self, position: IVec3) -> Option<u32> {
        self.table.as_ref().filter(|table| table.shape().positions.contains(position))?.record(position)
    }

    /// Whether the grid has not changed since the last [`catch_up`](Self::catch_up).
    pub fn has_seen(&self, grid: &Grid) -> bool {
        self.seen == Some(grid.revision()) && self.window.is_some() == grid.window().is_some()
    }

    /// Queues the chunks that have changed. Nothing that is drawn changes here.
    pub fn catch_up(&mut self, grid: &Grid) {
        let window = grid.window().map(|window| window.chunks());
        let mut positions = match self.seen.map(|seen| grid.changes_since(seen)) {
            Some(Changes::Chunks(positions)) if window.is_some() == self.window.is_some() => positions,
            _ => {
                self.replaced = true;
                let resident = self.table.iter().flat_map(ChunkTable::records).map(|(position, _)| position);
                let mut all: Vec<_> = grid.chunks().map(|(position, _)| position).chain(resident).collect();
                // Neighbours in space become neighbours in memory, whatever order the grid was built in.
                all.sort_unstable_by_key(|position| {
                    (position.z >> 2, position.x >> 2, position.y, position.z, position.x)
                });
                all
            }
        };
        if let (Some(now), Some(before)) = (window, self.window) {
            let entering = now.without(before).into_iter().flat_map(|slab| grid.chunks_in(slab));
            positions.extend(entering.map(|(position, _)| position));
        }
        let covered = self.table.as_ref().map(|table| table.shape().positions);
        for position in positions {
            let matters = window.is_none_or(|window| window.contains(position)) || self.record(position).is_some();
            if matters && self.queued.insert(position) {
                self.pending.push_back(position);
            }
            if window.is_none() && !covered.is_some_and(|covered| covered.contains(position)) {
                let here = CellBox::at(position);
                self.outside = Some(self.outside.map_or(here, |outside| outside.union(here)));
            }
        }
        self.seen = Some(grid.revision());
        self.window = window;
    }

    /// The table that the grid needs, if it needs any.
    pub fn wanted_shape(&self, grid: &Grid, limits: TableLimits) -> Result<Option<TableShape>, UploadError> {
        let current = self.shape().filter(|_| !self.replaced);
        let fits = |shape: TableShape| {
            let size = shape.positions.chunks_to_cells().size();
            if size.max_element() > limits.extent {
                return Err(UploadError::TooWide { size, limit: limits.extent });
            }
            UploadError::check(Pool::ChunkTable.name(), 128 * shape.bit_words(), limits.bytes).map(|()| shape)
        };
        if let Some(positions) = self.window {
            return fits(TableShape { positions, wraps: true }).map(Some);
        }
        if self.outside.is_none() && !self.replaced {
            return Ok(current);
        }
        let Some(tight) = grid.chunk_bounds() else { return Ok(None) };
        let before = current.map(|shape| shape.positions);
        if before.is_some_and(|before| before.encloses(tight)) {
            return Ok(current);
        }
        // A wide margin on the sides that grew keeps a run of edits outward from regrowing the table each time.
        let wide = tight.grown((tight.size() / 4).max(UVec3::splat(MARGIN)));
        let roomy = before.map_or(tight.grown(UVec3::splat(MARGIN)), |before| {
            let low = IVec3::select(tight.min().cmplt(before.min()), wide.min(), before.min().max(wide.min()));
            CellBox::new(low, IVec3::select(tight.max().cmpgt(before.max()), wide.max(), before.max().min(wide.max())))
        });
        let roomy = roomy.intersection(CellBox::new(IVec3::MIN, IVec3::MAX).cells_to_chunks()).unwrap_or(tight);
        let fixed = |positions| fits(TableShape { positions, wraps: false });
        fixed(roomy).or_else(|_| fixed(tight)).map(Some)
    }

    /// Whether `shape` takes a new table, rather than the present one as it is or moved.
    pub fn needs_new_table(&self, shape: TableShape) -> bool {
        let Some(current) = self.shape() else { return true };
        let slides = current.wraps && shape.wraps && current.positions.size() == shape.positions.size();
        current != shape && !(slides && current.positions.intersection(shape.positions).is_some())
    }

    /// Gives the table its new shape, and drops the chunks that have no place in it.
    pub fn reshape(&mut self, shape: Option<TableShape>, tables: &mut Allocator, store: &mut RecordStore) {
        self.replaced = false;
        self.outside = None;
        if self.shape() == shape {
            return;
        }
        let is_outside = |position: &IVec3| !shape.is_some_and(|shape| shape.positions.contains(*position));
        if self.glowing.extract_if(|position, _| is_outside(position)).count() > 0 {
            self.glowing_stamp = Stamp::default();
        }
        if let Some(shape) = shape.filter(|&shape| !self.needs_new_table(shape)) {
            return self.slide(shape.positions, store);
        }
        let old = self.table.take().inspect(|old| old.free(tables, &mut store.occupancy));
        self.table = shape.map(|shape| ChunkTable::new(shape, tables, &mut store.occupancy));
        let mut dropped = Vec::new();
        for (position, record) in old.iter().flat_map(ChunkTable::records) {
            match &mut self.table {
                Some(table) if table.shape().positions.contains(position) => table.set_record(position, Some(record)),
                _ => dropped.push(record),
            }
        }
        store.release(dropped);
        self.bounds = self.visible_bounds();
    }

    fn slide(&mut self, window: CellBox, store: &mut RecordStore) {
        let Some(table) = &mut self.table else { return };
        let entering = window.without(table.shape().positions);
        table.slide_to(window);
        let left: Vec<_> = entering.iter().flat_map(|&slab| table.occupied_in(slab)).collect();
        store.release(left.iter().filter_map(|&position| table.record(position)));
        left.into_iter().for_each(|position| table.set_record(position, None));
        entering.into_iter().for_each(|slab| self.leaps.enter(table, slab));
        self.bounds = self.visible_bounds();
    }

    /// Notes what a position holds now, if that gives off light.
    pub fn set_glowing(&mut self, position: IVec3, chunk: Option<&Chunk>) {
        if self.glowing.remove(&position).is_some() || chunk.is_some() {
            self.glowing.extend(chunk.map(|chunk| (position, GlowingChunk::new(chunk.clone()))));
            self.glowing_stamp = Stamp::default();
        }
    }

    /// Takes the oldest pending position off the queue.
    pub fn pop_pending(&mut self) {
        if let Some(position) = self.pending.pop_front() {
            self.queued.remove(&position);
        }
        if self.pending.is_empty() && self.pending.capacity() > 1 << 16 {
            self.pending = VecDeque::new();
            self.queued = FxHashSet::default();
        }
    }

    /// Points a position at a record with the given cells, or at nothing.
    pub fn set_chunk(&mut self, position: IVec3, record: Option<(u32, CellBox)>, filled: &mut Obstacles) {
        let Some(table) = self.table.as_mut().filter(|table| table.shape().positions.contains(position)) else {
            return;
        };
        match (table.is_occupied(position), record) {
            (false, None) => return,
            _ if table.is_new() => {}
            (false, Some(_)) => filled.add(position),
            (true, None) => self.leaps.chunk_emptied(position),
            (true, Some(_)) => {}
        }
        table.set_record(position, record.map(|(start, _)| start));
        if let Some(cells) = record.and_then(|(_, cells)| cells.translated(position * Chunk::SIDE)) {
            self.bounds = Some(self.bounds.map_or(cells, |bounds| bounds.union(cells)));
        }
    }
}
