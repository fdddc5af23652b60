//! Lays the edits of a world over its coarse tiles.
//!
//! Only the cells that differ from the source's count, so that a small edit does not redraw the land round it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::reduce::{Kind, Kinds};
use super::source::try_chunk;
use super::{ChunkSource, SourceError};
use crate::locks::lock;
use crate::world::{CellBox, Chunk, Lattice, Voxel};

/// The level whose cells are as large as an exact chunk.
const CHUNK_LEVEL: u32 = Chunk::SIDE.ilog2();

/// What edits have done to the exact cells within a coarse one.
#[derive(Clone, Copy, Default)]
struct Tally {
    added: u64,
    removed: u64,
    /// The solid cells of the edited chunks.
    left: u64,
    /// The highest of the added voxels, after its Y.
    top: Option<(i32, Voxel)>,
}

impl Tally {
    fn add(&mut self, other: &Self) {
        self.added += other.added;
        self.removed += other.removed;
        self.left += other.left;
        self.top = self.top.max(other.top);
    }

    /// The coarse cell's new voxel, if it changes. As in a reduction, what runs half way through a cell fills it.
    fn outcome(&self, level: u32, is_supported: bool) -> Option<Voxel> {
        let half_way = 1 << (level - 1);
        if self.added >= half_way {
            return self.top.map(|(_, voxel)| voxel);
        }
        // A larger cell may have ground in chunks that are not edited, so it only goes if there is more below.
        let is_gone = if level <= CHUNK_LEVEL {
            self.left < half_way
        } else {
            is_supported && self.removed >> (3 * level - 1) > 0
        };
        (self.removed > 0 && is_gone).then_some(Voxel::EMPTY)
    }
}

/// For the levels from one to [`CHUNK_LEVEL`], the tallies of a chunk's coarse cells, each by its lowest exact cell.
type Tallies = [Vec<(IVec3, Tally)>; CHUNK_LEVEL as usize];

struct EditedChunk {
    position: IVec3,
    chunk: Chunk,
    tallies: OnceLock<Tallies>,
}

impl EditedChunk {
    fn tallies(&self, source: &dyn ChunkSource, kinds: &Kinds) -> Result<&Tallies, SourceError> {
        if let Some(tallies) = self.tallies.get() {
            return Ok(tallies);
        }
        let original = try_chunk(source, self.position)?;
        let [before, after] = [&original, &self.chunk].map(|chunk| chunk.unpack(|voxel| kinds.shown(voxel)));
        let corner = self.position * Chunk::SIDE;
        let mut finer: Vec<_> = (0..Chunk::VOLUME)
            .map(|index| {
                let (cell, before, after) = (corner + Chunk::cell_at(index), before[index], after[index]);
                let is_added = after != before && !after.is_empty();
                let removed = (after != before && after.is_empty()).into();
                let top = is_added.then_some((cell.y, after));
                (cell, Tally { added: is_added.into(), removed, left: (!after.is_empty()).into(), top })
            })
            .collect();
        let tallies = std::array::from_fn(|index| {
            let mut cells = FxHashMap::<IVec3, Tally>::default();
            finer.iter().for_each(|(cell, tally)| cells.entry(cell & -(2 << index)).or_default().add(tally));
            finer = cells.into_iter().collect();
            finer.iter().copied().filter(|(_, tally)| tally.added + tally.removed > 0).collect()
        });
        Ok(self.tallies.get_or_init(|| tallies))
    }
}

/// The edited chunks, where workers can find them.
#[derive(Default)]
pub(super) struct CoarseEdits(Mutex<BTreeMap<[i32; 3], Arc<EditedChunk>>>);

impl CoarseEdits {
    pub fn set(&self, position: IVec3, chunk: Option<Chunk>) {
        let mut edits = lock(&self.0);
        match chunk {
            Some(chunk) => {
                edits.insert(position.into(), Arc::new(EditedChunk { position, chunk, tallies: OnceLock::new() }))
            }
            None => edits.remove(&position.to_array()),
        };
    }

    /// Forgets how the edits in a box of chunk positions differ from the source.
    pub fn forget_source(&self, positions: CellBox) {
        self.within(positions).iter().for_each(|edit| self.set(edit.position, Some(edit.chunk.clone())));
    }

    fn within(&self, positions: CellBox) -> Vec<Arc<EditedChunk>> {
        let edits = lock(&self.0);
        let candidates = edits.range(positions.min().to_array()..=positions.max().to_array()).map(|(_, edit)| edit);
        candidates.filter(|edit| positions.contains(edit.position)).cloned().collect()
    }

    /// A coarse tile's chunks with the edits laid over them, or `None` if there are none.
    pub fn lay_over(
        &self,
        chunks: &[(IVec3, Chunk)],
        positions: CellBox,
        lattice: Lattice,
        source: &dyn ChunkSource,
        kinds: &Kinds,
    ) -> Result<Option<Vec<(IVec3, Chunk)>>, SourceError> {
        let mut cells = FxHashMap::<IVec3, Tally>::default();
        for edit in self.within(lattice.to_exact(positions.chunks_to_cells()).cells_to_chunks()) {
            let tallies = match edit.tallies(source, kinds) {
                Err(SourceError::Failed(_)) => continue,
                tallies => &tallies?[lattice.level.min(CHUNK_LEVEL) as usize - 1],
            };
            tallies.iter().for_each(|(cell, tally)| cells.entry(lattice.cell_of(*cell)).or_default().add(tally));
        }
        if cells.is_empty() {
            return Ok(None);
        }
        let unedited: FxHashMap<_, _> = chunks.iter().cloned().collect();
        let mut edited = unedited.clone();
        for (cell, tally) in cells {
            let below = cell - IVec3::Y;
            let ground = unedited.get(&Chunk::position_of(below)).map(|chunk| kinds.kind(chunk.get(below)));
            if let Some(voxel) = tally.outcome(lattice.level, ground == Some(Kind::Opaque)) {
                edited.entry(Chunk::position_of(cell)).or_default().set(cell, voxel);
            }
        }
        Ok(Some(edited.into_iter().collect()))
    }
}
