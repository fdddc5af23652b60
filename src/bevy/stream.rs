//! Endless worlds.

use std::ops::{Deref, DerefMut};

use bevy::prelude::*;
use bevy::render::renderer::RenderDevice;

use super::model::placement;
use super::{VoxelModel, VoxelObject, VoxelPalette};
use crate::formats::vxc;
use crate::open::Driver;
use crate::stream::Streamer;

/// Keeps the chunks round a viewer loaded in the model of this entity's [`VoxelObject`].
///
/// A [horizon](crate::stream::Settings::horizon) in the streamer's settings draws coarser voxels beyond them.
///
/// Give it a model of its own, which starts empty. Edit that as any other: edits outlast eviction.
#[derive(Component, Debug)]
pub struct VoxelStream {
    driver: Driver,
    /// The entity that the loaded chunks follow, usually the camera. While it does not exist they stay as they are.
    pub viewer: Entity,
}

impl VoxelStream {
    /// The source of `streamer` must take its blocks from the [`VoxelPalette`].
    pub fn new(streamer: Streamer, viewer: Entity) -> Self {
        Self { driver: Driver::new(streamer), viewer }
    }

    /// The edits as a world to [save](vxc::World::save), perhaps on another thread. `model` is the streamed one.
    ///
    /// [`PlacedVoxels::snapshot`](super::PlacedVoxels::snapshot) saves other voxel objects too.
    pub fn snapshot(&self, model: &mut VoxelModel, palette: &VoxelPalette) -> vxc::World {
        model.in_scene(palette.palette.clone(), |scene, grid| self.driver.snapshot(scene, grid))
    }

    /// Answers a refusal by the device, and tells whether a later frame may fit.
    pub(super) fn give_way(&mut self) -> bool {
        self.driver.give_way()
    }
}

impl Deref for VoxelStream {
    type Target = Streamer;

    fn deref(&self) -> &Streamer {
        &self.driver
    }
}

impl DerefMut for VoxelStream {
    fn deref_mut(&mut self) -> &mut Streamer {
        &mut self.driver
    }
}

pub(super) fn follow_viewers(
    mut streams: Query<(&mut VoxelStream, &VoxelObject, &GlobalTransform)>,
    viewers: Query<&GlobalTransform>,
    mut models: ResMut<Assets<VoxelModel>>,
    mut palette: ResMut<VoxelPalette>,
    device: Option<Res<RenderDevice>>,
) {
    let limits = device.map(|device| device.limits());
    for (mut stream, object, transform) in &mut streams {
        // These follow the last frame's upload, so a view that is still being refused says nothing yet.
        for warning in stream.driver.take_warnings() {
            warn!("{warning}");
        }
        if let Some(limits) = &limits {
            stream.driver.fit_device(limits);
        }
        let revision = palette.revision();
        stream.follow_palette(palette.bypass_change_detection());
        if palette.revision() != revision {
            palette.set_changed();
        }
        if let (Ok(viewer), Some(model)) = (viewers.get(stream.viewer), models.get_mut_untracked(object.id())) {
            stream.update(model, placement(transform).to_grid(viewer.translation().as_dvec3()));
        }
    }
}
