//! One row of the table of materials: a block, or a face of a shape.

use bytemuck::{Pod, Zeroable};
use encase::ShaderType;
use rustc_hash::FxHashMap;

use crate::blocks::{self, MaterialKey, Visibility};
use crate::color::rgb_to_linear;

bitflags::bitflags! {
    /// What a voxel asks of the renderer. A scene's shaders hold code only for the traits of its voxels.
    ///
    /// A row holds the low byte.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct BlockTraits: u16 {
        const SHAPED = 1;
        const TEXTURED = 1 << 1;
        const CUTOUT = 1 << 2;
        const TRANSLUCENT = 1 << 3;
        /// A translucent face with no body behind it.
        const SHEET = 1 << 4;
        const CLOUD = 1 << 5;
        const BLOCK = 1 << 8;
        const EMISSIVE = 1 << 9;
        const INVISIBLE = 1 << 10;
        /// A block that the palette does not have, or not yet.
        const UNKNOWN = 1 << 11;
        /// It can mirror something, or let something through.
        const GLOSSY = 1 << 12;
        /// A shape that leaves rays a way through its cell.
        const GAPPED = 1 << 13;
    }
}

impl BlockTraits {
    /// A ray may get through a cell that has any of these.
    pub const SEE_THROUGH: Self = Self::CUTOUT.union(Self::TRANSLUCENT).union(Self::GAPPED);

    pub(super) fn of_material(material: blocks::Material, is_textured: bool) -> Self {
        let mut traits = Self::BLOCK;
        traits.set(Self::TEXTURED, is_textured);
        traits.set(Self::CUTOUT, is_textured && material.visibility == Visibility::Cutout);
        traits.set(Self::TRANSLUCENT, material.visibility == Visibility::Translucent);
        traits.set(Self::CLOUD, material.is_cloud());
        traits.set(Self::INVISIBLE, material.visibility == Visibility::Empty);
        traits.set(Self::EMISSIVE, material.emission > 0.0);
        let is_smooth = material.roughness < 1.0 || material.metal > 0.0;
        traits.set(Self::GLOSSY, is_smooth || traits.contains(Self::TRANSLUCENT));
        traits
    }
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
    /// The mean over its colours of the light that it gives off.
    pub fn radiance(&self) -> f32 {
        let [color @ .., _] = self.color_and_traits.to_le_bytes();
        if self.emission > 0.0 { self.emission * rgb_to_linear(color).element_sum() / 3.0 } else { 0.0 }
    }
}

/// One block of the tables.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct MaterialRow {
    pub material: Material,
    /// A block's tile for each face. A face of a shape has its place in its tile instead: where the origin of its plane
    /// is, and how far a cell along each of the plane's axes leads.
    pub tiles: [u32; 6],
    /// The word of a block's shape, or the tile of a face.
    pub shape_or_tile: u32,
    /// The eighths of its cell that keep out the sky, and from bit 8 the number of its translucent material.
    pub octants_and_body: u32,
}

impl MaterialRow {
    pub fn new(material: blocks::Material, tint: [u8; 3], traits: BlockTraits, body: u32) -> Self {
        let word = |[red, green, blue]: [u8; 3], top| u32::from_le_bytes([red, green, blue, top]);
        let material = match material.is_cloud() {
            true => blocks::Material { opacity: 0.0, absorption: material.scattering, ior: 1.0, ..material },
            false => material,
        };
        let material = Material {
            color_and_traits: word(material.color, traits.bits() as u8),
            tint: word(tint, 255),
            emission: material.emission,
            roughness: material.roughness,
            metal: material.metal,
            opacity: material.opacity,
            absorption: material.absorption,
            ior: material.ior,
        };
        Self { material, octants_and_body: body << 8, ..Self::zeroed() }
    }
}

/// Numbers translucent materials from 1. Among shapes, bodies with the same number merge.
#[derive(Default)]
pub(super) struct Bodies(FxHashMap<MaterialKey, u32>);

impl Bodies {
    pub fn number_of(&mut self, material: blocks::Material) -> u32 {
        let next = self.0.len() as u32 + 1;
        if material.visibility == Visibility::Translucent { *self.0.entry(material.key()).or_insert(next) } else { 0 }
    }
}
