//! Draws a view's picture into a host's target.

use wgpu::{BindingResource, CommandEncoder, Device, TextureFormat};

use super::{Output, Renderer, View};
use crate::shaders::{self, bind, linked};

impl Renderer {
    /// Draws a view's picture over the whole of `target`, a colour attachment of any size in the given format.
    pub fn present(
        &self,
        encoder: &mut CommandEncoder,
        view: &View,
        target: &wgpu::TextureView,
        format: TextureFormat,
    ) {
        let pipeline = self.presenters().get(format, || pipeline(self.device(), format));
        let resources =
            [BindingResource::TextureView(view.output(Output::Color)), BindingResource::Sampler(self.bilinear())];
        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Store };
        let attachment = wgpu::RenderPassColorAttachment { view: target, depth_slice: None, resolve_target: None, ops };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("present"),
            color_attachments: &[Some(attachment)],
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bind(self.device(), &pipeline.get_bind_group_layout(0), (0..).zip(resources)), &[]);
        pass.draw(0..3, 0..1);
    }
}

fn pipeline(device: &Device, format: TextureFormat) -> wgpu::RenderPipeline {
    let module = &shaders::module(device, linked!("present"));
    let is_float =
        matches!(format, TextureFormat::Rgba16Float | TextureFormat::Rgba32Float | TextureFormat::Rg11b10Ufloat);
    let constants = &[("TARGET_IS_LINEAR", f64::from(format.is_srgb() || is_float))];
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("present"),
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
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
