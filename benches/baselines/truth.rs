//! One test of correctness for every traversal: colour and distance, against the f64 ray caster.

use rayon::prelude::*;
use voxcast::{Grid, Ray};

/// About this many rays of each race are checked.
pub const CHECKED_RAYS: usize = 100_000;
/// In voxels.
pub const DISTANCE_TOLERANCE: f64 = 0.05;

/// What a ray that hits something sees.
#[derive(Clone, Copy)]
pub struct Sight {
    color: [u8; 3],
    distance: f64,
}

impl Sight {
    /// A distance that is infinite, or as good as, is a miss.
    pub fn new([red, green, blue, _]: [u8; 4], distance: f32) -> Option<Self> {
        (distance < 1e29 || distance.is_nan()).then_some(Self { color: [red, green, blue], distance: distance.into() })
    }
}

/// What some numbered rays should see.
pub struct Truth(Vec<(usize, Option<Sight>)>);

impl Truth {
    pub fn new(grid: &Grid, rays: impl ParallelIterator<Item = (usize, Ray)>) -> Self {
        let cast = |ray| {
            grid.cast_ray(ray).and_then(|hit| Some(Sight { color: hit.voxel.as_color()?, distance: hit.distance }))
        };
        Self(rays.map(|(index, ray)| (index, cast(ray))).collect())
    }

    /// The share of those rays for which `found` gives something else.
    pub fn mismatch(&self, found: impl Fn(usize) -> Option<Sight>) -> f64 {
        let agrees = |&(index, truth): &(usize, Option<Sight>)| match (found(index), truth) {
            (Some(a), Some(b)) => a.color == b.color && (a.distance - b.distance).abs() <= DISTANCE_TOLERANCE,
            (a, b) => a.is_none() && b.is_none(),
        };
        self.0.iter().filter(|ray| !agrees(ray)).count() as f64 / self.0.len() as f64
    }
}
