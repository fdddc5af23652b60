//! Saves an endless world as its edits, and takes it up again.

use glam::IVec3;
use slotmap::SecondaryMap;

use super::{ChunkSource, SavedGrid, Settings, Streamer};
use crate::formats::vxc::{Endless, Generator, World};
use crate::world::{Chunk, Grid, GridId, Object, Patch, Scene};

/// So many chunks fit the limits of a patch, whatever they hold.
const CHUNKS_IN_A_PATCH: usize = 1024;

/// Why a save cannot be streamed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ResumeError {
    /// The save holds all of its chunks.
    #[error("the world is not endless")]
    NotEndless,
    /// The source would give another world than the one that was edited.
    #[error("it was made by {}, and this is {}", describe(.saved), describe(.offered))]
    OtherGenerator {
        /// What the save names.
        saved: Option<Box<Generator>>,
        /// What the source calls itself.
        offered: Option<Box<Generator>>,
    },
}

fn describe(generator: &Option<Box<Generator>>) -> String {
    match generator {
        None => "an unnamed generator".to_owned(),
        Some(generator) if generator.name == SavedGrid::GENERATOR => {
            format!("the saved grid with checksum {:016x}", generator.seed)
        }
        Some(generator) if generator.settings.is_empty() => generator.to_string(),
        Some(generator) => format!("{generator} and settings {:08x}", crc32fast::hash(&generator.settings)),
    }
}

impl World {
    /// The endless part, if `source` is the one that it was edited over.
    pub(crate) fn endless_over(&self, source: &dyn ChunkSource) -> Result<&Endless, ResumeError> {
        let endless = self.endless.as_ref().filter(|endless| self.scene.grid(endless.grid).is_some());
        let (endless, offered) = (endless.ok_or(ResumeError::NotEndless)?, source.generator());
        // Version 0.1.0 recorded nothing of a `SavedGrid`, and its saves must still open.
        if self.generator.is_none() && offered.as_ref().is_some_and(|it| it.name == SavedGrid::GENERATOR) {
            log::warn!("the edits do not say which saved grid they were made over, so this one is taken on trust");
        } else if self.generator != offered {
            let saved = self.generator.clone().map(Box::new);
            return Err(ResumeError::OtherGenerator { saved, offered: offered.map(Box::new) });
        }
        Ok(endless)
    }
}

/// An endless world that is ready to go on.
#[derive(Debug)]
#[non_exhaustive]
pub struct Resumed {
    /// The saved grids and objects.
    pub scene: Scene,
    /// The grid to update, which is empty until then.
    pub grid: GridId,
    /// It holds the saved edits.
    pub streamer: Streamer,
    /// Where the camera was.
    pub eye: glam::DVec3,
}

impl Streamer {
    /// The scene as a world to [save](World::save), in which the streamed `grid` holds only the edited chunks.
    ///
    /// It shares the scene's voxels, so it is quick to take, and can be saved on another thread while play goes on.
    ///
    /// # Panics
    /// If `grid` is not in the scene.
    pub fn snapshot(&self, scene: &Scene, grid: GridId) -> World {
        let source = &*self.workshop.source;
        let edits = self.whole_edits(&scene[grid]);
        let edits = edits.iter().cloned();
        let cleared = edits.clone().filter(|(_, chunk)| chunk.is_empty()).map(|(position, _)| position).collect();

        let mut saved = Scene::with_palette(scene.palette().clone());
        let copy = |id, whole: &Grid| if id == grid { edits.clone().collect() } else { whole.clone() };
        let ids: SecondaryMap<_, _> = scene.grids().map(|(id, whole)| (id, saved.add_grid(copy(id, whole)))).collect();
        for object in scene.objects().filter_map(|(_, object)| Some(Object { grid: *ids.get(object.grid)?, ..*object }))
        {
            saved.add_object(object);
        }
        let endless = Endless { grid: ids[grid], cleared, eye: self.eye };
        World { generator: source.generator(), endless: Some(endless), ..World::new(saved) }
    }

    /// Every edited chunk, loaded or not, for a peer that joins late and has the same source. `grid` is the streamed one.
    pub fn patches(&self, grid: &Grid) -> Vec<Patch> {
        let edits = self.whole_edits(grid);
        let add = |patch: Patch, (position, chunk): &(IVec3, Chunk)| patch.insert_chunk(*position, chunk.clone());
        edits.chunks(CHUNKS_IN_A_PATCH).map(|edits| edits.iter().fold(Patch::new(), add)).collect()
    }

    /// The chunks that replace the source's, in order of position.
    fn whole_edits(&self, grid: &Grid) -> Vec<(IVec3, Chunk)> {
        let mut edits = self.tiles().all_edits(grid, &*self.workshop.source);
        if let count @ 1.. = edits.iter().filter(|edit| edit.over_solid.is_some()).count() {
            log::warn!(
                "the source cannot give {count} edited chunks, so their copies hold only the voxels that were written there"
            );
        }
        // An empty copy would clear the chunk, of which only a part was erased.
        edits.retain(|edit| edit.over_solid.is_none() || !edit.chunk.as_ref().is_some_and(Chunk::is_empty));
        edits.sort_unstable_by_key(|edit| edit.position.to_array());
        edits.into_iter().filter_map(|edit| Some((edit.position, edit.chunk?))).collect()
    }

    /// Goes on with a saved world. The blocks of `source` must be those of the world's palette.
    pub fn resume(world: World, source: impl ChunkSource, settings: Settings) -> Result<Resumed, ResumeError> {
        let Endless { grid, cleared, eye } = world.endless_over(&source)?.clone();
        let (mut scene, mut streamer) = (world.scene, Self::new(source, settings));
        streamer.eye = eye;
        for position in cleared {
            streamer.tiles_mut().set_edit(position, Some(Chunk::EMPTY));
        }
        for (position, chunk) in std::mem::take(&mut scene[grid]).chunks() {
            streamer.tiles_mut().set_edit(position, Some(chunk.clone()));
        }
        streamer.attach(&mut scene[grid]);
        Ok(Resumed { scene, grid, streamer, eye })
    }
}
