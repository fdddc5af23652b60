//! Chunk borders and the ground grid, which are worked out from the picture's depth.

use egui_wgpu::{CallbackResources, CallbackTrait};
use voxcast::glam::{DMat3, DVec3};
use voxcast::render::Output;
use voxcast::wgpu::util::DeviceExt;
use voxcast::{Camera, Chunk, View, wgpu};

use crate::viewer::app::App;

/// It lives among egui's callback resources.
pub struct Guides {
    pipeline: wgpu::RenderPipeline,
    layout: wgpu::BindGroupLayout,
    bindings: Option<wgpu::BindGroup>,
}

impl Guides {
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        let label = Some("guides");
        let source = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/viewer/guides.wgsl"));
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let entry = |binding, ty| wgpu::BindGroupLayoutEntry {
            binding,
            ty,
            visibility: wgpu::ShaderStages::FRAGMENT,
            count: None,
        };
        let rays = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let depths = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: false },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let entries = &[entry(0, rays), entry(1, depths)];
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
        let groups = wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: &[Some(&layout)], immediate_size: 0 };
        let target =
            wgpu::ColorTargetState { blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING), ..format.into() };
        let (entry_point, compilation_options) = (None, wgpu::PipelineCompilationOptions::default());
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&device.create_pipeline_layout(&groups)),
            vertex: wgpu::VertexState { module, entry_point, compilation_options: Default::default(), buffers: &[] },
            fragment: Some(wgpu::FragmentState { module, entry_point, compilation_options, targets: &[Some(target)] }),
            depth_stencil: None,
            primitive: Default::default(),
            multisample: Default::default(),
            cache: None,
            multiview_mask: None,
        });
        Self { pipeline, layout, bindings: None }
    }

    /// Takes the picture that the lines go over.
    pub fn follow(&mut self, device: &wgpu::Device, view: &View, camera: &Camera, app: &App) {
        let (mut rays, side) = (camera.rays(view.size()), f64::from(Chunk::SIDE));
        let corner = (camera.eye / side).floor() * side;
        rays.origin.z_axis -= corner;
        let switches = DVec3::new(app.shows_chunk_borders.into(), app.ground_grid().is_some().into(), 0.0);
        let guides = DMat3::from_cols(DVec3::Y * app.ground_grid().unwrap_or_default() - corner, switches, DVec3::ZERO);
        let padded = |matrix: DMat3| matrix.as_mat3().to_cols_array_2d().map(|[x, y, z]| [x, y, z, 0.0]);
        let uniforms = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(&[rays.origin, rays.direction, guides].map(padded)),
            usage: wgpu::BufferUsages::UNIFORM,
        });
        let entries = &[
            wgpu::BindGroupEntry { binding: 0, resource: uniforms.as_entire_binding() },
            wgpu::BindGroupEntry {
                binding: 1,
                resource: wgpu::BindingResource::TextureView(view.output(Output::Depth)),
            },
        ];
        self.bindings =
            Some(device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &self.layout, entries }));
    }
}

/// The shape that draws the [`Guides`] in their place among egui's.
pub fn shape(rect: egui::Rect) -> egui::PaintCallback {
    egui_wgpu::Callback::new_paint_callback(rect, DrawGuides)
}

struct DrawGuides;

impl CallbackTrait for DrawGuides {
    fn paint(&self, _: egui::PaintCallbackInfo, pass: &mut wgpu::RenderPass<'static>, resources: &CallbackResources) {
        if let Some(Guides { pipeline, bindings: Some(bindings), .. }) = resources.get() {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, bindings, &[]);
            pass.draw(0..3, 0..1);
        }
    }
}
