//! The options that place the camera.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::Context;
use voxcast::glam::{DQuat, DVec3, Vec3Swizzles};
use voxcast::render::{Projection, ViewPreset};
use voxcast::world::SavedCamera;
use voxcast::{Camera, Ray, Scene};

use super::subject::Subject;
use crate::values::{self, COORDINATES, check_range};
use crate::{input, terminal};

const MAX_LISTED_CAMERAS: usize = 40;

/// A long lens keeps a model's edges nearly parallel.
const STUDIO_FOV: f64 = 20.0;

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("numbered").args(["turntable", "flight", "animate"]).multiple(true)))]
pub struct CameraArgs {
    /// Where the camera is, within ±2147483647 [default: where it sees the whole scene]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true, requires = "target")]
    pub eye: Option<DVec3>,
    /// The point that it looks at, within ±2147483647
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true, requires = "eye")]
    target: Option<DVec3>,
    /// Look through one of the file's own cameras, by its number within ±2147483647. `voxcast info` lists them
    #[arg(long, value_name = "N", conflicts_with_all = ["eye", "view", "turn", "flight"])]
    camera: Option<i32>,
    /// How the whole scene is seen [default: three-quarter, from its best side]
    #[arg(long, conflicts_with = "eye")]
    view: Option<ViewPreset>,
    /// Swing that view round the scene, and the default sun with it, by an angle within ±1000000000
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true, conflicts_with = "eye")]
    turn: Option<f64>,
    /// The vertical field of view, above 0 and below 180 [default: 60, or 20 for a scene that --studio frames]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    fov: Option<f64>,
    /// An orthographic picture this many voxels high, above 0 and at most 100000000
    #[arg(long, value_name = "HEIGHT", allow_negative_numbers = true, conflicts_with = "fov")]
    ortho: Option<f64>,
    /// Circle the scene in this many frames, from 1 to 100000, under a fixed sun
    #[arg(long, value_name = "FRAMES", value_parser = clap::value_parser!(u32).range(1..=100_000), group = "sequence")]
    pub turntable: Option<u32>,
    /// Render a frame for each line of this file: eye x y z, target x y z. In live mode each follows on from the last
    #[arg(long, value_name = "CAMERAS.tsv", group = "sequence", conflicts_with_all = ["eye", "view", "turn"])]
    flight: Option<PathBuf>,
    /// Render every frame of the file's animation. With a turntable or a flight, it loops while the camera moves
    #[arg(long)]
    pub animate: bool,
    /// Render only these frames of the turntable, the flight or the animation, counted from 0, both ends included
    #[arg(long, value_name = "FIRST-LAST", value_parser = frame_range, requires = "numbered")]
    frames: Option<RangeInclusive<u32>>,
}

/// A camera, and the point that a turntable circles.
pub struct Shot {
    pub camera: Camera,
    pub is_framed: bool,
    /// How far the camera has been swung from its preset.
    pub turn: DQuat,
    pivot: DVec3,
}

impl Shot {
    /// A camera that the user has placed.
    pub fn placed(camera: Camera, pivot: DVec3) -> Self {
        Self { camera, is_framed: false, turn: DQuat::IDENTITY, pivot }
    }

    /// How far along the camera's axis the middle of the picture is. A turntable keeps its pivot sharp.
    pub fn focus(&self, scene: &Scene, is_turning: bool) -> f64 {
        let ray = Ray::new(self.camera.eye, self.camera.forward());
        let hit = scene.cast_ray(ray).filter(|hit| hit.distance > 0.0 && !is_turning);
        hit.map_or((self.pivot - self.camera.eye).dot(self.camera.forward()), |hit| hit.distance)
    }
}

fn frame_range(text: &str) -> Result<RangeInclusive<u32>, String> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let range = first.parse().ok().zip(last.parse().ok()).map(|(first, last)| first..=last);
    range
        .filter(|range| !range.is_empty())
        .ok_or_else(|| "write one frame, or the first and the last, such as 0-29".into())
}

impl CameraArgs {
    /// Whether pictures are numbered.
    pub fn is_sequence(&self) -> bool {
        self.turntable.is_some() || self.flight.is_some() || self.animate
    }

    /// Whether the options ask for all of the scene in one picture.
    pub fn asks_to_frame(&self) -> bool {
        self.eye.is_none() && (self.view.is_some() || self.turn.is_some() || self.turntable.is_some())
    }

    /// Whether a frame is to be written.
    pub fn wants(&self, frame: u32) -> bool {
        self.frames.as_ref().is_none_or(|frames| frames.contains(&frame))
    }

    /// The cameras of the flight, up to the last that is wanted.
    pub fn read_flight(&self) -> anyhow::Result<Option<Vec<Camera>>> {
        let Some(path) = &self.flight else { return Ok(None) };
        let mut cameras = input::read_cameras(path, voxcast::bench::parse_flight)?;
        if let Some(&end) = self.frames.as_ref().map(RangeInclusive::end) {
            let (path, last) = (path.display(), cameras.len() - 1);
            anyhow::ensure!(
                end as usize <= last,
                "{path}: --frames ends at {end}, and the flight's last frame is {last}"
            );
            cameras.truncate(end as usize + 1);
        }
        Ok(Some(cameras.into_iter().map(|camera| self.project(camera)).collect()))
    }

    /// Finds faults before any file is loaded.
    pub fn check(&self) -> anyhow::Result<()> {
        check_range("--turn", self.turn, -1e9..=1e9)?;
        check_range("a coordinate of --eye", self.eye.iter().flat_map(DVec3::to_array), COORDINATES)?;
        check_range("a coordinate of --target", self.target.iter().flat_map(DVec3::to_array), COORDINATES)?;
        if let Some((frames, count)) = self.frames.as_ref().zip(self.turntable) {
            anyhow::ensure!(
                *frames.end() < count,
                "--frames ends at {}, and the turntable's last frame is {}",
                frames.end(),
                count - 1
            );
        }
        Ok(self.shot(&Subject::still(&Scene::new()), None, 1.0, false).camera.validate()?)
    }

    fn project(&self, camera: Camera) -> Camera {
        match (self.fov, self.ortho) {
            (Some(fov), _) => camera.perspective(fov),
            (_, Some(height)) => camera.orthographic(height),
            _ => camera,
        }
    }

    /// The shot of `--camera`, among the `cameras` of a file.
    pub fn saved_shot(&self, cameras: &[SavedCamera], file: &str) -> anyhow::Result<Option<Shot>> {
        let Some(id) = self.camera else { return Ok(None) };
        let Some(&saved) = cameras.iter().find(|camera| camera.id == id) else {
            let ids: Vec<_> = cameras.iter().take(MAX_LISTED_CAMERAS).map(|camera| camera.id.to_string()).collect();
            let known = if ids.is_empty() { "none".into() } else { ids.join(", ") };
            anyhow::bail!("{file}: there is no camera {id}; the file has {known}");
        };
        if !saved.is_placed() {
            terminal::warn(format_args!("{file}: camera {id} has never been placed, and stands at the origin"));
        }
        let camera = self.project(saved.into());
        camera.validate().with_context(|| format!("{file}: camera {id}"))?;
        Ok(Some(Shot::placed(camera, saved.focus)))
    }

    /// `own_view` is the eye and the target that the scene starts with, if it has any.
    pub fn shot(&self, subject: &Subject, own_view: Option<(DVec3, DVec3)>, aspect: f64, is_studio: bool) -> Shot {
        let own_view = own_view.filter(|_| self.view.is_none() && self.turn.is_none());
        if let Some((eye, target)) = self.eye.zip(self.target).or(own_view) {
            return Shot::placed(self.project(Camera::looking_at(eye, target)), target);
        }
        let pivot = subject.bounds().map_or(DVec3::ZERO, |(low, high)| low.midpoint(high));
        let outline = subject.outline().into_iter();
        let turn = match (self.view, self.turn) {
            (None, None) => subject.best_side(),
            (_, degrees) => DQuat::from_rotation_y(degrees.unwrap_or_default().to_radians()),
        };
        let preset = self.view.unwrap_or_default().camera().turned(turn);
        let is_long = is_studio && matches!(preset.projection, Projection::Perspective { .. });
        let camera = self.project(if is_long { preset.perspective(STUDIO_FOV) } else { preset });
        let camera = if self.turntable.is_some() {
            // Each point sweeps a circle, and one framing has to hold them all.
            let circle = |point: DVec3| {
                let radius = DVec3::X * point.xz().distance(pivot.xz());
                (0..32).map(move |step| {
                    pivot.with_y(point.y) + DQuat::from_rotation_y(TAU * f64::from(step) / 32.0) * radius
                })
            };
            camera.framing_points(outline.flat_map(circle), aspect)
        } else {
            camera.framing_points(outline, aspect)
        };
        Shot { camera: self.project(camera), is_framed: true, turn, pivot }
    }

    /// The camera of each frame of the turntable, or else the shot's own.
    pub fn turns(&self, shot: &Shot) -> Vec<Camera> {
        let (count, Shot { camera, pivot, .. }) = (self.turntable.unwrap_or(1), shot);
        let at_frame = |frame| {
            let turn = DQuat::from_rotation_y(TAU * f64::from(frame) / f64::from(count));
            Camera::new(pivot + turn * (camera.eye - pivot), turn * camera.rotation, camera.projection)
        };
        [*camera].into_iter().chain((1..count).map(at_frame)).collect()
    }

    /// The camera and the frame of the animation, for each picture in order. A `sheet` has every frame at every camera.
    pub fn takes(&self, cameras: Vec<Camera>, frame_count: u32, is_sheet: bool) -> anyhow::Result<Takes> {
        let moves = self.turntable.is_some() || self.flight.is_some();
        let takes = Takes { cameras, frame_count, takes_each: if moves && !is_sheet { 1 } else { frame_count } };
        if let Some(&end) = self.frames.as_ref().map(RangeInclusive::end) {
            let last = takes.count() - 1;
            anyhow::ensure!(u64::from(end) <= last, "--frames ends at {end}, and the animation's last frame is {last}");
        }
        Ok(takes)
    }

    pub fn count_wanted(&self, takes: &Takes) -> u64 {
        self.frames.as_ref().map_or(takes.count(), |frames| u64::from(frames.end() - frames.start()) + 1)
    }
}

pub struct Takes {
    cameras: Vec<Camera>,
    frame_count: u32,
    /// How many pictures each camera takes.
    pub takes_each: u32,
}

impl Takes {
    fn count(&self) -> u64 {
        self.cameras.len() as u64 * u64::from(self.takes_each)
    }

    /// Each picture's number, its camera and its frame of the animation.
    pub fn iter(&self) -> impl Iterator<Item = (u32, Camera, u32)> {
        let cameras = self.cameras.iter().flat_map(|&camera| std::iter::repeat_n(camera, self.takes_each as usize));
        (0..).zip(cameras).map(|(number, camera)| (number, camera, number % self.frame_count))
    }
}
