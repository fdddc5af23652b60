// Brings filtered bounced light up to the picture's resolution.

import package::frame::frame;
import package::live::texel::{NO_KEY, likeness, load_texel};

@group(1) @binding(5) var light_texels: texture_2d<u32>;

// The light on a surface in a pixel, and a weight that is zero if no texel nearby has any.
fn gather_light(pixel: vec2u, half: u32, key: u32, pixel_cells: f32) -> vec4f {
    let position = (vec2f(pixel) + 0.5) / f32(frame.texel_side) - 0.5;
    let first = vec2i(floor(position));
    let span = pixel_cells * f32(frame.texel_side);
    var sum = vec4(0.0);
    for (var corner = 0; corner < 4; corner++) {
        let place = first + vec2(corner & 1, corner >> 1u);
        let texel = load_texel(light_texels, half, place);
        let nearness = 1.0 - abs(vec2f(place) - position);
        // A texel that has only just seen this face knows less about it.
        let trust = min(texel.frames, 8.0) / 8.0;
        sum += vec4(texel.light, 1.0) * (nearness.x * nearness.y * trust * likeness(key, texel.key, span));
    }
    // A face that is thinner than a texel makes do with the most similar one nearby.
    if sum.w < 0.02 {
        for (var tap = 0; tap < 16; tap++) {
            let place = first + vec2(tap & 3, tap >> 2u) - 1;
            let texel = load_texel(light_texels, half, place);
            let away = vec2f(place) - position;
            let similar = likeness(key, texel.key, span) + 0.03 * likeness(key, texel.key, 4.0 * span + 2.0);
            let weight = (similar + select(1e-5, 0.0, texel.key == NO_KEY)) * 0.1 / (1.0 + dot(away, away));
            sum += vec4(texel.light, 1.0) * weight;
        }
    }
    return vec4(sum.rgb / (max(sum.w, 1e-20) * frame.exposure), sum.w);
}
