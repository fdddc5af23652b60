//! The pipelines of the shaders in `shaders/bevy`.

use bevy::core_pipeline::FullscreenShader;
use bevy::core_pipeline::core_3d::CORE_3D_DEPTH_FORMAT;
use bevy::core_pipeline::prepass::prepass_target_descriptors;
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
use rustc_hash::FxHashMap;

/// The format of a layer: a colour and a depth in one texel. See `shaders/bevy/common.wgsl`.
pub(super) const LAYER_FORMAT: TextureFormat = TextureFormat::Rg32Uint;

/// The numbers that Bevy's shader library gives the bindings that `shade.wgsl` reaches through it.
pub(super) mod slot {
    pub const VIEW: u32 = 0;
    pub const LIGHTS: u32 = 1;
    pub const SHADOW_MAPS: u32 = 5;
    pub const SHADOW_SAMPLER: u32 = 6;
    pub const GLOBALS: u32 = 11;
    pub const FOG: u32 = 13;
    pub const LUT: u32 = super::TONEMAPPING_LUT_TEXTURE_BINDING_INDEX;
    pub const LUT_SAMPLER: u32 = super::TONEMAPPING_LUT_SAMPLER_BINDING_INDEX;
}

#[derive(Resource, Clone)]
pub(super) struct Shaders {
    _common: Handle<Shader>,
    shade: Handle<Shader>,
    draw: Handle<Shader>,
    prepass: Handle<Shader>,
    shadow_map: Handle<Shader>,
}

impl Shaders {
    pub fn new(assets: &mut Assets<Shader>) -> Self {
        macro_rules! add {
            ($name:literal) => {
                assets.add(Shader::from_wgsl(
                    include_str!(concat!("../../../shaders/bevy/", $name)),
                    concat!("voxcast/", $name),
                ))
            };
        }
        Self {
            _common: add!("common.wgsl"),
            shade: add!("shade.wgsl"),
            draw: add!("draw.wgsl"),
            prepass: add!("prepass.wgsl"),
            shadow_map: add!("shadow_map.wgsl"),
        }
    }
}

/// What `shade.wgsl` is specialised by.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ShadeKey {
    /// Without HDR, Bevy has no pass for these, and each surface does them itself.
    pub tone_mapping: Option<Tonemapping>,
    pub dither: bool,
    pub fog: bool,
    /// From [`shadow_filter_def`].
    pub shadow_filter: &'static str,
    pub glass: bool,
}

/// How a layer meets the picture.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Blend {
    /// Writes every pixel, the background too, and so stands in for clearing the targets.
    Fill,
    /// The same for colour alone, where the prepass has written the depth. Nearer meshes draw over it later.
    FillColor,
    Replace,
    Filter,
    Add,
}

/// A full-screen raster pass.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum DrawKey {
    Layer { blend: Blend, format: TextureFormat, samples: u32 },
    Prepass { normals: bool, motion: bool, fills: bool, samples: u32 },
    ShadowMap,
}

#[derive(Resource)]
pub(super) struct Pipelines {
    shaders: Shaders,
    vertex: VertexState,
    shade: FxHashMap<ShadeKey, CachedComputePipelineId>,
    draw: FxHashMap<DrawKey, CachedRenderPipelineId>,
}

impl FromWorld for Pipelines {
    fn from_world(world: &mut World) -> Self {
        let vertex = world.resource::<FullscreenShader>().to_vertex_state();
        Self { shaders: world.resource::<Shaders>().clone(), vertex, shade: default(), draw: default() }
    }
}

impl Pipelines {
    pub fn shade(&mut self, cache: &PipelineCache, key: ShadeKey) -> CachedComputePipelineId {
        *self.shade.entry(key).or_insert_with(|| {
            cache.queue_compute_pipeline(ComputePipelineDescriptor {
                label: Some("voxcast shade".into()),
                layout: key.layouts().into(),
                shader: self.shaders.shade.clone(),
                shader_defs: key.shader_defs(),
                ..default()
            })
        })
    }

    pub fn draw(&mut self, cache: &PipelineCache, key: DrawKey) -> CachedRenderPipelineId {
        *self.draw.entry(key).or_insert_with(|| {
            let (shader, shader_defs, targets, count) = match key {
                DrawKey::Layer { blend, format, samples } => {
                    let target = ColorTargetState { format, blend: blend.state(), write_mask: ColorWrites::ALL };
                    let (filters, has_depth) = (blend == Blend::Filter, blend != Blend::FillColor);
                    let defs = switches([("FILL", key.fills()), ("FILTER", filters), ("DEPTH", has_depth)]);
                    (&self.shaders.draw, defs, vec![Some(target)], samples)
                }
                DrawKey::Prepass { normals, motion, fills, samples } => {
                    let targets = prepass_target_descriptors(normals, motion, false)[..2].to_vec();
                    let defs = switches([("NORMALS", normals), ("MOTION", motion), ("FILL", fills)]);
                    (&self.shaders.prepass, defs, targets, samples)
                }
                DrawKey::ShadowMap => (&self.shaders.shadow_map, Vec::new(), Vec::new(), 1),
            };
            let keeps_depth =
                matches!(key, DrawKey::Layer { blend: Blend::FillColor | Blend::Filter | Blend::Add, .. });
            cache.queue_render_pipeline(RenderPipelineDescriptor {
                label: Some("voxcast draw".into()),
                layout: vec![key.layout()],
                vertex: self.vertex.clone(),
                fragment: Some(FragmentState { shader: shader.clone(), shader_defs, targets, entry_point: None }),
                depth_stencil: Some(DepthStencilState {
                    format: CORE_3D_DEPTH_FORMAT,
                    depth_write_enabled: Some(!keeps_depth),
                    depth_compare: Some(if key.fills() {
                        CompareFunction::Always
                    } else {
                        CompareFunction::GreaterEqual
                    }),
                    stencil: default(),
                    bias: default(),
                }),
                multisample: MultisampleState { count, ..default() },
                ..default()
            })
        })
    }
}

pub(super) fn shadow_filter_def(method: ShadowFilteringMethod) -> &'static str {
    match method {
        ShadowFilteringMethod::Hardware2x2 => "SHADOW_FILTER_METHOD_HARDWARE_2X2",
        ShadowFilteringMethod::Gaussian => "SHADOW_FILTER_METHOD_GAUSSIAN",
        ShadowFilteringMethod::Temporal => "SHADOW_FILTER_METHOD_TEMPORAL",
    }
}

fn switches<const N: usize>(named: [(&str, bool); N]) -> Vec<ShaderDefVal> {
    named.into_iter().filter(|&(_, is_on)| is_on).map(|(name, _)| name.into()).collect()
}

fn words() -> BindGroupLayoutEntryBuilder {
    texture_2d(TextureSampleType::Uint)
}

fn distances() -> BindGroupLayoutEntryBuilder {
    texture_2d(TextureSampleType::Float { filterable: false })
}

fn uniforms() -> BindGroupLayoutEntryBuilder {
    uniform_buffer_sized(false, None)
}

impl ShadeKey {
    /// Bevy's bindings, then the plugin's.
    pub fn layouts(self) -> [BindGroupLayoutDescriptor; 2] {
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
        let layer = texture_storage_2d(LAYER_FORMAT, StorageTextureAccess::WriteOnly);
        let mut own =
            DynamicBindGroupLayoutEntries::sequential(ShaderStages::COMPUTE, (uniforms(), distances(), words(), layer));
        if self.glass {
            own = own.extend_sequential((words(), layer, layer));
        }
        [BindGroupLayoutDescriptor::new("voxcast view", &bevy), BindGroupLayoutDescriptor::new("voxcast shade", &own)]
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
        let mut defs = switches([
            (curve, true),
            (self.shadow_filter, true),
            ("TONE_MAP", self.tone_mapping.is_some()),
            ("DITHER", self.dither),
            ("DISTANCE_FOG", self.fog),
            ("GLASS", self.glass),
        ]);
        defs.extend(numbers.map(|(name, value)| ShaderDefVal::UInt(name.into(), value)));
        defs
    }
}

impl Blend {
    fn state(self) -> Option<BlendState> {
        let sum = |src_factor, dst_factor| BlendComponent { src_factor, dst_factor, operation: BlendOperation::Add };
        let (zero, one) = (BlendFactor::Zero, BlendFactor::One);
        match self {
            Self::Fill | Self::FillColor | Self::Replace => None,
            Self::Filter => Some(BlendState { color: sum(zero, BlendFactor::Src), alpha: BlendComponent::OVER }),
            Self::Add => Some(BlendState { color: sum(one, one), alpha: sum(zero, one) }),
        }
    }
}

impl DrawKey {
    fn fills(self) -> bool {
        matches!(self, Self::Layer { blend: Blend::Fill | Blend::FillColor, .. } | Self::Prepass { fills: true, .. })
    }

    pub fn layout(self) -> BindGroupLayoutDescriptor {
        let entries = match self {
            Self::Layer { .. } => vec![uniforms(), words()],
            Self::Prepass { .. } => {
                vec![uniforms(), distances(), words(), words(), storage_buffer_read_only_sized(false, None)]
            }
            Self::ShadowMap => vec![uniforms(), distances()],
        };
        let entries: Vec<_> =
            (0..).zip(entries).map(|(slot, entry)| entry.build(slot, ShaderStages::FRAGMENT)).collect();
        BindGroupLayoutDescriptor::new("voxcast draw", &entries)
    }
}
