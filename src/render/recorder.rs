//! Binds passes and records them.

use wgpu::util::DeviceExt;
use wgpu::{BindGroup, BindingResource, BufferBinding, CommandEncoder, TextureView};

use super::passes::{Pass, Resource, Store};
use super::slots::Textures;
use super::uniforms::FrameUniform;
use super::{GpuTimer, Renderer, scene_group};
use crate::gpu::SceneBindings;
use crate::shaders::bind;

/// What the passes of one frame share.
pub(super) struct Recorder<'a> {
    renderer: &'a Renderer,
    scene_group: BindGroup,
    textures: &'a Textures,
    buffers: Vec<(Store, BufferBinding<'a>)>,
    ambient_cubes: Option<&'a TextureView>,
}

impl<'a> Recorder<'a> {
    pub fn new(
        renderer: &'a Renderer,
        scene: &SceneBindings,
        frame: &FrameUniform,
        sky_map: &TextureView,
        textures: &'a Textures,
    ) -> Self {
        // A buffer of its own lets any number of samples and views share one submission.
        let frame = renderer.device().create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("frame"),
            contents: &frame.bytes(),
            usage: wgpu::BufferUsages::UNIFORM,
        });
        let resources = (0..).zip(scene_group::resources(&frame, scene, sky_map));
        let scene_group = bind(renderer.device(), &renderer.pipelines().scene_layout, resources);
        Self { renderer, scene_group, textures, buffers: Vec::new(), ambient_cubes: None }
    }

    /// Says which buffer the passes mean by `store`.
    pub fn with_buffer(mut self, store: Store, buffer: BufferBinding<'a>) -> Self {
        self.buffers.push((store, buffer));
        self
    }

    pub fn with_ambient_cubes(self, texture: &'a TextureView) -> Self {
        Self { ambient_cubes: Some(texture), ..self }
    }

    pub fn record(&self, encoder: &mut CommandEncoder, pass: &Pass, timer: Option<&mut GpuTimer>) {
        let (pipeline, layout) = self.renderer.pipelines().get(pass);
        let own_group = self.bind(pass, &layout);
        let label = pass.shader.label;
        let timestamp_writes = timer.and_then(|timer| timer.compute_pass(label));
        let mut compute =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes });
        compute.set_pipeline(&pipeline);
        compute.set_bind_group(0, &self.scene_group, &[]);
        compute.set_bind_group(1, &own_group, &[]);
        let workgroups = (pass.invocations + pass.tile() - 1) / pass.tile();
        compute.dispatch_workgroups(workgroups.x, workgroups.y, pass.depth);
    }

    fn bind(&self, pass: &Pass, layout: &wgpu::BindGroupLayout) -> BindGroup {
        let texture = |resource| match resource {
            Resource::Read(slot) | Resource::Filtered(slot) | Resource::Written(slot) => Some(self.textures.get(slot)),
            Resource::AmbientCubes => self.ambient_cubes.cloned(),
            _ => None,
        };
        let textures: Vec<_> = pass.bindings.iter().map(|binding| texture(binding.resource)).collect();
        let resources = pass.bindings.iter().zip(&textures).map(|(binding, texture)| {
            let resource = match (binding.resource, texture) {
                (_, Some(texture)) => BindingResource::TextureView(texture),
                (Resource::Uniform(store) | Resource::ReadBuffer(store) | Resource::WrittenBuffer(store), _) => {
                    self.buffer(store)
                }
                _ => BindingResource::Sampler(self.renderer.bilinear()),
            };
            (binding.number, resource)
        });
        bind(self.renderer.device(), layout, resources)
    }

    fn buffer(&self, wanted: Store) -> BindingResource<'a> {
        let found = self.buffers.iter().find(|(store, _)| *store == wanted);
        BindingResource::Buffer(found.expect("a frame supplies the buffers of its passes").1.clone())
    }
}
