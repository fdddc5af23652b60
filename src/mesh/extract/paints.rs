//! What faces show. Faces of one paint may merge.

use glam::{Affine2, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::rect::plane_axes;
use crate::blocks::{Element, Face, Material, MaterialKey, Visibility};

/// A matte colour, or above those the place of a [`Paint`] in the list.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PaintId(u32);

const FIRST_LISTED: u32 = 1 << 24;

impl PaintId {
    pub fn matte([red, green, blue]: [u8; 3]) -> Self {
        Self(u32::from_be_bytes([0, red, green, blue]))
    }
}

#[derive(Clone, Copy)]
pub struct Paint<'a> {
    pub material: Material,
    pub tile: Option<Tile>,
    /// The first block that showed it.
    pub block: &'a str,
}

#[derive(Clone, Copy)]
pub struct Tile {
    pub number: u32,
    pub tint: [u8; 3],
    /// From the plane of the face, within one cell.
    pub uv_from_plane: Affine2,
}

type TileKey = (u32, [u8; 3], [u32; 6]);

pub struct Paints<'a> {
    tile_count: u32,
    listed: Vec<Paint<'a>>,
    ids: FxHashMap<(MaterialKey, Option<TileKey>), PaintId>,
}

impl<'a> Paints<'a> {
    pub fn new(tile_count: u32) -> Self {
        Self { tile_count, listed: Vec::new(), ids: FxHashMap::default() }
    }

    /// The paint on one side of an element, as the renderer shows it.
    pub fn add(&mut self, element: &Element, side: Face, mut material: Material, block: &'a str) -> PaintId {
        let face = element.faces[side as usize].unwrap_or_default();
        let tile = face.tile.filter(|&number| number < self.tile_count).map(|number| {
            let uv_at = |point| element.uv_at(side, point).unwrap_or_default();
            let [across, along] = plane_axes(side).map(|axis| uv_at(Vec3::AXES[axis]) - uv_at(Vec3::ZERO));
            let uv_from_plane = Affine2::from_cols(tidy(across), tidy(along), tidy(uv_at(Vec3::ZERO)));
            Tile { number, tint: face.color.unwrap_or([255; 3]), uv_from_plane }
        });
        if face.tile.is_none() && !(material.visibility == Visibility::Translucent && element.has_volume()) {
            material.color = face.color.unwrap_or(material.color);
        }
        if tile.is_none() && material.visibility == Visibility::Cutout {
            material.visibility = Visibility::Opaque;
        }
        if tile.is_none() && material == Material::matte(material.color) {
            return PaintId::matte(material.color);
        }
        let tile_key = tile.map(|it| (it.number, it.tint, it.uv_from_plane.to_cols_array().map(f32::to_bits)));
        *self.ids.entry((material.key(), tile_key)).or_insert_with(|| {
            self.listed.push(Paint { material, tile, block });
            PaintId(FIRST_LISTED + self.listed.len() as u32 - 1)
        })
    }

    pub fn get(&self, PaintId(id): PaintId) -> Paint<'a> {
        let [_, color @ ..] = id.to_be_bytes();
        let matte = Paint { material: Material::matte(color), tile: None, block: "" };
        id.checked_sub(FIRST_LISTED).map_or(matte, |index| self.listed[index as usize])
    }

    /// Whether it looks the same when one face goes on into the next cell, where its tile repeats.
    pub fn repeats(&self, id: PaintId) -> bool {
        let is_whole = |tiles: f32| tiles == tiles.round();
        self.get(id).tile.is_none_or(|tile| tile.uv_from_plane.matrix2.to_cols_array().into_iter().all(is_whole))
    }
}

/// Without the rounding that would tell two equal mappings apart. A step is far below a texel.
fn tidy(uv: Vec2) -> Vec2 {
    const STEPS: f32 = (1 << 16) as f32;
    (uv * STEPS).round() / STEPS + 0.0
}
