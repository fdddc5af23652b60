//! A grid placed in a scene.

use glam::{DMat3, DQuat, DVec3};

use super::{CellBox, GridId, Ray};

/// A placement: uniform scale, then rotation, then translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// Where the grid's point (0, 0, 0) lands.
    pub translation: DVec3,
    /// A unit quaternion.
    pub rotation: DQuat,
    /// The size of a voxel, above zero.
    pub scale: f64,
}

impl Transform {
    /// The placement that changes nothing.
    pub const IDENTITY: Self = Self { translation: DVec3::ZERO, rotation: DQuat::IDENTITY, scale: 1.0 };

    /// A plain move.
    pub fn from_translation(translation: impl Into<DVec3>) -> Self {
        Self { translation: translation.into(), ..Self::IDENTITY }
    }

    /// The placement that turns and scales a grid about its point `pivot`, and puts that point at `position`.
    pub fn about_pivot(pivot: DVec3, position: DVec3, rotation: DQuat, scale: f64) -> Self {
        Self { translation: position - rotation * (pivot * scale), rotation, scale }
    }

    /// Takes a point of the grid into the scene.
    pub fn to_scene(&self, point: DVec3) -> DVec3 {
        self.rotation * (point * self.scale) + self.translation
    }

    /// Takes a point of the scene into the grid.
    pub fn to_grid(&self, point: DVec3) -> DVec3 {
        self.rotation.conjugate() * (point - self.translation) / self.scale
    }

    /// Whether all is finite, the rotation has unit length and the scale is above zero.
    pub fn is_valid(&self) -> bool {
        self.translation.is_finite() && self.rotation.is_normalized() && self.scale.is_normal() && self.scale > 0.0
    }

    /// The lowest and highest corners of the axis-aligned box round some placed cells.
    pub fn span_in_scene(&self, cells: CellBox) -> (DVec3, DVec3) {
        let (low, high) = cells.span();
        let center = self.to_scene((low + high) / 2.0);
        let half = DMat3::from_quat(self.rotation).abs() * ((high - low) * (self.scale / 2.0));
        (center - half, center + half)
    }
}

/// As with matrices, `outer * inner` applies `inner` first.
impl std::ops::Mul for Transform {
    type Output = Self;

    fn mul(self, inner: Self) -> Self {
        let rotation = self.rotation * inner.rotation;
        Self { translation: self.to_scene(inner.translation), rotation, scale: self.scale * inner.scale }
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// One appearance of a grid in a scene. Any number of objects share a grid's voxels.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Object {
    /// The voxels.
    pub grid: GridId,
    /// Where they stand. An object whose transform is not [valid](Transform::is_valid) is treated as hidden.
    pub transform: Transform,
    /// A factor for each of the grid's own axes, applied before the transform. A negative one mirrors. An object with
    /// a factor that is zero or not finite is treated as hidden.
    pub stretch: DVec3,
    /// Where the surfaces of two objects coincide, that of the higher priority shows and is hit by rays.
    pub priority: u32,
    /// A hidden object is not drawn, casts no shadow and is not hit by queries.
    pub visible: bool,
    /// A bit for each layer that the object is on. A view draws it if they share a layer.
    pub layers: u32,
    /// Whether it blocks the sun and other lights. A save does not hold this.
    pub casts_shadows: bool,
    /// Whether the sun and other lights can be blocked on their way to it. A save does not hold this.
    pub receives_shadows: bool,
}

impl Object {
    /// A visible object on the first layer.
    pub fn new(grid: GridId, transform: Transform) -> Self {
        Self {
            grid,
            transform,
            stretch: DVec3::ONE,
            priority: 0,
            visible: true,
            layers: 1,
            casts_shadows: true,
            receives_shadows: true,
        }
    }

    /// Takes a point of the grid into the scene, through the stretch and the transform.
    pub fn to_scene(&self, point: DVec3) -> DVec3 {
        self.transform.to_scene(point * self.stretch)
    }

    /// Takes a point of the scene into the grid.
    pub fn to_grid(&self, point: DVec3) -> DVec3 {
        self.transform.to_grid(point) / self.stretch
    }

    /// The lowest and highest corners of the axis-aligned box round some of its cells.
    pub fn span_in_scene(&self, cells: CellBox) -> (DVec3, DVec3) {
        let (low, high) = cells.span();
        let center = self.to_scene((low + high) / 2.0);
        let half = DMat3::from_quat(self.transform.rotation).abs() * ((high - low) * self.voxel_size().abs() / 2.0);
        (center - half, center + half)
    }

    /// The sides of a voxel in the scene's units. A mirrored one is negative.
    pub(crate) fn voxel_size(&self) -> DVec3 {
        self.stretch * self.transform.scale
    }

    /// The ray in the grid, and the length in the scene of one unit along it.
    pub(crate) fn ray_in_grid(&self, ray: Ray) -> (Ray, f64) {
        let direction = self.transform.rotation.conjugate() * ray.direction / self.stretch;
        let length = if self.is_stretched() { direction.length() } else { 1.0 };
        let unit = self.transform.scale / length;
        let origin = self.to_grid(ray.origin);
        (Ray { origin, direction: direction / length, max_distance: ray.max_distance / unit }, unit)
    }

    /// Takes a surface's unit normal from the grid into the scene.
    pub(crate) fn normal_in_scene(&self, normal: DVec3) -> DVec3 {
        let normal = normal / self.stretch;
        self.transform.rotation * if self.is_stretched() { normal.normalize() } else { normal }
    }

    /// Whether the stretch does more than mirror.
    pub(crate) fn is_stretched(&self) -> bool {
        self.stretch.abs() != DVec3::ONE
    }

    pub(crate) fn is_shown(&self) -> bool {
        self.visible && self.transform.is_valid() && self.voxel_size().to_array().iter().all(|side| side.is_normal())
    }
}
