//! A camera's passes, in the order that they run.

use bevy::core_pipeline::prepass::ViewPrepassTextures;
use bevy::core_pipeline::tonemapping::{Tonemapping, TonemappingLuts, get_lut_bindings};
use bevy::math::DVec4;
use bevy::pbr::{
    FogMeta, LightMeta, ShadowSamplers, ViewFogUniformOffset, ViewLightsUniformOffset, ViewShadowBindings,
};
use bevy::prelude::*;
use bevy::render::globals::GlobalsBuffer;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::DynamicBindGroupEntries;
use bevy::render::renderer::{CurrentView, RenderDevice, RenderQueue, ViewQuery};
use bevy::render::texture::{FallbackImage, GpuImage};
use bevy::render::view::{ViewDepthTexture, ViewTarget, ViewUniformOffset, ViewUniforms};
use wgpu::{BindingResource, LoadOp, RenderPassDepthStencilAttachment, StoreOp};

use super::extract::GpuScene;
use super::optics::Optics;
use super::recorder::{Recorder, Triangle, numbered};
use super::variants::{WORKGROUP, slot};
use super::views::{Draw, Views, VoxelView};
use crate::render::Output;

fn output(view: &VoxelView, output: Output) -> BindingResource<'_> {
    BindingResource::TextureView(view.targets.traced.output(output))
}

/// A triangle that draws the opaque layer that [`shade`] has written.
fn opaque_triangle(recorder: &Recorder, view: &VoxelView, draw: Draw) -> Option<Triangle> {
    recorder.triangle(draw, &[view.targets.uniforms.binding()?, BindingResource::TextureView(&view.targets.opaque)])
}

/// Casts the camera's rays. The library skips this while camera, lights and voxels stay as they are.
pub(super) fn trace(
    current: Res<CurrentView>,
    gpu: Res<GpuScene>,
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
    mut views: ResMut<Views>,
    mut recorder: Recorder,
) -> Result {
    let Some(view) = views.get_mut(&current.0) else { return Ok(()) };
    let targets = &mut view.targets;
    view.is_waiting =
        !gpu.is_ready(&targets.traced, &view.frame) || recorder.cache.get_compute_pipeline(view.shade.1).is_none();
    if view.is_waiting {
        // The prepass must give the last picture the depths that it had, and it stands still on the screen.
        let held = Optics { corner: view.optics.corner, motion_scale: 0.0, ..*targets.uniforms.get() };
        targets.uniforms.set(held);
    } else {
        recorder.timed("voxcast_trace", |encoder| {
            gpu.renderer.render(encoder, &gpu.resident, &mut targets.traced, &view.frame)
        })?;
        targets.uniforms.set(view.optics);
        targets.last_jitter = view.jitter.clone();
        targets.has_picture = true;
    }
    targets.uniforms.write_buffer(&device, &queue);
    Ok(())
}

/// Writes depth, normals and motion ahead of the meshes', so that Bevy's copy of the prepass depth has them.
pub(super) fn draw_prepass(
    camera: ViewQuery<(&ViewPrepassTextures, &ViewDepthTexture)>,
    mut views: ResMut<Views>,
    mut recorder: Recorder,
) {
    let Some(view) = views.get_mut(&camera.entity()).filter(|view| view.targets.has_picture) else { return };
    let (Some(draw), Some(optics)) = (view.prepass, view.targets.uniforms.binding()) else { return };
    let (prepass, depth) = camera.into_inner();
    let mut resources = vec![optics, output(view, Output::Depth), output(view, Output::Surface)];
    resources.extend(prepass.motion_vectors.is_some().then(|| output(view, Output::Motion)));
    let Some(mut triangle) = recorder.triangle(draw.over, &resources) else { return };
    let mut colors = [&prepass.normal, &prepass.motion_vectors].map(|texture| Some(texture.as_ref()?.get_attachment()));
    let mut depth = depth.get_attachment(StoreOp::Store);
    if colors.iter().flatten().all(|color| color.ops.load == LoadOp::Clear(wgpu::Color::BLACK))
        && let Some(fill) = draw.fill.and_then(|fill| recorder.triangle(fill, &resources))
        && skip_clear(&mut depth)
    {
        triangle = fill;
        view.has_filled_depth = true;
        colors.iter_mut().flatten().for_each(|color| color.ops.load = LoadOp::Load);
    }
    recorder.draw("voxcast_prepass", &triangle, &colors, depth, view.viewport.as_ref());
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
    let Some(view) = views.get(&camera.entity()).filter(|view| !view.is_waiting) else { return };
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
    let Some(view) = views.get_mut(&camera.entity()).filter(|view| view.targets.has_picture) else { return };
    let Some(mut triangle) = opaque_triangle(&recorder, view, view.opaque.over) else { return };
    let (target, depth) = camera.into_inner();
    let (mut color, mut depth) = (target.get_color_attachment(), depth.get_attachment(StoreOp::Store));
    // Bevy's opaque pass follows, and resolves the samples.
    color.resolve_target = None;
    if let LoadOp::Clear(wgpu::Color { r, g, b, a }) = color.ops.load
        && let Some(fill) = view.opaque.fill.and_then(|fill| opaque_triangle(&recorder, view, fill))
        && (view.has_filled_depth || (view.prepass.is_none() && skip_clear(&mut depth)))
    {
        triangle = fill;
        color.ops.load = LoadOp::Load;
        view.targets.uniforms.get_mut().background = DVec4::new(r, g, b, a).as_vec4();
        view.targets.uniforms.write_buffer(&device, &queue);
    }
    recorder.draw("voxcast_opaque", &triangle, &[Some(color)], depth, view.viewport.as_ref());
}
