//! The render world: the library's [`Renderer`](crate::Renderer) on Bevy's device, and the passes that join its
//! output to Bevy's targets.

mod extract;
mod glass;
mod lights;
mod mirror;
mod optics;
mod passes;
mod pipelines;
mod recorder;
mod shadows;
mod variants;
mod views;

use bevy::core_pipeline::core_3d::{Transparent3d, main_opaque_pass_3d};
use bevy::core_pipeline::prepass::node::early_prepass;
use bevy::core_pipeline::{Core3d, Core3dSystems};
use bevy::pbr::deferred::deferred_lighting;
use bevy::pbr::{LATE_SHADOW_PASS, per_view_shadow_pass, screen_space_reflections};
use bevy::prelude::*;
use bevy::render::render_phase::DrawFunctions;
use bevy::render::{GpuResourceAppExt, Render, RenderApp, RenderPlugin, RenderSystems};

/// [`RenderPlugin::synchronous_pipeline_compilation`], which the pipeline cache keeps to itself.
#[derive(Resource)]
struct CompilesSynchronously(bool);

pub(super) fn plugin(app: &mut App) {
    let shaders = pipelines::Shaders::new(&mut app.world_mut().resource_mut());
    let is_synchronous = app.get_added_plugins::<RenderPlugin>().iter().any(|it| it.synchronous_pipeline_compilation);
    let render_app = app.sub_app_mut(RenderApp);
    render_app.world().resource::<DrawFunctions<Transparent3d>>().write().add(glass::DrawGlass);
    render_app
        .insert_resource(shaders)
        .insert_resource(CompilesSynchronously(is_synchronous))
        // Bevy makes these anew for each device, and the voxels then come again from their assets.
        .init_gpu_resource::<extract::GpuScene>()
        .init_gpu_resource::<pipelines::Pipelines>()
        .init_gpu_resource::<views::Views>()
        .add_systems(ExtractSchedule, extract::extract_scene)
        .add_systems(
            Render,
            (views::prepare_views, glass::queue_glass).chain().in_set(RenderSystems::PrepareBindGroups),
        )
        .add_systems(
            Core3d,
            (
                (passes::trace, passes::draw_prepass).chain().in_set(Core3dSystems::Prepass).before(early_prepass),
                // Voxels read the shadow maps while those hold only meshes, so their own shadows stay exact.
                (passes::shade, shadows::cast_on_meshes)
                    .chain()
                    .after(passes::trace)
                    .after(per_view_shadow_pass::<LATE_SHADOW_PASS>)
                    .before(Core3dSystems::MainPass),
                // Whichever pass takes the target first clears it, and reflections show only what is drawn by then.
                passes::draw_opaque
                    .in_set(Core3dSystems::MainPass)
                    .before(deferred_lighting)
                    .before(screen_space_reflections)
                    .before(main_opaque_pass_3d),
            ),
        );
}
