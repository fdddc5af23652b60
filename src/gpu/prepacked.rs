//! Chunks that a stream's workers have packed, which wait for the update that uploads them.

use std::sync::{Arc, Mutex};

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::materials::Materials;
use super::plan::ChunkChange;
use super::record::PackedChunk;
use crate::locks::lock;
use crate::world::{Chunk, Handover, Prepacker};

/// Workers stop packing when this many chunks wait, as they would if nothing were drawn for a while.
const MAX_ARRIVALS: usize = 1 << 18;
const MAX_SPENT_LISTS: usize = 32;
const MAX_SPENT_CHUNKS: usize = 2048;

/// Holding the chunk keeps its address taken, and makes an edit copy it to another.
type Entry = (Chunk, Option<PackedChunk>);

struct Inbox {
    materials: Materials,
    arrivals: Mutex<Vec<Entry>>,
    /// Chunks that have been uploaded, for a worker to free.
    spent: Mutex<Vec<Vec<ChunkChange>>>,
}

impl Prepacker for Inbox {
    fn prepack(self: Arc<Self>, chunks: &[(IVec3, Chunk)]) -> Handover {
        let spent = std::mem::take(&mut *lock(&self.spent));
        drop(spent);
        let is_wanted = lock(&self.arrivals).len() < MAX_ARRIVALS;
        let mixed = chunks.iter().map(|(_, chunk)| chunk).filter(|chunk| is_wanted && chunk.as_uniform().is_none());
        let mut packed = mixed.map(|chunk| (chunk.clone(), PackedChunk::new(chunk, &self.materials))).collect();
        Box::new(move || lock(&self.arrivals).append(&mut packed))
    }
}

pub(super) struct Prepacked {
    inbox: Arc<Inbox>,
    /// By the address of the chunk's voxels.
    waiting: Mutex<FxHashMap<usize, Entry>>,
    /// How many may wait before those that no one will ask for are dropped.
    sweep_at: usize,
}

impl Prepacked {
    pub fn new(materials: Materials) -> Self {
        let inbox = Arc::new(Inbox { materials, arrivals: Mutex::default(), spent: Mutex::default() });
        Self { inbox, waiting: Mutex::default(), sweep_at: 0 }
    }

    pub fn prepacker(&self) -> Arc<dyn Prepacker> {
        self.inbox.clone()
    }

    /// Takes in what the workers have done since the last call.
    pub fn collect(&mut self) {
        let arrivals = std::mem::take(&mut *lock(&self.inbox.arrivals));
        let mut waiting = lock(&self.waiting);
        if waiting.len() > self.sweep_at {
            waiting.retain(|_, (chunk, _)| chunk.shared_storage().is_some_and(|(_, owners)| owners > 1));
            self.sweep_at = 2 * waiting.len() + 1024;
        }
        waiting.extend(arrivals.into_iter().filter_map(|entry| Some((entry.0.shared_storage()?.0, entry))));
    }

    /// Leaves the freeing of a frame's chunks to a worker, whose allocator they came from. Idle workers get no more.
    pub fn discard(&self, chunks: Vec<ChunkChange>) {
        let mut spent = lock(&self.inbox.spent);
        if spent.len() < MAX_SPENT_LISTS && chunks.len() <= MAX_SPENT_CHUNKS {
            spent.push(chunks);
        }
    }

    /// Packs a chunk, unless a worker has.
    pub fn pack(&self, chunk: &Chunk) -> Option<PackedChunk> {
        let ready = chunk.shared_storage().and_then(|(address, _)| lock(&self.waiting).remove(&address));
        ready.map_or_else(|| PackedChunk::new(chunk, &self.inbox.materials), |(_, packed)| packed)
    }
}
