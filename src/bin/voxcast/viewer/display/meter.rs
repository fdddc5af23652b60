//! Measuring frames.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver};
use std::time::Instant;

use voxcast::render::GpuTimer;
use voxcast::{Gpu, wgpu};

use super::pacing::Workload;

pub const FRAMES_KEPT: usize = 90;
/// The pass that draws the picture and the panels into the window.
pub const PANELS_PASS: &str = "panels";
pub const SMOOTHING_PASS: &str = "smooth edges";

/// What a frame traced.
#[derive(Clone, Copy)]
pub struct Work {
    pub workload: Workload,
    pub camera_rays: f64,
    /// Some drivers compile a shader as it first runs.
    pub is_first_use: bool,
}

pub struct Measurement {
    pub work: Work,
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

/// Times one frame at a time, so that each result is known to belong to its [`Work`].
pub struct Meter {
    timer: Option<GpuTimer>,
    underway: Option<(Work, Receiver<f64>)>,
    pub frames: VecDeque<Measurement>,
    /// The main thread's time on the last frame, without its waits for the display.
    pub cpu_ms: f64,
    pub last_upload_bytes: u64,
    pub uploaded_bytes: u64,
}

impl Meter {
    pub fn new(gpu: &Gpu) -> Self {
        let timer = GpuTimer::new(&gpu.device, &gpu.queue);
        Self { timer, underway: None, frames: VecDeque::new(), cpu_ms: 0.0, last_upload_bytes: 0, uploaded_bytes: 0 }
    }

    pub fn note_upload(&mut self, bytes: u64) {
        if bytes > 0 {
            (self.last_upload_bytes, self.uploaded_bytes) = (bytes, self.uploaded_bytes + bytes);
        }
    }

    pub fn is_waiting(&self) -> bool {
        self.underway.is_some()
    }

    /// The timer for this frame's passes, unless an earlier frame is still being timed.
    pub fn timer(&mut self) -> Option<&mut GpuTimer> {
        self.timer.as_mut().filter(|_| self.underway.is_none())
    }

    /// Call it last, just before the encoder is submitted.
    pub fn end_frame(&mut self, encoder: &mut wgpu::CommandEncoder, work: Work) {
        if let Some(timer) = self.timer() {
            timer.resolve(encoder);
        }
        if self.underway.is_none() {
            let (submitted, (sender, done)) = (Instant::now(), mpsc::channel());
            encoder.on_submitted_work_done(move || _ = sender.send(submitted.elapsed().as_secs_f64() * 1e3));
            self.underway = Some((work, done));
        }
    }

    /// The frame that has finished since the last call, if one has. The device must have been polled.
    pub fn collect(&mut self) -> Option<&Measurement> {
        let (work, wall_ms) = self.underway.as_ref().and_then(|(work, done)| Some((*work, done.try_recv().ok()?)))?;
        self.underway = None;
        let times = self.timer.as_mut().and_then(GpuTimer::take);
        if work.is_first_use {
            return None;
        }
        let mut passes = if times.is_none() { vec![("whole frame", wall_ms)] } else { Vec::new() };
        for time in times.iter().flatten() {
            match passes.iter_mut().find(|(name, _)| *name == time.label) {
                Some((_, ms)) => *ms += time.end_ms - time.start_ms,
                None => passes.push((time.label, time.end_ms - time.start_ms)),
            }
        }
        if self.frames.len() == FRAMES_KEPT {
            self.frames.pop_front();
        }
        self.frames.push_back(Measurement { work, passes, is_by_wall_clock: times.is_none() });
        self.frames.back()
    }
}
