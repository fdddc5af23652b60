//! Choosing the resolution and the number of samples that keep the viewer responsive.

use std::collections::HashMap;
use std::time::Duration;

use voxcast::glam::UVec2;
use voxcast::render::{Quality, Traversal};
use voxcast::{Frame, Mode};

/// The picture's sides are divided by one of these. Few steps mean that its textures are seldom remade.
const DIVISORS: [f64; 8] = [1.0, 1.33, 1.67, 2.0, 3.0, 4.0, 6.0, 8.0];
/// The resolution rises only when the frame would take less than this share of its budget, so that it does not flicker.
const HEADROOM: f64 = 0.7;
/// Live light keeps its high quality while a frame of that takes no longer than this, which leaves room for 60 a second.
const HIGH_QUALITY_MS: f64 = 12.0;
/// The GPU time that a frame spends on refining, if it has room for more than one sample.
const REFINING_MS: f64 = 10.0;
const MAX_SAMPLES_A_FRAME: u32 = 4;

/// A pass over fewer pixels takes about as long as one over this many.
const MIN_PIXELS: f64 = 4096.0;

/// What sets the cost of a sample.
pub type Workload = (Mode, Traversal, Quality);

pub fn workload_of(frame: &Frame) -> Workload {
    (frame.mode, frame.traversal, if frame.mode == Mode::Live { frame.quality } else { Quality::default() })
}

/// Roughly how many lit samples one of a workload costs. It stands in until that has been timed.
fn relative_cost((mode, _, quality): Workload) -> f64 {
    match (mode, quality) {
        (Mode::Path, _) => 6.0,
        (Mode::Live, Quality::Low) => 2.5,
        (Mode::Live, _) => 5.0,
        _ => 1.0,
    }
}

pub struct Pacing {
    /// The most that a sample may take while the picture moves, and at rest.
    moving_ms: f64,
    resting_ms: f64,
    first_guess: f64,
    coarsest: f64,
    ms_per_pixel: HashMap<Workload, f64>,
    moving_divisor: f64,
    resting_divisor: f64,
    quality: Quality,
}

impl Pacing {
    pub fn new(is_software: bool) -> Self {
        // A GPU's driver ends a submission that runs for about two seconds.
        let (moving_ms, resting_ms, first_guess) =
            if is_software { (100.0, 8000.0, 1e-3) } else { (25.0, 700.0, 1e-6) };
        // Below a quarter, a software driver spends its time on the window and not on the rays.
        let (coarsest, ms_per_pixel) = (if is_software { 4.0 } else { DIVISORS[DIVISORS.len() - 1] }, HashMap::new());
        Self {
            moving_ms,
            resting_ms,
            first_guess,
            coarsest,
            ms_per_pixel,
            moving_divisor: 1.0,
            resting_divisor: 1.0,
            quality: Quality::High,
        }
    }

    pub fn note(&mut self, workload: Workload, pixel_samples: f64, ms: f64) {
        let cost = ms / pixel_samples.max(MIN_PIXELS);
        // One slow frame may be another program's doing, so the estimate rises slowly.
        let estimate = self.ms_per_pixel.entry(workload).or_insert(cost);
        *estimate = cost.min(*estimate + 0.3 * (cost.min(4.0 * *estimate) - *estimate));
    }

    fn sample_ms(&self, workload @ (mode, traversal, _): Workload, size: UVec2) -> f64 {
        let scaled =
            |known: Workload| Some(self.ms_per_pixel.get(&known)? * relative_cost(workload) / relative_cost(known));
        let has_light = matches!(mode, Mode::Live | Mode::Path);
        let guides = [(Mode::Live, traversal, self.quality), (Mode::Lit, traversal, Quality::default())];
        let cost = scaled(workload).or_else(|| guides.into_iter().filter(|_| has_light).find_map(scaled));
        cost.unwrap_or(self.first_guess * relative_cost(workload)) * size.as_dvec2().element_product()
    }

    /// The quality of live light that the GPU has time for. A change drops the history, so it has to be worth it.
    pub fn live_quality(&mut self, traversal: Traversal, full: UVec2) -> Quality {
        let [now, high] = [self.quality, Quality::High].map(|quality| (Mode::Live, traversal, quality));
        let high_ms = self.sample_ms(now, full) * relative_cost(high) / relative_cost(now);
        let budget = HIGH_QUALITY_MS * if now == high { 1.0 } else { HEADROOM * HEADROOM };
        let quality = if high_ms <= budget { Quality::High } else { Quality::Low };
        if quality != self.quality {
            // What it once cost was in another view, or it would not have been left.
            self.ms_per_pixel.remove(&(Mode::Live, traversal, quality));
            self.note(
                (Mode::Live, traversal, quality),
                full.as_dvec2().element_product(),
                self.sample_ms((Mode::Live, traversal, quality), full),
            );
            self.quality = quality;
        }
        quality
    }

    /// The size to trace a picture at that is shown `full` pixels large.
    pub fn size(&mut self, workload: Workload, full: UVec2, is_moving: bool) -> UVec2 {
        let full_ms = self.sample_ms(workload, full);
        let (budget, divisor) = if is_moving {
            (self.moving_ms, &mut self.moving_divisor)
        } else {
            (self.resting_ms, &mut self.resting_divisor)
        };
        let fits = |to: &f64| full_ms / (to * to) <= budget * if to < divisor { HEADROOM } else { 1.0 };
        *divisor = DIVISORS.into_iter().find(fits).unwrap_or(f64::INFINITY).min(self.coarsest);
        (full.as_dvec2() / *divisor).ceil().as_uvec2()
    }

    pub fn samples_a_frame(&self, workload: Workload, size: UVec2) -> u32 {
        ((REFINING_MS / self.sample_ms(workload, size)) as u32).clamp(1, MAX_SAMPLES_A_FRAME)
    }

    /// Whether a sample takes long enough to be felt.
    pub fn is_slow(&self, workload: Workload, size: UVec2) -> bool {
        self.sample_ms(workload, size) > self.moving_ms
    }

    /// How long things must be still before refining starts. The longer a sample holds input up, the longer this is.
    pub fn rest_delay(&self, workload: Workload, full: UVec2) -> Duration {
        Duration::from_secs_f64(self.sample_ms(workload, full).clamp(120.0, 700.0) / 1e3)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIT: Workload = (Mode::Lit, Traversal::Leap, Quality::High);
    const FULL: UVec2 = UVec2::new(1600, 900);

    /// The size and the time of each frame, on a GPU that takes `full_ms(frame)` for the whole picture.
    fn simulate(pacing: &mut Pacing, full_ms: impl Fn(u32) -> f64) -> Vec<(UVec2, f64)> {
        let frame = |number| {
            let size = pacing.size(LIT, FULL, true);
            let pixels = f64::from(size.x * size.y);
            let ms = full_ms(number) * pixels / f64::from(FULL.x * FULL.y);
            pacing.note(LIT, pixels, ms);
            (size, ms)
        };
        (0..60).map(frame).collect()
    }

    #[test]
    fn a_slow_gpu_moves_at_a_lower_resolution_and_rests_at_the_full_one() {
        let mut pacing = Pacing::new(false);
        let frames = simulate(&mut pacing, |_| 200.0);
        assert!(frames[1..].iter().all(|&(size, ms)| size.x < FULL.x && (10.0..=25.0).contains(&ms)), "{frames:?}");
        assert_eq!(pacing.size(LIT, FULL, false), FULL);

        assert_eq!(simulate(&mut pacing, |_| 3.0)[10].0, FULL);
        assert_eq!(pacing.samples_a_frame(LIT, FULL), 3);
    }

    #[test]
    fn the_resolution_does_not_flicker_at_the_edge_of_the_budget() {
        let frames = simulate(&mut Pacing::new(false), |frame| if frame % 6 < 3 { 21.0 } else { 31.0 });
        assert_eq!(frames.windows(2).filter(|pair| pair[0].0 != pair[1].0).count(), 1);
    }

    #[test]
    fn live_light_takes_the_quality_that_the_gpu_has_time_for() {
        let mut pacing = Pacing::new(false);
        let mut qualities = |high_ms: f64| {
            let mut frame = |_| {
                let quality = pacing.live_quality(Traversal::Leap, FULL);
                let ms = if quality == Quality::High { high_ms } else { 0.4 * high_ms };
                pacing.note((Mode::Live, Traversal::Leap, quality), f64::from(FULL.x * FULL.y), ms);
                quality
            };
            let mut seen: Vec<_> = (0..60).map(&mut frame).collect();
            seen.dedup();
            seen
        };
        assert_eq!(qualities(4.0), [Quality::High]);
        assert_eq!(qualities(13.0), [Quality::High, Quality::Low]);
        assert_eq!(qualities(5.0), [Quality::Low, Quality::High]);
    }

    #[test]
    fn the_overhead_of_a_tiny_window_is_not_charged_to_each_pixel_of_a_large_one() {
        let mut pacing = Pacing::new(false);
        pacing.note(LIT, 1.0, 0.05);
        assert_eq!(pacing.size(LIT, FULL, false), FULL);
    }

    #[test]
    fn no_sample_is_long_enough_for_the_driver_to_end_it() {
        let mut pacing = Pacing::new(false);
        simulate(&mut pacing, |_| 600.0);
        assert_eq!(pacing.size((Mode::Path, Traversal::Leap, Quality::High), FULL, false), UVec2::new(534, 300));
    }
}
