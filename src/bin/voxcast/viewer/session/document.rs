//! The open scene, with all that belongs to it.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Context;
use voxcast::formats::{self, Animation, LoadOptions, Loaded, vxc};
use voxcast::glam::{DQuat, DVec3};
use voxcast::stream::{Settings, Streamer};
use voxcast::terrain::{self, Terrain, Viewpoint};
use voxcast::world::GridId;
use voxcast::{Camera, Grid, Palette, Scene, Transform};

use super::history::{History, Step};
use super::job::Progress;
use crate::terminal;

/// How much of an endless world is there on its first frame, in cells.
const FIRST_VIEW_DISTANCE: u32 = 128;
/// A `.vox` file does not say how fast it plays.
const FRAMES_PER_SECOND: f64 = 10.0;

#[derive(Default)]
pub struct Document {
    pub scene: Scene,
    /// The file that it came from or was last saved to. The built-in world has none.
    pub path: Option<PathBuf>,
    pub history: History,
    /// A box round all that the scene has held, unless it is endless or empty.
    pub extent: Option<(DVec3, DVec3)>,
    /// The turn from the default view to the one that it opens in.
    pub best_side: DQuat,
    pub endless: Option<Endless>,
    pub playback: Option<Playback>,
    generator: Option<vxc::Generator>,
}

pub struct Endless {
    pub streamer: Streamer,
    pub start: Viewpoint,
    grid: GridId,
    transform: Transform,
}

pub struct Playback {
    animation: Animation,
    pub frame: u32,
    pub frames_per_second: f64,
    /// When the next frame is due, while it plays.
    pub next_frame_at: Option<Instant>,
}

impl Playback {
    pub fn frame_count(&self) -> u32 {
        self.animation.frame_count()
    }

    pub fn is_playing(&self) -> bool {
        self.next_frame_at.is_some()
    }
}

impl Document {
    pub fn builtin(palette: Palette) -> Self {
        let mut scene = Scene::with_palette(palette);
        let terrain = Terrain::new(terrain::BUILTIN_SEED, scene.palette_mut());
        let grid = scene.add_grid(Grid::new());
        scene.place(grid, Transform::IDENTITY);
        let streamer = Streamer::new(terrain, Settings::new().view_distance(FIRST_VIEW_DISTANCE));
        Self::streamed(scene, grid, streamer, terrain::builtin_viewpoint().eye)
    }

    /// Reads a file, and returns it with its warnings.
    pub fn read(path: &Path, palette: Palette, progress: Progress) -> anyhow::Result<(Self, Vec<String>)> {
        // Looking into a pipe would use its first bytes up.
        let save = path.is_file().then(|| vxc::Reader::open(path, palette.clone()).ok()).flatten();

        if let Some(save) = save.filter(|save| save.endless_eye().is_some()) {
            let resumed = terrain::resume(save.into_world()?, Settings::new().view_distance(FIRST_VIEW_DISTANCE))
                .with_context(|| path.display().to_string())?;
            let document = Self::streamed(resumed.scene, resumed.grid, resumed.streamer, resumed.eye);
            return Ok((Self { path: Some(path.to_owned()), ..document }, Vec::new()));
        }
        let options = LoadOptions::new().palette(palette).progress(move |share| progress.set(share));
        let Loaded { scene, warnings, animation, generator, .. } = formats::load(path, &options)?;
        let playback = animation.map(|animation| Playback {
            animation,
            frame: 0,
            frames_per_second: FRAMES_PER_SECOND,
            next_frame_at: Some(Instant::now()),
        });
        let (path, extent, best_side) = (Some(path.to_owned()), scene.bounds(), Camera::best_side(&scene));
        Ok((Self { scene, path, extent, best_side, playback, generator, ..Self::default() }, warnings))
    }

    fn streamed(mut scene: Scene, grid: GridId, mut streamer: Streamer, eye: DVec3) -> Self {
        streamer.load(&mut scene[grid], eye);
        let object = scene.objects().find(|(_, object)| object.grid == grid);
        let transform = object.map(|(_, object)| object.transform).unwrap_or_default();
        // A save keeps the camera's place, but not its direction.
        let (eye, builtin) = (transform.to_scene(eye), terrain::builtin_viewpoint());
        let start = Viewpoint { eye, target: eye + builtin.target - builtin.eye };
        Self { scene, endless: Some(Endless { streamer, start, grid, transform }), ..Self::default() }
    }

    pub fn name(&self) -> String {
        self.path.as_deref().map_or("Built-in world".into(), file_name)
    }

    /// The height of the ground that catches shadows, and that can be built on.
    pub fn ground(&self) -> Option<f64> {
        self.endless.is_none().then(|| self.extent.map_or(0.0, |(low, _)| low.y))
    }

    pub fn extend_to(&mut self, (low, high): (DVec3, DVec3)) {
        if self.endless.is_none() {
            self.extent = Some(self.extent.map_or((low, high), |old| (old.0.min(low), old.1.max(high))));
        }
    }

    /// Whether a step can be undone or redone. In an endless world its chunks have to be loaded.
    pub fn reaches(&self, step: &Step) -> bool {
        self.endless.as_ref().filter(|endless| endless.grid == step.grid).is_none_or(|endless| {
            step.edit.chunk_positions().all(|position| endless.streamer.is_loaded(position * voxcast::Chunk::SIDE))
        })
    }

    /// Follows the camera through an endless world, and tells whether more is to come.
    pub fn stream(&mut self, eye: DVec3, settings: Settings) -> bool {
        let Some(Endless { streamer, grid, transform, .. }) = &mut self.endless else { return false };
        if streamer.settings() != settings {
            streamer.set_settings(settings);
        }
        !streamer.update(&mut self.scene[*grid], transform.to_grid(eye)).is_settled
    }

    pub fn set_playing(&mut self, is_playing: bool) {
        let can_play = !self.history.has_unsaved_edits();
        if let Some(playback) = &mut self.playback {
            playback.next_frame_at = (is_playing && can_play).then(Instant::now);
        }
    }

    /// Shows the frame that is due, and skips those that a slow machine has missed.
    pub fn play(&mut self, now: Instant) -> anyhow::Result<()> {
        let Some(playback) = &mut self.playback else { return Ok(()) };
        let Some(due) = playback.next_frame_at.filter(|&due| due <= now) else { return Ok(()) };
        let steps = ((now - due).as_secs_f64() * playback.frames_per_second).floor() + 1.0;
        playback.next_frame_at = Some(due + Duration::from_secs_f64(steps / playback.frames_per_second));
        let frame = i64::from(playback.frame) + steps as i64;
        self.show_frame(frame).inspect_err(|_| self.set_playing(false))
    }

    /// Frames wrap round. Edits belong to the frame that they were made on, so they hold the animation there.
    pub fn show_frame(&mut self, frame: i64) -> anyhow::Result<()> {
        let (Some(playback), Some(grid)) = (&mut self.playback, self.scene.first_grid()) else { return Ok(()) };
        let frame = frame.rem_euclid(playback.frame_count().into()) as u32;
        if frame != playback.frame && !self.history.has_unsaved_edits() {
            self.scene[grid] = playback.animation.grid_at(frame)?;
            (playback.frame, self.history) = (frame, History::default());
        }
        Ok(())
    }

    /// Takes the present state, and returns the work of writing it, which gives any warnings.
    pub fn writer(&self, path: PathBuf) -> impl FnOnce() -> anyhow::Result<Vec<String>> + Send + use<> {
        let world = match &self.endless {
            Some(endless) => endless.streamer.snapshot(&self.scene, endless.grid),
            None => {
                let mut world = vxc::World::new(self.scene.clone());
                world.generator.clone_from(&self.generator);
                world
            }
        };
        move || {
            if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("vxc")) {
                return Ok(world.save(&path).map(|()| Vec::new())?);
            }
            anyhow::ensure!(world.endless.is_none(), "{}: only a .vxc file holds an endless world", path.display());
            Ok(formats::save(&path, &world.scene)?)
        }
    }
}

/// A path's last part, fit for a title.
pub fn file_name(path: &Path) -> String {
    terminal::plain_text(path.file_name().unwrap_or(path.as_os_str()).display())
}
