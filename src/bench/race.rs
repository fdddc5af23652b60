//! Times several pieces of GPU work against one another.

use std::collections::VecDeque;

use web_time::Instant;

use super::marker::Marker;
use crate::render::{Gpu, RenderError};

/// A card that has been idle, as while a scene loads, runs at a sixth of its clock. It speeds up after 0.3 s of full load.
const WARM_UP_MS: f64 = 600.0;
const WARM_UP_ROUNDS: usize = 4;
const BATCH_MS: f64 = 20.0;
const MAX_BATCH_FRAMES: f64 = 200.0;

/// Records one frame of some work.
pub type Contender<'a> = Box<dyn FnMut(&mut wgpu::CommandEncoder) -> Result<(), RenderError> + 'a>;

/// What a time was measured with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[non_exhaustive]
pub enum Timer {
    /// The GPU's own clock.
    #[serde(rename = "gpu timestamps")]
    Timestamps,
    /// The CPU's clock from submission until the GPU is done, on a software driver, or where timestamps are missing or faulty.
    #[serde(rename = "wall time")]
    Wall,
}

/// The time of one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Timing {
    /// The median over all batches.
    pub median_ms: f64,
    /// The slowest batch less the fastest, as a share of the median.
    pub spread: f64,
    /// What it was measured with.
    pub timer: Timer,
}

/// Times each contender in batches of back-to-back frames. They take turns, so a drifting clock favours none.
pub fn race(gpu: &Gpu, contenders: &mut [Contender]) -> Result<Vec<Timing>, RenderError> {
    // A software driver writes timestamps whenever it next flushes, which is not between the frames.
    let is_hardware = gpu.adapter.get_info().device_type != wgpu::DeviceType::Cpu;
    let marker = || Marker::new(&gpu.device, &gpu.queue).filter(|_| is_hardware);
    let mut track = Track { gpu, contenders, markers: marker().zip(marker()).map(Into::into), has_fault: false };
    let warm_up_ms = if is_hardware { WARM_UP_MS } else { 0.0 };
    let timings = track.race(warm_up_ms)?;
    if !track.has_fault {
        return Ok(timings);
    }
    track.markers = None;
    track.race(warm_up_ms)
}

/// Some frames of one contender.
#[derive(Clone, Copy)]
struct Batch {
    contender: usize,
    frames: u32,
}

struct Track<'a, 'b> {
    gpu: &'a Gpu,
    contenders: &'a mut [Contender<'b>],
    /// One for the batch that runs and one for the next. Without them, batches are timed by the wall clock.
    markers: Option<[Marker; 2]>,
    /// Whether a timestamp has been missing or impossible.
    has_fault: bool,
}

impl Track<'_, '_> {
    fn race(&mut self, warm_up_ms: f64) -> Result<Vec<Timing>, RenderError> {
        let round_for = |frame_ms: &[f64]| -> Vec<_> {
            let frames = frame_ms.iter().map(|ms| (BATCH_MS / ms).clamp(1.0, MAX_BATCH_FRAMES) as u32);
            frames.enumerate().map(|(contender, frames)| Batch { contender, frames }).collect()
        };
        // The first frames compile shaders.
        let single_frames = round_for(&vec![BATCH_MS; self.contenders.len()]);
        self.time(&single_frames)?;
        let mut frame_ms = self.time(&single_frames)?;
        let started = Instant::now();
        while 1e3 * started.elapsed().as_secs_f64() < warm_up_ms && !frame_ms.is_empty() {
            let times = self.time(&round_for(&frame_ms).repeat(WARM_UP_ROUNDS))?;
            frame_ms = times[times.len() - frame_ms.len()..].to_vec();
        }

        let rounds_of = |batch: &Batch| if frame_ms[batch.contender] > 10.0 * BATCH_MS { 3 } else { 9 };
        let batches_in = |round| round_for(&frame_ms).into_iter().filter(move |batch| round < rounds_of(batch));
        let batches: Vec<_> = (0..9).flat_map(batches_in).collect();
        let mut times = vec![Vec::new(); frame_ms.len()];
        batches.iter().zip(self.time(&batches)?).for_each(|(batch, ms)| times[batch.contender].push(ms));
        let timer = if self.markers.is_some() { Timer::Timestamps } else { Timer::Wall };
        let timing = |mut times: Vec<f64>| {
            times.sort_by(f64::total_cmp);
            let median_ms = times[times.len() / 2];
            Timing { median_ms, spread: (times[times.len() - 1] - times[0]) / median_ms, timer }
        };
        Ok(times.into_iter().map(timing).collect())
    }

    /// The time of a frame in each batch. With timestamps a batch is recorded while the last one runs, since a card that
    /// waits for the CPU lowers its clock.
    fn time(&mut self, batches: &[Batch]) -> Result<Vec<f64>, RenderError> {
        let (mut times, mut running) = (Vec::new(), VecDeque::new());
        for (turn, &batch) in batches.iter().enumerate() {
            let commands = self.record(batch, turn)?;
            running.push_back((Instant::now(), self.gpu.queue.submit([commands]), turn));
            let left_running = usize::from(self.markers.is_some() && turn + 1 < batches.len());
            for (started, submission, turn) in running.drain(..running.len() - left_running) {
                self.gpu.wait(submission)?;
                let ms = self.measured_ms(turn, 1e3 * started.elapsed().as_secs_f64());
                times.push(ms / f64::from(batches[turn].frames));
            }
        }
        Ok(times)
    }

    fn record(&mut self, batch: Batch, turn: usize) -> Result<wgpu::CommandBuffer, RenderError> {
        let (mut encoder, mut marker) = (self.gpu.encoder(), self.markers.as_mut().map(|both| &mut both[turn % 2]));
        if let Some(marker) = &mut marker {
            marker.mark(&mut encoder);
        }
        (0..batch.frames).try_for_each(|_| self.contenders[batch.contender](&mut encoder))?;
        if let Some(marker) = marker {
            marker.mark(&mut encoder);
            marker.timer.resolve(&mut encoder);
        }
        Ok(encoder.finish())
    }

    fn measured_ms(&mut self, turn: usize, wall_ms: f64) -> f64 {
        let Some(markers) = &mut self.markers else { return wall_ms };
        let marks = markers[turn % 2].timer.take();
        let gpu_ms = marks.map(|marks| marks[1].end_ms - marks[0].end_ms).filter(|&ms| ms > 0.0 && ms <= wall_ms);
        self.has_fault |= gpu_ms.is_none();
        gpu_ms.unwrap_or(wall_ms)
    }
}
