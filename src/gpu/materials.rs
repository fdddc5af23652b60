//! The palette as shaders see it.

use bytemuck::{Pod, Zeroable};

use crate::blocks::{Block, Palette, Visibility};
use crate::world::Voxel;

/// What a voxel asks of the renderer. A scene's shaders hold code only for the traits of its voxels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct BlockTraits(u8);

impl BlockTraits {
    pub const BLOCK: Self = Self(1);
    pub const TEXTURED: Self = Self(2);
    pub const CUTOUT: Self = Self(4);
    pub const TRANSLUCENT: Self = Self(8);
    pub const EMISSIVE: Self = Self(16);
    pub const INVISIBLE: Self = Self(32);
    /// A block that the palette does not have, or not yet.
    pub const UNKNOWN: Self = Self(64);

    pub fn has(self, traits: Self) -> bool {
        self.0 & traits.0 != 0
    }

    fn of_block(block: &Block, palette: &Palette) -> Self {
        let textured = valid_tiles(block, palette).is_some();
        let when = |condition: bool, traits: Self| if condition { traits } else { Self::default() };
        Self::BLOCK
            | when(textured, Self::TEXTURED)
            | when(textured && block.material.visibility == Visibility::Cutout, Self::CUTOUT)
            | when(block.material.visibility == Visibility::Translucent, Self::TRANSLUCENT)
            | when(block.material.visibility == Visibility::Empty, Self::INVISIBLE)
            | when(block.material.emission > 0.0, Self::EMISSIVE)
    }
}

impl std::ops::BitOr for BlockTraits {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A block whose tiles the atlas lacks shows its plain colour.
fn valid_tiles(block: &Block, palette: &Palette) -> Option<[u32; 6]> {
    let count = palette.atlas()?.tile_count();
    Some(block.texture?.tiles).filter(|tiles| tiles.iter().all(|&tile| tile < count))
}

/// `Material` in `shaders/trace/material.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct MaterialRow {
    pub color: [u8; 3],
    traits: u8,
    tint: [u8; 4],
    pub emission: f32,
    roughness: f32,
    metal: f32,
    opacity: f32,
    absorption: f32,
    ior: f32,
    tiles: [u32; 6],
}

/// A row for each block, and a last one for ids that the palette does not know.
#[derive(Clone)]
pub(super) struct Materials(Vec<MaterialRow>);

impl Materials {
    pub fn new(palette: &Palette) -> Self {
        let placeholder = Block::new("", Palette::PLACEHOLDER);
        let row = |block: &Block| {
            let material = block.material;
            let [red, green, blue] = block.texture.map_or([255; 3], |texture| texture.tint);
            MaterialRow {
                color: material.color,
                traits: BlockTraits::of_block(block, palette).0,
                tint: [red, green, blue, 255],
                emission: material.emission,
                roughness: material.roughness,
                metal: material.metal,
                opacity: material.opacity,
                absorption: material.absorption,
                ior: material.ior,
                tiles: valid_tiles(block, palette).unwrap_or_default(),
            }
        };
        let unknown = MaterialRow { traits: (BlockTraits::BLOCK | BlockTraits::UNKNOWN).0, ..row(&placeholder) };
        Self(palette.blocks().map(|(_, block)| row(block)).chain([unknown]).collect())
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }

    pub fn row(&self, voxel: Voxel) -> Option<&MaterialRow> {
        voxel.as_block().map(|id| &self.0[id.index().min(self.0.len() - 1)])
    }

    pub fn traits(&self, voxel: Voxel) -> BlockTraits {
        let plain = if voxel.is_empty() { BlockTraits::INVISIBLE } else { BlockTraits::default() };
        self.row(voxel).map_or(plain, |row| BlockTraits(row.traits))
    }

    /// Whether chunks that were packed under `earlier` are still right.
    pub fn packs_like(&self, earlier: &Self) -> bool {
        let known = &earlier.0[..earlier.0.len() - 1];
        known.len() < self.0.len() && known.iter().zip(&self.0).all(|(old, new)| old.traits == new.traits)
    }
}
