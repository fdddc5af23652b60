//! A file's tree of parts, with its models as assets.

use bevy::asset::LoadContext;
use bevy::prelude::*;
use glam::DAffine3;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Scene;
use crate::bevy::VoxelModel;
use crate::bevy::placement::Placement;
use crate::world::{Document, GridId, Pose, Track};

/// The labels of the models start so. A part's name that does too is no label.
const MODEL_LABEL: &str = "Model/";

#[derive(Debug)]
pub(in crate::bevy) struct Hierarchy {
    /// Each group comes straight before what is in it.
    pub(super) nodes: Vec<Node>,
    models: FxHashMap<GridId, Handle<VoxelModel>>,
    pub(super) frame_count: u32,
}

#[derive(Debug)]
pub(super) struct Node {
    pub parent: Option<usize>,
    pub name: String,
    pub is_hidden: bool,
    pub priority: u32,
    pub poses: Track<Pose>,
    pub models: Option<Track<GridId>>,
}

impl Node {
    pub fn placement_at(&self, frame: u32) -> Placement {
        let pose = self.poses.interpolated_at(frame);
        let (rotation, stretch) = pose.rotation_and_stretch();
        let affine = DAffine3::from_scale_rotation_translation(stretch, rotation, pose.translation.as_dvec3());
        Placement { affine, priority: self.priority }
    }
}

impl Hierarchy {
    /// Adds each model and each named part to the file's assets. Gives `None` for a single still model with no name.
    pub fn load(document: &Document, scene: &Scene, file: &mut LoadContext) -> Option<Self> {
        let (mut nodes, mut indices) = (Vec::new(), FxHashMap::default());
        for (id, part) in document.parts() {
            let is_layer_hidden = document.layers().iter().any(|layer| layer.hidden && part.layer == Some(layer.id));
            indices.insert(id, nodes.len());
            nodes.push(Node {
                parent: part.parent().map(|parent| indices[&parent]),
                name: part.name.clone(),
                is_hidden: part.hidden || is_layer_hidden,
                priority: document.object_of(id).map_or(0, |object| scene[object].priority),
                poses: part.poses.clone(),
                models: part.models().cloned(),
            });
        }
        let (frame_count, shown) = (document.frame_count(), nodes.iter().filter(|node| node.models.is_some()).count());
        if frame_count == 1 && shown <= 1 && nodes.iter().all(|node| node.name.is_empty()) {
            return None;
        }

        let mut models = FxHashMap::default();
        for (number, model) in document.models().iter().enumerate() {
            let asset = VoxelModel { is_part: true, ..VoxelModel::of_file(scene[model.grid].clone(), scene) };
            models.insert(model.grid, file.add_labeled_asset(format!("{MODEL_LABEL}{number}"), asset));
        }
        let (hierarchy, mut names) = (Self { nodes, models, frame_count }, FxHashSet::default());
        for (index, Node { name, .. }) in hierarchy.nodes.iter().enumerate() {
            if !name.is_empty() && !name.starts_with(MODEL_LABEL) && names.insert(name) {
                file.add_labeled_asset(name.clone(), hierarchy.part_alone(index, scene));
            }
        }
        Some(hierarchy)
    }

    pub(super) fn model_at(&self, node: &Node, frame: u32) -> Option<&Handle<VoxelModel>> {
        self.models.get(&node.models.as_ref()?.held_at(frame))
    }

    /// A part with all that shows in it, about its own pivot, in the first frame.
    fn part_alone(&self, first: usize, scene: &Scene) -> VoxelModel {
        if let Some(models) = &self.nodes[first].models {
            return VoxelModel::of_file(scene[models.held_at(0)].clone(), scene);
        }
        // For each node from the first on, its place if it shows.
        let (mut places, mut shown) = (vec![Some(Placement::IDENTITY)], FxHashMap::<GridId, Vec<_>>::default());
        for node in &self.nodes[first + 1..] {
            let Some(parent) = node.parent.and_then(|parent| parent.checked_sub(first)) else { break };
            let place = places[parent].filter(|_| !node.is_hidden).map(|outer| outer * node.placement_at(0));
            if let Some((models, place)) = node.models.as_ref().zip(place) {
                shown.entry(models.held_at(0)).or_default().push(place);
            }
            places.push(place);
        }
        let mut group = VoxelModel::default();
        for (grid, placements) in shown {
            group.parts.push(scene[grid].clone().into(), placements, |_| self.models[&grid].clone());
        }
        group
    }
}
