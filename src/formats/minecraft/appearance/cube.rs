//! Models that are whole cubes become plain textured cubes, which are far quicker to trace than shapes.

use glam::{Vec2, Vec3};

use super::Appearances;
use super::image::Image;
use crate::blocks::{BlockTexture, Element, ElementFace, Face, Visibility};

/// A face as a key: its tile, its tint, and the bits of the places in the tile of three of its corners.
pub(super) type Layer = (u32, Option<[u8; 3]>, [[u32; 2]; 3]);

const UPRIGHT: [Vec2; 3] = [Vec2::ZERO, Vec2::X, Vec2::Y];

pub(super) fn fills_cell(element: &Element) -> bool {
    (element.from, element.to) == (Vec3::ZERO, Vec3::ONE) && !element.is_rotated()
}

impl Appearances {
    /// The tiles of a cube with the same look as `elements`, with turns, overlays and tints drawn into them.
    pub(super) fn as_cube(&self, elements: &[Element]) -> Option<BlockTexture> {
        let base = elements.first()?;
        let is_overlay = |element: &Element| match (base.material, element.material) {
            (Some(base), Some(own)) => own.emission == base.emission && own.visibility != Visibility::Translucent,
            _ => false,
        };
        if !elements.iter().all(fills_cell) || !elements[1..].iter().all(is_overlay) {
            return None;
        }
        let mut sides = Vec::new();
        for side in Face::ALL {
            base.faces[side as usize]?;
            let faces = elements.iter().filter_map(|element| Some((element, element.faces[side as usize]?)));
            sides.push(faces.map(|(element, face)| layer(element, side, face)).collect::<Option<Vec<_>>>()?);
        }
        let shared_tint = sides[0][0].1.filter(|&tint| sides.iter().flatten().all(|layer| layer.1 == Some(tint)));
        sides.iter_mut().flatten().for_each(|layer| layer.1 = layer.1.filter(|_| shared_tint.is_none()));
        let tiles: Vec<_> = sides.iter().map(|layers| self.flattened(layers)).collect::<Option<_>>()?;
        let mut texture = BlockTexture::new(tiles.try_into().ok()?);
        texture.tint = shared_tint.unwrap_or(texture.tint);
        Some(texture)
    }

    /// There is no tile once the textures have reached their limit, and the model then stays a shape.
    fn flattened(&self, layers: &[Layer]) -> Option<u32> {
        if let [(tile, None, corners)] = layers
            && *corners == UPRIGHT.map(bits)
        {
            return Some(*tile);
        }
        self.flattened.get(layers, || {
            let images: Vec<_> = layers.iter().map(|(tile, ..)| self.tiles.image(*tile)).collect();
            let side = images.iter().map(|image| image.side).max().unwrap_or(1);
            self.texel_budget.spend(u64::from(side).pow(2)).ok()?;
            Some(self.tiles.add(Image::from_fn(side, |x, y| {
                let place = (Vec2::new(x as f32, y as f32) + 0.5) / side as f32;
                let mut texels = layers.iter().zip(&images).map(|(layer, image)| texel(layer, image, place));
                let base = texels.next().unwrap_or_default();
                texels.rfind(|&[.., alpha]| alpha >= 128).unwrap_or(base)
            })))
        })
    }
}

fn bits(place: Vec2) -> [u32; 2] {
    place.to_array().map(f32::to_bits)
}

fn layer(element: &Element, side: Face, face: ElementFace) -> Option<Layer> {
    let corners = UPRIGHT.map(|corner| element.uv_at(side, side.unproject(corner)).unwrap_or(corner));
    Some((face.tile?, face.color, corners.map(|corner| bits(corner + 0.0))))
}

fn texel((_, tint, corners): &Layer, image: &Image, place: Vec2) -> [u8; 4] {
    let [top_left, top_right, bottom_left] = corners.map(|corner| Vec2::from(corner.map(f32::from_bits)));
    let mut texel = image.sample(top_left + (top_right - top_left) * place.x + (bottom_left - top_left) * place.y);
    for (channel, tint) in texel.iter_mut().zip(tint.iter().flatten()) {
        *channel = ((u16::from(*channel) * u16::from(*tint) + 127) / 255) as u8;
    }
    texel
}
