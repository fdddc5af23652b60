//! What one face of an element shows.

use glam::{Mat2, Vec2};

use crate::blocks::{Face, Turn};

/// What one face of an [`Element`](super::Element) shows.
///
/// A face with neither `tile` nor `color` shows the block's texture for the direction that it looks in. It shows the
/// plain colour of its material if the block has no texture, or the element has a material of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ElementFace {
    /// A tile of the palette's atlas.
    pub tile: Option<u32>,
    /// An sRGB colour. It tints the tile, and without one it takes the place of the material's colour.
    pub color: Option<[u8; 3]>,
    /// The part of the tile: left, top, right and bottom, from 0 to 1. Swapped ends mirror it. Seen from outside, the
    /// four sides are upright, and the upper edge lies north on the top face and south on the bottom one.
    pub uv: [f32; 4],
    /// How often that part is turned clockwise on the face.
    pub quarter_turns: u8,
}

impl Default for ElementFace {
    /// A plain face, ready for the whole of a tile.
    fn default() -> Self {
        Self { tile: None, color: None, uv: [0.0, 0.0, 1.0, 1.0], quarter_turns: 0 }
    }
}

impl ElementFace {
    /// The place in the tile of each corner of the face, clockwise from its top left.
    fn corners(&self) -> [Vec2; 4] {
        let [left, top, right, bottom] = self.uv;
        let mut corners = [[left, top], [right, top], [right, bottom], [left, bottom]].map(Vec2::from);
        corners.rotate_right(usize::from(self.quarter_turns % 4));
        corners
    }

    /// The inverse of [`corners`](Self::corners), with as few swapped ends as can be.
    pub(super) fn with_corners(self, corners: [Vec2; 4]) -> Self {
        let candidates = (0..4).map(|quarter_turns: u8| {
            let [first, last] = [0, 2].map(|corner| corners[usize::from((corner + quarter_turns) % 4)]);
            Self { uv: [first.x, first.y, last.x, last.y], quarter_turns, ..self }
        });
        let fits = |face: &Self| face.corners().iter().zip(corners).all(|(own, wanted)| own.abs_diff_eq(wanted, 1e-5));
        let swapped_ends = |face: &Self| (face.uv[1] > face.uv[3], face.uv[0] > face.uv[2]);
        candidates.filter(fits).min_by_key(swapped_ends).unwrap_or(self)
    }

    /// The place in the tile of a point of the face, which runs from 0 at its top left to 1 at its bottom right.
    pub(super) fn uv_at(&self, point: Vec2) -> Vec2 {
        let [top_left, top_right, _, bottom_left] = self.corners();
        top_left + (top_right - top_left) * point.x + (bottom_left - top_left) * point.y
    }

    /// The inverse of [`uv_at`](Self::uv_at). It is not finite if the face shows no area of its tile.
    pub(super) fn point_at(&self, uv: Vec2) -> Vec2 {
        let [top_left, top_right, _, bottom_left] = self.corners();
        Mat2::from_cols(top_right - top_left, bottom_left - top_left).inverse() * (uv - top_left)
    }

    /// This face of `side`, once its box is turned.
    pub(super) fn turned(self, side: Face, turn: Turn, locks_uv: bool) -> Self {
        let new_side = turn.face(side);
        let corners = self.corners();
        self.with_corners([0, 1, 2, 3].map(|corner| {
            let before = turn.inverse().point(new_side.corner(corner));
            let uv = corners[(0..4).position(|old| side.corner(old) == before).expect("corners turn into corners")];
            if locks_uv { new_side.project(turn.point(side.unproject(uv))) } else { uv }
        }))
    }
}
