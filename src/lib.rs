//! voxcast ray casts large, editable voxel worlds in a WGSL compute shader.

pub mod bench;
#[cfg(feature = "bevy")]
pub mod bevy;
pub mod blocks;
pub mod formats;
pub mod gpu;
pub mod render;
pub mod stream;
pub mod terrain;
pub mod world;

mod atomic_file;
mod color;
mod stamp;
mod text;

pub use atomic_file::write_atomically;
pub use blocks::{Face, Material, Palette};
pub use gpu::GpuGridResident;
pub use render::{Camera, Frame, Gpu, Headless, Mode, Renderer, View};
pub use world::{CellBox, Chunk, Grid, Ray, Scene, Shape, Transform, Voxel};
pub use {glam, wgpu};
