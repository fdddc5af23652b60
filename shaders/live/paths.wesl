// The short paths that live light is made of.

import package::emitters::direct::Aim;
import package::frame::frame;
import package::math::{greatest, is_finite, mean};
import package::shade::path::{
    BOUNCES, LightPlan, Path, Vertex, arrive, bounce, camera_path, goes_on, most_bounces, next_hit,
};
import package::shade::sampler::sample_aside;
import package::shade::sky::sky_light;
import package::switches::HAS_GROUND;

// Once exposed, a sample has at most this much light from further bounces. The rest would only show as fireflies.
const BRIGHTEST_BOUNCES = 8.0;
// Surfaces that reflect less than this count as dark.
const DARK_ALBEDO = 0.2;
// A pass with few paths lasts as long as its longest one, so those trace only so many bounces and estimate the rest.
const SHORT_PATH_BOUNCES = 3u;

struct BouncedLight {
    // Already exposed. It lacks the direct light of the sun and the other lights.
    light: vec3f,
    // How far the first bounce's ray went.
    first_distance: f32,
}

// Russian roulette. From some bounce on half of all paths end, and on dark surfaces more, until an eighth are left.
fn survival_at(vertex: Vertex, halves: bool, before: f32) -> f32 {
    let is_dark = mean(vertex.surface.diffuse + vertex.surface.specular) < DARK_ALBEDO;
    return max(before * select(1.0, 0.5, halves) * select(1.0, 0.25, is_dark), 0.125);
}

// What the direct light at the last traced vertex is multiplied by, to stand for the bounces that would follow. A path
// that has come this far is indoors, where each passes on about the same share.
fn gain_of_untraced(path: Path, vertex: Vertex) -> vec3f {
    let share = 0.85 * vertex.surface.diffuse;
    return (1.0 - pow(max(share, vec3(1e-4)), vec3(f32(most_bounces(path) - path.bounces)))) / (1.0 - share);
}

// One sample of the light at a vertex. The paths in the lowest `eighth` go furthest, and aim at the dimmest lamps.
fn sample_bounced_light(first: Vertex, eighth: u32, first_halving: u32, is_short: bool) -> BouncedLight {
    let roulette_number = (f32(eighth) + sample_aside()) / 8.0;
    let traced_bounces = select(~0u, SHORT_PATH_BOUNCES, is_short);
    var path = camera_path(first.start);
    var vertex = first;
    var in_the_open = vec3(0.0);
    // What had been found before the second bounce.
    var first_sample: BouncedLight;
    var survival = 1.0;
    var next = BOUNCES;
    while goes_on(path, next) {
        var aim = Aim();
        if next == BOUNCES {
            let is_first = path.bounces == 0u;
            let lowered = select(survival_at(vertex, path.bounces >= first_halving, survival), 1.0, is_first);
            if roulette_number >= lowered || path.bounces == traced_bounces {
                break;
            }
            path.throughput *= survival / lowered;
            survival = lowered;
            var plan = LightPlan(!is_first, roulette_number / survival, vec3(1.0));
            if path.bounces + 1u == traced_bounces {
                plan.gain = gain_of_untraced(path, vertex);
            }
            in_the_open = select(in_the_open, bounce(&path, &aim, vertex, plan), is_first);
        }
        let hit = next_hit(&path, &aim);
        first_sample.first_distance = select(first_sample.first_distance, hit.t, first_sample.first_distance == 0.0);
        vertex = Vertex();
        next = arrive(&path, hit, &vertex);
        first_sample.light = select(first_sample.light, path.light, path.bounces == 1u);
    }

    let further = (path.light - first_sample.light) * frame.exposure;
    var light = first_sample.light * frame.exposure + further * min(BRIGHTEST_BOUNCES / max(greatest(further), 1e-9), 1.0);
    if HAS_GROUND && first.is_ground {
        // Open ground then has no noise.
        light += (sky_light(vec3(0.0, 1.0, 0.0)) - in_the_open) * frame.exposure;
    }
    return BouncedLight(select(vec3(0.0), light, is_finite(vec4(light, 0.0))), first_sample.first_distance);
}
