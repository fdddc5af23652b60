//! The threads that ask the source for tiles.

use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use glam::IVec3;

use super::ChunkSource;
use super::tiles::Tile;
use crate::world::CellBox;

#[derive(Default)]
struct Queues {
    /// Tiles and their chunk positions, most urgent first.
    wanted: VecDeque<(IVec3, CellBox)>,
    made: VecDeque<(IVec3, Tile)>,
    discarded: Vec<Tile>,
    is_closed: bool,
}

#[derive(Default)]
struct Shared {
    queues: Mutex<Queues>,
    on_wanted: Condvar,
    on_made: Condvar,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Queues> {
        self.queues.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Threads of their own, since long jobs on rayon's pool would hold up the frame's short ones.
pub(super) struct Workers(Arc<Shared>);

impl Workers {
    pub fn start(source: &Arc<dyn ChunkSource>, count: usize) -> Self {
        let shared = Arc::<Shared>::default();
        for index in 0..count {
            let (shared, source) = (shared.clone(), source.clone());
            let worker = thread::Builder::new().name(format!("voxcast stream {index}"));
            if let Err(error) = worker.spawn(move || work(&shared, &*source)) {
                assert!(index > 0, "no thread could be started for streaming: {error}");
                break;
            }
        }
        Self(shared)
    }

    /// The workers also free the `discarded` tiles, as the caller would have to wait for their heaps to do it.
    pub fn request(&self, tiles: Vec<(IVec3, CellBox)>, mut discarded: Vec<Tile>) {
        if tiles.is_empty() && discarded.is_empty() {
            return;
        }
        let mut queues = self.0.lock();
        queues.wanted.extend(tiles);
        queues.discarded.append(&mut discarded);
        drop(queues);
        // Each worker wakes the next, which keeps those system calls off the caller's thread.
        self.0.on_wanted.notify_one();
    }

    /// Takes back the requests that no worker has begun.
    pub fn cancel(&self) -> impl Iterator<Item = IVec3> + use<> {
        std::mem::take(&mut self.0.lock().wanted).into_iter().map(|(tile, _)| tile)
    }

    /// Moves the finished tiles to the back of `into`.
    pub fn collect(&self, into: &mut VecDeque<(IVec3, Tile)>) {
        into.append(&mut self.0.lock().made);
    }

    /// Blocks until there is a finished tile. One must have been requested.
    pub fn wait(&self) {
        drop(self.0.on_made.wait_while(self.0.lock(), |queues| queues.made.is_empty()));
    }
}

/// The threads end on their own, so that a slow source cannot stall the frame that drops them.
impl Drop for Workers {
    fn drop(&mut self) {
        self.0.lock().is_closed = true;
        self.0.on_wanted.notify_all();
    }
}

fn work(shared: &Shared, source: &dyn ChunkSource) {
    loop {
        let is_idle =
            |queues: &mut Queues| queues.wanted.is_empty() && queues.discarded.is_empty() && !queues.is_closed;
        let mut queues = shared.on_wanted.wait_while(shared.lock(), is_idle).unwrap_or_else(PoisonError::into_inner);
        if queues.is_closed {
            return;
        }
        let (job, discarded) = (queues.wanted.pop_front(), std::mem::take(&mut queues.discarded));
        let more_wanted = !queues.wanted.is_empty();
        drop(queues);
        drop(discarded);
        let Some((tile, positions)) = job else { continue };
        if more_wanted {
            shared.on_wanted.notify_one();
        }
        let chunks = panic::catch_unwind(AssertUnwindSafe(|| source.chunks(positions))).unwrap_or_else(|_| {
            log::error!("the chunk source panicked on {} to {}, which stay empty", positions.min(), positions.max());
            Vec::new()
        });
        let made = Tile::new(positions, chunks);
        shared.lock().made.push_back((tile, made));
        shared.on_made.notify_one();
    }
}
