//! Times several pieces of GPU work against one another.

use std::time::Duration;

use web_time::Instant;

use super::marker::Marker;
use crate::render::{Gpu, RenderError};

/// A card that has been idle runs slowly at first.
const WARM_UP: Duration = Duration::from_millis(200);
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
    let mut marker = Marker::new(&gpu.device, &gpu.queue).filter(|_| is_hardware);
    let mut time = |contender: &mut Contender, frames| time_batch(gpu, marker.as_mut(), contender, frames);
    let mut plans = Vec::new();
    for contender in contenders.iter_mut() {
        // The first frame compiles shaders.
        time(contender, 1)?;
        let (started, mut frames, mut frame_ms) = (Instant::now(), 1, 0.0);
        while started.elapsed() < WARM_UP {
            let batch = time(contender, frames)?;
            frame_ms = batch.gpu_ms.unwrap_or(batch.wall_ms);
            frames = (BATCH_MS / frame_ms).clamp(1.0, MAX_BATCH_FRAMES) as u32;
        }
        plans.push((frames, if frame_ms > 10.0 * BATCH_MS { 3 } else { 9 }));
    }
    let mut batches = vec![Vec::new(); contenders.len()];
    for round in 0..9 {
        for ((contender, &(frames, rounds)), batches) in contenders.iter_mut().zip(&plans).zip(&mut batches) {
            if round < rounds {
                batches.push(time(contender, frames)?);
            }
        }
    }
    let trusts_gpu = batches.iter().flatten().all(|batch| batch.gpu_ms.is_some());
    let timing = |batches: &Vec<Batch>| {
        let mut times: Vec<_> =
            batches.iter().map(|batch| batch.gpu_ms.filter(|_| trusts_gpu).unwrap_or(batch.wall_ms)).collect();
        times.sort_by(f64::total_cmp);
        let (median_ms, timer) = (times[times.len() / 2], if trusts_gpu { Timer::Timestamps } else { Timer::Wall });
        Timing { median_ms, spread: (times[times.len() - 1] - times[0]) / median_ms, timer }
    };
    Ok(batches.iter().map(timing).collect())
}

/// Times for one frame.
#[derive(Clone, Copy)]
struct Batch {
    gpu_ms: Option<f64>,
    wall_ms: f64,
}

fn time_batch(
    gpu: &Gpu,
    mut marker: Option<&mut Marker>,
    contender: &mut Contender,
    frames: u32,
) -> Result<Batch, RenderError> {
    let mut encoder = gpu.encoder();
    if let Some(marker) = &mut marker {
        marker.mark(&mut encoder);
    }
    (0..frames).try_for_each(|_| contender(&mut encoder))?;
    if let Some(marker) = &mut marker {
        marker.mark(&mut encoder);
        marker.timer.resolve(&mut encoder);
    }
    let started = Instant::now();
    gpu.run(encoder)?;
    let wall_ms = started.elapsed().as_secs_f64() * 1e3;
    let gpu_ms = marker
        .and_then(|marker| marker.timer.take())
        .map(|marks| marks[1].end_ms - marks[0].end_ms)
        .filter(|&ms| ms > 0.0 && ms <= wall_ms);
    Ok(Batch { gpu_ms: gpu_ms.map(|ms| ms / f64::from(frames)), wall_ms: wall_ms / f64::from(frames) })
}
