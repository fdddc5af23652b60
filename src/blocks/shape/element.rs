//! One box or flat plane of a shape.

use glam::{Affine3A, BVec3, Mat3, Quat, Vec2, Vec3};

use super::ElementFace;
use crate::blocks::{Face, Material, Turn, Visibility};

/// A plane this little outside its cell is moved onto the wall. Models use such gaps to keep decals off a face.
const WALL_SLACK: f32 = 1.0 / 256.0;

/// A box, or a flat plane if `from` and `to` are equal on one axis. Lengths are in cells, and the block's own cell
/// runs from 0 to 1.
///
/// Faces are seen from outside only, so a plane needs both of its faces to show from both sides. As in Minecraft, a box
/// with `from` above `to` is inside out.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Element {
    /// The low corner, before the rotation.
    pub from: Vec3,
    /// The high corner, before the rotation.
    pub to: Vec3,
    /// How it is turned about `origin`.
    pub rotation: Quat,
    /// The point that the rotation leaves in place.
    pub origin: Vec3,
    /// Its faces by [`Face`], before the rotation. Rays pass an absent face, unless it bounds a translucent body.
    pub faces: [Option<ElementFace>; 6],
    /// What it is made of, if not of the block's material: the flame of a torch, or the water in a cauldron.
    pub material: Option<Material>,
    /// Whether it is a fluid round the rest of the shape, which picking and overlap queries pass through.
    pub is_fluid: bool,
}

impl Element {
    /// A box with six plain faces, each with the part of a tile that it would cover on a whole cube.
    pub fn new(from: impl Into<Vec3>, to: impl Into<Vec3>) -> Self {
        let (from, to) = (from.into(), to.into());
        let face = |side: Face| {
            let [first, last] = [0, 2].map(|corner| side.project(from + (to - from) * side.corner(corner)));
            Some(ElementFace { uv: [first.x, first.y, last.x, last.y], ..ElementFace::default() })
        };
        let (rotation, origin) = (Quat::IDENTITY, Vec3::splat(0.5));
        Self { from, to, rotation, origin, faces: Face::ALL.map(face), material: None, is_fluid: false }
    }

    /// As [`new`](Self::new), in sixteenths of a cell.
    pub fn in_sixteenths(from: [f32; 3], to: [f32; 3]) -> Self {
        Self::new(Vec3::from(from) / 16.0, Vec3::from(to) / 16.0)
    }

    /// The element with a rotation about `origin`, in place of any that it had. `rescale` first stretches it so that
    /// it spans as much as it did unturned: by 1/cos of the angle, across the axis.
    pub fn rotated(mut self, origin: impl Into<Vec3>, rotation: Quat, rescale: bool) -> Self {
        self.origin = origin.into();
        self.rotation = rotation;
        if rescale {
            let stretch = Vec3::from(Vec3::AXES.map(|axis| (rotation * axis).abs().max_element().recip()));
            self.from = self.origin + (self.from - self.origin) * stretch;
            self.to = self.origin + (self.to - self.origin) * stretch;
        }
        self
    }

    /// The element with a material of its own.
    pub fn made_of(self, material: Material) -> Self {
        Self { material: Some(material), ..self }
    }

    /// Takes a point of the box between `from` and `to` to where it is in the cell.
    pub fn cell_from_box(&self) -> Affine3A {
        let rotation = Mat3::from_quat(self.rotation);
        Affine3A::from_mat3_translation(rotation, self.origin - rotation * self.origin)
    }

    /// Where a point of the box's side lies in the tile of that face.
    pub fn uv_at(&self, side: Face, point: Vec3) -> Option<Vec2> {
        let size = self.to - self.from;
        let share = Vec3::select(size.cmpeq(Vec3::ZERO), Vec3::ZERO, (point - self.from) / size);
        Some(self.faces[side as usize]?.uv_at(side.project(share)))
    }

    /// How much of its tile a face shows in one cell's length, along the axis where that is more. It picks the mip.
    pub(crate) fn tiles_per_cell(&self, side: Face) -> f32 {
        let uv_at = |point| self.uv_at(side, point).unwrap_or_default();
        let steps = [1, 2].map(|other| uv_at(self.from + Vec3::AXES[(side.axis() + other) % 3]) - uv_at(self.from));
        steps[0].abs().max(steps[1].abs()).max_element()
    }

    /// The smallest box that still shows, where it was, all of a rectangle of each face's tile.
    pub(crate) fn cropped(&self, kept: impl Fn(&ElementFace) -> [Vec2; 2]) -> Self {
        let (mut low, mut high) = (Vec3::ONE, Vec3::ZERO);
        for (side, face) in Face::ALL.into_iter().zip(self.faces).filter_map(|(side, face)| Some((side, face?))) {
            let corners = kept(&face).map(|uv| face.point_at(uv));
            for corner in if corners.iter().all(|it| it.is_finite()) { corners } else { [Vec2::ZERO, Vec2::ONE] } {
                let share = side.unproject(corner.clamp(Vec2::ZERO, Vec2::ONE));
                (low, high) = (low.min(share), high.max(share));
            }
        }
        let crop =
            |side: Face| {
                let face = self.faces[side as usize]?;
                Some(face.with_corners(
                    [0, 1, 2, 3].map(|it| face.uv_at(side.project(low + (high - low) * side.corner(it)))),
                ))
            };
        // This form is exact at 0 and 1, so that each face stays in its plane.
        let [from, to] = [low, high].map(|share| self.from * (1.0 - share) + self.to * share);
        Self { from, to, faces: Face::ALL.map(crop), ..*self }
    }

    pub(crate) fn is_rotated(&self) -> bool {
        self.rotation != Quat::IDENTITY
    }

    pub(crate) fn has_volume(&self) -> bool {
        self.from.cmplt(self.to).all()
    }

    pub(crate) fn fills_cell(&self) -> bool {
        !self.is_rotated() && (self.from, self.to) == (Vec3::ZERO, Vec3::ONE) && self.faces.iter().all(Option::is_some)
    }

    /// Whether it has an inside: a ray that starts there, or enters where the cell's wall cuts it, has met it.
    pub(crate) fn is_closed(&self, block: Material) -> bool {
        match self.material.unwrap_or(block).visibility {
            Visibility::Opaque => self.faces.iter().all(Option::is_some),
            Visibility::Translucent => self.has_volume(),
            Visibility::Cutout | Visibility::Empty => false,
        }
    }

    /// The box round it, within the cell.
    pub(crate) fn bounds(&self) -> (Vec3, Vec3) {
        let center = self.cell_from_box().transform_point3((self.from + self.to) / 2.0);
        let half = Mat3::from_quat(self.rotation).abs() * (self.to - self.from) / 2.0;
        ((center - half).clamp(Vec3::ZERO, Vec3::ONE), (center + half).clamp(Vec3::ZERO, Vec3::ONE))
    }

    pub(super) fn numbers(&self) -> impl Iterator<Item = f32> {
        let points = [self.from, self.to, self.origin].into_iter().flat_map(|point| point.to_array());
        points.chain(self.rotation.to_array()).chain(self.faces.into_iter().flatten().flat_map(|face| face.uv))
    }

    /// Turned about the centre of the cell. With `locks_uv`, textures keep to the grid's axes.
    pub(super) fn turned(&self, turn: Turn, locks_uv: bool) -> Self {
        let mut faces = [None; 6];
        for side in Face::ALL {
            faces[turn.face(side) as usize] = self.faces[side as usize].map(|face| face.turned(side, turn, locks_uv));
        }
        let (one, other) = (turn.point(self.from), turn.point(self.to));
        // A mirror reverses the sense of a rotation.
        let axis = turn.matrix() * self.rotation.xyz() * turn.matrix().determinant() + 0.0;
        let rotation = Quat::from_xyzw(axis.x, axis.y, axis.z, self.rotation.w);
        Self { from: one.min(other), to: one.max(other), rotation, origin: turn.point(self.origin), faces, ..*self }
    }

    /// The same surfaces in the form that [`BlockShape::elements`](super::BlockShape::elements) promises.
    pub(super) fn normalized(self) -> impl Iterator<Item = Self> {
        let parts = match self.from.cmpgt(self.to) {
            inverted if inverted.any() => Face::ALL.map(|side| self.inverted_face(side, inverted)).to_vec(),
            _ => vec![self],
        };
        parts.into_iter().filter_map(|part| part.with_plain_rotation().snapped().cut_to_cell()?.without_empty_faces())
    }

    /// One face of an inside-out box, as a plane. Each of its two axes that runs backward turns it over.
    fn inverted_face(&self, side: Face, inverted: BVec3) -> Self {
        let axis = side.axis();
        let backward = (0..3).filter(|&other| other != axis && inverted.test(other));
        let flip = |other| Turn::mirror(Face::on_axis(other, true)).then(Turn::mirror(side));
        let turn = backward.map(flip).fold(Turn::NONE, Turn::then);
        let mut plane = Self { from: self.from.min(self.to), to: self.from.max(self.to), faces: [None; 6], ..*self };
        plane.from[axis] = if side.is_positive() { self.to[axis] } else { self.from[axis] };
        plane.to[axis] = plane.from[axis];
        plane.faces[turn.face(side) as usize] = self.faces[side as usize].map(|face| face.turned(side, turn, false));
        plane
    }

    /// With a rotation of unit length, and none if it is made of quarter turns.
    fn with_plain_rotation(mut self) -> Self {
        if (self.rotation.length_squared() - 1.0).abs() > 1e-6 {
            self.rotation = self.rotation.normalize();
        }
        let Some(turn) = Turn::of_rotation(Mat3::from_quat(self.rotation)) else { return self };
        let turned = if turn == Turn::NONE { self } else { self.turned(turn, false) };
        let shift = self.origin - turned.origin;
        let (from, to) = (turned.from + shift, turned.to + shift);
        Self { from, to, rotation: Quat::IDENTITY, origin: Vec3::splat(0.5), ..turned }
    }

    /// On a lattice that makes `1 - x` exact, so that turning a shape neither opens cracks nor changes it.
    fn snapped(mut self) -> Self {
        for point in [&mut self.from, &mut self.to, &mut self.origin] {
            *point = point.map(snap);
        }
        for face in self.faces.iter_mut().flatten() {
            face.uv = face.uv.map(snap);
            face.quarter_turns %= 4;
        }
        Self { material: self.material.map(Material::clamped), ..self }
    }

    fn cut_to_cell(self) -> Option<Self> {
        let (from, to) = (self.from.clamp(Vec3::ZERO, Vec3::ONE), self.to.clamp(Vec3::ZERO, Vec3::ONE));
        if self.is_rotated() || (from, to) == (self.from, self.to) {
            return Some(self);
        }
        let is_outside = |axis: usize| match self.from[axis] == self.to[axis] {
            true => (self.from[axis] - from[axis]).abs() > WALL_SLACK,
            false => from[axis] == to[axis],
        };
        let cut = |side: Face| {
            let uv_at = |corner| self.uv_at(side, from + (to - from) * side.corner(corner)).unwrap_or_default();
            Some(self.faces[side as usize]?.with_corners([0, 1, 2, 3].map(|corner| uv_at(corner).map(snap))))
        };
        (!(0..3).any(is_outside)).then(|| Self { from, to, faces: Face::ALL.map(cut), ..self })
    }

    fn without_empty_faces(mut self) -> Option<Self> {
        for side in Face::ALL {
            let is_edge_on = (0..3).any(|axis| axis != side.axis() && self.from[axis] == self.to[axis]);
            self.faces[side as usize].take_if(|_| is_edge_on);
        }
        self.faces.iter().any(Option::is_some).then_some(self)
    }
}

fn snap(value: f32) -> f32 {
    const STEPS: f32 = (1 << 20) as f32;
    (value * STEPS).round() / STEPS + 0.0
}
