//! Where a ray meets the shape of a block, in f64.

use glam::{DQuat, DVec3, IVec3};

use super::{GridHit, Ray};
use crate::blocks::{BlockShape, Element, Face, Material, Visibility};

/// A face this little outside its cell lies in the wall, but for rounding.
const WALL_TOLERANCE: f64 = 1e-9;

/// The part of a block's shape that a ray met.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ElementHit {
    /// Its place in [`BlockShape::elements`].
    pub index: usize,
    /// Which of its faces, before its rotation.
    pub side: Face,
}

/// The space in which an element is the box between its corners.
pub(crate) struct BoxSpace {
    pub rotation: DQuat,
    /// The element's origin, within its cell.
    origin: DVec3,
    cell: DVec3,
}

impl BoxSpace {
    pub fn new(element: &Element, cell: IVec3) -> Self {
        Self {
            rotation: element.rotation.as_dquat().normalize(),
            origin: element.origin.as_dvec3(),
            cell: cell.as_dvec3(),
        }
    }

    pub fn point_from_grid(&self, point: DVec3) -> DVec3 {
        self.rotation.conjugate() * (point - self.cell - self.origin) + self.origin
    }

    pub fn point_in_grid(&self, point: DVec3) -> DVec3 {
        self.rotation * (point - self.origin) + self.origin + self.cell
    }
}

/// Every face of a shape that looks toward the ray and lies on it, the nearest first. `entry` is where the ray meets
/// the cell. In one plane, what stops light comes first, a later element before an earlier, then translucent planes,
/// and then bodies.
pub(super) fn hits_on_shape(ray: Ray, entry: &GridHit, shape: &BlockShape, material: Material) -> Vec<GridHit> {
    let corner = entry.cell.as_dvec3();
    // Counting from the wall keeps a face in that wall exactly there, however far the ray has come.
    let mut start = (ray.at(entry.distance) - corner).clamp(DVec3::ZERO, DVec3::ONE);
    if entry.distance > 0.0 {
        start[entry.face.axis()] = f64::from(u8::from(entry.face.is_positive()));
    }
    let exit = crossing(start, ray.direction, DVec3::ZERO, DVec3::ONE).map_or(0.0, |crossing| crossing.far);
    let mut hits = Vec::new();
    for (index, element) in shape.elements().iter().enumerate() {
        let visibility = element.material.unwrap_or(material).visibility;
        let space = BoxSpace::new(element, IVec3::ZERO);
        let (origin, direction) = match element.is_rotated() {
            true => (space.point_from_grid(start), space.rotation.conjugate() * ray.direction),
            false => (start, ray.direction),
        };
        let Some(Crossing { near, far, side }) = crossing(origin, direction, element.from.into(), element.to.into())
        else {
            continue;
        };
        let is_closed = element.is_closed(material);
        let hit = GridHit { element: Some(ElementHit { index, side }), ..*entry };
        let hit = if near >= -WALL_TOLERANCE && (is_closed || element.faces[side as usize].is_some()) {
            let normal = space.rotation * side.normal().as_dvec3();
            let axis = normal.abs().max_position();
            GridHit {
                distance: entry.distance + near.max(0.0),
                face: Face::on_axis(axis, normal[axis] > 0.0),
                normal,
                ..hit
            }
        } else if is_closed && near < 0.0 && far > 0.0 {
            hit
        } else {
            continue;
        };
        let is_in_cell = near <= exit + WALL_TOLERANCE;
        if visibility != Visibility::Empty && is_in_cell && hit.distance <= ray.max_distance {
            let rank = match visibility {
                Visibility::Translucent => (1 + u8::from(is_closed), index),
                _ => (0, usize::MAX - index),
            };
            hits.push((hit, rank));
        }
    }
    hits.sort_by(|a, b| a.0.distance.total_cmp(&b.0.distance).then(a.1.cmp(&b.1)));
    hits.into_iter().map(|(hit, _)| hit).collect()
}

/// Where a line enters and leaves a box.
struct Crossing {
    near: f64,
    far: f64,
    side: Face,
}

fn crossing(origin: DVec3, direction: DVec3, low: DVec3, high: DVec3) -> Option<Crossing> {
    let mut found = Crossing { near: f64::NEG_INFINITY, far: f64::INFINITY, side: Face::NegX };
    for axis in 0..3 {
        if direction[axis] == 0.0 {
            (low[axis]..high[axis]).contains(&origin[axis]).then_some(())?;
            continue;
        }
        let [a, b] = [low, high].map(|wall| (wall[axis] - origin[axis]) / direction[axis]);
        if a.min(b) > found.near {
            found.near = a.min(b);
            found.side = Face::on_axis(axis, direction[axis] < 0.0);
        }
        found.far = found.far.min(a.max(b));
    }
    (found.near <= found.far).then_some(found)
}
