//! What a view remembers of its last frame, in order to find where each surface was then.

use wgpu::{Buffer, CommandEncoder, Device};

use super::PixelRays;
use crate::gpu::{SceneBindings, blank_buffer};
use crate::stamp::Stamp;

pub(super) struct LastFrame {
    pub rays: PixelRays,
    /// A copy of the objects' section of the tables. Copying it on the device costs the frame's thread nothing.
    pub objects: Buffer,
    object_count: u32,
    objects_stamp: Stamp,
}

impl LastFrame {
    /// Remembers the frame that has just been recorded. It reuses what it can of the one `before`.
    pub fn new(
        device: &Device,
        encoder: &mut CommandEncoder,
        before: Option<Self>,
        rays: PixelRays,
        scene: &SceneBindings,
    ) -> Self {
        let tables = scene.tables;
        let objects = match before {
            Some(before) if before.objects_stamp == tables.objects_stamp => return Self { rays, ..before },
            Some(before) if before.objects.size() == tables.objects_bytes() => before.objects,
            _ => blank_buffer(device, "earlier objects", tables.objects_bytes()),
        };
        tables.copy_objects(encoder, &objects);
        Self { rays, objects, object_count: scene.object_count, objects_stamp: tables.objects_stamp }
    }

    /// Objects with a number below this may have moved since.
    pub fn movable_objects(&self, scene: &SceneBindings) -> u32 {
        if self.objects_stamp == scene.tables.objects_stamp { 0 } else { self.object_count }
    }
}
