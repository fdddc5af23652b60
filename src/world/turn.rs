//! Quarter turns and mirrors of a grid.

use glam::IVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Chunk, EditError, Grid, Voxel};
use crate::blocks::{Palette, Turn};

impl Grid {
    /// A copy that is turned or mirrored about the corner at the origin, so that each cell goes to [`Turn::cell`].
    ///
    /// The states of its blocks turn with it, by [`Palette::turned`], which may add blocks to `palette`.
    ///
    /// ```
    /// use voxcast::blocks::Turn;
    /// use voxcast::{Face, Grid, Palette, Voxel};
    ///
    /// let mut palette = Palette::builtin();
    /// let mut grid = Grid::new();
    /// grid.set([0, 0, -5], Voxel::named(&palette, "core:plank_stairs[facing=north]").unwrap());
    /// let turned = grid.turned(Turn::clockwise(Face::PosY, 1), &mut palette);
    /// assert_eq!(Some(turned.get([4, 0, 0])), Voxel::named(&palette, "core:plank_stairs[facing=east]"));
    /// ```
    pub fn turned(&self, turn: Turn, palette: &mut Palette) -> Grid {
        let mut blocks = Vec::from_iter(Grid::blocks_used([self]));
        // Sorted, so that new blocks get the same ids on every run.
        blocks.sort_unstable();
        let turned_blocks: FxHashMap<_, _> =
            blocks.into_iter().map(|id| (Voxel::block(id), Voxel::block(palette.turned(id, turn)))).collect();
        let turn_voxel = |voxel| turned_blocks.get(&voxel).copied().unwrap_or(voxel);

        let sources: [usize; Chunk::VOLUME] =
            std::array::from_fn(|index| Chunk::index_of(turn.inverse().cell(Chunk::cell_at(index))));
        let turn_chunk = |chunk: &Chunk| match chunk.as_uniform() {
            Some(voxel) => Chunk::uniform(turn_voxel(voxel)),
            None => {
                let voxels = chunk.unpack(turn_voxel);
                Chunk::from_voxels(&sources.map(|index| voxels[index]))
            }
        };
        let chunks: Vec<_> = self.chunks().collect();
        let turned: Vec<_> =
            chunks.par_iter().map(|&(position, chunk)| (turn.cell(position), turn_chunk(chunk))).collect();
        turned.into_iter().collect()
    }

    /// Copies the solid cells of `source` into this grid, first [`turned`](Self::turned) and then moved by `offset`.
    pub fn paste_turned(
        &mut self,
        source: &Grid,
        turn: Turn,
        offset: impl Into<IVec3>,
        palette: &mut Palette,
    ) -> Result<(), EditError> {
        self.paste(&source.turned(turn, palette), offset)
    }
}
