//! `voxcast render`.

mod cameras;
mod look;
mod names;
mod still;
mod subject;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::Context;
use voxcast::formats::LoadOptions;
use voxcast::glam::UVec2;
use voxcast::render::{Background, Fog};
use voxcast::{Camera, Headless, Mode, Palette, View, terrain};

use self::cameras::{CameraArgs, Shot};
use self::look::LookArgs;
use self::names::Names;
use self::still::{Device, Stage};
pub use self::subject::Subject;
use crate::distances::Distances;
use crate::excerpt::Excerpt;
use crate::input::{self, CatalogArgs, PartArgs};
use crate::scenery::{Outlook, Scenery};
use crate::{paths, terminal, values};

/// Fog gives the built-in world's hills their distance, where there is no horizon.
pub const BUILTIN_FOG: f32 = 0.00022;

/// Render voxel files to PNG, with no window
#[derive(clap::Parser)]
#[command(group(clap::ArgGroup::new("viewpoint").args(["eye", "flight", "horizon"]).multiple(true)))]
#[command(mut_arg("view_distance", |arg| arg.requires("viewpoint").conflicts_with_all(["turntable", "frame"])))]
pub struct Args {
    /// The files to render, each to a picture of its own [default: the built-in world]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The picture to write, a folder for it, or `-` for standard output. {name} stands for the file's stem, and {frame} for the frame of a turntable or a flight
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,
    /// Also write each pixel's distance in voxels, as a one-channel PFM
    #[arg(long, value_name = "OUT.pfm")]
    depth: Option<PathBuf>,
    /// The picture's size in pixels, each side from 1 to 65536
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = values::size)]
    size: UVec2,
    /// The frame of an animated file, from 0 to its last. All frames are framed alike
    #[arg(long, value_name = "N", default_value_t = 0)]
    frame: u32,
    #[command(flatten)]
    distances: Distances,
    #[command(flatten)]
    excerpt: Excerpt,
    /// Part of the GPU's name, or `cpu` to draw a simply shaded picture with none
    #[arg(long, value_name = "NAME|cpu")]
    adapter: Option<String>,
    #[command(flatten)]
    catalogs: CatalogArgs,
    #[command(flatten)]
    parts: PartArgs,
    #[command(flatten, next_help_heading = "Camera")]
    camera: CameraArgs,
    #[command(flatten, next_help_heading = "Look")]
    look: LookArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    args.camera.check()?;
    args.look.check()?;
    anyhow::ensure!(
        args.parts.is_empty() || !args.files.is_empty(),
        "the built-in world has no parts to hide or to show"
    );
    args.look.frame(Camera::looking_at([1.0; 3], [0.0; 3])).validate()?;
    let files: Vec<_> =
        if args.files.is_empty() { vec![None] } else { args.files.iter().map(|file| Some(file.as_path())).collect() };
    let stems: Vec<_> = files.iter().map(|file| file.and_then(Path::file_stem).unwrap_or("voxcast".as_ref())).collect();
    let pictures = Names::new(&args.output, "png", &stems, args.camera.is_sequence())?;
    let depths =
        args.depth.as_ref().map(|path| Names::new(path, "pfm", &stems, args.camera.is_sequence())).transpose()?;
    let job = Job {
        flight: args.camera.read_flight()?,
        palette: args.catalogs.palette()?,
        options: args.excerpt.apply(args.parts.apply(args.catalogs.load_options()?)),
        device: Device::open(args.adapter.as_deref())?,
        pictures,
        depths,
        args: &args,
    };

    if let ([file], [stem]) = (files.as_slice(), stems.as_slice()) {
        return job.render(*file, stem);
    }
    // One bad file does not cost a batch its other pictures.
    let failures = files
        .iter()
        .zip(&stems)
        .filter(|(file, stem)| job.render(**file, stem).inspect_err(terminal::error).is_err())
        .count();
    anyhow::ensure!(failures == 0, "{failures} of {} files were not rendered", files.len());
    Ok(())
}

struct Job<'a> {
    args: &'a Args,
    flight: Option<Vec<Camera>>,
    palette: Palette,
    options: LoadOptions,
    device: Device,
    pictures: Names,
    depths: Option<Names>,
}

impl Job<'_> {
    fn render(&self, file: Option<&Path>, stem: &OsStr) -> anyhow::Result<()> {
        let Args { size, camera, look, .. } = self.args;
        let options = self.options.clone().frame(self.args.frame);
        let outlook =
            Outlook { clip: self.args.excerpt.clip, map_pixels: camera.asks_to_frame().then(|| size.max_element()) };
        let mut scenery = Scenery::open(file, self.palette.clone(), options, self.args.distances, outlook)?;
        let mut headless = self.device.gpu().map(Headless::new);
        let first_eye = self.flight.as_ref().map(|flight| flight[0].eye).or(camera.eye);
        if let Some(start) = scenery.endless.as_ref().map(|endless| first_eye.unwrap_or(endless.start)) {
            scenery.move_to(start, headless.as_mut())?;
        }

        let subject = Subject::new(scenery.shown(), scenery.animation.as_ref(), self.args.frame);
        let subject = subject.with_context(|| input::name(file))?;
        let in_minecraft = scenery.endless.as_ref().filter(|endless| endless.minecraft.is_some());
        let builtin = file.is_none().then(terrain::builtin_viewpoint).map(|view| (view.eye, view.target));
        let own_view = in_minecraft.map(|endless| (endless.start, endless.start + endless.gaze)).or(builtin);
        let shot = match self.flight.as_deref() {
            Some(&[first, ..]) => Shot::placed(first, first.eye),
            _ if let Some(shot) = camera.saved_shot(&scenery.cameras, &input::name(file))? => shot,
            _ => camera.shot(&subject, own_view, f64::from(size.x) / f64::from(size.y)),
        };
        let mut frame = look.frame(shot.camera);
        if look.sun.is_none() {
            frame.lighting.sun.direction = shot.turn * frame.lighting.sun.direction;
        }
        let fog = &mut frame.lighting.fog;
        if let Some(horizon) = scenery.horizon() {
            let clear_air = Fog::to_horizon(horizon as f32);
            fog.end = look.fog_end.unwrap_or(clear_air.end);
            fog.haze = look.haze.unwrap_or(if look.fog.is_none() { clear_air.haze } else { 0.0 });
        } else if file.is_none() && !shot.is_framed && look.fog.is_none() {
            fog.density = BUILTIN_FOG;
        }
        if look.ground_height.is_some() {
            frame.lighting.ground = look.ground_height;
        } else if look.ground || (!look.no_ground && shot.is_framed && frame.background != Background::Transparent) {
            frame.lighting.ground = subject.bounds().map(|(low, _)| low.y);
        }
        let cameras: Vec<_> = match &self.flight {
            Some(flight) => (0..).zip(flight.iter().copied()).collect(),
            None => camera.turns(&shot).collect(),
        };
        // A live flight is one view, whose history passes from each frame to the next.
        let flies_live = self.flight.is_some() && frame.mode == Mode::Live;
        let mut view = self.device.gpu().filter(|_| flies_live).map(|gpu| View::new(&gpu.device, *size)).transpose()?;
        for (number, next) in cameras {
            frame.camera = next;
            // A camera that frames an endless world looks at what was loaded, from outside.
            if (flies_live || camera.wants(number)) && !(shot.is_framed && scenery.endless.is_some()) {
                scenery.move_to(next.eye, headless.as_mut())?;
            }
            if let Some((headless, view)) = headless.as_ref().zip(view.as_mut()) {
                headless.advance(view, &frame)?;
            }
            if camera.wants(number) {
                let depth = self.depths.as_ref().map(|names| names.path(stem, number));
                let picture = self.pictures.path(stem, number);
                depth.iter().chain([&picture]).try_for_each(|output| paths::check_spares_worlds(output))?;
                paths::check_distinct(file.into_iter().chain([picture.as_path()]).chain(depth.as_deref()))?;
                Stage::new(scenery.shown(), headless.as_ref()).write(
                    &frame,
                    *size,
                    view.as_ref(),
                    &picture,
                    depth.as_deref(),
                )?;
            }
        }
        Ok(())
    }
}
