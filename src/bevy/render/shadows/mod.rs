//! Casts voxels into Bevy's shadow maps, where meshes will look.

mod tiles;

use bevy::camera::visibility::RenderLayers;
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::system::SystemParam;
use bevy::light::VolumetricFog;
use bevy::math::{DMat4, DVec2, DVec3};
use bevy::pbr::{ExtractedDirectionalLight, ExtractedPointLight, LightEntity, ShadowView, ViewLightEntities};
use bevy::prelude::*;
use bevy::render::render_resource::UniformBuffer;
use bevy::render::renderer::{RenderDevice, RenderQueue, ViewQuery};
use bevy::render::sync_world::MainEntity;
use bevy::render::view::ExtractedView;

use self::tiles::Tiles;
use super::extract::GpuScene;
use super::meshes::{Meshes, corners};
use super::optics::ShadowOptics;
use super::recorder::Recorder;
use super::views::Views;
use crate::bevy::housings::Housings;
use crate::render::{Output, Projection};
use crate::{Frame, Mode, View};

/// How far toward the light, from a cascade's own box, voxels still shade it. An `f32` is good to 0.0005 here.
const REACH: f64 = 4096.0;
/// A cascade's part of the camera's frustum is covered in this many slices.
const SLICES: u32 = 8;

/// The voxels' part of each shadow map, by the entity of its view.
#[derive(Resource, Default)]
pub(super) struct ShadowMaps {
    maps: EntityHashMap<Map>,
    /// All cameras share the maps of point and spot lights, so the first of a frame draws them.
    has_drawn_shared: bool,
}

/// It is traced again only when the light, the meshes' tiles or the voxels move.
struct Map {
    size: UVec2,
    traced: View,
    uniforms: UniformBuffer<ShadowOptics>,
    rectangles: Vec<URect>,
}

pub(super) fn begin_frame(mut shadows: ResMut<ShadowMaps>, views: Res<Views>, live: Query<(), With<ShadowView>>) {
    let is_wanted = views.values().any(|view| view.shadow_map.is_some());
    shadows.maps.retain(|&entity, _| is_wanted && live.contains(entity));
    shadows.has_drawn_shared = false;
}

#[derive(SystemParam)]
pub(super) struct Casters<'w, 's> {
    suns: Query<'w, 's, &'static ExtractedDirectionalLight>,
    lamps: Query<'w, 's, (&'static ExtractedPointLight, &'static MainEntity, &'static RenderLayers)>,
    housings: Res<'w, Housings>,
    meshes: Res<'w, Meshes>,
}

pub(super) fn cast_on_meshes(
    camera: ViewQuery<(&ViewLightEntities, Has<VolumetricFog>)>,
    shadow_views: Query<(Entity, &ShadowView, &ExtractedView, &LightEntity)>,
    casters: Casters,
    gpu: Res<GpuScene>,
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
    (mut views, mut shadows): (ResMut<Views>, ResMut<ShadowMaps>),
    mut recorder: Recorder,
) -> Result {
    let Some(view) = views.get_mut(&camera.entity()) else { return Ok(()) };
    let Some(draw) = view.shadow_map else { return Ok(()) };
    let (cascades, has_fog) = camera.into_inner();
    let draws_shared = !std::mem::replace(&mut shadows.has_drawn_shared, true);
    for (entity, target, light_view, light) in &shadow_views {
        // Volumetric fog looks everywhere.
        let mut tiles = if has_fog || casters.meshes.are_unbounded { Tiles::ALL } else { Tiles::default() };
        let (eye, mut optics, layers) = match *light {
            LightEntity::Directional { light_entity, cascade_index } => {
                let Some(sun) = casters.suns.get(light_entity).ok().filter(|_| cascades.lights.contains(&entity))
                else {
                    continue;
                };
                if tiles != Tiles::ALL {
                    tiles = tiles_of_cascade(
                        &casters.meshes,
                        &view.frame.camera,
                        light_view,
                        depths_of(sun, cascade_index),
                    );
                }
                let (eye, optics) = look_from_sun(light_view);
                (eye, optics, view.frame.layers)
            }
            LightEntity::Point { light_entity, .. } | LightEntity::Spot { light_entity } => {
                let lamp = casters.lamps.get(light_entity).ok();
                let Some((lamp, id, layers)) = lamp.filter(|it| draws_shared && it.0.shadow_maps_enabled) else {
                    continue;
                };
                let (position, clip_from_world) =
                    (lamp.transform.translation().as_dvec3(), clip_from_world(light_view));
                let is_lit = |it: &&(DVec3, DVec3)| position.clamp(it.0, it.1).distance(position) < lamp.range.into();
                casters.meshes.boxes.iter().filter(is_lit).for_each(|&it| tiles.cover(clip_from_world, corners(it)));
                let (eye, optics) = look_from_lamp(light_view, lamp, casters.housings.get(&id.id()));
                (eye, optics, gpu.mirror.mask(layers))
            }
        };
        let (size, frame) =
            (light_view.viewport.zw(), Frame { layers, ..Frame::new(eye).with_mode(Mode::ShadowDepth) });
        let rectangles = tiles.rectangles(size);
        // A cascade has no extent while its camera's near and far planes meet.
        let Some(part) = rectangles.iter().copied().reduce(|a, b| a.union(b)).filter(|_| frame.validate().is_ok())
        else {
            continue;
        };
        let mut map = match shadows.maps.remove(&entity).filter(|kept| kept.size == size) {
            Some(kept) => kept,
            None => Map {
                size,
                traced: View::new(device.wgpu_device(), size)?,
                uniforms: default(),
                rectangles: Vec::new(),
            },
        };
        if gpu.is_ready(&map.traced, &frame) {
            map.traced.show_part(part.min, part.size(), size);
            recorder.timed("voxcast_shadow_trace", |encoder| {
                gpu.renderer.render(encoder, &gpu.resident, &mut map.traced, &frame)
            })?;
            (optics.corner, optics.size, map.rectangles) = (part.min, size.as_vec2(), rectangles);
            map.uniforms.set(optics);
            map.uniforms.write_buffer(&device, &queue);
        } else {
            view.is_incomplete = true;
        }

        // A map that has never been traced has no uniforms yet, and draws nothing.
        let distances = wgpu::BindingResource::TextureView(map.traced.output(Output::Depth));
        if let Some(triangle) = map.uniforms.binding().and_then(|line| recorder.triangle(draw, &[line, distances])) {
            let depth = target.depth_attachment.get_attachment(wgpu::StoreOp::Store);
            recorder.draw_within("voxcast_shadow_map", &triangle, depth, &map.rectangles);
        }
        shadows.maps.insert(entity, map);
    }
    Ok(())
}

fn clip_from_world(light: &ExtractedView) -> DMat4 {
    light.clip_from_view.as_dmat4() * light.world_from_view.to_matrix().as_dmat4().inverse()
}

/// The depths from the camera at which a cascade is read.
fn depths_of(sun: &ExtractedDirectionalLight, cascade: usize) -> [f64; 2] {
    let config = &sun.cascade_shadow_config;
    let bound = |cascade: Option<usize>| cascade.and_then(|it| config.bounds.get(it)).copied().unwrap_or(0.0);
    [bound(cascade.checked_sub(1)) * (1.0 - config.overlap_proportion), bound(Some(cascade))].map(f64::from)
}

fn tiles_of_cascade(meshes: &Meshes, camera: &crate::Camera, cascade: &ExtractedView, [near, far]: [f64; 2]) -> Tiles {
    let (clip_from_world, forward, rays) = (clip_from_world(cascade), camera.forward(), camera.rays(UVec2::ONE));
    let [mut of_meshes, mut of_frustum] = [Tiles::default(); 2];
    for &(low, high) in &meshes.boxes {
        let (depth, reach) = ((low.midpoint(high) - camera.eye).dot(forward), (high - low).dot(forward.abs()) / 2.0);
        if depth + reach >= near && depth - reach <= far {
            of_meshes.cover(clip_from_world, corners((low, high)));
        }
    }
    for slice in 0..SLICES {
        let corner = |corner: usize| {
            let place = DVec2::new((corner & 1) as f64, (corner >> 1 & 1) as f64).extend(1.0);
            let depth = near + (far - near) * f64::from(slice + corner as u32 / 4) / f64::from(SLICES);
            let (origin, direction) = (rays.origin * place, rays.direction * place);
            origin + direction * (depth - (origin - camera.eye).dot(forward)).max(0.0)
        };
        of_frustum.cover(clip_from_world, std::array::from_fn(corner));
    }
    of_meshes.shared_with(of_frustum)
}

/// The cascade's camera, drawn back to take in voxels between it and the light.
fn look_from_sun(light: &ExtractedView) -> (crate::Camera, ShadowOptics) {
    let (_, rotation, center) = light.world_from_view.to_scale_rotation_translation();
    let rotation = rotation.as_dquat().normalize();
    let eye = center.as_dvec3() + rotation * DVec3::Z * REACH;
    let height = 2.0 / f64::from(light.clip_from_view.y_axis.y);
    let optics = ShadowOptics { start: -REACH as f32, scale: light.clip_from_view.z_axis.z, ..default() };
    (crate::Camera::new(eye, rotation, Projection::Orthographic { height }), optics)
}

/// Its rays start outside the lamp.
fn look_from_lamp(
    light: &ExtractedView,
    lamp: &ExtractedPointLight,
    housing: Option<&(DVec3, DVec3)>,
) -> (crate::Camera, ShadowOptics) {
    let (_, rotation, eye) = light.world_from_view.to_scale_rotation_translation();
    let depths =
        housing.into_iter().flat_map(|&it| corners(it)).map(|it| (it.as_vec3() - eye).dot(rotation * Vec3::NEG_Z));
    let start = 1.001 * depths.fold(lamp.shadow_map_near_z.max(lamp.radius), f32::max);
    let mut clip_from_view = light.clip_from_view;
    let near = std::mem::replace(&mut clip_from_view.w_axis.z, start);
    let camera =
        crate::Camera::new(eye, rotation.as_dquat().normalize(), Projection::Matrix(clip_from_view.as_dmat4()));
    (camera, ShadowOptics { start, scale: near, slope: clip_from_view.y_axis.y.recip(), ..default() })
}
