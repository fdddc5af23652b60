// Writes probes into the host's texture of ambient cubes.

import package::frame::frame;
import package::live::probes::{
    BURIED, LATTICE, OPEN, UNTRACED, facing_of_side, orders, side_of_probe, state_of_probe,
};
import package::math::{FAR, least, mean};
import package::shade::sky::sky_light;

@group(1) @binding(1) var cubes_output: texture_storage_3d<rgba16float, write>;

// Over this many probes at the lattice's rim, the light fades into that of the open sky.
const RIM = 6.0;

// A buried probe stands for its darkest open neighbour, so that no light leaks through a wall.
fn stand_in_for(place: vec3i) -> vec3i {
    var darkest = place;
    var least_light = FAR;
    for (var around = 0; around < 27; around++) {
        let other = place + vec3(around % 3, around / 3 % 3, around / 9) - 1;
        if state_of_probe(other) == OPEN {
            let light = mean(side_of_probe(other, 2u) + side_of_probe(other, 3u));
            darkest = select(darkest, other, light < least_light);
            least_light = min(light, least_light);
        }
    }
    return darkest;
}

@compute @workgroup_size(8, 8)
fn show_probes(@builtin(global_invocation_id) id: vec3u) {
    if any(id >= orders.shown_size) {
        return;
    }
    let texel = orders.shown_corner + id;
    let first_place = orders.first_place;
    var place = first_place + vec3i(texel);
    let state = state_of_probe(place);
    if state == BURIED {
        place = stand_in_for(place);
    }
    let share = select(saturate(least(vec3f(min(texel, LATTICE - 1u - texel))) / RIM), 0.0, state == UNTRACED);
    for (var side = 0u; side < 6u; side++) {
        let light = mix(sky_light(facing_of_side(side)) * frame.exposure, side_of_probe(place, side), share);
        let slab = vec3(0u, side & 1u, side >> 1u);
        textureStore(cubes_output, texel + slab * LATTICE, vec4(light - orders.ambient, 1.0));
    }
}
