//! Times whole frames: primary visibility, the lit frame and a path sample.

use voxcast::bench::{self, Contender, Timing};
use voxcast::glam::UVec2;
use voxcast::render::{RenderError, Traversal};
use voxcast::{Frame, Headless, Mode, View};

use super::Args;
use super::report::{Report, ShadingRow, VisibilityRow};
use super::subjects::Subject;

/// Enough to tell 0.01% of pixels from 0.02%.
const CHECKED_PIXELS: usize = 250_000;

/// Each frame is traced afresh. Only the path tracer goes on to its next sample, as it does in use.
pub fn time(headless: &Headless, frames: &[Frame], size: UVec2) -> Result<Vec<Timing>, RenderError> {
    let gpu = headless.gpu();
    let mut contenders: Vec<Contender> = Vec::new();
    for frame in frames {
        let mut view = View::new(&gpu.device, size)?;
        contenders.push(Box::new(move |encoder| {
            if frame.mode != Mode::Path || view.is_finished() {
                view.restart();
            }
            gpu.renderer.render(encoder, headless.resident(), &mut view, frame).map(drop)
        }));
    }
    bench::race(gpu, &mut contenders)
}

pub fn measure(headless: &Headless, subject: &Subject, args: &Args, report: &mut Report) -> Result<(), RenderError> {
    let traversals = args.traversal.map_or(vec![Traversal::Leap, Traversal::Plain], |only| vec![only]);
    let shaded = if args.no_shading { &[][..] } else { &[("lit", Mode::Lit), ("path", Mode::Path)] };
    for view in &subject.views {
        let mut base = Frame::new(view.camera).with_traversal(traversals[0]);
        base.bounces = 3;
        let primary =
            traversals.iter().map(|&traversal| base.clone().with_mode(Mode::Albedo).with_traversal(traversal));
        let frames: Vec<_> = primary.chain(shaded.iter().map(|&(_, mode)| base.clone().with_mode(mode))).collect();
        let timings = time(headless, &frames, args.size)?;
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
                    &subject.scene,
                    frame,
                    args.size,
                    CHECKED_PIXELS,
                )?,
            });
        }
        for (&(mode, _), timing) in shaded.iter().zip(&timings[traversals.len()..]) {
            let (scene, view) = (subject.name.clone(), view.name.clone());
            report.shading.push(ShadingRow { scene, view, mode, median_ms: timing.median_ms, spread: timing.spread });
        }
    }
    Ok(())
}
