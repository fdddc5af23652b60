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

use glam::DVec3;

use super::error::FormatError;
use super::load::{Progress, check_frame};
use super::{Format, LoadOptions, Loaded};
use crate::warnings::Warnings;
use crate::world::{Grid, Voxel};
use document::Document;
use graph::{Graph, Instance};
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
    first_instance_wins: bool,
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
        self.flatten(&self.instances_at(frame)?, &Progress::default())
    }

    /// The lowest and highest corners of a box that holds every frame, for a camera that should stay put as they play.
    ///
    /// No frame is built for it. Where a moving group holds parts that move too, the box may have room to spare.
    pub fn bounds(&self) -> Option<(DVec3, DVec3)> {
        self.0.graph.span_of_all_frames(&self.0.models).map(|span| (span.low.as_dvec3(), span.high.as_dvec3()))
    }

    /// In drawing order: each covers those before it.
    fn instances_at(&self, frame: u32) -> Result<Vec<Instance>, FormatError> {
        check_frame(frame, self.frame_count())?;
        let mut instances = self.0.graph.instances_at(frame)?;
        if self.0.first_instance_wins {
            instances.reverse();
        }
        Ok(instances)
    }

    fn flatten(&self, instances: &[Instance], progress: &Progress) -> Result<Grid, FormatError> {
        flatten::flatten(&self.0.models, instances, &self.0.voxels, progress)
    }
}

impl fmt::Debug for Animation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Animation({} frames)", self.frame_count())
    }
}

pub(super) fn read(bytes: &[u8], options: &LoadOptions) -> Result<Loaded, FormatError> {
    let (mut warnings, mut left_out) = (Warnings::default(), Warnings::default());
    let Document { models, graph, colors, frame_count, first_instance_wins } = Document::parse(bytes, &mut warnings)?;
    graph.count_unseen(&models, &mut left_out);
    let mut palette = options.palette.clone();
    let voxels = colors.to_voxels(model::colors_used(&models), &mut palette);
    let animation = Animation(Arc::new(Source { models, graph, voxels, frame_count, first_instance_wins }));
    let instances = animation.instances_at(options.frame)?;
    let grid = animation.flatten(&instances, &options.start_progress())?;

    let Source { models, graph, .. } = &*animation.0;
    colors.warn_about(model::colors_used(graph.visible_models().map(|model| &models[model])), &mut warnings);
    if instances.len() > 1 {
        left_out.count("objects lost their names and were merged into one grid", instances.len());
    }
    let animation = (frame_count > 1).then_some(animation);
    Ok(Loaded { animation, left_out: left_out.into(), ..Loaded::still(Format::Vox, grid, palette, warnings) })
}
