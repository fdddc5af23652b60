//! The cell that the pointer is on.

use voxcast::glam::{DVec3, IVec3};
use voxcast::world::{Object, ObjectId};
use voxcast::{Face, Ray, Scene, Voxel};

use crate::viewer::session::Document;

/// The ground is built on no further than this from the scene, so that a click near the horizon does nothing.
const GROUND_REACH: f64 = 256.0;

/// The cell that a ray points at, in the grid of its object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    pub object: Object,
    pub cell: IVec3,
    pub face: Face,
    /// It is empty for a cell of the ground.
    pub voxel: Voxel,
}

impl Target {
    /// The first voxel along the ray, or else the cell below where it comes down on the document's ground.
    ///
    /// The ground belongs to the object that is `preferred`, or else to the first that shows.
    pub fn find(scene: &Scene, document: &Document, preferred: Option<ObjectId>, ray: Ray) -> Option<Self> {
        if let Some(hit) = scene.cast_ray(ray) {
            // In a cutaway, an object may show a copy of its grid.
            let object = *document.scene.object(hit.object)?;
            return Some(Self { object, cell: hit.cell, face: hit.face, voxel: hit.voxel });
        }
        let distance = (document.ground()? - ray.origin.y) / ray.direction.y;
        let (point, (low, high)) = (ray.at(distance), document.extent.unwrap_or_default());
        let is_near = point.distance(point.clamp(low, high)) <= GROUND_REACH;
        let whole = &document.scene;
        let mut objects = preferred.and_then(|id| whole.object(id)).into_iter().chain(whole.objects().map(|it| it.1));
        let object = *objects.find(|it| it.visible).filter(|_| ray.direction.y < 0.0 && distance > 0.0 && is_near)?;
        let up = object.to_grid(point + DVec3::Y) - object.to_grid(point);
        let face = Face::ALL
            .into_iter()
            .max_by(|a, b| a.normal().as_dvec3().dot(up).total_cmp(&b.normal().as_dvec3().dot(up)))?;
        let cell = (object.to_grid(point) - face.normal().as_dvec3() / 2.0).floor().as_ivec3();
        Some(Self { object, cell, face, voxel: Voxel::EMPTY })
    }

    /// The cell beside this one whose face lies in the same plane, where a ray crosses that.
    pub fn in_same_plane(&self, ray: Ray) -> Option<Self> {
        let (origin, axis) = (self.object.to_grid(ray.origin), self.face.axis());
        let direction = self.object.to_grid(ray.at(1.0)) - origin;
        let plane = f64::from(self.cell[axis]) + f64::from(self.face.normal()[axis].max(0));
        let distance = (plane - origin[axis]) / direction[axis];
        let point = origin + direction * distance;
        let mut cell = point.floor().as_ivec3();
        cell[axis] = self.cell[axis];
        (distance > 0.0 && point.distance(self.cell.as_dvec3()) <= 4.0 * GROUND_REACH).then_some(Self { cell, ..*self })
    }
}
