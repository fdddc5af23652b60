//! The coarse levels of one region, stored as a `.vxc` with a grid for each level.

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::reduction::Chunks;
use crate::blocks::Palette;
use crate::formats::FormatError;
use crate::formats::minecraft::Lexicon;
use crate::formats::vxc::{self, Reader};
use crate::world::{CellBox, Chunk, Scene, Voxel};

/// The level at which a region is one chunk wide.
pub(super) const TOP: u32 = 5;

/// Stored this far apart, the chunks of a streamer's tile have their pages of the file to themselves.
const SPREAD: IVec3 = IVec3::new(2, 1, 2);

/// `levels` are those from one up.
pub(super) fn encode(levels: &[Chunks], lexicon: &Lexicon) -> Result<Vec<u8>, FormatError> {
    let (mut scene, mut stored) = (Scene::new(), FxHashMap::from_iter([(Voxel::EMPTY, Voxel::EMPTY)]));
    for (voxel, _) in levels.iter().flat_map(Chunks::values).flat_map(Chunk::counts) {
        let reserve = || lexicon.word(voxel).map_or(voxel, |word| Voxel::block(scene.palette_mut().reserve(&word.id)));
        stored.entry(voxel).or_insert_with(reserve);
    }
    for level in levels {
        scene.add_grid(level.iter().map(|(at, chunk)| (at * SPREAD, chunk.map(|voxel| stored[&voxel]))).collect());
    }
    let mut bytes = Vec::new();
    vxc::write(&scene, &mut bytes).map(|()| bytes)
}

/// An open pyramid.
pub(super) struct Pyramid {
    reader: Reader,
    /// The lexicon's voxel for each block of the file.
    voxels: Vec<Voxel>,
}

impl Pyramid {
    pub fn new(reader: Reader, lexicon: &Lexicon) -> Result<Self, FormatError> {
        let palette: &Palette = reader.palette();
        let voxel = |(id, _)| palette.stable_id(id).map_or(Ok(Voxel::EMPTY), |id| lexicon.voxel_of_id(id));
        Ok(Self { voxels: palette.blocks().map(voxel).collect::<Result<_, _>>()?, reader })
    }

    pub fn chunks(&self, level: u32, positions: CellBox) -> Result<Vec<(IVec3, Chunk)>, FormatError> {
        let stored = CellBox::new(positions.min() * SPREAD, positions.max() * SPREAD);
        let in_lexicon = |voxel: Voxel| voxel.as_block().map_or(voxel, |id| self.voxels[id.index()]);
        let chunks = self.reader.chunks_in(level as usize - 1, stored)?.into_iter();
        Ok(chunks.map(|(position, chunk)| (position / SPREAD, chunk.map(in_lexicon))).collect())
    }
}
