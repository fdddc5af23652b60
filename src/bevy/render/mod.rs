//! The render world: the library's [`Renderer`](crate::Renderer) on Bevy's device, and the passes that join its
//! output to Bevy's targets.

mod extract;
mod lights;
mod mirror;
mod passes;
mod pipelines;
mod shadows;
mod views;

use bevy::core_pipeline::core_3d::{main_opaque_pass_3d, main_transparent_pass_3d};
use bevy::core_pipeline::prepass::node::early_prepass;
use bevy::core_pipeline::{Core3d, Core3dSystems};
use bevy::pbr::{LATE_SHADOW_PASS, main_transmissive_pass_3d, per_view_shadow_pass};
use bevy::prelude::*;
use bevy::render::{GpuResourceAppExt, Render, RenderApp, RenderSystems};

pub(super) fn plugin(app: &mut App) {
    let shaders = pipelines::Shaders::new(&mut app.world_mut().resource_mut());
    app.sub_app_mut(RenderApp)
        .insert_resource(shaders)
        // Bevy makes these anew for each device, and the voxels then come again from their assets.
        .init_gpu_resource::<extract::GpuScene>()
        .init_gpu_resource::<pipelines::Pipelines>()
        .init_gpu_resource::<views::Views>()
        .add_systems(ExtractSchedule, extract::extract_scene)
        .add_systems(Render, views::prepare_views.in_set(RenderSystems::PrepareBindGroups))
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
                passes::draw_opaque.in_set(Core3dSystems::MainPass).before(main_opaque_pass_3d),
                passes::draw_glass
                    .in_set(Core3dSystems::MainPass)
                    .after(main_transmissive_pass_3d)
                    .before(main_transparent_pass_3d),
            ),
        );
}
