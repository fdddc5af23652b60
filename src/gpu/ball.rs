//! A ball round a small grid's voxels. Unlike their box it does not grow when the grid is turned.

use glam::{DVec3, IVec3};

use crate::world::{CellBox, Chunk, Grid};

/// Larger grids are terrain rather than things that tumble, and are not worth the search.
const MAX_CHUNKS: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Ball {
    pub center: DVec3,
    pub radius: f64,
}

impl Ball {
    pub fn around(grid: &Grid) -> Option<Self> {
        let (low, high) = Some(grid).filter(|grid| grid.chunk_count() <= MAX_CHUNKS)?.bounds()?.span();
        let mut ball = Self { center: low.midpoint(high), radius: (high - low).max_element() / 2.0 };
        grid.chunks().for_each(|(position, chunk)| ball.enclose(position, chunk));
        Some(ball)
    }

    /// Grows, about the same centre, to hold a chunk's voxels.
    pub fn enclose(&mut self, position: IVec3, chunk: &Chunk) {
        let farthest = |cells: CellBox| {
            let (low, high) = cells.span();
            (self.center - low).max(high - self.center).length_squared()
        };
        let mut squared = self.radius * self.radius;
        if farthest(CellBox::of_chunk(position)) <= squared {
            return;
        }
        for (row, cells) in chunk.unpack(|voxel| !voxel.is_empty()).as_chunks::<16>().0.iter().enumerate() {
            if let Some((first, last)) =
                cells.iter().position(|&solid| solid).zip(cells.iter().rposition(|&solid| solid))
            {
                let cell = |x: usize| position * Chunk::SIDE + Chunk::cell_at(16 * row + x);
                squared = squared.max(farthest(CellBox::new(cell(first), cell(last))));
            }
        }
        self.radius = squared.sqrt().max(self.radius);
    }
}
