//! What a streamer is asked to do, and what it reports.

use std::fmt;

/// How far a [`Streamer`](super::Streamer) looks, and what it may spend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    pub(super) view_distance: u32,
    pub(super) horizon: u32,
    pub(super) bytes_per_update: u64,
    pub(super) memory_budget: u64,
    pub(crate) device_limit: u64,
    pub(super) threads: usize,
}

impl Settings {
    /// The furthest view distance, in cells.
    pub const MAX_VIEW_DISTANCE: u32 = 8192;
    /// The furthest horizon, in cells.
    pub const MAX_HORIZON: u32 = 262_144;

    /// A view distance of 1,024 cells, no horizon, 384 KiB an update, 2 GiB of memory, and all cores but one, but at least two.
    pub fn new() -> Self {
        Self {
            view_distance: 1024,
            horizon: 0,
            bytes_per_update: 384 << 10,
            memory_budget: 2 << 30,
            device_limit: u64::MAX,
            threads: std::thread::available_parallelism().map_or(1, |cores| (cores.get() - 1).max(2)),
        }
    }

    /// The radius that is kept loaded round the camera, in cells. It is rounded up to a multiple of 32 or 64.
    pub fn view_distance(self, cells: u32) -> Self {
        Self { view_distance: cells, ..self }
    }

    /// Goes on past the view distance with coarser and coarser voxels, for this many cells from the camera.
    ///
    /// It does nothing unless it is further than the view distance. Only drawing sees those voxels; queries do not.
    pub fn horizon(self, cells: u32) -> Self {
        Self { horizon: cells, ..self }
    }

    /// How much one update adds to the grid, and so to the frame's upload. It adds at least a few chunks.
    pub fn bytes_per_update(self, bytes: u64) -> Self {
        Self { bytes_per_update: bytes, ..self }
    }

    /// The view distance shrinks until [`Status::bytes`] fits this.
    pub fn memory_budget(self, bytes: u64) -> Self {
        Self { memory_budget: bytes, ..self }
    }

    /// The size of the largest storage buffer that the GPU binds. The view distance shrinks until the grid fits it.
    pub fn device_limit(self, bytes: u64) -> Self {
        Self { device_limit: bytes, ..self }
    }

    /// The number of worker threads, at least one. It counts only when the streamer is made.
    pub fn threads(self, count: usize) -> Self {
        Self { threads: count.max(1), ..self }
    }

    /// The limit that is broken by so many bytes in memory, or by so many in the device's fullest buffer.
    pub(super) fn broken_limit(&self, in_memory: u64, in_buffer: u64) -> Option<Limit> {
        // The device's pool needs slack between its allocations.
        let on_device = (in_buffer > self.device_limit / 4 * 3).then_some(Limit::Device);
        on_device.or((in_memory > self.memory_budget).then_some(Limit::Memory))
    }

    /// A limit with its size, for a message.
    pub(super) fn describe(&self, limit: Limit) -> String {
        match limit {
            Limit::Memory => format!("{limit} of {} bytes", self.memory_budget),
            Limit::Device if self.device_limit < u64::MAX => {
                format!("{limit}, which allows {} bytes in a buffer", self.device_limit)
            }
            _ => limit.to_string(),
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::new()
    }
}

/// Why the view distance is shorter than was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// [`Settings::memory_budget`].
    Memory,
    /// [`Settings::device_limit`], or a call of [`Streamer::shrink`](super::Streamer::shrink).
    Device,
    /// [`Settings::MAX_VIEW_DISTANCE`], or 2,048 cells in a world more than 1,024 cells high, or
    /// [`Settings::MAX_HORIZON`].
    Window,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Memory => "the memory budget",
            Self::Device => "the device",
            Self::Window => "the largest window",
        })
    }
}

/// Where streaming stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Status {
    /// The view distance in effect, in cells.
    pub view_distance: u32,
    /// The horizon in effect, or with none the view distance.
    pub horizon: u32,
    /// How far round the camera the world is drawn so far. Let [fog](crate::render::Fog::end) end there.
    pub shown_distance: u32,
    /// Set if the view distance or the horizon is shorter than was asked for.
    pub limited_by: Option<Limit>,
    /// The share of the view that is loaded, in whole percent rounded down.
    pub percent_loaded: u8,
    /// Whether nothing is left to load or evict until the camera moves.
    pub is_settled: bool,
    /// An estimate of the memory that the loaded chunks and the windows' tables take. The GPU needs about half as much.
    pub bytes: u64,
    /// The chunks that differ from the source's, loaded or not.
    pub edited_chunks: usize,
    /// Those of them that are not shown, because they lie beyond the source's [layers](super::ChunkSource::layers).
    pub hidden_chunks: usize,
    /// The boxes of chunks in view that the source [failed](super::SourceError::Failed) to give.
    pub failed_tiles: usize,
}
