//! Whole-cell placements: the 48 ways to turn and mirror a cube, and a move.

use glam::I64Vec3;

use crate::formats::error::{Result, damaged};

/// A signed permutation of the axes: output axis `i` is input axis `source[i]` times `sign[i]`.
#[derive(Clone, Copy)]
pub(super) struct Orientation {
    source: [u8; 3],
    sign: [i8; 3],
}

impl Orientation {
    pub const IDENTITY: Self = Self { source: [0, 1, 2], sign: [1; 3] };
    /// From the file's Z up to Y up: (x, z, −y).
    pub const Y_UP: Self = Self { source: [0, 2, 1], sign: [1, 1, -1] };

    /// Decodes `_r`: two bits each for the sources of x and y, then one bit for each sign.
    pub fn from_byte(byte: u8) -> Result<Self> {
        let (x, y) = (byte & 3, byte >> 2 & 3);
        if x == y || x == 3 || y == 3 {
            return Err(damaged(format_args!("{byte} is not a rotation")));
        }
        Ok(Self { source: [x, y, 3 - x - y], sign: [4, 5, 6].map(|bit| if byte >> bit & 1 == 1 { -1 } else { 1 }) })
    }

    pub fn apply(self, vector: I64Vec3) -> I64Vec3 {
        I64Vec3::from_array([0, 1, 2].map(|axis| vector[self.source[axis].into()] * i64::from(self.sign[axis])))
    }

    fn then_inner(self, inner: Self) -> Self {
        let through = self.source.map(usize::from);
        Self {
            source: through.map(|axis| inner.source[axis]),
            sign: [0, 1, 2].map(|axis| self.sign[axis] * inner.sign[through[axis]]),
        }
    }
}

/// An orientation, then a move. 64 bits hold any sum of 32-bit moves that the nesting limit allows.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub orientation: Orientation,
    pub translation: I64Vec3,
}

impl Placement {
    pub const IDENTITY: Self = Self { orientation: Orientation::IDENTITY, translation: I64Vec3::ZERO };

    pub fn then_inner(self, inner: Self) -> Self {
        Self {
            orientation: self.orientation.then_inner(inner.orientation),
            translation: self.orientation.apply(inner.translation) + self.translation,
        }
    }

    pub fn span(self, span: Span) -> Span {
        let [a, b] = [span.low, span.high].map(|corner| self.orientation.apply(corner) + self.translation);
        Span::between(a, b)
    }

    /// Where a cell lands. Placements act on points, so a flipped cell lies one below its flipped corner.
    pub fn cell(self, cell: I64Vec3) -> I64Vec3 {
        self.orientation.apply(cell) + self.translation + self.orientation.apply(I64Vec3::ONE).min(I64Vec3::ZERO)
    }
}

/// A box, by its corners.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub low: I64Vec3,
    pub high: I64Vec3,
}

impl Span {
    pub fn between(a: I64Vec3, b: I64Vec3) -> Self {
        Self { low: a.min(b), high: a.max(b) }
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }
}
