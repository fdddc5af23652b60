// Traces a path for each texel of bounced light, and adds it to the texel's history.

import package::camera::unit_camera_ray;
import package::feedback::{MAX_SURFACES, check_loop_budget};
import package::frame::{frame, is_low_quality};
import package::live::disturbances::blend_for_changes;
import package::live::history::with_history;
import package::live::paths::sample_bounced_light;
import package::live::sight::{
    Encounter, Sight, begin_sight, corner_shade, encounter, go_on, key_of, pixel_width, start_on, travel,
};
import package::live::texel::{DIFFUSE, NO_KEY, REFLECTED, Texel, pack_texel, texel_counts};
import package::math::{FAR, greatest};
import package::reprojection::{earlier_position, project_earlier};
import package::shade::ground::time_to_ground;
import package::shade::path::Vertex;
import package::shade::sampler::begin_sampling;
import package::shade::scatter::specular_chance;
import package::shade::surface::{Surface, matte_surface};
import package::switches::{HAS_GLOSS, HAS_GROUND};
import package::tiles::{SHADING_TILE_HEIGHT, STRIPS, TILE, Thread, place_of};
import package::trace::objects::object_number;
import package::trace::ray::{NO_OBJECT, Ray, position_from};
import package::trace::scene::{is_hit, trace};

@group(1) @binding(1) var texel_output: texture_storage_2d<rgba32uint, write>;

// The surface that a texel belongs to.
struct Anchor {
    key: u32,
    width: f32,
    vertex: Vertex,
    sight: Sight,
    object: u32,
    corner_shade: f32,
}

// The surface in white, with the lobes that this half of the texture stands for.
fn colourless(found: Encounter, half: u32) -> Surface {
    var surface = matte_surface(found.surface.normal, found.surface.view, vec3(1.0));
    if half == REFLECTED {
        surface.specular = found.surface.specular / max(found.reflected_share, vec3(1e-9));
        surface.diffuse = select(1.0 - surface.specular, vec3(0.0), found.is_opaque);
        surface.alpha = found.surface.alpha;
    }
    return surface;
}

fn find_anchor(camera: Ray, half: u32) -> Anchor {
    var sight = begin_sight(camera);
    for (var crossed = 0u; crossed < select(1u, MAX_SURFACES, HAS_GLOSS); crossed++) {
        let hit = trace(sight.ray, time_to_ground(sight.ray));
        if !is_hit(hit) && hit.t >= FAR {
            break;
        }
        travel(&sight, hit);
        let found = encounter(sight, hit);
        if select(found.is_opaque, greatest(found.reflected_share) > 0.0, half == REFLECTED) {
            let vertex = Vertex(colourless(found, half), start_on(sight, hit), HAS_GROUND && !is_hit(hit));
            let width = pixel_width(sight, hit) * f32(frame.texel_side);
            let shade = select(1.0, corner_shade(sight, hit, found.surface), half == DIFFUSE);
            return Anchor(key_of(sight, hit, half), width, vertex, sight, hit.object, shade);
        }
        if greatest(found.onward_share) <= 0.0 {
            break;
        }
        go_on(&sight, hit, found);
    }
    return Anchor();
}

// The low bits of x and y in turn.
fn morton_in_block(place: vec2u) -> u32 {
    let spread = (place & vec2(1u)) | ((place & vec2(2u)) << vec2(1u)) | ((place & vec2(4u)) << vec2(2u));
    return spread.x | (spread.y << 1u);
}

// Each pixel of a texel takes its turn, in an order that keeps those of following frames apart.
fn pixel_in_texel() -> vec2u {
    let turn = frame.clock;
    let coarse = vec2(turn & 1u, (turn ^ (turn >> 1u)) & 1u);
    let fine = vec2((turn >> 2u) & 1u, ((turn >> 2u) ^ (turn >> 3u)) & 1u);
    return (coarse * 2u + fine) * frame.texel_side / 4u;
}

// Where the surface's light was in the last frame's picture, in pixels.
fn earlier_pixel(anchor: Anchor, camera: Ray, reflected_distance: f32) -> vec2f {
    let distance = anchor.sight.apparent_distance + reflected_distance;
    var position = position_from(frame.eye_cell, camera) + camera.direction * distance;
    if anchor.sight.mirrors == 0u && anchor.object != NO_OBJECT {
        position = earlier_position(object_number(anchor.object), position);
    }
    return project_earlier(vec4(position, 1.0)) - vec2f(frame.corner);
}

// How far behind a surface its light seems to be. A sharp reflection moves like what it shows.
fn depth_of_reflection(anchor: Anchor, distance_to_reflected: f32) -> f32 {
    let surface = anchor.vertex.surface;
    let sharpness = specular_chance(surface) * saturate(1.0 - 5.0 * surface.alpha);
    return sharpness * min(distance_to_reflected, 8.0 * anchor.sight.travelled);
}

// The four texels of a 2 × 2 take turns at the longest path. A workgroup has only those of one rank, so that no thread
// waits for another, and the workgroups with the longest paths start first.
@compute @workgroup_size(TILE.x, SHADING_TILE_HEIGHT, STRIPS)
fn bounced_light(thread: Thread) {
    let group = thread.group;
    let half = select(DIFFUSE, group.z & 1u, HAS_GLOSS);
    let rank = select(group.z, group.z >> 1u, HAS_GLOSS);
    let turn = rank ^ (reverseBits(frame.clock) >> 30u);
    let place = 2u * place_of(thread) + vec2(turn & 1u, (turn ^ (turn >> 1u)) & 1u);
    let counts = texel_counts();
    if any(place >= counts) {
        return;
    }
    let pixel = min(place * frame.texel_side + pixel_in_texel(), frame.size - 1u);
    let camera = unit_camera_ray(pixel);
    let anchor = find_anchor(camera, half);
    var texel = Texel(anchor.key, vec3(0.0), 0.0, 1.0, anchor.width);
    if anchor.key != NO_KEY {
        // Neighbours take following samples of one sequence, so that the filter's mean of them is well stratified.
        let in_picture = place + frame.corner / frame.texel_side;
        begin_sampling(in_picture >> vec2(3u), (frame.clock << 6u) | morton_in_block(in_picture));
        let eighth = 2u * rank + (((frame.clock >> 2u) ^ group.x ^ group.y) & 1u);
        // Later bounces show less from far away, under water and in reflections.
        let is_faint = anchor.width > 0.5 || anchor.sight.has_reflector || half == REFLECTED;
        let first_halving = select(frame.first_halving, 1u, is_faint);
        let sample = sample_bounced_light(anchor.vertex, eighth, first_halving, is_low_quality());
        texel.light = sample.light / anchor.corner_shade;
        if frame.has_earlier_frame != 0u {
            let behind = select(0.0, depth_of_reflection(anchor, sample.first_distance), half == REFLECTED);
            let moved = vec2f(pixel) + frame.jitter - earlier_pixel(anchor, camera, behind);
            let least_blend = blend_for_changes(position_from(frame.eye_cell, anchor.vertex.start));
            texel = with_history(texel, half, vec2f(place) + 0.5 - moved / f32(frame.texel_side), least_blend);
        }
    }
    textureStore(texel_output, place + vec2(0u, half * counts.y), pack_texel(texel));
    check_loop_budget();
}
