// A ray's walk through a sparse 64-tree, after dubiousconst282's VoxelRT.
//
// The tree lies in the cube [1, 2)³, where all floats share an exponent, so each two bits of a position's mantissa
// pick a child on one level. The ray is mirrored to run down every axis, so a box is always left by its low walls,
// which are the position with its low bits cleared.

struct Tree {
    // The root's first cell in the scene.
    corner: vec3i,
    // The lower of the two mantissa bits that pick a child of the root.
    root_shift: u32,
    // The first and last cell that can be solid, counted from `corner`.
    low: vec3i,
    high: vec3i,
}

struct Node {
    // One bit for each of the 4³ children, x fastest.
    mask_low: u32,
    mask_high: u32,
    // For each half of the mask, the index before its first child: in `nodes`, or for a leaf in `voxels`.
    before_low: u32,
    before_high: u32,
}

@group(0) @binding(0) var<uniform> tree: Tree;
@group(0) @binding(1) var<storage, read> nodes: array<vec4u>;
// A byte for each solid voxel: its place in `palette`.
@group(0) @binding(2) var<storage, read> voxels: array<u32>;
@group(0) @binding(3) var<storage, read> palette: array<u32>;

const SIDE = 4096;
const VOXEL = 1.0 / f32(SIDE);
// A voxel is this bit of the mantissa, and so is cut into `GRAINS` positions.
const LEAF_SHIFT = 11u;
const GRAINS = f32(1u << LEAF_SHIFT);

// The node that each invocation is in on each of the six levels. Neighbours' entries lie side by side.
var<workgroup> ancestors: array<u32, 6 * 64>;

struct Hit {
    found: bool,
    // In lengths of the ray's direction.
    t: f32,
    cell: vec3i,
    // When the ray passes the near walls of that cell.
    entry_times: vec3f,
    color: u32,
}

fn slot(shift: u32, lane: u32) -> u32 {
    return (shift - LEAF_SHIFT) * 32u + lane;
}

fn node_at(index: u32) -> Node {
    let words = nodes[index];
    return Node(words.x, words.y, words.z, words.w);
}

fn child_at(position: vec3f, shift: u32) -> u32 {
    let digits = (bitcast<vec3u>(position) >> vec3(shift)) & vec3(3u);
    return digits.x + digits.y * 4u + digits.z * 16u;
}

fn half_with(node: Node, child: u32) -> u32 {
    return select(node.mask_low, node.mask_high, child >= 32u);
}

// The bits of that half up to the child's own, which becomes the sign.
fn bits_up_to(node: Node, child: u32) -> i32 {
    return i32(half_with(node, child) << (~child & 31u));
}

fn index_of(node: Node, child: u32) -> u32 {
    return select(node.before_low, node.before_high, child >= 32u) + u32(countOneBits(bits_up_to(node, child)));
}

fn just_below(walls: vec3f) -> vec3f {
    return bitcast<vec3f>(bitcast<vec3u>(walls) - 1u);
}

fn mirrored_corner(cell: vec3i, mirrored: vec3<bool>) -> vec3f {
    return fma(vec3f(select(cell, SIDE - 1 - cell, mirrored)), vec3(VOXEL), vec3(1.0));
}

// `lane` is the invocation's index in its workgroup.
fn cast_ray(cell: vec3i, offset: vec3f, direction: vec3f, t_max: f32, lane: u32) -> Hit {
    let rises = direction >= vec3(0.0);
    let mirror = dot(select(vec3(0u), vec3(3u, 12u, 48u), rises), vec3(1u));
    let local_dir = -max(abs(direction), vec3(1e-20)) * VOXEL;
    let inverse = 1.0 / local_dir;
    // The origin is cut to a whole grain. Times make up for the rest.
    let exact_grains = select(offset, 1.0 - offset, rises) * GRAINS;
    let grains = min(floor(exact_grains), vec3(GRAINS - 1.0));
    let origin = mirrored_corner(cell - tree.corner, rises) + grains * (VOXEL / GRAINS);
    let t_at_origin = (grains - exact_grains) * (VOXEL / GRAINS) * inverse;

    let low = mirrored_corner(select(tree.low, tree.high, rises), rises);
    let high = mirrored_corner(select(tree.high, tree.low, rises), rises) + VOXEL;
    let entries = fma(high - origin, inverse, t_at_origin);
    let exits = fma(low - origin, inverse, t_at_origin);
    let t_end = min(min(exits.x, exits.y), min(exits.z, t_max));
    var t = max(max(entries.x, entries.y), max(entries.z, 0.0));
    var hit: Hit;
    if !(t < t_end) {
        return hit;
    }

    var position = clamp(fma(vec3(t), local_dir, origin), low, just_below(high));
    var shift = tree.root_shift;
    var node = node_at(0u);
    var child: u32;
    ancestors[slot(shift, lane)] = 0u;
    // Each turn goes down one level or across one box. An inner loop for the descent would keep neighbours waiting.
    loop {
        child = child_at(position, shift) ^ mirror;
        if bits_up_to(node, child) < 0 {
            if shift == LEAF_SHIFT {
                hit.found = true;
                break;
            }
            let index = index_of(node, child);
            node = node_at(index);
            shift -= 2u;
            ancestors[slot(shift, lane)] = index;
        } else {
            // Leave the empty child, or its whole group of 2³ if that is empty.
            let group = (half_with(node, child) >> (child & 10u)) & 0x00330033u;
            let corner = bitcast<vec3u>(position) & vec3(select(~0u, ~1u, group == 0u) << shift);
            let walls = bitcast<vec3f>(corner);
            let times = fma(walls - origin, inverse, t_at_origin);
            t = min(times.x, min(times.y, times.z));
            // The position falls on one axis and rises on none, so the walk ends with no limit on its steps.
            position = select(min(fma(vec3(t), local_dir, origin), position), just_below(walls), times == vec3(t));

            // The highest bit that changed tells which ancestor still holds the position.
            let changes = bitcast<vec3u>(position) ^ corner;
            let changed = changes.x | changes.y | changes.z;
            if !(t < t_end) || changed >= 4u << tree.root_shift {
                break;
            }
            if changed >> shift > 3u {
                shift = (firstLeadingBit(changed) - 1u) | 1u;
                node = node_at(ancestors[slot(shift, lane)]);
            }
        }
    }

    if hit.found {
        let index = index_of(node, child);
        let bits = bitcast<vec3u>(position) >> vec3(LEAF_SHIFT);
        let mirrored_cell = vec3i(bits) & vec3(SIDE - 1);
        hit.t = t;
        hit.cell = tree.corner + select(mirrored_cell, SIDE - 1 - mirrored_cell, rises);
        hit.entry_times = fma(bitcast<vec3f>((bits + 1u) << vec3(LEAF_SHIFT)) - origin, inverse, t_at_origin);
        hit.color = palette[extractBits(voxels[index >> 2u], (index & 3u) * 8u, 8u)];
    }
    return hit;
}

// WGSL refuses a constant that is infinite, so this one depends on a bit that is never set.
fn infinity() -> f32 {
    return bitcast<f32>(0x7f800000u | (tree.root_shift >> 31u));
}
