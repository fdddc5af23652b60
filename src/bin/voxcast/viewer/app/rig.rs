//! The camera's controls.

use std::f64::consts::FRAC_PI_2;

use voxcast::Camera;
use voxcast::glam::{DQuat, DVec2, DVec3};
use voxcast::render::Projection;

/// Turning stops short of the poles, where an eye and a target no longer say which way is up.
const MAX_PITCH: f64 = FRAC_PI_2 - 0.01;
const MIN_DISTANCE: f64 = 0.5;
const MAX_DISTANCE: f64 = 1e6;
/// Inside the reach that [`Camera::validate`] allows, with room for the eye's distance.
const MAX_COORDINATE: f64 = 2.1e9;
pub const SPEEDS: std::ops::RangeInclusive<f64> = 1.0..=4000.0;

/// An upright camera that looks at a pivot. In orbit it turns about the pivot, and in flight about its eye.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rig {
    pivot: DVec3,
    distance: f64,
    yaw: f64,
    pitch: f64,
    pub fov_degrees: f64,
    /// An orthographic picture is as high as the perspective one is at the pivot.
    pub is_orthographic: bool,
    pub is_flying: bool,
    /// Voxels a second.
    pub speed: f64,
}

impl Rig {
    /// Orbits the point that is `distance` ahead of `camera`.
    pub fn new(camera: Camera, distance: f64) -> Self {
        let mut rig = Self {
            pivot: camera.eye + camera.forward() * distance,
            distance,
            yaw: 0.0,
            pitch: 0.0,
            fov_degrees: 60.0,
            is_orthographic: false,
            is_flying: false,
            speed: 60.0,
        };
        if let Projection::Perspective { fov_degrees } = camera.projection {
            rig.fov_degrees = fov_degrees;
        }
        rig.look_like(camera);
        rig
    }

    /// Takes the direction and the kind of projection of `camera`.
    pub fn look_like(&mut self, camera: Camera) {
        let right = camera.rotation * DVec3::X;
        self.yaw = (-right.z).atan2(right.x);
        self.pitch = camera.forward().y.clamp(-1.0, 1.0).asin();
        self.is_orthographic = matches!(camera.projection, Projection::Orthographic { .. });
        self.is_flying &= !self.is_orthographic;
    }

    fn rotation(&self) -> DQuat {
        DQuat::from_rotation_y(self.yaw) * DQuat::from_rotation_x(self.pitch)
    }

    fn forward(&self) -> DVec3 {
        self.rotation() * DVec3::NEG_Z
    }

    pub fn eye(&self) -> DVec3 {
        self.pivot - self.forward() * self.distance
    }

    pub fn pivot(&self) -> DVec3 {
        self.pivot
    }

    /// The picture's height at the pivot.
    fn height(&self) -> f64 {
        2.0 * self.distance * (self.fov_degrees.to_radians() / 2.0).tan()
    }

    /// An orthographic camera stands back from `extent`, so that zooming in never cuts the scene.
    pub fn camera(&self, extent: Option<(DVec3, DVec3)>) -> Camera {
        let camera =
            Camera::new(self.eye(), self.rotation(), Projection::Perspective { fov_degrees: self.fov_degrees });
        if !self.is_orthographic {
            return camera;
        }
        let clearance = extent.map_or(0.0, |(low, high)| self.pivot.distance(low.midpoint(high)) + low.distance(high));
        let mut camera = camera.orthographic(self.height());
        camera.eye -= self.forward() * clearance.min(MAX_DISTANCE);
        camera
    }

    /// Fills a picture with some points, without turning.
    pub fn frame(&mut self, outline: Vec<DVec3>, aspect: f64) {
        let Some((low, high)) = outline.iter().map(|&at| (at, at)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else {
            return;
        };
        let camera = self.camera(None).framing_points(outline, aspect);
        let depth = (low.midpoint(high) - camera.eye).dot(self.forward());
        self.pivot = camera.eye + self.forward() * depth;
        self.distance = match camera.projection {
            Projection::Orthographic { height } => self.distance * height / self.height(),
            _ => depth,
        };
        self.speed = (low.distance(high) / 4.0).clamp(*SPEEDS.start(), *SPEEDS.end());
        self.stay_in_reach();
    }

    /// Turns the gaze right and down by these angles.
    pub fn turn(&mut self, radians: DVec2) {
        let eye = self.eye();
        self.yaw -= radians.x;
        self.pitch = (self.pitch - radians.y).clamp(-MAX_PITCH, MAX_PITCH);
        if self.is_flying {
            self.pivot = eye + self.forward() * self.distance;
        }
    }

    /// Drags what lies at the depth of `grip` right and down, by shares of the picture's height.
    pub fn pan(&mut self, shift: DVec2, grip: DVec3) {
        let nearness = if self.is_orthographic { 1.0 } else { self.depth_of(grip).max(MIN_DISTANCE) / self.distance };
        self.pivot += self.rotation() * DVec3::new(-shift.x, shift.y, 0.0) * self.height() * nearness;
        self.stay_in_reach();
    }

    /// Scales the distance to `anchor`, which keeps its place in the picture.
    pub fn zoom(&mut self, factor: f64, anchor: DVec3) {
        let factor = (self.distance * factor).clamp(MIN_DISTANCE, MAX_DISTANCE) / self.distance;
        self.pivot = anchor + (self.pivot - anchor) * factor;
        self.distance *= factor;
        self.stay_in_reach();
    }

    /// Flies right (x), straight up (y) and ahead (z).
    pub fn fly(&mut self, direction: DVec3, seconds: f64) {
        let heading = self.rotation() * DVec3::new(direction.x, 0.0, -direction.z) + DVec3::Y * direction.y;
        self.pivot += heading.normalize_or_zero() * self.speed * seconds;
        self.stay_in_reach();
    }

    pub fn scale_speed(&mut self, factor: f64) {
        self.speed = (self.speed * factor).clamp(*SPEEDS.start(), *SPEEDS.end());
    }

    /// Slides the pivot along the line of sight to the depth of `point`. A perspective picture stays as it is.
    pub fn focus_on(&mut self, point: DVec3) {
        let (eye, distance) = (self.eye(), self.depth_of(point).clamp(MIN_DISTANCE, MAX_DISTANCE));
        self.pivot = eye + self.forward() * distance;
        self.distance = distance;
    }

    /// Where a ray crosses the plane that faces the camera through the pivot.
    pub fn at_pivot_depth(&self, ray: voxcast::Ray) -> DVec3 {
        ray.at((self.pivot - ray.origin).dot(self.forward()) / ray.direction.dot(self.forward()))
    }

    fn depth_of(&self, point: DVec3) -> f64 {
        (point - self.eye()).dot(self.forward())
    }

    pub fn stay_in_reach(&mut self) {
        self.pivot = self.pivot.clamp(DVec3::splat(-MAX_COORDINATE), DVec3::splat(MAX_COORDINATE));
        self.distance = self.distance.clamp(MIN_DISTANCE, MAX_DISTANCE);
    }
}
