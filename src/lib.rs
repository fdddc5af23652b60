//! voxcast ray casts large, editable voxel worlds in a WGSL compute shader.
//!
//! A [`Scene`] holds [`Grid`]s of voxels and places them. A [`GpuGridResident`] keeps its copy on the device, and
//! uploads only what changes. A [`Renderer`] records a [`Frame`] of it into a [`View`], on any wgpu device.
//!
//! ```
//! use voxcast::{Frame, Gpu, GpuGridResident, Grid, Scene, Shape, View, Voxel};
//!
//! let mut grid = Grid::new();
//! grid.fill(Shape::sphere([0.0; 3], 20.0), Voxel::color([220, 90, 60]))?;
//! let scene = Scene::from(grid);
//!
//! let gpu = Gpu::open(None)?;
//! let mut resident = GpuGridResident::new(&gpu.device);
//! let mut view = View::new(&gpu.device, [160, 90])?;
//! let frame = Frame::showing(&scene, 16.0 / 9.0);
//!
//! // Once a frame:
//! let mut encoder = gpu.encoder();
//! resident.update(&gpu.queue, &mut encoder, &scene)?;
//! gpu.renderer.render(&mut encoder, &resident, &mut view, &frame)?;
//! gpu.queue.submit([encoder.finish()]);
//!
//! assert!(gpu.read_picture(&view)?.depth_at(80, 45).is_finite());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Headless`] does all of that for a still picture, and [`formats::load`] opens a file as a scene. Axes are
//! right-handed with Y up, and a voxel is one unit.

#![deny(unsafe_code)]

pub mod bench;
#[cfg(feature = "bevy")]
pub mod bevy;
pub mod blocks;
#[cfg(web)]
pub mod disk;
pub mod formats;
pub mod gpu;
pub mod minecraft;
pub mod open;
pub mod render;
pub mod stream;
pub mod terrain;
pub mod world;

#[cfg(not(web))]
mod atomic_file;
mod color;
#[cfg(not(web))]
mod disk;
mod locks;
mod lookalike;
#[cfg(feature = "meshes")]
mod mesh;
mod parallel;
mod shaders;
mod stamp;
mod text;
mod warnings;
mod zstandard;

#[cfg(not(web))]
pub use atomic_file::{abandon_writes, is_stream, write_atomically};
pub use blocks::{Face, Material, Palette};
#[cfg(web)]
pub use disk::{abandon_writes, is_stream, write_atomically};
pub use gpu::GpuGridResident;
pub use render::{Camera, Frame, Gpu, Headless, Mode, Renderer, View};
pub use world::{CellBox, Chunk, Grid, Ray, Scene, Shape, Transform, Voxel};
pub use {glam, wgpu};
