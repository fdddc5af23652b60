//! Passes that work on the finished picture.

use std::sync::OnceLock;

use glam::UVec2;
use wgpu::{BindingResource, CommandEncoder, Device, TextureFormat};

use super::layouts::bind;
use super::renderer::{Cache, Launch};
use super::variant::{PRESENT, SMOOTH_EDGES};
use super::view::Slot;
use super::{GpuTimer, View};

pub(super) struct Post {
    device: Device,
    bilinear: wgpu::Sampler,
    smooth_edges: OnceLock<wgpu::ComputePipeline>,
    present: Cache<TextureFormat, wgpu::RenderPipeline>,
}

impl Post {
    pub fn new(device: &Device) -> Self {
        let linear = wgpu::FilterMode::Linear;
        let bilinear = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: linear,
            min_filter: linear,
            ..Default::default()
        });
        Self { device: device.clone(), bilinear, smooth_edges: OnceLock::new(), present: Cache::new() }
    }

    fn module(&self, source: &str) -> wgpu::ShaderModule {
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        })
    }

    pub fn smooth_edges(&self, encoder: &mut CommandEncoder, view: &View, timer: Option<&mut GpuTimer>) {
        let label = "smooth edges";
        let pipeline = self.smooth_edges.get_or_init(|| {
            self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(label),
                layout: None,
                module: &self.module(SMOOTH_EDGES),
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            })
        });
        let [from, to] = [Slot::Jagged, Slot::Color].map(|slot| BindingResource::TextureView(view.slot(slot)));
        let groups = &[bind(
            &self.device,
            &pipeline.get_bind_group_layout(0),
            [from, BindingResource::Sampler(&self.bilinear), to],
        )];
        Launch { label, pipeline, groups, workgroup: UVec2::new(16, 8) }.record(encoder, view.size(), timer);
    }

    pub fn present(
        &self,
        encoder: &mut CommandEncoder,
        view: &View,
        target: &wgpu::TextureView,
        format: TextureFormat,
    ) {
        let pipeline = self.present.get(format, || self.present_pipeline(format));
        let resources =
            [BindingResource::TextureView(view.slot(Slot::Color)), BindingResource::Sampler(&self.bilinear)];
        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Store };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("present"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: target,
                depth_slice: None,
                resolve_target: None,
                ops,
            })],
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bind(&self.device, &pipeline.get_bind_group_layout(0), resources), &[]);
        pass.draw(0..3, 0..1);
    }

    fn present_pipeline(&self, format: TextureFormat) -> wgpu::RenderPipeline {
        let module = &self.module(PRESENT);
        let is_float =
            matches!(format, TextureFormat::Rgba16Float | TextureFormat::Rgba32Float | TextureFormat::Rg11b10Ufloat);
        let constants = &[("TARGET_IS_LINEAR", f64::from(format.is_srgb() || is_float))];
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("present"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: wgpu::PipelineCompilationOptions { constants, ..Default::default() },
                targets: &[Some(format.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }
}
