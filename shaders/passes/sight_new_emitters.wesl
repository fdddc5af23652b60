// Counts the glowing bricks in a part of the scene that has just changed as seen, so that a new lamp need not wait
// until a bounced ray finds it.

import package::emitters::emitter::sighting_slot;
import package::emitters::list::emitters;
import package::feedback::feedback;
import package::frame::frame;
import package::live::disturbances::distance_to;

@compute @workgroup_size(64)
fn sight_new_emitters(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= frame.emitter_count {
        return;
    }
    let emitter = emitters[id.x];
    let anchor = frame.emitter_anchor;
    let eye = frame.eye_cell;
    let center = vec3f(anchor - eye) + 0.5 * (emitter.low + emitter.high);
    for (var index = 0u; index < frame.disturbance_count; index++) {
        if distance_to(frame.disturbances[index], center) == 0.0 {
            atomicStore(&feedback.sightings[2u * sighting_slot(emitter.brick.object, emitter.brick.corner)], frame.clock);
        }
    }
}
