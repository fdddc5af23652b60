//! Where the chunks of an endless world come from.

use std::ops::RangeInclusive;

use glam::IVec3;

use crate::world::{CellBox, Chunk, Grid};

/// Makes the chunks of an endless world, on worker threads and in any order.
///
/// A position must give the same chunk every time: only edited chunks are kept, and the rest are asked for again.
pub trait ChunkSource: Send + Sync + 'static {
    /// The chunk at a position.
    fn chunk(&self, position: IVec3) -> Chunk;

    /// The chunks in a box of positions, in any order. Empty ones may be left out.
    ///
    /// The boxes asked for are narrow and tall. Override this to share work between their chunks.
    fn chunks(&self, positions: CellBox) -> Vec<(IVec3, Chunk)> {
        positions.cells().map(|position| (position, self.chunk(position))).collect()
    }

    /// The floor and ceiling of the world, as chunk positions along Y. By default it has neither.
    fn layers(&self) -> RangeInclusive<i32> {
        Grid::CHUNK_POSITIONS
    }
}
