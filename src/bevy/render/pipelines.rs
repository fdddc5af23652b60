//! The pipelines of the shaders in `shaders/bevy`.

use bevy::core_pipeline::FullscreenShader;
use bevy::core_pipeline::core_3d::CORE_3D_DEPTH_FORMAT;
use bevy::core_pipeline::prepass::prepass_target_descriptors;
use bevy::prelude::*;
use bevy::render::render_resource::*;
use rustc_hash::FxHashMap;

use super::variants::{Blend, DrawKey, ShadeKey};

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
            let (shader, targets, count) = match key {
                DrawKey::Layer { blend, format, samples } => {
                    let target = ColorTargetState { format, blend: blend.state(), write_mask: ColorWrites::ALL };
                    (&self.shaders.draw, vec![Some(target)], samples)
                }
                DrawKey::Prepass { normals, motion, samples, .. } => {
                    (&self.shaders.prepass, prepass_target_descriptors(normals, motion, false)[..2].to_vec(), samples)
                }
                DrawKey::ShadowMap => (&self.shaders.shadow_map, Vec::new(), 1),
            };
            let shader_defs = key.shader_defs();
            let keeps_depth =
                matches!(key, DrawKey::Layer { blend: Blend::FillColor | Blend::Multiply | Blend::Add, .. });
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
