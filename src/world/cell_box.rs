//! Boxes of whole cells.

use glam::{DVec3, IVec3, UVec3};

use super::Chunk;

/// A box of cells, or of chunk positions. It includes both corners, so it is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CellBox {
    min: IVec3,
    max: IVec3,
}

impl CellBox {
    /// Every cell that there is.
    pub const ALL: Self = Self { min: IVec3::MIN, max: IVec3::MAX };

    /// The box that has these two cells as opposite corners, in any order.
    pub fn new(a: impl Into<IVec3>, b: impl Into<IVec3>) -> Self {
        let (a, b) = (a.into(), b.into());
        Self { min: a.min(b), max: a.max(b) }
    }

    /// The box of a single cell.
    pub fn at(cell: IVec3) -> Self {
        Self { min: cell, max: cell }
    }

    /// The smallest box round a set of cells or chunk positions, or `None` for an empty set.
    pub fn around(cells: impl IntoIterator<Item = IVec3>) -> Option<Self> {
        cells.into_iter().map(Self::at).reduce(Self::union)
    }

    /// The cells of the chunk at `position`.
    pub fn of_chunk(position: IVec3) -> Self {
        Self::at(position).chunks_to_cells()
    }

    /// The lowest cell.
    pub fn min(self) -> IVec3 {
        self.min
    }

    /// The highest cell, which is inside the box.
    pub fn max(self) -> IVec3 {
        self.max
    }

    /// The number of cells along each axis.
    pub fn size(self) -> UVec3 {
        self.max.wrapping_sub(self.min).as_uvec3().saturating_add(UVec3::ONE)
    }

    /// The number of cells, saturating.
    pub fn volume(self) -> u64 {
        self.size().to_array().into_iter().map(u64::from).fold(1, u64::saturating_mul)
    }

    /// The lowest and highest points of the space that the cells cover.
    pub fn span(self) -> (DVec3, DVec3) {
        (self.min.as_dvec3(), self.max.as_dvec3() + 1.0)
    }

    /// Whether `cell` is inside.
    pub fn contains(self, cell: IVec3) -> bool {
        cell.cmpge(self.min).all() && cell.cmple(self.max).all()
    }

    /// Whether all of `other` is inside.
    pub fn encloses(self, other: Self) -> bool {
        self.contains(other.min) && self.contains(other.max)
    }

    /// The smallest box round both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The cells in both, if there are any.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let (min, max) = (self.min.max(other.min), self.max.min(other.max));
        min.cmple(max).all().then_some(Self { min, max })
    }

    /// Up to six boxes that together hold the cells of this one that are not in `other`.
    pub(crate) fn without(self, other: Self) -> Vec<Self> {
        let Some(shared) = self.intersection(other) else { return vec![self] };
        let (mut rest, mut parts) = (self, Vec::new());
        for axis in 0..3 {
            let (mut below, mut above) = (rest, rest);
            if rest.min[axis] < shared.min[axis] {
                below.max[axis] = shared.min[axis] - 1;
                parts.push(below);
            }
            if rest.max[axis] > shared.max[axis] {
                above.min[axis] = shared.max[axis] + 1;
                parts.push(above);
            }
            rest.min[axis] = shared.min[axis];
            rest.max[axis] = shared.max[axis];
        }
        parts
    }

    /// The box with `margin` more cells on every side.
    pub fn grown(self, margin: UVec3) -> Self {
        Self { min: self.min.saturating_sub_unsigned(margin), max: self.max.saturating_add_unsigned(margin) }
    }

    /// The box moved by `offset`, or `None` if that leaves the range of `i32`.
    pub fn translated(self, offset: IVec3) -> Option<Self> {
        Some(Self { min: self.min.checked_add(offset)?, max: self.max.checked_add(offset)? })
    }

    /// The positions of the chunks that this box of cells touches.
    pub fn cells_to_chunks(self) -> Self {
        Self { min: Chunk::position_of(self.min), max: Chunk::position_of(self.max) }
    }

    /// The cells of this box of chunk positions.
    pub fn chunks_to_cells(self) -> Self {
        let side = IVec3::splat(Chunk::SIDE);
        Self { min: self.min.saturating_mul(side), max: self.max.saturating_mul(side).saturating_add(side - 1) }
    }

    /// Every cell, with x running fastest and z slowest.
    pub fn cells(self) -> impl Iterator<Item = IVec3> + Clone {
        let Self { min, max } = self;
        (min.z..=max.z)
            .flat_map(move |z| (min.y..=max.y).flat_map(move |y| (min.x..=max.x).map(move |x| IVec3::new(x, y, z))))
    }
}
