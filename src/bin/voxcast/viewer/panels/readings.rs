//! What the panels are told of the device and its picture.

use std::collections::VecDeque;

use egui::{PaintCallback, Rect, TextureId};
use voxcast::glam::UVec2;

pub const FRAMES_KEPT: usize = 90;
/// The pass that draws the picture and the panels into the window.
pub const PANELS_PASS: &str = "panels";

pub struct Readings<'a> {
    pub adapter_name: &'a str,
    pub picture: Option<TextureId>,
    /// Makes the shape that draws chunk borders and the ground grid over the picture.
    pub guides: fn(Rect) -> PaintCallback,
    pub refinement: Option<Refinement>,
    pub is_compiling: bool,
    pub scene_bytes: u64,
    pub statistics: &'a Statistics,
}

/// How far the picture has come.
#[derive(Clone, Copy)]
pub struct Refinement {
    pub size: UVec2,
    pub samples: u32,
    pub wanted_samples: u32,
}

#[derive(Default)]
pub struct Statistics {
    /// Oldest first, and at most [`FRAMES_KEPT`].
    pub frames: VecDeque<Measurement>,
    /// The main thread's time on the last frame, without its waits for the display.
    pub cpu_ms: f64,
    pub last_upload_bytes: u64,
    pub uploaded_bytes: u64,
}

/// The GPU's time on one frame.
pub struct Measurement {
    pub camera_rays: f64,
    /// Each pass's name and milliseconds.
    pub passes: Vec<(&'static str, f64)>,
    /// Without sound timestamps there is only the time from submitting until the GPU was seen to be done.
    pub is_by_wall_clock: bool,
}

impl Measurement {
    pub fn tracing_ms(&self) -> f64 {
        self.passes.iter().filter(|(name, _)| *name != PANELS_PASS).map(|(_, ms)| ms).sum::<f64>().max(1e-4)
    }
}
