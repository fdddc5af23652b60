//! A bounding volume hierarchy over objects, quick enough to rebuild every frame.

use bytemuck::{Pod, Zeroable};
use glam::{UVec3, Vec3, Vec3A};

/// Marks a child that is an object rather than a node.
const LEAF: u32 = 1 << 31;
/// Below this depth nodes are halved by count, so no path outgrows the shader's stack of 32.
const MAX_DEPTH: u32 = 32;

/// A box with what it holds: an object, or a node.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Child {
    pub low: Vec3,
    /// The object's number, or the node's.
    pub index: u32,
    pub high: Vec3,
    /// Every layer that something inside is on.
    pub layers: u32,
}

/// Builds the tree, root first. Objects are sorted along a Morton curve and split where its highest bit changes.
pub(super) fn build(objects: &[Child]) -> Vec<[Child; 2]> {
    let leaf = |object: &Child| Child { index: object.index | LEAF, ..*object };
    match objects {
        [] => return Vec::new(),
        // A child on no layer is never entered.
        [only] => return vec![[leaf(only), Child::zeroed()]],
        _ => {}
    }
    let center = |object: &Child| Vec3A::from(object.low + object.high);
    let (low, high) =
        objects.iter().map(center).fold((Vec3A::MAX, Vec3A::MIN), |(low, high), at| (low.min(at), high.max(at)));
    let to_lattice = 1023.0 / (high - low).max_element().max(f32::MIN_POSITIVE.sqrt());
    let key =
        |(index, object)| u64::from(morton(((center(object) - low) * to_lattice).as_uvec3())) << 32 | index as u64;
    let mut keys: Vec<u64> = objects.iter().enumerate().map(key).collect();
    keys.sort_unstable();

    let mut nodes = Vec::with_capacity(objects.len() - 1);
    split(&keys, 0, &mut nodes, &|key| leaf(&objects[key as u32 as usize]));
    nodes
}

fn split(keys: &[u64], depth: u32, nodes: &mut Vec<[Child; 2]>, leaf: &impl Fn(u64) -> Child) -> Child {
    let (first, last) = (keys[0], keys[keys.len() - 1]);
    if keys.len() == 1 {
        return leaf(first);
    }
    let middle = if (first ^ last) >> 32 == 0 || depth + keys.len().next_power_of_two().ilog2() >= MAX_DEPTH {
        keys.len() / 2
    } else {
        let bit = 1 << (first ^ last).ilog2();
        keys.partition_point(|key| key & bit == 0)
    };
    let index = nodes.len();
    nodes.push([Child::zeroed(); 2]);
    let [a, b] = [&keys[..middle], &keys[middle..]].map(|half| split(half, depth + 1, nodes, leaf));
    nodes[index] = [a, b];
    Child { low: a.low.min(b.low), index: index as u32, high: a.high.max(b.high), layers: a.layers | b.layers }
}

/// Interleaves three 10-bit numbers.
fn morton(point: UVec3) -> u32 {
    let spread = [(16, 0x0300_00FF), (8, 0x0300_F00F), (4, 0x030C_30C3), (2, 0x0924_9249)]
        .into_iter()
        .fold(point, |bits, (shift, mask): (u32, u32)| (bits | bits << shift) & mask);
    spread.y | spread.x << 1 | spread.z << 2
}
