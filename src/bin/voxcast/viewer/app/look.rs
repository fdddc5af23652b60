//! The settings of the picture, each of which is an option of `voxcast render`.

use voxcast::glam::DVec3;
use voxcast::render::{Lens, Traversal};
use voxcast::{Camera, Frame, Mode};

use crate::light::{Light, NEAREST_FOCUS};

pub const MODES: [(Mode, &str); 6] = [
    (Mode::Live, "Live"),
    (Mode::Lit, "Lit"),
    (Mode::Path, "Path"),
    (Mode::Albedo, "Albedo"),
    (Mode::Normal, "Normal"),
    (Mode::Steps, "Steps"),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Look {
    pub mode: Mode,
    /// The mode to go back to from path tracing.
    pub real_time_mode: Mode,
    pub traversal: Traversal,
    pub path_samples: u32,
    pub bounces: u32,
    pub denoises: bool,
    pub aperture: f64,
    /// What is sharp, if not the pivot.
    pub focus: Option<DVec3>,
    pub light: Light,
    pub has_ground: bool,
}

impl Default for Look {
    fn default() -> Self {
        let frame = Frame::new(Camera::looking_at(DVec3::ONE, DVec3::ZERO));
        Self {
            mode: frame.mode,
            real_time_mode: frame.mode,
            traversal: frame.traversal,
            bounces: frame.bounces,
            path_samples: frame.with_mode(Mode::Path).sample_count(),
            denoises: true,
            aperture: 0.0,
            focus: None,
            light: Light::default(),
            has_ground: true,
        }
    }
}

/// Live light goes on to path tracing once the picture rests.
pub fn resting_mode(mode: Mode) -> Mode {
    if mode == Mode::Live { Mode::Path } else { mode }
}

impl Look {
    pub fn set_mode(&mut self, mode: Mode) {
        self.mode = mode;
        if matches!(mode, Mode::Live | Mode::Lit) {
            self.real_time_mode = mode;
        }
    }

    pub fn resting_mode(&self) -> Mode {
        resting_mode(self.mode)
    }

    pub fn frame(&self, camera: Camera, pivot: DVec3, ground: Option<f64>, fog_end: Option<f32>) -> Frame {
        let mut frame = self.light.frame(camera).with_mode(self.mode).with_traversal(self.traversal);
        frame.samples = (self.resting_mode() == Mode::Path).then_some(self.path_samples);
        frame.bounces = self.bounces;
        frame.denoise = self.denoises;
        let focus = (self.focus.unwrap_or(pivot) - camera.eye).dot(camera.forward()).max(NEAREST_FOCUS);
        frame.lens = (self.aperture > 0.0).then_some(Lens::new(self.aperture, focus));
        frame.lighting.fog.end = fog_end.unwrap_or(frame.lighting.fog.end);
        frame.lighting.ground = ground.filter(|_| self.has_ground);
        frame
    }
}
