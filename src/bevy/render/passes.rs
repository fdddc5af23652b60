//! Tracing a camera's rays, and drawing the opaque voxels into Bevy's targets.

use bevy::core_pipeline::prepass::ViewPrepassTextures;
use bevy::math::DVec4;
use bevy::prelude::*;
use bevy::render::renderer::{CurrentView, RenderDevice, RenderQueue, ViewQuery};
use bevy::render::view::{ViewDepthTexture, ViewTarget};
use wgpu::{BindingResource, LoadOp, RenderPassDepthStencilAttachment, StoreOp};

use super::extract::GpuScene;
use super::optics::Optics;
use super::recorder::{Recorder, Triangle};
use super::views::{Draw, Views, VoxelView};
use crate::render::Output;

/// A triangle that draws the opaque layer that has been shaded.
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
    let mut shaders = [view.shade].into_iter().chain(view.glass.map(|glass| glass.shade));
    view.is_waiting = !gpu.is_ready(&targets.traced, &view.frame)
        || shaders.any(|(_, pipeline)| recorder.cache.get_compute_pipeline(pipeline).is_none());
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
    let mut resources = vec![optics, view.output(Output::Depth), view.output(Output::Surface)];
    resources.extend(prepass.motion_vectors.is_some().then(|| view.output(Output::Motion)));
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
