//! voxcast against other traversals, on the same rays in one run. `cargo bench --bench baselines -- --help` says how.

mod bounces;
mod buffers;
mod field;
mod options;
mod report;
#[cfg(feature = "roxlap")]
mod roxlap;
mod subjects;
mod tree;
mod truth;

use std::error::Error;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs, iter};

use voxcast::Gpu;
use voxcast::bench::BenchView;
use voxcast::glam::UVec2;

use self::field::Field;
use self::options::{Options, SMALLEST_WORLD, USAGE};
use self::report::{Part, Report};
use self::subjects::Subject;

type Result<T, E = Box<dyn Error>> = std::result::Result<T, E>;

/// In thirds of the frame's size: 720p, 1080p, 1440p and 2160p by default.
const RESOLUTIONS: [u32; 4] = [2, 3, 4, 6];

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let has = |flag| arguments.iter().any(|argument| argument == flag);
    // `cargo test` runs benchmarks too, without this flag.
    if !has("--bench") {
        return ExitCode::SUCCESS;
    }
    if has("--help") || has("-h") {
        println!("{USAGE}");
        return ExitCode::SUCCESS;
    }
    let (message, code) = match Options::parse(arguments).map(|options| run(&options)) {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        Ok(Err(cause)) => (cause.to_string(), 1),
        Err(cause) => (format!("{cause}\n\n{USAGE}"), 2),
    };
    eprintln!("error: {message}");
    ExitCode::from(code)
}

fn run(options: &Options) -> Result<()> {
    let listed = options.views.as_deref().map(|path| read_views(path).map_err(about(path.display())));
    let listed = listed.transpose()?.unwrap_or_default();
    let subjects = match &options.files[..] {
        [] => vec![Subject::terrain()?, Subject::ridges(256)?],
        files => files.iter().map(|path| Subject::load(path)).collect::<Result<_>>()?,
    };
    let gpu = Gpu::open(options.adapter.as_deref())?;
    let adapter = gpu.adapter.get_info();
    let (size, largest_world) = match adapter.device_type {
        wgpu::DeviceType::Cpu => (UVec2::new(240, 135), 256),
        _ => (UVec2::new(1920, 1080), tree::MAX_SIDE),
    };
    let (size, largest_world) = (options.size.unwrap_or(size), options.largest_world.unwrap_or(largest_world));

    let mut report = Report::new(adapter.name, size);
    if [Part::Views, Part::Bounces, Part::Resolutions].into_iter().any(|part| options.wants(part)) {
        for subject in subjects {
            race_scene(&gpu, &subject, &listed, size, options, &mut report).map_err(about(&subject.name))?;
        }
    }
    if options.wants(Part::Worlds) {
        for side in
            iter::successors(Some(SMALLEST_WORLD), |side| Some(side * 2)).take_while(|&side| side <= largest_world)
        {
            race_world(&gpu, side, size, &mut report).map_err(about(format!("the world {side} wide")))?;
        }
    }
    // The tables come first, so that a bad path does not cost the run.
    let printed = write!(io::stdout(), "{report}");
    if let Some(path) = &options.json {
        voxcast::write_atomically(path, |file| Ok(serde_json::to_writer_pretty(file, &report)?))
            .map_err(about(path.display()))?;
    }
    Ok(printed?)
}

fn race_scene(
    gpu: &Gpu,
    subject: &Subject,
    listed: &[BenchView],
    size: UVec2,
    options: &Options,
    report: &mut Report,
) -> Result<()> {
    eprintln!("timing {:?}", subject.name);
    let field = Field::new(gpu, subject)?;
    for view in subject.views(listed) {
        let wants_pixels = options.wants(Part::Views) || options.wants(Part::Resolutions);
        let rows = if wants_pixels { field.race_pixels(&view, size)? } else { Vec::new() };
        if options.wants(Part::Bounces) {
            report.add(Part::Bounces, field.race_bounces(&view, size)?);
        }
        if options.wants(Part::Resolutions) {
            for scaled in RESOLUTIONS.map(|thirds| (size * thirds / 3).max(UVec2::ONE)) {
                report.add(
                    Part::Resolutions,
                    if scaled == size { rows.clone() } else { field.race_pixels(&view, scaled)? },
                );
            }
        }
        if options.wants(Part::Views) {
            report.add(Part::Views, rows);
        }
    }
    Ok(())
}

fn race_world(gpu: &Gpu, side: u32, size: UVec2, report: &mut Report) -> Result<()> {
    eprintln!("timing a world {side} wide");
    let subject = Subject::ridges(side)?;
    let field = Field::new(gpu, &subject)?;
    for view in subject.views(&[]) {
        report.add(Part::Worlds, field.race_pixels(&view, size)?);
    }
    Ok(())
}

fn read_views(path: &Path) -> Result<Vec<BenchView>> {
    Ok(BenchView::parse_list(&fs::read(path)?)?)
}

/// Makes an error name what it is about.
fn about(subject: impl std::fmt::Display) -> impl FnOnce(Box<dyn Error>) -> Box<dyn Error> {
    move |cause| format!("{subject}: {cause}").into()
}
