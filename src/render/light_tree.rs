//! A view's tree of the glowing bricks that light something in it. `shaders/emitters/emitter.wesl` explains it.

use wgpu::{Buffer, CommandEncoder, Device};

use crate::gpu::{Emitters, blank_buffer};

/// In live light, a brick stays in the tree for this many frames after it was last seen to light something.
const LIVE_MEMORY: u32 = 64;

/// Which bricks a frame aims at.
#[derive(Clone, Copy, Default)]
pub(super) struct Sightings {
    /// What this frame marks its own sightings with.
    pub clock: u32,
    /// The bricks that were seen at this time or later. At zero that is all of them.
    pub since: u32,
}

impl Sightings {
    /// A path-traced picture starts with a sample that aims at every brick, and is not kept.
    pub const SCOUTING: Self = Self { clock: 1, since: 0 };
    pub const PATH: Self = Self { clock: 1, since: 1 };

    /// For a live frame. `first` is the clock of the first frame that sightings were kept in.
    pub fn live(clock: u32, first: u32) -> Self {
        Self { clock, since: if clock == first { 0 } else { clock.saturating_sub(LIVE_MEMORY).max(1) } }
    }
}

#[derive(Default)]
pub(super) struct LightTree {
    pub buffer: Option<Buffer>,
}

impl LightTree {
    /// Records the clearing of the nodes, which a pass then fits to the bricks.
    pub fn clear(&mut self, device: &Device, encoder: &mut CommandEncoder, emitters: &Emitters) {
        let bytes = emitters.tree_bytes();
        match self.buffer.as_ref().filter(|buffer| (bytes..=2 * bytes).contains(&buffer.size())) {
            Some(buffer) => encoder.clear_buffer(buffer, 0, Some(bytes / 2)),
            None => self.buffer = Some(blank_buffer(device, "light tree", bytes)),
        }
    }
}
