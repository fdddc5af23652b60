//! MagicaVoxel's `.vox`: models, placed by a scene graph, in 255 colours that may carry materials.

mod colors;
mod dict;
mod document;
mod flatten;
mod graph;
mod material;
mod model;
mod placement;
mod track;
mod write;

use std::fmt;
use std::sync::Arc;

use super::error::FormatError;
use super::load::{Progress, check_frame};
use super::{Format, LoadOptions, Loaded};
use crate::world::{Grid, Voxel};
use document::Document;
use graph::Graph;
use model::Model;
pub(super) use write::Writer;

pub(super) const MAGIC: &[u8] = b"VOX ";

/// The frames of an animated file. Clones share their data.
#[derive(Clone)]
pub struct Animation(Arc<Source>);

struct Source {
    models: Vec<Model>,
    graph: Graph,
    /// What each colour index stands for.
    voxels: [Voxel; 256],
    frame_count: u32,
}

impl Animation {
    /// The number of frames, at least two.
    pub fn frame_count(&self) -> u32 {
        self.0.frame_count
    }

    /// One frame, counted from 0, as a grid whose blocks are those of the loaded scene's palette.
    ///
    /// Nothing is parsed again: the time goes with the number of voxels in that frame.
    pub fn grid_at(&self, frame: u32) -> Result<Grid, FormatError> {
        self.flatten(frame, &Progress::default())
    }

    fn flatten(&self, frame: u32, progress: &Progress) -> Result<Grid, FormatError> {
        check_frame(frame, self.frame_count())?;
        let Source { models, graph, voxels, .. } = &*self.0;
        flatten::flatten(models, &graph.instances_at(frame)?, voxels, progress)
    }
}

impl fmt::Debug for Animation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Animation({} frames)", self.frame_count())
    }
}

pub(super) fn read(bytes: &[u8], options: &LoadOptions) -> Result<Loaded, FormatError> {
    let Document { models, graph, colors, frame_count, warnings } = Document::parse(bytes)?;
    let mut palette = options.palette.clone();
    let voxels = colors.to_voxels(model::colors_used(&models), &mut palette);
    let animation = Animation(Arc::new(Source { models, graph, voxels, frame_count }));
    let grid = animation.flatten(options.frame, &options.start_progress())?;
    let animation = (frame_count > 1).then_some(animation);
    Ok(Loaded { animation, ..Loaded::still(Format::Vox, grid, palette, warnings) })
}
