//! Comparing what the GPU found with the f64 ray caster.

use glam::UVec2;
use rayon::prelude::*;

use crate::render::{CpuRenderer, Frame, Headless, PixelHit, RenderError};
use crate::world::{Scene, SceneHit};

/// Depths agree if they differ by at most this much, plus this share of the distance.
const DEPTH_TOLERANCE: (f64, f64) = (1e-3, 1e-5);

/// About `count` pixels spread evenly over a picture, or all of them if it has no more.
pub fn sample_pixels(size: UVec2, count: usize) -> Vec<UVec2> {
    let total = u64::from(size.x) * u64::from(size.y);
    let stride = (total / count.max(1) as u64).max(1);
    // Each stretch of `stride` pixels gives one, at a place that does not line up from row to row.
    let indices = (0..total / stride)
        .map(|stretch| stretch * stride + (stretch.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40) % stride);
    indices.map(|index| UVec2::new((index % u64::from(size.x)) as u32, (index / u64::from(size.x)) as u32)).collect()
}

/// The share of about `samples` pixels where the GPU and the CPU differ in object, cell, face, colour or depth.
pub fn mismatch_fraction(
    headless: &Headless,
    scene: &Scene,
    frame: &Frame,
    size: UVec2,
    samples: usize,
) -> Result<f64, RenderError> {
    let hits = headless.hits(frame, size)?;
    let (cpu, rays, pixels) = (CpuRenderer::new(scene), frame.camera.rays(size), sample_pixels(size, samples));
    // The coarse parts of a scene with a focus exist only on the device.
    let exact_distance = headless.resident().exact_distance().map_or(f64::INFINITY, f64::from);
    let is_beyond = |distance: Option<f64>| distance.is_none_or(|distance| distance > exact_distance);
    let differs = |pixel: &&UVec2| match (
        hits[pixel.y as usize * size.x as usize + pixel.x as usize],
        cpu.hit(&rays, pixel.as_dvec2() + 0.5, frame.layers),
    ) {
        (found, truth) if is_beyond(found.map(|it| it.distance.into())) && is_beyond(truth.map(|it| it.distance)) => {
            false
        }
        (Some(found), Some(truth)) => !agrees(&found, &truth),
        (found, truth) => found.is_some() != truth.is_some(),
    };
    Ok(pixels.par_iter().filter(differs).count() as f64 / pixels.len() as f64)
}

fn agrees(found: &PixelHit, truth: &SceneHit) -> bool {
    // An eye inside two overlapping objects sees either.
    if found.object != truth.object && found.distance == 0.0 && truth.distance == 0.0 {
        return true;
    }
    (found.object, found.cell, found.face) == (truth.object, truth.cell, truth.face)
        && truth.voxel.as_color().is_none_or(|color| color == found.color)
        && (f64::from(found.distance) - truth.distance).abs() <= DEPTH_TOLERANCE.0 + DEPTH_TOLERANCE.1 * truth.distance
}
