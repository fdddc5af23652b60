//! The six sides of a voxel.

use glam::{IVec3, Vec2, Vec3};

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

    /// The four upright faces, clockwise from north as seen from above.
    pub(crate) const SIDES: [Self; 4] = [Self::NegZ, Self::PosX, Self::PosZ, Self::NegX];

    pub(crate) fn on_axis(axis: usize, positive: bool) -> Self {
        Self::ALL[axis + 3 * usize::from(positive)]
    }

    /// The axis that the face is square to: 0 for X, 1 for Y, 2 for Z.
    pub fn axis(self) -> usize {
        self as usize % 3
    }

    /// The outward normal, which is also the step to the neighbouring cell.
    pub fn normal(self) -> IVec3 {
        IVec3::AXES[self.axis()] * if self.is_positive() { 1 } else { -1 }
    }

    pub(crate) fn is_positive(self) -> bool {
        self as usize >= 3
    }

    pub(crate) fn opposite(self) -> Self {
        Self::on_axis(self.axis(), !self.is_positive())
    }

    pub(crate) fn toward(normal: IVec3) -> Option<Self> {
        Self::ALL.into_iter().find(|face| face.normal() == normal)
    }

    /// Its direction as block states spell it.
    pub(crate) fn name(self) -> &'static str {
        ["west", "down", "north", "east", "up", "south"][self as usize]
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|face| face.name() == name)
    }

    /// The directions in which a tile on this face runs right and down. `face_uv` in the shaders is its twin.
    fn tile_axes(self) -> [Vec3; 2] {
        let normal = self.normal().as_vec3();
        if self.axis() == 1 { [Vec3::X, Vec3::Z * normal.y] } else { [Vec3::Y.cross(normal), Vec3::NEG_Y] }
    }

    /// Where a point of the cell from 0 to 1 lies in a tile that covers this face.
    pub(crate) fn project(self, point: Vec3) -> Vec2 {
        Vec2::from(self.tile_axes().map(|axis| axis.dot(point - 0.5))) + 0.5
    }

    /// The point of this face that lies at `uv` in a tile that covers it.
    pub(crate) fn unproject(self, uv: Vec2) -> Vec3 {
        let [right, down] = self.tile_axes();
        0.5 + 0.5 * self.normal().as_vec3() + right * (uv.x - 0.5) + down * (uv.y - 0.5)
    }

    /// One of its four corners, clockwise from the top left.
    pub(crate) fn corner(self, corner: usize) -> Vec3 {
        self.unproject([Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y][corner])
    }
}
