// Takes what is exact out of a path-traced picture, and estimates the noise of the light that is left.

import package::denoise::facet::{facet_at, facet_likeness, geometries};
import package::denoise::guide::{Noisy, divisor_of, shown_level, pack_noisy, unpack_colors, unpack_geometry};
import package::frame::frame;
import package::noise::brightness;

@group(1) @binding(1) var guide_colors: texture_2d<u32>;
@group(1) @binding(2) var mean_color: texture_2d<f32>;
@group(1) @binding(3) var noisy_output: texture_storage_2d<rgba32uint, write>;

fn noisy_at(pixel: vec2i) -> Noisy {
    let colors = unpack_colors(textureLoad(guide_colors, pixel, 0));
    let light = textureLoad(mean_color, pixel, 0) - colors.exact;
    let level = shown_level(light);
    let moment = unpack_geometry(textureLoad(geometries, pixel, 0)).moment;
    // One sample cannot tell its variance, which is then taken to be as large as itself.
    let variance = select(max(moment - level * level, 0.0) / max(f32(frame.sample), 1.0), moment, frame.sample == 0u);
    let albedo = brightness(divisor_of(colors).rgb);
    return Noisy(light / divisor_of(colors), variance / (albedo * albedo), divisor_of(colors).rgb / albedo);
}

@compute @workgroup_size(16, 8)
fn isolate_noise(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    let pixel = vec2i(id.xy);
    var noisy = noisy_at(pixel);
    let own = facet_at(pixel);
    if own.exists {
        // A pixel whose few samples all missed a lamp would seem sure of its darkness.
        var pooled = vec2(0.0);
        for (var tap = 0; tap < 25; tap++) {
            let offset = vec2(tap % 5, tap / 5) - 2;
            let weight = facet_likeness(own, facet_at(pixel + offset), length(vec2f(offset)));
            if weight > 0.01 {
                pooled += weight * vec2(noisy_at(pixel + offset).variance, 1.0);
            }
        }
        noisy.variance = 0.5 * (noisy.variance + pooled.x / pooled.y);
    }
    textureStore(noisy_output, id.xy, pack_noisy(noisy));
}
