//! The bricks of a chunk that hold glowing voxels.

use std::sync::OnceLock;

use glam::IVec3;

use crate::blocks::Face;
use crate::gpu::material_rows::BlockTraits;
use crate::gpu::materials::Materials;
use crate::world::{CellBox, Chunk};

#[derive(Clone, Copy)]
pub(super) struct Brick {
    /// Its lowest cell, within the chunk.
    pub corner: IVec3,
    /// For each face of [`Face::ALL`], the glowing voxels that show it, with x fastest.
    pub faces: [u64; 6],
    /// Round those voxels, within the chunk.
    pub bounds: CellBox,
    /// The sum of their radiance.
    pub power: f32,
}

/// A chunk that gives off light. Its bricks are found when first needed, and kept until it is edited.
#[derive(Clone)]
pub(crate) struct GlowingChunk {
    chunk: Chunk,
    bricks: OnceLock<Vec<Brick>>,
}

impl GlowingChunk {
    pub fn new(chunk: Chunk) -> Self {
        Self { chunk, bricks: OnceLock::new() }
    }

    /// Call it when the materials have changed.
    pub fn forget_bricks(&mut self) {
        self.bricks.take();
    }

    pub(super) fn bricks(&self, materials: &Materials) -> &[Brick] {
        self.bricks.get_or_init(|| find_bricks(&self.chunk, materials))
    }
}

/// A face on the chunk's border counts as shown. If it is not, nothing is ever seen to be lit by it.
fn find_bricks(chunk: &Chunk, materials: &Materials) -> Vec<Brick> {
    let see_through = BlockTraits::INVISIBLE | BlockTraits::SEE_THROUGH;
    let is_open = |cell| {
        !CellBox::of_chunk(IVec3::ZERO).contains(cell) || materials.traits(chunk.get(cell)).intersects(see_through)
    };
    let mut bricks = [None::<Brick>; 64];
    let index = |at: IVec3| at.dot(IVec3::new(1, 4, 16)) as usize;
    for (cell, voxel) in chunk.solid_cells() {
        let radiance = materials.radiance(voxel);
        if radiance <= 0.0 {
            continue;
        }
        // A shape also lights the faces round its own cell.
        let has_gaps = materials.traits(voxel).contains(BlockTraits::GAPPED);
        let shown = Face::ALL.map(|face| has_gaps || is_open(cell + face.normal()));
        if shown.contains(&true) {
            let blank = Brick { corner: cell & !3, faces: [0; 6], bounds: CellBox::at(cell), power: 0.0 };
            let brick = bricks[index(cell >> 2)].get_or_insert(blank);
            for (mask, is_shown) in brick.faces.iter_mut().zip(shown) {
                *mask |= u64::from(is_shown) << index(cell & 3);
            }
            brick.bounds = brick.bounds.union(CellBox::at(cell));
            brick.power += radiance;
        }
    }
    bricks.into_iter().flatten().collect()
}
