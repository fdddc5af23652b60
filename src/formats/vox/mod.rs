//! MagicaVoxel's `.vox`: models, placed by a scene graph, in 255 colours that may carry materials.

mod axes;
mod colors;
mod dict;
mod file;
mod flatten;
mod graph;
mod material;
mod model;
mod parts;
mod settings;
mod write;

use glam::DVec3;

use super::error::Result;
use super::load::{Progress, check_frame};
use super::{Animation, Format, LoadOptions, Loaded, Outline, limits};
use crate::warnings::Warnings;
use crate::world::{Document, Grid, GridId, Span, Voxel};
use file::{File, Purpose};
use graph::{Graph, Instance};
use model::Model;
pub(super) use write::{Writer, write_document, write_without_voxels};

pub(super) const MAGIC: &[u8] = b"VOX ";

/// What it takes to flatten any frame of a file.
pub(super) struct Frames {
    models: Vec<Model>,
    graph: Graph,
    /// What each colour index stands for.
    voxels: [Voxel; 256],
    first_instance_wins: bool,
}

impl Frames {
    pub fn grid_at(&self, frame: u32) -> Result<Grid> {
        self.flatten(&self.instances_at(frame)?, &Progress::default())
    }

    pub fn bounds(&self) -> Option<(DVec3, DVec3)> {
        self.graph.span_of_all_frames(&self.models).map(Span::corners)
    }

    /// In drawing order: each covers those before it.
    fn instances_at(&self, frame: u32) -> Result<Vec<Instance>> {
        let mut instances = self.graph.instances_at(frame)?;
        if self.first_instance_wins {
            instances.reverse();
        }
        Ok(instances)
    }

    fn flatten(&self, instances: &[Instance], progress: &Progress) -> Result<Grid> {
        flatten::flatten(&self.models, instances, &self.voxels, progress)
    }
}

pub(super) fn read(bytes: &[u8], options: &LoadOptions) -> Result<Loaded> {
    if options.needs_document() { read_parts(bytes, options) } else { read_flat(bytes, options) }
}

fn read_flat(bytes: &[u8], options: &LoadOptions) -> Result<Loaded> {
    let (mut warnings, mut left_out) = (Warnings::default(), Warnings::default());
    let file = File::parse(bytes, Purpose::Flattening, &mut warnings)?;
    check_frame(options.frame, file.frame_count)?;
    file.warn_about_colors(&mut warnings);
    let first_instance_wins = file.first_instance_wins();
    let File { models, graph, colors, cameras, settings, frame_count, .. } = file;
    graph.count_unseen(&models, &mut left_out);
    let layers = graph.layers.iter().map(|layer| layer.name.clone()).collect();
    let outline = Outline { parts: graph.names(), layers, cameras, look: settings.to_look() };
    let mut palette = options.palette.clone();
    let voxels = colors.to_voxels(model::colors_used(&models), &mut palette);
    let frames = Frames { models, graph, voxels, first_instance_wins };
    let instances = frames.instances_at(options.frame)?;
    let grid = frames.flatten(&instances, &options.start_progress())?;
    if instances.len() > 1 {
        left_out.count("objects lost their names and were merged into one grid", instances.len());
    }
    let animation = (frame_count > 1).then(|| Animation::of_file(frames, frame_count));
    Ok(Loaded { animation, outline, left_out: left_out.into(), ..Loaded::still(Format::Vox, grid, palette, warnings) })
}

fn read_parts(bytes: &[u8], options: &LoadOptions) -> Result<Loaded> {
    let (mut warnings, mut left_out) = (Warnings::default(), Warnings::default());
    let file = File::parse(bytes, Purpose::Document, &mut warnings)?;
    file.warn_about_colors(&mut warnings);
    let scene = file.to_grids(options.palette.clone(), &options.start_progress())?;
    let document = file.to_document(&Vec::from_iter(scene.grids().map(|(id, _)| id)), &mut left_out)?;
    if let Some((low, high)) = document.bounds_of_all_frames(&scene) {
        limits::COORDINATE.check(low.abs().max(high.abs()).max_element() as u64)?;
    }
    Ok(Loaded { document: Some(document), left_out: left_out.into(), ..Loaded::of_scene(Format::Vox, scene, warnings) })
}

/// Reads what [`write_without_voxels`] wrote. `grids` has the grid of each model.
pub(super) fn read_without_voxels(bytes: &[u8], grids: &[GridId]) -> Result<Document> {
    let mut unsaid = Warnings::default();
    File::parse(bytes, Purpose::DocumentWithoutVoxels, &mut unsaid)?.to_document(grids, &mut unsaid)
}

impl File<'_> {
    fn warn_about_colors(&self, warnings: &mut Warnings) {
        let shown = self.graph.visible_models().map(|model| &self.models[model]);
        self.colors.warn_about(model::colors_used(shown), warnings);
    }
}
