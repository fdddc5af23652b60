//! The sets of cells that bulk edits work on.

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

    /// For each row of a chunk's cells, in their order, a bit for each cell that is in the shape.
    pub(super) fn rows_in(&self, chunk: CellBox) -> [u16; 256] {
        let along = |axis: usize| -> [i32; 16] { std::array::from_fn(|offset| chunk.min()[axis] + offset as i32) };
        match *self {
            Self::Box(cells) => {
                let [xs, ys, zs] = [0, 1, 2]
                    .map(|axis| bits(along(axis).map(|at| (cells.min()[axis]..=cells.max()[axis]).contains(&at))));
                std::array::from_fn(|row| xs * (ys >> (row % 16) & zs >> (row / 16) & 1))
            }
            Self::Sphere { center, radius } => {
                let [xs, ys, zs] =
                    [0, 1, 2].map(|axis| along(axis).map(|at| (f64::from(at) + 0.5 - center[axis]).powi(2)));
                // The sum is in the order that `contains` has, so that both round alike.
                std::array::from_fn(|row| bits(xs.map(|x| x + ys[row % 16] + zs[row / 16] <= radius * radius)))
            }
        }
    }
}

fn bits(flags: [bool; 16]) -> u16 {
    flags.into_iter().enumerate().fold(0, |bits, (at, flag)| bits | u16::from(flag) << at)
}
