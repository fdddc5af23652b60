//! The open scene, with all that belongs to it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use voxcast::formats::{self, LoadOptions, vxc};
use voxcast::glam::{BVec3, DQuat, DVec3, IVec3};
use voxcast::minecraft::MinecraftWorld;
use voxcast::open::{self, Endless, Opened};
use voxcast::stream::Settings;
use voxcast::world::GridId;
use voxcast::{Camera, CellBox, Chunk, Grid, Palette, Scene};

use super::clip::Clip;
use super::history::{History, Step};
use super::job::Progress;
use super::parts::{Parts, Playback};
use crate::paths::has_extension;
use crate::terminal;

/// So many are flattened quickly enough to do it for each framing.
const FLATTENED_CHUNKS: usize = 1024;

/// How much of an endless world is there on its first frame, in cells.
const FIRST_VIEW_DISTANCE: u32 = 128;

#[derive(Default)]
pub struct Document {
    pub scene: Scene,
    pub parts: Option<Parts>,
    /// The file that it came from or was last saved to. The built-in world and a new model have none.
    pub path: Option<PathBuf>,
    pub history: History,
    /// A box round all that the scene has held and all frames of its animation, unless it is endless or empty.
    pub extent: Option<(DVec3, DVec3)>,
    /// The extent is the box round these two.
    pub(super) extent_of_edits: Option<(DVec3, DVec3)>,
    pub(super) bounds_of_parts: Option<(DVec3, DVec3)>,
    pub(super) canvases: HashMap<GridId, CellBox>,
    /// The turn from the default view to the one that it opens in.
    pub best_side: DQuat,
    pub endless: Option<Endless>,
    pub playback: Option<Playback>,
    pub clip: Option<Clip>,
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

impl Document {
    /// Opens a file, or with none the built-in world, and returns it with its warnings.
    pub fn open(
        path: Option<PathBuf>,
        palette: Palette,
        options: LoadOptions,
        progress: Progress,
    ) -> anyhow::Result<(Self, Vec<String>)> {
        let settings = Settings::new().view_distance(FIRST_VIEW_DISTANCE);
        let Opened { scene, warnings, left_out, document: parts, generator, endless, .. } = match &path {
            Some(path) => {
                let options = options.palette(palette).parts(true).progress(move |share| progress.set(share));
                open::file(path, &options, settings)?
            }
            None => open::builtin(palette, settings),
        };
        let mut document = Self { scene, parts, path, endless, left_out, generator, ..Self::default() };
        document.path = document.minecraft_world().map(|world| world.path().to_owned()).or(document.path);
        if let Some(endless) = &mut document.endless {
            endless.load(&mut document.scene, endless.start);
        } else {
            document.measure();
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

    /// One empty model.
    pub fn new(palette: Palette) -> Self {
        let mut scene = Scene::with_palette(palette);
        let mut document = Self { parts: Some(Parts::new(&mut scene)), scene, ..Self::default() };
        document.measure();
        document
    }

    fn measure(&mut self) {
        self.follow_parts();
        self.extent = self.extent.or_else(|| self.scene.bounds());
        self.extent_of_edits = self.extent;
        self.best_side = Camera::best_side(&self.scene);
        self.canvases = match &self.parts {
            Some(parts) => parts.models().iter().filter_map(|model| Some((model.grid, model.canvas()?))).collect(),
            None => self.scene.grids().filter_map(|(id, grid)| Some((id, grid.bounds()?))).collect(),
        };
        self.set_playing(true);
    }

    pub fn name(&self) -> String {
        let unnamed = if self.parts.is_some() { "Untitled" } else { "Built-in world" };
        self.path.as_deref().map_or(unnamed.into(), file_name)
    }

    /// The points to frame. They are the same for all frames of an animation, as in `voxcast render`.
    pub fn outline(&self) -> Vec<DVec3> {
        // `render` frames the flattened file, whose chunks cut the voxels elsewhere.
        let is_small =
            self.scene.objects().map(|(_, it)| self.scene[it.grid].chunk_count()).sum::<usize>() <= FLATTENED_CHUNKS;
        let flat = (self.parts.is_some() && is_small).then(|| formats::flatten(&self.scene).ok()).flatten();
        let mut points = Camera::outline_of(flat.map(Scene::from).as_ref().unwrap_or(&self.scene));
        if let Some((low, high)) = self.bounds_of_parts.filter(|_| self.playback.is_some()) {
            points.extend(
                (0..8).map(|corner| DVec3::select(BVec3::from([1, 2, 4].map(|bit| corner & bit != 0)), high, low)),
            );
        }
        points
    }

    /// The height of the ground that catches shadows, and that can be built on.
    pub fn ground(&self) -> Option<f64> {
        self.endless.is_none().then(|| self.extent.map_or(0.0, |(low, _)| low.y))
    }

    pub fn extend_to(&mut self, span: (DVec3, DVec3)) {
        if self.endless.is_none() {
            for extent in [&mut self.extent, &mut self.extent_of_edits] {
                *extent = Some(extent.map_or(span, |old| union(old, span)));
            }
        }
    }

    /// Whether a step can be undone or redone. In an endless world its chunks have to be loaded.
    pub fn reaches(&self, step: &Step) -> bool {
        let endless = self.endless.as_ref();
        step.edits.iter().all(|(&grid, edit)| edit.chunk_positions().all(|position| is_loaded(endless, grid, position)))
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

    /// The present state, to be written on another thread.
    pub fn snapshot(&self) -> vxc::World {
        if let Some(endless) = &self.endless {
            return endless.driver.snapshot(&self.scene, endless.grid);
        }
        let mut world = vxc::World::new(self.scene.clone());
        world.document.clone_from(&self.parts);
        world.generator.clone_from(&self.generator);
        world
    }
}

pub(super) fn union(a: (DVec3, DVec3), b: (DVec3, DVec3)) -> (DVec3, DVec3) {
    (a.0.min(b.0), a.1.max(b.1))
}

fn is_loaded(endless: Option<&Endless>, grid: GridId, position: IVec3) -> bool {
    endless.is_none_or(|endless| endless.grid != grid || endless.driver.is_loaded(position * Chunk::SIDE))
}

/// A path's last part, fit for a title.
pub fn file_name(path: &Path) -> String {
    terminal::plain_text(path.file_name().unwrap_or(path.as_os_str()).display())
}
