//! Seeded numbers that are the same on every machine and in every release.

use voxcast::glam::DVec3;

/// A 64-bit linear congruential generator, with Knuth's constants.
pub struct Random(pub u64);

impl Random {
    /// In `0..1`.
    pub fn number(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 32) as f64 / 2f64.powi(32)
    }

    pub fn point(&mut self) -> DVec3 {
        DVec3::new(self.number(), self.number(), self.number())
    }
}
