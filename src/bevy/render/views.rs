//! What each camera needs for a frame: the library's view of it, its textures and its pipelines.

use bevy::camera::visibility::RenderLayers;
use bevy::camera::{MainPassResolutionOverride, Viewport};
use bevy::core_pipeline::prepass::{PreviousViewData, ViewPrepassTextures};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::query::QueryData;
use bevy::light::ShadowFilteringMethod;
use bevy::math::{DMat4, DVec3};
use bevy::pbr::{DistanceFog, LightEntity, ViewLightEntities};
use bevy::prelude::*;
use bevy::render::camera::{ExtractedCamera, TemporalJitter};
use bevy::render::render_resource::{
    CachedComputePipelineId, CachedRenderPipelineId, PipelineCache, ShaderType, UniformBuffer,
};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::view::ExtractedView;

use super::extract::GpuScene;
use super::lights::Lights;
use super::pipelines::{Blend, DrawKey, LAYER_FORMAT, Pipelines, ShadeKey, shadow_filter_def};
use super::shadows::Cascade;
use crate::bevy::VoxelSettings;
use crate::render::{Projection, RenderError};
use crate::{Frame, Mode, View};

/// The cameras that see voxels in this frame.
#[derive(Resource, Default, Deref, DerefMut)]
pub(super) struct Views(EntityHashMap<VoxelView>);

pub(super) struct VoxelView {
    pub frame: Frame,
    pub viewport: Option<Viewport>,
    pub targets: Targets,
    pub shade: (ShadeKey, CachedComputePipelineId),
    pub opaque: FirstDraw,
    /// The filter, then the added light.
    pub glass: Option<[Draw; 2]>,
    pub prepass: Option<FirstDraw>,
    /// Set once the prepass has started the depth from the voxels alone, so that only meshes can hide them.
    pub has_filled_depth: bool,
    pub shadow_map: Option<Draw>,
}

pub(super) type Draw = (DrawKey, CachedRenderPipelineId);

/// A draw that may be the first into its targets. On some GPUs clearing those costs as much as the triangle, which
/// can write the background as it goes.
#[derive(Clone, Copy)]
pub(super) struct FirstDraw {
    pub over: Draw,
    /// In place of the clear and `over`, for a camera that has its whole target.
    pub fill: Option<Draw>,
}

/// What a camera keeps from frame to frame.
pub(super) struct Targets {
    pub traced: View,
    pub uniforms: UniformBuffer<Optics>,
    pub opaque: wgpu::TextureView,
    /// In the order of [`VoxelView::glass`].
    pub glass: Option<[wgpu::TextureView; 2]>,
    pub cascades: EntityHashMap<Cascade>,
}

/// `Optics` in `shaders/bevy/common.wgsl`, which explains the fields.
#[derive(ShaderType, Default)]
pub(super) struct Optics {
    ray_origin: Mat3,
    ray_direction: Mat3,
    clip_from_eye: Mat4,
    steady_clip_from_world: Mat4,
    previous_clip_from_world: Mat4,
    eye: Vec3,
    sun_shadow_layer: i32,
    sun_direction: Vec3,
    corner: UVec2,
    depth_range: Vec2,
    pub background: Vec4,
}

#[derive(QueryData)]
pub(super) struct BevyCamera {
    entity: Entity,
    camera: &'static ExtractedCamera,
    view: &'static ExtractedView,
    msaa: &'static Msaa,
    shadow_views: &'static ViewLightEntities,
    layers: Option<&'static RenderLayers>,
    resolution: Option<&'static MainPassResolutionOverride>,
    jitter: Option<&'static TemporalJitter>,
    previous: Option<&'static PreviousViewData>,
    prepass: Option<&'static ViewPrepassTextures>,
    tone_mapping: Option<&'static Tonemapping>,
    dither: Option<&'static DebandDither>,
    shadow_filter: Option<&'static ShadowFilteringMethod>,
    has_fog: Has<DistanceFog>,
}

pub(super) fn prepare_views(
    cameras: Query<BevyCamera, With<Camera3d>>,
    shadow_views: Query<&LightEntity>,
    lights: Lights,
    settings: Res<VoxelSettings>,
    gpu: Res<GpuScene>,
    (device, queue, cache): (Res<RenderDevice>, Res<RenderQueue>, Res<PipelineCache>),
    mut pipelines: ResMut<Pipelines>,
    mut views: ResMut<Views>,
) {
    let mut last_frame = std::mem::take(&mut views.0);
    if !gpu.device_is_alive() {
        return;
    }
    let has_glass = gpu.resident.has_translucent_voxels();
    for camera in &cameras {
        let (layers, size) = (camera.layers.unwrap_or_default(), camera.size());
        let mut frame = Frame::new(camera.lens()).with_mode(Mode::Layers);
        frame.layers = gpu.mirror.mask(layers);
        if size.min_element() == 0 || !gpu.mirror.shows_any(frame.layers) {
            continue;
        }
        let sun;
        (frame.lighting, sun) =
            lights.seen_by(camera.entity, frame.camera.eye.as_vec3(), layers, camera.camera.exposure);
        let kept = last_frame.remove(&camera.entity).map(|view| view.targets);
        let kept = kept.filter(|targets| targets.traced.size() == size && targets.glass.is_some() == has_glass);
        let made = || kept.map_or_else(|| Targets::new(device.wgpu_device(), size, has_glass), Ok);
        let mut targets = match frame.validate().and_then(|()| made()) {
            Ok(targets) => targets,
            Err(error) => {
                error_once!("a camera cannot show voxels: {error}");
                continue;
            }
        };

        // The shadow maps have a layer for each of these views, in the same order.
        let is_of_sun = |&view: &Entity| matches!(shadow_views.get(view), Ok(&LightEntity::Directional { light_entity, .. }) if Some(light_entity) == sun);
        let sun_layer = camera.shadow_views.lights.iter().position(is_of_sun).filter(|_| settings.shadows_from_meshes);
        targets.uniforms.set(camera.optics(&frame, sun_layer));
        targets.uniforms.write_buffer(&device, &queue);
        targets.cascades.retain(|view, _| settings.shadows_on_meshes && camera.shadow_views.lights.contains(view));

        let shade_key = camera.shade_key(has_glass);
        let shade = (shade_key, pipelines.shade(&cache, shade_key));
        let mut draw = |key| (key, pipelines.draw(&cache, key));
        let (format, samples) = (camera.view.target_format, camera.msaa.samples());
        let layer = |blend| DrawKey::Layer { blend, format, samples };
        let viewport = Viewport::from_viewport_and_override(camera.camera.viewport.as_ref(), camera.resolution);
        let mut first_draw = |over, fill| FirstDraw { over: draw(over), fill: viewport.is_none().then(|| draw(fill)) };
        let prepass = camera.prepass.map(|ViewPrepassTextures { normal, motion_vectors, .. }| {
            let key = |fills| DrawKey::Prepass {
                normals: normal.is_some(),
                motion: motion_vectors.is_some(),
                fills,
                samples,
            };
            first_draw(key(false), key(true))
        });
        let fill = if prepass.is_some() { Blend::FillColor } else { Blend::Fill };
        let view = VoxelView {
            opaque: first_draw(layer(Blend::Replace), layer(fill)),
            glass: has_glass.then(|| [Blend::Filter, Blend::Add].map(layer).map(&mut draw)),
            prepass,
            has_filled_depth: false,
            shadow_map: settings.shadows_on_meshes.then(|| draw(DrawKey::ShadowMap)),
            viewport,
            frame,
            targets,
            shade,
        };
        views.insert(camera.entity, view);
    }
}

impl BevyCameraItem<'_, '_> {
    fn size(&self) -> UVec2 {
        self.resolution.map_or(self.view.viewport.zw(), |size| size.0)
    }

    /// The camera's rotation, and its projection with the jitter and any scale of its transform folded in.
    fn rotation_and_projection(&self) -> (bevy::math::DQuat, DMat4) {
        let (scale, rotation, _) = self.view.world_from_view.to_scale_rotation_translation();
        let mut clip_from_view = self.view.clip_from_view;
        if let Some(jitter) = self.jitter {
            jitter.jitter_projection(&mut clip_from_view, self.size().as_vec2());
        }
        (rotation.as_dquat().normalize(), clip_from_view.as_dmat4() * DMat4::from_scale(scale.as_dvec3().recip()))
    }

    fn lens(&self) -> crate::Camera {
        let (rotation, projection) = self.rotation_and_projection();
        crate::Camera::new(self.view.world_from_view.translation(), rotation, Projection::Matrix(projection))
    }

    fn optics(&self, frame: &Frame, sun_layer: Option<usize>) -> Optics {
        let (rotation, projection) = self.rotation_and_projection();
        let rays = crate::Camera { eye: DVec3::ZERO, ..frame.camera }.rays(self.size());
        let steady_clip_from_world =
            self.view.clip_from_view * Mat4::from(self.view.world_from_view.affine().inverse());
        let depths = self.camera.viewport.as_ref().map_or(0.0..1.0, |viewport| viewport.depth.clone());
        Optics {
            ray_origin: rays.origin.as_mat3(),
            ray_direction: rays.direction.as_mat3(),
            clip_from_eye: (projection * DMat4::from_quat(rotation.conjugate())).as_mat4(),
            steady_clip_from_world,
            previous_clip_from_world: self.previous.map_or(steady_clip_from_world, |previous| previous.clip_from_world),
            eye: frame.camera.eye.as_vec3(),
            sun_shadow_layer: sun_layer.map_or(-1, |layer| layer as i32),
            sun_direction: frame.lighting.sun.direction.normalize().as_vec3(),
            corner: self.view.viewport.xy(),
            depth_range: vec2(depths.start, depths.end),
            background: Vec4::ZERO,
        }
    }

    fn shade_key(&self, glass: bool) -> ShadeKey {
        let tone_mapping = self.tone_mapping.copied().filter(|_| !self.camera.hdr);
        ShadeKey {
            tone_mapping,
            dither: tone_mapping.is_some() && self.dither == Some(&DebandDither::Enabled),
            fog: self.has_fog,
            shadow_filter: shadow_filter_def(self.shadow_filter.copied().unwrap_or_default()),
            glass,
        }
    }
}

impl Targets {
    fn new(device: &wgpu::Device, size: UVec2, has_glass: bool) -> Result<Self, RenderError> {
        let traced = View::new(device, size)?;
        let layer = || {
            let texture = device.create_texture(&wgpu::TextureDescriptor {
                label: Some("voxcast layer"),
                size: wgpu::Extent3d { width: size.x, height: size.y, ..default() },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: LAYER_FORMAT,
                usage: wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
            });
            texture.create_view(&default())
        };
        let glass = has_glass.then(|| [layer(), layer()]);
        Ok(Self { traced, uniforms: default(), opaque: layer(), glass, cascades: default() })
    }
}
