// Anti-aliasing for a frame that has only one sample: blurs each edge along itself, after Lottes's FXAA.
// It maps the tones as well, which saves a pass over the picture.

import package::frame::frame;
import package::tone_mapping::develop;

@group(1) @binding(0) var linear_color: texture_2d<f32>;
@group(1) @binding(1) var bilinear: sampler;
@group(1) @binding(2) var color_output: texture_storage_2d<rgba8unorm, write>;

fn color_at(position: vec2f) -> vec4f {
    return textureSampleLevel(linear_color, bilinear, position / vec2f(frame.size), 0.0);
}

// Roughly as bright as it will be shown.
fn luma(color: vec4f) -> f32 {
    return sqrt(saturate(dot(color.rgb + (1.0 - color.a) * frame.background_color, vec3(0.3, 0.55, 0.15))));
}

fn blur(center: vec2f, reach: vec2f) -> vec4f {
    return 0.5 * (color_at(center - reach) + color_at(center + reach));
}

@compute @workgroup_size(16, 8)
fn smooth_edges(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    let center = vec2f(id.xy) + 0.5;
    var color = textureLoad(linear_color, id.xy, 0);
    let corners = vec4(
        luma(color_at(center + vec2(-0.5, -0.5))),
        luma(color_at(center + vec2(0.5, -0.5))),
        luma(color_at(center + vec2(-0.5, 0.5))),
        luma(color_at(center + vec2(0.5, 0.5))),
    );
    let darkest = min(luma(color), min(min(corners.x, corners.y), min(corners.z, corners.w)));
    let brightest = max(luma(color), max(max(corners.x, corners.y), max(corners.z, corners.w)));
    if brightest - darkest > max(0.03, 0.08 * brightest) {
        let slope = vec2(dot(corners, vec4(-1.0, 1.0, -1.0, 1.0)), dot(corners, vec4(-1.0, -1.0, 1.0, 1.0)));
        let along = vec2(-slope.y, slope.x) / max(length(slope), 1e-4);
        // A nearly level or upright edge has long stairs, and takes a longer blur unless that runs off the edge.
        let reach = clamp(along / max(4.0 * min(abs(along.x), abs(along.y)), 1e-3), vec2(-2.0), vec2(2.0));
        let short = blur(center, 0.5 * along);
        let long = 0.5 * (short + blur(center, reach));
        color = select(long, short, luma(long) < darkest || luma(long) > brightest);
    }
    textureStore(color_output, id.xy, develop(color));
}
