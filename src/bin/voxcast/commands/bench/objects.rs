//! Times a swarm of rotated, moving objects over a scene.

use std::time::Instant;

use voxcast::glam::{DQuat, DVec3, IVec3, UVec2};
use voxcast::world::ObjectId;
use voxcast::{CellBox, Frame, Grid, Headless, Mode, Ray, Scene, Transform, Voxel, bench};

use super::random::Random;
use super::report::{ObjectsRow, Report};
use super::subjects::Subject;
use super::{frames, median};

const FRAMES: usize = 101;
/// The CPU caster tries every object for every ray, so it checks fewer pixels here.
const CHECKED_PIXELS: usize = 20_000;

struct Mover {
    object: ObjectId,
    position: DVec3,
    velocity: DVec3,
    spin: DQuat,
}

/// A ball with a groove round each equator, in a box of 32³.
fn model() -> Grid {
    let voxel_at = |cell: IVec3| {
        let point = cell.as_dvec3() + 0.5;
        let radius = if point.abs().min_element() < 2.0 { 12.0 } else { 16.5 };
        (point.length() < radius)
            .then(|| (cell, Voxel::color(point.to_array().map(|part| if part < 0.0 { 90 } else { 230 }))))
    };
    CellBox::new(IVec3::splat(-16), IVec3::splat(15)).cells().filter_map(voxel_at).collect()
}

/// Spreads the copies evenly over the scene, from 16 to 144 voxels above its surface.
fn scatter(scene: &mut Scene, count: u32) -> Vec<Mover> {
    let ((low, high), mut random) = (scene.bounds().unwrap_or_default(), Random(11));
    let mut position = |_| {
        let above = (low + (high - low) * random.point()).with_y(high.y);
        let depth = scene.cast_ray(Ray::new(above, DVec3::NEG_Y)).map_or(high.y - low.y, |hit| hit.distance);
        above + DVec3::Y * (16.0 + 128.0 * random.number() - depth)
    };
    let positions: Vec<_> = (0..count).map(&mut position).collect();
    let grid = scene.add_grid(model());
    let mover = |position| {
        let rotation = DQuat::from_scaled_axis(6.0 * random.point() - 3.0);
        let object = scene.place(grid, Transform { translation: position, rotation, scale: 1.0 });
        Mover {
            object,
            position,
            velocity: 0.2 * random.point() - 0.1,
            spin: DQuat::from_scaled_axis(0.1 * random.point() - 0.05),
        }
    };
    positions.into_iter().map(mover).collect()
}

pub fn measure(
    headless: &mut Headless,
    subject: &mut Subject,
    count: u32,
    size: UVec2,
    report: &mut Report,
) -> anyhow::Result<()> {
    let (gpu, scene) = (headless.gpu().clone(), &mut subject.scenery.scene);
    let (mut movers, mut times, mut bytes) = (scatter(scene, count), Vec::new(), 0);
    for _ in 0..FRAMES {
        let started = Instant::now();
        for mover in &mut movers {
            mover.position += mover.velocity;
            let transform = &mut scene[mover.object].transform;
            transform.translation = mover.position;
            transform.rotation = mover.spin * transform.rotation;
        }
        let mut encoder = gpu.encoder();
        bytes = headless.resident_mut().update(&gpu.queue, &mut encoder, scene)?.bytes;
        gpu.queue.submit([encoder.finish()]);
        times.push(started.elapsed().as_secs_f64() * 1e3);
        gpu.run(gpu.encoder())?;
    }
    let cpu_ms = median(times);
    for view in &subject.views {
        let frame = [Frame::new(view.camera).with_mode(Mode::Albedo)];
        let timings = frames::time(headless, &frame, size)?;
        report.note_timer(&timings);
        report.objects.push(ObjectsRow {
            scene: subject.name.clone(),
            view: view.name.clone(),
            count,
            median_ms: timings[0].median_ms,
            spread: timings[0].spread,
            cpu_ms,
            bytes_per_frame: bytes,
            mismatch_fraction: bench::mismatch_fraction(headless, scene, &frame[0], size, CHECKED_PIXELS)?,
        });
    }
    Ok(())
}
