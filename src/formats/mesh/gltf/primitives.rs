//! The triangles of a glTF mesh.

use std::ops::Range;

use glam::{DAffine3, DVec2, DVec3, DVec4};
use gltf_json::mesh::{self, Mode, Semantic};
use gltf_json::validation::Checked::Valid;

use super::accessor::Accessor;
use super::document::Document;
use crate::formats::error::{Result, damaged};
use crate::formats::mesh::checks::{LOOSE_ELEMENTS, bad_index, finite};
use crate::formats::mesh::limits::{self, Budget};
use crate::mesh::{Primitive, Surface};
use crate::warnings::Warnings;

/// No exporter writes more sets of texture coordinates, or of joints.
const MAX_SETS: u32 = 8;

/// What moves the vertices of a mesh at rest.
pub struct Pose<'a> {
    pub joints: Option<Vec<DAffine3>>,
    /// Of its morph targets.
    pub weights: &'a [f32],
}

pub struct Primitives<'a> {
    document: &'a Document<'a>,
    vertices: Budget,
    triangles: Budget,
}

impl<'a> Primitives<'a> {
    pub fn new(document: &'a Document<'a>) -> Self {
        Self { document, vertices: Budget::new(limits::MESH_VERTICES), triangles: Budget::new(limits::MESH_TRIANGLES) }
    }

    pub fn read(
        &mut self,
        mesh: usize,
        primitive: &mesh::Primitive,
        surface: Surface,
        pose: &Pose,
        warnings: &mut Warnings,
    ) -> Result<Option<Primitive>> {
        let Some(positions) = self.attribute(primitive, Semantic::Positions, 0)? else { return Ok(None) };
        let mut triangles = self.triangles(mesh, primitive, positions.count, warnings)?;
        // Many primitives may each use a stretch of one long array.
        let indices = || triangles.iter().flatten().map(|&index| index as usize);
        let Some(used) = indices().min().zip(indices().max()).map(|(first, last)| first..last + 1) else {
            return Ok(None);
        };
        self.vertices.spend(used.len() as u64)?;
        triangles.iter_mut().flatten().for_each(|index| *index -= used.start as u32);

        let position = |index| finite(positions.get(index, 0.0).into(), format_args!("vertex {index} of mesh {mesh}"));
        let mut positions = used.clone().map(position).collect::<Result<Vec<_>>>()?;
        self.apply_pose(primitive, pose, &used, &mut positions)?;
        let colors = self.attribute(primitive, Semantic::Colors(0), used.end)?;
        let colors = colors.iter().flat_map(|it| used.clone().map(|index| DVec4::from(it.get(index, 1.0)).as_vec4()));
        let uv_set = |set: u32| {
            let is_used = surface.textures().any(|texture| texture.uv_set == set as usize);
            let uvs = if is_used { self.attribute(primitive, Semantic::TexCoords(set), used.end)? } else { None };
            Ok(uvs.iter().flat_map(|it| used.clone().map(|index| DVec2::from(it.get(index, 0.0)).as_vec2())).collect())
        };
        let uv_sets = (0..MAX_SETS).map(uv_set).collect::<Result<_>>()?;
        Ok(Some(Primitive { positions, triangles, uv_sets, colors: colors.collect(), surface }))
    }

    fn attribute(&self, primitive: &mesh::Primitive, name: Semantic, needed: usize) -> Result<Option<Accessor<'a>>> {
        primitive.attributes.get(&Valid(name)).map(|&index| self.document.accessor(index, needed)).transpose()
    }

    fn triangles(
        &self,
        mesh: usize,
        primitive: &mesh::Primitive,
        vertices: usize,
        warnings: &mut Warnings,
    ) -> Result<Vec<[u32; 3]>> {
        let indices = primitive.indices.map(|index| self.document.accessor(index, 0)).transpose()?;
        let length = indices.as_ref().map_or(vertices, |indices| indices.count);
        let (count, corners): (_, fn(usize) -> [usize; 3]) = match primitive.mode {
            Valid(Mode::Triangles) => (length / 3, |at| [3 * at, 3 * at + 1, 3 * at + 2]),
            Valid(Mode::TriangleStrip) => (length.saturating_sub(2), |at| [at, at + 1 + at % 2, at + 2 - at % 2]),
            Valid(Mode::TriangleFan) => (length.saturating_sub(2), |at| [0, at + 1, at + 2]),
            Valid(_) => {
                warnings.add(LOOSE_ELEMENTS);
                return Ok(Vec::new());
            }
            _ => return Err(damaged(format_args!("mesh {mesh} has a primitive of an unknown mode"))),
        };
        self.triangles.spend(count as u64)?;
        let vertex = |at: usize| match indices.as_ref().map_or(at as f64, |indices| indices.get::<1>(at, 0.0)[0]) {
            index if (0.0..vertices as f64).contains(&index) => Ok(index as u32),
            index => Err(bad_index(format_args!("mesh {mesh}"), "vertex", index, vertices)),
        };
        (0..count).map(corners).map(|[a, b, c]| Ok([vertex(a)?, vertex(b)?, vertex(c)?])).collect()
    }

    fn apply_pose(
        &self,
        primitive: &mesh::Primitive,
        pose: &Pose,
        used: &Range<usize>,
        positions: &mut [DVec3],
    ) -> Result<()> {
        for (target, &weight) in primitive.targets.iter().flatten().zip(pose.weights) {
            let Some(offsets) = target.positions.filter(|_| weight != 0.0) else { continue };
            let offsets = self.document.accessor(offsets, used.end)?;
            self.document.memory.spend(used.len() as u64)?;
            for (position, index) in positions.iter_mut().zip(used.clone()) {
                *position += DVec3::from(offsets.get(index, 0.0)) * f64::from(weight);
            }
        }
        let Some(transforms) = &pose.joints else { return Ok(()) };
        let mut sets = Vec::new();
        for set in 0..MAX_SETS {
            let joints = self.attribute(primitive, Semantic::Joints(set), used.end)?;
            sets.extend(joints.zip(self.attribute(primitive, Semantic::Weights(set), used.end)?));
        }
        for (position, index) in positions.iter_mut().zip(used.clone()) {
            let pulls = sets.iter().flat_map(|(joints, weights)| {
                joints.get::<4>(index, 0.0).into_iter().zip(weights.get::<4>(index, 0.0))
            });
            let mut sum = DVec4::ZERO;
            for (joint, weight) in pulls.filter(|&(_, weight)| weight > 0.0) {
                let missing = || bad_index(format_args!("vertex {index}"), "joint", joint, transforms.len());
                sum += transforms.get(joint as usize).ok_or_else(missing)?.transform_point3(*position).extend(1.0)
                    * weight;
            }
            if sum.w > 0.0 {
                *position = sum.truncate() / sum.w;
            }
        }
        Ok(())
    }
}
