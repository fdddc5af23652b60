//! What the camera frames, and what the ground lies under.

use std::borrow::Cow;

use voxcast::formats::{Animation, FormatError};
use voxcast::glam::{BVec3, DQuat, DVec3};
use voxcast::{Camera, Scene};

/// A still scene, or a whole animation, so that frames rendered one by one fit together.
pub struct Subject<'a> {
    first_frame: Cow<'a, Scene>,
    animation: Option<&'a Animation>,
}

impl<'a> Subject<'a> {
    pub fn still(scene: &'a Scene) -> Self {
        Self { first_frame: Cow::Borrowed(scene), animation: None }
    }

    /// `scene` is that frame of the animation, if there is one.
    pub fn new(scene: &'a Scene, animation: Option<&'a Animation>, frame: u32) -> Result<Self, FormatError> {
        let first_frame = match animation.filter(|_| frame > 0) {
            Some(animation) => Cow::Owned(Scene::from_grid(animation.grid_at(0)?, scene.palette().clone())),
            None => Cow::Borrowed(scene),
        };
        Ok(Self { first_frame, animation })
    }

    pub fn bounds(&self) -> Option<(DVec3, DVec3)> {
        self.animation.map_or_else(|| self.first_frame.bounds(), Animation::bounds)
    }

    /// Points whose convex hull holds all of it.
    pub fn outline(&self) -> Vec<DVec3> {
        let Some((low, high)) = self.animation.and_then(Animation::bounds) else {
            return Camera::outline_of(&self.first_frame);
        };
        (0..8).map(|corner| DVec3::select(BVec3::from([1, 2, 4].map(|bit| corner & bit != 0)), high, low)).collect()
    }

    pub fn best_side(&self) -> DQuat {
        Camera::best_side(&self.first_frame)
    }
}
