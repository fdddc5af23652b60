// One path-traced sample of each pixel.

import package::camera::{TILE, depth_of, unit_camera_ray};
import package::feedback::check_loop_budget;
import package::frame::frame;
import package::math::is_finite;
import package::outputs::{write_geometry, write_object};
import package::shade::film::{see_background, write_sample};
import package::shade::ground::{ground_share, time_to_ground};
import package::shade::path::{BOUNCES, CROSSES, ESCAPES, FULL_PATH, Path, Vertex, arrive, camera_path, follow_path};
import package::shade::sampler::begin_sampling;
import package::shade::sky::{fog_color, fog_transmittance_along, has_fog};
import package::switches::HAS_GROUND;
import package::trace::scene::{is_hit, normal_of, trace};

fn add_fog(path: ptr<function, Path>, travelled: f32, length: f32) {
    let clear = fog_transmittance_along((*path).ray, travelled, length);
    (*path).light += (*path).throughput * fog_color((*path).ray.direction) * (1.0 - clear);
    (*path).throughput *= clear;
}

fn sample_pixel(pixel: vec2u) -> vec4f {
    var state = camera_path(unit_camera_ray(pixel));
    var vertex: Vertex;
    var travelled = 0.0;
    var next = CROSSES;
    while next == CROSSES {
        let hit = trace(state.ray, time_to_ground(state.ray));
        if state.segments == 0u && frame.sample == 0u {
            write_geometry(pixel, depth_of(hit), select(vec3(0.0), normal_of(hit), is_hit(hit)));
            write_object(pixel, hit.object);
        }
        if is_hit(hit) && has_fog() {
            add_fog(&state, travelled, hit.t);
        }
        travelled += hit.t;
        next = arrive(&state, hit, &vertex);
    }
    if next == ESCAPES && state.sees_background {
        return see_background(state.throughput, state.ray.direction) + vec4(state.light, 0.0);
    }
    if next != BOUNCES {
        return vec4(state.light, 1.0);
    }

    // The ground shows the background, dimmed by the share of light that the scene takes from it. That share is
    // measured against the same samples in the open, so that open ground has no noise.
    let catches_shadow = HAS_GROUND && vertex.is_ground && state.sees_background;
    let arrival = state;
    if catches_shadow {
        vertex.surface.diffuse = vec3(1.0);
        state.light = vec3(0.0);
        state.throughput = vec3(1.0);
    }
    let in_the_open = follow_path(&state, vertex, FULL_PATH);
    if catches_shadow {
        let share = ground_share(state.light - in_the_open, travelled);
        return see_background(arrival.throughput * share, arrival.ray.direction) + vec4(arrival.light, 0.0);
    }
    return vec4(state.light, 1.0);
}

@compute @workgroup_size(TILE.x, TILE.y)
fn path(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    begin_sampling(id.xy + frame.corner, frame.sample);
    let sample = sample_pixel(id.xy);
    // One NaN would stay in the mean for ever.
    write_sample(id.xy, select(vec4(0.0, 0.0, 0.0, 1.0), sample, is_finite(sample)));
    check_loop_budget();
}
