//! The materials and pictures of an exported mesh.
//!
//! All plain colours are swatches in one picture, so that few materials serve. Unlike vertex colours, that works in
//! every format, and can drive emission.

use std::collections::BTreeSet;

use glam::{UVec2, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::paints::{Paint, PaintId, Paints, Tile};
use crate::blocks::{Atlas, Material, MaterialKey, Visibility};
use crate::color::{linear_to_rgb, rgb_to_linear};

/// A swatch is as large as a block of the texture compression that engines apply, which so keeps it pure.
const SWATCH_TEXELS: u32 = 4;
/// Swatches are single texels if the picture would be wider than this.
const WIDEST_PICTURE: u32 = 4096;
/// The steps of a translucent material's alpha. Each takes a material.
const ALPHA_STEPS: f32 = 20.0;

/// A material whose colour is a picture.
pub struct Coat {
    /// No other has it. It is made of letters, digits, `_`, `-` and `.`.
    pub name: String,
    pub picture: usize,
    /// Its `opacity` multiplies the picture's alpha, and its `color` means nothing.
    pub material: Material,
}

pub struct Picture {
    /// Made of what the names of coats are.
    pub name: String,
    pub side: u32,
    /// In sRGB, top row first.
    pub texels: Vec<[u8; 4]>,
    /// Otherwise it holds swatches, which must not be blended.
    pub is_tile: bool,
}

type PictureKey = Option<(u32, [u8; 3], Visibility)>;

#[derive(Default)]
pub struct Coats {
    pub coats: Vec<Coat>,
    pub pictures: Vec<Picture>,
    /// The coat of each paint, and the middle of its swatch if it has one.
    by_paint: FxHashMap<PaintId, (usize, Option<Vec2>)>,
}

impl Coats {
    pub fn new(used: &BTreeSet<PaintId>, paints: &Paints, atlas: Option<&Atlas>) -> Self {
        let plain = used.iter().map(|&id| paints.get(id)).filter(|paint| paint.tile.is_none());
        let colors = Vec::from_iter(BTreeSet::from_iter(plain.map(|paint| paint.material.color)));
        let columns = ((colors.len() as f64).sqrt().ceil() as u32).next_power_of_two();
        let swatch = |color| {
            let index = colors.binary_search(&color).unwrap_or_default() as u32;
            (UVec2::new(index % columns, index / columns).as_vec2() + 0.5) / columns as f32
        };

        let mut all = Self::default();
        let mut pictures = FxHashMap::<PictureKey, usize>::default();
        let mut coats = FxHashMap::<(usize, MaterialKey), usize>::default();
        let mut namesakes = FxHashMap::<String, u32>::default();
        for (id, paint) in used.iter().map(|&id| (id, paints.get(id))) {
            let (material, tile) = (finish(paint.material), paint.tile.zip(atlas));
            let key = tile.map(|(tile, _)| (tile.number, tile.tint, material.visibility));
            let picture = *pictures.entry(key).or_insert_with(|| {
                all.pictures.push(match tile {
                    Some((tile, atlas)) => picture_of_tile(name_of(&paint), atlas, tile, material.visibility),
                    None => picture_of_colors(&colors, columns),
                });
                all.pictures.len() - 1
            });
            let coat = *coats.entry((picture, material.key())).or_insert_with(|| {
                let mut name = name_of(&paint);
                if let number @ 2.. = *namesakes.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
                    name = format!("{name}.{number}");
                }
                all.coats.push(Coat { name, picture, material });
                all.coats.len() - 1
            });
            all.by_paint.insert(id, (coat, tile.is_none().then(|| swatch(paint.material.color))));
        }
        all
    }

    /// The number of its coat, and the texture coordinates of all its vertices if it is a plain colour.
    pub fn of(&self, paint: PaintId) -> (usize, Option<Vec2>) {
        self.by_paint[&paint]
    }
}

/// A material without its colour. A surface has no inside, so it stops the light that a body one voxel thick would.
fn finish(material: Material) -> Material {
    let mut finish = Material { color: [255; 3], opacity: 1.0, absorption: 0.0, ..material };
    if material.visibility == Visibility::Translucent {
        let passes = rgb_to_linear(material.color).powf(material.absorption).dot(Vec3::splat(1.0 / 3.0));
        finish.opacity = ((1.0 - (1.0 - material.opacity) * passes) * ALPHA_STEPS).round().max(1.0) / ALPHA_STEPS;
    }
    finish
}

fn name_of(&Paint { material, tile, block }: &Paint) -> String {
    const LONGEST: usize = 48;
    let kind = match material {
        _ if tile.is_some() => block,
        Material { visibility: Visibility::Translucent, .. } => "glass",
        _ if material.emission > 0.0 => "light",
        _ if material.metal > 0.0 => "metal",
        _ if material.roughness < 1.0 => "gloss",
        _ => "matte",
    };
    kind.chars().take(LONGEST).map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).collect()
}

fn picture_of_colors(colors: &[[u8; 3]], columns: u32) -> Picture {
    let swatch = if columns * SWATCH_TEXELS <= WIDEST_PICTURE { SWATCH_TEXELS } else { 1 };
    let side = columns * swatch;
    let texel = |index: u32| {
        let number = index / side / swatch * columns + index % side / swatch;
        let [red, green, blue] = colors.get(number as usize).copied().unwrap_or_default();
        [red, green, blue, 255]
    };
    Picture { name: "colors".into(), side, texels: (0..side * side).map(texel).collect(), is_tile: false }
}

/// The tint and the meaning of alpha go into the texels, since readers of OBJ have no other way to apply them.
fn picture_of_tile(name: String, atlas: &Atlas, tile: Tile, visibility: Visibility) -> Picture {
    let tint = rgb_to_linear(tile.tint);
    let texel = |&[red, green, blue, alpha]: &[u8; 4]| {
        let [red, green, blue] = linear_to_rgb(rgb_to_linear([red, green, blue]) * tint);
        match visibility {
            Visibility::Translucent => [red, green, blue, alpha],
            Visibility::Cutout if alpha < 128 => [red, green, blue, 0],
            _ => [red, green, blue, 255],
        }
    };
    let texels = atlas.decoded_tile(tile.number, 0).as_chunks().0.iter().map(texel).collect();
    Picture { name, side: atlas.tile_size(), texels, is_tile: true }
}
