//! Makes a coarse tile of a source that has only exact chunks, a little at a time.

use glam::IVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::Layout;
use super::reduce::{Kinds, halve};
use super::{ChunkSource, SourceError};
use crate::world::{CellBox, Chunk, Lattice};

/// A tile that waits for the tiles below it.
struct Unfinished {
    lattice: Lattice,
    /// The boxes of the finer level that are still to be made.
    wanted: Vec<CellBox>,
    /// At twice the positions of the chunks that they will make.
    finer: FxHashMap<IVec3, Chunk>,
}

impl Unfinished {
    fn new(lattice: Lattice, positions: CellBox, source: &dyn ChunkSource) -> Self {
        let below = lattice.at_level(lattice.level - 1);
        let cells = lattice.to_exact(positions.chunks_to_cells());
        let cells = source.bounds().map_or(Some(cells), |bounds| bounds.chunks_to_cells().intersection(cells));
        let layout = Layout::new(source.layers(), below);
        let wanted = cells.map_or(Vec::new(), |cells| layout.cut_into_tiles(below.cells_of(cells).cells_to_chunks()));
        Self { lattice, wanted, finer: FxHashMap::default() }
    }

    fn gather(&mut self, chunks: Vec<(IVec3, Chunk)>) {
        let datum = IVec3::Y * if self.lattice.level == 1 { self.lattice.datum / Chunk::SIDE } else { 0 };
        self.finer.extend(chunks.into_iter().map(|(position, chunk)| (position - datum, chunk)));
    }

    fn finish(self, kinds: &Kinds) -> Vec<(IVec3, Chunk)> {
        let positions: FxHashSet<IVec3> = self.finer.keys().map(|position| position >> 1).collect();
        positions.into_iter().map(|position| (position, halve(position, |at| self.finer.get(&at), kinds))).collect()
    }
}

/// A depth-first visit to the exact tiles under a coarse one.
pub(super) struct Reduction {
    stack: Vec<Unfinished>,
    /// What the source said where it gave no chunks. "Not yet" outweighs a failure.
    pub trouble: Option<SourceError>,
}

impl Reduction {
    pub fn new(lattice: Lattice, positions: CellBox, source: &dyn ChunkSource) -> Self {
        Self { stack: vec![Unfinished::new(lattice, positions, source)], trouble: None }
    }

    /// Reads or halves one tile, and gives the chunks after the last.
    pub fn step(&mut self, source: &dyn ChunkSource, kinds: &Kinds) -> Option<Vec<(IVec3, Chunk)>> {
        let top = self.stack.last_mut()?;
        match (top.wanted.pop(), top.lattice.at_level(top.lattice.level - 1)) {
            (Some(positions), Lattice { level: 0, .. }) => match source.try_chunks(positions) {
                Ok(chunks) => top.gather(chunks.into_iter().filter(|(at, _)| positions.contains(*at)).collect()),
                // The rest is asked for all the same, so that the source can fetch it meanwhile.
                Err(error) if !matches!(self.trouble, Some(SourceError::NotYet)) => self.trouble = Some(error),
                Err(_) => {}
            },
            (Some(positions), below) => self.stack.push(Unfinished::new(below, positions, source)),
            (None, _) => {
                let chunks = self.stack.pop()?.finish(kinds);
                let Some(parent) = self.stack.last_mut() else { return Some(chunks) };
                parent.gather(chunks);
            }
        }
        None
    }
}
