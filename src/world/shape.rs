//! The sets of cells that bulk edits work on.

use std::ops::RangeInclusive;

use glam::{DVec3, IVec3};

use super::CellBox;

/// A convex set of cells. A [`CellBox`] converts into one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// Every cell of a box.
    Box(CellBox),
    /// Every cell whose centre is at most `radius` from `center`.
    Sphere {
        /// The centre. That of cell (0, 0, 0) is (0.5, 0.5, 0.5).
        center: DVec3,
        /// The radius in voxels.
        radius: f64,
    },
}

impl From<CellBox> for Shape {
    fn from(cells: CellBox) -> Self {
        Self::Box(cells)
    }
}

impl Shape {
    /// Every cell whose centre is at most `radius` from `center`.
    pub fn sphere(center: impl Into<DVec3>, radius: f64) -> Self {
        Self::Sphere { center: center.into(), radius }
    }

    /// Whether the cell belongs to the shape.
    pub fn contains(&self, cell: IVec3) -> bool {
        match *self {
            Self::Box(cells) => cells.contains(cell),
            Self::Sphere { center, radius } => (cell.as_dvec3() + 0.5).distance_squared(center) <= radius * radius,
        }
    }

    /// A box round the shape, or `None` for a sphere that is not finite or has a negative radius.
    pub fn bounds(&self) -> Option<CellBox> {
        match *self {
            Self::Box(cells) => Some(cells),
            Self::Sphere { center, radius } => (center.is_finite() && radius.is_finite() && radius >= 0.0)
                .then(|| CellBox::new((center - radius).floor().as_ivec3(), (center + radius).floor().as_ivec3())),
        }
    }

    /// The cell of `cells` that is in the shape if any is.
    fn deepest_cell(&self, cells: CellBox) -> IVec3 {
        let inside = match *self {
            Self::Box(own) => own.min(),
            Self::Sphere { center, .. } => center.floor().as_ivec3(),
        };
        inside.clamp(cells.min(), cells.max())
    }

    pub(super) fn touches(&self, cells: CellBox) -> bool {
        self.contains(self.deepest_cell(cells))
    }

    pub(super) fn covers(&self, cells: CellBox) -> bool {
        let corner = |at: IVec3| IVec3::select(at.cmpeq(IVec3::ZERO), cells.min(), cells.max());
        CellBox::new(IVec3::ZERO, IVec3::ONE).cells().all(|at| self.contains(corner(at)))
    }

    /// The offsets along x at which a row of a chunk, which starts at `first`, is in the shape.
    pub(super) fn row_span(&self, first: IVec3) -> Option<RangeInclusive<usize>> {
        let inside = |offset: usize| self.contains(first + IVec3::X * offset as i32);
        let deepest = (self.deepest_cell(CellBox::new(first, first + IVec3::X * 15)).x - first.x) as usize;
        if !inside(deepest) {
            return None;
        }
        // Most rows run out of the chunk at one end at least, so each end is tried before it is searched for.
        let start = if inside(0) { 0 } else { (0..deepest).rfind(|&offset| !inside(offset))? + 1 };
        let end = if inside(15) { 15 } else { (deepest..16).find(|&offset| !inside(offset))? - 1 };
        Some(start..=end)
    }
}
