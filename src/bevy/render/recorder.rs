//! What the passes share: bind groups, full-screen triangles and timing.

use bevy::camera::Viewport;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::render::diagnostic::RecordDiagnostics;
use bevy::render::render_resource::{BindGroup, BindGroupLayoutDescriptor, PipelineCache, RenderPipeline};
use bevy::render::renderer::RenderContext;
use wgpu::{BindingResource, RenderPassColorAttachment, RenderPassDepthStencilAttachment};

use super::variants::WORKGROUP;
use super::views::{Compute, Draw};

/// Records passes, and reports their times to Bevy's render diagnostics.
#[derive(SystemParam)]
pub(super) struct Recorder<'w, 's> {
    context: RenderContext<'w, 's>,
    pub cache: Res<'w, PipelineCache>,
}

/// A full-screen triangle that is ready to draw.
pub(super) struct Triangle(RenderPipeline, BindGroup);

impl Recorder<'_, '_> {
    pub fn timed<T>(&mut self, name: &'static str, record: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> T {
        let diagnostics = self.context.diagnostic_recorder();
        let diagnostics = diagnostics.as_deref();
        let encoder = self.context.command_encoder();
        let span = diagnostics.time_span(encoder, name);
        let result = record(encoder);
        span.end(encoder);
        result
    }

    /// Gives `None` while the pipeline compiles. Ask before taking an attachment, whose first taker must clear it.
    pub fn triangle(&self, (key, pipeline): Draw, resources: &[BindingResource]) -> Option<Triangle> {
        let pipeline = self.cache.get_render_pipeline(pipeline)?.clone();
        Some(Triangle(pipeline, self.bind(&key.layout(), &numbered(resources))))
    }

    /// Runs a compute pass over a picture, unless its pipeline is compiling. Each group has its dynamic offsets.
    pub fn dispatch(
        &mut self,
        name: &'static str,
        (key, pipeline): Compute,
        size: UVec2,
        groups: &[(&[wgpu::BindGroupEntry], &[u32])],
    ) {
        let Some(pipeline) = self.cache.get_compute_pipeline(pipeline).cloned() else { return };
        let layouts = key.layouts();
        let groups = Vec::from_iter(layouts.iter().zip(groups).map(|(layout, it)| (self.bind(layout, it.0), it.1)));
        self.timed(name, |encoder| {
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(name), ..default() });
            pass.set_pipeline(&pipeline);
            (0..).zip(&groups).for_each(|(index, (group, offsets))| pass.set_bind_group(index, &**group, offsets));
            pass.dispatch_workgroups(size.x.div_ceil(WORKGROUP.x), size.y.div_ceil(WORKGROUP.y), 1);
        });
    }

    fn bind(&self, layout: &BindGroupLayoutDescriptor, entries: &[wgpu::BindGroupEntry]) -> BindGroup {
        self.context.render_device().create_bind_group(None, &self.cache.get_bind_group_layout(layout), entries)
    }

    pub fn draw(
        &mut self,
        name: &'static str,
        triangle: &Triangle,
        colors: &[Option<RenderPassColorAttachment>],
        depth: RenderPassDepthStencilAttachment,
        viewport: Option<&Viewport>,
    ) {
        self.pass(name, triangle, colors, depth, |pass| {
            if let Some(Viewport { physical_position, physical_size, depth }) = viewport {
                let (corner, size) = (physical_position.as_vec2(), physical_size.as_vec2());
                pass.set_viewport(corner.x, corner.y, size.x, size.y, depth.start, depth.end);
            }
            pass.draw(0..3, 0..1);
        });
    }

    /// Draws depth alone, in some rectangles of the target.
    pub fn draw_within(
        &mut self,
        name: &'static str,
        triangle: &Triangle,
        depth: RenderPassDepthStencilAttachment,
        parts: &[URect],
    ) {
        self.pass(name, triangle, &[], depth, |pass| {
            for part in parts {
                pass.set_scissor_rect(part.min.x, part.min.y, part.width(), part.height());
                pass.draw(0..3, 0..1);
            }
        });
    }

    fn pass(
        &mut self,
        name: &'static str,
        Triangle(pipeline, group): &Triangle,
        color_attachments: &[Option<RenderPassColorAttachment>],
        depth: RenderPassDepthStencilAttachment,
        draw: impl FnOnce(&mut wgpu::RenderPass),
    ) {
        self.timed(name, |encoder| {
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                label: Some(name),
                color_attachments,
                depth_stencil_attachment: Some(depth),
                ..default()
            });
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &**group, &[]);
            draw(&mut pass);
        });
    }
}

/// Entries for bindings that count from zero.
pub(super) fn numbered<'a>(resources: &[BindingResource<'a>]) -> Vec<wgpu::BindGroupEntry<'a>> {
    (0..)
        .zip(resources)
        .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource: resource.clone() })
        .collect()
}
