//! What the tests that draw have in common.

// Each test target uses a part of this.
#![allow(dead_code)]

use std::sync::LazyLock;

use voxcast::glam::DVec3;
use voxcast::render::Picture;
use voxcast::{Frame, Gpu, Headless, Scene, View, wgpu};

/// A device with wgpu's default limits and no optional feature. With no adapter the test fails.
pub fn gpu() -> &'static Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| gpu_with(wgpu::Limits::default()));
    &GPU
}

pub fn gpu_with(limits: wgpu::Limits) -> Gpu {
    let adapter = Gpu::find_adapter(&Gpu::instance(), None, None).expect("the tests need a GPU driver");
    Gpu::with_limits(adapter, wgpu::Features::empty(), limits).unwrap()
}

/// A fresh upload of `scene`.
pub fn upload(scene: &Scene) -> Headless {
    let mut headless = Headless::new(gpu());
    headless.update(scene).unwrap();
    headless
}

pub fn render(scene: &Scene, frame: &Frame, size: [u32; 2]) -> Picture {
    upload(scene).render(frame, size).unwrap()
}

/// Renders once into a view, and tells whether there was anything to draw.
pub fn draw(headless: &Headless, view: &mut View, frame: &Frame) -> bool {
    let mut encoder = gpu().encoder();
    let drew = gpu().renderer.render(&mut encoder, headless.resident(), view, frame).unwrap();
    gpu().run(encoder).unwrap();
    drew
}

/// Seeded numbers, by SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, end: u32) -> u32 {
        (self.bits() % u64::from(end)) as u32
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * (self.bits() >> 11) as f64 / 2f64.powi(53)
    }

    /// A point of the cube that reaches `reach` from the origin.
    pub fn point(&mut self, reach: f64) -> DVec3 {
        DVec3::from([(); 3].map(|()| self.between(-reach, reach)))
    }
}
