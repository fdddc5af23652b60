//! What passes report: the limits that have changed the picture, and the glowing bricks that light something.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use wgpu::{Buffer, CommandEncoder, Device};

use super::readback::readback_buffer;
use crate::gpu::blank_buffer;

// These have twins in `shaders/feedback.wesl`.
pub(super) const MAX_SURFACES: u32 = 128;
pub(super) const TOO_MANY_SURFACES: u32 = 1;
pub(super) const LOOPS_CUT_SHORT: u32 = 2;

/// `SIGHTING_SLOTS` in `shaders/emitters/emitter.wesl`.
pub(super) const SIGHTING_SLOTS: u32 = 1 << 18;
const CAPS_BYTES: u64 = 4;

/// A view's caps are read in its first frame, and then this often.
const FRAMES_BETWEEN_READS: u32 = 64;

/// `Feedback` in `shaders/feedback.wesl`.
pub(super) struct Feedback {
    pub buffer: Buffer,
    frames: u32,
}

impl Feedback {
    pub fn new(device: &Device) -> Self {
        Self { buffer: blank_buffer(device, "feedback", 2 * CAPS_BYTES), frames: 0 }
    }

    /// Records the clearing of all sightings. There is no room for any before the first call.
    pub fn forget_sightings(&mut self, device: &Device, encoder: &mut CommandEncoder) {
        let bytes = CAPS_BYTES + 8 * u64::from(SIGHTING_SLOTS);
        if self.buffer.size() == bytes {
            encoder.clear_buffer(&self.buffer, CAPS_BYTES, None);
        } else {
            self.buffer = blank_buffer(device, "feedback", bytes);
        }
    }

    /// Counts a frame, and tells whether the caps are due to be read.
    pub fn count_frame(&mut self) -> bool {
        self.frames = (self.frames + 1) % FRAMES_BETWEEN_READS;
        self.frames == 1
    }
}

/// The caps that have been warned of.
#[derive(Default)]
pub(super) struct CapWarnings(Arc<AtomicU32>);

impl CapWarnings {
    /// Records a read of the caps. The warnings are logged once the encoder has run and the device has been polled.
    pub fn read(&self, device: &Device, encoder: &mut CommandEncoder, feedback: &Feedback) {
        let readback = readback_buffer(device, CAPS_BYTES);
        encoder.copy_buffer_to_buffer(&feedback.buffer, 0, &readback, 0, CAPS_BYTES);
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
