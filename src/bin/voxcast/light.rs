//! The settings of light and film that the viewer and `render` share.

use std::path::{Path, PathBuf};

use voxcast::glam::{DVec3, Vec3};
use voxcast::render::{Background, Lighting, Sky, SkyMap};
use voxcast::world::SavedLook;
use voxcast::{Camera, Frame};

/// Fog gives the built-in world's hills their distance, where there is no horizon.
pub const BUILTIN_FOG: f32 = 0.00022;
pub const NEAREST_FOCUS: f64 = 0.001;

const STUDIO_BACKDROP: [u8; 3] = [116, 126, 128];

/// The light that the other settings change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mood {
    Day,
    Hour(f32),
    Studio,
}

impl Mood {
    fn lighting(self) -> Lighting {
        match self {
            Self::Day => Lighting::default(),
            Self::Hour(hour) => Lighting::at_hour(hour),
            Self::Studio => Lighting::studio(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct SkyPicture {
    pub path: PathBuf,
    map: SkyMap,
}

impl SkyPicture {
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let map = SkyMap::open(path)?;
        let size = map.size();
        if size.x.abs_diff(2 * size.y) > 1 {
            let (path, width, height) = (path.display(), size.x, size.y);
            log::warn!(
                "{path}: a sky is twice as wide as it is high, so these {width} × {height} pixels are stretched"
            );
        }
        Ok(Self { path: path.to_owned(), map })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Light {
    pub mood: Mood,
    pub sun: DVec3,
    pub sun_color: Option<[u8; 3]>,
    pub sun_strength: f32,
    pub sun_radius: f32,
    pub sky_color: Option<[u8; 3]>,
    pub sky_picture: Option<SkyPicture>,
    pub sky_turn: f32,
    pub sky_strength: f32,
    pub fog_density: f32,
    pub haze: f32,
    pub exposure: f32,
    pub bloom: f32,
    pub tone_mapping: bool,
    /// A plain colour in place of the sky.
    pub background: Option<[u8; 3]>,
}

impl Default for Light {
    fn default() -> Self {
        Self::of(Mood::Day)
    }
}

impl Light {
    pub fn of(mood: Mood) -> Self {
        let Frame { exposure, bloom, tone_mapping, .. } = Frame::new(Camera::looking_at(DVec3::ONE, DVec3::ZERO));
        let Lighting { sun, fog, .. } = mood.lighting();
        Self {
            mood,
            sun: sun.direction,
            sun_color: None,
            sun_strength: 1.0,
            sun_radius: sun.radius_degrees,
            sky_color: None,
            sky_picture: None,
            sky_turn: 0.0,
            sky_strength: 1.0,
            fog_density: fog.density,
            haze: fog.haze,
            exposure,
            bloom,
            tone_mapping,
            background: (mood == Mood::Studio).then_some(STUDIO_BACKDROP),
        }
    }

    /// The light that goes with a file's cameras.
    pub fn of_file(saved: &SavedLook) -> Self {
        let day = Self::default();
        Self {
            sun: saved.sun_direction.unwrap_or(day.sun),
            sun_color: saved.sun_color,
            sun_strength: saved.sun_strength.unwrap_or(day.sun_strength),
            sun_radius: saved.sun_radius_degrees.unwrap_or(day.sun_radius),
            sky_color: saved.even_sky.map(|(color, _)| color),
            sky_strength: saved.even_sky.map_or(day.sky_strength, |(_, strength)| strength),
            exposure: saved.exposure.unwrap_or(day.exposure),
            bloom: saved.bloom.unwrap_or(day.bloom),
            background: saved.background,
            ..day
        }
    }

    /// A picture has its own sun.
    pub fn under(self, picture: SkyPicture) -> Self {
        Self { sky_picture: Some(picture), sky_strength: 1.0, sun_strength: 0.0, ..self }
    }

    /// A frame in this light, with all else at its default.
    pub fn frame(&self, camera: Camera) -> Frame {
        let mut frame = Frame::new(camera);
        frame.exposure = self.exposure;
        frame.bloom = self.bloom;
        frame.tone_mapping = self.tone_mapping;
        frame.background = self.background.map_or(Background::Sky, Background::Color);
        frame.lighting = self.mood.lighting();

        let Lighting { sun, sky, sky_map, fog, .. } = &mut frame.lighting;
        *sun = self.sun_color.map_or(*sun, |color| sun.with_color(color));
        sun.direction = self.sun;
        sun.radius_degrees = self.sun_radius;
        sun.color *= self.sun_strength;
        *sky = self.sky_color.map_or(*sky, Sky::overcast);
        for color in [&mut sky.zenith, &mut sky.horizon, &mut sky.nadir] {
            *color *= self.sky_strength;
        }
        if let Some(SkyPicture { map, .. }) = &self.sky_picture {
            let map = sky_map.insert(map.clone());
            (*sky, map.strength, map.turn_degrees) = (Sky::uniform(Vec3::ZERO), self.sky_strength, self.sky_turn);
        }
        fog.density = self.fog_density;
        fog.haze = self.haze;
        frame
    }
}
