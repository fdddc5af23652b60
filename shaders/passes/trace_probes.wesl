// Traces some paths from each side of a probe, and adds them to what it has. A workgroup takes one probe.

import package::frame::frame;
import package::live::paths::sample_bounced_light;
import package::live::probes::{
    BURIED, OPEN, facing_of_side, orders, probe_index, probes, side_of_probe, state_of_probe,
};
import package::math::{LARGEST_HALF, greatest, hash};
import package::shade::path::Vertex;
import package::shade::sampler::begin_sampling;
import package::shade::surface::matte_surface;
import package::trace::ray::{Ray, moved_to};
import package::trace::scene::transmittance_along;

const PATHS = 16u;

var<workgroup> samples: array<array<vec3f, PATHS>, 6>;

@compute @workgroup_size(PATHS, 6)
fn trace_probes(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    let task = orders.tasks[group.x];
    let place = task.place;
    let first_place = orders.first_place;
    let normal = facing_of_side(thread.y);
    var start: Ray;
    start.cell = frame.eye_cell;
    start.direction = normal;
    start = moved_to(start, orders.first_position + vec3f(place - first_place) * orders.spacing);

    let is_buried = greatest(transmittance_along(start, 1e-3 * orders.spacing)) == 0.0;
    var light = vec3(0.0);
    if !is_buried {
        let index = probe_index(place);
        begin_sampling(vec2(index, thread.y), orders.clock * PATHS + thread.x);
        let eighth = (thread.x + hash(index + orders.clock)) % 8u;
        let vertex = Vertex(matte_surface(normal, normal, vec3(1.0)), start, false);
        light = sample_bounced_light(vertex, eighth, frame.first_halving, true).light;
    }
    samples[thread.y][thread.x] = light;
    let blend = select(1.0, task.blend, state_of_probe(place) == OPEN);
    workgroupBarrier();
    storageBarrier();

    if thread.x == 0u {
        var sum = vec3(0.0);
        for (var sample = 0u; sample < PATHS; sample++) {
            sum += samples[thread.y][sample];
        }
        let mean = min(mix(side_of_probe(place, thread.y), sum / f32(PATHS), blend), vec3(LARGEST_HALF));
        let index = probe_index(place);
        probes[index].sides[thread.y] = vec2(pack2x16float(mean.rg), pack2x16float(vec2(mean.b, 0.0)));
        if thread.y == 0u {
            probes[index].place = place;
            probes[index].state = select(OPEN, BURIED, is_buried);
        }
    }
}
