//! Times whole frames: primary visibility, the lit frame, a path sample and live light.

use voxcast::bench::{self, BenchView, Contender, Timing};
use voxcast::glam::{DQuat, DVec3, UVec2};
use voxcast::render::{Fog, RenderError, Traversal};
use voxcast::{Camera, Frame, Headless, Mode, View};

use super::Args;
use super::report::{Report, ShadingRow, VisibilityRow};
use super::subjects::Subject;

/// Enough to tell 0.01% of pixels from 0.02%.
const CHECKED_PIXELS: usize = 250_000;

/// Live light is timed on a flight of this many frames, back and forth.
const FLIGHT_FRAMES: u32 = 60;

/// The camera so many frames before it arrives. Each turns half a degree, and moves a tenth of a voxel both ahead and
/// sideways.
fn approaching(camera: Camera, frames: u32) -> Camera {
    let (frames, ahead) = (f64::from(frames), camera.forward());
    let eye = camera.eye - 0.1 * frames * (ahead + camera.rotation * DVec3::X);
    Camera::new(eye, DQuat::from_rotation_y((frames / 2.0).to_radians()) * camera.rotation, camera.projection)
}

/// Each frame is traced afresh, but as in use the path tracer goes on to its next sample, and live light keeps its
/// history. Beside each time is the memory of its view.
fn time_with_views(headless: &Headless, frames: &[Frame], size: UVec2) -> Result<Vec<(Timing, u64)>, RenderError> {
    let gpu = headless.gpu();
    let mut views = frames.iter().map(|_| View::new(&gpu.device, size)).collect::<Result<Vec<_>, _>>()?;
    let mut contenders: Vec<Contender> = Vec::new();
    for (start, view) in frames.iter().zip(&mut views) {
        let (mut frame, mut count) = (start.clone(), 0);
        contenders.push(Box::new(move |encoder| {
            if frame.mode == Mode::Live {
                count = (count + 1) % (2 * (FLIGHT_FRAMES - 1));
                frame.camera = approaching(start.camera, count.abs_diff(FLIGHT_FRAMES - 1));
            } else if frame.mode != Mode::Path || view.is_finished() {
                view.restart();
            }
            gpu.renderer.render(encoder, headless.resident(), view, &frame).map(drop)
        }));
    }
    let timings = bench::race(gpu, &mut contenders)?;
    drop(contenders);
    Ok(timings.into_iter().zip(views.iter().map(View::gpu_bytes)).collect())
}

pub fn time(headless: &Headless, frames: &[Frame], size: UVec2) -> Result<Vec<Timing>, RenderError> {
    Ok(time_with_views(headless, frames, size)?.into_iter().map(|(timing, _)| timing).collect())
}

pub fn measure(
    headless: &Headless,
    subject: &Subject,
    view: &BenchView,
    args: &Args,
    report: &mut Report,
) -> Result<(), RenderError> {
    let traversals = args.traversal.map_or(vec![Traversal::Leap, Traversal::Plain], |only| vec![only]);
    let shaded =
        if args.no_shading { &[][..] } else { &[("lit", Mode::Lit), ("path", Mode::Path), ("live", Mode::Live)] };
    let mut base = Frame::new(view.camera).with_traversal(traversals[0]);
    base.quality = args.quality;
    base.lighting.fog = subject.scenery.horizon().map_or(Fog::default(), |cells| Fog::to_horizon(cells as f32));
    let shaded_frame = |&(_, mode): &(_, Mode)| {
        let mut frame = base.clone().with_mode(mode);
        if mode == Mode::Path {
            frame.bounces = 3;
        }
        frame
    };
    let primary = traversals.iter().map(|&traversal| base.clone().with_mode(Mode::Albedo).with_traversal(traversal));
    let frames: Vec<_> = primary.chain(shaded.iter().map(shaded_frame)).collect();
    let (timings, view_bytes): (Vec<_>, Vec<_>) = time_with_views(headless, &frames, args.size)?.into_iter().unzip();
    report.note_timer(&timings);

    for (frame, timing) in frames.iter().zip(&timings).take(traversals.len()) {
        let steps = headless.steps(frame, args.size)?;
        report.results.push(VisibilityRow {
            scene: subject.name.clone(),
            view: view.name.clone(),
            traversal: frame.traversal,
            median_ms: timing.median_ms,
            spread: timing.spread,
            rays_per_second: steps.len() as f64 / timing.median_ms * 1e3,
            steps_per_ray: steps.iter().copied().map(f64::from).sum::<f64>() / steps.len() as f64,
            gpu_bytes: headless.resident().gpu_bytes(),
            mismatch_fraction: bench::mismatch_fraction(
                headless,
                &subject.scenery.scene,
                frame,
                args.size,
                CHECKED_PIXELS,
            )?,
        });
    }
    for (&(name, mode), (timing, &bytes)) in shaded.iter().zip(timings.iter().zip(&view_bytes).skip(traversals.len())) {
        report.shading.push(ShadingRow {
            scene: subject.name.clone(),
            view: view.name.clone(),
            mode: name,
            quality: (mode == Mode::Live).then_some(args.quality),
            view_bytes: (mode == Mode::Live).then_some(bytes),
            median_ms: timing.median_ms,
            spread: timing.spread,
        });
    }
    Ok(())
}
