//! A file's own palette.

use rustc_hash::FxHashMap;

use super::Document;
use crate::blocks::{Material, Palette, Visibility};
use crate::world::{Edit, Grid, GridId, Scene, Voxel};

/// The 255 colours of a file, each with its material. They go by their index, from 1 to 255.
///
/// Each has a voxel of its own, even where two look alike, so a model keeps its indices however it is edited.
#[derive(Clone, Debug, PartialEq)]
pub struct Swatches {
    /// The first is never used.
    pub(crate) materials: [Material; 256],
    /// The indices in the order that an editor shows them.
    pub(crate) order: [u8; 255],
}

/// MagicaVoxel's own palette: a colour cube without black, then ramps of red, green, blue and grey.
impl Default for Swatches {
    fn default() -> Self {
        let cube = (0..215).map(|index: u8| [index / 36, index / 6 % 6, index % 6].map(|step| 255 - 51 * step));
        let ramps = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]].into_iter().flat_map(|channels: [u8; 3]| {
            (1..15).rev().filter(|step| step % 3 != 0).map(move |step| channels.map(|on| on * step * 17))
        });
        let mut materials = [Material::matte([0; 3]); 256];
        for (material, color) in materials[1..].iter_mut().zip(cube.chain(ramps)) {
            material.color = color;
        }
        Self { materials, order: std::array::from_fn(|place| place as u8 + 1) }
    }
}

impl Swatches {
    /// The indices in the order that the file's editor shows them.
    pub fn order(&self) -> &[u8] {
        &self.order
    }

    /// The colour and material of an index.
    pub fn material(&self, index: u8) -> Material {
        self.materials[usize::from(index)]
    }

    /// The voxel that stands for an index. It is a plain colour if it can be, and otherwise a block of `palette`.
    pub fn voxel(&self, index: u8, palette: &mut Palette) -> Voxel {
        let material = self.material(index);
        match self.first_like(material) {
            _ if index == 0 => Voxel::EMPTY,
            Some(first) if first < index => Voxel::block(palette.intern_twin(material, index)),
            _ => Voxel::with_material(palette, material),
        }
    }

    /// The index that a voxel stands for. A block that has a name stands for none.
    pub fn index_of(&self, voxel: Voxel, palette: &Palette) -> Option<u8> {
        let block = voxel.as_block();
        let material = voxel.material(palette).filter(|_| block.is_none_or(|id| palette.stable_id(id).is_none()))?;
        let own = block.and_then(|id| palette.twin_number(id)).filter(|&index| self.material(index) == material);
        own.or_else(|| self.first_like(material))
    }

    pub(crate) fn first_like(&self, material: Material) -> Option<u8> {
        (1..=u8::MAX).find(|&index| self.material(index) == material)
    }

    /// The nearest material that a file holds exactly.
    pub(crate) fn storable(material: Material) -> Material {
        let Material { color, emission, roughness, metal, .. } = material.clamped();
        match material.visibility {
            Visibility::Translucent => material.clamped(),
            _ => Material { emission, roughness, metal, ..Material::matte(color) },
        }
    }
}

impl Document {
    /// Changes a colour or its material, in the palette and in every model. The records let [`Grid::undo`] take back
    /// what it did to the models.
    pub fn set_swatch(&mut self, index: u8, material: Material, scene: &mut Scene) -> Vec<(GridId, Edit)> {
        let before = self.swatches.clone();
        self.swatches.materials[usize::from(index)] = Swatches::storable(material);
        let used = Grid::voxel_counts(self.models.iter().filter_map(|model| scene.grid(model.grid)));
        let successor = |old: Voxel| {
            let index = before.index_of(old, scene.palette())?;
            Some((old, self.swatches.voxel(index, scene.palette_mut()))).filter(|(old, new)| old != new)
        };
        let successors: FxHashMap<_, _> = used.into_keys().filter_map(successor).collect();
        let remap = |model: &super::Model| {
            let grid = scene.grid_mut(model.grid).filter(|_| !successors.is_empty())?;
            let ((), edit) = grid.record(|grid| grid.remap(|voxel| successors.get(&voxel).copied().unwrap_or(voxel)));
            (!edit.is_empty()).then_some((model.grid, edit))
        };
        self.models.iter().filter_map(remap).collect()
    }
}
