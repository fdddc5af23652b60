//! Endless worlds.

use std::ops::{Deref, DerefMut};

use bevy::prelude::*;
use bevy::render::renderer::RenderDevice;

use super::changes::Reporter;
use super::placement::Placement;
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
    /// The entity that the loaded chunks follow, usually the camera. While no viewer exists they stay as they are.
    pub viewer: Entity,
    /// More entities to keep the world loaded round, such as a server's players. Only the first viewer's part is drawn.
    pub other_viewers: Vec<Entity>,
}

impl VoxelStream {
    /// The source of `streamer` must take its blocks from the [`VoxelPalette`].
    pub fn new(streamer: Streamer, viewer: Entity) -> Self {
        Self { driver: Driver::new(streamer), viewer, other_viewers: Vec::new() }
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
    mut reporter: Reporter,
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
        let Some(model) = models.get_mut_untracked(object.id()) else { continue };
        let place = Placement::from(transform).object();
        let present = viewers.iter_many(std::iter::once(&stream.viewer).chain(&stream.other_viewers));
        let eyes: Vec<_> = present.map(|viewer| place.to_grid(viewer.translation().as_dvec3())).collect();
        reporter.report_edits(object.id(), model);
        stream.update_around(model, &eyes);
        reporter.report_streaming(object.id(), model);
    }
}

/// So that erasing and painting work even before the stream's first update.
pub(super) fn attach(
    inserted: On<Insert, VoxelStream>,
    mut streams: Query<(&mut VoxelStream, &VoxelObject)>,
    models: Option<ResMut<Assets<VoxelModel>>>,
) {
    if let Ok((mut stream, object)) = streams.get_mut(inserted.entity)
        && let Some(model) = models.and_then(|models| models.into_inner().get_mut_untracked(object.id()))
        && model.is_empty()
    {
        stream.attach(model);
    }
}
