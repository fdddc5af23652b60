// Where the scene has just changed, and so where history is not to be trusted.

import package::frame::{Disturbance, frame};

fn distance_to(disturbance: Disturbance, position: vec3f) -> f32 {
    return length(max(abs(position - disturbance.center) - disturbance.half_size, vec3(0.0)));
}

// The least weight that a new frame should have at a position, which counts from `frame.eye_cell`.
fn blend_for_changes(position: vec3f) -> f32 {
    var blend = 0.0;
    for (var index = 0u; index < frame.disturbance_count; index++) {
        let change = frame.disturbances[index];
        blend = max(blend, change.blend * saturate(2.0 - 2.0 * distance_to(change, position) / change.reach));
    }
    return blend;
}
