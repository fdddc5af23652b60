// Fits a view's cleared tree to the glowing bricks that it has seen. Each adds its bounds and power to its ancestors.

import package::emitters::emitter::{BRICK_LEAF, GlowingBrick, NO_PARENT, sighting_slot};
import package::emitters::list::emitters;
import package::feedback::feedback;
import package::frame::frame;
import package::trace::object_tree::MAX_TREE_DEPTH;

// `light_tree` in `shaders/emitters/tree.wesl` says what the words mean.
@group(1) @binding(1) var<storage, read_write> tree_words: array<atomic<u32>>;

fn write_leaf(number: u32, brick: GlowingBrick) {
    let first = 16u * (frame.emitter_count + number);
    let corner = brick.corner;
    let header = vec4(bitcast<vec3u>(corner), brick.object);
    var words = array(header, brick.faces[0], brick.faces[1], brick.faces[2]);
    for (var word = 0u; word < 16u; word++) {
        atomicStore(&tree_words[first + word], words[word >> 2u][word & 3u]);
    }
}

@compute @workgroup_size(64)
fn fit_light_tree(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= frame.emitter_count {
        return;
    }
    let emitter = emitters[id.x];
    let slot = 2u * sighting_slot(emitter.brick.object, emitter.brick.corner);
    let is_seen = atomicLoad(&feedback.sightings[slot]) >= frame.sightings_since;
    atomicStore(&feedback.sightings[slot + 1u], u32(is_seen));
    if !is_seen {
        return;
    }
    write_leaf(id.x, emitter.brick);
    // The bits of floats that are not negative sort as the floats do.
    let low = emitter.low;
    let high = emitter.high;
    let bounds = array(~bitcast<vec3u>(low), bitcast<vec3u>(high));
    var child = id.x | BRICK_LEAF;
    var place = emitter.place;
    for (var depth = 0u; depth <= MAX_TREE_DEPTH && place != NO_PARENT; depth++) {
        for (var axis = 0u; axis < 3u; axis++) {
            atomicMax(&tree_words[8u * place + axis], bounds[0][axis]);
            atomicMax(&tree_words[8u * place + 4u + axis], bounds[1][axis]);
        }
        atomicAdd(&tree_words[8u * place + 3u], emitter.power);
        atomicStore(&tree_words[8u * place + 7u], child);
        child = place >> 1u;
        place = emitters[child].node_place;
    }
}
