//! A bounding volume hierarchy over objects, quick enough to fit to them every frame.

use std::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};
use glam::{UVec3, Vec3, Vec3A, Vec3Swizzles};

/// Marks a child that is an object rather than a node.
pub(super) const LEAF: u32 = 1 << 31;
/// Near this depth nodes are halved by count, so no path outgrows the shader's stack.
pub(super) const MAX_DEPTH: u32 = 32;
/// The bits of a Morton code on each axis.
const AXIS_BITS: u32 = 10;
/// A tree of more objects than this keeps its shape for some frames, unless its boxes have grown by this factor.
const ALWAYS_SORTED: usize = 1024;
const MOST_FITS: u32 = 32;
const MOST_GROWTH: f32 = 1.1;

/// A box with what it holds: an object, or a node.
#[derive(Clone, Copy, Default)]
pub(super) struct Bounded {
    pub low: Vec3A,
    pub high: Vec3A,
    /// The object's number, or the node's.
    pub index: u32,
    /// Every layer that something inside is on.
    pub layers: u32,
}

/// Half of a node in `shaders/trace/object_tree.wesl`.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable, encase::ShaderType)]
#[repr(C)]
pub(super) struct Child {
    center: Vec3,
    pub index: u32,
    reach: Vec3,
    pub layers: u32,
}

impl From<Bounded> for Child {
    fn from(Bounded { low, high, index, layers }: Bounded) -> Self {
        // Room for the rounding of the box, and of a ray's origin nearby.
        let margin = low.abs().max(high.abs()) * 1e-6;
        Self { center: low.midpoint(high).into(), index, reach: ((high - low) * 0.500_001 + margin).into(), layers }
    }
}

/// Sorts objects along a Morton curve, and splits them where its highest bit changes. It keeps its buffers.
#[derive(Default)]
pub(super) struct TreeBuilder {
    pub objects: Vec<Bounded>,
    /// A Morton code above an index into `objects`.
    keys: Vec<u64>,
    spare: Vec<u64>,
    /// Each node's children, as indices into `boxes` or, with [`LEAF`], into `objects`. They follow their parent.
    children: Vec<[u32; 2]>,
    boxes: Vec<Bounded>,
    /// The surface of all nodes when the objects were sorted, and how often the tree has been fitted since.
    sorted_area: f32,
    fits: u32,
}

impl TreeBuilder {
    pub fn node_count(&self) -> usize {
        self.objects.len() - usize::from(self.objects.len() > 1)
    }

    /// Fills [`node_count`](Self::node_count) nodes, root first.
    pub fn build(&mut self, nodes: &mut [[Child; 2]]) {
        match self.objects[..] {
            [] => {}
            // A child on no layer is never entered.
            [only] => nodes[0] = [Bounded { index: only.index | LEAF, ..only }.into(), Child::zeroed()],
            _ => {
                // Any shape is right for the same number of objects. One that suits them less only slows rays.
                let keeps_shape =
                    self.children.len() == nodes.len() && nodes.len() >= ALWAYS_SORTED && self.fits < MOST_FITS;
                if !(keeps_shape && self.fit(nodes) <= MOST_GROWTH * self.sorted_area) {
                    self.sort();
                    self.children.resize(nodes.len(), [0; 2]);
                    split(&self.keys, 0, &mut self.children, 0);
                    self.sorted_area = self.fit(nodes);
                    self.fits = 0;
                }
                self.fits += 1;
            }
        }
    }

    /// Writes the nodes from the leaves up, and returns half their surface.
    fn fit(&mut self, nodes: &mut [[Child; 2]]) -> f32 {
        self.boxes.resize(nodes.len(), Bounded::default());
        let mut areas = Vec3A::ZERO;
        for (index, (node, children)) in nodes.iter_mut().zip(&self.children).enumerate().rev() {
            let [a, b] = children.map(|child| {
                let list = select_unpredictable(child >= LEAF, &self.objects[..], &self.boxes[..]);
                let bounded = list[(child & !LEAF) as usize];
                Bounded { index: bounded.index | child & LEAF, ..bounded }
            });
            *node = [a.into(), b.into()];
            let (low, high) = (a.low.min(b.low), a.high.max(b.high));
            self.boxes[index] = Bounded { low, high, index: index as u32, layers: a.layers | b.layers };
            areas += (high - low) * (high - low).yzx();
        }
        areas.element_sum()
    }

    fn sort(&mut self) {
        let centers = self.objects.iter().map(|object| object.low + object.high);
        let (low, high) = centers.clone().fold((Vec3A::MAX, Vec3A::MIN), |(low, high), at| (low.min(at), high.max(at)));
        let to_lattice = ((1 << AXIS_BITS) - 1) as f32 / (high - low).max_element().max(1e-20);
        self.keys.clear();
        self.keys.extend(
            centers
                .zip(0..)
                .map(|(center, index)| u64::from(morton(((center - low) * to_lattice).as_uvec3())) << 32 | index),
        );

        self.spare.resize(self.keys.len(), 0);
        for pass in 0..3 {
            let digit = |key: u64| (key >> (32 + pass * AXIS_BITS)) as usize % (1 << AXIS_BITS);
            let mut starts = [0u32; 1 << AXIS_BITS];
            self.keys.iter().for_each(|&key| starts[digit(key)] += 1);
            starts.iter_mut().fold(0, |total, start| total + std::mem::replace(start, total));
            for &key in &self.keys {
                self.spare[starts[digit(key)] as usize] = key;
                starts[digit(key)] += 1;
            }
            std::mem::swap(&mut self.keys, &mut self.spare);
        }
    }
}

/// Returns the subtree's root. That of n objects takes the n − 1 nodes from `index` on.
fn split(keys: &[u64], depth: u32, children: &mut [[u32; 2]], index: usize) -> u32 {
    if let [only] = *keys {
        return only as u32 | LEAF;
    }
    let differing = keys[0] ^ keys[keys.len() - 1];
    let middle = if differing >> 32 == 0 || depth + keys.len().next_power_of_two().ilog2() >= MAX_DEPTH {
        keys.len() / 2
    } else {
        keys.partition_point(|key| key >> differing.ilog2() & 1 == 0)
    };
    let (first, second) = keys.split_at(middle);
    children[index] =
        [split(first, depth + 1, children, index + 1), split(second, depth + 1, children, index + middle)];
    index as u32
}

/// Interleaves three 10-bit numbers.
fn morton(point: UVec3) -> u32 {
    let spread = [(16, 0x0300_00FF), (8, 0x0300_F00F), (4, 0x030C_30C3), (2, 0x0924_9249)]
        .into_iter()
        .fold(point, |bits, (shift, mask): (u32, u32)| (bits | bits << shift) & mask);
    spread.y | spread.x << 1 | spread.z << 2
}
