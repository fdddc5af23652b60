//! Voxels on the device: how a [`Scene`](crate::Scene) is packed into a few flat buffers, and kept current.
//!
//! [`GridUpload`] packs a scene and needs no GPU. [`GpuGridResident`] holds the buffers and takes edits as partial
//! writes. `docs/architecture.md` describes the layout, which `shaders/trace/grid.wesl` reads.

mod allocations;
mod allocator;
mod atlas_texture;
mod ball;
mod brick_boxes;
mod bvh;
mod chunk_table;
mod commit;
mod disturbances;
mod drawn_grids;
mod emitters;
mod error;
mod focus;
mod grid_header;
mod islands;
mod leaps;
mod levels;
mod material_rows;
mod materials;
mod object_numbers;
mod objects;
mod packed_grid;
mod packed_scene;
mod pieces;
mod placement;
mod plan;
mod pools;
mod prepacked;
mod record;
mod record_store;
mod resident;
mod rows;
mod scatter;
mod scene_ref;
mod shapes;
mod staging;
mod stand_in;
mod tables;
mod upload;
mod writes;

pub(crate) use atlas_texture::AtlasLayout;
pub(crate) use disturbances::{Disturbance, EDIT_FRAMES, SceneWatch};
pub(crate) use emitters::Emitters;
pub use error::UploadError;
pub use focus::{Coarsening, Focus};
pub(crate) use grid_header::GridHeader;
pub(crate) use levels::{LevelRow, MAX_LEVELS};
pub(crate) use material_rows::BlockTraits;
pub(crate) use placement::split_position;
pub(crate) use pools::blank_buffer;
pub(crate) use resident::SceneBindings;
pub use resident::{GpuGridResident, UploadStats};
pub(crate) use scene_ref::SceneRef;
pub use upload::GridUpload;

#[cfg(test)]
mod twins;
