//! The glowing bricks that paths aim at, and the shape of a tree over them. Each view fits bounds to that shape.

mod bricks;

use bytemuck::{Pod, Zeroable};
use encase::ShaderType;
use glam::{DVec3, IVec3, UVec4, Vec3};
use rayon::prelude::*;

pub(super) use self::bricks::GlowingChunk;
use super::bvh::{Bounded, Child, LEAF, TreeBuilder};
use super::objects::GlowingObject;
use super::packed_scene::PackedScene;
use super::pools::storage_buffer;
use super::tables::Block;
use crate::world::Chunk;

/// A view's tree takes two blocks for each, which then fill the largest buffer of a default device.
const MAX_BRICKS: usize = 1 << 20;

/// The root's place. It has a twin in `shaders/emitters/emitter.wesl`.
pub(super) const NO_PARENT: u32 = u32::MAX;

/// `GlowingBrick` in `shaders/emitters/emitter.wesl`.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable, ShaderType)]
#[repr(C)]
pub(super) struct GlowingBrick {
    corner: IVec3,
    object: u32,
    faces: [UVec4; 3],
}

/// `Emitter` in `shaders/emitters/list.wesl`, which explains the fields.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable, ShaderType)]
#[repr(C)]
pub(super) struct Emitter {
    brick: GlowingBrick,
    low: Vec3,
    power: u32,
    high: Vec3,
    place: u32,
    node_place: u32,
    padding_x: u32,
    padding_y: u32,
    padding_z: u32,
}

pub(crate) struct Emitters {
    pub buffer: wgpu::Buffer,
    pub count: u32,
    /// Bounds count from this cell.
    pub anchor: IVec3,
    pub power_unit: f32,
}

/// A brick as one object shows it.
struct Placed {
    brick: GlowingBrick,
    low: DVec3,
    high: DVec3,
    power: f64,
}

impl Emitters {
    /// Only the chunks that have changed are searched again.
    pub(super) fn new(device: &wgpu::Device, packed: &PackedScene, objects: &[GlowingObject], allowed: u64) -> Self {
        let limit = MAX_BRICKS.min(allowed as usize / size_of::<[Block; 2]>());
        let mut placed: Vec<_> = objects.iter().flat_map(|object| place(object, packed)).take(limit + 1).collect();
        if placed.len() > limit {
            static WARNING: std::sync::Once = std::sync::Once::new();
            WARNING.call_once(|| {
                log::warn!(
                    "more than {limit} groups of 4 × 4 × 4 cells hold glowing voxels, so their light is noisier"
                );
            });
            placed.clear();
        }
        let anchor = placed.iter().map(|it| it.low).reduce(DVec3::min).unwrap_or_default().floor().as_ivec3();
        // Each brick's power is rounded up, and the sum still fits 32 bits.
        let power_unit = placed.iter().map(|it| it.power).sum::<f64>() / f64::from(1u32 << 31);
        let from_anchor = |point: DVec3| (point - anchor.as_dvec3()).as_vec3().max(Vec3::splat(f32::MIN_POSITIVE));
        let emitter = |it: &Placed| Emitter {
            brick: it.brick,
            low: from_anchor(it.low),
            high: from_anchor(it.high),
            power: (it.power / power_unit).ceil().max(1.0) as u32,
            node_place: NO_PARENT,
            ..Emitter::default()
        };
        let mut list: Vec<_> = placed.iter().map(emitter).collect();
        link_tree(&mut list);
        // A buffer cannot be empty.
        list.resize(list.len().max(1), Emitter::default());
        let buffer = storage_buffer(device, "emitters", bytemuck::cast_slice(&list));
        Self { buffer, count: placed.len() as u32, anchor, power_unit: power_unit as f32 }
    }

    /// The size of a view's tree: the nodes, then the leaves.
    pub fn tree_bytes(&self) -> u64 {
        u64::from(self.count.max(1)) * size_of::<[Block; 2]>() as u64
    }
}

fn place<'a>(glowing: &'a GlowingObject, packed: &'a PackedScene) -> impl Iterator<Item = Placed> + 'a {
    let mut chunks: Vec<_> = packed.grids[&glowing.piece].glowing.iter().collect();
    // The same scene then gives the same tree, whatever order it was built in.
    chunks.sort_unstable_by_key(|(position, _)| position.to_array());
    chunks.par_iter().with_min_len(256).for_each(|(_, chunk)| _ = chunk.bricks(&packed.materials));
    let sides = glowing.object.voxel_size().abs();
    let mean_face_area = (sides.x * sides.y + sides.y * sides.z + sides.z * sides.x) / 3.0;
    chunks.into_iter().flat_map(move |(position, chunk)| {
        let origin = position * Chunk::SIDE;
        chunk.bricks(&packed.materials).iter().filter_map(move |brick| {
            let (low, high) = glowing.object.span_in_scene(brick.bounds.translated(origin)?);
            let faces = bytemuck::cast(brick.faces);
            Some(Placed {
                brick: GlowingBrick { corner: origin + brick.corner, object: glowing.number, faces },
                low,
                high,
                power: f64::from(brick.power) * mean_face_area,
            })
        })
    })
}

/// Gives each brick and each node its place in a parent.
fn link_tree(emitters: &mut [Emitter]) {
    let mut builder = TreeBuilder::default();
    let bounded = |(it, index): (&Emitter, u32)| Bounded { low: it.low.into(), high: it.high.into(), index, layers: 1 };
    builder.objects.extend(emitters.iter().zip(0..).map(bounded));
    let mut nodes = vec![[Child::default(); 2]; builder.node_count()];
    builder.build(&mut nodes);
    for (child, place) in nodes.as_flattened().iter().zip(0..).filter(|(child, _)| child.layers != 0) {
        let emitter = &mut emitters[(child.index & !LEAF) as usize];
        *(if child.index & LEAF == 0 { &mut emitter.node_place } else { &mut emitter.place }) = place;
    }
}
