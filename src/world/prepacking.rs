//! Lets the threads that make chunks also pack them, for whichever device draws their grid.

use std::sync::{Arc, Mutex, Weak};

use super::Chunk;
use crate::locks::lock;

/// Gives some packed chunks to the device's side. It is called when they go into the grid, so few wait there at a time.
pub(crate) type Handover = Box<dyn FnOnce() + Send + Sync>;

/// Does ahead of time what uploading a chunk would cost the frame's thread.
pub(crate) trait Prepacker: Send + Sync {
    fn prepack(self: Arc<Self>, chunks: &[(glam::IVec3, Chunk)]) -> Handover;
}

/// The device leaves its prepacker here, and the streamer finds it. Neither has to know of the other.
#[derive(Default)]
pub(crate) struct PrepackerSlot(Mutex<Option<Weak<dyn Prepacker>>>);

impl PrepackerSlot {
    pub fn set(&self, prepacker: Option<Arc<dyn Prepacker>>) {
        *lock(&self.0) = prepacker.as_ref().map(Arc::downgrade);
    }

    pub fn get(&self) -> Option<Arc<dyn Prepacker>> {
        lock(&self.0).as_ref()?.upgrade()
    }
}
