//! A camera's passes, in the order that they run.

use bevy::camera::Viewport;
use bevy::core_pipeline::prepass::ViewPrepassTextures;
use bevy::core_pipeline::tonemapping::{Tonemapping, TonemappingLuts, get_lut_bindings};
use bevy::ecs::system::SystemParam;
use bevy::math::DVec4;
use bevy::pbr::{
    FogMeta, LightMeta, ShadowSamplers, ViewFogUniformOffset, ViewLightsUniformOffset, ViewShadowBindings,
};
use bevy::prelude::*;
use bevy::render::diagnostic::RecordDiagnostics;
use bevy::render::globals::GlobalsBuffer;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::{
    BindGroup, BindGroupLayoutDescriptor, DynamicBindGroupEntries, PipelineCache, RenderPipeline,
};
use bevy::render::renderer::{CurrentView, RenderContext, RenderDevice, RenderQueue, ViewQuery};
use bevy::render::texture::{FallbackImage, GpuImage};
use bevy::render::view::{ViewDepthTexture, ViewTarget, ViewUniformOffset, ViewUniforms};
use wgpu::{BindingResource, LoadOp, RenderPassColorAttachment, RenderPassDepthStencilAttachment, StoreOp};

use super::extract::GpuScene;
use super::pipelines::slot;
use super::views::{Draw, Views, VoxelView};
use crate::render::Output;

/// `@workgroup_size` in `shaders/bevy/shade.wgsl`.
const WORKGROUP: UVec2 = UVec2::new(16, 8);

/// Records passes, and reports their times to Bevy's render diagnostics.
#[derive(SystemParam)]
pub(super) struct Recorder<'w, 's> {
    context: RenderContext<'w, 's>,
    cache: Res<'w, PipelineCache>,
}

/// A full-screen triangle that is ready to draw.
pub(super) struct Triangle(RenderPipeline, BindGroup);

impl Recorder<'_, '_> {
    pub fn timed<T>(&mut self, name: &'static str, record: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> T {
        let diagnostics = self.context.diagnostic_recorder();
        let (diagnostics, encoder) = (diagnostics.as_deref(), self.context.command_encoder());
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

    fn bind(&self, layout: &BindGroupLayoutDescriptor, entries: &[wgpu::BindGroupEntry]) -> BindGroup {
        self.context.render_device().create_bind_group(None, &self.cache.get_bind_group_layout(layout), entries)
    }

    pub fn draw(
        &mut self,
        name: &'static str,
        triangles: &[Triangle],
        color_attachments: &[Option<RenderPassColorAttachment>],
        depth: RenderPassDepthStencilAttachment,
        viewport: Option<&Viewport>,
    ) {
        self.timed(name, |encoder| {
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                label: Some(name),
                color_attachments,
                depth_stencil_attachment: Some(depth),
                ..default()
            });
            if let Some(Viewport { physical_position, physical_size, depth }) = viewport {
                let (corner, size) = (physical_position.as_vec2(), physical_size.as_vec2());
                pass.set_viewport(corner.x, corner.y, size.x, size.y, depth.start, depth.end);
            }
            for Triangle(pipeline, group) in triangles {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, &**group, &[]);
                pass.draw(0..3, 0..1);
            }
        });
    }

    /// A triangle that draws one of the layers that [`shade`] has written.
    fn layer(&self, view: &VoxelView, draw: Draw, layer: &wgpu::TextureView) -> Option<Triangle> {
        self.cache.get_compute_pipeline(view.shade.1)?;
        self.triangle(draw, &[view.targets.uniforms.binding()?, BindingResource::TextureView(layer)])
    }
}

fn numbered<'a>(resources: &[BindingResource<'a>]) -> Vec<wgpu::BindGroupEntry<'a>> {
    (0..)
        .zip(resources)
        .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource: resource.clone() })
        .collect()
}

fn output(view: &VoxelView, output: Output) -> BindingResource<'_> {
    BindingResource::TextureView(view.targets.traced.output(output))
}

/// Casts the camera's rays. The library skips this while camera, lights and voxels stay as they are.
pub(super) fn trace(
    current: Res<CurrentView>,
    gpu: Res<GpuScene>,
    mut views: ResMut<Views>,
    mut recorder: Recorder,
) -> Result {
    if let Some(VoxelView { targets, frame, .. }) = views.get_mut(&current.0) {
        recorder.timed("voxcast_trace", |encoder| {
            gpu.renderer.render(encoder, &gpu.resident, &mut targets.traced, frame)
        })?;
    }
    Ok(())
}

/// Writes depth, normals and motion ahead of the meshes', so that Bevy's copy of the prepass depth has them.
pub(super) fn draw_prepass(
    camera: ViewQuery<(&ViewPrepassTextures, &ViewDepthTexture)>,
    gpu: Res<GpuScene>,
    mut views: ResMut<Views>,
    mut recorder: Recorder,
) {
    let Some(view) = views.get_mut(&camera.entity()) else { return };
    let (Some(draw), Some(optics), Some(motions)) =
        (view.prepass, view.targets.uniforms.binding(), gpu.motions.binding())
    else {
        return;
    };
    let [distances, surfaces, objects] =
        [Output::Depth, Output::Surface, Output::Object].map(|name| output(view, name));
    let resources = [optics, distances, surfaces, objects, motions];
    let Some(mut triangle) = recorder.triangle(draw.over, &resources) else { return };
    let (prepass, depth) = camera.into_inner();
    let mut colors = [&prepass.normal, &prepass.motion_vectors].map(|texture| Some(texture.as_ref()?.get_attachment()));
    let mut depth = depth.get_attachment(StoreOp::Store);
    if colors.iter().flatten().all(|color| color.ops.load == LoadOp::Clear(wgpu::Color::BLACK))
        && let Some(fill) = draw.fill.and_then(|fill| recorder.triangle(fill, &resources))
        && skip_clear(&mut depth)
    {
        (triangle, view.has_filled_depth) = (fill, true);
        colors.iter_mut().flatten().for_each(|color| color.ops.load = LoadOp::Load);
    }
    recorder.draw("voxcast_prepass", &[triangle], &colors, depth, view.viewport.as_ref());
}

/// Drops a clear to the depth of a miss, and tells whether there was one.
fn skip_clear(depth: &mut RenderPassDepthStencilAttachment) -> bool {
    let clearing = depth.depth_ops.as_mut().filter(|ops| ops.load == LoadOp::Clear(0.0));
    clearing.map(|ops| ops.load = LoadOp::Load).is_some()
}

/// Does to the voxels what Bevy's mesh shader does after lighting, and packs the layers that are then drawn.
pub(super) fn shade(
    camera: ViewQuery<(
        &ViewUniformOffset,
        &ViewLightsUniformOffset,
        Option<&ViewFogUniformOffset>,
        &ViewShadowBindings,
    )>,
    views: Res<Views>,
    (view_uniforms, lights, fog): (Res<ViewUniforms>, Res<LightMeta>, Res<FogMeta>),
    (samplers, globals): (Res<ShadowSamplers>, Res<GlobalsBuffer>),
    (images, luts, fallback): (Res<RenderAssets<GpuImage>>, Res<TonemappingLuts>, Res<FallbackImage>),
    mut recorder: Recorder,
) {
    let Some(view) = views.get(&camera.entity()) else { return };
    let ((key, pipeline), targets) = (view.shade, &view.targets);
    let (Some(pipeline), Some(optics), Some(view_uniforms), Some(lights), Some(globals)) = (
        recorder.cache.get_compute_pipeline(pipeline).cloned(),
        targets.uniforms.binding(),
        view_uniforms.uniforms.binding(),
        lights.view_gpu_lights.binding(),
        globals.buffer.binding(),
    ) else {
        return;
    };
    let (view_offset, lights_offset, fog_offset, shadows) = camera.into_inner();
    let (lut, lut_sampler) =
        get_lut_bindings(&images, &luts, &key.tone_mapping.unwrap_or(Tonemapping::None), &fallback);
    let mut offsets = vec![view_offset.offset, lights_offset.offset];
    let mut bevy = DynamicBindGroupEntries::new_with_indices((
        (slot::VIEW, view_uniforms),
        (slot::LIGHTS, lights),
        (slot::SHADOW_MAPS, &shadows.directional_light_depth_texture_view),
        (slot::SHADOW_SAMPLER, &samplers.directional_light_comparison_sampler),
        (slot::GLOBALS, globals),
        (slot::LUT, lut),
        (slot::LUT_SAMPLER, lut_sampler),
    ));
    if let Some((fog, fog_offset)) = fog.gpu_fogs.binding().zip(fog_offset).filter(|_| key.fog) {
        bevy = bevy.extend_with_indices(((slot::FOG, fog),));
        offsets.push(fog_offset.offset);
    }
    let opaque = BindingResource::TextureView(&targets.opaque);
    let mut own = vec![optics, output(view, Output::Depth), output(view, Output::Surface), opaque];
    if let Some(layers) = &targets.glass {
        own.push(output(view, Output::Veil));
        own.extend(layers.iter().map(BindingResource::TextureView));
    }

    let [bevy_layout, own_layout] = key.layouts();
    let (bevy, own) = (recorder.bind(&bevy_layout, &bevy), recorder.bind(&own_layout, &numbered(&own)));
    recorder.timed("voxcast_shade", |encoder| {
        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("voxcast_shade"), ..default() });
        let size = targets.traced.size();
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &*bevy, &offsets);
        pass.set_bind_group(1, &*own, &[]);
        pass.dispatch_workgroups(size.x.div_ceil(WORKGROUP.x), size.y.div_ceil(WORKGROUP.y), 1);
    });
}

/// Writes colour and depth ahead of the opaque meshes and the skybox.
pub(super) fn draw_opaque(
    camera: ViewQuery<(&ViewTarget, &ViewDepthTexture)>,
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
    mut views: ResMut<Views>,
    mut recorder: Recorder,
) {
    let Some(view) = views.get_mut(&camera.entity()) else { return };
    let Some(mut triangle) = recorder.layer(view, view.opaque.over, &view.targets.opaque) else { return };
    let (target, depth) = camera.into_inner();
    let (mut color, mut depth) = (target.get_color_attachment(), depth.get_attachment(StoreOp::Store));
    // Bevy's opaque pass follows, and resolves the samples.
    color.resolve_target = None;
    if let LoadOp::Clear(wgpu::Color { r, g, b, a }) = color.ops.load
        && let Some(fill) = view.opaque.fill.and_then(|fill| recorder.layer(view, fill, &view.targets.opaque))
        && (view.has_filled_depth || (view.prepass.is_none() && skip_clear(&mut depth)))
    {
        (triangle, color.ops.load) = (fill, LoadOp::Load);
        view.targets.uniforms.get_mut().background = DVec4::new(r, g, b, a).as_vec4();
        view.targets.uniforms.write_buffer(&device, &queue);
    }
    recorder.draw("voxcast_opaque", &[triangle], &[Some(color)], depth, view.viewport.as_ref());
}

/// Lays glass and water over all that is opaque behind them.
pub(super) fn draw_glass(
    camera: ViewQuery<(&ViewTarget, &ViewDepthTexture)>,
    views: Res<Views>,
    mut recorder: Recorder,
) {
    let Some(view) = views.get(&camera.entity()) else { return };
    let Some((draws, layers)) = view.glass.zip(view.targets.glass.as_ref()) else { return };
    let [Some(filter), Some(light)] = [0, 1].map(|index| recorder.layer(view, draws[index], &layers[index])) else {
        return;
    };
    let (target, depth) = camera.into_inner();
    let (color, depth) = (target.get_color_attachment(), depth.get_attachment(StoreOp::Store));
    recorder.draw("voxcast_glass", &[filter, light], &[Some(color)], depth, view.viewport.as_ref());
}
