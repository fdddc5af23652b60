//! Where the chunks of an endless world come from.

use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::IVec3;

use crate::formats::vxc::{Generator, Reader};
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
    ///
    /// Leave room to build. Edits beyond them are kept and saved but not shown, and a warning says so.
    fn layers(&self) -> RangeInclusive<i32> {
        Grid::CHUNK_POSITIONS
    }

    /// What a save records of this source, so that its edits are never laid over another world.
    fn generator(&self) -> Option<Generator> {
        None
    }
}

/// Lets the source be chosen at run time, and be kept after a [`Streamer`](super::Streamer) has taken it.
impl<S: ChunkSource + ?Sized> ChunkSource for Arc<S> {
    fn chunk(&self, position: IVec3) -> Chunk {
        S::chunk(self, position)
    }

    fn chunks(&self, positions: CellBox) -> Vec<(IVec3, Chunk)> {
        S::chunks(self, positions)
    }

    fn layers(&self) -> RangeInclusive<i32> {
        S::layers(self)
    }

    fn generator(&self) -> Option<Generator> {
        S::generator(self)
    }
}

/// Streams one grid of a `.vxc` file, which may be larger than memory. Its blocks are those of [`Reader::palette`].
///
/// Chunks that cannot be read are logged as errors and stay empty. Edits that are saved over it resume only over the
/// same grid.
#[derive(Debug)]
pub struct SavedGrid {
    reader: Reader,
    grid: usize,
    layers: RangeInclusive<i32>,
    fingerprint: u64,
}

impl SavedGrid {
    pub(super) const GENERATOR: &str = "voxcast:saved-grid";

    /// The grid with this index in the file. There is room to build for at least 64 cells above it.
    pub fn new(reader: Reader, grid: usize) -> Self {
        let positions = CellBox::around(reader.positions(grid)).unwrap_or(CellBox::at(IVec3::ZERO));
        Self { fingerprint: reader.fingerprint(grid), reader, grid, layers: positions.min().y..=positions.max().y + 4 }
    }
}

impl ChunkSource for SavedGrid {
    fn chunk(&self, position: IVec3) -> Chunk {
        self.chunks(CellBox::at(position)).pop().unwrap_or_default().1
    }

    fn chunks(&self, positions: CellBox) -> Vec<(IVec3, Chunk)> {
        self.reader.chunks_in(self.grid, positions).inspect_err(|error| log::error!("{error}")).unwrap_or_default()
    }

    fn layers(&self) -> RangeInclusive<i32> {
        self.layers.clone()
    }

    fn generator(&self) -> Option<Generator> {
        Some(Generator::new(Self::GENERATOR, 1, self.fingerprint))
    }
}
