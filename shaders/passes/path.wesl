// One path-traced sample of each pixel.

import package::camera::{depth_of, unit_camera_ray};
import package::emitters::direct::Aim;
import package::feedback::check_loop_budget;
import package::frame::frame;
import package::math::is_finite;
import package::outputs::{write_geometry, write_object};
import package::shade::film::{see_background, write_sample};
import package::shade::ground::{ground_share, time_to_ground};
import package::shade::path::{
    BOUNCES, CROSSES, ESCAPES, LightPlan, Path, Vertex, arrive, bounce, camera_path, goes_on, next_hit,
};
import package::shade::sampler::{begin_sampling, sample_aside};
import package::shade::sky::{fog_color, fog_transmittance_along, has_fog};
import package::switches::{HAS_GLASS, HAS_GROUND};
import package::tiles::{SHADING_TILE_HEIGHT, STRIPS, TILE, Thread, place_of};
import package::trace::scene::{Hit, is_hit, normal_of, trace};

// What only the camera's own segments do: they write the geometry, and pass through fog.
fn look_along(path: ptr<function, Path>, pixel: vec2u, travelled: f32, hit: Hit) {
    if (*path).segments == 0u && frame.sample == 0u {
        write_geometry(pixel, depth_of(hit), select(vec3(0.0), normal_of(hit), is_hit(hit)));
        write_object(pixel, hit.object);
    }
    if is_hit(hit) && has_fog() {
        let clear = fog_transmittance_along((*path).ray, travelled, hit.t);
        (*path).light += (*path).throughput * fog_color((*path).ray.direction) * (1.0 - clear);
        (*path).throughput *= clear;
    }
}

fn sample_pixel(pixel: vec2u) -> vec4f {
    var state = camera_path(unit_camera_ray(pixel));
    let plan = LightPlan(true, sample_aside(), vec3(1.0));
    var vertex: Vertex;
    var travelled = 0.0;
    var next = CROSSES;
    // A trace of its own is quicker for the camera's ray, unless the code for glass makes that copy too long.
    if !HAS_GLASS {
        let hit = trace(state.ray, time_to_ground(state.ray));
        look_along(&state, pixel, 0.0, hit);
        travelled = hit.t;
        next = arrive(&state, hit, &vertex);
    }
    // The ground shows the background, dimmed by the share of light that the scene takes from it. That share is
    // measured against the same samples in the open, so that open ground has no noise.
    var on_ground: Path;
    var in_the_open = vec3(0.0);
    while goes_on(state, next) {
        var aim = Aim();
        if next == BOUNCES {
            let catches_shadow = HAS_GROUND && vertex.is_ground && state.sees_background;
            if catches_shadow {
                on_ground = state;
                vertex.surface.diffuse = vec3(1.0);
                state.light = vec3(0.0);
                state.throughput = vec3(1.0);
            }
            in_the_open = select(in_the_open, bounce(&state, &aim, vertex, plan), catches_shadow);
        }
        let hit = next_hit(&state, &aim);
        if HAS_GLASS && state.bounces == 0u {
            look_along(&state, pixel, travelled, hit);
            travelled += hit.t;
        }
        vertex = Vertex();
        next = arrive(&state, hit, &vertex);
    }
    if HAS_GROUND && on_ground.sees_background {
        let share = ground_share(state.light - in_the_open, travelled);
        return see_background(on_ground.throughput * share, on_ground.ray.direction) + vec4(on_ground.light, 0.0);
    }
    if next == ESCAPES && state.sees_background {
        return see_background(state.throughput, state.ray.direction) + vec4(state.light, 0.0);
    }
    return vec4(state.light, 1.0);
}

@compute @workgroup_size(TILE.x, SHADING_TILE_HEIGHT, STRIPS)
fn path(thread: Thread) {
    let pixel = place_of(thread);
    if any(pixel >= frame.size) {
        return;
    }
    begin_sampling(pixel + frame.corner, frame.sample);
    let sample = sample_pixel(pixel);
    // One NaN would stay in the mean for ever.
    write_sample(pixel, select(vec4(0.0, 0.0, 0.0, 1.0), sample, is_finite(sample)));
    check_loop_budget();
}
