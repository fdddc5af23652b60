//! Lays glass and water over all that is opaque behind them.
//!
//! They are the first item of Bevy's transparent pass. A pass of their own could not be ordered after the
//! atmosphere's, whose system is private, and that would paint its sky over them.

use bevy::core_pipeline::core_3d::{Transparent3d, TransparentSortingInfo3d};
use bevy::prelude::*;
use bevy::render::render_phase::{
    Draw, DrawError, DrawFunctions, PhaseItemExtraIndex, TrackedRenderPass, ViewSortedRenderPhases,
};
use bevy::render::render_resource::{BindGroup, BindGroupEntries, CachedRenderPipelineId, PipelineCache};
use bevy::render::renderer::{RenderDevice, ViewQuery};
use bevy::render::view::{ExtractedView, ViewDepthTexture};
use wgpu::BindingResource;

use super::extract::GpuScene;
use super::meshes::Meshes;
use super::recorder::{Recorder, numbered};
use super::views::{Compute, Draw as Drawing, Views};
use crate::render::Output;

/// The passes of a camera that may see glass.
#[derive(Clone, Copy)]
pub(super) struct Glass {
    pub mesh_depth: Compute,
    pub shade: Compute,
    /// The transmittance, then the in-scattered light.
    pub draws: [Drawing; 2],
}

/// Lets [`veil_meshes`] read the cameras' depth.
pub(super) fn open_depth(mut cameras: Query<&mut Camera3d>, gpu: Res<GpuScene>) {
    for mut camera in cameras.iter_mut().filter(|_| gpu.resident.has_translucent_voxels()) {
        camera.depth_texture_usages.0 |= wgpu::TextureUsages::TEXTURE_BINDING.bits();
    }
}

/// Traces the glass again where an opaque mesh lies among it, and only as far as that.
pub(super) fn veil_meshes(
    camera: ViewQuery<&ViewDepthTexture>,
    (gpu, meshes): (Res<GpuScene>, Res<Meshes>),
    mut views: ResMut<Views>,
    mut recorder: Recorder,
) -> Result {
    let view = views.get_mut(&camera.entity()).filter(|view| !view.is_waiting && !meshes.boxes.is_empty());
    let Some(view) = view else { return Ok(()) };
    let (Some(glass), Some(optics), traced) = (view.glass, view.targets.uniforms.binding(), &view.targets.traced)
    else {
        return Ok(());
    };
    let is_ready = gpu.compiles_synchronously || gpu.renderer.warm_up_veil(&gpu.resident, traced, &view.frame);
    if !is_ready || recorder.cache.get_compute_pipeline(glass.mesh_depth.1).is_none() {
        view.is_incomplete = true;
        return Ok(());
    }
    let depths = BindingResource::TextureView(camera.into_inner().view());
    let own = [optics, view.output(Output::Depth), depths, view.output(Output::MeshDepth)];
    recorder.dispatch("voxcast_mesh_depth", glass.mesh_depth, traced.size(), &[(&numbered(&own), &[])]);
    recorder.timed("voxcast_veil", |encoder| gpu.renderer.veil_meshes(encoder, &gpu.resident, traced, &view.frame))?;
    view.has_mesh_veil = true;
    Ok(())
}

/// The transmittance, then the in-scattered light.
pub(super) type GlassTriangles = [(CachedRenderPipelineId, BindGroup); 2];

/// Runs once the phase is sorted and batched, so the item stays first.
pub(super) fn queue_glass(
    cameras: Query<&ExtractedView>,
    (device, cache): (Res<RenderDevice>, Res<PipelineCache>),
    functions: Res<DrawFunctions<Transparent3d>>,
    mut phases: ResMut<ViewSortedRenderPhases<Transparent3d>>,
    mut views: ResMut<Views>,
) {
    for (&entity, view) in views.iter_mut() {
        let (Some(Glass { draws, .. }), Some(layers), Some(optics), Ok(camera)) =
            (view.glass, &view.targets.glass, view.targets.uniforms.binding(), cameras.get(entity))
        else {
            continue;
        };
        let Some(phase) = phases.get_mut(&camera.retained_view_entity) else { continue };
        view.glass_triangles = Some([0, 1].map(|index| {
            let (key, pipeline) = draws[index];
            let entries = BindGroupEntries::sequential((optics.clone(), &layers[index]));
            (pipeline, device.create_bind_group(None, &cache.get_bind_group_layout(&key.layout()), &entries))
        }));
        phase.add_transient(Transparent3d {
            sorting_info: TransparentSortingInfo3d::AlwaysOnTop,
            distance: f32::NEG_INFINITY,
            pipeline: draws[0].1,
            entity: (entity, camera.retained_view_entity.main_entity),
            draw_function: functions.read().id::<DrawGlass>(),
            batch_range: 0..1,
            extra_index: PhaseItemExtraIndex::None,
            indexed: false,
        });
        let last = phase.items.len() - 1;
        phase.items.move_index(last, 0);
    }
}

pub(super) struct DrawGlass;

impl Draw<Transparent3d> for DrawGlass {
    fn draw<'w>(
        &mut self,
        world: &'w World,
        pass: &mut TrackedRenderPass<'w>,
        camera: Entity,
        _: &Transparent3d,
    ) -> Result<(), DrawError> {
        let cache = world.resource::<PipelineCache>();
        if let Some(triangles) = world.resource::<Views>().get(&camera).and_then(|view| view.glass_triangles.as_ref())
            && let [Some(multiply), Some(add)] = triangles.each_ref().map(|(id, _)| cache.get_render_pipeline(*id))
        {
            for (pipeline, (_, group)) in [multiply, add].into_iter().zip(triangles) {
                pass.set_render_pipeline(pipeline);
                pass.set_bind_group(0, group, &[]);
                pass.draw(0..3, 0..1);
            }
        }
        Ok(())
    }
}
