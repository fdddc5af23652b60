//! Depth of field.

use std::f64::consts::TAU;

use glam::DVec2;

use super::{Camera, PixelRays, RenderError};

/// A thin, round lens. Each sample of a picture looks through another point of it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lens {
    /// Its diameter.
    pub aperture: f64,
    /// How far along the camera's axis things are sharp.
    pub focus: f64,
}

impl Lens {
    /// Both are in the scene's units.
    pub fn new(aperture: f64, focus: f64) -> Self {
        Self { aperture, focus }
    }

    pub(super) fn validate(&self) -> Result<(), RenderError> {
        let Self { aperture, focus } = *self;
        RenderError::unless((0.0..=1e6).contains(&aperture), "the aperture", aperture, "from 0 to 1,000,000")?;
        RenderError::unless((0.001..=1e10).contains(&focus), "the distance of focus", focus, "from 0.001 to 10¹⁰")
    }

    /// The first sample is through the middle, so depths are those of a pinhole.
    pub(super) fn rays_of_sample(&self, camera: &Camera, mut rays: PixelRays, sample: u32) -> PixelRays {
        // Van der Corput's sequence outward and the golden angle round are unrelated to the jitter within a pixel.
        let radius = self.aperture / 2.0 * (f64::from(sample.reverse_bits()) / 2f64.powi(32)).sqrt();
        let turn = (f64::from(sample) * (5f64.sqrt() - 1.0) / 2.0).fract();
        let offset = camera.axes() * (DVec2::from_angle(TAU * turn) * radius).extend(0.0);
        rays.origin.z_axis += offset;
        rays.direction.z_axis -= offset / self.focus;
        rays
    }
}
