// The short paths that live light is made of.

import package::frame::{frame, is_low_quality};
import package::math::{greatest, is_finite};
import package::shade::path::{Path, PathPlan, Vertex, follow_path};
import package::shade::sky::sky_light;
import package::switches::HAS_GROUND;

// Once exposed, a sample has at most this much light from further bounces. The rest would only show as fireflies.
const BRIGHTEST_BOUNCES = 8.0;
// Lamps that would add less than this are not worth a ray.
const DIMMEST_LAMPS = 4e-4;

// One sample of the light at a vertex, already exposed. It lacks the direct light of the sun and the other lights.
fn sample_bounced_light(path: ptr<function, Path>, vertex: Vertex, roulette: f32) -> vec3f {
    // With few texels the pass lasts as long as its longest path, so low quality cuts those short.
    let traced_bounces = select(~0u, 3u, is_low_quality());
    let plan = PathPlan(false, frame.first_halving, roulette, DIMMEST_LAMPS / frame.exposure, traced_bounces);
    let in_the_open = follow_path(path, vertex, plan);
    let further = ((*path).light - (*path).first_light) * frame.exposure;
    var light = (*path).first_light * frame.exposure + further * min(BRIGHTEST_BOUNCES / max(greatest(further), 1e-9), 1.0);
    if HAS_GROUND && vertex.is_ground {
        // Open ground then has no noise.
        light += (sky_light(vec3(0.0, 1.0, 0.0)) - in_the_open) * frame.exposure;
    }
    return select(vec3(0.0), light, is_finite(vec4(light, 0.0)));
}
