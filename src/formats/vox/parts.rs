//! A file as a [`Document`].

use std::sync::Arc;

use glam::{DQuat, DVec3, EulerRot, Vec3Swizzles};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::dict::Dict;
use super::file::File;
use super::graph::{Instance, Kind, ROOT};
use super::{flatten, model};
use crate::blocks::Palette;
use crate::formats::cursor::Cursor;
use crate::formats::error::{Result, damaged};
use crate::formats::limits::{self, Budget};
use crate::formats::load::Progress;
use crate::warnings::Warnings;
use crate::world::{Document, GridId, Model, Node, Part, PartId, Pose, SavedCamera, Scene, Source, Track, Voxel};

/// MagicaVoxel's field of view, for a camera that gives none that can be used.
const DEFAULT_FOV: f64 = 45.0;

/// Reads `rCAM`. Its angles are a pitch, a yaw and a roll in degrees, and with none it looks along the file's +Y.
pub(super) fn read_camera(mut content: Cursor) -> Result<SavedCamera> {
    let (id, attributes) = (content.i32()?, Dict::read(&mut content)?);
    let triple = |key| attributes.numbers(key).map(|numbers| DVec3::from(numbers.unwrap_or_default()));
    let (focus, angles) = (triple("_focus")?, triple("_angle")?.map(f64::to_radians));
    let [distance] = attributes.numbers::<f64, 1>("_radius")?.unwrap_or_default();
    if !(focus.is_finite() && angles.is_finite() && distance.is_finite()) {
        return Err(damaged(format_args!("camera {id} has a number that is not finite")));
    }
    let fov = attributes.numbers("_fov")?.map(|[fov]| fov).filter(|fov| (1.0..180.0).contains(fov));
    Ok(SavedCamera {
        id,
        focus: DVec3::new(focus.x, focus.z, -focus.y),
        rotation: DQuat::from_euler(EulerRot::YXZ, angles.y, angles.x, angles.z),
        distance: distance.max(0.0),
        fov_degrees: fov.unwrap_or(DEFAULT_FOV),
        is_orthographic: matches!(attributes.get("_mode"), Some(b"orth" | b"iso")),
    })
}

impl File<'_> {
    /// A scene that has each model as a grid, and no object yet.
    pub fn to_grids(&self, mut palette: Palette, progress: &Progress) -> Result<Scene> {
        let (swatches, used) = (self.colors.to_swatches(), model::colors_used(&self.models));
        let voxel_of =
            |index: usize| if used[index] { swatches.voxel(index as u8, &mut palette) } else { Voxel::EMPTY };
        let voxels = std::array::from_fn(voxel_of);
        let (chunks, memory) = (Budget::new(limits::CHUNKS), Budget::new(limits::VOXEL_BYTES));
        let grids = (0..self.models.len()).into_par_iter().map(|model| {
            let instance = Instance { model, pose: Pose::IDENTITY };
            let grid = flatten::flatten(&self.models, &[instance], &voxels, &Progress::default())?;
            progress.step(self.models.len());
            chunks.spend(grid.chunk_count() as u64).and(memory.spend(grid.cpu_bytes())).map(|()| grid)
        });
        let grids: Vec<_> = grids.collect::<Result<_>>()?;
        let mut scene = Scene::with_palette(palette);
        grids.into_iter().for_each(|grid| _ = scene.add_grid(grid));
        Ok(scene)
    }

    /// `grids` has the grid of each model.
    pub fn to_document(&self, grids: &[GridId], left_out: &mut Warnings) -> Result<Document> {
        if grids.len() != self.models.len() {
            return Err(damaged(format_args!("{} models are given {} grids", self.models.len(), grids.len())));
        }
        let mut document = Document::without_parts(Source {
            version: Some(self.version),
            records: self.records.iter().map(|record| record.to_record()).collect(),
            swatches: self.colors.to_swatches(),
            cameras: self.cameras.clone(),
            look: self.settings.to_look(),
            last_frame: self.last_frame_of_range,
            first_part_wins: self.first_instance_wins(),
        });
        document.layers.clone_from(&self.graph.layers);
        let model =
            |(model, &grid): (&model::Model, _)| Model { grid, size: model.size.xzy(), is_packed: model.is_packed };
        document.models = self.models.iter().zip(grids).map(model).collect();

        let budget = Budget::new(limits::VOX_PART_BYTES);
        let mut tree = Tree { file: self, grids, document, budget, nodes: FxHashMap::default(), ancestors: Vec::new() };
        if self.graph.is_written {
            tree.add(ROOT, None)?;
            let unreached = self.graph.nodes.len() - tree.nodes.len();
            left_out.count("nodes that are not in the scene graph were left out", unreached);
        } else if let Some(models) = Track::new((0..).zip(grids.iter().copied()).collect(), false) {
            tree.document.attach(Part::new(Some(tree.document.root()), Some(models)));
        }
        Ok(tree.document)
    }
}

/// Expands the scene graph, in which a node may have several parents.
struct Tree<'a> {
    file: &'a File<'a>,
    grids: &'a [GridId],
    document: Document,
    budget: Budget,
    nodes: FxHashMap<i32, Arc<Node>>,
    ancestors: Vec<i32>,
}

impl Tree<'_> {
    /// A part is a transform and the group or the shape below it. Some files leave out one of the two.
    fn add(&mut self, id: i32, parent: Option<PartId>) -> Result<()> {
        if self.ancestors.contains(&id) {
            return Err(damaged(format_args!("the scene graph has a cycle at node {id}")));
        }
        limits::NESTING.check(self.ancestors.len() as u64)?;
        let (nodes, mut part, mut content) = (&self.file.graph.nodes, Part::new(parent, None), id);
        if let Kind::Transform { child, layer, poses } = &nodes[&id].kind {
            part.layer = Some(*layer).filter(|&layer| layer >= 0);
            part.poses = poses.clone();
            self.take_in(id, 0, &mut part)?;
            content = *child;
        }
        let children = match &nodes[&content].kind {
            Kind::Transform { .. } => std::slice::from_ref(&content),
            kind => {
                if let Kind::Shape { models } = kind {
                    part.models = Some(models.map(|model| self.grids[model]));
                }
                self.take_in(content, 1, &mut part)?;
                kind.children()
            }
        };
        self.budget.spend(size_of::<Part>() as u64)?;
        let part = self.document.attach(part);
        self.ancestors.push(id);
        children.iter().try_for_each(|&child| self.add(child, Some(part)))?;
        self.ancestors.pop();
        Ok(())
    }

    fn take_in(&mut self, id: i32, slot: usize, part: &mut Part) -> Result<()> {
        let (node, written) = (&self.file.graph.nodes[&id], &self.file.nodes[&id]);
        self.budget.spend((node.name.len() + written.keys.len() * size_of::<(u32, Pose)>()) as u64)?;
        part.hidden |= node.hidden;
        if part.name.is_empty() {
            part.name.clone_from(&node.name);
        }
        let keys = || written.keys.iter().map(Dict::to_attributes).collect();
        let written = || Arc::new(Node { id, attributes: written.attributes.to_attributes(), keys: keys() });
        part.nodes[slot] = Some(self.nodes.entry(id).or_insert_with(written).clone());
        Ok(())
    }
}
