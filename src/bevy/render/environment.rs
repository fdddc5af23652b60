//! A camera's environment map as the library's sky map. The cubes may exist on the GPU alone, so they are read back.

use std::sync::{Arc, Mutex};

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::render::Extract;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::{BindGroupEntries, BufferInitDescriptor, PipelineCache, UniformBuffer};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::sync_world::RenderEntity;
use bevy::render::texture::GpuImage;
use wgpu::BufferUsages;

use super::extract::GpuScene;
use super::pipelines::Pipelines;
use super::variants::{ComputeKey, WORKGROUP};
use crate::locks::lock;
use crate::render::SkyMap;

const SIZE: UVec2 = uvec2(256, 128);
/// Nothing tells when a map that is drawn on the GPU has changed, so each is read again this often.
const FRAMES_BETWEEN_READS: u32 = 16;

/// The specular and the diffuse colour in each direction.
type Colors = Vec<[Vec4; 2]>;

#[derive(Resource, Default)]
pub(super) struct Environments(EntityHashMap<Environment>);

struct Environment {
    light: EnvironmentMapLight,
    frames_to_next_read: u32,
    /// Set while a read is under way. That fills it.
    arriving: Option<Arc<Mutex<Option<Colors>>>>,
    colors: Colors,
    map: Option<SkyMap>,
}

impl Environments {
    /// With its light exposed.
    pub fn map_of(&self, camera: Entity, exposure: f32) -> Option<SkyMap> {
        let environment = self.0.get(&camera)?;
        let mut map = environment.map.clone()?;
        map.strength = (environment.light.intensity * exposure).max(0.0);
        Some(map)
    }

    /// Whether a camera's map is being read for the first time.
    pub fn is_awaited(&self, camera: Entity) -> bool {
        self.0.get(&camera).is_some_and(|it| it.map.is_none() && it.arriving.is_some())
    }
}

pub(super) fn extract_environments(
    mut environments: ResMut<Environments>,
    cameras: Extract<Query<(RenderEntity, &EnvironmentMapLight), With<Camera3d>>>,
) {
    let mut last_frame = std::mem::take(&mut environments.0);
    for (camera, light) in &cameras {
        let new = || Environment {
            light: light.clone(),
            frames_to_next_read: 0,
            arriving: None,
            colors: default(),
            map: None,
        };
        let mut environment = last_frame.remove(&camera).unwrap_or_else(new);
        let source = |it: &EnvironmentMapLight| (it.specular_map.id(), it.diffuse_map.id(), it.rotation);
        if source(&std::mem::replace(&mut environment.light, light.clone())) != source(light) {
            environment.frames_to_next_read = 0;
        }
        environments.0.insert(camera, environment);
    }
}

pub(super) fn read_environments(
    mut environments: ResMut<Environments>,
    images: Res<RenderAssets<GpuImage>>,
    gpu: Res<GpuScene>,
    (device, queue, cache): (Res<RenderDevice>, Res<RenderQueue>, Res<PipelineCache>),
    mut pipelines: ResMut<Pipelines>,
) {
    for environment in environments.0.values_mut() {
        environment.take_arrival();
        environment.frames_to_next_read = environment.frames_to_next_read.saturating_sub(1);
        let is_due = environment.frames_to_next_read == 0 && environment.arriving.is_none();
        let EnvironmentMapLight { specular_map, diffuse_map, rotation, .. } = &environment.light;
        if is_due
            && gpu.mirror.shows_any(u32::MAX)
            && gpu.device_is_alive()
            && let Some((specular, diffuse)) = images.get(specular_map).zip(images.get(diffuse_map))
            && let Some(pipeline) = cache.get_compute_pipeline(pipelines.compute(&cache, ComputeKey::Environment))
        {
            // Cube maps are left-handed.
            let cube_from_world = Mat3::from_diagonal(vec3(1.0, 1.0, -1.0)) * Mat3::from_quat(rotation.inverse());
            let reading = Reading { device: &device, queue: &queue, cache: &cache, pipeline };
            environment.arriving = Some(reading.start(cube_from_world, specular, diffuse));
            environment.frames_to_next_read = FRAMES_BETWEEN_READS;
        }
    }
}

impl Environment {
    fn take_arrival(&mut self) {
        let arrived = self.arriving.as_ref().and_then(|it| lock(it).take());
        let Some(colors) = arrived else { return };
        self.arriving = None;
        if bytemuck::cast_slice::<_, u32>(&colors) != bytemuck::cast_slice::<_, u32>(&self.colors) {
            let diffuse = |normal| {
                let pixel = (SkyMap::place_of(normal) * SIZE.as_vec2()).as_uvec2().min(SIZE - 1);
                colors[(pixel.y * SIZE.x + pixel.x) as usize][1].xyz()
            };
            let map = SkyMap::new(SIZE, colors.iter().map(|[specular, _]| specular.xyz()).collect());
            self.map = map.ok().map(|map| map.with_irradiance(diffuse));
            self.colors = colors;
        }
    }
}

struct Reading<'a> {
    device: &'a RenderDevice,
    queue: &'a RenderQueue,
    cache: &'a PipelineCache,
    pipeline: &'a wgpu::ComputePipeline,
}

impl Reading<'_> {
    fn start(self, cube_from_world: Mat3, specular: &GpuImage, diffuse: &GpuImage) -> Arc<Mutex<Option<Colors>>> {
        static DIRECTIONS: std::sync::LazyLock<Vec<Vec4>> = std::sync::LazyLock::new(|| {
            let pixels = (0..SIZE.element_product()).map(|index| uvec2(index % SIZE.x, index / SIZE.x));
            pixels.map(|pixel| SkyMap::direction_at((pixel.as_vec2() + 0.5) / SIZE.as_vec2()).extend(0.0)).collect()
        });
        let Self { device, queue, cache, pipeline } = self;
        let mut turn = UniformBuffer::from(cube_from_world);
        turn.write_buffer(device, queue);
        let (contents, usage) = (bytemuck::cast_slice(&DIRECTIONS), BufferUsages::STORAGE);
        let directions = device.create_buffer_with_data(&BufferInitDescriptor { label: None, contents, usage });
        let size = 2 * directions.size();
        let [colors, readback] =
            [usage | BufferUsages::COPY_SRC, BufferUsages::MAP_READ | BufferUsages::COPY_DST].map(|usage| {
                device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
            });
        let entries = BindGroupEntries::sequential((
            &turn,
            &specular.texture_view,
            &diffuse.texture_view,
            &specular.sampler,
            directions.as_entire_binding(),
            colors.as_entire_binding(),
        ));
        let layout = cache.get_bind_group_layout(&ComputeKey::Environment.layouts()[0]);

        let mut encoder = device.create_command_encoder(&default());
        let mut pass = encoder.begin_compute_pass(&default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &*device.create_bind_group(None, &layout, &entries), &[]);
        pass.dispatch_workgroups(SIZE.element_product() / WORKGROUP.element_product(), 1, 1);
        drop(pass);
        encoder.copy_buffer_to_buffer(&colors, 0, &readback, 0, size);
        let arriving = Arc::new(Mutex::new(None));
        let (buffer, slot) = (readback.clone(), arriving.clone());
        encoder.map_buffer_on_submit(&readback, wgpu::MapMode::Read, .., move |mapped| {
            let colors = mapped.map(|()| bytemuck::pod_collect_to_vec(&buffer.get_mapped_range(..)));
            *lock(&slot) = Some(colors.unwrap_or_default());
        });
        queue.submit([encoder.finish()]);
        arriving
    }
}
