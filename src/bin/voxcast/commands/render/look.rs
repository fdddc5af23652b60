//! The options that set mode, light and background.

use std::path::PathBuf;

use voxcast::glam::DVec3;
use voxcast::render::{Background, Cone, Lens, Light, Quality, Traversal};
use voxcast::world::SavedLook;
use voxcast::{Camera, Frame, Mode};

use crate::light::{self, Mood, NEAREST_FOCUS, SkyPicture};
use crate::terminal;
use crate::values::{self, COORDINATES, check_range};

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct LookArgs {
    /// What the picture shows [default: lit, or path with --denoise or --studio]
    #[arg(long)]
    mode: Option<Mode>,
    /// Filter the noise out of a path-traced picture
    #[arg(long)]
    denoise: bool,
    /// Soft light, a plain backdrop and a long lens, for showing one model
    #[arg(long)]
    pub studio: bool,
    /// The time of day, from 0 to 24, such as 17.5 or 17:30. The sun rises at 6 and sets at 18
    #[arg(long, value_name = "HOUR", value_parser = values::hour, conflicts_with = "studio")]
    time: Option<f32>,
    /// What live light may cost
    #[arg(long, default_value = "high")]
    quality: Quality,
    /// Samples for each pixel, from 1 to 1048576 [default: 16 for lit or 128 with --aperture, 32 frames for live, 256 for path]
    #[arg(long, value_name = "N")]
    samples: Option<u32>,
    /// The most surfaces that reflect light on a path, from 1 to 64 [default: 5]
    #[arg(long, value_name = "N")]
    bounces: Option<u32>,
    /// Picks the path tracer's noise, from 0 to 4294967295
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u32,
    /// The direction toward the sun, of any length but not zero
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    pub sun: Option<DVec3>,
    /// Multiplies the sun's light, from 0 to 1000 [default: 1, or 0 with --sky and no --sun]
    #[arg(long, value_name = "FACTOR")]
    sun_strength: Option<f32>,
    /// The sun's colour
    #[arg(long, value_name = "RRGGBB", value_parser = values::color)]
    sun_color: Option<[u8; 3]>,
    /// The sun's angular radius, which softens live and path-traced shadows, from 0 to 45 [default: 2.5]
    #[arg(long, value_name = "DEGREES")]
    sun_radius: Option<f32>,
    /// Multiplies the sky's brightness and its light, from 0 to 1000 [default: 1]
    #[arg(long, value_name = "FACTOR")]
    sky_strength: Option<f32>,
    /// An even sky of this colour
    #[arg(long, value_name = "RRGGBB", value_parser = values::color, conflicts_with = "sky")]
    sky_color: Option<[u8; 3]>,
    /// An equirectangular .hdr or .exr picture as background and light
    #[arg(long, value_name = "FILE")]
    pub sky: Option<PathBuf>,
    /// Turns that picture about the vertical, by an angle within ±1000000000
    #[arg(long, value_name = "DEGREES", default_value_t = 0.0, requires = "sky")]
    sky_turn: f32,
    /// A point light that casts shadows: a position within ±2147483647, and its linear colour at a distance of one voxel,
    /// from 0 to 1000000000. Repeat it for up to 64
    #[arg(long = "light", value_name = "X,Y,Z,R,G,B", value_parser = point_light, allow_hyphen_values = true)]
    lights: Vec<Light>,
    /// A spot light: a --light, the point that it shines at, and the angle from there at which it has faded out, above 0 and at most 180
    #[arg(long = "spot", value_name = "X,Y,Z,R,G,B,X,Y,Z,DEGREES", value_parser = spot_light, allow_hyphen_values = true)]
    spots: Vec<Light>,
    /// The share of light that fog takes in each voxel of distance, such as 0.001, from 0 to 1000
    #[arg(long, value_name = "DENSITY")]
    pub fog: Option<f32>,
    /// Like --fog, but it thins with height and turns far things blue, from 0 to 1000 [default with --horizon and no --fog: 0.00005]
    #[arg(long, value_name = "DENSITY")]
    pub haze: Option<f32>,
    /// The distance by which everything has faded into the sky, above 0 [default: the horizon]
    #[arg(long, value_name = "VOXELS")]
    pub fog_end: Option<f32>,
    /// Brightens the picture, or darkens it if negative, from -40 to 40 [default: 0]
    #[arg(long, value_name = "STOPS")]
    exposure: Option<f32>,
    /// Glow round what is too bright to show, from 0 to 10, such as 0.5
    #[arg(long, value_name = "AMOUNT")]
    bloom: Option<f32>,
    /// The lens's diameter, from 0 to 1000000. It blurs what is out of focus, in lit and path
    #[arg(long, value_name = "VOXELS")]
    aperture: Option<f64>,
    /// How far along the camera's axis things are sharp, from 0.001 to 10000000000 [default: at what is in the middle]
    #[arg(long, value_name = "VOXELS")]
    focus: Option<f64>,
    /// Clip bright colours instead of rolling them off
    #[arg(long)]
    no_tone_mapping: bool,
    /// Catch shadows on a ground under the scene [default: when the scene is framed, unless --transparent]
    #[arg(long, overrides_with = "no_ground")]
    pub ground: bool,
    /// Put the ground at this height, within ±2147483647, rather than under the lowest voxel
    #[arg(long, value_name = "Y", conflicts_with = "no_ground")]
    pub ground_height: Option<f64>,
    /// Leave the ground out
    #[arg(long)]
    pub no_ground: bool,
    /// A plain background instead of the sky
    #[arg(long, value_name = "RRGGBB", value_parser = values::color)]
    background: Option<[u8; 3]>,
    /// A transparent background
    #[arg(long, conflicts_with = "background")]
    transparent: bool,
    /// How rays find voxels
    #[arg(long, default_value = "leap")]
    traversal: Traversal,
}

fn point_light(text: &str) -> Result<Light, String> {
    let [x, y, z, red, green, blue] = values::numbers(text)?[..] else {
        return Err("write a position and a colour, such as 0,20,0,400,300,200".into());
    };
    Ok(light_at([x, y, z], [red, green, blue]))
}

fn spot_light(text: &str) -> Result<Light, String> {
    let [x, y, z, red, green, blue, to_x, to_y, to_z, degrees] = values::numbers(text)?[..] else {
        return Err("write a position, a colour, a target and an angle, such as 0,20,0,400,300,200,5,0,0,30".into());
    };
    let mut light = light_at([x, y, z], [red, green, blue]);
    // The outer quarter of the cone is its soft edge.
    light.cone = Some(Cone::new(DVec3::new(to_x, to_y, to_z) - light.position, 0.75 * degrees as f32, degrees as f32));
    Ok(light)
}

fn light_at(position: [f64; 3], color: [f64; 3]) -> Light {
    let color = DVec3::from(color).as_vec3();
    // The light ends where it has fallen below a thousandth.
    Light::point(position, color, (1000.0 * color.max_element()).max(1.0).sqrt())
}

impl LookArgs {
    /// Checks the numbers that a [`Frame`] takes in another form, so that a refusal can name the option.
    pub fn check(&self) -> anyhow::Result<()> {
        check_range("--sun-strength", self.sun_strength, 0.0..=1000.0)?;
        check_range("--sky-strength", self.sky_strength, 0.0..=1000.0)?;
        check_range("--sky-turn", [self.sky_turn], -1e9..=1e9)?;
        check_range("--time", self.time, 0.0..=24.0)?;
        check_range("--aperture", self.aperture, 0.0..=1e6)?;
        check_range("--focus", self.focus, NEAREST_FOCUS..=1e10)?;
        let (mode, name) = (self.mode(), format!("{:?}", self.mode()).to_lowercase());
        anyhow::ensure!(!self.denoise || mode == Mode::Path, "--denoise filters --mode path, and the mode is {name}");
        if self.aperture.is_some_and(|aperture| aperture > 0.0) && !matches!(mode, Mode::Lit | Mode::Path) {
            terminal::warn(format_args!("--aperture blurs only lit and path pictures, so this {name} one is sharp"));
        }
        check_range("--fog", self.fog, 0.0..=1000.0)?;
        check_range("--haze", self.haze, 0.0..=1000.0)?;
        check_range("--ground-height", self.ground_height, COORDINATES)?;
        for (flag, light) in
            self.lights.iter().map(|it| ("--light", it)).chain(self.spots.iter().map(|it| ("--spot", it)))
        {
            check_range(&format!("the position of a {flag}"), light.position.to_array(), COORDINATES)?;
            check_range(&format!("the colour of a {flag}"), light.color.to_array(), 0.0..=1e9)?;
        }
        Ok(())
    }

    fn mode(&self) -> Mode {
        self.mode.unwrap_or(if self.denoise || self.studio { Mode::Path } else { Mode::Lit })
    }

    /// `saved` is the file's look, if one of its cameras is used. `find_focus` is asked only if need be.
    pub fn lens(&self, saved: Option<&SavedLook>, find_focus: impl FnOnce() -> f64) -> Option<Lens> {
        let share = saved.and_then(|saved| saved.aperture);
        self.aperture.or(share).filter(|&aperture| aperture > 0.0)?;
        let focus = self.focus.unwrap_or_else(|| find_focus().max(NEAREST_FOCUS));
        Some(Lens::new(self.aperture.or(share.map(|share| share * focus))?, focus))
    }

    /// The options over the light that they start from.
    fn light(&self, saved: Option<&SavedLook>, sky: Option<&SkyPicture>) -> light::Light {
        let mood = self.time.map(Mood::Hour).or(self.studio.then_some(Mood::Studio));
        let mut base = mood.map(light::Light::of).or(saved.map(light::Light::of_file)).unwrap_or_default();
        let sun_strength = self.sun_strength.or(self.sun.map(|_| base.sun_strength));
        if let Some(picture) = sky {
            base = base.under(picture.clone());
        }
        light::Light {
            sun: self.sun.unwrap_or(base.sun),
            sun_color: self.sun_color.or(base.sun_color),
            sun_strength: sun_strength.unwrap_or(base.sun_strength),
            sun_radius: self.sun_radius.unwrap_or(base.sun_radius),
            sky_color: self.sky_color.or(base.sky_color),
            sky_turn: self.sky_turn,
            sky_strength: self.sky_strength.unwrap_or(base.sky_strength),
            fog_density: self.fog.unwrap_or(base.fog_density),
            haze: self.haze.unwrap_or(base.haze),
            exposure: self.exposure.unwrap_or(base.exposure),
            bloom: self.bloom.unwrap_or(base.bloom),
            tone_mapping: !self.no_tone_mapping,
            background: self.background.or(base.background),
            ..base
        }
    }

    /// The frame, but for its ground and its lens, which depend on the scene.
    pub fn frame(&self, camera: Camera, saved: Option<&SavedLook>, sky: Option<&SkyPicture>) -> Frame {
        let mut frame = self.light(saved, sky).frame(camera).with_mode(self.mode()).with_traversal(self.traversal);
        frame.denoise = self.denoise;
        frame.samples = self.samples;
        frame.seed = self.seed;
        frame.bounces = self.bounces.unwrap_or(frame.bounces);
        if self.transparent {
            frame.background = Background::Transparent;
        }
        frame.quality = self.quality;
        frame.lighting.lights = [self.lights.as_slice(), &self.spots].concat();
        frame.lighting.fog.end = self.fog_end.unwrap_or(frame.lighting.fog.end);
        frame
    }
}
