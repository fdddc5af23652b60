//! What is loaded into the grid, and how it has been edited.

use std::sync::Arc;

use glam::IVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::Layout;
use super::source::try_chunk;
use super::{ChunkSource, Footprint};
use crate::world::{CellBox, Changes, Chunk, ChunkWindow, Grid, Revision};

/// What a chunk costs beside its voxels: a slot in the grid and one in its tile.
const SLOT_BYTES: usize = 48;

pub(super) type Chunks = Arc<[(IVec3, Chunk)]>;

/// A tile's chunks as the source gave them. They share their storage with the grid's until those are edited.
pub(super) struct Tile {
    pub chunks: Chunks,
    /// A coarse tile comes with the edits laid over it. These are its chunks without them.
    pub unedited: Chunks,
    pub bytes: u64,
    pub footprint: Footprint,
}

impl Tile {
    pub fn new(positions: CellBox, mut chunks: Vec<(IVec3, Chunk)>) -> Self {
        chunks.retain(|(position, chunk)| positions.contains(*position) && !chunk.is_empty());
        let bytes: usize = chunks.iter().map(|(_, chunk)| SLOT_BYTES + chunk.heap_bytes()).sum();
        let footprint = chunks.iter().filter_map(|(_, chunk)| Footprint::of(chunk)).sum();
        let chunks = Chunks::from(chunks);
        Self { unedited: chunks.clone(), chunks, bytes: (SLOT_BYTES + bytes) as u64, footprint }
    }

    pub fn edited_from(self, unedited: Self) -> Self {
        Self { unedited: unedited.chunks, ..self }
    }

    fn chunk(&self, position: IVec3) -> Option<&Chunk> {
        self.chunks.iter().rfind(|(at, _)| *at == position).map(|(_, chunk)| chunk)
    }
}

pub(super) struct NewEdit {
    pub position: IVec3,
    pub chunk: Option<Chunk>,
    is_partial: bool,
}

pub(super) struct Tiles {
    layout: Layout,
    loaded: FxHashMap<IVec3, Tile>,
    /// By tile and then by position: the chunks that replace the source's, empty ones too.
    edits: FxHashMap<IVec3, FxHashMap<IVec3, Chunk>>,
    /// Edits that hold only what was written, because the source could not give the chunk beneath at the time.
    partial: FxHashSet<IVec3>,
    /// The positions whose edit has changed, until the coarse levels have heard of it.
    pub touched: Vec<IVec3>,
    edit_count: usize,
    /// The edits that lie outside the world.
    hidden_count: usize,
    bytes: u64,
    pub footprint: Footprint,
    /// The grid as the streamer left it. Whatever has changed since is an edit.
    revision: Option<Revision>,
    window: Option<ChunkWindow>,
}

impl Tiles {
    pub fn new(layout: Layout) -> Self {
        Self {
            layout,
            loaded: Default::default(),
            edits: Default::default(),
            partial: Default::default(),
            touched: Vec::new(),
            edit_count: 0,
            hidden_count: 0,
            bytes: 0,
            footprint: Footprint::default(),
            revision: None,
            window: None,
        }
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn edit_count(&self) -> usize {
        self.edit_count
    }

    pub fn hidden_count(&self) -> usize {
        self.hidden_count
    }

    pub fn loaded_count(&self) -> usize {
        self.loaded.len()
    }

    pub fn is_loaded(&self, tile: IVec3) -> bool {
        self.loaded.contains_key(&tile)
    }

    pub fn get(&self, tile: IVec3) -> Option<&Tile> {
        self.loaded.get(&tile)
    }

    pub fn keys(&self) -> impl Iterator<Item = IVec3> {
        self.loaded.keys().copied()
    }

    /// The edited chunk at a position, if it is within the world.
    pub fn edit(&self, position: IVec3) -> Option<&Chunk> {
        self.edits.get(&self.layout.tile_of(position))?.get(&position).filter(|_| self.layout.contains(position))
    }

    pub fn holds(&self, position: IVec3) -> bool {
        self.is_loaded(self.layout.tile_of(position)) && self.layout.contains(position)
    }

    fn edits_in(&self, tile: IVec3) -> impl Iterator<Item = (IVec3, &Chunk)> {
        let edits = self.edits.get(&tile).into_iter().flatten().map(|(position, chunk)| (*position, chunk));
        edits.filter(|(position, _)| self.layout.contains(*position))
    }

    pub fn edits(&self) -> impl Iterator<Item = (IVec3, &Chunk)> {
        self.edits.values().flatten().map(|(position, chunk)| (*position, chunk))
    }

    pub fn load(&mut self, grid: &mut Grid, key: IVec3, tile: Tile) {
        for position in self.partial.extract_if(|&position| self.layout.tile_of(position) == key).collect::<Vec<_>>() {
            let whole =
                self.edit(position).map(|written| lay_over(written, tile.chunk(position).unwrap_or(&Chunk::EMPTY)));
            self.set_edit(position, whole);
        }
        for (position, chunk) in
            tile.chunks.iter().map(|(position, chunk)| (*position, chunk)).chain(self.edits_in(key))
        {
            grid.insert_chunk(position, chunk.clone());
        }
        self.bytes += tile.bytes;
        self.footprint += tile.footprint;
        self.loaded.insert(key, tile);
    }

    pub fn evict(&mut self, grid: &mut Grid, key: IVec3) -> Option<Tile> {
        let tile = self.loaded.remove(&key)?;
        for position in tile.chunks.iter().map(|(position, _)| *position).chain(self.edits_in(key).map(|(at, _)| at)) {
            grid.remove_chunk(position);
        }
        self.bytes -= tile.bytes;
        self.footprint -= tile.footprint;
        Some(tile)
    }

    /// Makes a chunk replace the source's, or with `None` lets the source's stand again.
    pub fn set_edit(&mut self, position: IVec3, chunk: Option<Chunk>) {
        self.touched.push(position);
        let key = self.layout.tile_of(position);
        let edits = self.edits.entry(key).or_default();
        let added = isize::from(chunk.is_some()) - isize::from(edits.remove(&position).is_some());
        self.edit_count = self.edit_count.strict_add_signed(added);
        if !self.layout.contains(position) {
            self.hidden_count = self.hidden_count.strict_add_signed(added);
        }
        edits.extend(chunk.map(|chunk| (position, chunk)));
        if edits.is_empty() {
            self.edits.remove(&key);
        }
    }

    /// Records what others have done to the grid, and takes out of it what they wrote where nothing is loaded.
    pub fn absorb_edits(&mut self, grid: &mut Grid, source: &dyn ChunkSource) {
        for NewEdit { position, chunk, is_partial } in self.new_edits(grid, source) {
            self.set_edit(position, chunk);
            self.partial.extend(is_partial.then_some(position));
            if !self.holds(position) {
                grid.remove_chunk(position);
            }
        }
    }

    /// Marks the grid's changes so far as accounted for.
    pub fn caught_up(&mut self, grid: &Grid) {
        self.revision = Some(grid.revision());
        self.window = grid.window();
    }

    /// Whether `grid` is neither the one that these tiles were loaded into nor a clone of it.
    pub fn is_other_grid(&self, grid: &Grid) -> bool {
        grid.window() != self.window && self.revision.is_none_or(|then| grid.changes_since(then) == Changes::Everything)
    }

    /// Starts afresh on another grid, with the edits kept. One that has a window is full of another stream's chunks.
    pub fn move_to(&mut self, grid: &mut Grid) {
        if grid.window().is_some() {
            *grid = Grid::new();
        }
        self.loaded.clear();
        self.bytes = 0;
        self.footprint = Footprint::default();
        self.revision = None;
        self.window = None;
    }

    /// What [`set_edit`](Self::set_edit) must be told to account for the grid's changes.
    pub fn new_edits(&self, grid: &Grid, source: &dyn ChunkSource) -> Vec<NewEdit> {
        if self.is_other_grid(grid) {
            return Vec::new();
        }
        let positions = match self.revision.map(|revision| grid.changes_since(revision)) {
            Some(Changes::Chunks(positions)) => positions,
            Some(Changes::Everything) | None => {
                let given = self.loaded.values().flat_map(|tile| tile.chunks.iter().map(|(position, _)| *position));
                let others = grid.chunks().chain(self.edits()).map(|(position, _)| position);
                given.chain(others).collect::<FxHashSet<_>>().into_iter().collect()
            }
        };
        let edit_at = |position: IVec3| {
            let (key, current) = (self.layout.tile_of(position), grid.chunk(position));
            if let Some(tile) = self.loaded.get(&key).filter(|_| self.layout.contains(position)) {
                let chunk = (current != tile.chunk(position)).then(|| current.cloned().unwrap_or_default());
                return Some(NewEdit { position, chunk, is_partial: false });
            }
            let written = current?;
            let under = match self.edits.get(&key).and_then(|edits| edits.get(&position)) {
                Some(earlier) => Some(earlier.clone()),
                None if !self.layout.contains(position) => Some(Chunk::EMPTY),
                None => try_chunk(source, position).ok(),
            };
            let chunk = lay_over(written, under.as_ref().unwrap_or(&Chunk::EMPTY));
            Some(NewEdit { position, chunk: Some(chunk), is_partial: under.is_none() })
        };
        positions.into_iter().filter_map(edit_at).collect()
    }
}

/// The writer saw empty cells where nothing was loaded, so only its solid ones mean anything.
fn lay_over(written: &Chunk, under: &Chunk) -> Chunk {
    Chunk::from_fn(|cell| Some(written.get(cell)).filter(|voxel| !voxel.is_empty()).unwrap_or(under.get(cell)))
}
