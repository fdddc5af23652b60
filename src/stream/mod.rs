//! Endless worlds: a window of chunks that follows the camera.
//!
//! A [`Streamer`] fills an ordinary [`Grid`](crate::Grid) from a [`ChunkSource`]. Edit and draw that grid like any other.
//!
//! ```
//! use voxcast::stream::{Settings, Streamer};
//! use voxcast::terrain::Terrain;
//! use voxcast::{Grid, Palette, Voxel};
//!
//! let terrain = Terrain::new(7, &mut Palette::builtin());
//! let mut streamer = Streamer::new(terrain, Settings::new().view_distance(64));
//! let mut grid = Grid::new();
//! // A game calls `update` once a frame. `load` waits until all is there.
//! streamer.load(&mut grid, [0.0, 100.0, 0.0]);
//! grid.set([0, 400, 0], Voxel::color([255, 0, 0]));
//!
//! streamer.load(&mut grid, [5000.0, 100.0, 0.0]);
//! assert!(grid.get([0, 400, 0]).is_empty());
//! streamer.load(&mut grid, [0.0, 100.0, 0.0]);
//! assert_eq!(grid.get([0, 400, 0]), Voxel::color([255, 0, 0]));
//! ```

mod coarse_edits;
mod footprint;
mod job;
mod layout;
mod level;
mod other_views;
mod reach;
mod reduce;
mod reduction;
mod region;
mod saving;
mod settings;
mod source;
mod streamer;
mod tiles;
mod warnings;
mod workers;

pub(crate) use footprint::Footprint;
pub(crate) use reach::reach_of_level;
pub(crate) use reduce::{Kind, Kinds, halve};
pub use saving::{ResumeError, Resumed};
pub use settings::{Limit, Settings, Status};
pub use source::{ChunkSource, SavedGrid, SourceError};
pub use streamer::Streamer;
