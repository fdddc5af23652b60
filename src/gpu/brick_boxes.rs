//! The empty box round each empty brick of a chunk, which a ray crosses in one step.

use glam::IVec3;

use super::rows::Rows;
use crate::world::CellBox;

/// For each axis: its stride in a mask of 4³ bricks, and the bricks at its low end.
const AXES: [(u32, u64); 3] = [(1, 0x1111_1111_1111_1111), (4, 0x000F_000F_000F_000F), (16, 0xFFFF)];

/// Packs six 5-bit fields: those that rays going down each axis read, then those for rays going up.
pub(super) fn pack_sides(low: IVec3, high: IVec3) -> u32 {
    (low.x | low.y << 5 | low.z << 10 | high.x << 15 | high.y << 20 | high.z << 25) as u32
}

/// Writes the directory word of each empty brick: how far its box stays from each wall of the chunk.
pub(super) fn write_empty_boxes(rows: &Rows, solid_bricks: u64, directory: &mut [u32]) {
    // Most bricks grow into the same few boxes.
    let mut known: Vec<(u64, u32)> = Vec::with_capacity(32);
    for brick in (0..64).filter(|brick| solid_bricks >> brick & 1 == 0) {
        let bricks = grow_by_bricks(1 << brick, solid_bricks);
        directory[brick] =
            known.iter().find(|(other, _)| *other == bricks).map(|&(_, word)| word).unwrap_or_else(|| {
                let cells = grow_by_cells(bricks, rows);
                let word = pack_sides(cells.min(), 15 - cells.max());
                known.push((bricks, word));
                word
            });
    }
}

/// Pushes each side out in turn until all are blocked. Level sides go first, as most rays run nearly level.
fn grow_by_bricks(mut bricks: u64, solid: u64) -> u64 {
    for _ in 0..3 {
        for (stride, low_end) in [AXES[0], AXES[2], AXES[1]] {
            let up = (bricks << stride) & !low_end;
            bricks |= if up & solid == 0 { up } else { 0 };
            let down = (bricks & !low_end) >> stride;
            bricks |= if down & solid == 0 { down } else { 0 };
        }
    }
    bricks
}

/// Extends a box of empty bricks into the empty layers of the solid bricks round it.
fn grow_by_cells(bricks: u64, rows: &Rows) -> CellBox {
    let corner = |brick: u32| (IVec3::new(brick as i32, brick as i32 >> 2, brick as i32 >> 4) & 3) * 4;
    let (mut low, mut high) = (corner(bricks.trailing_zeros()), corner(bricks.ilog2()) + 3);
    let bits = |low: i32, high: i32| (u16::MAX << low) & (u16::MAX >> (15 - high));

    let mut seen_along_z = [0; 16];
    for slice in &rows[low.z as usize..=high.z as usize] {
        seen_along_z = std::array::from_fn(|y| seen_along_z[y] | slice[y]);
    }
    let across = bits(low.x, high.x);
    (low.y, high.y) = widen(low.y, high.y, |y| seen_along_z[y] & across == 0);

    let heights = low.y as usize..=high.y as usize;
    let any_in = |slice: &[u16; 16]| slice[heights.clone()].iter().fold(0, |any, row| any | row);
    let columns = any_in(&seen_along_z);
    (low.x, high.x) = widen(low.x, high.x, |x| columns >> x & 1 == 0);

    let across = bits(low.x, high.x);
    (low.z, high.z) = widen(low.z, high.z, |z| any_in(&rows[z]) & across == 0);
    CellBox::new(low, high)
}

fn widen(mut low: i32, mut high: i32, is_clear: impl Fn(usize) -> bool) -> (i32, i32) {
    while low > 0 && is_clear(low as usize - 1) {
        low -= 1;
    }
    while high < 15 && is_clear(high as usize + 1) {
        high += 1;
    }
    (low, high)
}
