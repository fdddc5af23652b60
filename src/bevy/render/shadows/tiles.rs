//! The part of a shadow map that is looked at, as a mask of tiles.

use bevy::math::{DMat4, DVec2, DVec3, DVec4};
use bevy::prelude::*;

const SIDE: u32 = u32::BITS;
/// Filters and biases reach this far round a point, as a share of the map's side.
const MARGIN: f64 = 1.0 / 128.0;

/// A word for each row from the top, and a bit for each tile from the left.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Tiles([u32; SIDE as usize]);

impl Tiles {
    pub const ALL: Self = Self([u32::MAX; SIDE as usize]);

    /// Adds those that the convex hull of some points may fall in.
    pub fn cover(&mut self, clip_from_world: DMat4, points: [DVec3; 8]) {
        let points = points.map(|point| clip_from_world * point.extend(1.0));
        let is_beyond = |wall: DVec4| points.iter().all(|point| wall.dot(*point) < 0.0);
        let walls = [DVec4::X, DVec4::Y, -DVec4::X, -DVec4::Y].map(|side| side + DVec4::W * (1.0 + 2.0 * MARGIN));
        if walls.into_iter().any(is_beyond) || is_beyond(DVec4::W) {
            return;
        }
        if points.iter().any(|point| point.w <= 0.0) {
            return *self = Self::ALL;
        }
        let places = points.map(|point| point.xy() / point.w * DVec2::new(0.5, -0.5) + 0.5);
        let (low, high) = places.iter().fold((DVec2::MAX, DVec2::MIN), |(low, high), &at| (low.min(at), high.max(at)));
        let [low, high] =
            [low - MARGIN, high + MARGIN].map(|at| (at * f64::from(SIDE)).as_uvec2().min(UVec2::splat(SIDE - 1)));
        let bits = u32::MAX << low.x & u32::MAX >> (SIDE - 1 - high.x);
        self.0[low.y as usize..=high.y as usize].iter_mut().for_each(|row| *row |= bits);
    }

    pub fn shared_with(self, other: Self) -> Self {
        Self(std::array::from_fn(|row| self.0[row] & other.0[row]))
    }

    /// Rectangles of texels that cover the tiles once, in a map of this size.
    pub fn rectangles(&self, size: UVec2) -> Vec<URect> {
        let (mut rectangles, mut top) = (Vec::new(), 0);
        for rows in self.0.chunk_by(u32::eq) {
            let (mut bits, bottom) = (u64::from(rows[0]), top + rows.len() as u32);
            while bits != 0 {
                let left = bits.trailing_zeros();
                let right = left + (bits >> left).trailing_ones();
                rectangles
                    .push(URect::from_corners(uvec2(left, top) * size / SIDE, uvec2(right, bottom) * size / SIDE));
                bits &= u64::MAX << right;
            }
            top = bottom;
        }
        rectangles.retain(|rectangle| !rectangle.is_empty());
        rectangles
    }
}
