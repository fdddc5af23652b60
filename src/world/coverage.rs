//! Which chunks of a streamed grid are loaded, and the edits that were made to the others.
//!
//! What such an edit does to a cell can depend on what the source has there: paint changes a solid cell and leaves an
//! empty one. So it is made twice, to the grid's own chunk, which reads as empty, and to a chunk full of
//! [`Voxel::KEEP`], which stands for any solid voxel. The two results are an [`Overlay`].

use glam::IVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{CellBox, Chunk, Grid, Voxel};

/// Edits to a chunk whose voxels are not known yet.
#[derive(Clone, Debug)]
pub(crate) struct Overlay {
    /// What they make of each cell if it is empty.
    pub over_air: Chunk,
    /// What they make of it if it is not.
    pub over_solid: Chunk,
}

impl Overlay {
    /// Whether the result is the same over any chunk.
    pub fn hides_all(&self) -> bool {
        self.over_air == self.over_solid
    }

    pub fn laid_over(&self, under: &Chunk) -> Chunk {
        let [mut voxels, over_air, over_solid] = [under, &self.over_air, &self.over_solid].map(Chunk::to_voxels);
        for (index, voxel) in voxels.iter_mut().enumerate() {
            *voxel = if voxel.is_empty() { over_air[index] } else { over_solid[index].or(*voxel) };
        }
        Chunk::from_voxels(&voxels)
    }

    /// These edits and then the later ones.
    pub fn then(&self, later: &Self) -> Self {
        Self { over_air: later.laid_over(&self.over_air), over_solid: later.laid_over(&self.over_solid) }
    }
}

/// What a streamer tells its grid.
#[derive(Clone)]
pub(crate) struct Coverage {
    /// The size of a tile in chunks, and the first chunk of tile (0, 0, 0).
    pub tile_size: IVec3,
    pub origin: IVec3,
    /// The chunk positions that can be loaded.
    pub world: CellBox,
    pub loaded_tiles: FxHashSet<IVec3>,
    /// The [`Overlay::over_solid`] of the edits that the streamer has not taken yet.
    pub over_solid: FxHashMap<IVec3, Chunk>,
    /// Whether chunks are loaded beyond the window, for further viewers.
    pub passes_window: bool,
}

impl Grid {
    /// Whether the chunk at a position is known. It always is, unless the grid is streamed and it has not arrived.
    pub fn is_loaded(&self, position: IVec3) -> bool {
        self.coverage.as_ref().is_none_or(|it| {
            it.world.contains(position) && it.loaded_tiles.contains(&(position - it.origin).div_euclid(it.tile_size))
        })
    }

    /// Takes back what was done since the streamer's last update to chunks that are not loaded.
    ///
    /// A [record](Self::record) cannot see what was there, so an editor calls this to keep its undo true.
    pub fn discard_unloaded_edits(&mut self) {
        let Some(coverage) = &mut self.coverage else { return };
        for position in std::mem::take(&mut coverage.over_solid).into_keys() {
            self.replace_chunk(position, Chunk::EMPTY);
        }
    }

    /// The edits that wait at a position that is not loaded.
    pub(crate) fn overlay(&self, position: IVec3) -> Option<Overlay> {
        let noted = self.coverage.as_ref().and_then(|coverage| coverage.over_solid.get(&position));
        let over_air = self.chunk(position).or(noted.map(|_| const { &Chunk::EMPTY }))?.clone();
        // Voxels may have been written before the grid met its streamer.
        let written = || over_air.map(|voxel| if voxel.is_empty() { Voxel::KEEP } else { voxel });
        Some(Overlay { over_solid: noted.cloned().unwrap_or_else(written), over_air })
    }

    /// The [`Overlay::over_solid`] at a position, if that is not loaded.
    pub(super) fn over_solid(&self, position: IVec3) -> Option<Chunk> {
        let unedited = Chunk::uniform(Voxel::KEEP);
        (!self.is_loaded(position)).then(|| self.overlay(position).map_or(unedited, |overlay| overlay.over_solid))
    }

    /// The positions that have an overlay which the grid's own chunks may not show.
    pub(crate) fn overlaid_positions(&self) -> impl Iterator<Item = IVec3> {
        self.coverage.iter().flat_map(|coverage| coverage.over_solid.keys().copied())
    }
}
