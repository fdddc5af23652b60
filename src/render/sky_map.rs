//! A picture of the surroundings, as background and as light.

use std::f32::consts::{PI, TAU};
use std::fmt;
use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3};
use rayon::prelude::*;

use super::RenderError;

/// A wider picture is halved until it is not.
const WIDEST: u32 = 8192;
/// Paths choose among at most this many cells of the picture.
const MOST_CELLS: UVec2 = UVec2::new(1024, 512);
/// The chances of all rows, or of the cells of one, add up to this. `sample_pair` gives as many different numbers.
const CERTAIN: u32 = 1 << 24;
/// The size of the table of light on a matte surface, by its normal. Its first and last row are the poles.
pub(super) const IRRADIANCE_SIZE: UVec2 = UVec2::new(32, 17);
/// The brightest colour is stored as this, which is near the top of RGB9E5.
const PEAK: f32 = 60_000.0;

/// An equirectangular picture of the light from every direction. Its middle lies toward −Z, and its top is up.
///
/// It adds to the [`Sky`](super::Sky). Paths aim at its bright parts, so a sun in it casts shadows. Clones share it.
///
/// ```
/// use voxcast::glam::Vec3;
/// use voxcast::render::{Lighting, Sky, SkyMap};
///
/// let mut lighting = Lighting::default();
/// lighting.sky = Sky::uniform(Vec3::ZERO);
/// lighting.sky_map = Some(SkyMap::new([1, 2], vec![Vec3::new(0.4, 0.6, 1.0), Vec3::splat(0.1)])?);
/// # Ok::<(), voxcast::render::RenderError>(())
/// ```
#[derive(Clone)]
pub struct SkyMap {
    /// Multiplies its light.
    pub strength: f32,
    /// Turns it about the vertical, counter-clockwise from above.
    pub turn_degrees: f32,
    pub(super) tables: Arc<Tables>,
}

/// What `shaders/shade/sky_map.wesl` reads.
#[derive(Clone)]
pub(super) struct Tables {
    pub size: UVec2,
    pub cells: UVec2,
    /// Multiplies the stored colours.
    pub scale: f32,
    /// The irradiance and the picture in RGB9E5, then the running sums of the rows' chances, and of the cells' in each row.
    pub words: Vec<u32>,
}

impl SkyMap {
    /// Takes linear colours in rows from the top. Any that is negative or not finite counts as black.
    pub fn new(size: impl Into<UVec2>, colors: Vec<Vec3>) -> Result<Self, RenderError> {
        let mut picture = Panorama::new(size.into(), colors)?;
        picture = picture.within(UVec2::new(WIDEST, WIDEST / 2));
        let cells = picture.clone().within(MOST_CELLS);
        let scale = picture.colors.iter().fold(f32::MIN_POSITIVE, |peak, color| peak.max(color.max_element())) / PEAK;
        let colors = cells.irradiance().into_par_iter().chain(picture.colors);
        let mut words: Vec<_> = colors.map(|color| to_rgb9e5(color / scale)).collect();
        words.extend(cells.running_chances());
        let tables = Arc::new(Tables { size: picture.size, cells: cells.size, scale, words });
        Ok(Self { strength: 1.0, turn_degrees: 0.0, tables })
    }

    /// Reads a Radiance (`.hdr`) or OpenEXR (`.exr`) picture of up to 16,384 × 8,192 pixels.
    #[cfg(feature = "skies")]
    pub fn open(path: impl AsRef<std::path::Path>) -> Result<Self, crate::formats::FormatError> {
        use crate::formats::{ErrorKind, FormatError, sky};
        let (size, colors) = sky::load(path.as_ref())?;
        Self::new(size, colors).map_err(|error| FormatError::new(ErrorKind::Damaged, error).in_file(path.as_ref()))
    }

    /// Its size in pixels, which is at most 8,192 × 4,096.
    pub fn size(&self) -> UVec2 {
        self.tables.size
    }

    /// Replaces the light that it gives an open, matte surface in `Lit` and `Layers`, to match a host's own. `light` is
    /// asked for some normals.
    #[cfg_attr(not(feature = "bevy"), allow(dead_code))]
    pub(crate) fn with_irradiance(mut self, light: impl Fn(Vec3) -> Vec3) -> Self {
        let Tables { scale, words, .. } = Arc::make_mut(&mut self.tables);
        words.iter_mut().zip(irradiance_normals()).for_each(|(word, normal)| *word = to_rgb9e5(light(normal) / *scale));
        self
    }

    /// The direction of a place in the picture, from (0, 0) at its top left to (1, 1).
    pub(crate) fn direction_at(place: Vec2) -> Vec3 {
        let ((sin_around, cos_around), (radius, height)) =
            ((TAU * (place.x - 0.5)).sin_cos(), (PI * place.y).sin_cos());
        Vec3::new(radius * sin_around, height, -radius * cos_around)
    }

    /// The place in the picture of a direction of unit length.
    pub(crate) fn place_of(direction: Vec3) -> Vec2 {
        Vec2::new(0.5 + direction.x.atan2(-direction.z) / TAU, direction.y.clamp(-1.0, 1.0).acos() / PI)
    }

    /// The colour in a direction of unit length.
    pub fn color(&self, direction: Vec3) -> Vec3 {
        let (size, place) = (self.tables.size, self.turned_place_of(direction));
        let pixel = (place * size.as_vec2()).as_uvec2().min(size - 1);
        self.stored(IRRADIANCE_SIZE.element_product() + pixel.y * size.x + pixel.x)
    }

    /// Roughly the light on an open, matte, white surface.
    pub(crate) fn light(&self, normal: Vec3) -> Vec3 {
        let entry = (self.turned_place_of(normal) * (IRRADIANCE_SIZE - UVec2::Y).as_vec2()).round().as_uvec2();
        self.stored(entry.y * IRRADIANCE_SIZE.x + entry.x % IRRADIANCE_SIZE.x)
    }

    fn turned_place_of(&self, direction: Vec3) -> Vec2 {
        let place = Self::place_of(direction);
        place.with_x((place.x + self.turn_degrees / 360.0).rem_euclid(1.0))
    }

    fn stored(&self, index: u32) -> Vec3 {
        from_rgb9e5(self.tables.words[index as usize]) * self.tables.scale * self.strength
    }

    /// Its brightest colour.
    pub(super) fn peak(&self) -> f32 {
        self.strength * self.tables.scale * PEAK
    }
}

/// Maps are equal if one is a clone of the other, with the same settings.
impl PartialEq for SkyMap {
    fn eq(&self, other: &Self) -> bool {
        (self.strength, self.turn_degrees) == (other.strength, other.turn_degrees)
            && Arc::ptr_eq(&self.tables, &other.tables)
    }
}

impl fmt::Debug for SkyMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SkyMap").field("size", &self.tables.size).finish_non_exhaustive()
    }
}

#[derive(Clone)]
struct Panorama {
    size: UVec2,
    colors: Vec<Vec3>,
}

impl Panorama {
    fn new(size: UVec2, mut colors: Vec<Vec3>) -> Result<Self, RenderError> {
        let is_whole = !colors.is_empty() && colors.len() as u64 == size.as_u64vec2().element_product();
        let found = format_args!("{} for {} × {} pixels", colors.len(), size.x, size.y);
        RenderError::unless(is_whole, "the number of colours in a sky map", found, "one for each pixel, and not zero")?;
        colors.iter_mut().for_each(|color| *color = color.map(|it| if it.is_finite() { it.max(0.0) } else { 0.0 }));
        Ok(Self { size, colors })
    }

    /// Each pixel of the result is the mean of those that it overlaps.
    fn resized(&self, size: UVec2) -> Self {
        let (own, new) = (self.size.as_u64vec2(), size.as_u64vec2());
        let span = |at: u64, axis: usize| at * own[axis] / new[axis]..((at + 1) * own[axis]).div_ceil(new[axis]);
        let mean = |index: u64| {
            let (columns, rows) = (span(index % new.x, 0), span(index / new.x, 1));
            let share = 1.0 / ((columns.end - columns.start) * (rows.end - rows.start)) as f32;
            let pixels = rows.flat_map(|row| columns.clone().map(move |column| (row * own.x + column) as usize));
            pixels.map(|pixel| self.colors[pixel] * share).sum()
        };
        Self { size, colors: (0..new.element_product()).into_par_iter().map(mean).collect() }
    }

    fn within(self, most: UVec2) -> Self {
        if self.size.cmple(most).all() { self } else { self.resized(self.size.min(most)) }
    }

    /// The solid angle of each pixel in a row.
    fn solid_angle(&self, row: usize) -> f32 {
        let height = |row: usize| (PI * row as f32 / self.size.y as f32).cos();
        TAU / self.size.x as f32 * (height(row) - height(row + 1))
    }

    fn irradiance(&self) -> Vec<Vec3> {
        const SIZE: UVec2 = UVec2::new(64, 32);
        let coarse = self.resized(SIZE);
        let patch = |(index, &color): (usize, &Vec3)| {
            let pixel = UVec2::new(index as u32 % SIZE.x, index as u32 / SIZE.x);
            let direction = SkyMap::direction_at((pixel.as_vec2() + 0.5) / SIZE.as_vec2());
            (direction * coarse.solid_angle(pixel.y as usize) / PI, color)
        };
        let patches = Vec::from_iter(coarse.colors.iter().enumerate().map(patch));
        let on = |normal: Vec3| patches.iter().map(|&(weighted, color)| color * normal.dot(weighted).max(0.0)).sum();
        Vec::from_iter(irradiance_normals()).into_par_iter().map(on).collect()
    }

    fn running_chances(&self) -> Vec<u32> {
        let brightness = |row: &[Vec3]| Vec::from_iter(row.iter().map(|color| color.as_dvec3().element_sum()));
        let rows = Vec::from_iter(self.colors.chunks(self.size.x as usize).map(brightness));
        let power = |(row, cells): (usize, &Vec<f64>)| f64::from(self.solid_angle(row)) * cells.iter().sum::<f64>();
        let powers = Vec::from_iter(rows.iter().enumerate().map(power));
        [&powers].into_iter().chain(&rows).flat_map(|weights| running_shares(weights)).collect()
    }
}

/// They end at [`CERTAIN`]. Weights that are all zero count as equal.
fn running_shares(weights: &[f64]) -> impl Iterator<Item = u32> {
    let padded = |weight: &f64| weight + f64::MIN_POSITIVE;
    let total: f64 = weights.iter().map(padded).sum();
    weights.iter().map(padded).scan(0.0, move |sum, weight| {
        *sum += weight;
        Some((*sum / total * f64::from(CERTAIN)).round() as u32)
    })
}

fn irradiance_normals() -> impl Iterator<Item = Vec3> {
    let entries = (0..IRRADIANCE_SIZE.y).flat_map(|y| (0..IRRADIANCE_SIZE.x).map(move |x| UVec2::new(x, y)));
    entries.map(|entry| SkyMap::direction_at(entry.as_vec2() / (IRRADIANCE_SIZE - UVec2::Y).as_vec2()))
}

/// `pack_rgb9e5` in `shaders/color.wesl` is its twin.
fn to_rgb9e5(color: Vec3) -> u32 {
    let color = color.clamp(Vec3::ZERO, Vec3::splat(65_000.0));
    let exponent = (((color.max_element() * 1.001).to_bits() >> 23) as i32 - 126 - 9).max(-24);
    let mantissas = (color * (-exponent as f32).exp2()).round().as_uvec3();
    mantissas.x | mantissas.y << 9 | mantissas.z << 18 | ((exponent + 24) as u32) << 27
}

fn from_rgb9e5(word: u32) -> Vec3 {
    Vec3::from([0, 9, 18].map(|shift| (word >> shift & 511) as f32)) * ((word >> 27) as f32 - 24.0).exp2()
}
