//! The scene's small tables in one buffer, so that passes have bindings to spare: the materials, then the objects.

use wgpu::{Buffer, CommandEncoder, Device};

use super::pools::blank_buffer;
use super::staging::Staging;
use crate::stamp::Stamp;

/// `Block` in `shaders/trace/tables.wesl`: a material, an element of a shape, a placement, a grid or a node.
pub(super) type Block = [u32; 16];

pub(crate) struct Tables {
    pub buffer: Buffer,
    /// Where the objects' section starts, in bytes.
    objects_start: u64,
    /// Changes whenever that section does.
    pub objects_stamp: Stamp,
}

impl Tables {
    /// Blank tables whose sections have these sizes in bytes.
    pub(super) fn new(device: &Device, materials: u64, objects: u64) -> Self {
        let buffer = blank_buffer(device, "tables", materials + objects);
        Self { buffer, objects_start: materials, objects_stamp: Stamp::default() }
    }

    pub(super) fn has_sizes(&self, materials: u64, objects: u64) -> bool {
        self.objects_start == materials && self.objects_bytes() == objects
    }

    /// The first block of the objects' section.
    pub fn objects_base(&self) -> u32 {
        (self.objects_start / size_of::<Block>() as u64) as u32
    }

    pub fn objects_bytes(&self) -> u64 {
        self.buffer.size() - self.objects_start
    }

    /// Records a copy of the objects' section to the start of another buffer.
    pub fn copy_objects(&self, encoder: &mut CommandEncoder, destination: &Buffer) {
        encoder.copy_buffer_to_buffer(&self.buffer, self.objects_start, destination, 0, self.objects_bytes());
    }

    /// Returns the number of bytes.
    pub(super) fn write_materials(&self, encoder: &mut CommandEncoder, staging: &Staging, bytes: &[u8]) -> u64 {
        staging.write(encoder, bytes, &self.buffer, 0);
        bytes.len() as u64
    }

    /// Returns the number of bytes.
    pub(super) fn write_objects(&mut self, encoder: &mut CommandEncoder, staging: &Staging, bytes: &[u8]) -> u64 {
        staging.write(encoder, bytes, &self.buffer, self.objects_start);
        self.objects_stamp = Stamp::default();
        bytes.len() as u64
    }
}
