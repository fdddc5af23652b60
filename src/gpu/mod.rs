//! Voxels on the device: how a [`Scene`](crate::Scene) is packed into a few flat buffers, and kept current.
//!
//! [`GridUpload`] packs a scene and needs no GPU. [`GpuGridResident`] holds the buffers and takes edits as partial
//! writes. `docs/architecture.md` describes the layout, which `shaders/trace/grid.wgsl` reads.

mod allocator;
mod atlas_texture;
mod ball;
mod brick_boxes;
mod bvh;
mod emitters;
mod error;
mod leaps;
mod materials;
mod objects;
mod packed_grid;
mod packed_scene;
mod plan;
mod pools;
mod record;
mod record_store;
mod resident;
mod scatter;
mod staging;
mod table;
mod upload;
mod writes;

pub(crate) use atlas_texture::AtlasLayout;
pub(crate) use emitters::Emitters;
pub use error::UploadError;
pub(crate) use materials::BlockTraits;
pub(crate) use objects::{GridHeader, split_position};
pub(crate) use resident::SceneBindings;
pub use resident::{GpuGridResident, UploadStats};
pub use upload::GridUpload;
