//! From a world's columns to coarse chunks, all in its lexicon's numbers.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex};

use glam::{IVec3, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};

use super::lock;
use crate::formats::minecraft::Lexicon;
use crate::stream::{Kind, Kinds, halve};
use crate::world::{Chunk, Lattice};

/// The height at which coarse cells meet, just over the sea.
pub(super) const DATUM: i32 = 64;

pub(super) type Chunks = FxHashMap<IVec3, Chunk>;

pub(super) fn lattice(level: u32) -> Lattice {
    Lattice { level, datum: DATUM }
}

/// The kinds of a lexicon's blocks by voxcast's own shapes, so that no pack or catalog changes a cached level.
#[derive(Default)]
pub(super) struct OwnKinds(Mutex<Arc<Kinds>>);

impl OwnKinds {
    /// Of all blocks that the lexicon has by now.
    pub fn of(&self, lexicon: &Lexicon) -> Arc<Kinds> {
        let mut kinds = lock(&self.0);
        for word in lexicon.words_after(kinds.len()) {
            Arc::make_mut(&mut kinds).push(lexicon.block(&word));
        }
        kinds.clone()
    }
}

pub(super) fn halved(finer: &Chunks, kinds: &Kinds) -> Chunks {
    let positions: FxHashSet<IVec3> = finer.keys().map(|position| position >> 1).collect();
    let chunks = positions.into_iter().map(|position| (position, halve(position, |at| finer.get(&at), kinds)));
    chunks.filter(|(_, chunk)| !chunk.is_empty()).collect()
}

pub(super) fn first_level(exact: Vec<(IVec3, Chunk)>, kinds: &Kinds) -> Chunks {
    let lowered = exact.into_iter().map(|(position, chunk)| (position - IVec3::Y * (DATUM / Chunk::SIDE), chunk));
    halved(&lowered.collect(), kinds)
}

/// Fills the chunks that are mostly rock, and lie wholly under other rock, with their commonest block. Their ores and
/// caves cannot be seen from afar, and would be most of a level.
pub(super) fn fill_buried(exact: &mut [(IVec3, Chunk)], kinds: &Kinds) {
    let is_opaque = |voxel| kinds.kind(voxel) == Kind::Opaque;
    exact.sort_unstable_by_key(|(position, _)| (position.x, position.z, Reverse(position.y)));
    for column in exact.chunk_by_mut(|a, b| a.0.xz() == b.0.xz()) {
        let mut is_covered = [false; 256];
        for (_, chunk) in column {
            if is_covered.contains(&false) {
                for (row, cells) in chunk.unpack(is_opaque).as_chunks::<16>().0.iter().enumerate() {
                    is_covered[row & !15..].iter_mut().zip(cells).for_each(|(is_covered, cell)| *is_covered |= cell);
                }
                continue;
            }
            let rock = Vec::from_iter(chunk.counts().into_iter().filter(|&(voxel, _)| is_opaque(voxel)));
            if rock.iter().map(|(_, count)| count).sum::<usize>() >= Chunk::VOLUME / 4 * 3 {
                *chunk = Chunk::uniform(rock.iter().max_by_key(|(_, count)| count).expect("there is rock").0);
            }
        }
    }
}
