// The tree of boxes that finds the objects along a ray. `src/gpu/bvh.rs` builds it.

import package::frame::frame;
import package::math::{FAR, greatest, least};
import package::switches::COUNT_STEPS;
import package::trace::ray::{NO_OBJECT, Ray, position_from};
import package::trace::tables::tables;
import package::trace::walk::{LEAST_HEADING, steps_taken};

const LEAF = 0x80000000u;
const MAX_TREE_DEPTH = 32u;

// Half of a node.
struct Child {
    center: vec3f,
    index: u32,
    reach: vec3f,
    layers: u32,
}

fn child_in(first: vec4u, second: vec4u) -> Child {
    return Child(bitcast<vec3f>(first.xyz), first.w, bitcast<vec3f>(second.xyz), second.w);
}

// A search of the tree that hands out one object at a time, nearer boxes first.
struct Search {
    origin: vec3f,
    inverse: vec3f,
    depth: u32,
}

var<private> search_stack: array<u32, MAX_TREE_DEPTH + 1u>;

fn begin_search(ray: Ray) -> Search {
    let direction = select(ray.direction, vec3(LEAST_HEADING), abs(ray.direction) < vec3(LEAST_HEADING));
    search_stack[0] = 0u;
    return Search(position_from(frame.tree_anchor, ray), 1.0 / direction, 1u);
}

// When the ray enters a child's box, or `FAR` if it does not before `t_max`.
fn time_to_child(search: Search, child: Child, t_max: f32) -> f32 {
    let middle = (child.center - search.origin) * search.inverse;
    let enter = max(greatest(fma(child.reach, -abs(search.inverse), middle)), 0.0);
    let leave = min(least(fma(child.reach, abs(search.inverse), middle)), t_max);
    // The factor covers the rounding of the times.
    return select(FAR, enter, enter <= leave * 1.000001 && (child.layers & frame.layers) != 0u);
}

fn next_object(search: ptr<function, Search>, t_max: f32) -> u32 {
    if (*search).depth == 0u {
        return NO_OBJECT;
    }
    (*search).depth -= 1u;
    var child = search_stack[(*search).depth];
    while child < LEAF {
        let node = tables[frame.tree_root + child];
        let first = time_to_child(*search, child_in(node[0], node[1]), t_max);
        let second = time_to_child(*search, child_in(node[2], node[3]), t_max);
        let nearer_first = select(vec2(node[2].w, node[0].w), vec2(node[0].w, node[2].w), first <= second);
        child = nearer_first.x;
        if max(first, second) < FAR {
            search_stack[(*search).depth] = nearer_first.y;
            (*search).depth += 1u;
        } else if min(first, second) == FAR {
            child = NO_OBJECT;
            if (*search).depth > 0u {
                (*search).depth -= 1u;
                child = search_stack[(*search).depth];
            }
        }
        if COUNT_STEPS {
            steps_taken += 1u;
        }
    }
    return select(child & ~LEAF, NO_OBJECT, child == NO_OBJECT);
}
