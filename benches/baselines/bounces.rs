//! Incoherent rays: a diffuse bounce from each pixel's surface.

use std::f64::consts::TAU;

use voxcast::glam::{DVec3, UVec2};
use voxcast::render::{GpuRay, PixelHit};
use voxcast::{Camera, Frame, Headless, Ray};

use crate::Result;

/// Rays start this far inside their cell, so that none begins on a wall.
const MARGIN: f64 = 1.0 / 256.0;
/// Further than any scene here is wide.
const REACH: f64 = 1e6;
/// As many workgroups of 64 as one dispatch can have.
const MAX_RAYS: usize = 65_535 * 64;

/// The same ray for the CPU, with no rounding between the two.
pub fn exact(ray: &GpuRay) -> Ray {
    Ray::new(ray.cell.as_dvec3() + ray.offset.as_dvec3(), ray.direction.as_dvec3()).up_to(ray.max_distance.into())
}

/// The rays come in tiles of 8 × 8 pixels, as a path tracer's do, and are the same in every run.
pub fn from_view(voxcast: &Headless, camera: Camera, size: UVec2) -> Result<Vec<GpuRay>> {
    let (hits, rays) = (voxcast.hits(&Frame::new(camera), size)?, camera.rays(size));
    let tiles = (0..size.y).step_by(8).flat_map(|y| (0..size.x).step_by(8).map(move |x| UVec2::new(x, y)));
    let pixels = tiles.flat_map(|tile| (0..64).map(move |index| tile + UVec2::new(index % 8, index / 8)));
    let bounce_at = |pixel: UVec2| {
        let index = pixel.y * size.x + pixel.x;
        let hit = hits[index as usize].filter(|hit| hit.distance > 0.0)?;
        Some(bounce(rays.through_pixel(pixel), hit, index))
    };
    let records: Vec<_> = pixels.filter(|pixel| pixel.cmplt(size).all()).filter_map(bounce_at).collect();
    if records.len() > MAX_RAYS {
        return Err(format!("it has {} bounce rays at this size, and the limit is {MAX_RAYS}", records.len()).into());
    }
    Ok(records)
}

fn bounce(arriving: Ray, hit: PixelHit, seed: u32) -> GpuRay {
    let (normal, cell) = (hit.face.normal().as_dvec3(), hit.cell + hit.face.normal());
    let offset = (arriving.at(hit.distance.into()) - cell.as_dvec3()).map(|part| part.clamp(MARGIN, 1.0 - MARGIN));
    // The normal plus a point of the unit sphere is distributed by the cosine.
    let [height, turn] = random_pair(seed);
    let (y, (sin, cos)) = (2.0 * height - 1.0, (TAU * turn).sin_cos());
    let on_sphere = (DVec3::new(cos, 0.0, sin) * (1.0 - y * y).sqrt()).with_y(y);
    Ray::new(cell.as_dvec3() + offset, (normal + on_sphere).normalize_or(normal)).up_to(REACH).into()
}

/// Two numbers in `0..1`, by SplitMix64.
fn random_pair(seed: u32) -> [f64; 2] {
    let mut bits = (u64::from(seed) + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^= bits >> 31;
    [bits as u32, (bits >> 32) as u32].map(|half| f64::from(half) / 2f64.powi(32))
}
