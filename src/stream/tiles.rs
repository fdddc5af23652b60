//! What is loaded into the grid, and how it has been edited.

use std::sync::Arc;

use glam::IVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::Layout;
use super::source::try_chunk;
use super::{ChunkSource, Footprint};
use crate::world::{CellBox, Changes, Chunk, ChunkWindow, Grid, Overlay, Revision};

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
    /// Set if the source could not give the chunk beneath. `chunk` is then what the edits make of an empty one.
    pub over_solid: Option<Chunk>,
}

pub(super) struct Tiles {
    layout: Layout,
    loaded: FxHashMap<IVec3, Tile>,
    /// By tile and then by position: the chunks that replace the source's, empty ones too.
    edits: FxHashMap<IVec3, FxHashMap<IVec3, Chunk>>,
    /// The [`NewEdit::over_solid`] of the edits that wait for the chunk beneath.
    partial: FxHashMap<IVec3, Chunk>,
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

    /// The edited chunk at a position, if it is whole and within the world.
    pub fn edit(&self, position: IVec3) -> Option<&Chunk> {
        self.any_edit(position).filter(|_| self.layout.contains(position) && !self.partial.contains_key(&position))
    }

    fn any_edit(&self, position: IVec3) -> Option<&Chunk> {
        self.edits.get(&self.layout.tile_of(position))?.get(&position)
    }

    fn partial_edit(&self, position: IVec3) -> Option<Overlay> {
        let over_solid = self.partial.get(&position)?.clone();
        Some(Overlay { over_air: self.any_edit(position)?.clone(), over_solid })
    }

    pub fn holds(&self, position: IVec3) -> bool {
        self.is_loaded(self.layout.tile_of(position)) && self.layout.contains(position)
    }

    fn edits_in(&self, tile: IVec3) -> impl Iterator<Item = (IVec3, &Chunk)> {
        let edits = self.edits.get(&tile).into_iter().flatten().map(|(position, chunk)| (*position, chunk));
        edits.filter(|(position, _)| self.layout.contains(*position))
    }

    fn edits(&self) -> impl Iterator<Item = (IVec3, &Chunk)> {
        self.edits.values().flatten().map(|(position, chunk)| (*position, chunk))
    }

    pub fn load(&mut self, grid: &mut Grid, key: IVec3, tile: Tile) {
        for position in self.partial.keys().copied().filter(|&at| self.layout.tile_of(at) == key).collect::<Vec<_>>() {
            let under = tile.chunk(position).unwrap_or(const { &Chunk::EMPTY });
            let whole = self.partial_edit(position).map(|overlay| overlay.laid_over(under));
            self.set_edit(position, whole.filter(|whole| whole != under));
        }
        for (position, chunk) in
            tile.chunks.iter().map(|(position, chunk)| (*position, chunk)).chain(self.edits_in(key))
        {
            grid.replace_chunk(position, chunk.clone());
        }
        if let Some(coverage) = &mut grid.coverage {
            coverage.loaded_tiles.insert(key);
        }
        self.bytes += tile.bytes;
        self.footprint += tile.footprint;
        self.loaded.insert(key, tile);
    }

    pub fn evict(&mut self, grid: &mut Grid, key: IVec3) -> Option<Tile> {
        let tile = self.loaded.remove(&key)?;
        for position in tile.chunks.iter().map(|(position, _)| *position).chain(self.edits_in(key).map(|(at, _)| at)) {
            grid.replace_chunk(position, Chunk::EMPTY);
        }
        if let Some(coverage) = &mut grid.coverage {
            coverage.loaded_tiles.remove(&key);
        }
        self.bytes -= tile.bytes;
        self.footprint -= tile.footprint;
        Some(tile)
    }

    /// Makes a chunk replace the source's, or with `None` lets the source's stand again.
    pub fn set_edit(&mut self, position: IVec3, chunk: Option<Chunk>) {
        self.touched.push(position);
        self.partial.remove(&position);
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
        for NewEdit { position, chunk, over_solid } in self.new_edits(grid, source) {
            self.set_edit(position, chunk);
            self.partial.extend(over_solid.map(|chunk| (position, chunk)));
            if !self.holds(position) {
                grid.replace_chunk(position, Chunk::EMPTY);
            }
        }
        // A clone may be from a time when other tiles were loaded.
        let is_known = self.revision.is_some_and(|then| grid.changes_since(then) != Changes::Everything);
        match &mut grid.coverage {
            Some(coverage) if is_known => coverage.over_solid = Default::default(),
            coverage => *coverage = Some(Box::new(self.layout.coverage(self.keys()))),
        }
    }

    /// Every edit, with those that the grid has had since the last update. The source is asked again for partial ones.
    pub fn all_edits(&self, grid: &Grid, source: &dyn ChunkSource) -> Vec<NewEdit> {
        let known = self.edits().map(|(position, chunk)| match self.partial_edit(position) {
            Some(overlay) => self.resolve(position, overlay, source),
            None => NewEdit { position, chunk: Some(chunk.clone()), over_solid: None },
        });
        let all = known.chain(self.new_edits(grid, source)).map(|edit| (edit.position, edit));
        all.collect::<FxHashMap<_, _>>().into_values().filter(|edit| edit.chunk.is_some()).collect()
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
                let others =
                    grid.chunks().chain(self.edits()).map(|(position, _)| position).chain(grid.overlaid_positions());
                given.chain(others).collect::<FxHashSet<_>>().into_iter().collect()
            }
        };
        let edit_at = |position: IVec3| {
            let (key, current) = (self.layout.tile_of(position), grid.chunk(position));
            if let Some(tile) = self.loaded.get(&key).filter(|_| self.layout.contains(position)) {
                let chunk = (current != tile.chunk(position)).then(|| current.cloned().unwrap_or_default());
                return Some(NewEdit { position, chunk, over_solid: None });
            }
            let later = grid.overlay(position)?;
            Some(match (self.partial_edit(position), self.any_edit(position)) {
                (Some(earlier), _) => self.resolve(position, earlier.then(&later), source),
                (None, Some(earlier)) => NewEdit { position, chunk: Some(later.laid_over(earlier)), over_solid: None },
                (None, None) => self.resolve(position, later, source),
            })
        };
        positions.into_iter().filter_map(edit_at).collect()
    }

    /// Lays edits over the source's chunk, if that can be had.
    fn resolve(&self, position: IVec3, overlay: Overlay, source: &dyn ChunkSource) -> NewEdit {
        let under = match self.layout.contains(position) {
            true if overlay.hides_all() => {
                return NewEdit { position, chunk: Some(overlay.over_air), over_solid: None };
            }
            true => try_chunk(source, position).ok(),
            false => Some(Chunk::EMPTY),
        };
        match under {
            Some(under) => {
                NewEdit { position, chunk: Some(overlay.laid_over(&under)).filter(|it| *it != under), over_solid: None }
            }
            None => NewEdit { position, chunk: Some(overlay.over_air), over_solid: Some(overlay.over_solid) },
        }
    }
}
