//! Pictures of a resident scene.
//!
//! A [`Renderer`] records one [`Frame`] into the caller's encoder and a [`View`]'s textures. [`Headless`] wraps that
//! for programs that only want a [`Picture`], and [`CpuRenderer`] draws one with no GPU at all.

mod camera;
mod cpu;
mod error;
mod feedback;
mod frame;
mod framing;
mod gpu;
mod headless;
mod history;
mod last_frame;
mod lens;
mod light_tree;
mod lighting;
#[cfg_attr(not(feature = "bevy"), allow(dead_code))]
mod meshes;
mod moods;
mod output;
mod passes;
mod picture;
mod pipelines;
mod present;
#[cfg_attr(not(feature = "bevy"), allow(dead_code))]
mod probes;
mod rays;
mod readback;
mod recorder;
mod recording;
mod renderer;
mod scene_group;
mod sky_map;
mod sky_textures;
mod slots;
mod switches;
mod tiles;
mod timer;
mod uniforms;
mod view;

pub use camera::{Camera, PixelRays, Projection};
pub use cpu::CpuRenderer;
pub use error::RenderError;
pub use frame::{Background, Frame, Mode, Quality, Traversal};
pub use framing::ViewPreset;
pub use gpu::Gpu;
pub use headless::{Headless, PixelHit};
pub use lens::Lens;
pub use lighting::{Cone, Fog, Light, Lighting, Sky, Sun};
pub use output::Output;
pub use picture::{Aovs, Picture, PngWriter};
pub(crate) use probes::{LightProbes, ProbeRequest};
pub use rays::{GpuHit, GpuRay};
pub use renderer::Renderer;
pub use sky_map::SkyMap;
pub use timer::{GpuTimer, PassTime};
pub use view::View;
