//! What each camera needs for a frame: the library's view of it, its textures and its pipelines.

use bevy::camera::visibility::RenderLayers;
use bevy::camera::{MainPassResolutionOverride, Viewport};
use bevy::core_pipeline::prepass::ViewPrepassTextures;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::query::QueryData;
use bevy::light::ShadowFilteringMethod;
use bevy::math::{DMat4, DQuat, DVec3};
use bevy::pbr::{DistanceFog, LightEntity, ViewLightEntities};
use bevy::prelude::*;
use bevy::render::camera::{ExtractedCamera, TemporalJitter};
use bevy::render::render_resource::{CachedComputePipelineId, CachedRenderPipelineId, PipelineCache, UniformBuffer};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::view::ExtractedView;

use super::extract::GpuScene;
use super::glass::{Glass, GlassTriangles};
use super::lights::{Lights, Seen};
use super::optics::Optics;
use super::pipelines::Pipelines;
use super::variants::{Blend, ComputeKey, DrawKey, LAYER_FORMAT, Layer, ShadeKey, shadow_filter_def};
use crate::bevy::{LiveLight, VoxelSettings};
use crate::render::{LightProbes, Output, Projection, RenderError};
use crate::{Frame, Mode, View};

/// The cameras that see voxels in this frame.
#[derive(Resource, Default, Deref, DerefMut)]
pub(super) struct Views(EntityHashMap<VoxelView>);

impl Views {
    pub fn is_compiling(&self) -> bool {
        self.values().any(|view| view.is_waiting || view.is_incomplete)
    }
}

pub(super) struct VoxelView {
    pub frame: Frame,
    /// These go with `frame`, and reach the device once that is traced.
    pub optics: Optics,
    pub jitter: Option<TemporalJitter>,
    /// Set while a shader that the frame needs is compiling. The last picture is then drawn again.
    pub is_waiting: bool,
    /// Set while what the meshes need, or the environment map, is not ready.
    pub is_incomplete: bool,
    pub viewport: Option<Viewport>,
    pub targets: Targets,
    pub shade: Compute,
    pub opaque: FirstDraw,
    pub glass: Option<Glass>,
    /// Set once the glass before the meshes has been traced.
    pub has_mesh_veil: bool,
    pub glass_triangles: Option<GlassTriangles>,
    pub prepass: Option<FirstDraw>,
    /// Set once the prepass has started the depth from the voxels alone, so that only meshes can hide them.
    pub has_filled_depth: bool,
    pub shadow_map: Option<Draw>,
}

impl VoxelView {
    pub fn output(&self, output: Output) -> wgpu::BindingResource<'_> {
        wgpu::BindingResource::TextureView(self.targets.traced.output(output))
    }
}

pub(super) type Compute = (ComputeKey, CachedComputePipelineId);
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
    /// Whether anything has been traced yet.
    pub has_picture: bool,
    /// The jitter of the frame that the library's motion counts from.
    pub last_jitter: Option<TemporalJitter>,
    pub uniforms: UniformBuffer<Optics>,
    pub opaque: wgpu::TextureView,
    /// In the order of [`Glass::draws`].
    pub glass: Option<[wgpu::TextureView; 2]>,
    pub probes: Option<LightProbes>,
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
    prepass: Option<&'static ViewPrepassTextures>,
    tone_mapping: Option<&'static Tonemapping>,
    dither: Option<&'static DebandDither>,
    shadow_filter: Option<&'static ShadowFilteringMethod>,
    live_light: Option<&'static LiveLight>,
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
        let mut frame = Frame::new(camera.library_camera()).with_mode(Mode::Layers);
        if let Some(live_light) = camera.live_light {
            frame.mode = Mode::LiveLayers;
            frame.quality = live_light.quality;
        }
        frame.layers = gpu.mirror.mask(layers);
        if size.min_element() == 0 || !gpu.mirror.shows_any(frame.layers) {
            continue;
        }
        if camera.has_oblique_near_plane() {
            warn_once!("voxels do not support a camera with an oblique near plane, and may be drawn wrongly by it");
        }
        let Seen { lighting, sun, mut lamps } =
            lights.seen_by(camera.entity, frame.camera.eye.as_vec3(), layers, camera.camera.exposure);
        lamps.truncate(
            (device.limits().max_storage_buffer_binding_size / (4 * size.as_u64vec2().element_product())) as usize,
        );
        (frame.lighting, frame.separate_lights) = (lighting, lamps.len() as u32);
        let kept = last_frame.remove(&camera.entity).map(|view| view.targets);
        let kept = kept.filter(|targets| targets.traced.size() == size);
        let made = || kept.map_or_else(|| Targets::new(&device, &queue, size), Ok);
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
        let has_motion = camera.prepass.is_some_and(|prepass| prepass.motion_vectors.is_some());
        targets.traced.set_motion(has_motion);
        targets.last_jitter.take_if(|_| !has_motion);
        let kept_glass = targets.glass.take();
        targets.glass = has_glass.then(|| kept_glass.unwrap_or_else(|| [(); 2].map(|()| new_layer(&device, size))));

        let mut compute = |key| (key, pipelines.compute(&cache, key));
        let shade = compute(camera.shade_key(if lamps.is_empty() { Layer::Opaque } else { Layer::OpaqueWithLamps }));
        let mesh_depth = ComputeKey::MeshDepth { is_multisampled: camera.msaa.samples() > 1 };
        let glass = has_glass.then(|| [mesh_depth, camera.shade_key(Layer::Glass)].map(compute));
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
            glass: glass.map(|[mesh_depth, shade]| Glass {
                mesh_depth,
                shade,
                draws: [Blend::Multiply, Blend::Add].map(layer).map(&mut draw),
            }),
            has_mesh_veil: false,
            glass_triangles: None,
            prepass,
            optics: camera.optics(&frame, sun_layer, &lamps, targets.last_jitter.as_ref()),
            jitter: has_motion.then(|| camera.jitter.cloned().unwrap_or_default()),
            is_waiting: false,
            is_incomplete: lights.awaits_environment(camera.entity),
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

    fn has_oblique_near_plane(&self) -> bool {
        self.view.clip_from_view.row(2).xy() != Vec2::ZERO
    }

    fn rotation(&self) -> DQuat {
        self.view.world_from_view.rotation().as_dquat().normalize()
    }

    /// The projection, with a jitter and any scale of the camera's transform folded in.
    fn projection(&self, jitter: Option<&TemporalJitter>) -> DMat4 {
        let mut clip_from_view = self.view.clip_from_view;
        if let Some(jitter) = jitter {
            jitter.jitter_projection(&mut clip_from_view, self.size().as_vec2());
        }
        clip_from_view.as_dmat4() * DMat4::from_scale(self.view.world_from_view.scale().as_dvec3().recip())
    }

    fn library_camera(&self) -> crate::Camera {
        let projection = Projection::Matrix(self.projection(self.jitter));
        crate::Camera::new(self.view.world_from_view.translation(), self.rotation(), projection)
    }

    fn optics(
        &self,
        frame: &Frame,
        sun_layer: Option<usize>,
        lamps: &[u32],
        last_jitter: Option<&TemporalJitter>,
    ) -> Optics {
        let rays = crate::Camera { eye: DVec3::ZERO, ..frame.camera }.rays(self.size());
        let view_from_eye = DMat4::from_quat(self.rotation().conjugate());
        let clip_from_eye = |jitter| (self.projection(jitter) * view_from_eye).as_mat4();
        let depths = self.camera.viewport.as_ref().map_or(0.0..1.0, |viewport| viewport.depth.clone());
        Optics {
            ray_origin: rays.origin.as_mat3(),
            ray_direction: rays.direction.as_mat3(),
            clip_from_eye: clip_from_eye(self.jitter),
            clip_from_eye_with_last_jitter: clip_from_eye(last_jitter.or(self.jitter)),
            eye: frame.camera.eye.as_vec3(),
            sun_shadow_layer: sun_layer.map_or(-1, |layer| layer as i32),
            sun_direction: frame.lighting.sun.direction.normalize().as_vec3(),
            motion_scale: 1.0,
            corner: self.view.viewport.xy(),
            depth_range: vec2(depths.start, depths.end),
            background: Vec4::ZERO,
            lamps: [0, 4].map(|first| std::array::from_fn(|at| lamps.get(first + at).copied().unwrap_or(0)).into()),
            lamp_count: lamps.len() as u32,
        }
    }

    fn shade_key(&self, layer: Layer) -> ComputeKey {
        let tone_mapping = self.tone_mapping.copied().filter(|_| !self.camera.hdr);
        ComputeKey::Shade(ShadeKey {
            tone_mapping,
            dither: tone_mapping.is_some() && self.dither == Some(&DebandDither::Enabled),
            fog: self.has_fog,
            shadow_filter: shadow_filter_def(self.shadow_filter.copied().unwrap_or_default()),
            layer,
        })
    }
}

impl Targets {
    fn new(device: &RenderDevice, queue: &RenderQueue, size: UVec2) -> Result<Self, RenderError> {
        let traced = View::new(device.wgpu_device(), size)?;
        let mut uniforms = UniformBuffer::default();
        uniforms.write_buffer(device, queue);
        let opaque = new_layer(device, size);
        Ok(Self { traced, has_picture: false, last_jitter: None, uniforms, opaque, glass: None, probes: None })
    }
}

/// It starts as zeros, which are drawn as nothing.
fn new_layer(device: &RenderDevice, size: UVec2) -> wgpu::TextureView {
    let texture = device.wgpu_device().create_texture(&wgpu::TextureDescriptor {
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
}
