//! How much one update may load or evict.

use crate::stream::tiles::Tile;

/// An update may take in one chunk for so many bytes of its allowance.
const BYTES_A_CHUNK: f64 = 768.0;
/// If more are waiting than this many updates would take in, it takes more.
const MOST_UPDATES_BEHIND: f64 = 16.0;

/// Chunks are counted beside bytes, since a small one takes nearly as much of the frame's time as a large one.
#[derive(Clone, Copy)]
pub(super) struct Quota {
    bytes: f64,
    chunks: f64,
}

impl Quota {
    /// Chunks arrive in bursts, which this spreads over several updates.
    pub fn new(bytes: u64, waiting_chunks: usize) -> Self {
        let bytes = bytes as f64;
        Self { bytes, chunks: (bytes / BYTES_A_CHUNK).max(waiting_chunks as f64 / MOST_UPDATES_BEHIND) }
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self { bytes: self.bytes * factor, chunks: self.chunks * factor }
    }

    pub fn spend(&mut self, tile: &Tile) {
        self.bytes -= tile.bytes as f64;
        self.chunks -= tile.chunks.len() as f64;
    }

    pub fn is_overdrawn(&self) -> bool {
        self.bytes < 0.0 || self.chunks < 0.0
    }
}
