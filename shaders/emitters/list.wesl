// Every glowing brick of the scene, with its place in the tree.

import package::emitters::emitter::GlowingBrick;

struct Emitter {
    brick: GlowingBrick,
    // From `frame.emitter_anchor`, and never negative.
    low: vec3f,
    // In units of `frame.emitter_power_unit`. Sums of whole numbers do not depend on the order of the threads.
    power: u32,
    high: vec3f,
    // A place in the tree is twice a node's number, plus which child it is. This is the brick's place.
    place: u32,
    // Emitter n also has the place of node n.
    node_place: u32,
    padding_x: u32,
    padding_y: u32,
    padding_z: u32,
}

@group(1) @binding(0) var<storage, read> emitters: array<Emitter>;
