//! Props as they look on the coarse levels.

use std::cmp::Reverse;
use std::sync::OnceLock;

use glam::{IVec2, IVec3, ivec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::props::Prop;
use crate::world::Voxel;

/// At this level a tree is about one voxel.
pub(super) const SMALLEST_LEVEL: u32 = 3;

/// By level, how much more room a miniature takes than its prop's voxels. A ragged crown hides more than it fills.
const BULK: [f32; SMALLEST_LEVEL as usize] = [1.15, 1.3, 1.6];

/// For each level, one for each quarter of a coarse cell that the foot can stand in.
#[derive(Debug, Default)]
pub(super) struct Miniatures([[OnceLock<Vec<(IVec3, Voxel)>>; 4]; SMALLEST_LEVEL as usize]);

impl Prop {
    /// Its coarse cells, counting from the one above the ground at its foot. `foot` is in exact cells.
    pub fn miniature(&self, level: u32, foot: IVec2) -> &[(IVec3, Voxel)] {
        let quarter = (foot >> (level - 1)) & 1;
        let slot = &self.miniatures.0[level as usize - 1][(quarter.x + 2 * quarter.y) as usize];
        slot.get_or_init(|| self.shrink(level, quarter))
    }

    fn shrink(&self, level: u32, quarter: IVec2) -> Vec<(IVec3, Voxel)> {
        let side = 1 << level;
        let foot = ivec3(quarter.x * side / 2 + side / 4, 0, quarter.y * side / 2 + side / 4);
        let solid = self.cells.iter().filter(|(cell, voxel)| cell.y >= 0 && !voxel.is_empty());
        let taken: FxHashSet<_> = solid.clone().map(|&(cell, _)| cell).collect();
        let mut coarse = FxHashMap::<IVec3, (i32, FxHashMap<Voxel, u32>)>::default();
        for &(cell, voxel) in solid {
            let (count, looks) = coarse.entry((cell + foot) >> level).or_default();
            *count += 1;
            let open_faces =
                IVec3::AXES.iter().flat_map(|&axis| [axis, -axis]).filter(|&step| !taken.contains(&(cell + step)));
            *looks.entry(voxel).or_default() += open_faces.map(|step| (step.y + 1) as u32).sum::<u32>();
        }
        let mut ranked: Vec<_> = coarse.into_iter().collect();
        ranked.sort_unstable_by_key(|(cell, (count, _))| (Reverse(*count), cell.to_array()));
        let kept = if self.kind.is_building() {
            // It is hollow, so a cell is kept if a wall runs through it.
            ranked.partition_point(|(_, (count, _))| 4 * count >= 3 * side * side)
        } else {
            // The four quarters round differently, so that together they keep the bulk.
            let rounding = [0.125, 0.625, 0.875, 0.375][(quarter.x + 2 * quarter.y) as usize];
            (taken.len() as f32 * BULK[level as usize - 1] / side.pow(3) as f32 + rounding) as usize
        };
        let look = |looks: FxHashMap<Voxel, u32>| looks.into_iter().map(|(voxel, faces)| (faces, voxel)).max();
        ranked.into_iter().take(kept).filter_map(|(cell, (_, looks))| Some((cell, look(looks)?.1))).collect()
    }
}
