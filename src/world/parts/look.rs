//! The settings of light and film that a file holds.

use glam::DVec3;

/// What a file's editor was set to render with. What the file does not say is `None`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SavedLook {
    /// Toward the sun.
    pub sun_direction: Option<DVec3>,
    /// Its sRGB colour.
    pub sun_color: Option<[u8; 3]>,
    /// Its strength, where 1 is the usual.
    pub sun_strength: Option<f32>,
    /// Its angular radius.
    pub sun_radius_degrees: Option<f32>,
    /// The sRGB colour of an even sky, and how bright it is.
    pub even_sky: Option<([u8; 3], f32)>,
    /// The name of the picture that was the sky. The file does not hold it.
    pub sky_picture: Option<String>,
    /// A plain sRGB background.
    pub background: Option<[u8; 3]>,
    /// In stops.
    pub exposure: Option<f32>,
    /// The lens's diameter, as a share of its distance of focus.
    pub aperture: Option<f64>,
    /// The amount of glow.
    pub bloom: Option<f32>,
}
