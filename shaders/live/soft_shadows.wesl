// Soft shadows from one ray a pixel. Any 4 × 4 pixels aim at sixteen points that cover the sun, and where a shadow's
// edge is wide they share what they find. That needs no history, so shadows never lag.

import package::frame::frame;
import package::live::texel::NO_KEY;
import package::math::{hash, mean};
import package::shade::lights::sample_sun;
import package::switches::STEADY_PATTERN;
import package::tiles::{SHADING_TILE_AREA, SHADING_TILE_WIDTH, shading_tile};

struct SunSample {
    key: u32,
    visibility: vec3f,
    // How many pixels wide the edge of the shadow is, or zero if the ray got through.
    penumbra: f32,
}

var<workgroup> sun_samples: array<vec2u, SHADING_TILE_AREA>;

fn direction_to_sun(pixel: vec2u) -> vec3f {
    const GOLDEN = 0.618034;
    let place = (pixel + frame.corner) & vec2(3u);
    let mixed = place.x ^ place.y;
    // A Bayer matrix orders the points of a sunflower spiral.
    let rank = f32(((mixed & 1u) << 3u) | ((place.y & 1u) << 2u) | (mixed & 2u) | (place.y >> 1u));
    // A host that has no anti-aliasing would show a changing pattern as flicker.
    let turn = select(f32(frame.clock & 1023u), 0.0, STEADY_PATTERN);
    let shift = fract(0.5 + turn * vec2(0.7548777, 0.5698403));
    return sample_sun(fract(vec2(rank / 16.0, rank * GOLDEN) + shift));
}

// Every thread of the workgroup must call this.
fn soften_shadow(in_tile: vec2u, own: SunSample) -> vec3f {
    // Six bits for each number leave room to add sixteen of them in place.
    let visibility = vec3u(own.visibility * 63.0 + 0.5);
    let tag = hash(own.key) & 0xffff0000u;
    let own_words = vec2(visibility.r | (visibility.g << 10u) | (visibility.b << 20u), tag | (1u << 10u) | u32(min(2.0 * own.penumbra, 63.0)));
    sun_samples[in_tile.y * SHADING_TILE_WIDTH + in_tile.x] = own_words;
    workgroupBarrier();
    if own.key == NO_KEY {
        return own.visibility;
    }
    let last_corner = vec2i(shading_tile()) - 4;
    let corner = vec2u(clamp(vec2i(in_tile) - 2 + i32(frame.clock & u32(!STEADY_PATTERN)), vec2(0), last_corner));
    let first = corner.y * SHADING_TILE_WIDTH + corner.x;
    var sum = vec2(0u);
    for (var tap = 0u; tap < 16u; tap++) {
        let words = sun_samples[first + (tap >> 2u) * SHADING_TILE_WIDTH + (tap & 3u)];
        sum += select(vec2(0u), words, (words.y ^ tag) < 0x10000u);
    }
    let count = f32(extractBits(sum.y, 10u, 5u));
    let shared_visibility = vec3f((vec3(sum.x) >> vec3(0u, 10u, 20u)) & vec3(1023u)) / (63.0 * count);
    let penumbra = 0.5 * f32(sum.y & 1023u) / max(count * (1.0 - mean(shared_visibility)), 0.5);
    return mix(own.visibility, shared_visibility, smoothstep(2.0, 7.0, penumbra));
}
