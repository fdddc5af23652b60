//! Measuring frames.

use std::sync::mpsc::{self, Receiver};

use voxcast::render::GpuTimer;
use voxcast::{Gpu, wgpu};
use web_time::Instant;

use super::pacing::Workload;
use crate::viewer::panels::readings::{FRAMES_KEPT, Measurement, PANELS_PASS, Statistics};

/// At times lavapipe stamps a long compute pass as taking no time. No real pass on a CPU is this quick.
const SHORTEST_SOFTWARE_PASS_MS: f64 = 0.1;

/// What a frame traced.
#[derive(Clone, Copy)]
pub struct Work {
    pub workload: Workload,
    pub camera_rays: f64,
    /// Some drivers compile a shader as it first runs.
    pub is_first_use: bool,
}

fn measure(
    work: Work,
    timed: impl Iterator<Item = (&'static str, f64)>,
    wall_ms: f64,
    shortest_pass_ms: f64,
) -> Measurement {
    let mut passes = Vec::new();
    for (label, ms) in timed {
        match passes.iter_mut().find(|(name, _)| *name == label) {
            Some((_, total)) => *total += ms,
            None => passes.push((label, ms)),
        }
    }
    let is_by_wall_clock = passes.is_empty() || passes.iter().any(|&(_, ms)| ms < shortest_pass_ms);
    if is_by_wall_clock {
        passes.retain(|&(name, ms)| name == PANELS_PASS && ms < wall_ms);
        let panels_ms: f64 = passes.iter().map(|(_, ms)| ms).sum();
        passes.insert(0, ("tracing and waiting", wall_ms - panels_ms));
    }
    Measurement { camera_rays: work.camera_rays, passes, is_by_wall_clock }
}

/// Times one frame at a time, so that each result is known to belong to its [`Work`].
pub struct Meter {
    timer: Option<GpuTimer>,
    shortest_pass_ms: f64,
    underway: Option<(Work, Receiver<f64>)>,
    pub statistics: Statistics,
}

impl Meter {
    pub fn new(gpu: &Gpu, is_software: bool) -> Self {
        Self {
            timer: GpuTimer::new(&gpu.device, &gpu.queue),
            shortest_pass_ms: if is_software { SHORTEST_SOFTWARE_PASS_MS } else { 0.0 },
            underway: None,
            statistics: Statistics::default(),
        }
    }

    pub fn note_upload(&mut self, bytes: u64) {
        if bytes > 0 {
            self.statistics.last_upload_bytes = bytes;
            self.statistics.uploaded_bytes += bytes;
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
    pub fn collect(&mut self) -> Option<(Work, &Measurement)> {
        let (work, wall_ms) = self.underway.as_ref().and_then(|(work, done)| Some((*work, done.try_recv().ok()?)))?;
        self.underway = None;
        let times = self.timer.as_mut().and_then(GpuTimer::take);
        if work.is_first_use {
            return None;
        }
        let frames = &mut self.statistics.frames;
        if frames.len() == FRAMES_KEPT {
            frames.pop_front();
        }
        frames.push_back(measure(
            work,
            times.into_iter().flatten().map(|it| (it.label, it.end_ms - it.start_ms)),
            wall_ms,
            self.shortest_pass_ms,
        ));
        Some((work, frames.back()?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn missing_and_impossible_timestamps_give_way_to_the_wall_clock() {
        let work = Work { workload: Default::default(), camera_rays: 1e5, is_first_use: false };
        let measure = |passes: &[(&'static str, f64)]| {
            let frame = super::measure(work, passes.iter().copied(), 100.0, SHORTEST_SOFTWARE_PASS_MS);
            (frame.tracing_ms(), frame.is_by_wall_clock)
        };
        assert_eq!(measure(&[("lit", 20.0), ("lit", 30.0), (PANELS_PASS, 25.0)]), (50.0, false));
        assert_eq!(measure(&[("lit", 0.01), (PANELS_PASS, 25.0)]), (75.0, true));
        assert_eq!(measure(&[]), (100.0, true));
    }
}
