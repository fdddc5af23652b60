//! The settings of the picture, each of which is an option of `voxcast render`.

use voxcast::glam::DVec3;
use voxcast::render::{Background, Lighting, Traversal};
use voxcast::{Camera, Frame, Mode};

pub const MODES: [(Mode, &str); 5] = [
    (Mode::Lit, "Lit"),
    (Mode::Path, "Path"),
    (Mode::Albedo, "Albedo"),
    (Mode::Normal, "Normal"),
    (Mode::Steps, "Steps"),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Look {
    pub mode: Mode,
    pub traversal: Traversal,
    pub path_samples: u32,
    pub bounces: u32,
    pub light: Light,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Light {
    pub sun: DVec3,
    pub sun_strength: f32,
    pub sun_radius: f32,
    pub sky_strength: f32,
    pub haze: f32,
    pub exposure: f32,
    pub tone_mapping: bool,
    pub has_ground: bool,
    /// A plain colour in place of the sky.
    pub background: Option<[u8; 3]>,
}

fn default_frame() -> Frame {
    Frame::new(Camera::looking_at(DVec3::ONE, DVec3::ZERO))
}

impl Default for Look {
    fn default() -> Self {
        let frame = default_frame();
        let (mode, traversal, bounces) = (frame.mode, frame.traversal, frame.bounces);
        Self {
            mode,
            traversal,
            bounces,
            path_samples: frame.with_mode(Mode::Path).sample_count(),
            light: Light::default(),
        }
    }
}

impl Default for Light {
    fn default() -> Self {
        let Frame { lighting: Lighting { sun, fog, .. }, exposure, tone_mapping, .. } = default_frame();
        Self {
            sun: sun.direction,
            sun_strength: 1.0,
            sun_radius: sun.radius_degrees,
            sky_strength: 1.0,
            haze: fog.density,
            exposure,
            tone_mapping,
            has_ground: true,
            background: None,
        }
    }
}

impl Look {
    pub fn frame(&self, camera: Camera, ground: Option<f64>, fog_end: Option<f32>) -> Frame {
        let light = &self.light;
        let mut frame = Frame::new(camera).with_mode(self.mode).with_traversal(self.traversal);
        (frame.samples, frame.bounces) = ((self.mode == Mode::Path).then_some(self.path_samples), self.bounces);
        (frame.exposure, frame.tone_mapping) = (light.exposure, light.tone_mapping);
        frame.background = light.background.map_or(Background::Sky, Background::Color);

        let Lighting { sun, sky, fog, .. } = &mut frame.lighting;
        (sun.direction, sun.radius_degrees) = (light.sun, light.sun_radius);
        sun.color *= light.sun_strength;
        [sky.zenith, sky.horizon, sky.nadir] = [sky.zenith, sky.horizon, sky.nadir].map(|it| it * light.sky_strength);
        (fog.density, fog.end) = (light.haze, fog_end.unwrap_or(fog.end));
        frame.lighting.ground = ground.filter(|_| light.has_ground);
        frame
    }
}
