//! Placements that keep cells whole.

use glam::{DMat3, DQuat, DVec3, I64Vec3};

use crate::blocks::{Face, Turn};
use crate::world::CellBox;

/// A turn or a mirror about the origin, and then a move by whole cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pose {
    /// Applied first.
    pub turn: Turn,
    /// Where the origin lands.
    pub translation: I64Vec3,
}

impl Pose {
    /// The pose that changes nothing.
    pub const IDENTITY: Self = Self { turn: Turn::NONE, translation: I64Vec3::ZERO };

    /// Where a direction goes.
    pub fn vector(self, vector: I64Vec3) -> I64Vec3 {
        (0..3).map(|axis| self.turn.face(Face::on_axis(axis, true)).normal().as_i64vec3() * vector[axis]).sum()
    }

    /// Where a point lands.
    pub fn point(self, point: I64Vec3) -> I64Vec3 {
        self.vector(point) + self.translation
    }

    /// Where a cell lands. Poses act on points, so a flipped cell lies one below its flipped corner.
    pub fn cell(self, cell: I64Vec3) -> I64Vec3 {
        self.point(cell) + self.vector(I64Vec3::ONE).min(I64Vec3::ZERO)
    }

    /// The turn as a rotation, and the factors for each axis that go before it. One is −1 if the pose mirrors.
    pub fn rotation_and_stretch(self) -> (DQuat, DVec3) {
        let [x, y, z] = I64Vec3::AXES.map(|axis| self.vector(axis).as_dvec3());
        let handedness = x.dot(y.cross(z));
        (DQuat::from_mat3(&DMat3::from_cols(x * handedness, y, z)), DVec3::new(handedness, 1.0, 1.0))
    }

    pub(crate) fn span(self, span: Span) -> Span {
        let [a, b] = [span.low, span.high].map(|corner| self.point(corner));
        Span { low: a.min(b), high: a.max(b) }
    }
}

impl From<Turn> for Pose {
    fn from(turn: Turn) -> Self {
        Self { turn, ..Self::IDENTITY }
    }
}

/// As with matrices, `outer * inner` applies `inner` first.
impl std::ops::Mul for Pose {
    type Output = Self;

    fn mul(self, inner: Self) -> Self {
        Self { turn: inner.turn.then(self.turn), translation: self.point(inner.translation) }
    }
}

/// A box, by its corners.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub low: I64Vec3,
    pub high: I64Vec3,
}

impl Span {
    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn corners(self) -> (DVec3, DVec3) {
        (self.low.as_dvec3(), self.high.as_dvec3())
    }
}

impl From<CellBox> for Span {
    fn from(cells: CellBox) -> Self {
        Self { low: cells.min().as_i64vec3(), high: cells.max().as_i64vec3() + 1 }
    }
}
