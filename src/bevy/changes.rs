//! Messages for chunks that load, unload or are edited.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use rustc_hash::FxHashMap;

use super::VoxelModel;
use crate::Grid;
use crate::world::{Changes, Revision};

/// Some chunks of a model have changed. It is written in `PostUpdate`, for all that has happened since the last frame's.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChunksChanged {
    /// The model.
    pub model: AssetId<VoxelModel>,
    /// What happened.
    pub cause: ChunkCause,
    /// The positions of the chunks, each once. Those that load or unload with no voxel in them are not listed.
    pub positions: Vec<IVec3>,
}

/// Why chunks have changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ChunkCause {
    /// A stream brought them in, or the model is new.
    Loaded,
    /// A stream took them out.
    Unloaded,
    /// Anything but a stream wrote to them, whether they are loaded or not.
    Edited,
    /// The model was reloaded or replaced, or over 65,536 chunks changed at once. These are all the chunks that it has now.
    Replaced,
}

/// Each model as it was in its last message.
#[derive(Resource, Default)]
pub(super) struct Reported(FxHashMap<AssetId<VoxelModel>, Revision>);

#[derive(SystemParam)]
pub(super) struct Reporter<'w> {
    reported: ResMut<'w, Reported>,
    messages: MessageWriter<'w, ChunksChanged>,
}

impl Reporter<'_> {
    pub fn report_edits(&mut self, model: AssetId<VoxelModel>, grid: &Grid) {
        let positions = self.take_changes(model, grid);
        self.write(model, ChunkCause::Edited, positions);
    }

    /// Call it straight after a stream's update, and [`report_edits`](Self::report_edits) straight before.
    pub fn report_streaming(&mut self, model: AssetId<VoxelModel>, grid: &Grid) {
        let (loaded, unloaded) = self.take_changes(model, grid).into_iter().partition(|&at| grid.is_loaded(at));
        self.write(model, ChunkCause::Unloaded, unloaded);
        self.write(model, ChunkCause::Loaded, loaded);
    }

    /// A model that is new as a whole is reported here.
    fn take_changes(&mut self, model: AssetId<VoxelModel>, grid: &Grid) -> Vec<IVec3> {
        let all = || grid.chunks().map(|(position, _)| position).collect();
        match self.reported.0.insert(model, grid.revision()).map(|then| grid.changes_since(then)) {
            Some(Changes::Chunks(positions)) => return positions,
            Some(Changes::Everything) => {
                self.messages.write(ChunksChanged { model, cause: ChunkCause::Replaced, positions: all() });
            }
            None => self.write(model, ChunkCause::Loaded, all()),
        }
        Vec::new()
    }

    fn write(&mut self, model: AssetId<VoxelModel>, cause: ChunkCause, positions: Vec<IVec3>) {
        if !positions.is_empty() {
            self.messages.write(ChunksChanged { model, cause, positions });
        }
    }
}

pub(super) fn report_edits(mut reporter: Reporter, models: Res<Assets<VoxelModel>>) {
    models.iter().for_each(|(id, model)| reporter.report_edits(id, model));
    if reporter.reported.0.len() > models.len() {
        reporter.reported.0.retain(|&id, _| models.contains(id));
    }
}
