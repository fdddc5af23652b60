//! Bulk edits, which work a chunk at a time.

use glam::IVec3;
use rustc_hash::FxHashSet;

use super::{CellBox, Chunk, Grid, Shape, Voxel};
use crate::parallel;

/// The most chunks that the box round one fill may span: a cube 4,096 cells wide.
const MAX_FILL_CHUNKS: u64 = 1 << 24;
/// The most chunks that one carve or paint reaches where a streamed grid is not loaded. The source must make each.
const MAX_UNLOADED_CHUNKS: u64 = 1 << 18;

/// An edit that was refused. The grid is as it was.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum EditError {
    /// A sphere that is not finite, or has a negative radius.
    #[error("{0:?} needs a finite centre and a finite radius of at least zero")]
    InvalidShape(Shape),
    /// A fill that would take gigabytes.
    #[error("the fill spans {chunks} chunks, and one fill may span {limit}")]
    TooLarge {
        /// Chunks in the box round the shape.
        chunks: u64,
        /// The most that are allowed.
        limit: u64,
    },
    /// A flood fill that would take too long.
    #[error("the flood reaches into more than {limit} chunks, which is the most that one flood may")]
    FloodTooLarge {
        /// The most chunks that are allowed.
        limit: u64,
    },
    /// A paste that would leave the coordinates of `i32`.
    #[error("pasting at {0} puts cells beyond ±2,147,483,647")]
    OutOfRange(IVec3),
    /// A chunk position beyond [`Grid::CHUNK_POSITIONS`].
    #[error("the cells of chunk {0} lie beyond ±2,147,483,647")]
    NoSuchChunk(IVec3),
    /// A patch that spans more than [`Patch::MAX_CHUNKS`](super::Patch::MAX_CHUNKS).
    #[error("the patch spans at least {chunks} chunks, and one patch may span {limit}")]
    PatchTooLarge {
        /// Chunks in the boxes round its edits.
        chunks: u64,
        /// The most that are allowed.
        limit: u64,
    },
}

impl Grid {
    /// Sets every cell of a shape.
    pub fn fill(&mut self, shape: impl Into<Shape>, voxel: Voxel) -> Result<(), EditError> {
        let shape = shape.into();
        if voxel.is_empty() {
            return self.carve(shape);
        }
        let positions = chunk_box(shape)?;
        if positions.volume() > MAX_FILL_CHUNKS {
            return Err(EditError::TooLarge { chunks: positions.volume(), limit: MAX_FILL_CHUNKS });
        }
        self.edit_shape(shape, positions.cells().collect(), Some(voxel), |_| voxel);
        Ok(())
    }

    /// Empties every cell of a shape.
    pub fn carve(&mut self, shape: impl Into<Shape>) -> Result<(), EditError> {
        self.paint(shape, Voxel::EMPTY)
    }

    /// Sets the cells of a shape that are not empty.
    pub fn paint(&mut self, shape: impl Into<Shape>, voxel: Voxel) -> Result<(), EditError> {
        let shape = shape.into();
        let spanned = chunk_box(shape)?;
        let positions = match &self.coverage {
            Some(_) if spanned.volume() <= MAX_UNLOADED_CHUNKS => {
                spanned.cells().filter(|&at| self.chunk(at).is_some() || !self.is_loaded(at)).collect()
            }
            coverage => {
                if coverage.is_some() {
                    let chunks = spanned.volume();
                    log::warn!(
                        "an edit spans {chunks} chunks, more than {MAX_UNLOADED_CHUNKS}, so it changes only those that are loaded"
                    );
                }
                self.chunks_in(spanned).map(|(position, _)| position).collect()
            }
        };
        let all_become = voxel.is_empty().then_some(voxel);
        self.edit_shape(shape, positions, all_become, |old| if old.is_empty() { old } else { voxel });
        Ok(())
    }

    /// Copies the solid cells of `source` into this grid, moved by `offset`.
    pub fn paste(&mut self, source: &Grid, offset: impl Into<IVec3>) -> Result<(), EditError> {
        let offset = offset.into();
        let mut positions = FxHashSet::default();
        for (position, _) in source.chunks() {
            let moved = CellBox::of_chunk(position).translated(offset).ok_or(EditError::OutOfRange(offset))?;
            positions.extend(moved.cells_to_chunks().cells());
        }
        self.rewrite_chunks(positions.into_iter().collect(), |position, old| {
            let first = (position * Chunk::SIDE).wrapping_sub(offset);
            let mut voxels = old.to_voxels();
            // Up to eight chunks of the source overlap this one.
            for part in CellBox::new(IVec3::ZERO, (first & 15).min(IVec3::ONE)).cells() {
                let from = Chunk::position_of(first.wrapping_add(part * Chunk::SIDE));
                let Some(chunk) = source.chunk(from) else { continue };
                let shift = (from * Chunk::SIDE).wrapping_sub(first);
                for cell in CellBox::new(shift.max(IVec3::ZERO), (shift + 15).min(IVec3::splat(15))).cells() {
                    let voxel = chunk.get(cell - shift);
                    if !voxel.is_empty() {
                        voxels[Chunk::index_of(cell)] = voxel;
                    }
                }
            }
            Some(Chunk::from_voxels(&voxels)).filter(|new| new != old)
        });
        Ok(())
    }

    /// Replaces every solid voxel by what `map` makes of it.
    pub fn remap(&mut self, map: impl Fn(Voxel) -> Voxel + Sync) {
        let positions = self.chunks().map(|(position, _)| position).collect();
        self.rewrite_chunks(positions, |_, old| {
            Some(old.map(|voxel| if voxel.is_empty() || voxel == Voxel::KEEP { voxel } else { map(voxel) }))
                .filter(|new| new != old)
        });
    }

    /// Passes the shape's cells through `edit`. If `edit` ignores its argument, `all_become` is its result.
    fn edit_shape(
        &mut self,
        shape: Shape,
        mut positions: Vec<IVec3>,
        all_become: Option<Voxel>,
        edit: impl Fn(Voxel) -> Voxel + Sync,
    ) {
        positions.retain(|&position| shape.touches(CellBox::of_chunk(position)));
        self.rewrite_chunks(positions, |position, old| {
            if shape.covers(CellBox::of_chunk(position)) {
                return Some(all_become.map_or_else(|| old.map(&edit), Chunk::uniform)).filter(|new| new != old);
            }
            let mut voxels = old.to_voxels();
            let mut changed = false;
            let rows = voxels.as_chunks_mut::<16>().0.iter_mut().zip(shape.rows_in(CellBox::of_chunk(position)));
            for (cells, inside) in rows.filter(|&(_, inside)| inside != 0) {
                for voxel in &mut cells[inside.trailing_zeros() as usize..=inside.ilog2() as usize] {
                    changed |= edit(*voxel) != *voxel;
                    *voxel = edit(*voxel);
                }
            }
            changed.then(|| Chunk::from_voxels(&voxels))
        });
    }

    /// Replaces the chunks for which `rewrite` gives a new one, on all cores if there are enough to pay for it.
    pub(super) fn rewrite_chunks(
        &mut self,
        positions: Vec<IVec3>,
        rewrite: impl Fn(IVec3, &Chunk) -> Option<Chunk> + Sync,
    ) {
        let unloaded = Vec::from_iter(positions.iter().copied().filter(|&position| !self.is_loaded(position)));
        let over_solid = parallel::map(&unloaded, |&at| Some((at, rewrite(at, &self.over_solid(at)?)?)));
        let rewritten =
            parallel::map(&positions, |&at| Some((at, rewrite(at, self.chunk(at).unwrap_or(&Chunk::EMPTY))?)));
        for (position, chunk) in over_solid.into_iter().flatten() {
            self.set_over_solid(position, chunk);
        }
        for (position, chunk) in rewritten.into_iter().flatten() {
            self.replace_chunk(position, chunk);
        }
    }
}

pub(super) fn chunk_box(shape: Shape) -> Result<CellBox, EditError> {
    shape.bounds().map(CellBox::cells_to_chunks).ok_or(EditError::InvalidShape(shape))
}
