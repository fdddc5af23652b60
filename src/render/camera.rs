//! Cameras, and the ray through each pixel.

use glam::{DMat3, DMat4, DQuat, DVec2, DVec3, DVec4, UVec2, Vec3Swizzles};

use super::RenderError;
use crate::world::{Ray, SavedCamera};

/// How a camera maps the scene to the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// Rays fan out from the eye.
    Perspective {
        /// The vertical field of view, above 0 and below 180.
        fov_degrees: f64,
    },
    /// Parallel rays start on the plane through the eye.
    Orthographic {
        /// The height of the picture in the scene's units.
        height: f64,
    },
    /// A host's own clip-from-view matrix, with reverse Z. Rays start on its near plane.
    Matrix(DMat4),
}

/// A viewpoint. Unrotated, it looks along −Z with +Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Where it is.
    pub eye: DVec3,
    /// How it is turned.
    pub rotation: DQuat,
    /// How it maps the scene to the picture.
    pub projection: Projection,
}

impl From<SavedCamera> for Camera {
    fn from(SavedCamera { focus, rotation, distance, fov_degrees, is_orthographic, .. }: SavedCamera) -> Self {
        let camera =
            Self::new(focus + rotation * DVec3::Z * distance, rotation, Projection::Perspective { fov_degrees });
        let height = 2.0 * distance.max(1.0) * (fov_degrees.to_radians() / 2.0).tan();
        if is_orthographic { camera.orthographic(height) } else { camera }
    }
}

impl Camera {
    /// A camera from its parts.
    pub fn new(eye: impl Into<DVec3>, rotation: DQuat, projection: Projection) -> Self {
        Self { eye: eye.into(), rotation, projection }
    }

    /// An upright perspective camera with a field of view of 60°. Looking straight up or down, +X is to the right.
    pub fn looking_at(eye: impl Into<DVec3>, target: impl Into<DVec3>) -> Self {
        let eye = eye.into();
        let back = (eye - target.into()).normalize();
        let right = DVec3::Y.cross(back).try_normalize().unwrap_or(DVec3::X);
        let rotation = DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back));
        Self::new(eye, rotation, Projection::Perspective { fov_degrees: 60.0 })
    }

    /// The camera with a perspective projection of this vertical field of view.
    pub fn perspective(self, fov_degrees: f64) -> Self {
        Self { projection: Projection::Perspective { fov_degrees }, ..self }
    }

    /// The camera with an orthographic projection of this height.
    pub fn orthographic(self, height: f64) -> Self {
        Self { projection: Projection::Orthographic { height }, ..self }
    }

    /// The direction that it looks in.
    pub fn forward(&self) -> DVec3 {
        self.axes() * DVec3::NEG_Z
    }

    /// Right, up and back. What rounding leaves of a zero is removed, so that a view along an axis is exactly so.
    pub(super) fn axes(&self) -> DMat3 {
        let parts = DMat3::from_quat(self.rotation.normalize()).to_cols_array();
        DMat3::from_cols_array(&parts.map(|part| if part.abs() < 1e-15 { 0.0 } else { part }))
    }

    /// The rays of a picture of this size.
    pub fn rays(&self, size: UVec2) -> PixelRays {
        let pixels = size.as_dvec2();
        // Takes a pixel's (x, y, 1) to a point of the rectangle from `low` to `high` at depth `z`.
        let rectangle = |low: DVec2, high: DVec2, z: f64| {
            let step = (high - low) / pixels;
            DMat3::from_cols(DVec3::X * step.x, DVec3::NEG_Y * step.y, DVec3::new(low.x, high.y, z))
        };
        let centered = |height: f64, z: f64| {
            let half = DVec2::new(pixels.x / pixels.y, 1.0) * height / 2.0;
            rectangle(-half, half, z)
        };
        let (origin, direction) = match self.projection {
            Projection::Perspective { fov_degrees } => {
                (DMat3::ZERO, centered(2.0 * (fov_degrees.to_radians() / 2.0).tan(), -1.0))
            }
            Projection::Orthographic { height } => (centered(height, 0.0), centered(0.0, -1.0)),
            Projection::Matrix(clip_from_view) => {
                let view_from_clip = clip_from_view.inverse();
                let point = |corner: f64, depth: f64| view_from_clip.project_point3(DVec3::new(corner, corner, depth));
                let near = point(0.0, 1.0).z;
                if clip_from_view.w_axis.w == 0.0 {
                    let slope = |corner: f64| point(corner, 1.0).xy() / -point(corner, 1.0).z;
                    let direction = rectangle(slope(-1.0), slope(1.0), -1.0);
                    (direction * -near, direction)
                } else {
                    let ahead = point(0.0, 0.5) - point(0.0, 1.0);
                    let direction = DMat3::from_cols(DVec3::ZERO, DVec3::ZERO, ahead / -ahead.z);
                    (rectangle(point(-1.0, 1.0).xy(), point(1.0, 1.0).xy(), near), direction)
                }
            }
        };
        let mut origin = self.axes() * origin;
        origin.z_axis += self.eye;
        PixelRays { origin, direction: self.axes() * direction }
    }

    /// Says what is wrong with the camera, if anything.
    pub fn validate(&self) -> Result<(), RenderError> {
        let in_reach = self.eye.abs().cmplt(DVec3::splat(i32::MAX.into())).all();
        RenderError::unless(in_reach, "the camera's eye", self.eye, "finite and within ±2,147,483,647")?;
        let is_turned = self.rotation.normalize().is_finite();
        RenderError::unless(
            is_turned,
            "the camera's direction",
            "undefined",
            "toward a finite target apart from the eye",
        )?;
        match self.projection {
            Projection::Perspective { fov_degrees: fov } => {
                RenderError::unless(fov > 0.0 && fov < 180.0, "the field of view", fov, "above 0 and below 180 degrees")
            }
            Projection::Orthographic { height } => RenderError::unless(
                height > 0.0 && height <= 1e8,
                "the orthographic height",
                height,
                "above 0 and at most 10⁸",
            ),
            Projection::Matrix(matrix) => {
                let rays = self.rays(UVec2::ONE);
                RenderError::unless(
                    rays.origin.is_finite() && rays.direction.is_finite(),
                    "the projection",
                    matrix,
                    "invertible",
                )
            }
        }
    }
}

/// The rays of a picture. Each matrix takes a position (x, y, 1), in pixels from the top left corner, into the scene.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PixelRays {
    /// Gives the ray's origin.
    pub origin: DMat3,
    /// Gives its direction, which is not of unit length.
    pub direction: DMat3,
}

impl PixelRays {
    /// The ray through a position in pixels, such as a cursor's.
    pub fn through(&self, position: DVec2) -> Ray {
        Ray::new(self.origin * position.extend(1.0), self.direction * position.extend(1.0))
    }

    /// The ray through a pixel's centre.
    pub fn through_pixel(&self, pixel: UVec2) -> Ray {
        self.through(pixel.as_dvec2() + 0.5)
    }

    /// The inverse of these rays. It takes a point, counted from `anchor`, to (x w, y w, w), where (x, y) is the pixel
    /// whose ray passes through it. The w is negative behind the eye.
    pub(super) fn pixel_from_scene(&self, anchor: DVec3) -> DMat4 {
        let (origin, direction) = (self.origin, self.direction);
        let counted_from = |point: DVec3| DMat4::from_translation(anchor - point);
        if direction.y_axis == DVec3::ZERO {
            let along_axes =
                DMat4::from_mat3(DMat3::from_cols(origin.x_axis, origin.y_axis, direction.z_axis).inverse());
            let flattened = DMat4::from_cols(DVec4::X, DVec4::Y, DVec4::ZERO, DVec4::Z);
            return flattened * along_axes * counted_from(origin.z_axis);
        }
        // Rays may start on a near plane, this many lengths of their directions from the eye.
        let near = origin.y_axis.length() / direction.y_axis.length();
        DMat4::from_mat3(direction.inverse()) * counted_from(origin.z_axis - near * direction.z_axis)
    }

    /// A pixel's width at a ray's origin, and what it gains along one length of the direction.
    pub(super) fn footprint(&self) -> DVec2 {
        DVec2::new(self.origin.y_axis.length(), self.direction.y_axis.length())
    }
}
