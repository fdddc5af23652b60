//! The pipelines of the shaders in `shaders/bevy`.

use bevy::core_pipeline::FullscreenShader;
use bevy::core_pipeline::core_3d::CORE_3D_DEPTH_FORMAT;
use bevy::core_pipeline::prepass::prepass_target_descriptors;
use bevy::prelude::*;
use bevy::render::render_resource::*;
use rustc_hash::FxHashMap;

use super::variants::{Blend, ComputeKey, DrawKey};

/// By the names of their files.
#[derive(Resource, Clone)]
pub(super) struct Shaders(FxHashMap<&'static str, Handle<Shader>>);

impl Shaders {
    pub fn new(assets: &mut Assets<Shader>) -> Self {
        macro_rules! sources {
            ($($name:literal),*) => { [$(($name, include_str!(concat!("../../../shaders/bevy/", $name)))),*] };
        }
        let files = sources!(
            "common.wgsl",
            "draw.wgsl",
            "environment.wgsl",
            "mesh_depth.wgsl",
            "prepass.wgsl",
            "shade.wgsl",
            "shadow_map.wgsl"
        );
        let add = |(name, source)| (name, assets.add(Shader::from_wgsl(source, format!("voxcast/{name}"))));
        Self(files.into_iter().map(add).collect())
    }
}

#[derive(Resource)]
pub(super) struct Pipelines {
    shaders: Shaders,
    vertex: VertexState,
    compute: FxHashMap<ComputeKey, CachedComputePipelineId>,
    draw: FxHashMap<DrawKey, CachedRenderPipelineId>,
}

impl FromWorld for Pipelines {
    fn from_world(world: &mut World) -> Self {
        let vertex = world.resource::<FullscreenShader>().to_vertex_state();
        Self { shaders: world.resource::<Shaders>().clone(), vertex, compute: default(), draw: default() }
    }
}

impl Pipelines {
    pub fn compute(&mut self, cache: &PipelineCache, key: ComputeKey) -> CachedComputePipelineId {
        *self.compute.entry(key).or_insert_with(|| {
            cache.queue_compute_pipeline(ComputePipelineDescriptor {
                label: Some(format!("voxcast {}", key.file()).into()),
                layout: key.layouts(),
                shader: self.shaders.0[key.file()].clone(),
                shader_defs: key.shader_defs(),
                ..default()
            })
        })
    }

    pub fn draw(&mut self, cache: &PipelineCache, key: DrawKey) -> CachedRenderPipelineId {
        *self.draw.entry(key).or_insert_with(|| {
            let (targets, count) = match key {
                DrawKey::Layer { blend, format, samples } => {
                    let target = ColorTargetState { format, blend: blend.state(), write_mask: ColorWrites::ALL };
                    (vec![Some(target)], samples)
                }
                DrawKey::Prepass { normals, motion, samples, .. } => {
                    (prepass_target_descriptors(normals, motion, false)[..2].to_vec(), samples)
                }
                DrawKey::ShadowMap => (Vec::new(), 1),
            };
            let (shader, shader_defs) = (self.shaders.0[key.file()].clone(), key.shader_defs());
            let keeps_depth =
                matches!(key, DrawKey::Layer { blend: Blend::FillColor | Blend::Multiply | Blend::Add, .. });
            cache.queue_render_pipeline(RenderPipelineDescriptor {
                label: Some("voxcast draw".into()),
                layout: vec![key.layout()],
                vertex: self.vertex.clone(),
                fragment: Some(FragmentState { shader, shader_defs, targets, entry_point: None }),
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
