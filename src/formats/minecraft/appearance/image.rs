//! The texels of one texture.

use std::sync::OnceLock;

use glam::{Vec2, Vec3};
use serde::Deserialize;

use crate::blocks::{Atlas, ElementFace, Png, Visibility, mips};
use crate::color::rgb_to_linear;
use crate::formats::limits::Budget;

/// Alphas outside this range count as clear or solid.
const PARTLY_CLEAR: std::ops::Range<u8> = 16..240;

/// A square whose side is a power of two.
pub(in crate::formats::minecraft) struct Image {
    pub side: u32,
    pub texels: Vec<[u8; 4]>,
    /// In linear light.
    pub mean: Vec3,
    pub visibility: Visibility,
    bounds: OnceLock<[Vec2; 2]>,
}

/// The `.mcmeta` file beside a texture.
#[derive(Deserialize)]
pub(super) struct TextureMetadata {
    animation: Option<FrameSize>,
}

#[derive(Deserialize)]
struct FrameSize {
    width: Option<u32>,
    height: Option<u32>,
}

impl Image {
    pub fn new(side: u32, texels: Vec<[u8; 4]>) -> Self {
        let mean = mips::mean_color(texels.as_flattened());
        Self { side, mean, visibility: visibility_of(texels.iter().copied()), texels, bounds: OnceLock::new() }
    }

    pub fn from_fn(side: u32, texel: impl Fn(u32, u32) -> [u8; 4]) -> Self {
        Self::new(side, (0..side * side).map(|index| texel(index % side, index / side)).collect())
    }

    /// The first frame of a PNG. Its pixels are charged to `budget` before they are unpacked.
    pub(super) fn decode(bytes: &[u8], metadata: Option<TextureMetadata>, budget: &Budget) -> Result<Self, String> {
        let png = Png::open(bytes)?;
        let (stride, rows) = (png.width, png.height);
        budget.spend(u64::from(stride.max(rows).next_power_of_two()).pow(2)).map_err(|error| error.to_string())?;
        let (width, height) = match metadata.and_then(|metadata| metadata.animation) {
            None => (stride, rows),
            Some(FrameSize { width: None, height: None }) => (stride.min(rows), stride.min(rows)),
            Some(FrameSize { width, height }) => {
                (width.unwrap_or(stride).clamp(1, stride), height.unwrap_or(rows).clamp(1, rows))
            }
        };
        let rgba = png.decode()?;
        let frame = rgba.chunks_exact(4 * stride as usize).take(height as usize).map(|row| &row[..4 * width as usize]);
        let frame = frame.collect::<Vec<_>>().concat();
        let side = width.max(height).next_power_of_two().min(Atlas::MAX_TILE_SIZE);
        let square = if [width, height] == [side; 2] { frame } else { mips::resample(&frame, width, height, side) };
        Ok(Self::new(side, square.as_chunks().0.to_vec()))
    }

    /// The texel at a place from 0 to 1.
    pub fn sample(&self, uv: Vec2) -> [u8; 4] {
        let [x, y] = (uv * self.side as f32).to_array().map(|place| (place as u32).min(self.side - 1));
        self.texels[(x + self.side * y) as usize]
    }

    /// What the part of it that a face shows does to a ray. A torch is opaque, though most of its picture is clear.
    pub fn visibility_on(&self, face: &ElementFace) -> Visibility {
        if self.visibility == Visibility::Opaque || face.uv == [0.0, 0.0, 1.0, 1.0] {
            return self.visibility;
        }
        let span = |one: f32, other: f32| {
            let side = self.side as f32;
            let first = ((one.min(other) * side + 0.01) as u32).min(self.side - 1);
            first..((one.max(other) * side - 0.01).ceil() as u32).clamp(first + 1, self.side)
        };
        let [left, top, right, bottom] = face.uv;
        let places = span(top, bottom).flat_map(|y| span(left, right).map(move |x| x + self.side * y));
        visibility_of(places.map(|index| self.texels[index as usize]))
    }

    /// The corners of the rectangle round its texels that are not clear, from 0 to 1.
    pub fn bounds(&self) -> [Vec2; 2] {
        *self.bounds.get_or_init(|| self.scan_bounds())
    }

    fn scan_bounds(&self) -> [Vec2; 2] {
        let shown = (0..).zip(&self.texels).filter(|(_, [.., alpha])| *alpha > 0);
        let places = shown.map(|(index, _)| Vec2::new((index % self.side) as f32, (index / self.side) as f32));
        let corners = places.fold([Vec2::INFINITY, Vec2::ZERO], |[low, high], at| [low.min(at), high.max(at + 1.0)]);
        corners.map(|corner| corner / self.side as f32)
    }

    /// The mean colour that a face shows, in linear light.
    pub fn mean_on(&self, face: &ElementFace) -> Vec3 {
        self.mean * face.color.map_or(Vec3::ONE, rgb_to_linear)
    }
}

/// A few partly clear texels are only the soft edges of a cut-out.
fn visibility_of(texels: impl Iterator<Item = [u8; 4]>) -> Visibility {
    let (mut clear, mut partial, mut solid) = (0_u32, 0_u32, 0_u32);
    for [.., alpha] in texels {
        match alpha {
            _ if PARTLY_CLEAR.contains(&alpha) => partial += 1,
            ..128 => clear += 1,
            _ => solid += 1,
        }
    }
    match () {
        () if partial > solid => Visibility::Translucent,
        () if clear + partial > 0 => Visibility::Cutout,
        () => Visibility::Opaque,
    }
}
