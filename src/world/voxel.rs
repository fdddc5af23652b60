//! The contents of one cell.

use std::fmt;

use bytemuck::{Pod, Zeroable};

use crate::blocks::{BlockId, BlockShape, Material, Palette, Visibility};

/// The contents of one cell, in 32 bits: nothing, a matte true colour, or a block of the scene's palette.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct Voxel(u32);

const COLOR_TAG: u32 = 1 << 24;
const BLOCK_TAG: u32 = 1 << 31;

impl Voxel {
    /// No voxel.
    pub const EMPTY: Self = Self(0);

    /// In a patch or an overlay: the cell keeps what it holds. No grid holds it.
    pub(crate) const KEEP: Self = Self(1 << 30);

    /// An opaque, matte voxel of an sRGB colour.
    pub const fn color([red, green, blue]: [u8; 3]) -> Self {
        Self(COLOR_TAG | u32::from_le_bytes([red, green, blue, 0]))
    }

    /// A block of the scene's palette.
    pub const fn block(id: BlockId) -> Self {
        Self(BLOCK_TAG | id.0)
    }

    /// The voxel for a stable id such as `"core:stone"`, if the palette knows it. Air gives [`Voxel::EMPTY`].
    pub fn named(palette: &Palette, stable_id: &str) -> Option<Self> {
        let voxel = Self::block(palette.id_of(stable_id)?);
        Some(if voxel.is_visible(palette) { voxel } else { Self::EMPTY })
    }

    /// The voxel for a material: a true colour if it is matte, or else a nameless block of `palette`.
    pub fn with_material(palette: &mut Palette, material: Material) -> Self {
        match material.visibility {
            Visibility::Empty => Self::EMPTY,
            _ if material == Material::matte(material.color) => Self::color(material.color),
            _ => Self::block(palette.intern(material)),
        }
    }

    /// Whether the cell holds nothing.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The sRGB colour, if this is a true colour.
    pub const fn as_color(self) -> Option<[u8; 3]> {
        let [red, green, blue, _] = self.0.to_le_bytes();
        if self.0 != 0 && self.0 & BLOCK_TAG == 0 { Some([red, green, blue]) } else { None }
    }

    /// The block, if this is one.
    pub const fn as_block(self) -> Option<BlockId> {
        if self.0 & BLOCK_TAG != 0 { Some(BlockId(self.0 & !BLOCK_TAG)) } else { None }
    }

    /// How the voxel looks under `palette`, or `None` if it is empty.
    pub fn material(self, palette: &Palette) -> Option<Material> {
        match self.as_block() {
            Some(id) => Some(palette.block(id).map_or(Palette::PLACEHOLDER, |block| block.material)),
            None => self.as_color().map(Material::matte),
        }
    }

    /// Whether anything is drawn: the voxel is neither empty nor a block of air.
    pub fn is_visible(self, palette: &Palette) -> bool {
        self.material(palette).is_some_and(|material| material.visibility != Visibility::Empty)
    }

    /// Whether it stops a body that moves: a colour, or a block that is [`solid`](crate::blocks::Block::solid).
    pub fn is_solid(self, palette: &Palette) -> bool {
        self.as_block().and_then(|id| palette.block(id)).map_or(!self.is_empty(), |block| block.solid)
    }

    /// The shape of its block, if that has one, and the block's material.
    pub(crate) fn shape(self, palette: &Palette) -> Option<(&BlockShape, Material)> {
        let block = palette.block(self.as_block()?)?;
        Some((block.shape.as_ref()?, block.material))
    }

    /// What a cell that holds `old` becomes when this is written to it.
    pub(crate) fn or(self, old: Self) -> Self {
        if self == Self::KEEP { old } else { self }
    }

    /// The word that shaders read.
    pub(crate) const fn bits(self) -> u32 {
        self.0
    }
}

impl fmt::Debug for Voxel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.as_color(), self.as_block()) {
            (Some([red, green, blue]), _) => write!(f, "#{red:02x}{green:02x}{blue:02x}"),
            (_, Some(id)) => write!(f, "{id:?}"),
            _ => f.write_str("Empty"),
        }
    }
}
