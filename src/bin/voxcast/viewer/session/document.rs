//! The open scene, with all that belongs to it.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use voxcast::formats::{Animation, LoadOptions, vxc};
use voxcast::glam::{DQuat, DVec3, IVec3};
use voxcast::minecraft::MinecraftWorld;
use voxcast::open::{self, Endless, Opened};
use voxcast::stream::Settings;
use voxcast::world::GridId;
use voxcast::{Camera, Chunk, Grid, Palette, Scene};

use super::clip::Clip;
use super::history::{History, Step};
use super::job::Progress;
use crate::commands::render::Subject;
use crate::paths::has_extension;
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
    /// A box round all that the scene has held and all frames of its animation, unless it is endless or empty.
    pub extent: Option<(DVec3, DVec3)>,
    /// The turn from the default view to the one that it opens in.
    pub best_side: DQuat,
    pub endless: Option<Endless>,
    pub playback: Option<Playback>,
    pub clip: Option<Clip>,
    outline_of_frames: Vec<DVec3>,
    /// What the file holds and a save will not.
    pub left_out: Vec<String>,
    generator: Option<vxc::Generator>,
}

/// How an endless world is loaded.
#[derive(Clone, Copy)]
pub struct Streaming {
    pub view_distance: u32,
    pub horizon: u32,
    pub bytes_per_frame: u64,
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
    /// Opens a file, or with none the built-in world, and returns it with its warnings.
    pub fn open(
        path: Option<PathBuf>,
        palette: Palette,
        options: LoadOptions,
        progress: Progress,
    ) -> anyhow::Result<(Self, Vec<String>)> {
        let settings = Settings::new().view_distance(FIRST_VIEW_DISTANCE);
        let Opened { scene, warnings, left_out, animation, generator, endless, .. } = match &path {
            Some(path) => {
                open::file(path, &options.palette(palette).progress(move |share| progress.set(share)), settings)?
            }
            None => open::builtin(palette, settings),
        };
        let playback = animation.map(|animation| Playback {
            animation,
            frame: 0,
            frames_per_second: FRAMES_PER_SECOND,
            next_frame_at: Some(Instant::now()),
        });
        let mut document = Self { scene, path, endless, playback, left_out, generator, ..Self::default() };
        document.path = document.minecraft_world().map(|world| world.path().to_owned()).or(document.path);
        if let Some(endless) = &mut document.endless {
            endless.load(&mut document.scene, endless.start);
        } else {
            let animation = document.playback.as_ref().map(|playback| &playback.animation);
            let subject = Subject::new(&document.scene, animation, 0)?;
            document.extent = subject.bounds();
            document.best_side = subject.best_side();
            document.outline_of_frames = animation.map(|_| subject.outline()).unwrap_or_default();
        }
        Ok((document, warnings))
    }

    /// The Minecraft world, if the document is that itself and not a save of edits to it.
    pub fn minecraft_world(&self) -> Option<&MinecraftWorld> {
        let world = self.endless.as_ref()?.minecraft.as_deref()?;
        self.path
            .as_deref()
            .is_some_and(|path| self.generator.is_none() && !has_extension(path, "vxc"))
            .then_some(world)
    }

    pub fn name(&self) -> String {
        self.path.as_deref().map_or("Built-in world".into(), file_name)
    }

    /// The points to frame. They are the same for all frames of an animation, as in `voxcast render`.
    pub fn outline(&self) -> Vec<DVec3> {
        let mut points = Camera::outline_of(&self.scene);
        points.extend(self.playback.iter().flat_map(|_| &self.outline_of_frames));
        points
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
        step.edit.chunk_positions().all(|position| is_loaded(self.endless.as_ref(), step.grid, position))
    }

    /// Changes a grid as part of the open step, and counts the voxels that had to be left out.
    ///
    /// Those are the ones where an endless world is not loaded. They could be neither seen nor undone.
    pub fn change<E>(&mut self, id: GridId, change: impl FnOnce(&mut Grid) -> Result<(), E>) -> Result<usize, E> {
        self.set_playing(false);
        self.history.change(&mut self.scene, id, |grid| {
            let (result, edit) = grid.record(change);
            let beyond = edit.chunk_positions().filter(|&position| !is_loaded(self.endless.as_ref(), id, position));
            let left_out =
                beyond.filter_map(|position| grid.remove_chunk(position)).map(|chunk| chunk.solid_count()).sum();
            grid.discard_unloaded_edits();
            result.map(|()| left_out)
        })
    }

    /// Follows the camera through an endless world, and tells whether more is to come.
    pub fn stream(&mut self, eye: DVec3, streaming: Option<Streaming>) -> bool {
        let Some(endless) = &mut self.endless else { return false };
        let present = endless.driver.settings();
        let wanted = streaming
            .map(|it| present.view_distance(it.view_distance).horizon(it.horizon).bytes_per_update(it.bytes_per_frame));
        if let Some(wanted) = wanted.filter(|&wanted| wanted != present) {
            endless.driver.set_settings(wanted);
        }
        !endless.update(&mut self.scene, eye).is_settled
    }

    pub fn set_playing(&mut self, is_playing: bool) {
        let can_play = !self.history.has_unsaved_edits() && !self.history.is_saving();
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
        if frame != playback.frame && !self.history.has_unsaved_edits() && !self.history.is_saving() {
            self.scene[grid] = playback.animation.grid_at(frame)?;
            playback.frame = frame;
            self.history = History::default();
        }
        Ok(())
    }

    /// The present state, to be written on another thread.
    pub fn snapshot(&self) -> vxc::World {
        if let Some(endless) = &self.endless {
            return endless.driver.snapshot(&self.scene, endless.grid);
        }
        let mut world = vxc::World::new(self.scene.clone());
        world.generator.clone_from(&self.generator);
        world
    }
}

fn is_loaded(endless: Option<&Endless>, grid: GridId, position: IVec3) -> bool {
    endless.is_none_or(|endless| endless.grid != grid || endless.driver.is_loaded(position * Chunk::SIDE))
}

/// A path's last part, fit for a title.
pub fn file_name(path: &Path) -> String {
    terminal::plain_text(path.file_name().unwrap_or(path.as_os_str()).display())
}
