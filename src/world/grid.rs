//! A sparse, unbounded grid of voxels.

use std::fmt;

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::changes::ChangeLog;
use super::chunk_map::ChunkMap;
use super::{CellBox, Changes, Chunk, ChunkWindow, Coverage, Levels, PrepackerSlot, Revision, Voxel};

/// A sparse grid of voxels, with a cell at every `i32` coordinate. Only chunks that hold something take memory.
///
/// ```
/// use voxcast::{CellBox, Grid, Shape, Voxel};
///
/// let mut grid = Grid::new();
/// grid.fill(CellBox::new([-8, 0, -8], [7, 3, 7]), Voxel::color([90, 160, 70]))?;
/// grid.carve(Shape::sphere([0.0, 4.0, 0.0], 3.0))?;
/// assert!(grid.get([0, 3, 0]).is_empty());
/// assert!(!grid.get([0, 0, 0]).is_empty());
/// # Ok::<(), voxcast::world::EditError>(())
/// ```
#[derive(Default)]
pub struct Grid {
    pub(super) chunks: ChunkMap,
    /// A box round every chunk position. It does not shrink until the grid is empty.
    pub(crate) reach: Option<CellBox>,
    /// While an edit is recorded: each touched chunk as it was before.
    pub(super) recording: Option<FxHashMap<IVec3, Chunk>>,
    log: ChangeLog,
    window: Option<ChunkWindow>,
    pub(crate) coverage: Option<Box<Coverage>>,
    pub(crate) levels: Option<Box<Levels>>,
    pub(crate) prepacker: PrepackerSlot,
}

impl Grid {
    /// An empty grid.
    pub fn new() -> Self {
        Self::default()
    }

    /// The voxel in a cell.
    pub fn get(&self, cell: impl Into<IVec3>) -> Voxel {
        let cell = cell.into();
        self.chunk(Chunk::position_of(cell)).map_or(Voxel::EMPTY, |chunk| chunk.get(cell))
    }

    /// Sets a cell and returns what it held.
    pub fn set(&mut self, cell: impl Into<IVec3>, voxel: Voxel) -> Voxel {
        let cell = cell.into();
        let (position, old) = (Chunk::position_of(cell), self.get(cell));
        if let Some(mut over_solid) = self.over_solid(position) {
            over_solid.set(cell, voxel);
            self.set_over_solid(position, over_solid);
        }
        if old == voxel {
            return old;
        }
        self.note_change(position);
        if let Some(chunk) = self.chunks.get_mut(position) {
            chunk.set(cell, voxel);
            if chunk.is_empty() {
                self.store(position, Chunk::EMPTY);
            }
        } else {
            let mut chunk = Chunk::EMPTY;
            chunk.set(cell, voxel);
            self.store(position, chunk);
        }
        old
    }

    /// The chunk at a position, if it holds any voxel.
    pub fn chunk(&self, position: IVec3) -> Option<&Chunk> {
        self.chunks.get(position)
    }

    /// Puts a chunk at a position and returns the one that was there. An empty chunk clears the position.
    ///
    /// # Panics
    /// If the chunk's cells would lie outside the range of `i32`, which takes a position beyond ±2²⁷.
    pub fn insert_chunk(&mut self, position: IVec3, chunk: Chunk) -> Option<Chunk> {
        if !self.is_loaded(position) && Self::is_chunk_position(position) {
            self.set_over_solid(position, chunk.clone());
        }
        self.replace_chunk(position, chunk)
    }

    /// Like [`insert_chunk`](Self::insert_chunk), and no edit of a chunk that is not loaded.
    pub(crate) fn replace_chunk(&mut self, position: IVec3, chunk: Chunk) -> Option<Chunk> {
        if chunk.is_empty() && self.chunk(position).is_none() {
            return None;
        }
        assert!(Self::is_chunk_position(position), "chunk {position} is out of range");
        self.note_change(position);
        self.store(position, chunk)
    }

    /// The coordinates that a chunk position can have.
    pub const CHUNK_POSITIONS: std::ops::RangeInclusive<i32> = i32::MIN >> 4..=i32::MAX >> 4;

    /// Whether all cells of a chunk there lie within the range of `i32`.
    pub(crate) fn is_chunk_position(position: IVec3) -> bool {
        position.to_array().iter().all(|at| Self::CHUNK_POSITIONS.contains(at))
    }

    /// Takes the chunk at a position out of the grid.
    pub fn remove_chunk(&mut self, position: IVec3) -> Option<Chunk> {
        self.insert_chunk(position, Chunk::EMPTY)
    }

    pub(super) fn set_over_solid(&mut self, position: IVec3, chunk: Chunk) {
        self.log.note(position);
        if let Some(coverage) = &mut self.coverage {
            coverage.over_solid.insert(position, chunk);
        }
    }

    fn note_change(&mut self, position: IVec3) {
        self.log.note(position);
        if let Some(recording) = &mut self.recording {
            recording.entry(position).or_insert_with(|| self.chunks.get(position).cloned().unwrap_or_default());
        }
    }

    fn store(&mut self, position: IVec3, chunk: Chunk) -> Option<Chunk> {
        if chunk.is_empty() {
            let removed = self.chunks.remove(position);
            self.reach = self.reach.filter(|_| self.chunks.len() > 0);
            return removed;
        }
        let here = CellBox::at(position);
        self.reach = Some(self.reach.map_or(here, |reach| reach.union(here)));
        self.chunks.insert(position, chunk)
    }

    /// Every chunk that holds a voxel, with its position, in no particular order.
    pub fn chunks(&self) -> impl Iterator<Item = (IVec3, &Chunk)> {
        self.chunks.iter()
    }

    /// The chunks within a box of chunk positions, in no particular order.
    pub fn chunks_in(&self, positions: CellBox) -> impl Iterator<Item = (IVec3, &Chunk)> {
        self.chunks.iter_in(positions)
    }

    /// The number of chunks that hold a voxel.
    pub fn chunk_count(&self) -> usize {
        self.chunks.len()
    }

    /// Whether the grid has no voxels.
    pub fn is_empty(&self) -> bool {
        self.chunks.len() == 0
    }

    /// Every cell that is not empty, in no particular order.
    pub fn solid_cells(&self) -> impl Iterator<Item = (IVec3, Voxel)> {
        self.chunks().flat_map(|(position, chunk)| {
            chunk.solid_cells().map(move |(cell, voxel)| (position * Chunk::SIDE + cell, voxel))
        })
    }

    /// The number of cells that are not empty. This visits every chunk.
    pub fn solid_count(&self) -> u64 {
        self.chunks().map(|(_, chunk)| chunk.solid_count() as u64).sum()
    }

    /// The tight box round the positions of the chunks. This visits every chunk.
    pub fn chunk_bounds(&self) -> Option<CellBox> {
        CellBox::around(self.chunks().map(|(position, _)| position))
    }

    /// The tight box round the solid cells. This visits every chunk.
    pub fn bounds(&self) -> Option<CellBox> {
        let outer = self.chunk_bounds()?;
        let mut bounds: Option<CellBox> = None;
        for (position, chunk) in self.chunks() {
            let on_rim = position.cmpeq(outer.min()).any() || position.cmpeq(outer.max()).any();
            if on_rim && !bounds.is_some_and(|bounds| bounds.encloses(CellBox::of_chunk(position))) {
                let cells = chunk.bounds()?.translated(position * Chunk::SIDE)?;
                bounds = Some(bounds.map_or(cells, |bounds| bounds.union(cells)));
            }
        }
        bounds
    }

    /// The present moment, to pass to [`changes_since`](Self::changes_since) later.
    pub fn revision(&self) -> Revision {
        self.log.revision()
    }

    /// The chunks that changed after `revision`. Each reader keeps its own revision, so none disturbs another.
    pub fn changes_since(&self, revision: Revision) -> Changes {
        self.log.since(revision)
    }

    /// The window outside which chunks are neither drawn nor hit by rays, if there is one.
    pub fn window(&self) -> Option<ChunkWindow> {
        self.window
    }

    /// Limits drawing and ray casts to a window, or lifts the limit. No chunk is removed.
    ///
    /// A streamed grid whose limit is lifted becomes an ordinary one, in which every chunk counts as loaded.
    pub fn set_window(&mut self, window: Option<ChunkWindow>) {
        self.window = window;
        self.coverage.take_if(|_| window.is_none());
    }

    /// The memory that the grid holds. Chunks that share storage count once each.
    pub fn cpu_bytes(&self) -> u64 {
        let chunks: usize = self.chunks().map(|(_, chunk)| chunk.heap_bytes()).sum();
        let levels: u64 = self.levels.iter().flat_map(|levels| &levels.grids).map(Self::cpu_bytes).sum();
        (chunks + self.chunks.heap_bytes() + self.log.heap_bytes()) as u64 + levels
    }
}

/// A clone shares the chunks' storage, and starts a history of its own.
impl Clone for Grid {
    fn clone(&self) -> Self {
        let (chunks, coverage, levels) = (self.chunks.clone(), self.coverage.clone(), self.levels.clone());
        Self { chunks, coverage, levels, reach: self.reach, window: self.window, ..Self::default() }
    }
}

/// Grids are equal when their voxels are.
impl PartialEq for Grid {
    fn eq(&self, other: &Self) -> bool {
        self.chunk_count() == other.chunk_count() && self.chunks().all(|(at, chunk)| other.chunk(at) == Some(chunk))
    }
}

impl FromIterator<(IVec3, Chunk)> for Grid {
    fn from_iter<I: IntoIterator<Item = (IVec3, Chunk)>>(chunks: I) -> Self {
        let mut grid = Self::new();
        for (position, chunk) in chunks {
            grid.insert_chunk(position, chunk);
        }
        grid
    }
}

impl FromIterator<(IVec3, Voxel)> for Grid {
    fn from_iter<I: IntoIterator<Item = (IVec3, Voxel)>>(voxels: I) -> Self {
        let mut grid = Self::new();
        for (cell, voxel) in voxels {
            grid.set(cell, voxel);
        }
        grid
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Grid({} chunks)", self.chunk_count())
    }
}
