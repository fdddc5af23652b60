//! Giving a section's grass, leaves and water their biomes.

use std::array::from_fn;

use fastnbt::Value;
use glam::IVec3;

use crate::formats::minecraft::biomes::Biome;
use crate::formats::minecraft::lexicon::Lexicon;
use crate::world::{Chunk, Voxel};

/// The biomes of one section.
pub(super) enum Biomes {
    One(Biome),
    /// One for each x and z.
    Flat(Box<[Biome; 256]>),
    /// One for each 4³ cells.
    Cubes([Biome; 64]),
}

impl Biomes {
    /// From the array of a column up to 1.17, whose lowest section is at `floor`. Its length tells its version.
    pub fn of_numbers(array: Option<&Value>, y: i32, floor: i32) -> Self {
        let biome = |number: i32| Biome::numbered(number.cast_unsigned());
        match array {
            Some(Value::ByteArray(bytes)) if bytes.len() == 256 => {
                Self::Flat(Box::new(from_fn(|index| biome(bytes[index].cast_unsigned().into()))))
            }
            Some(Value::IntArray(ints)) if ints.len() == 256 => {
                Self::Flat(Box::new(from_fn(|index| biome(ints[index]))))
            }
            Some(Value::IntArray(ints)) if ints.len() >= 1024 => {
                let first = 64 * ((y - floor.min(0)) as usize).min(ints.len() / 64 - 1);
                Self::Cubes(from_fn(|index| biome(ints[first + index])))
            }
            _ => Self::One(Biome::PLAINS),
        }
    }

    fn all(&self) -> &[Biome] {
        match self {
            Self::One(biome) => std::slice::from_ref(biome),
            Self::Flat(biomes) => &biomes[..],
            Self::Cubes(biomes) => biomes,
        }
    }

    fn at(&self, IVec3 { x, y, z }: IVec3) -> Biome {
        match self {
            Self::One(biome) => *biome,
            Self::Flat(biomes) => biomes[(x + 16 * z) as usize],
            Self::Cubes(biomes) => biomes[(x / 4 + z / 4 * 4 + y / 4 * 16) as usize],
        }
    }

    pub fn tint(&self, chunk: Chunk, lexicon: &Lexicon) -> Chunk {
        let first = self.all()[0];
        if self.all().iter().all(|&biome| biome == first) {
            return if first == Biome::PLAINS { chunk } else { chunk.map(|voxel| lexicon.in_biome(voxel, first)) };
        }
        let is_tinted = |voxel| lexicon.word(voxel).is_some_and(|word| word.is_tinted);
        if !chunk.counts().into_iter().any(|(voxel, _)| is_tinted(voxel)) {
            return chunk;
        }
        let (mut voxels, mut last) = (chunk.to_voxels(), (Voxel::EMPTY, first, Voxel::EMPTY));
        for (index, _) in chunk.unpack(is_tinted).into_iter().enumerate().filter(|&(_, is_tinted)| is_tinted) {
            let (voxel, biome) = (voxels[index], self.at(Chunk::cell_at(index)));
            if (voxel, biome) != (last.0, last.1) {
                last = (voxel, biome, lexicon.in_biome(voxel, biome));
            }
            voxels[index] = last.2;
        }
        Chunk::from_voxels(&voxels)
    }
}
