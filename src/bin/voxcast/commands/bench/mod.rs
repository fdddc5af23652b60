//! `voxcast bench`.

mod edits;
mod frames;
mod objects;
mod random;
mod report;
mod subjects;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Context;
use voxcast::bench::BenchView;
use voxcast::glam::UVec2;
use voxcast::render::{Quality, RenderError, Traversal};
use voxcast::{Gpu, Headless, View};

use self::report::Report;
use self::subjects::Source;
use crate::distances::Distances;
use crate::input::{self, CatalogArgs};
use crate::{terminal, values};

/// Time the GPU on some scenes, and check its pixels against the CPU
#[derive(clap::Args)]
pub struct Args {
    /// The scenes to time [default: two built-in ones, or with --horizon the endless world]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Cameras, a line each: scene, view, eye x y z, target x y z, between tabs [default: two for each scene]
    #[arg(long, value_name = "VIEWS.tsv")]
    views: Option<PathBuf>,
    /// The frame's size in pixels, each side from 1 to the GPU's largest texture, often 16384
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = values::size)]
    size: UVec2,
    /// Time this traversal alone [default: both]
    #[arg(long)]
    traversal: Option<Traversal>,
    /// Time primary visibility alone, without the lit frame, the path sample and live light
    #[arg(long)]
    no_shading: bool,
    /// What live light may cost
    #[arg(long, default_value = "high")]
    quality: Quality,
    /// Also time edits, from the call until the GPU has them
    #[arg(long)]
    edits: bool,
    /// Also time this many rotated, moving copies of a 32³ model over each scene, from 1 to 1000000 [default: 10000]
    #[arg(long, value_name = "COUNT", num_args = 0..=1, require_equals = true, default_missing_value = "10000",
        value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    objects: Option<u32>,
    #[command(flatten)]
    distances: Distances,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Part of the GPU's name; `cpu` picks a software driver
    #[arg(long, value_name = "NAME|cpu")]
    adapter: Option<String>,
    #[command(flatten)]
    catalogs: CatalogArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    // A mistyped name should not cost the minutes that the files before it take.
    for file in &args.files {
        let is_count = args.objects.is_some() && file.to_str().is_some_and(|name| name.parse::<u32>().is_ok());
        let hint = if is_count { " (a count is written --objects=COUNT)" } else { "" };
        std::fs::metadata(file).with_context(|| format!("{}{hint}", file.display()))?;
    }
    let listed = args.views.as_deref().map(|path| input::read_cameras(path, BenchView::parse_list)).transpose()?;
    let options = args.catalogs.load_options()?;
    let (palette, gpu) = (args.catalogs.palette()?, open(args.adapter.as_deref())?);
    View::new(&gpu.device, args.size)?;
    let mut report = Report::new(&gpu, args.size);
    let sources = Source::all(&args.files, args.distances);
    let bar = terminal::progress_bar("timing", sources.len() as u64);
    let mut names = BTreeSet::new();
    for source in sources {
        let mut subject = source.load(&palette, &options, listed.as_deref(), args.distances)?;
        names.insert(subject.name.clone());
        let mut measure = || -> anyhow::Result<()> {
            let mut headless = Headless::new(&gpu);
            for view in subject.views.clone() {
                if args.distances.settings().is_some() {
                    subject.scenery.move_to(view.camera.eye, Some(&mut headless))?;
                } else {
                    // A scene that does not fit is refused, since a coarser one would not be the one to time.
                    headless.update(&subject.scenery.scene)?;
                }
                frames::measure(&headless, &subject, &view, &args, &mut report)?;
            }
            if args.edits {
                report.edits.extend(edits::measure(&mut headless, &mut subject)?);
            }
            if let Some(count) = args.objects {
                objects::measure(&mut headless, &mut subject, count, args.size, &mut report)?;
            }
            Ok(())
        };
        measure().with_context(|| source.to_string())?;
        bar.inc(1);
    }
    bar.finish_and_clear();
    let unused: BTreeSet<_> =
        listed.iter().flatten().map(|view| view.scene.as_str()).filter(|&scene| !names.contains(scene)).collect();
    if !unused.is_empty() {
        terminal::warn(format_args!(
            "views were left out, as no scene has their name: {}",
            Vec::from_iter(unused).join(", ")
        ));
    }
    terminal::print(if args.json { serde_json::to_string_pretty(&report)? } else { report.to_string() })
}

fn open(adapter: Option<&str>) -> Result<Gpu, RenderError> {
    if !adapter.is_some_and(|name| name.eq_ignore_ascii_case("cpu")) {
        return Gpu::open(adapter);
    }
    let options = wgpu::RequestAdapterOptions { force_fallback_adapter: true, ..Default::default() };
    Gpu::on_adapter(pollster::block_on(Gpu::instance().request_adapter(&options)).map_err(|_| RenderError::NoAdapter)?)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
