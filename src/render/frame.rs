//! What to draw, and how.

use super::{Camera, Lens, Lighting, RenderError};

/// What a frame shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Mode {
    /// Real-time shading with no noise
    #[default]
    Lit,
    /// Path tracing: soft shadows, bounced light and refraction
    Path,
    /// The first solid voxel's colour, unchanged
    Albedo,
    /// The normal of the first solid voxel's face
    Normal,
    /// A heat map of traversal steps
    Steps,
    /// `Lit`, unmixed and not tone mapped, for a host that draws meshes among the voxels. It writes
    /// [`Output::Surface`](super::Output::Surface), [`Veil`](super::Output::Veil), [`Object`](super::Output::Object),
    /// and the depth of the opaque surface. It has no background, fog or ground.
    #[cfg_attr(feature = "cli", value(skip))]
    Layers,
    /// Only the depth of the first surface that is not translucent, for a host's shadow map.
    #[cfg_attr(feature = "cli", value(skip))]
    ShadowDepth,
    /// Bounced light, lamps and reflections in real time
    Live,
    /// `Live` with the outputs of `Layers`. Edges are left for the host to smooth.
    #[cfg_attr(feature = "cli", value(skip))]
    LiveLayers,
}

impl Mode {
    pub(super) fn is_live(self) -> bool {
        matches!(self, Self::Live | Self::LiveLayers)
    }

    /// Whether it makes a picture of light, which [`Output::Linear`](super::Output::Linear) then holds.
    pub(super) fn has_light(self) -> bool {
        matches!(self, Self::Lit | Self::Path | Self::Live)
    }

    pub(super) fn has_layers(self) -> bool {
        matches!(self, Self::Layers | Self::LiveLayers)
    }
}

/// What live light may cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Quality {
    /// A path for every 4 × 4 pixels, and shorter paths
    Low,
    /// A path for every 2 × 2 pixels
    #[default]
    High,
}

impl Quality {
    /// The side in pixels of a texel of bounced light.
    pub(super) fn texel_side(self) -> u32 {
        match self {
            Self::Low => 4,
            Self::High => 2,
        }
    }

    /// Both reach about as far across the picture.
    pub(super) fn filter_rounds(self) -> u32 {
        match self {
            Self::Low => 3,
            Self::High => 4,
        }
    }

    /// The bounce from which Russian roulette ends half of the paths.
    pub(super) fn first_halving(self) -> u32 {
        match self {
            Self::Low => 1,
            Self::High => 2,
        }
    }
}

/// How rays find voxels. Both read the same buffers and give the same picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Traversal {
    /// Across the largest known empty box in each step
    #[default]
    Leap,
    /// One chunk, then one voxel, at a time: the baseline
    Plain,
}

/// What shows where a lit or path-traced ray leaves the scene. The sky lights the scene either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Background {
    /// The sky.
    #[default]
    Sky,
    /// An sRGB colour, which exposure and tone mapping leave as it is.
    Color([u8; 3]),
    /// Nothing: the picture has straight alpha.
    Transparent,
}

/// All the settings of one picture.
///
/// ```
/// use voxcast::{Camera, Frame, Mode};
///
/// let mut frame = Frame::new(Camera::looking_at([40.0, 30.0, 60.0], [0.0; 3])).with_mode(Mode::Path);
/// frame.lighting.ground = Some(0.0);
/// assert!(frame.validate().is_ok());
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    /// The viewpoint.
    pub camera: Camera,
    /// Blurs what is out of focus, in `Lit` and `Path`.
    pub lens: Option<Lens>,
    /// What is shown.
    pub mode: Mode,
    /// What live light may cost. Other modes ignore it.
    pub quality: Quality,
    /// How rays find voxels.
    pub traversal: Traversal,
    /// Sun, sky, lights and fog.
    pub lighting: Lighting,
    /// What shows behind the scene.
    pub background: Background,
    /// Brightens the picture by this many stops.
    pub exposure: f32,
    /// Whether the brightest colours roll off smoothly, rather than clip.
    pub tone_mapping: bool,
    /// How much of the light that is too bright to show is spread round it as glow, from 0 to 10.
    pub bloom: f32,
    /// Whether a `Path` picture has its noise filtered out.
    pub denoise: bool,
    /// The samples after which a picture stops refining. With `None` it is 16 for `Lit`, or 128 with a lens, 32 for `Live` and
    /// 256 for `Path`.
    pub samples: Option<u32>,
    /// The most surfaces that light is reflected by on a path, up to 64. At 1 there is direct light alone.
    pub bounces: u32,
    /// Picks the path tracer's noise. The same seed gives the same picture.
    pub seed: u32,
    /// Only objects on one of these layers are drawn or cast shadows.
    pub layers: u32,
    /// In the modes with layers, this many of the first [lights](Lighting::lights) are left out of the surface's light
    /// and handed out [one by one](super::View::separate_light), for a host to shade with its own shadow maps.
    pub(crate) separate_lights: u32,
}

impl Frame {
    /// The most [separate lights](Self::separate_lights).
    pub(crate) const MAX_SEPARATE_LIGHTS: u32 = 8;

    /// A lit frame with the default light.
    pub fn new(camera: Camera) -> Self {
        Self {
            camera,
            lens: None,
            mode: Mode::default(),
            quality: Quality::default(),
            traversal: Traversal::default(),
            lighting: Lighting::default(),
            background: Background::default(),
            exposure: 0.0,
            tone_mapping: true,
            bloom: 0.0,
            denoise: false,
            samples: None,
            bounces: 5,
            seed: 0,
            layers: u32::MAX,
            separate_lights: 0,
        }
    }

    /// The frame in another mode.
    pub fn with_mode(self, mode: Mode) -> Self {
        Self { mode, ..self }
    }

    /// The frame with another traversal.
    pub fn with_traversal(self, traversal: Traversal) -> Self {
        Self { traversal, ..self }
    }

    /// The frame with another number of samples.
    pub fn with_samples(self, samples: u32) -> Self {
        Self { samples: Some(samples), ..self }
    }

    /// The samples that a finished picture has. Modes without light take one.
    pub fn sample_count(&self) -> u32 {
        match self.mode {
            Mode::Lit => self.samples.unwrap_or(if self.lens.is_some() { 128 } else { 16 }),
            Mode::Live | Mode::LiveLayers => self.samples.unwrap_or(32),
            Mode::Path => self.samples.unwrap_or(256),
            _ => 1,
        }
    }

    pub(super) fn is_denoised(&self) -> bool {
        self.denoise && self.mode == Mode::Path
    }

    /// Says what is wrong with the settings, if anything. Rendering checks this too.
    pub fn validate(&self) -> Result<(), RenderError> {
        self.camera.validate()?;
        self.lens.iter().try_for_each(Lens::validate)?;
        self.lighting.validate()?;
        RenderError::unless((0.0..=10.0).contains(&self.bloom), "bloom", self.bloom, "from 0 to 10")?;
        RenderError::unless(self.exposure.abs() <= 40.0, "the exposure", self.exposure, "from -40 to 40 stops")?;
        let is_few = self.separate_lights <= Self::MAX_SEPARATE_LIGHTS.min(self.lighting.lights.len() as u32);
        RenderError::unless(is_few, "the number of separate lights", self.separate_lights, "at most 8 of the lights")?;
        let samples = self.samples.unwrap_or(1);
        RenderError::unless((1..=1 << 20).contains(&samples), "the number of samples", samples, "from 1 to 1,048,576")?;
        RenderError::unless((1..=64).contains(&self.bounces), "the number of bounces", self.bounces, "from 1 to 64")
    }
}
