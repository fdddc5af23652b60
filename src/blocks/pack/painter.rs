//! Makes a catalog's definitions into blocks, with their tiles and colours.

use std::collections::BTreeMap;

use glam::Vec3;

use super::BlockPack;
use crate::blocks::catalog::{Definition, Part};
use crate::blocks::{Block, BlockShape, BlockTexture, Element, ElementFace, Face, Material, StableBlockId, Visibility};
use crate::color::{linear_to_rgb, rgb_to_linear};

/// The colour of a block that has neither a colour nor textures.
const UNPAINTED: [u8; 3] = [200; 3];

/// One of several layered packs.
pub(super) struct Painter<'a> {
    pub pack: &'a BlockPack,
    pub layer: usize,
    /// The places in the palette's atlas of those tiles that have moved, by layer and tile.
    pub moved: &'a BTreeMap<(usize, u32), u32>,
}

impl Painter<'_> {
    /// The block without its shape.
    pub fn cube(&self, definition: &Definition) -> Block {
        let tiles = |faces: &[String; 6]| faces.each_ref().map(|path| self.tile(path, definition.is_cutout()));
        let texture =
            definition.faces.as_ref().map(|faces| BlockTexture { tiles: tiles(faces), tint: definition.tint });
        let unpainted = if definition.tint == [255; 3] { UNPAINTED } else { [255; 3] };
        let mean = || self.mean_color(definition.textures().take(texture.map_or(usize::MAX, |_| 6)));
        let color = definition.color.map(rgb_to_linear).or_else(mean).unwrap_or(rgb_to_linear(unpainted));
        let material = Material { color: linear_to_rgb(color * rgb_to_linear(definition.tint)), ..definition.material };
        let block = Block::new(&definition.name, material);
        Block { texture, solid: definition.solid, fields: definition.fields.clone(), ..block }
    }

    /// The block in each of its states. It stands in `fluid` where it is waterlogged, if that is translucent.
    pub fn states(&self, definition: &Definition, cube: &Block, fluid: Option<&Block>) -> Vec<(StableBlockId, Block)> {
        let elements: Vec<_> =
            definition.shape.parts().iter().map(|part| self.element(part, definition, cube)).collect();
        let fluid = fluid.filter(|fluid| fluid.material.visibility == Visibility::Translucent);
        let in_state = |state: StableBlockId| {
            let mut shape = definition.shape.in_state(&state, &elements, cube.texture);
            if let Some(fluid) = fluid.filter(|_| state.property("waterlogged") == Some("true")) {
                let tile = fluid.texture.map(|texture| texture.tiles[Face::PosY as usize]);
                let surface = ElementFace { tile, color: fluid.texture.map(|it| it.tint), ..ElementFace::default() };
                shape = Some(shape.unwrap_or_else(BlockShape::cube).in_fluid(fluid.material, 1.0, surface));
            }
            (state, Block { shape, ..cube.clone() })
        };
        definition.states.all().map(in_state).collect()
    }

    fn element(&self, part: &Part, definition: &Definition, cube: &Block) -> Element {
        let mut element = part.element;
        let is_cutout = part.is_cutout(cube.material);
        let block_tint = Some(definition.tint).filter(|&tint| tint != [255; 3] && element.material.is_none());
        for (face, path) in element.faces.iter_mut().zip(&part.textures) {
            if let (Some(face), Some(path)) = (face, path) {
                face.tile = Some(self.tile(path, is_cutout));
                face.color = face.color.or(block_tint);
            }
        }
        if let Some(material) = &mut element.material {
            let mean = || self.mean_color(part.textures.iter().flatten().map(|path| (path.as_str(), is_cutout)));
            material.color = part.color.or_else(|| mean().map(linear_to_rgb)).unwrap_or(cube.material.color);
        }
        element
    }

    fn tile(&self, path: &str, is_cutout: bool) -> u32 {
        let tile = self.pack.tile_of(path, is_cutout);
        self.moved.get(&(self.layer, tile)).copied().unwrap_or(tile)
    }

    fn mean_color<'a>(&self, textures: impl Iterator<Item = (&'a str, bool)>) -> Option<Vec3> {
        let atlas = &self.pack.textures.as_ref()?.atlas;
        let colors: Vec<_> =
            textures.map(|(path, is_cutout)| atlas.mean_color(self.pack.tile_of(path, is_cutout))).collect();
        (!colors.is_empty()).then(|| colors.iter().sum::<Vec3>() / colors.len() as f32)
    }
}
