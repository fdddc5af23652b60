//! Keeps the device current with the main world.

use bevy::prelude::*;
use bevy::render::MainWorld;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use rustc_hash::{FxHashMap, FxHashSet};

use super::CompilesSynchronously;
use super::mirror::{Mirror, ModelId, Shown};
use super::views::Views;
use crate::bevy::{VoxelModel, VoxelObject, VoxelPalette, VoxelStats, VoxelStream};
use crate::gpu::UploadError;
use crate::world::{Changes, Revision};
use crate::{Frame, GpuGridResident, Grid, Renderer, View};

/// The voxels on one device.
#[derive(Resource)]
pub(super) struct GpuScene {
    device: RenderDevice,
    queue: RenderQueue,
    probe: wgpu::Buffer,
    pub compiles_synchronously: bool,
    pub renderer: Renderer,
    pub resident: GpuGridResident,
    pub mirror: Mirror,
    /// Each model as it was when the device last took the scene.
    accepted: FxHashMap<ModelId, Revision>,
    refused: FxHashMap<ModelId, Refusal>,
}

/// A model that is left out so that the rest can be drawn.
struct Refusal {
    revision: Revision,
    chunk_count: usize,
    /// How many models were on the device without it.
    others: usize,
}

impl Refusal {
    /// Each try packs the whole scene, so it waits until the model is replaced or much smaller, or has more room.
    fn stands(&self, grid: &Grid, others: usize) -> bool {
        let has_shrunk = 8 * grid.chunk_count() < 7 * self.chunk_count;
        others >= self.others && !has_shrunk && grid.changes_since(self.revision) != Changes::Everything
    }
}

impl FromWorld for GpuScene {
    fn from_world(world: &mut World) -> Self {
        let device = world.resource::<RenderDevice>().clone();
        Self {
            queue: world.resource::<RenderQueue>().clone(),
            probe: device.wgpu_device().create_buffer(&wgpu::BufferDescriptor {
                label: Some("voxcast probe"),
                size: wgpu::COPY_BUFFER_ALIGNMENT,
                usage: wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            }),
            compiles_synchronously: world.resource::<CompilesSynchronously>().0,
            renderer: Renderer::new(device.wgpu_device()),
            resident: GpuGridResident::new(device.wgpu_device()),
            mirror: default(),
            accepted: default(),
            refused: default(),
            device,
        }
    }
}

impl GpuScene {
    /// Bevy goes on extracting while it replaces a lost device, and wgpu panics if a buffer is filled on one.
    pub fn device_is_alive(&self) -> bool {
        let size = wgpu::BufferSize::new(self.probe.size()).expect("the probe is not empty");
        self.queue.write_buffer_with(&self.probe, 0, size).is_some()
    }

    /// Whether to render this frame now. If not, the library's shaders for it are compiling in the background.
    pub fn is_ready(&self, view: &View, frame: &Frame) -> bool {
        self.compiles_synchronously || self.renderer.warm_up(&self.resident, view, frame)
    }

    fn follow(&mut self, entities: &Query<Shown>, models: &Assets<VoxelModel>) {
        let (mut wanted, others) = (FxHashSet::default(), self.accepted.len());
        self.mirror.follow(entities.iter(), models, |id| {
            let Some(refusal) = self.refused.get(&id) else { return true };
            wanted.insert(id);
            !models.get(id).is_some_and(|model| refusal.stands(model, others))
        });
        self.refused.retain(|id, _| wanted.contains(id));
    }

    fn upload(&mut self, models: &Assets<VoxelModel>, palette: &VoxelPalette) -> Result<u64, UploadError> {
        let mut encoder = self.device.create_command_encoder(&default());
        let stats = self
            .mirror
            .with_voxels(models, palette, |scene| self.resident.update_from(&self.queue, &mut encoder, scene))?;
        // The last frame is submitted and the next is not begun, so this lands between them.
        self.queue.submit([encoder.finish()]);
        self.accepted.clear();
        self.accepted.extend(self.mirror.models().filter_map(|id| Some((id, models.get(id)?.revision()))));
        self.refused.retain(|id, _| !self.accepted.contains_key(id));
        Ok(stats.bytes)
    }

    /// The model to leave out: the largest of those that have changed since the scene last fitted.
    fn largest_changed_model<'a>(&self, models: &'a Assets<VoxelModel>) -> Option<(ModelId, &'a VoxelModel)> {
        let size = |grid: &Grid| grid.cpu_bytes() + grid.window().map_or(0, |window| 4 * window.chunks().volume());
        let shown = self.mirror.models().filter_map(|id| Some((id, models.get(id)?)));
        shown.max_by_key(|(id, model)| (self.accepted.get(id) != Some(&model.revision()), size(model)))
    }
}

pub(super) fn extract_scene(mut main_world: ResMut<MainWorld>, mut gpu: ResMut<GpuScene>, views: Res<Views>) -> Result {
    if gpu.device_is_alive() {
        main_world
            .run_system_cached_with(synchronize, (&mut *gpu, views.is_compiling()))
            .map_err(|error| error.to_string())?;
    }
    Ok(())
}

fn synchronize(
    (InMut(gpu), In(is_compiling)): (InMut<GpuScene>, In<bool>),
    entities: Query<Shown>,
    mut streams: Query<(&VoxelObject, &mut VoxelStream)>,
    models: Res<Assets<VoxelModel>>,
    palette: Res<VoxelPalette>,
    mut stats: ResMut<VoxelStats>,
    server: Res<AssetServer>,
) {
    let models = &*models;
    let uploaded_bytes = loop {
        gpu.follow(&entities, models);
        let error = match gpu.upload(models, &palette) {
            Ok(bytes) => break bytes,
            Err(error) => error,
        };
        let Some((id, model)) = gpu.largest_changed_model(models) else {
            error_once!("voxels cannot be drawn: {error}");
            break 0;
        };
        if let Some((_, mut stream)) = streams.iter_mut().find(|(object, _)| object.id() == id)
            && stream.give_way()
        {
            break 0;
        }
        gpu.accepted.remove(&id);
        let refusal =
            Refusal { revision: model.revision(), chunk_count: model.chunk_count(), others: gpu.accepted.len() };
        if gpu.refused.insert(id, refusal).is_none() {
            let name = server.get_path(id).map_or_else(|| "a voxel model".to_owned(), |path| path.to_string());
            error!("{name} is not drawn: {error}");
        }
    };
    stats.set_if_neq(VoxelStats { gpu_bytes: gpu.resident.gpu_bytes(), uploaded_bytes, is_compiling });
}
