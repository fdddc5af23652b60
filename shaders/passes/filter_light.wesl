// One round of an à-trous filter over bounced light. It mixes texels of one plane whose difference could be noise.

import package::live::texel::{NO_KEY, REFLECTED, Texel, likeness, load_texel, pack_texel, texel_counts};
import package::noise::{brightness, could_be_noise, tap_spacing};

@group(1) @binding(0) var noisy_texels: texture_2d<u32>;
@group(1) @binding(1) var texel_output: texture_storage_2d<rgba32uint, write>;

const EDGE_VARIANCES = 3.0;

// Light whose noise is below this share of it is left as it is.
const UNSEEN_NOISE = 0.012;

// The variance of a texel's mean.
fn variance_of(texel: Texel, is_first_round: bool) -> f32 {
    return texel.deviation * texel.deviation / select(1.0, texel.frames, is_first_round);
}

@compute @workgroup_size(16, 8)
fn filter_light(@builtin(global_invocation_id) id: vec3u) {
    let counts = texel_counts();
    if any(id.xy >= counts) {
        return;
    }
    let spacing = tap_spacing();
    let is_first_round = spacing == 1;
    var center = load_texel(noisy_texels, id.z, vec2i(id.xy));
    let level = brightness(center.light);
    let variance = variance_of(center, is_first_round);
    // A short history cannot tell its own variance.
    let is_settled = center.frames >= 6.0;
    // A reflection has detail of its own, so it takes more noise to be worth blurring widely.
    let unseen_noise = UNSEEN_NOISE * select(1.0, 2.0 * f32(spacing), id.z == REFLECTED);
    if center.key != NO_KEY && (is_first_round || !is_settled || center.deviation > unseen_noise * level) {
        let keeps_edges = is_settled && (!is_first_round || id.z == REFLECTED);
        var weights = center.frames;
        var light = weights * center.light;
        var variances = weights * weights * variance;
        for (var tap = 0; tap < 9; tap++) {
            if tap == 4 {
                continue;
            }
            let place = vec2i(id.xy) + spacing * (vec2(tap % 3, tap / 3) - 1);
            let texel = load_texel(noisy_texels, id.z, place);
            let other_variance = variance_of(texel, is_first_round);
            let nearness = select(0.0, select(0.3, 0.55, (tap & 1) == 1), all(vec2u(place) < counts));
            // A longer history counts for more, which fills in what has just come into view.
            var weight = nearness * texel.frames * likeness(center.key, texel.key, center.width * f32(spacing));
            if keeps_edges {
                weight *= could_be_noise(brightness(texel.light) - level, variance + other_variance, EDGE_VARIANCES);
            }
            light += weight * texel.light;
            variances += weight * weight * other_variance;
            weights += weight;
        }
        center.light = light / weights;
        center.deviation = sqrt(variances) / weights;
    }
    textureStore(texel_output, id.xy + vec2(0u, id.z * counts.y), pack_texel(center));
}
