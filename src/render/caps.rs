//! Warns, once for each renderer, when a limit in a shader has changed the picture.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use wgpu::{Buffer, CommandEncoder, Device};

use super::readback::readback_buffer;
use crate::gpu::blank_buffer;

// These have twins in `shaders/caps.wesl`.
pub(super) const MAX_SURFACES: u32 = 128;
pub(super) const TOO_MANY_SURFACES: u32 = 1;
pub(super) const LOOPS_CUT_SHORT: u32 = 2;

/// A view's word is read in its first frame, and then this often.
const FRAMES_BETWEEN_READS: u32 = 64;

/// Where a view's passes set a bit for each cap that they reach.
pub(super) struct CapsWord {
    pub buffer: Buffer,
    frames: u32,
}

impl CapsWord {
    pub fn new(device: &Device) -> Self {
        Self { buffer: blank_buffer(device, "caps", 4), frames: 0 }
    }

    /// Counts a frame, and tells whether the word is due to be read.
    pub fn count_frame(&mut self) -> bool {
        self.frames = (self.frames + 1) % FRAMES_BETWEEN_READS;
        self.frames == 1
    }
}

/// The caps that have been warned of.
#[derive(Default)]
pub(super) struct CapWarnings(Arc<AtomicU32>);

impl CapWarnings {
    /// Records a read of the word. The warnings are logged once the encoder has run and the device has been polled.
    pub fn read(&self, device: &Device, encoder: &mut CommandEncoder, word: &CapsWord) {
        let readback = readback_buffer(device, word.buffer.size());
        encoder.copy_buffer_to_buffer(&word.buffer, 0, &readback, 0, None);
        let (buffer, told) = (readback.clone(), self.0.clone());
        encoder.map_buffer_on_submit(&readback, wgpu::MapMode::Read, .., move |mapped| {
            let reached: u32 = mapped.map_or(0, |()| bytemuck::pod_read_unaligned(&buffer.get_mapped_range(..)));
            warn(reached & !told.fetch_or(reached, Ordering::Relaxed));
        });
    }
}

fn warn(caps: u32) {
    if caps & TOO_MANY_SURFACES != 0 {
        log::warn!("some rays cross more than {MAX_SURFACES} translucent surfaces, and show nothing beyond those");
    }
    if caps & LOOPS_CUT_SHORT != 0 {
        log::warn!(
            "the software driver lavapipe ends a shader's loops after 65,535 turns in all, and some rays need more, so \
             voxels or light are missing from the picture; use a GPU, or fewer lights"
        );
    }
}
