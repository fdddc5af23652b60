//! Where the chunks of an endless world come from.

use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::IVec3;

use crate::blocks::Palette;
use crate::formats::vxc::{Generator, Reader};
use crate::world::{CellBox, Chunk, Grid};

/// Why a source gives no chunks.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SourceError {
    /// They are on their way, as from a server. They are asked for again shortly, and coarser ones show until then.
    #[error("the chunks are not there yet")]
    NotYet,
    /// They cannot be had. They are left out with a warning, until they are [asked for](super::Streamer::ask_again).
    #[error("{0}")]
    Failed(Box<dyn std::error::Error + Send + Sync>),
}

/// Makes the chunks of an endless world, on worker threads and in any order.
///
/// A position must give the same chunk until the source [says otherwise](Self::take_changes): only edited chunks are kept, and the rest are asked for again.
pub trait ChunkSource: Send + Sync + 'static {
    /// The chunk at a position.
    fn chunk(&self, position: IVec3) -> Chunk;

    /// The chunks in a box of positions, in any order. Empty ones may be left out.
    ///
    /// The boxes asked for are narrow and tall. Override this to share work between their chunks.
    fn chunks(&self, positions: CellBox) -> Vec<(IVec3, Chunk)> {
        positions.cells().map(|position| (position, self.chunk(position))).collect()
    }

    /// Like [`chunks`](Self::chunks), for a source that can fail or be late. A streamer asks through this alone.
    fn try_chunks(&self, positions: CellBox) -> Result<Vec<(IVec3, Chunk)>, SourceError> {
        Ok(self.chunks(positions))
    }

    /// Whether the source makes [coarse chunks](Self::coarse_chunks) itself.
    ///
    /// If not, they are reduced from the exact ones, which reads every chunk out to the horizon.
    fn has_coarse_chunks(&self) -> bool {
        false
    }

    /// The chunks in a box of positions of a level from one up, whose cells are two to that power wide.
    ///
    /// Its cell (0, 0, 0) has its lowest corner at the exact cell (0, [`sea_level`](Self::sea_level), 0).
    fn coarse_chunks(&self, level: u32, _positions: CellBox) -> Result<Vec<(IVec3, Chunk)>, SourceError> {
        Err(SourceError::Failed(format!("the source makes no chunks of level {level}").into()))
    }

    /// Whether some coarse chunks can be had at once. If not, they wait for all that can, and for the finer levels.
    fn are_coarse_chunks_ready(&self, _level: u32, _positions: CellBox) -> bool {
        true
    }

    /// Does a little of the slow work that they need. It is called until they are [ready](Self::are_coarse_chunks_ready).
    fn prepare_coarse_chunks(&self, _level: u32, _positions: CellBox) {}

    /// A height at which coarse cells meet on every level, so that a surface there stays put. It is rounded to the
    /// nearest multiple of 16.
    fn sea_level(&self) -> i32 {
        0
    }

    /// A box of chunk positions outside which all is empty, if there is one. Reduction then skips the rest.
    fn bounds(&self) -> Option<CellBox> {
        None
    }

    /// Adds the blocks that the source has met to the scene's palette. It is called before each update, on that thread.
    ///
    /// A worker that meets a block with no id yet notes it and answers [`NotYet`](SourceError::NotYet).
    fn add_blocks(&self, _palette: &mut Palette) {}

    /// The boxes of chunk positions that have changed since the last call, and should be asked for again.
    fn take_changes(&self) -> Vec<CellBox> {
        Vec::new()
    }

    /// What the user should hear, and has not yet. It is asked for whenever the exact chunks in view are loaded.
    fn take_warnings(&self) -> Vec<String> {
        Vec::new()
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

/// One chunk, asked for as a streamer asks for any.
pub(super) fn try_chunk(source: &dyn ChunkSource, position: IVec3) -> Result<Chunk, SourceError> {
    let chunks = source.try_chunks(CellBox::at(position))?;
    Ok(chunks.into_iter().rfind(|(at, _)| *at == position).unwrap_or_default().1)
}

/// Lets the source be chosen at run time, and be kept after a [`Streamer`](super::Streamer) has taken it.
impl<S: ChunkSource + ?Sized> ChunkSource for Arc<S> {
    fn chunk(&self, position: IVec3) -> Chunk {
        S::chunk(self, position)
    }

    fn chunks(&self, positions: CellBox) -> Vec<(IVec3, Chunk)> {
        S::chunks(self, positions)
    }

    fn try_chunks(&self, positions: CellBox) -> Result<Vec<(IVec3, Chunk)>, SourceError> {
        S::try_chunks(self, positions)
    }

    fn has_coarse_chunks(&self) -> bool {
        S::has_coarse_chunks(self)
    }

    fn coarse_chunks(&self, level: u32, positions: CellBox) -> Result<Vec<(IVec3, Chunk)>, SourceError> {
        S::coarse_chunks(self, level, positions)
    }

    fn are_coarse_chunks_ready(&self, level: u32, positions: CellBox) -> bool {
        S::are_coarse_chunks_ready(self, level, positions)
    }

    fn prepare_coarse_chunks(&self, level: u32, positions: CellBox) {
        S::prepare_coarse_chunks(self, level, positions);
    }

    fn take_warnings(&self) -> Vec<String> {
        S::take_warnings(self)
    }

    fn sea_level(&self) -> i32 {
        S::sea_level(self)
    }

    fn bounds(&self) -> Option<CellBox> {
        S::bounds(self)
    }

    fn add_blocks(&self, palette: &mut Palette) {
        S::add_blocks(self, palette);
    }

    fn take_changes(&self) -> Vec<CellBox> {
        S::take_changes(self)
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
/// Chunks that cannot be read are left out with a warning. Edits that are saved over it resume only over the
/// same grid.
#[derive(Debug)]
pub struct SavedGrid {
    reader: Reader,
    grid: usize,
    bounds: CellBox,
    fingerprint: u64,
}

impl SavedGrid {
    pub(super) const GENERATOR: &str = "voxcast:saved-grid";

    /// The grid with this index in the file. There is room to build for at least 64 cells above it.
    pub fn new(reader: Reader, grid: usize) -> Self {
        let bounds = CellBox::around(reader.positions(grid)).unwrap_or(CellBox::at(IVec3::ZERO));
        Self { fingerprint: reader.fingerprint(grid), reader, grid, bounds }
    }
}

impl ChunkSource for SavedGrid {
    fn chunk(&self, position: IVec3) -> Chunk {
        self.chunks(CellBox::at(position)).pop().unwrap_or_default().1
    }

    fn chunks(&self, positions: CellBox) -> Vec<(IVec3, Chunk)> {
        self.try_chunks(positions).inspect_err(|error| log::error!("{error}")).unwrap_or_default()
    }

    fn try_chunks(&self, positions: CellBox) -> Result<Vec<(IVec3, Chunk)>, SourceError> {
        self.reader.chunks_in(self.grid, positions).map_err(|error| SourceError::Failed(error.into()))
    }

    fn bounds(&self) -> Option<CellBox> {
        Some(self.bounds)
    }

    fn layers(&self) -> RangeInclusive<i32> {
        self.bounds.min().y..=self.bounds.max().y + 4
    }

    fn generator(&self) -> Option<Generator> {
        Some(Generator::new(Self::GENERATOR, 1, self.fingerprint))
    }
}
