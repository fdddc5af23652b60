// A brick that holds glowing voxels, and the tree that finds those that matter. `src/gpu/emitters` lists the bricks.
//
// Each view has a tree of its own, fitted to the bricks that have been seen to light something in it. So lamps behind
// a wall cost a room nothing. A brick that is not in the tree is left to bounced rays, which see it if it matters.

import package::math::hash;

// The first block of a brick's entry, which is also a leaf of the tree.
struct GlowingBrick {
    // Its lowest cell, among the grid's own.
    corner: vec3i,
    object: u32,
    // For each face of a cell, in the order of `face_index`, a 64-bit mask of the voxels that show it. X runs fastest.
    faces: array<vec4u, 3>,
}

// Marks a child that is a brick, and the root's place in a parent.
const BRICK_LEAF = 0x80000000u;
const NO_PARENT = 0xffffffffu;

// Bricks are told apart by a hash. Two that share one are only aimed at together.
const SIGHTING_SLOTS = 0x40000u;

fn sighting_slot(object: u32, own_cell: vec3i) -> u32 {
    let brick = vec3u(own_cell >> vec3(2u));
    return hash(brick.x + hash(brick.y + hash(brick.z + hash(object)))) % SIGHTING_SLOTS;
}
