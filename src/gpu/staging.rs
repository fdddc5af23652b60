//! Mapped buffers that carry bytes to the device, and come back for reuse.

use std::sync::{Arc, Mutex};

use wgpu::{Buffer, BufferUsages, CommandEncoder, Device};

use crate::locks::lock;

/// Buffers up to this size are kept, and at most this many of them.
const KEPT_BYTES: u64 = 4 << 20;
const KEPT_BUFFERS: usize = 6;
const LEAST_BYTES: u64 = 64 << 10;

/// Unlike wgpu's staging belt it needs no call after the submission, which is the host's to make.
pub(super) struct Staging {
    device: Device,
    idle: Arc<Mutex<Vec<Buffer>>>,
}

impl Staging {
    pub fn new(device: &Device) -> Self {
        Self { device: device.clone(), idle: Arc::default() }
    }

    /// Records the writing of `bytes` to a buffer.
    pub fn write(&self, encoder: &mut CommandEncoder, bytes: &[u8], destination: &Buffer, offset: u64) {
        let staged = self.stage(encoder, bytes);
        encoder.copy_buffer_to_buffer(&staged, 0, destination, offset, bytes.len() as u64);
    }

    /// A buffer that starts with `bytes`, for `encoder` to copy from.
    pub fn stage(&self, encoder: &mut CommandEncoder, bytes: &[u8]) -> Buffer {
        let length = bytes.len() as u64;
        let size = if length <= KEPT_BYTES { length.next_power_of_two().max(LEAST_BYTES) } else { length };
        let reused = {
            let mut idle = lock(&self.idle);
            let fitting = (0..idle.len()).filter(|&index| idle[index].size() >= size);
            fitting.min_by_key(|&index| idle[index].size()).map(|index| idle.remove(index))
        };
        let buffer = reused.unwrap_or_else(|| {
            let usage = BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC;
            self.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("staging"),
                size,
                usage,
                mapped_at_creation: true,
            })
        });
        buffer.get_mapped_range_mut(..length).copy_from_slice(bytes);
        buffer.unmap();
        if size <= KEPT_BYTES {
            let (idle, returned) = (self.idle.clone(), buffer.clone());
            encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Write, .., move |mapped| {
                let mut idle = lock(&idle);
                idle.extend(mapped.ok().map(|()| returned));
                let surplus = idle.len().saturating_sub(KEPT_BUFFERS);
                idle.drain(..surplus);
            });
        }
        buffer
    }
}
