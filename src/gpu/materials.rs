//! The palette as shaders see it.

use bytemuck::{Pod, Zeroable};
use encase::ShaderType;

use crate::blocks::{Block, Palette, Visibility};
use crate::color::rgb_to_linear;
use crate::world::Voxel;

bitflags::bitflags! {
    /// What a voxel asks of the renderer. A scene's shaders hold code only for the traits of its voxels.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct BlockTraits: u8 {
        const BLOCK = 1;
        const TEXTURED = 2;
        const CUTOUT = 4;
        const TRANSLUCENT = 8;
        const EMISSIVE = 16;
        const INVISIBLE = 32;
        /// A block that the palette does not have, or not yet.
        const UNKNOWN = 64;
        /// It can mirror something, or let something through.
        const GLOSSY = 128;
    }
}

impl BlockTraits {
    fn of_block(block: &Block, palette: &Palette) -> Self {
        let textured = valid_tiles(block, palette).is_some();
        let mut traits = Self::BLOCK;
        traits.set(Self::TEXTURED, textured);
        traits.set(Self::CUTOUT, textured && block.material.visibility == Visibility::Cutout);
        traits.set(Self::TRANSLUCENT, block.material.visibility == Visibility::Translucent);
        traits.set(Self::INVISIBLE, block.material.visibility == Visibility::Empty);
        traits.set(Self::EMISSIVE, block.material.emission > 0.0);
        let is_smooth = block.material.roughness < 1.0 || block.material.metal > 0.0;
        traits.set(Self::GLOSSY, is_smooth || traits.contains(Self::TRANSLUCENT));
        traits
    }
}

/// A block whose tiles the atlas lacks shows its plain colour.
fn valid_tiles(block: &Block, palette: &Palette) -> Option<[u32; 6]> {
    let count = palette.atlas()?.tile_count();
    Some(block.texture?.tiles).filter(|tiles| tiles.iter().all(|&tile| tile < count))
}

/// `Material` in `shaders/trace/material.wesl`.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable, ShaderType)]
#[repr(C)]
pub(crate) struct Material {
    color_and_traits: u32,
    tint: u32,
    emission: f32,
    roughness: f32,
    metal: f32,
    opacity: f32,
    absorption: f32,
    ior: f32,
}

impl Material {
    fn traits(&self) -> BlockTraits {
        BlockTraits::from_bits_retain(self.color_and_traits.to_le_bytes()[3])
    }

    pub fn glows(&self) -> bool {
        self.emission > 0.0
    }

    /// The mean over its colours of the light that it gives off.
    pub fn radiance(&self) -> f32 {
        let [color @ .., _] = self.color_and_traits.to_le_bytes();
        self.emission * rgb_to_linear(color).element_sum() / 3.0
    }
}

/// One block of the tables.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MaterialRow {
    material: Material,
    tiles: [u32; 6],
    padding: [u32; 2],
}

/// A row for each block, and a last one for ids that the palette does not know.
#[derive(Clone)]
pub(crate) struct Materials(Vec<MaterialRow>);

impl Materials {
    pub fn new(palette: &Palette) -> Self {
        let row = |block: &Block, traits: BlockTraits| {
            let word = |[red, green, blue]: [u8; 3], top| u32::from_le_bytes([red, green, blue, top]);
            let material = Material {
                color_and_traits: word(block.material.color, traits.bits()),
                tint: word(block.texture.map_or([255; 3], |texture| texture.tint), 255),
                emission: block.material.emission,
                roughness: block.material.roughness,
                metal: block.material.metal,
                opacity: block.material.opacity,
                absorption: block.material.absorption,
                ior: block.material.ior,
            };
            MaterialRow { material, tiles: valid_tiles(block, palette).unwrap_or_default(), padding: [0; 2] }
        };
        let unknown = row(&Block::new("", Palette::PLACEHOLDER), BlockTraits::BLOCK | BlockTraits::UNKNOWN);
        let known = palette.blocks().map(|(_, block)| row(block, BlockTraits::of_block(block, palette)));
        Self(known.chain([unknown]).collect())
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }

    pub fn of(&self, voxel: Voxel) -> Option<&Material> {
        voxel.as_block().map(|id| &self.0[id.index().min(self.0.len() - 1)].material)
    }

    pub fn traits(&self, voxel: Voxel) -> BlockTraits {
        let plain = if voxel.is_empty() { BlockTraits::INVISIBLE } else { BlockTraits::default() };
        self.of(voxel).map_or(plain, Material::traits)
    }

    /// Whether it only adds blocks to `earlier`.
    pub fn extends(&self, earlier: &Self) -> bool {
        self.bytes().starts_with(bytemuck::cast_slice(&earlier.0[..earlier.0.len() - 1]))
    }

    /// Whether chunks that were packed under `earlier` are still right.
    pub fn packs_like(&self, earlier: &Self) -> bool {
        let known = &earlier.0[..earlier.0.len() - 1];
        known.len() < self.0.len()
            && known.iter().zip(&self.0).all(|(old, new)| old.material.traits() == new.material.traits())
    }
}
