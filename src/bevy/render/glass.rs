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
use bevy::render::renderer::RenderDevice;
use bevy::render::view::ExtractedView;

use super::views::Views;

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
        let (Some(draws), Some(layers), Some(optics), Ok(camera)) =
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
