// One round of an à-trous filter over path-traced light. It mixes pixels of one surface whose difference could be noise.

import package::denoise::facet::{facet_at, facet_likeness};
import package::denoise::guide::{shown_level, pack_noisy, unpack_noisy};
import package::frame::frame;
import package::noise::{could_be_noise, tap_spacing};

@group(1) @binding(1) var noisy_light: texture_2d<u32>;
@group(1) @binding(2) var noisy_output: texture_storage_2d<rgba32uint, write>;

const EDGE_VARIANCES = 2.0;

@compute @workgroup_size(16, 8)
fn filter_noise(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    let pixel = vec2i(id.xy);
    var center = unpack_noisy(textureLoad(noisy_light, pixel, 0));
    let own = facet_at(pixel);
    if own.exists && center.variance > 0.0 {
        var light = vec4(0.0);
        var variances = 0.0;
        var weights = 0.0;
        for (var tap = 0; tap < 25; tap++) {
            let steps = vec2f(vec2(tap % 5, tap / 5) - 2);
            let place = pixel + tap_spacing() * vec2i(steps);
            var weight = exp2(-0.6 * dot(steps, steps)) * facet_likeness(own, facet_at(place), f32(tap_spacing()) * length(steps));
            if weight > 1e-4 {
                let other = unpack_noisy(textureLoad(noisy_light, place, 0));
                let difference = shown_level(vec4(center.tint, 1.0) * (other.light - center.light));
                weight *= could_be_noise(difference, center.variance + other.variance, EDGE_VARIANCES);
                light += weight * other.light;
                variances += weight * weight * other.variance;
                weights += weight;
            }
        }
        center.light = light / weights;
        center.variance = variances / (weights * weights);
    }
    textureStore(noisy_output, id.xy, pack_noisy(center));
}
