//! Choosing the resolution and the number of samples that keep the viewer responsive.

use std::collections::HashMap;
use std::time::Duration;

use voxcast::Mode;
use voxcast::glam::UVec2;
use voxcast::render::Traversal;

/// The picture's sides are divided by one of these. Few steps mean that its textures are seldom remade.
const DIVISORS: [f64; 8] = [1.0, 1.33, 1.67, 2.0, 3.0, 4.0, 6.0, 8.0];
/// The resolution rises only when the frame would take less than this share of its budget, so that it does not flicker.
const HEADROOM: f64 = 0.7;
/// Until it has been timed, a path is taken to cost this many lit samples.
const PATH_COST: f64 = 6.0;
/// The GPU time that a frame spends on refining, if it has room for more than one sample.
const REFINING_MS: f64 = 10.0;
const MAX_SAMPLES_A_FRAME: u32 = 4;

/// A pass over fewer pixels takes about as long as one over this many.
const MIN_PIXELS: f64 = 4096.0;

/// What sets the cost of a sample.
pub type Workload = (Mode, Traversal);

pub struct Pacing {
    /// The most that a sample may take while the picture moves, and at rest.
    moving_ms: f64,
    resting_ms: f64,
    first_guess: f64,
    coarsest: f64,
    ms_per_pixel: HashMap<Workload, f64>,
    moving_divisor: f64,
    resting_divisor: f64,
}

impl Pacing {
    pub fn new(is_software: bool) -> Self {
        // A GPU's driver ends a submission that runs for about two seconds.
        let (moving_ms, resting_ms, first_guess) =
            if is_software { (100.0, 8000.0, 1e-3) } else { (25.0, 700.0, 1e-6) };
        // Below a quarter, a software driver spends its time on the window and not on the rays.
        let (coarsest, ms_per_pixel) = (if is_software { 4.0 } else { DIVISORS[DIVISORS.len() - 1] }, HashMap::new());
        Self { moving_ms, resting_ms, first_guess, coarsest, ms_per_pixel, moving_divisor: 1.0, resting_divisor: 1.0 }
    }

    pub fn note(&mut self, workload: Workload, pixel_samples: f64, ms: f64) {
        let cost = ms / pixel_samples.max(MIN_PIXELS);
        // One slow frame may be another program's doing, so the estimate rises slowly.
        let estimate = self.ms_per_pixel.entry(workload).or_insert(cost);
        *estimate = cost.min(*estimate + 0.3 * (cost.min(4.0 * *estimate) - *estimate));
    }

    fn sample_ms(&self, workload @ (mode, traversal): Workload, size: UVec2) -> f64 {
        match self.ms_per_pixel.get(&workload) {
            Some(cost) => cost * size.as_dvec2().element_product(),
            None if mode == Mode::Path => PATH_COST * self.sample_ms((Mode::Lit, traversal), size),
            None => self.first_guess * size.as_dvec2().element_product(),
        }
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

    const LIT: Workload = (Mode::Lit, Traversal::Leap);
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
    fn the_overhead_of_a_tiny_window_is_not_charged_to_each_pixel_of_a_large_one() {
        let mut pacing = Pacing::new(false);
        pacing.note(LIT, 1.0, 0.05);
        assert_eq!(pacing.size(LIT, FULL, false), FULL);
    }

    #[test]
    fn no_sample_is_long_enough_for_the_driver_to_end_it() {
        let mut pacing = Pacing::new(false);
        simulate(&mut pacing, |_| 600.0);
        assert_eq!(pacing.size((Mode::Path, Traversal::Leap), FULL, false), UVec2::new(534, 300));
    }
}
