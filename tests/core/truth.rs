//! Holds the GPU to the f64 ray caster.

use std::f64::consts::TAU;

use voxcast::glam::UVec2;
use voxcast::render::{PixelHit, Traversal};
use voxcast::world::SceneHit;
use voxcast::{Camera, Frame, Headless, Ray, Scene};

/// A pixel may differ only if its ray passes this near an edge: so many voxels, plus this share of the distance.
/// The share is eight roundings of an `f32`.
const EDGE_TOLERANCE: (f64, f64) = (2e-5, 5e-7);

fn agrees(found: Option<PixelHit>, truth: Option<SceneHit>) -> bool {
    found.map(|hit| (hit.object, hit.cell, hit.face)) == truth.map(|hit| (hit.object, hit.cell, hit.face))
}

/// Whether some ray within the tolerance of `ray` finds what the GPU did.
fn is_near_an_edge(scene: &Scene, ray: Ray, found: Option<PixelHit>, distance: f64) -> bool {
    let (right, up) = ray.direction.any_orthonormal_pair();
    (0..192).any(|step| {
        let (sin, cos) = (TAU * f64::from(step) / 48.0).sin_cos();
        let radius = (EDGE_TOLERANCE.0 + EDGE_TOLERANCE.1 * distance) / f64::from(1 << (step / 48 * 2));
        agrees(found, scene.cast_ray(Ray::new(ray.origin + (right * cos + up * sin) * radius, ray.direction)))
    })
}

/// Counts the pixels of many pictures.
#[derive(Default)]
pub struct Tally {
    pixels: usize,
    hits: usize,
    differences: usize,
}

impl Tally {
    /// Compares every pixel of both traversals.
    #[track_caller]
    pub fn compare(&mut self, headless: &Headless, scene: &Scene, camera: Camera, size: [u32; 2]) {
        let trace =
            |traversal| (traversal, headless.hits(&Frame::new(camera).with_traversal(traversal), size).unwrap());
        self.compare_hits(scene, camera, size, [Traversal::Leap, Traversal::Plain].map(trace).into());
    }

    #[track_caller]
    pub fn compare_hits(
        &mut self,
        scene: &Scene,
        camera: Camera,
        size: [u32; 2],
        pictures: Vec<(Traversal, Vec<Option<PixelHit>>)>,
    ) {
        let rays = camera.rays(size.into());
        let ray_at = |index: u32| rays.through_pixel(UVec2::new(index % size[0], index / size[0]));
        let truths: Vec<_> = (0..size[0] * size[1]).map(|index| scene.cast_ray(ray_at(index))).collect();
        for (traversal, hits) in pictures {
            for ((index, found), &truth) in (0..).zip(hits).zip(&truths) {
                self.pixels += 1;
                if !agrees(found, truth) {
                    self.differences += 1;
                    let distance =
                        found.map_or(0.0, |hit| f64::from(hit.distance)).max(truth.map_or(0.0, |hit| hit.distance));
                    let excused = is_near_an_edge(scene, ray_at(index), found, distance);
                    assert!(excused, "{traversal:?}, pixel {index} of {camera:?}: found {found:?}, not {truth:?}");
                } else if let Some((found, truth)) = found.zip(truth) {
                    self.hits += 1;
                    assert_eq!(found.color, truth.voxel.material(scene.palette()).unwrap().color, "{truth:?}");
                    // At a slant, a small error across the ray is a large one along it.
                    let slant = truth.normal.dot(ray_at(index).direction).abs();
                    let error = (f64::from(found.distance) - truth.distance).abs() * slant;
                    assert!(
                        error <= EDGE_TOLERANCE.0 + EDGE_TOLERANCE.1 * truth.distance,
                        "{found:?} against {truth:?}"
                    );
                    assert!(found.normal.as_dvec3().abs_diff_eq(truth.normal, 1e-5), "{found:?} against {truth:?}");
                }
            }
        }
    }

    /// At least 99.98% of pixels agree, and enough of them saw something for that to mean anything.
    #[track_caller]
    pub fn finish(self) {
        assert!(self.differences * 5000 <= self.pixels, "{self}");
        assert!(self.hits * 20 >= self.pixels, "only {} of {} pixels hit anything", self.hits, self.pixels);
    }
}

impl std::fmt::Display for Tally {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} of {} pixels differ", self.differences, self.pixels)
    }
}
