//! Sun, sky, lights and fog.
//!
//! Colours are linear. A light's colour is how bright it makes a matte, white surface that faces it.

use glam::{DVec3, Mat3, Vec3};

use super::{RenderError, SkyMap};
use crate::color::rgb_to_linear;

/// Highlights multiply light many times over, and the product must fit an `f32`.
const BRIGHTEST: f32 = 1e15;

/// All that lights a scene, beside its own glowing voxels.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lighting {
    /// The sun.
    pub sun: Sun,
    /// The sky.
    pub sky: Sky,
    /// A picture that is added to the sky.
    pub sky_map: Option<SkyMap>,
    /// Further lights, at most [`MAX_LIGHTS`](Self::MAX_LIGHTS).
    pub lights: Vec<Light>,
    /// Haze between the camera and what it sees.
    pub fog: Fog,
    /// How much `Lit` darkens corners, from 0 to 1.
    pub ambient_occlusion: f32,
    /// The height of an endless, level ground that shows the background and catches shadows.
    pub ground: Option<f64>,
}

impl Default for Lighting {
    fn default() -> Self {
        Self {
            sun: Sun::default(),
            sky: Sky::default(),
            sky_map: None,
            lights: Vec::new(),
            fog: Fog::default(),
            ambient_occlusion: 1.0,
            ground: None,
        }
    }
}

impl Lighting {
    /// The most lights beside the sun.
    pub const MAX_LIGHTS: usize = 64;

    pub(super) fn validate(&self) -> Result<(), RenderError> {
        let Self { sun, sky, lights, fog, .. } = self;
        let has_direction = |direction: DVec3| direction.try_normalize().is_some();
        RenderError::unless(has_direction(sun.direction), "the sun's direction", sun.direction, "finite and not zero")?;
        RenderError::unless(
            (0.0..=45.0).contains(&sun.radius_degrees),
            "the sun's radius",
            sun.radius_degrees,
            "from 0 to 45 degrees",
        )?;
        RenderError::unless(lights.len() <= Self::MAX_LIGHTS, "the number of lights", lights.len(), "at most 64")?;
        for light in lights {
            let is_placed = light.position.is_finite() && (light.range.is_some() || has_direction(light.position));
            RenderError::unless(
                is_placed,
                "a light's position or direction",
                light.position,
                "finite, and not zero if a direction",
            )?;
            let range = light.range.unwrap_or(1.0);
            RenderError::unless(range > 0.0, "a light's range", range, "above 0")?;
            light.cone.iter().try_for_each(Cone::validate)?;
        }
        if let Some(map) = &self.sky_map {
            let is_in_range = map.strength >= 0.0 && map.peak() <= BRIGHTEST;
            RenderError::unless(is_in_range, "the sky map's brightest colour", map.peak(), "from 0 to 10¹⁵")?;
            RenderError::unless(map.turn_degrees.is_finite(), "the sky map's turn", map.turn_degrees, "finite")?;
        }
        let sky_light = sky.zenith.max(sky.horizon).max(sky.nadir) * sky.tint * sky.intensity;
        let colors = [sun.color, sky.zenith, sky.horizon, sky.nadir, sky.tint].into_iter().chain(fog.color);
        let named = colors.chain(lights.iter().map(|light| light.color)).map(|color| ("a light's colour", color));
        for (what, color) in named.chain([("the sky's light", sky_light)]) {
            let is_in_range = color.cmpge(Vec3::ZERO).all() && color.cmple(Vec3::splat(BRIGHTEST)).all();
            RenderError::unless(is_in_range, what, color, "from 0 to 10¹⁵")?;
        }
        let amounts = [
            ("the sky's intensity", sky.intensity),
            ("the fog's density", fog.density),
            ("the haze's density", fog.haze),
            ("ambient occlusion", self.ambient_occlusion),
        ];
        for (what, amount) in amounts.into_iter().chain(lights.iter().map(|light| ("a light's radius", light.radius))) {
            RenderError::unless(amount.is_finite() && amount >= 0.0, what, amount, "finite and not negative")?;
        }
        RenderError::unless(fog.end > 0.0, "the fog's end", fog.end, "above 0")?;
        RenderError::unless(fog.haze_height > 0.0, "the haze's height", fog.haze_height, "above 0")?;
        let ground = self.ground.unwrap_or_default();
        RenderError::unless(ground.is_finite(), "the ground's height", ground, "finite")
    }
}

/// A far, round light that casts shadows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sun {
    /// Toward the sun, of any length.
    pub direction: DVec3,
    /// Its light. Zero switches it off.
    pub color: Vec3,
    /// Its angular radius, which softens live and path-traced shadows.
    pub radius_degrees: f32,
    /// Whether voxels shade one another from it.
    pub casts_shadows: bool,
}

impl Default for Sun {
    fn default() -> Self {
        Self {
            direction: DVec3::new(-0.36, 0.84, 0.52),
            color: Vec3::new(1.36, 1.22, 1.0),
            radius_degrees: 2.5,
            casts_shadows: true,
        }
    }
}

impl Sun {
    /// The sun in an sRGB colour. White makes it as bright in every channel as it was in its brightest.
    pub fn with_color(self, color: [u8; 3]) -> Self {
        Self { color: rgb_to_linear(color) * self.color.max_element(), ..self }
    }
}

/// A gradient from straight up, through the horizon, to straight down.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sky {
    /// Straight up.
    pub zenith: Vec3,
    /// All round.
    pub horizon: Vec3,
    /// Straight down, which stands for the land.
    pub nadir: Vec3,
    /// The light that the sky gives, as a share of how bright it looks.
    pub intensity: f32,
    /// Multiplies the light that the sky gives, and leaves how it looks.
    pub tint: Vec3,
}

impl Default for Sky {
    fn default() -> Self {
        Self {
            zenith: Vec3::new(0.2, 0.4, 0.8),
            horizon: Vec3::new(0.66, 0.76, 0.86),
            nadir: Vec3::new(0.24, 0.275, 0.32),
            intensity: 0.95,
            // Shadows under a sky this blue would look dyed.
            tint: Vec3::new(1.3, 1.0, 0.72),
        }
    }
}

impl Sky {
    /// A sky of one colour, which lights the scene as brightly as it looks.
    pub fn uniform(color: Vec3) -> Self {
        Self { zenith: color, horizon: color, nadir: color, intensity: 1.0, tint: Vec3::ONE }
    }

    /// An even sky of an sRGB colour, over darker land.
    pub fn overcast(color: [u8; 3]) -> Self {
        let color = rgb_to_linear(color);
        Self { nadir: 0.4 * color, ..Self::uniform(color) }
    }

    /// The colour in a direction whose Y is `height`. `sky_color` in `shaders/shade/sky.wesl` is its twin.
    pub(super) fn color_at(&self, height: f32) -> Vec3 {
        let near_horizon = (1.0 - height.abs()).powi(4);
        if height > 0.0 {
            self.zenith.lerp(self.horizon, near_horizon)
        } else {
            self.nadir.lerp(self.horizon, near_horizon.powi(2))
        }
    }

    /// The light on an open surface whose normal has height y, as the parabola `matrix × (1, y, y²)` through its
    /// values facing up, sideways and down.
    pub(super) fn light_by_height(&self) -> Mat3 {
        let heights = (0..64).map(|band| (band as f32 + 0.5) / 32.0 - 1.0);
        let mean = |weight: fn(f32) -> f32| {
            let total: f32 = heights.clone().map(weight).sum();
            heights.clone().map(|height| self.color_at(height) * weight(height)).sum::<Vec3>()
                * self.tint
                * (self.intensity / total)
        };
        let (up, side, down) = (mean(|y| y.max(0.0)), mean(|y| (1.0 - y * y).sqrt()), mean(|y| (-y).max(0.0)));
        Mat3::from_cols(side, (up - down) / 2.0, (up + down) / 2.0 - side)
    }
}

/// A light beside the sun.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// Where it is, or the direction toward it if it has no range.
    pub position: DVec3,
    /// The distance at which it has faded out. A light with none is directional.
    pub range: Option<f32>,
    /// Its light, at a distance of one unit for a point light.
    pub color: Vec3,
    /// Voxels this near it cast no shadow, so that it can sit inside a lamp.
    pub radius: f32,
    /// The low and the high corner of a box round it, such as a lamp block. What is inside casts no shadow from it.
    pub housing: Option<(DVec3, DVec3)>,
    /// Whether voxels shade one another from it.
    pub casts_shadows: bool,
    /// The cone that a spot light shines in. A directional light ignores it.
    pub cone: Option<Cone>,
}

/// Where a spot light shines. Angles count from its axis.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cone {
    /// The way that it points, of any length.
    pub axis: DVec3,
    /// Within this angle the light has its full strength.
    pub inner_degrees: f32,
    /// At this angle it has faded out.
    pub outer_degrees: f32,
}

impl Cone {
    /// A cone whose edge fades from `inner_degrees` to `outer_degrees`.
    pub fn new(axis: impl Into<DVec3>, inner_degrees: f32, outer_degrees: f32) -> Self {
        Self { axis: axis.into(), inner_degrees, outer_degrees }
    }

    fn validate(&self) -> Result<(), RenderError> {
        let Self { axis, inner_degrees: inner, outer_degrees: outer } = *self;
        RenderError::unless(axis.try_normalize().is_some(), "a spot light's axis", axis, "finite and not zero")?;
        RenderError::unless(
            outer > 0.0 && outer <= 180.0,
            "a spot light's angle",
            outer,
            "above 0 and at most 180 degrees",
        )?;
        RenderError::unless(
            (0.0..=outer).contains(&inner),
            "a spot light's inner angle",
            inner,
            "from 0 to its outer one",
        )
    }
}

impl Light {
    /// A light that falls off with the square of the distance, and casts shadows.
    pub fn point(position: impl Into<DVec3>, color: Vec3, range: f32) -> Self {
        let (position, range) = (position.into(), Some(range));
        Self { position, range, color, radius: 0.0, housing: None, casts_shadows: true, cone: None }
    }

    /// A point light that shines only in a cone.
    pub fn spot(position: impl Into<DVec3>, color: Vec3, range: f32, cone: Cone) -> Self {
        Self { cone: Some(cone), ..Self::point(position, color, range) }
    }

    /// A second sun, with hard shadows.
    pub fn directional(toward_light: impl Into<DVec3>, color: Vec3) -> Self {
        Self { range: None, ..Self::point(toward_light, color, 0.0) }
    }
}

/// Fog and haze, which thicken with distance. They hide the sky below the horizon, and no other background.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fog {
    /// Light that travels a distance `d` is multiplied by `exp(-density × d)`.
    pub density: f32,
    /// The distance by which all has faded out, for hiding the edge of a streamed world.
    pub end: f32,
    /// The colour that things fade into, if not that of the sky behind them.
    pub color: Option<Vec3>,
    /// The density of air at Y = 0 and below. Unlike fog it thins with height, and turns far things blue.
    pub haze: f32,
    /// The height over which haze thins by a factor of e.
    pub haze_height: f32,
}

impl Fog {
    /// Clear air for a world that is drawn as far as `horizon`, where the land fades into the sky.
    pub fn to_horizon(horizon: f32) -> Self {
        Self { end: horizon, haze: 0.000_05, ..Self::default() }
    }
}

impl Default for Fog {
    fn default() -> Self {
        Self { density: 0.0, end: f32::INFINITY, color: None, haze: 0.0, haze_height: 3000.0 }
    }
}
