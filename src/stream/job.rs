//! What a worker does to make a tile.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex};

use glam::IVec3;

use super::coarse_edits::CoarseEdits;
use super::reduce::Kinds;
use super::reduction::Reduction;
use super::tiles::{Chunks, Tile};
use super::{ChunkSource, SourceError};
use crate::locks::lock;
use crate::world::{CellBox, Handover, Lattice, PrepackerSlot};

/// A reduction may read thousands of tiles. After this many steps it lets more urgent work go first.
const STEPS_AT_ONCE: usize = 8;

/// Urgencies from here on are those of tiles that take long.
const SLOW: i64 = 1 << 32;

/// Such a tile waits for all quick ones, and for the finer levels.
pub(super) fn slow_urgency(level: u32, ring: i64) -> i64 {
    i64::from(level) * SLOW + ring
}

/// What all jobs work from.
pub(super) struct Workshop {
    pub source: Arc<dyn ChunkSource>,
    pub edits: CoarseEdits,
    pub prepacker: PrepackerSlot,
    kinds: Mutex<Arc<Kinds>>,
}

impl Workshop {
    pub fn new(source: Arc<dyn ChunkSource>) -> Self {
        Self { source, edits: CoarseEdits::default(), prepacker: PrepackerSlot::default(), kinds: Mutex::default() }
    }

    pub fn kinds(&self) -> Arc<Kinds> {
        lock(&self.kinds).clone()
    }

    pub fn set_kinds(&self, kinds: Kinds) {
        *lock(&self.kinds) = Arc::new(kinds);
    }
}

pub(super) struct Job {
    pub lattice: Lattice,
    pub key: IVec3,
    /// Lower numbers go first.
    pub urgency: i64,
    positions: CellBox,
    /// The source's chunks, if only the edits over them have changed.
    unedited: Option<Chunks>,
    reduction: Option<Reduction>,
}

/// A finished job.
pub(super) struct Made {
    pub level: u32,
    pub key: IVec3,
    /// It is `None` if the source said "not yet". One that failed has what could be read of it.
    pub tile: Option<Tile>,
    /// The exact cells that it covers, and what went wrong there.
    pub failure: Option<(CellBox, String)>,
    pub handover: Option<Handover>,
}

impl Job {
    pub fn new(lattice: Lattice, key: IVec3, positions: CellBox, urgency: i64, unedited: Option<Chunks>) -> Self {
        Self { lattice, key, urgency, positions, unedited, reduction: None }
    }

    pub fn has_begun(&self) -> bool {
        self.reduction.is_some()
    }

    /// Does some of the work, and gives `None` if there is more.
    pub fn advance(&mut self, workshop: &Workshop) -> Option<Made> {
        let (positions, mut failure) = (self.positions, None);
        let made = panic::catch_unwind(AssertUnwindSafe(|| self.make(workshop, &mut failure))).unwrap_or_else(|_| {
            log::error!("the chunk source panicked on {} to {}, which stay empty", positions.min(), positions.max());
            Some(Ok(Tile::new(positions, Vec::new())))
        });
        let tile = match made? {
            Ok(tile) => Some(tile),
            Err(SourceError::NotYet) => None,
            Err(SourceError::Failed(error)) => {
                failure = Some(error.to_string());
                Some(Tile::new(positions, Vec::new()))
            }
        };
        let handover = tile.as_ref().zip(workshop.prepacker.get()).map(|(tile, packer)| packer.prepack(&tile.chunks));
        let failure = failure.map(|error| (self.lattice.to_exact(positions.chunks_to_cells()), error));
        Some(Made { level: self.lattice.level, key: self.key, tile, failure, handover })
    }

    fn make(&mut self, workshop: &Workshop, failure: &mut Option<String>) -> Option<Result<Tile, SourceError>> {
        let (source, kinds, positions) = (&*workshop.source, workshop.kinds(), self.positions);
        let chunks = match (self.unedited.take(), self.lattice.level) {
            (Some(unedited), _) => Ok(unedited.to_vec()),
            (None, 0) => return Some(source.try_chunks(positions).map(|chunks| Tile::new(positions, chunks))),
            (None, level) if source.has_coarse_chunks() && !source.are_coarse_chunks_ready(level, positions) => {
                match self.urgency {
                    ring @ ..SLOW => self.urgency = slow_urgency(level, ring.max(0)),
                    _ => source.prepare_coarse_chunks(level, positions),
                }
                return None;
            }
            (None, level) if source.has_coarse_chunks() => source.coarse_chunks(level, positions),
            (None, _) => {
                let reduction = self.reduction.get_or_insert_with(|| Reduction::new(self.lattice, positions, source));
                let chunks = (0..STEPS_AT_ONCE).find_map(|_| reduction.step(source, &kinds))?;
                match reduction.trouble.take() {
                    Some(SourceError::NotYet) => Err(SourceError::NotYet),
                    trouble => {
                        *failure = trouble.map(|error| error.to_string());
                        Ok(chunks)
                    }
                }
            }
        };
        Some(chunks.map(|chunks| Tile::new(positions, chunks)).and_then(|tile| {
            let edited = workshop.edits.lay_over(&tile.chunks, positions, self.lattice, source, &kinds)?;
            Ok(match edited {
                Some(edited) => Tile::new(positions, edited).edited_from(tile),
                None => tile,
            })
        }))
    }
}
