//! The passes of a frame. Each file here names the inputs and outputs of its twin in `shaders/passes`.
//!
//! A [`Pass`] is only a description. The renderer compiles, binds and records it.

pub mod accumulate;
pub mod antialias;
pub mod bloom;
pub mod bounced_light;
mod chain;
mod denoise;
pub mod filter_light;
pub mod fit_light_tree;
pub mod layers;
pub mod lit;
pub mod live;
pub mod live_layers;
pub mod motion;
pub mod path;
pub mod probes;
pub mod rays;
pub mod shadow_depth;
pub mod sight_new_emitters;
pub mod smooth_edges;
pub mod tone_map;
pub mod veil;
pub mod visibility;

use std::sync::OnceLock;

use glam::UVec2;
use wgpu::{BindingType, BufferBindingType, TextureSampleType, TextureViewDimension};

pub(super) use self::chain::{Setup, Step};
use super::Output;
use super::scene_group::buffer_type;
use super::slots::Slot;
use super::switches::Switches;

/// The workgroup of a pass that casts the camera's rays.
const TILE: UVec2 = UVec2::new(8, 16);
/// The workgroup of a pass that works on textures.
const IMAGE_TILE: UVec2 = UVec2::new(16, 8);

/// A linked shader with one entry point.
pub(super) struct Shader {
    /// Its name in timings and in graphics debuggers.
    pub label: &'static str,
    pub source: &'static str,
    /// The invocations of one workgroup, unless they depend on switches.
    tile: Option<UVec2>,
    switches: OnceLock<Switches>,
}

impl Shader {
    const fn new(label: &'static str, source: &'static str, tile: UVec2) -> Self {
        Self { label, source, tile: Some(tile), switches: OnceLock::new() }
    }

    /// One whose workgroup takes the `shading_tile` of `shaders/tiles.wesl`.
    const fn shading(label: &'static str, source: &'static str) -> Self {
        Self { label, source, tile: None, switches: OnceLock::new() }
    }
}

/// A buffer that some pass binds, beside the scene's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Store {
    Feedback,
    LightTree,
    Emitters,
    EarlierObjects,
    Rays,
    Hits,
    SeparateLight,
    Probes,
    ProbeOrders,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Resource {
    Read(Slot),
    /// Read through a sampler.
    Filtered(Slot),
    Written(Slot),
    Uniform(Store),
    ReadBuffer(Store),
    WrittenBuffer(Store),
    BilinearSampler,
    /// The host's texture of light probes.
    AmbientCubes,
}

impl Resource {
    pub fn binding_type(self) -> BindingType {
        let view_dimension = TextureViewDimension::D2;
        match self {
            Self::Read(slot) | Self::Filtered(slot) => {
                let sample_type = match slot.format().sample_type(None, None) {
                    Some(whole @ (TextureSampleType::Uint | TextureSampleType::Sint)) => whole,
                    _ => TextureSampleType::Float { filterable: self == Self::Filtered(slot) },
                };
                BindingType::Texture { sample_type, view_dimension, multisampled: false }
            }
            Self::Written(slot) => {
                let access = wgpu::StorageTextureAccess::WriteOnly;
                BindingType::StorageTexture { access, format: slot.format(), view_dimension }
            }
            Self::AmbientCubes => BindingType::StorageTexture {
                access: wgpu::StorageTextureAccess::WriteOnly,
                format: wgpu::TextureFormat::Rgba16Float,
                view_dimension: TextureViewDimension::D3,
            },
            Self::Uniform(_) => buffer_type(BufferBindingType::Uniform),
            Self::ReadBuffer(_) => buffer_type(BufferBindingType::Storage { read_only: true }),
            Self::WrittenBuffer(_) => buffer_type(BufferBindingType::Storage { read_only: false }),
            Self::BilinearSampler => BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        }
    }
}

/// An entry of bind group 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct Binding {
    pub number: u32,
    /// The variable's name in the shader. A test holds the two together.
    #[cfg_attr(not(test), expect(dead_code))]
    pub name: &'static str,
    pub resource: Resource,
}

/// One dispatch.
pub(super) struct Pass {
    pub shader: &'static Shader,
    pub switches: Switches,
    pub invocations: UVec2,
    /// The number of layers of those.
    pub depth: u32,
    pub bindings: Vec<Binding>,
}

impl Pass {
    /// Switches that the shader lacks are dropped, so that they make no second variant of it.
    fn new(shader: &'static Shader, switches: Switches, invocations: UVec2) -> Self {
        let declared = *shader.switches.get_or_init(|| Switches::declared_in(shader.source));
        Self { shader, switches: switches & declared, invocations, depth: 1, bindings: Vec::new() }
    }

    /// The invocations that one workgroup takes.
    pub fn tile(&self) -> UVec2 {
        match self.shader.tile {
            Some(tile) => tile,
            None if self.switches.contains(Switches::LARGE_TILES) => UVec2::new(64, 16),
            None if self.switches.contains(Switches::HAS_LEVELS) => UVec2::new(16, 16),
            None => UVec2::new(16, 8),
        }
    }

    /// For live shading, whose tiles shift from frame to frame.
    fn with_spare_tiles(self) -> Self {
        Self { invocations: self.invocations + self.tile() - 1, ..self }
    }

    fn bind(mut self, number: u32, name: &'static str, resource: Resource) -> Self {
        self.bindings.push(Binding { number, name, resource });
        self
    }

    fn reads(self, number: u32, name: &'static str, slot: impl Into<Slot>) -> Self {
        self.bind(number, name, Resource::Read(slot.into()))
    }

    fn writes(self, number: u32, name: &'static str, slot: impl Into<Slot>) -> Self {
        self.bind(number, name, Resource::Written(slot.into()))
    }

    /// Binds a texture that is written only under a switch.
    fn writes_if(self, switch: Switches, number: u32, name: &'static str, slot: impl Into<Slot>) -> Self {
        let slot = slot.into().only_if(self.switches.contains(switch));
        self.writes(number, name, slot)
    }

    /// Binds the depth and the normal of `shaders/outputs.wesl`.
    fn writes_geometry(self) -> Self {
        self.writes(1, "depth_output", Output::Depth).writes_if(
            Switches::WRITE_NORMALS,
            2,
            "normal_output",
            Output::Normal,
        )
    }

    /// Binds the sample of `shaders/shade/film.wesl`, and all of `shaders/outputs.wesl`.
    fn writes_sample(self, sample: Slot) -> Self {
        let pass = self.writes(0, "sample_output", sample).writes_geometry();
        pass.writes_if(Switches::WRITE_OBJECTS, 3, "object_output", Output::Object)
    }

    /// Binds the outputs of `shaders/shade/layers.wesl`.
    fn writes_layers(self) -> Self {
        self.writes(0, "surface_output", Output::Surface)
            .writes(1, "depth_output", Output::Depth)
            .writes_if(Switches::HAS_GLASS, 2, "veil_output", Output::Veil)
            .writes(3, "object_output", Output::Object)
            .bind(6, "separate_light_output", Resource::WrittenBuffer(Store::SeparateLight))
    }

    /// Binds the buffer of `shaders/feedback.wesl`.
    fn gives_feedback(self) -> Self {
        self.bind(4, "feedback", Resource::WrittenBuffer(Store::Feedback))
    }

    /// Binds the tree of `shaders/emitters/tree.wesl`.
    fn aims_at_emitters(self) -> Self {
        self.bind(5, "light_tree", Resource::ReadBuffer(Store::LightTree))
    }

    /// Binds the objects of `shaders/reprojection.wesl`.
    fn reprojects(self) -> Self {
        self.bind(7, "earlier_objects", Resource::ReadBuffer(Store::EarlierObjects))
    }
}

#[cfg(test)]
mod tests;
