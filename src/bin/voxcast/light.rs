//! The settings of light and film that the viewer and `render` share.

use voxcast::glam::DVec3;
use voxcast::render::{Background, Lighting};
use voxcast::{Camera, Frame};

#[derive(Clone, Debug, PartialEq)]
pub struct Light {
    pub sun: DVec3,
    pub sun_strength: f32,
    pub sun_radius: f32,
    pub sky_strength: f32,
    pub fog_density: f32,
    pub haze: f32,
    pub exposure: f32,
    pub tone_mapping: bool,
    /// A plain colour in place of the sky.
    pub background: Option<[u8; 3]>,
}

impl Default for Light {
    fn default() -> Self {
        let Frame { lighting, exposure, tone_mapping, .. } = Frame::new(Camera::looking_at(DVec3::ONE, DVec3::ZERO));
        Self {
            sun: lighting.sun.direction,
            sun_strength: 1.0,
            sun_radius: lighting.sun.radius_degrees,
            sky_strength: 1.0,
            fog_density: lighting.fog.density,
            haze: lighting.fog.haze,
            exposure,
            tone_mapping,
            background: None,
        }
    }
}

impl Light {
    /// A frame in this light, with all else at its default.
    pub fn frame(&self, camera: Camera) -> Frame {
        let mut frame = Frame::new(camera);
        frame.exposure = self.exposure;
        frame.tone_mapping = self.tone_mapping;
        frame.background = self.background.map_or(Background::Sky, Background::Color);

        let Lighting { sun, sky, fog, .. } = &mut frame.lighting;
        sun.direction = self.sun;
        sun.radius_degrees = self.sun_radius;
        sun.color *= self.sun_strength;
        for color in [&mut sky.zenith, &mut sky.horizon, &mut sky.nadir] {
            *color *= self.sky_strength;
        }
        fog.density = self.fog_density;
        fog.haze = self.haze;
        frame
    }
}
