//! Bevy's transforms as the library's objects.

use bevy::prelude::*;
use glam::{DAffine3, DMat3, DVec3};

use crate::world::{GridId, Object};

/// Scales that differ by less than this share are equal but for the rounding of `f32`.
const ROUNDING: f64 = 1e-5;

/// Where a model stands, in the world or in a larger model.
#[derive(Clone, Copy, Debug)]
pub(super) struct Placement {
    pub affine: DAffine3,
    pub priority: u32,
}

impl Placement {
    pub const IDENTITY: Self = Self { affine: DAffine3::IDENTITY, priority: 0 };

    pub fn of_entity(transform: &GlobalTransform, priority: Option<&Priority>) -> Self {
        Self { priority: priority.map_or(0, |priority| priority.0), ..transform.into() }
    }

    pub fn inverse(self) -> Self {
        Self { affine: self.affine.inverse(), ..self }
    }

    /// The nearest that voxels can come to it, with no grid. A scale of zero gives an object that is not drawn.
    pub fn object(self) -> Object {
        let (scale, rotation, translation) = self.affine.to_scale_rotation_translation();
        let (largest, rotation) = (scale.abs().max_element(), rotation.normalize());
        let stretch = (scale / largest).map(|it| if it.abs() > 1.0 - ROUNDING { it.signum() } else { it });
        let unsheared = DMat3::from_quat(rotation) * DMat3::from_diagonal(scale);
        if unsheared.is_finite() && !unsheared.abs_diff_eq(self.affine.matrix3, 1e-3 * largest) {
            warn_once!("voxels cannot be sheared, so a turned object under a stretched parent keeps its right angles");
        }
        let transform = crate::Transform { translation, rotation, scale: largest };
        Object { stretch, priority: self.priority, ..Object::new(GridId::default(), transform) }
    }

    pub fn moved_by(self, cells: DVec3) -> Self {
        Self { affine: self.affine * DAffine3::from_translation(cells), ..self }
    }
}

/// As with matrices, `outer * inner` applies `inner` first.
impl std::ops::Mul for Placement {
    type Output = Self;

    fn mul(self, inner: Self) -> Self {
        Self { affine: self.affine * inner.affine, priority: self.priority.saturating_add(inner.priority) }
    }
}

impl From<&GlobalTransform> for Placement {
    fn from(transform: &GlobalTransform) -> Self {
        Self { affine: transform.affine().as_daffine3(), priority: 0 }
    }
}

impl From<&Object> for Placement {
    fn from(object: &Object) -> Self {
        let crate::Transform { translation, rotation, .. } = object.transform;
        let affine = DAffine3::from_scale_rotation_translation(object.voxel_size(), rotation, translation);
        Self { affine, priority: object.priority }
    }
}

impl From<Placement> for Transform {
    fn from(placement: Placement) -> Self {
        let object = placement.object();
        Self {
            translation: object.transform.translation.as_vec3(),
            rotation: object.transform.rotation.as_quat(),
            scale: object.voxel_size().as_vec3(),
        }
    }
}

/// Decides which of two parts of a file shows where their surfaces coincide.
#[derive(Component, Clone, Copy)]
pub(super) struct Priority(pub u32);
