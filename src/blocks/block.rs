//! The definition of a block.

use std::collections::BTreeMap;

use super::{Atlas, BlockShape, Material, Turn, Visibility};

/// The tiles on a block's faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BlockTexture {
    /// The atlas tile of each face, in the order −X, −Y, −Z, +X, +Y, +Z.
    pub tiles: [u32; 6],
    /// An sRGB colour that multiplies the texels.
    pub tint: [u8; 3],
}

impl BlockTexture {
    /// Untinted tiles, in the order −X, −Y, −Z, +X, +Y, +Z.
    pub fn new(tiles: [u32; 6]) -> Self {
        Self { tiles, tint: [255; 3] }
    }

    /// The texture with each tile in its new place, if all have one.
    fn renumbered(mut self, place_of: impl Fn(u32) -> Option<u32>) -> Option<Self> {
        for tile in &mut self.tiles {
            *tile = place_of(*tile)?;
        }
        Some(self)
    }
}

/// What a block looks like, and what a game knows of it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Block {
    /// A label for people. It identifies nothing.
    pub name: String,
    /// How it answers light. The elements of a shape may have materials of their own.
    pub material: Material,
    /// Its tiles, if it is not a plain colour. On a shape they go to the faces that name no tile or colour.
    pub texture: Option<BlockTexture>,
    /// Its shape, if it is not a cube.
    pub shape: Option<BlockShape>,
    /// Whether it stops a body that moves: false for water and flowers. Drawing ignores it.
    pub solid: bool,
    /// A game's own fields, such as `hardness`. voxcast gives them no meaning, and saves do not hold them.
    pub fields: BTreeMap<String, serde_json::Value>,
}

impl Block {
    /// An untextured cube, which is solid unless it is invisible.
    pub fn new(name: impl Into<String>, material: Material) -> Self {
        let solid = material.visibility != Visibility::Empty;
        Self { name: name.into(), material, texture: None, shape: None, solid, fields: BTreeMap::new() }
    }

    /// The block with a shape.
    pub fn with_shape(self, shape: BlockShape) -> Self {
        Self { shape: Some(shape), ..self }
    }

    /// Its shape, with its texture on the plain faces.
    pub(crate) fn textured_shape(&self) -> Option<BlockShape> {
        let shape = self.shape.as_ref()?;
        Some(self.texture.map_or_else(|| shape.clone(), |texture| shape.textured(texture)))
    }

    /// The block with its shape and its textures turned.
    pub(crate) fn turned(&self, turn: Turn) -> Self {
        let cube = || self.texture.map(|texture| BlockShape::cube().textured(texture));
        Self { shape: self.textured_shape().or_else(cube).map(|shape| shape.turned(turn)), ..self.clone() }
    }

    /// Each tile that it shows, with the visibility of what shows it.
    pub(crate) fn tiles(&self) -> impl Iterator<Item = (u32, Visibility)> {
        let on_cube =
            self.texture.iter().flat_map(|texture| texture.tiles).map(|tile| (tile, self.material.visibility));
        let on_shape = self.shape.iter().flat_map(BlockShape::tiles);
        on_cube.chain(on_shape.map(|(element, tile)| (tile, element.material.unwrap_or(self.material).visibility)))
    }

    /// The block with each tile of `atlas` in its new place. What has none shows its mean colour.
    pub(crate) fn renumbered(&self, atlas: Option<&Atlas>, place_of: impl Fn(u32) -> Option<u32>) -> Self {
        let shape = self.textured_shape().map(|shape| shape.renumbered(atlas, &place_of));
        Self { texture: self.texture.and_then(|texture| texture.renumbered(&place_of)), shape, ..self.clone() }
    }
}
