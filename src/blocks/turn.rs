//! Quarter turns and mirrors.

use glam::{IVec3, Mat3, Vec3};

use super::Face;

/// One of the 48 ways to turn or mirror a cube onto itself.
///
/// ```
/// use voxcast::blocks::{Face, Turn};
///
/// let north_to_east = Turn::clockwise(Face::PosY, 1);
/// assert_eq!(north_to_east.face(Face::NegZ), Face::PosX);
/// assert_eq!(north_to_east.then(Turn::mirror(Face::PosX)).face(Face::NegZ), Face::NegX);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Turn {
    /// Where +X, +Y and +Z go.
    images: [Face; 3],
}

impl Turn {
    /// Leaves everything as it is.
    pub const NONE: Self = Self { images: [Face::PosX, Face::PosY, Face::PosZ] };

    /// From where +X, +Y and +Z go, which must lie on three different axes.
    pub(crate) const fn of_images(images: [Face; 3]) -> Self {
        Self { images }
    }

    /// Quarter turns that look clockwise from one side. A Minecraft blockstate's `x: 90, y: 180` is
    /// `clockwise(PosX, 1).then(clockwise(PosY, 2))`.
    pub fn clockwise(seen_from: Face, quarters: i32) -> Self {
        let axis = seen_from.normal();
        let turn = |face: Face| Face::toward(face.normal().cross(axis)).unwrap_or(face);
        let quarter = Self { images: Self::NONE.images.map(turn) };
        (0..quarters.rem_euclid(4)).fold(Self::NONE, |turn, _| turn.then(quarter))
    }

    /// Takes a block that faces north to face `side`.
    pub(crate) fn from_north(side: Face) -> Self {
        match side {
            Face::NegZ => Self::NONE,
            Face::PosX => Self::clockwise(Face::PosY, 1),
            Face::PosZ => Self::clockwise(Face::PosY, 2),
            Face::NegX => Self::clockwise(Face::PosY, 3),
            Face::NegY => Self::clockwise(Face::PosX, 1),
            Face::PosY => Self::clockwise(Face::PosX, 3),
        }
    }

    /// Lays an upright block along an axis, as block states spell it.
    pub(crate) fn onto_axis(name: &str) -> Self {
        match name {
            "x" => Self::clockwise(Face::PosX, 1).then(Self::clockwise(Face::PosY, 1)),
            "z" => Self::clockwise(Face::PosX, 1),
            _ => Self::NONE,
        }
    }

    /// The mirror that swaps a side with its opposite.
    pub fn mirror(side: Face) -> Self {
        let mut images = Self::NONE.images;
        images[side.axis()] = images[side.axis()].opposite();
        Self { images }
    }

    /// This turn, and then `next`.
    pub fn then(self, next: Self) -> Self {
        Self { images: self.images.map(|face| next.face(face)) }
    }

    /// The turn that undoes this one.
    pub fn inverse(self) -> Self {
        let mut images = self.images;
        for (axis, image) in self.images.into_iter().enumerate() {
            images[image.axis()] = Face::on_axis(axis, image.is_positive());
        }
        Self { images }
    }

    /// Where a side goes.
    pub fn face(self, face: Face) -> Face {
        let image = self.images[face.axis()];
        if face.is_positive() { image } else { image.opposite() }
    }

    /// Where a cell goes when its grid turns about the corner at the origin.
    pub fn cell(self, cell: IVec3) -> IVec3 {
        let mut turned = cell;
        for (axis, image) in self.images.into_iter().enumerate() {
            turned[image.axis()] = if image.is_positive() { cell[axis] } else { !cell[axis] };
        }
        turned
    }

    /// Where a point goes when the cell from 0 to 1 turns about its centre.
    pub(super) fn point(self, point: Vec3) -> Vec3 {
        let mut turned = point;
        for (axis, image) in self.images.into_iter().enumerate() {
            turned[image.axis()] = if image.is_positive() { point[axis] } else { 1.0 - point[axis] };
        }
        turned
    }

    pub(super) fn matrix(self) -> Mat3 {
        let [x, y, z] = self.images.map(|face| face.normal().as_vec3());
        Mat3::from_cols(x, y, z)
    }

    /// The turn that a rotation is, to within the rounding of its sines.
    pub(super) fn of_rotation(rotation: Mat3) -> Option<Self> {
        let [x, y, z] = [0, 1, 2].map(|axis| Face::toward(rotation.col(axis).round().as_ivec3()));
        Some(Self { images: [x?, y?, z?] }).filter(|turn| turn.matrix().abs_diff_eq(rotation, 1e-5))
    }
}

impl Default for Turn {
    fn default() -> Self {
        Self::NONE
    }
}
