//! Casts voxels into the shadow maps of Bevy's directional lights.

use bevy::math::DVec3;
use bevy::pbr::{ShadowView, ViewLightEntities};
use bevy::prelude::*;
use bevy::render::render_resource::UniformBuffer;
use bevy::render::renderer::{RenderDevice, RenderQueue, ViewQuery};
use bevy::render::view::ExtractedView;

use super::extract::GpuScene;
use super::recorder::Recorder;
use super::views::Views;
use crate::render::Output;
use crate::{Frame, Mode, View};

/// How far toward the light, from a cascade's own box, voxels still shade it. An `f32` is good to 0.0005 here.
const REACH: f64 = 4096.0;

/// The voxels' part of one shadow map. It is traced again only when the cascade or the voxels move.
pub(super) struct Cascade {
    traced: View,
    /// `depth_by_distance` in `shaders/bevy/shadow_map.wgsl`.
    uniforms: UniformBuffer<Vec2>,
}

pub(super) fn cast_on_meshes(
    camera: ViewQuery<&ViewLightEntities>,
    shadow_views: Query<(Entity, &ShadowView, &ExtractedView)>,
    gpu: Res<GpuScene>,
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
    mut views: ResMut<Views>,
    mut recorder: Recorder,
) -> Result {
    let Some(view) = views.get_mut(&camera.entity()) else { return Ok(()) };
    let Some(draw) = view.shadow_map else { return Ok(()) };
    for (entity, map, light) in shadow_views.iter_many(&camera.into_inner().lights) {
        let size = map.depth_attachment.view.texture().size();
        let size = uvec2(size.width, size.height);
        let frame =
            Frame { layers: view.frame.layers, ..Frame::new(cascade_camera(light)).with_mode(Mode::ShadowDepth) };
        // A cascade has no extent while its camera's near and far planes meet.
        if frame.validate().is_err() {
            continue;
        }
        let mut cascade = match view.targets.cascades.remove(&entity).filter(|kept| kept.traced.size() == size) {
            Some(kept) => kept,
            None => Cascade { traced: View::new(device.wgpu_device(), size)?, uniforms: default() },
        };
        if gpu.is_ready(&cascade.traced, &frame) {
            recorder.timed("voxcast_shadow_trace", |encoder| {
                gpu.renderer.render(encoder, &gpu.resident, &mut cascade.traced, &frame)
            })?;
            // Depth is 1 on the cascade's near plane, and falls evenly from there.
            cascade.uniforms.set(vec2(REACH as f32, light.clip_from_view.z_axis.z));
            cascade.uniforms.write_buffer(&device, &queue);
        } else {
            view.has_waiting_cascade = true;
        }

        // A cascade that has never been traced has no uniforms yet, and draws nothing.
        let distances = wgpu::BindingResource::TextureView(cascade.traced.output(Output::Depth));
        if let Some(triangle) = cascade.uniforms.binding().and_then(|line| recorder.triangle(draw, &[line, distances]))
        {
            let depth = map.depth_attachment.get_attachment(wgpu::StoreOp::Store);
            recorder.draw("voxcast_shadow_map", &triangle, &[], depth, None);
        }
        view.targets.cascades.insert(entity, cascade);
    }
    Ok(())
}

/// The cascade's camera, drawn back to take in voxels between it and the light.
fn cascade_camera(light: &ExtractedView) -> crate::Camera {
    let (_, rotation, center) = light.world_from_view.to_scale_rotation_translation();
    let rotation = rotation.as_dquat().normalize();
    let eye = center.as_dvec3() + rotation * DVec3::Z * REACH;
    let height = 2.0 / f64::from(light.clip_from_view.y_axis.y);
    crate::Camera::new(eye, rotation, crate::render::Projection::Orthographic { height })
}
