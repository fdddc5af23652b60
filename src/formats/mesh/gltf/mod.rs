//! glTF 2, as JSON or as GLB.

mod accessor;
mod document;
mod materials;
mod primitives;

use glam::{DAffine3, DMat4, Mat4, Quat, Vec3};
use gltf_json::{Index, Node, Root};
use rustc_hash::FxHashMap;

use self::document::{Document, item};
use self::materials::Materials;
use self::primitives::{Pose, Primitives};
use super::files::Files;
use crate::formats::error::{Result, damaged};
use crate::formats::mesh::limits;
use crate::mesh::{Instance, Model};
use crate::warnings::Warnings;

/// The default scene, at rest.
pub fn read(bytes: &[u8], files: &Files, warnings: &mut Warnings) -> Result<Model> {
    let document = Document::open(bytes, files, warnings)?;
    let root = &document.root;
    let placed = place_nodes(root)?;
    warnings.count("scenes other than the default one were left out", root.scenes.len().saturating_sub(1));

    let (mut reader, mut materials) = (Primitives::new(&document), Materials::new(&document));
    let (mut model, mut known) = (Model::default(), FxHashMap::default());
    for (number, (node, &transform)) in root.nodes.iter().zip(&placed).enumerate() {
        let (Some(index), Some(transform)) = (node.mesh, transform) else { continue };
        let mesh = item(&root.meshes, index, "mesh")?;
        let has_own_pose = node.skin.is_some() || node.weights.is_some();
        let key = (index.value(), has_own_pose.then_some(number));
        if let std::collections::hash_map::Entry::Vacant(entry) = known.entry(key) {
            let joints = node.skin.map(|skin| joint_transforms(&document, skin, &placed)).transpose()?;
            let pose = Pose { joints, weights: node.weights.as_deref().or(mesh.weights.as_deref()).unwrap_or(&[]) };
            let first = model.primitives.len();
            for primitive in &mesh.primitives {
                let surface = materials.surface(primitive, warnings)?;
                model.primitives.extend(reader.read(index.value(), primitive, surface, &pose, warnings)?);
            }
            entry.insert(first..model.primitives.len());
        }
        // Joints alone place a skin.
        let transform = if node.skin.is_some() { DAffine3::IDENTITY } else { transform };
        limits::MESH_INSTANCES.check((model.instances.len() + known[&key].len()) as u64)?;
        model.instances.extend(known[&key].clone().map(|primitive| Instance { primitive, transform }));
    }
    Ok(model)
}

/// Where each node is, if it is in the scene.
fn place_nodes(root: &Root) -> Result<Vec<Option<DAffine3>>> {
    fn children(node: &Node) -> impl Iterator<Item = Index<Node>> {
        node.children.iter().flatten().copied()
    }
    let tops = if root.scenes.is_empty() {
        let below: rustc_hash::FxHashSet<_> = root.nodes.iter().flat_map(children).map(|child| child.value()).collect();
        (0..root.nodes.len()).filter(|node| !below.contains(node)).map(|node| Index::new(node as u32)).collect()
    } else {
        item(&root.scenes, root.scene.unwrap_or(Index::new(0)), "scene")?.nodes.clone()
    };
    let mut placed = vec![None; root.nodes.len()];
    let mut pending: Vec<_> = tops.into_iter().map(|node| (node, DAffine3::IDENTITY)).collect();
    while let Some((index, parent)) = pending.pop() {
        let node = item(&root.nodes, index, "node")?;
        let transform = parent * local_transform(node);
        if placed[index.value()].replace(transform).is_some() {
            return Err(damaged(format_args!("node {index} has two parents, or lies below itself")));
        }
        pending.extend(children(node).map(|child| (child, transform)));
    }
    Ok(placed)
}

fn local_transform(node: &Node) -> DAffine3 {
    if let Some(matrix) = &node.matrix {
        return DAffine3::from_mat4(Mat4::from_cols_array(matrix).as_dmat4());
    }
    DAffine3::from_scale_rotation_translation(
        node.scale.map_or(Vec3::ONE, Vec3::from).as_dvec3(),
        node.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0)).as_dquat().normalize(),
        node.translation.map_or(Vec3::ZERO, Vec3::from).as_dvec3(),
    )
}

/// What each joint does to the vertices that follow it.
fn joint_transforms(
    document: &Document,
    skin: Index<gltf_json::Skin>,
    placed: &[Option<DAffine3>],
) -> Result<Vec<DAffine3>> {
    let skin = item(&document.root.skins, skin, "skin")?;
    let unbinds = skin.inverse_bind_matrices.map(|index| document.accessor(index, skin.joints.len())).transpose()?;
    let transform = |(number, &joint): (usize, &Index<Node>)| {
        let node = item(&document.root.nodes, joint, "node")?;
        let unbind = unbinds.as_ref().map_or(DMat4::IDENTITY, |it| DMat4::from_cols_array(&it.get(number, 0.0)));
        Ok(placed[joint.value()].unwrap_or_else(|| local_transform(node)) * DAffine3::from_mat4(unbind))
    };
    skin.joints.iter().enumerate().map(transform).collect()
}
