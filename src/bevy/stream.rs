//! Endless worlds.

use bevy::prelude::*;
use bevy::render::renderer::RenderDevice;

use super::model::placement;
use super::{VoxelModel, VoxelObject, VoxelPalette};
use crate::formats::vxc;
use crate::stream::Streamer;

/// Keeps the chunks round a viewer loaded in the model of this entity's [`VoxelObject`].
///
/// Give it a model of its own, which starts empty. Edit that as any other: edits outlast eviction.
#[derive(Component, Debug, Deref, DerefMut)]
pub struct VoxelStream {
    #[deref]
    streamer: Streamer,
    /// The entity that the loaded chunks follow, usually the camera. While it does not exist they stay as they are.
    pub viewer: Entity,
    /// The limit that the streamer has been told of.
    device_limit: Option<u64>,
    /// What the stream held when the device last refused it.
    refused_bytes: u64,
}

impl VoxelStream {
    /// The source of `streamer` must take its blocks from the [`VoxelPalette`].
    pub fn new(streamer: Streamer, viewer: Entity) -> Self {
        Self { streamer, viewer, device_limit: None, refused_bytes: 0 }
    }

    /// The edits as a world to [save](vxc::World::save), perhaps on another thread. `model` is the streamed one.
    pub fn snapshot(&self, model: &mut VoxelModel, palette: &VoxelPalette) -> vxc::World {
        model.in_scene(palette.palette.clone(), |scene, grid| self.streamer.snapshot(scene, grid))
    }

    /// Answers a refusal by the device. Eviction takes some frames, so it shrinks again only when that has ended.
    pub(super) fn give_way(&mut self) {
        let bytes = self.status().bytes;
        if bytes >= std::mem::replace(&mut self.refused_bytes, bytes) {
            self.shrink();
        }
    }
}

pub(super) fn follow_viewers(
    mut streams: Query<(&mut VoxelStream, &VoxelObject, &GlobalTransform)>,
    viewers: Query<&GlobalTransform>,
    mut models: ResMut<Assets<VoxelModel>>,
    device: Option<Res<RenderDevice>>,
) {
    let device_limit = device.map(|device| device.limits().max_storage_buffer_binding_size);
    for (mut stream, object, transform) in &mut streams {
        if let Some(limit) = device_limit.filter(|&limit| stream.device_limit.replace(limit) != Some(limit)) {
            let settings = stream.settings().device_limit(limit);
            stream.set_settings(settings);
        }
        if let (Ok(viewer), Some(model)) = (viewers.get(stream.viewer), models.get_mut_untracked(object.id())) {
            stream.update(model, placement(transform).to_grid(viewer.translation().as_dvec3()));
        }
    }
}
