//! The variants of the shaders in `shaders/bevy`: the shader defs and the bindings of each.

use bevy::core_pipeline::tonemapping::{Tonemapping, get_lut_bind_group_layout_entries};
use bevy::light::ShadowFilteringMethod;
use bevy::pbr::{
    GpuFog, GpuLights, MAX_CASCADES_PER_LIGHT, MAX_DIRECTIONAL_LIGHTS, MAX_RECT_LIGHTS,
    TONEMAPPING_LUT_SAMPLER_BINDING_INDEX, TONEMAPPING_LUT_TEXTURE_BINDING_INDEX,
};
use bevy::prelude::*;
use bevy::render::globals::GlobalsUniform;
use bevy::render::render_resource::binding_types::*;
use bevy::render::render_resource::*;
use bevy::render::view::ViewUniform;
use bevy::shader::ShaderDefVal;

/// `@workgroup_size` of the compute shaders. That of `environment.wgsl` has as many threads in a row.
pub(super) const WORKGROUP: UVec2 = UVec2::new(16, 8);

/// The format of a layer: a colour and a depth in one texel. See `shaders/bevy/common.wgsl`.
pub(super) const LAYER_FORMAT: TextureFormat = TextureFormat::Rg32Uint;

/// The numbers that Bevy's shader library gives the bindings that `shade.wgsl` reaches through it.
pub(super) mod slot {
    pub const VIEW: u32 = 0;
    pub const LIGHTS: u32 = 1;
    pub const POINT_SHADOW_MAPS: u32 = 2;
    pub const POINT_SHADOW_SAMPLER: u32 = 3;
    pub const SHADOW_MAPS: u32 = 5;
    pub const SHADOW_SAMPLER: u32 = 6;
    pub const LAMPS: u32 = 8;
    pub const GLOBALS: u32 = 11;
    pub const FOG: u32 = 13;
    pub const LUT: u32 = super::TONEMAPPING_LUT_TEXTURE_BINDING_INDEX;
    pub const LUT_SAMPLER: u32 = super::TONEMAPPING_LUT_SAMPLER_BINDING_INDEX;
}

/// What `shade.wgsl` is specialised by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ShadeKey {
    /// Without HDR, Bevy has no pass for these, and each surface does them itself.
    pub tone_mapping: Option<Tonemapping>,
    pub dither: bool,
    pub fog: bool,
    /// From [`shadow_filter_def`].
    pub shadow_filter: &'static str,
    pub layer: Layer,
}

/// What `shade.wgsl` finishes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Layer {
    Opaque,
    /// With point and spot lights that meshes may shade.
    OpaqueWithLamps,
    Glass,
}

/// A compute pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum ComputeKey {
    Shade(ShadeKey),
    MeshDepth { is_multisampled: bool },
    Environment,
}

/// How a layer meets the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Blend {
    /// Writes every pixel, the background too, and so stands in for clearing the targets.
    Fill,
    /// The same for colour alone, where the prepass has written the depth. Nearer meshes draw over it later.
    FillColor,
    Replace,
    Multiply,
    Add,
}

/// A full-screen raster pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum DrawKey {
    Layer { blend: Blend, format: TextureFormat, samples: u32 },
    Prepass { normals: bool, motion: bool, fills: bool, samples: u32 },
    ShadowMap,
}

pub(super) fn shadow_filter_def(method: ShadowFilteringMethod) -> &'static str {
    match method {
        ShadowFilteringMethod::Hardware2x2 => "SHADOW_FILTER_METHOD_HARDWARE_2X2",
        ShadowFilteringMethod::Gaussian => "SHADOW_FILTER_METHOD_GAUSSIAN",
        ShadowFilteringMethod::Temporal => "SHADOW_FILTER_METHOD_TEMPORAL",
    }
}

fn flags<const N: usize>(named: [(&str, bool); N]) -> Vec<ShaderDefVal> {
    named.into_iter().filter(|&(_, is_on)| is_on).map(|(name, _)| name.into()).collect()
}

fn uint_texture() -> BindGroupLayoutEntryBuilder {
    texture_2d(TextureSampleType::Uint)
}

fn float_texture() -> BindGroupLayoutEntryBuilder {
    texture_2d(TextureSampleType::Float { filterable: false })
}

fn uniforms() -> BindGroupLayoutEntryBuilder {
    uniform_buffer_sized(false, None)
}

fn own_layout(stages: ShaderStages, entries: Vec<BindGroupLayoutEntryBuilder>) -> BindGroupLayoutDescriptor {
    let entries = Vec::from_iter((0..).zip(entries).map(|(slot, entry)| entry.build(slot, stages)));
    BindGroupLayoutDescriptor::new("voxcast", &entries)
}

impl ComputeKey {
    pub fn file(self) -> &'static str {
        match self {
            Self::Shade(_) => "shade.wgsl",
            Self::MeshDepth { .. } => "mesh_depth.wgsl",
            Self::Environment => "environment.wgsl",
        }
    }

    /// The plugin's own group comes last.
    pub fn layouts(self) -> Vec<BindGroupLayoutDescriptor> {
        let layer = texture_storage_2d(LAYER_FORMAT, StorageTextureAccess::WriteOnly);
        let [read, written] = [storage_buffer_read_only_sized(false, None), storage_buffer_sized(false, None)];
        let own = match self {
            Self::Shade(key) => {
                let mut own = vec![uniforms(), float_texture(), uint_texture(), layer];
                own.extend((key.layer == Layer::Glass).then_some(layer));
                own.extend((key.layer == Layer::OpaqueWithLamps).then_some(read));
                return vec![key.layout_of_bevy(), own_layout(ShaderStages::COMPUTE, own)];
            }
            Self::MeshDepth { is_multisampled } => {
                let depths = if is_multisampled { texture_depth_2d_multisampled() } else { texture_depth_2d() };
                let distances = texture_storage_2d(TextureFormat::R32Float, StorageTextureAccess::WriteOnly);
                vec![uniforms(), float_texture(), depths, distances]
            }
            Self::Environment => {
                let cube = texture_cube(TextureSampleType::Float { filterable: true });
                vec![uniforms(), cube, cube, sampler(SamplerBindingType::Filtering), read, written]
            }
        };
        vec![own_layout(ShaderStages::COMPUTE, own)]
    }

    pub fn shader_defs(self) -> Vec<ShaderDefVal> {
        match self {
            Self::Shade(key) => key.shader_defs(),
            Self::MeshDepth { is_multisampled } => flags([("MULTISAMPLED", is_multisampled)]),
            Self::Environment => Vec::new(),
        }
    }
}

impl ShadeKey {
    fn layout_of_bevy(self) -> BindGroupLayoutDescriptor {
        let [lut, lut_sampler] = get_lut_bind_group_layout_entries();
        let mut bevy = DynamicBindGroupLayoutEntries::new_with_indices(
            ShaderStages::COMPUTE,
            (
                (slot::VIEW, uniform_buffer::<ViewUniform>(true)),
                (slot::LIGHTS, uniform_buffer::<GpuLights>(true)),
                (slot::SHADOW_MAPS, texture_2d_array(TextureSampleType::Depth)),
                (slot::SHADOW_SAMPLER, sampler(SamplerBindingType::Comparison)),
                (slot::GLOBALS, uniform_buffer::<GlobalsUniform>(false)),
                (slot::LUT, lut),
                (slot::LUT_SAMPLER, lut_sampler),
            ),
        );
        if self.fog {
            bevy = bevy.extend_with_indices(((slot::FOG, uniform_buffer::<GpuFog>(true)),));
        }
        if self.layer == Layer::OpaqueWithLamps {
            bevy = bevy.extend_with_indices((
                (slot::POINT_SHADOW_MAPS, texture_cube_array(TextureSampleType::Depth)),
                (slot::POINT_SHADOW_SAMPLER, sampler(SamplerBindingType::Comparison)),
                (slot::LAMPS, storage_buffer_read_only_sized(false, None)),
            ));
        }
        BindGroupLayoutDescriptor::new("voxcast view", &bevy)
    }

    fn shader_defs(self) -> Vec<ShaderDefVal> {
        let curve = match self.tone_mapping.unwrap_or(Tonemapping::None) {
            Tonemapping::None => "TONEMAP_METHOD_NONE",
            Tonemapping::Reinhard => "TONEMAP_METHOD_REINHARD",
            Tonemapping::ReinhardLuminance => "TONEMAP_METHOD_REINHARD_LUMINANCE",
            Tonemapping::AcesFitted => "TONEMAP_METHOD_ACES_FITTED",
            Tonemapping::AgX => "TONEMAP_METHOD_AGX",
            Tonemapping::SomewhatBoringDisplayTransform => "TONEMAP_METHOD_SOMEWHAT_BORING_DISPLAY_TRANSFORM",
            Tonemapping::TonyMcMapface => "TONEMAP_METHOD_TONY_MC_MAPFACE",
            Tonemapping::BlenderFilmic => "TONEMAP_METHOD_BLENDER_FILMIC",
            Tonemapping::KhronosPbrNeutral => "TONEMAP_METHOD_PBR_NEUTRAL",
        };
        let numbers = [
            ("MAX_DIRECTIONAL_LIGHTS", MAX_DIRECTIONAL_LIGHTS as u32),
            ("MAX_CASCADES_PER_LIGHT", MAX_CASCADES_PER_LIGHT as u32),
            ("MAX_RECT_LIGHTS", MAX_RECT_LIGHTS as u32),
            ("TONEMAPPING_LUT_TEXTURE_BINDING_INDEX", slot::LUT),
            ("TONEMAPPING_LUT_SAMPLER_BINDING_INDEX", slot::LUT_SAMPLER),
        ];
        let mut defs = flags([
            (curve, true),
            (self.shadow_filter, true),
            ("TONE_MAP", self.tone_mapping.is_some()),
            ("DITHER", self.dither),
            ("DISTANCE_FOG", self.fog),
            ("GLASS", self.layer == Layer::Glass),
            ("LAMPS", self.layer == Layer::OpaqueWithLamps),
        ]);
        defs.extend(numbers.map(|(name, value)| ShaderDefVal::UInt(name.into(), value)));
        defs
    }
}

impl Blend {
    pub fn state(self) -> Option<BlendState> {
        let sum = |src_factor, dst_factor| BlendComponent { src_factor, dst_factor, operation: BlendOperation::Add };
        let (zero, one) = (BlendFactor::Zero, BlendFactor::One);
        match self {
            Self::Fill | Self::FillColor | Self::Replace => None,
            Self::Multiply => Some(BlendState { color: sum(zero, BlendFactor::Src), alpha: BlendComponent::OVER }),
            Self::Add => Some(BlendState { color: sum(one, one), alpha: sum(zero, one) }),
        }
    }
}

impl DrawKey {
    pub fn file(self) -> &'static str {
        match self {
            Self::Layer { .. } => "draw.wgsl",
            Self::Prepass { .. } => "prepass.wgsl",
            Self::ShadowMap => "shadow_map.wgsl",
        }
    }

    pub fn fills(self) -> bool {
        matches!(self, Self::Layer { blend: Blend::Fill | Blend::FillColor, .. } | Self::Prepass { fills: true, .. })
    }

    pub fn shader_defs(self) -> Vec<ShaderDefVal> {
        match self {
            Self::Layer { blend, .. } => flags([
                ("FILL", self.fills()),
                ("MULTIPLY", blend == Blend::Multiply),
                ("DEPTH", blend != Blend::FillColor),
            ]),
            Self::Prepass { normals, motion, fills, .. } => {
                flags([("NORMALS", normals), ("MOTION", motion), ("FILL", fills)])
            }
            Self::ShadowMap => Vec::new(),
        }
    }

    pub fn layout(self) -> BindGroupLayoutDescriptor {
        let entries = match self {
            Self::Layer { .. } => vec![uniforms(), uint_texture()],
            Self::Prepass { motion: false, .. } => vec![uniforms(), float_texture(), uint_texture()],
            Self::Prepass { motion: true, .. } => vec![uniforms(), float_texture(), uint_texture(), float_texture()],
            Self::ShadowMap => vec![uniforms(), float_texture()],
        };
        own_layout(ShaderStages::FRAGMENT, entries)
    }
}
