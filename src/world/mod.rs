//! Voxels on the CPU: chunks, grids, scenes, edits and queries. Nothing here touches a GPU or a file.

mod cell_box;
mod changes;
mod chunk;
mod chunk_map;
mod edit;
mod grid;
mod levels;
mod object;
mod object_index;
mod overlap;
mod paletted;
mod prepacking;
mod ray_cast;
mod scene;
mod shape;
mod stats;
mod undo;
mod voxel;
mod window;

pub use cell_box::CellBox;
pub use changes::{Changes, Revision};
pub use chunk::{Chunk, StorageMode};
pub use edit::EditError;
pub use grid::Grid;
pub(crate) use levels::{Lattice, Levels};
pub use object::{Object, Transform};
pub(crate) use prepacking::{Prepacker, PrepackerSlot};
pub use ray_cast::{GridHit, Ray, SceneHit};
pub use scene::{GridId, ObjectId, Scene};
pub use shape::Shape;
pub use stats::GridStats;
pub use undo::Edit;
pub use voxel::Voxel;
pub use window::ChunkWindow;
