//! `voxcast render`.

mod cameras;
mod look;
mod names;
mod openexr;
mod output;
mod reel;
mod still;
mod subject;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::Context;
use voxcast::formats::{Animation, LoadOptions};
use voxcast::glam::UVec2;
use voxcast::render::{Background, Fog};
use voxcast::{Camera, Frame, Headless, Mode, Palette, View, terrain};

use self::cameras::{CameraArgs, Shot, Takes};
use self::look::LookArgs;
use self::names::Names;
use self::output::OutputArgs;
use self::reel::{Layout, Reel};
use self::still::{Device, Exposure, Stage, write_file};
pub use self::subject::Subject;
use crate::distances::Distances;
use crate::excerpt::Excerpt;
use crate::input::{self, CatalogArgs, PartArgs};
use crate::light::BUILTIN_FOG;
use crate::light::SkyPicture;
use crate::scenery::{Outlook, Scenery};
use crate::{paths, terminal, values};

/// Render voxel files to pictures, with no window
#[derive(clap::Parser)]
#[command(group(clap::ArgGroup::new("viewpoint").args(["eye", "flight", "horizon"]).multiple(true)))]
#[command(mut_arg("view_distance", |arg| arg.requires("viewpoint").conflicts_with_all(["turntable", "frame"])))]
pub struct Args {
    /// The files to render, each to a picture of its own [default: the built-in world]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
    /// The picture's size in pixels, each side from 1 to 65536
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = values::size)]
    size: UVec2,
    /// The frame of an animated file, from 0 to its last. All frames are framed alike
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "animate")]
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
    args.look.frame(Camera::looking_at([1.0; 3], [0.0; 3]), None, None).validate()?;
    let files: Vec<_> =
        if args.files.is_empty() { vec![None] } else { args.files.iter().map(|file| Some(file.as_path())).collect() };
    let stems: Vec<_> = files.iter().map(|file| file.and_then(Path::file_stem).unwrap_or("voxcast".as_ref())).collect();
    let (output, is_numbered) = (&args.output, args.camera.is_sequence() && !args.output.is_reel());
    let pictures = Names::new(&output.output, output.encoding().extension(), &stems, is_numbered)?;
    let depths = output.depth.as_ref().map(|path| Names::new(path, "pfm", &stems, is_numbered)).transpose()?;
    let job = Job {
        flight: args.camera.read_flight()?,
        palette: args.catalogs.palette()?,
        options: args.excerpt.apply(args.parts.apply(args.catalogs.load_options()?)),
        sky: args.look.sky.as_deref().map(SkyPicture::open).transpose()?,
        device: Device::open(args.adapter.as_deref())?,
        pictures,
        depths,
        args: &args,
    };
    output.check(job.device.gpu().is_some())?;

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
    sky: Option<SkyPicture>,
    device: Device,
    pictures: Names,
    depths: Option<Names>,
}

impl Job<'_> {
    fn render(&self, file: Option<&Path>, stem: &OsStr) -> anyhow::Result<()> {
        let Args { size, camera, output, .. } = self.args;
        let options = self.options.clone().frame(self.args.frame);
        let outlook =
            Outlook { clip: self.args.excerpt.clip, map_pixels: camera.asks_to_frame().then(|| size.max_element()) };
        let mut scenery = Scenery::open(file, self.palette.clone(), options, self.args.distances, outlook)?;
        let mut headless = self.device.gpu().map(Headless::new);
        headless.iter_mut().for_each(|headless| headless.set_aovs(output.aovs()));
        let first_eye = self.flight.as_ref().map(|flight| flight[0].eye).or(camera.eye);
        if let Some(start) = scenery.endless.as_ref().map(|endless| first_eye.unwrap_or(endless.start)) {
            scenery.move_to(start, headless.as_mut())?;
        }
        let (shot, mut frame) = self.compose(&scenery, file)?;

        let frame_count = scenery.animation.as_ref().filter(|_| camera.animate).map_or(1, Animation::frame_count);
        if camera.animate && frame_count == 1 {
            terminal::warn(format_args!(
                "{}: it has no animation, so --animate shows its one frame",
                input::name(file)
            ));
        }
        let cameras = self.flight.clone().unwrap_or_else(|| camera.turns(&shot));
        let takes = camera.takes(cameras, frame_count, output.sheet).with_context(|| input::name(file))?;
        let check = |outputs: &[&Path]| {
            outputs.iter().try_for_each(|output| paths::check_spares_worlds(output))?;
            paths::check_distinct(file.into_iter().chain(self.args.look.sky.as_deref()).chain(outputs.iter().copied()))
        };
        // A live flight is one view, whose history passes from each frame to the next.
        let flies_live = self.flight.is_some() && frame.mode == Mode::Live;
        let mut view = self.device.gpu().filter(|_| flies_live).map(|gpu| View::new(&gpu.device, *size)).transpose()?;
        let mut shoot = |keep: &mut dyn FnMut(u32, Stage, Exposure) -> anyhow::Result<()>| {
            for (number, next, pose) in takes.iter().filter(|&(number, ..)| flies_live || camera.wants(number)) {
                frame.camera = next;
                if frame_count > 1 {
                    scenery.show_frame(pose, outlook.clip)?;
                }
                // A camera that frames an endless world looks at what was loaded, from outside.
                if !(shot.is_framed && scenery.endless.is_some()) {
                    scenery.move_to(next.eye, headless.as_mut())?;
                }
                if let Some((headless, view)) = headless.as_ref().zip(view.as_mut()) {
                    headless.advance(view, &frame)?;
                }
                if camera.wants(number) {
                    let exposure = Exposure { frame: &frame, size: *size, drawn: view.as_ref() };
                    keep(number, Stage::new(scenery.shown(), headless.as_ref()), exposure)?;
                }
            }
            Ok(())
        };

        if !output.is_reel() {
            return shoot(&mut |number, stage, exposure| {
                let (picture, depth) =
                    (self.pictures.path(stem, number), self.depths.as_ref().map(|it| it.path(stem, number)));
                check(&Vec::from_iter([picture.as_path()].into_iter().chain(depth.as_deref())))?;
                stage.write(exposure, output, &picture, depth.as_deref())
            });
        }
        let path = self.pictures.path(stem, 0);
        check(&[&path])?;
        write_file(&path, |file| {
            let mut reel = self.new_reel(&takes)?;
            shoot(&mut |_, stage, exposure| {
                Ok(stage.draw(exposure, &path, &mut |band| {
                    reel.add_rows(band);
                    Ok(())
                })?)
            })?;
            reel.write(file)
        })
    }

    fn new_reel(&self, takes: &Takes) -> anyhow::Result<Reel> {
        let Args { size, camera, output, .. } = self.args;
        let count = camera.count_wanted(takes);
        let has_rows = takes.takes_each > 1 && u64::from(takes.takes_each) < count;
        let columns = if has_rows { takes.takes_each } else { (count as f64).sqrt().ceil() as u32 };
        let layout = match output.sheet {
            true => Layout::Sheet { columns: output.columns.unwrap_or(columns) },
            false => Layout::Gif { fps: output.fps.unwrap_or(if camera.animate { 10 } else { 25 }) },
        };
        Reel::new(layout, *size, count)
    }

    /// The first camera, and the settings of all frames.
    fn compose(&self, scenery: &Scenery, file: Option<&Path>) -> anyhow::Result<(Shot, Frame)> {
        let (Args { size, camera, look, .. }, name) = (self.args, input::name(file));
        let subject = Subject::new(scenery.shown(), scenery.animation.as_ref(), self.args.frame);
        let subject = subject.with_context(|| name.clone())?;
        let in_minecraft = scenery.endless.as_ref().filter(|endless| endless.minecraft.is_some());
        let builtin = file.is_none().then(terrain::builtin_viewpoint).map(|view| (view.eye, view.target));
        let own_view = in_minecraft.map(|endless| (endless.start, endless.start + endless.gaze)).or(builtin);
        let (shot, saved) = match self.flight.as_deref() {
            Some(&[first, ..]) => (Shot::placed(first, first.eye), None),
            _ if let Some(shot) = camera.saved_shot(&scenery.outline.cameras, &name)? => {
                (shot, Some(&scenery.outline.look))
            }
            _ => (camera.shot(&subject, own_view, f64::from(size.x) / f64::from(size.y), look.studio), None),
        };
        if let Some(picture) = saved.and_then(|saved| saved.sky_picture.as_ref()).filter(|_| self.sky.is_none()) {
            terminal::warn(format_args!(
                "{name}: its sky is the picture {picture:?}, which it does not hold; give that to --sky"
            ));
        }

        let mut frame = look.frame(shot.camera, saved, self.sky.as_ref());
        frame.lens = look.lens(saved, || shot.focus(scenery.shown(), camera.turntable.is_some()));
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
        let wants_ground = (shot.is_framed || look.studio) && frame.background != Background::Transparent;
        if look.ground_height.is_some() {
            frame.lighting.ground = look.ground_height;
        } else if look.ground || (!look.no_ground && wants_ground) {
            frame.lighting.ground = subject.bounds().map(|(low, _)| low.y);
        }
        Ok((shot, frame))
    }
}
