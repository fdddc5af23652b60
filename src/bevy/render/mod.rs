//! The render world: the library's [`Renderer`](crate::Renderer) on Bevy's device, and the passes that join its
//! output to Bevy's targets.

mod environment;
mod extract;
mod glass;
mod lights;
mod meshes;
mod mirror;
mod optics;
mod passes;
mod pipelines;
mod probes;
mod recorder;
mod shade;
mod shadows;
mod variants;
mod views;

use bevy::camera::visibility::VisibilitySystems;
use bevy::core_pipeline::core_3d::{Transparent3d, main_opaque_pass_3d, main_transparent_pass_3d};
use bevy::core_pipeline::prepass::node::early_prepass;
use bevy::core_pipeline::{Core3d, Core3dSystems};
use bevy::pbr::deferred::deferred_lighting;
use bevy::pbr::{LATE_SHADOW_PASS, per_view_shadow_pass, screen_space_reflections};
use bevy::prelude::*;
use bevy::render::extract_resource::ExtractResourcePlugin;
use bevy::render::render_phase::DrawFunctions;
use bevy::render::{GpuResourceAppExt, Render, RenderApp, RenderPlugin, RenderSystems};

use super::housings::{Housings, find_housings};

/// [`RenderPlugin::synchronous_pipeline_compilation`], which the pipeline cache keeps to itself.
#[derive(Resource)]
struct CompilesSynchronously(bool);

pub(super) fn plugin(app: &mut App) {
    let shaders = pipelines::Shaders::new(&mut app.world_mut().resource_mut());
    let is_synchronous = app.get_added_plugins::<RenderPlugin>().iter().any(|it| it.synchronous_pipeline_compilation);
    app.init_resource::<Housings>().add_plugins(ExtractResourcePlugin::<Housings>::default()).add_systems(
        PostUpdate,
        (
            find_housings.after(super::stream::follow_viewers).after(VisibilitySystems::VisibilityPropagate),
            probes::follow_cameras.after(TransformSystems::Propagate).before(VisibilitySystems::CheckVisibility),
        ),
    );
    let render_app = app.sub_app_mut(RenderApp);
    render_app.world().resource::<DrawFunctions<Transparent3d>>().write().add(glass::DrawGlass);
    render_app
        .insert_resource(shaders)
        .insert_resource(CompilesSynchronously(is_synchronous))
        .init_resource::<meshes::Meshes>()
        .init_resource::<probes::Volumes>()
        // Bevy makes these anew for each device, and the voxels then come again from their assets.
        .init_gpu_resource::<extract::GpuScene>()
        .init_gpu_resource::<pipelines::Pipelines>()
        .init_gpu_resource::<views::Views>()
        .init_gpu_resource::<shadows::ShadowMaps>()
        .init_gpu_resource::<environment::Environments>()
        .add_systems(
            ExtractSchedule,
            (
                extract::extract_scene,
                meshes::extract_meshes,
                probes::extract_volumes,
                environment::extract_environments,
            ),
        )
        .add_systems(
            Render,
            (
                glass::open_depth.in_set(RenderSystems::PrepareViews),
                (environment::read_environments, views::prepare_views, shadows::begin_frame, glass::queue_glass)
                    .chain()
                    .in_set(RenderSystems::PrepareBindGroups),
            ),
        )
        .add_systems(
            Core3d,
            (
                (passes::trace, passes::draw_prepass).chain().in_set(Core3dSystems::Prepass).before(early_prepass),
                // Voxels read the shadow maps while those hold only meshes, so their own shadows stay exact.
                (shade::shade_opaque, shadows::cast_on_meshes, probes::light_probes)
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
                (glass::veil_meshes, shade::shade_glass)
                    .chain()
                    .in_set(Core3dSystems::MainPass)
                    .after(main_opaque_pass_3d)
                    .before(main_transparent_pass_3d),
            ),
        );
}
