//! The parts and objects that show, as a tree of nodes.

use glam::{DAffine3, I64Vec3};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::world::{Document, GridId, Pose, Scene};

pub struct Node {
    /// It may be empty.
    pub name: String,
    /// It comes earlier in the list.
    pub parent: Option<usize>,
    /// Its place in its parent.
    pub transform: DAffine3,
    /// A node that has one has no children.
    pub grid: Option<GridId>,
}

pub fn nodes(scene: &Scene, document: Option<&Document>) -> Vec<Node> {
    let mut nodes = document.map(|document| nodes_of_parts(scene, document)).unwrap_or_default();
    let of_parts = document.map(Document::own_objects).unwrap_or_default();
    nodes.extend(scene.shown_objects().filter(|(id, ..)| !of_parts.contains(id)).map(|(_, object, _)| {
        let (rotation, translation) = (object.transform.rotation, object.transform.translation);
        let transform = DAffine3::from_scale_rotation_translation(object.voxel_size(), rotation, translation);
        Node { name: String::new(), parent: None, transform, grid: Some(object.grid) }
    }));
    nodes
}

fn nodes_of_parts(scene: &Scene, document: &Document) -> Vec<Node> {
    let grids: FxHashMap<_, _> = scene.shown_objects().map(|(id, object, _)| (id, object.grid)).collect();
    let grid_of = |part| grids.get(&document.object_of(part)?).copied();
    let shown = document.parts().filter(|&(id, _)| grid_of(id).is_some());
    let needed: FxHashSet<_> = shown.flat_map(|(id, _)| document.ancestry(id)).collect();
    let (mut nodes, mut places) = (Vec::new(), FxHashMap::default());
    for (id, part) in document.parts().filter(|(id, _)| needed.contains(id)) {
        let (pose, grid) = (part.poses.interpolated_at(document.frame()), grid_of(id));
        let says_nothing = part.name.is_empty() && pose == Pose::IDENTITY && grid.is_none();
        if id == document.root() && says_nothing {
            continue;
        }
        // A quaternion would round a quarter turn.
        let [x, y, z] = I64Vec3::AXES.map(|axis| pose.vector(axis).as_dvec3());
        let transform = DAffine3::from_cols(x, y, z, pose.translation.as_dvec3());
        let parent = part.parent().and_then(|parent| places.get(&parent).copied());
        places.insert(id, nodes.len());
        nodes.push(Node { name: part.name.clone(), parent, transform, grid });
    }
    nodes
}
