// Picks a point on a glowing voxel, in proportion to how much it would light a surface.

import package::emitters::emitter::{BRICK_LEAF, GlowingBrick};
import package::frame::frame;
import package::math::{BELOW_ONE, PI, hash, least};
import package::shade::sampler::sampler_state;
import package::switches::HAS_SHAPES;
import package::trace::object_tree::MAX_TREE_DEPTH;
import package::trace::tables::Block;

// Nodes, and then from block `frame.emitter_count` on the leaves. A node is two children. A child is the inverted bits
// of its low corner, its power, its high corner, and the number of its node or leaf.
@group(1) @binding(5) var<storage, read> light_tree: array<Block>;

// Of a brick's voxels, this many are compared.
const CANDIDATES = 4u;

fn power_in_tree() -> f32 {
    return f32(light_tree[0][0].w + light_tree[0][2].w) * frame.emitter_power_unit;
}

// How much a child's lamps light a surface: a guess, and the most that they could.
struct Importance {
    likely: f32,
    most: f32,
}

fn child_importance(first: vec4u, second: vec4u, position: vec3f, normal: vec3f) -> Importance {
    let low = bitcast<vec3f>(~first.xyz);
    let high = bitcast<vec3f>(second.xyz);
    let to_center = 0.5 * (low + high) - position;
    let reach = 0.5 * (high - low);
    let nearest = max(abs(to_center) - reach, vec3(0.0));
    let farthest = abs(to_center) + reach;
    let far_squared = dot(farthest, farthest);
    let near_squared = dot(nearest, nearest) + 0.002 * dot(reach, reach) + 0.1 * least(reach) * least(reach);
    let highest = dot(normal, to_center) + dot(abs(normal), reach);
    // The mean of 1 / d² over evenly spread distances is one over the product of the least and the greatest.
    let falloff = inverseSqrt(max(near_squared * far_squared, 1e-30));
    let cosine = saturate(highest * sqrt(falloff));
    let likely = select(0.0, f32(first.w) * falloff * cosine, first.w != 0u);
    return Importance(likely, select(0.0, f32(first.w) / max(dot(nearest, nearest), 1e-12), likely > 0.0));
}

struct BrickChoice {
    leaf: u32,
    // The inverse of the chance that it was chosen, or zero if no brick can light the surface.
    weight: f32,
}

// Russian roulette spares the rays to dim lamps. Where a choice could light a white surface by no more than
// some share of `dim_light`, only a `roulette_number` below that share goes on.
fn choose_brick(position: vec3f, normal: vec3f, random: f32, dim_light: f32, roulette_number: f32) -> BrickChoice {
    var pick = random;
    var chance = 1.0;
    var child = 0u;
    var survival = 1.0;
    let dim_importance = PI * dim_light / max(frame.emitter_power_unit, 1e-30);
    for (var depth = 0u; depth <= MAX_TREE_DEPTH && child < BRICK_LEAF; depth++) {
        let node = light_tree[child];
        let first = child_importance(node[0], node[1], position, normal);
        let second = child_importance(node[2], node[3], position, normal);
        survival = min(survival, (first.most + second.most) / max(dim_importance * chance, 1e-30));
        if !(survival > roulette_number) {
            return BrickChoice();
        }
        let share = select(first.likely / (first.likely + second.likely), 1.0, second.likely == 0.0);
        let takes_first = pick < share;
        let taken = select(1.0 - share, share, takes_first);
        pick = min(select(pick - share, pick, takes_first) / taken, BELOW_ONE);
        chance *= taken;
        child = select(node[3].w, node[1].w, takes_first);
        // Each step uses up some of the number's digits, so a long descent takes fresh ones.
        if (depth & 7u) == 7u {
            pick = f32(hash(bitcast<u32>(pick) ^ sampler_state) >> 8u) / 16777216.0;
        }
    }
    return BrickChoice(child & ~BRICK_LEAF, 1.0 / (chance * survival));
}

fn leaf_brick(leaf: u32) -> GlowingBrick {
    let block = light_tree[frame.emitter_count + leaf];
    return GlowingBrick(bitcast<vec3i>(block[0].xyz), block[0].w, array(block[1], block[2], block[3]));
}

// The place of the set bit that has `rank` others below it.
fn nth_bit(mask: vec2u, rank: u32) -> u32 {
    let in_first = countOneBits(mask.x);
    let word = select(mask.x, mask.y, rank >= in_first);
    let wanted = select(rank, rank - in_first, rank >= in_first);
    var place = 0u;
    for (var width = 16u; width > 0u; width >>= 1u) {
        place += select(0u, width, countOneBits(extractBits(word, 0u, place + width)) <= wanted);
    }
    return place + select(0u, 32u, rank >= in_first);
}

// For each axis, whether a voxel shows its face on the side that is `positive`.
fn shows_faces(brick: GlowingBrick, bit: u32, positive: vec3<bool>) -> vec3<bool> {
    let first_halves = select(
        vec3(brick.faces[0].x, brick.faces[0].z, brick.faces[1].x),
        vec3(brick.faces[1].z, brick.faces[2].x, brick.faces[2].z),
        positive,
    );
    let second_halves = select(
        vec3(brick.faces[0].y, brick.faces[0].w, brick.faces[1].y),
        vec3(brick.faces[1].w, brick.faces[2].y, brick.faces[2].w),
        positive,
    );
    return ((select(first_halves, second_halves, bit >= 32u) >> vec3(bit & 31u)) & vec3(1u)) != vec3(0u);
}

struct VoxelChoice {
    in_brick: vec3i,
    // For each axis, whether it shows the face that looks the viewpoint's way.
    is_shown: vec3<bool>,
    weight: f32,
}

// Compares evenly spaced voxels of the brick by the solid angle that they fill, and keeps one.
fn choose_voxel(brick: GlowingBrick, to_corner: vec3f, random: vec2f) -> VoxelChoice {
    let pairs = brick.faces[0] | brick.faces[1] | brick.faces[2];
    let voxels = pairs.xy | pairs.zw;
    let count = countOneBits(voxels.x) + countOneBits(voxels.y);
    let candidates = min(count, CANDIDATES);
    let spacing = f32(count) / f32(candidates);
    var chosen = VoxelChoice();
    var pick = random.y;
    var total = 0.0;
    for (var candidate = 0u; candidate < candidates; candidate++) {
        let bit = nth_bit(voxels, min(u32((f32(candidate) + random.x) * spacing), count - 1u));
        let in_brick = vec3i((vec3(bit) >> vec3(0u, 2u, 4u)) & vec3(3u));
        let to_center = to_corner + vec3f(in_brick) + 0.5;
        let is_shown = shows_faces(brick, bit, to_center < vec3(0.0));
        let clearance = select(vec3(0.0), max(abs(to_center) - 0.5, vec3(0.0)), is_shown);
        let squared = max(dot(to_center, to_center), 0.25);
        // A shape shows every face, and lights its own cell, where none of them has any clearance.
        let least_clearance = select(0.0, 0.5, HAS_SHAPES && all(is_shown));
        let importance = (clearance.x + clearance.y + clearance.z + least_clearance) * inverseSqrt(squared) / squared;
        total += importance;
        let chance = importance / max(total, 1e-30);
        if pick < chance {
            chosen = VoxelChoice(in_brick, is_shown, 1.0 / importance);
            pick /= chance;
        } else {
            pick = min((pick - chance) / max(1.0 - chance, 1e-30), BELOW_ONE);
        }
    }
    chosen.weight *= total * spacing;
    return chosen;
}
