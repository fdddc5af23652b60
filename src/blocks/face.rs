//! The six sides of a voxel.

use glam::IVec3;

/// A side of a voxel. `face as usize` indexes every per-face array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Face {
    /// Looks toward −X.
    NegX,
    /// The bottom.
    NegY,
    /// Looks toward −Z.
    NegZ,
    /// Looks toward +X.
    PosX,
    /// The top.
    PosY,
    /// Looks toward +Z.
    PosZ,
}

impl Face {
    /// All faces, in index order.
    pub const ALL: [Self; 6] = [Self::NegX, Self::NegY, Self::NegZ, Self::PosX, Self::PosY, Self::PosZ];

    pub(crate) fn on_axis(axis: usize, positive: bool) -> Self {
        Self::ALL[axis + 3 * usize::from(positive)]
    }

    /// The axis that the face is square to: 0 for X, 1 for Y, 2 for Z.
    pub fn axis(self) -> usize {
        self as usize % 3
    }

    /// The outward normal, which is also the step to the neighbouring cell.
    pub fn normal(self) -> IVec3 {
        IVec3::AXES[self.axis()] * if self as usize >= 3 { 1 } else { -1 }
    }
}
