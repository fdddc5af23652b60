// Rays in the scene's own space.

import package::math::BELOW_ONE;

// Stands for the largest grid whose cells are the scene's own. It is described in `frame`, and is not in the tree.
const MAIN_OBJECT = 0u;
const NO_OBJECT = 0xffffffffu;

// The origin is a whole cell and an offset, so it is as exact far out as near the middle.
struct Ray {
    cell: vec3i,
    offset: vec3f,
    direction: vec3f,
    // The pixel's width at the origin, and what it gains for each unit of `t`.
    footprint: vec2f,
    // A ray that leaves an object keeps its exact origin there, so it cannot hit the face that it starts on.
    object: u32,
    object_cell: vec3i,
    object_offset: vec3f,
}

// The ray's origin as seen from the corner of a cell.
//
// Here and elsewhere a vector member is bound to a name before signed arithmetic or a bit cast. Otherwise naga
// writes a cast of a packed vector, which Metal refuses.
fn position_from(anchor: vec3i, ray: Ray) -> vec3f {
    let cell = ray.cell;
    return vec3f(cell - anchor) + ray.offset;
}

// The ray with its origin moved to `position`, which counts from its cell.
fn moved_to(ray: Ray, position: vec3f) -> Ray {
    var moved = ray;
    moved.cell += vec3i(floor(position));
    moved.offset = min(fract(position), vec3(BELOW_ONE));
    moved.object = NO_OBJECT;
    return moved;
}

// The ray turned toward a light. The pixel's patch of shadow is no larger further along.
fn toward_light(start: Ray, direction: vec3f) -> Ray {
    var ray = start;
    ray.direction = direction;
    ray.footprint.y = 0.0;
    return ray;
}
