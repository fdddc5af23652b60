//! Lets the threads that make chunks also pack them, for whichever device draws their grid.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::Chunk;

/// Does ahead of time what uploading a chunk would cost the frame's thread.
pub(crate) trait Prepacker: Send + Sync {
    fn prepack(&self, chunks: &[(glam::IVec3, Chunk)]);
}

/// The device leaves its prepacker here, and the streamer finds it. Neither has to know of the other.
#[derive(Default)]
pub(crate) struct PrepackerSlot(Mutex<Option<Weak<dyn Prepacker>>>);

impl PrepackerSlot {
    pub fn set(&self, prepacker: Option<Arc<dyn Prepacker>>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = prepacker.as_ref().map(Arc::downgrade);
    }

    pub fn get(&self) -> Option<Arc<dyn Prepacker>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).as_ref()?.upgrade()
    }
}
