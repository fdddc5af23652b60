//! Shapes as shaders see them. The constants here have twins in `shaders/trace/elements.wesl`.

use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::material_rows::{BlockTraits, Bodies, MaterialRow};
use super::tables::Block;
use crate::blocks::{BlockShape, Element, ElementFace, Face, Material, Visibility};

pub(super) const ROTATED: u32 = 1 << 6;
pub(super) const CLOSED: u32 = 1 << 7;
pub(super) const BODY: u32 = 1 << 8;
pub(super) const FILM: u32 = 1 << 9;
pub(super) const HOLES_SHIFT: u32 = 10;
pub(super) const ELEMENT_COUNT_SHIFT: u32 = 22;

/// The blocks of all shapes, by address. Equal runs of faces, and equal shapes, are stored once.
#[derive(Default)]
pub(super) struct ShapeTable {
    pub blocks: Vec<Block>,
    addresses: FxHashMap<Vec<Block>, u32>,
}

/// What a block's row, and its chunks, need to know of its shape.
pub(super) struct PackedShape {
    pub word: u32,
    /// Of all of its faces.
    pub traits: BlockTraits,
    /// Bit `x + 2y + 4z` is set if more than half of that eighth of the cell keeps out the sky.
    pub octants: u8,
    /// The light that it gives off, as the radiance of a cube that gives as much.
    pub radiance: f32,
}

impl ShapeTable {
    /// The atlas has `tile_count` tiles. A face whose tile it lacks shows a plain colour.
    pub fn add(&mut self, shape: &BlockShape, block: Material, tile_count: u32, bodies: &mut Bodies) -> PackedShape {
        let (mut run, mut traits) = (Vec::new(), BlockTraits::SHAPED | BlockTraits::GAPPED);
        let (mut radiance, mut glow) = (0.0, (Vec3::ONE, Vec3::ZERO));
        let material_of = |element: &Element| element.material.unwrap_or(block);
        for element in shape.elements().iter().filter(|element| material_of(element).visibility != Visibility::Empty) {
            let material = material_of(element);
            let is_translucent = material.visibility == Visibility::Translucent;
            let is_body = is_translucent && element.has_volume();
            let (mut faces, mut flags) = (Vec::new(), 0);
            for side in Face::ALL {
                let Some(face) = element.faces[side as usize].or(is_body.then(ElementFace::default)) else { continue };
                let (row, face_traits) = face_row(element, side, face, material, tile_count, bodies);
                let size = element.to - element.from;
                radiance += row.material.radiance() * size[(side.axis() + 1) % 3] * size[(side.axis() + 2) % 3] / 6.0;
                faces.push(bytemuck::cast(row));
                traits |= face_traits;
                flags |= (1 | u32::from(face_traits.contains(BlockTraits::CUTOUT)) << HOLES_SHIFT) << side as u32;
            }
            let kinds = [
                (ROTATED, element.is_rotated()),
                (CLOSED, element.is_closed(block)),
                (BODY, is_body),
                (FILM, is_translucent && !is_body),
            ];
            flags |= kinds.into_iter().filter(|&(_, is_set)| is_set).map(|(flag, _)| flag).sum::<u32>();
            run.push(element_block(element, flags, self.store(faces)));
            if material.emission > 0.0 {
                let (low, high) = element.bounds();
                glow = (glow.0.min(low), glow.1.max(high));
            }
        }
        let stops_rays = |element: &Element| material_of(element).visibility == Visibility::Opaque;
        if shape.elements().iter().any(|element| element.fills_cell() && stops_rays(element)) {
            traits -= BlockTraits::GAPPED;
        }
        let count = run.len() as u32;
        if traits.contains(BlockTraits::EMISSIVE) {
            let (center, reach) = (glow.0.midpoint(glow.1), (glow.1 - glow.0) / 2.0);
            run.push(bytemuck::cast(
                [center, reach, Vec3::ZERO, Vec3::ZERO].map(|vector| vector.extend(0.0).to_array()),
            ));
        }
        let occludes =
            |element: &Element| matches!(material_of(element).visibility, Visibility::Opaque | Visibility::Cutout);
        let word = self.store(run) | count << ELEMENT_COUNT_SHIFT;
        PackedShape { word, traits, octants: octants(&shape.samples(occludes)), radiance }
    }

    fn store(&mut self, run: Vec<Block>) -> u32 {
        *self.addresses.entry(run).or_insert_with_key(|run| {
            self.blocks.extend(run);
            (self.blocks.len() - run.len()) as u32
        })
    }
}

/// The point that the corners of an element count from.
fn pivot(element: &Element) -> Vec3 {
    if element.is_rotated() { element.origin } else { Vec3::ZERO }
}

fn element_block(element: &Element, flags: u32, first_face: u32) -> Block {
    let with_word = |point: Vec3, word| [point.x.to_bits(), point.y.to_bits(), point.z.to_bits(), word];
    let pivot = pivot(element);
    bytemuck::cast([
        with_word(element.from - pivot, flags),
        with_word(element.to - pivot, first_face),
        element.rotation.to_array().map(f32::to_bits),
        with_word(pivot, 0),
    ])
}

fn face_row(
    element: &Element,
    side: Face,
    face: ElementFace,
    mut material: Material,
    tile_count: u32,
    bodies: &mut Bodies,
) -> (MaterialRow, BlockTraits) {
    let tile = face.tile.filter(|&tile| tile < tile_count);
    let is_translucent = material.visibility == Visibility::Translucent;
    // The colour of a body is also that of its inside, so its faces cannot differ from it.
    if face.tile.is_none() && !(is_translucent && element.has_volume()) {
        material.color = face.color.unwrap_or(material.color);
    }
    let mut traits = BlockTraits::of_material(material, tile.is_some());
    traits.set(BlockTraits::SHEET, is_translucent && !element.has_volume());
    let tint = tile.and(face.color).unwrap_or([255; 3]);
    let mut row = MaterialRow::new(material, tint, traits, bodies.number_of(material));
    if let Some(tile) = tile {
        let uv_at = |offset: Vec3| element.uv_at(side, pivot(element) + offset).unwrap_or_default();
        let step = |other: usize| uv_at(Vec3::AXES[(side.axis() + other) % 3]) - uv_at(Vec3::ZERO);
        row.tiles = bytemuck::cast::<[Vec2; 3], _>([uv_at(Vec3::ZERO), step(1), step(2)]);
        row.shape_or_tile = tile;
    }
    (row, traits)
}

fn octants(samples: &[u16; 256]) -> u8 {
    let mut counts = [0; 8];
    for (index, row) in samples.iter().enumerate() {
        let octant = 2 * (index / 128) + 4 * (index / 8 % 2);
        counts[octant] += (row & 0xFF).count_ones();
        counts[octant + 1] += (row >> 8).count_ones();
    }
    (0..8).filter(|&octant| counts[octant] > 256).map(|octant| 1 << octant).sum()
}
