//! Rectangles in the planes of the grid, in whole numbers so that their edges meet exactly.

use glam::{I64Vec2, I64Vec3, Vec3};

use crate::blocks::Face;

/// The steps in a cell. The corners of every shape lie on them.
pub const CELL: i64 = 1 << 20;

pub fn in_steps(point: Vec3) -> I64Vec3 {
    (point * CELL as f32).round().as_i64vec3()
}

/// The two axes that lie in a face. Their cross product points along its own axis.
pub fn plane_axes(side: Face) -> [usize; 2] {
    [(side.axis() + 1) % 3, (side.axis() + 2) % 3]
}

/// Where a point lies in the plane of a face.
pub fn in_plane(side: Face, point: I64Vec3) -> I64Vec2 {
    plane_axes(side).map(|axis| point[axis]).into()
}

#[derive(Clone, Copy)]
pub struct Rect {
    pub low: I64Vec2,
    pub high: I64Vec2,
}

impl Rect {
    pub fn overlaps(self, other: Self) -> bool {
        self.low.cmplt(other.high).all() && other.low.cmplt(self.high).all()
    }

    /// Fills `pieces` with what `covers` leave of it.
    pub fn subtract(self, covers: impl Iterator<Item = Self>, pieces: &mut Vec<Self>) {
        pieces.clear();
        pieces.push(self);
        for cover in covers {
            for index in (0..pieces.len()).rev() {
                if pieces[index].overlaps(cover) {
                    pieces.swap_remove(index).cut_round(cover, pieces);
                }
            }
        }
    }

    fn cut_round(mut self, hole: Self, pieces: &mut Vec<Self>) {
        for axis in 0..2 {
            if self.low[axis] < hole.low[axis] {
                let mut before = self;
                before.high[axis] = hole.low[axis];
                self.low[axis] = hole.low[axis];
                pieces.push(before);
            }
            if self.high[axis] > hole.high[axis] {
                let mut after = self;
                after.low[axis] = hole.high[axis];
                self.high[axis] = hole.high[axis];
                pieces.push(after);
            }
        }
    }
}
