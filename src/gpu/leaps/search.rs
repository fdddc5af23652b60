//! Finds the largest empty box round a chunk position.

use glam::IVec3;

use super::{REACH, within_reach};
use crate::gpu::brick_boxes::pack_sides;
use crate::gpu::chunk_table::{ChunkTable, rows_of};
use crate::world::CellBox;

/// A summed-volume table of the chunks within reach of a tile: any box is tested with eight look-ups.
pub(super) struct ChunkCounts {
    covered: CellBox,
    /// Leaps stop at a fixed table's edge. A window's may pass it, as whatever enters there is cut round.
    limit: CellBox,
    strides: [usize; 3],
    sums: Vec<u16>,
}

impl ChunkCounts {
    pub fn new(table: &ChunkTable, tile: CellBox) -> Self {
        let covered = within_reach(tile);
        let inside = covered.intersection(table.shape().positions).unwrap_or(tile);
        let size = (covered.size() + 1).to_array().map(|side| side as usize);
        let strides = [1, size[0], size[0] * size[1]];
        let limit = if table.shape().wraps { covered } else { inside };
        let mut counts = Self { covered, limit, strides, sums: vec![0; size.iter().product()] };
        for (xs, y, z) in rows_of(inside) {
            let first = counts.offsets(IVec3::new(xs.start, y, z) + 1).iter().sum::<usize>();
            let mut occupied = table.occupied_along(xs.clone(), y, z);
            let mut sum = 0;
            for slot in &mut counts.sums[first..][..(covered.max().x + 1 - xs.start) as usize] {
                sum += u16::from(occupied.next().unwrap_or(false));
                *slot = sum;
            }
        }
        counts.sums.chunks_exact_mut(strides[2]).for_each(|slice| add_up(slice, strides[1]));
        add_up(&mut counts.sums, strides[2]);
        counts
    }

    fn offsets(&self, corner: IVec3) -> [usize; 3] {
        std::array::from_fn(|axis| (corner[axis] - self.covered.min()[axis]) as usize * self.strides[axis])
    }

    #[inline(always)]
    fn is_clear(&self, [[x0, y0, z0], [x1, y1, z1]]: [[usize; 3]; 2]) -> bool {
        let row = |at: usize| i32::from(self.sums[at + x1]) - i32::from(self.sums[at + x0]);
        row(y1 + z1) - row(y0 + z1) == row(y1 + z0) - row(y0 + z0)
    }

    /// How far a box may reach below and above a position.
    fn room(&self, position: IVec3, reach: i32) -> [IVec3; 2] {
        [position - self.limit.min(), self.limit.max() - position].map(|room| room.min(IVec3::splat(reach)))
    }

    #[inline]
    fn corners(&self, position: IVec3, reach: i32) -> [[usize; 3]; 2] {
        let [below, above] = self.room(position, reach);
        [self.offsets(position - below), self.offsets(position + above + 1)]
    }

    /// The longest leap, if nothing is in its way.
    pub fn open_leap(&self, position: IVec3) -> Option<u32> {
        let [below, above] = self.room(position, REACH);
        self.is_clear(self.corners(position, REACH)).then(|| pack_sides(below, above))
    }

    /// Starts from the largest clear cube, and pushes each side out in turn until all are blocked.
    pub fn searched_leap(&self, position: IVec3) -> u32 {
        let cube = [4, 2, 1].into_iter().fold(0, |reach, step| {
            if self.is_clear(self.corners(position, reach + step)) { reach + step } else { reach }
        });
        let (mut room, mut corners) = (self.room(position, REACH), self.corners(position, cube));
        for reached in cube..REACH {
            for (side, axis) in [(0, 0), (1, 0), (0, 2), (1, 2), (0, 1), (1, 1)] {
                if room[side][axis] > reached {
                    let mut grown = corners;
                    let (edge, stride) = (&mut grown[side][axis], self.strides[axis]);
                    *edge = if side == 0 { *edge - stride } else { *edge + stride };
                    if self.is_clear(grown) {
                        corners = grown;
                    } else {
                        room[side][axis] = reached;
                    }
                }
            }
        }
        pack_sides(room[0], room[1])
    }
}

/// Adds each stretch of `stride` values to the next.
fn add_up(values: &mut [u16], stride: usize) {
    values.chunks_exact_mut(stride).reduce(|before, after| {
        after.iter_mut().zip(&*before).for_each(|(sum, earlier)| *sum += earlier);
        after
    });
}
