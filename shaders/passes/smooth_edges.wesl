// Anti-aliasing for a frame that has only one sample: blurs each edge along itself, after Lottes's FXAA.

@group(1) @binding(0) var picture: texture_2d<f32>;
@group(1) @binding(1) var bilinear: sampler;
@group(1) @binding(2) var color_output: texture_storage_2d<rgba8unorm, write>;

fn color_at(position: vec2f) -> vec3f {
    return textureSampleLevel(picture, bilinear, position / vec2f(textureDimensions(picture)), 0.0).rgb;
}

fn luma(color: vec3f) -> f32 {
    return dot(color, vec3(0.3, 0.55, 0.15));
}

fn blur(center: vec2f, reach: vec2f) -> vec3f {
    return 0.5 * (color_at(center - reach) + color_at(center + reach));
}

@compute @workgroup_size(16, 8)
fn smooth_edges(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(picture)) {
        return;
    }
    let center = vec2f(id.xy) + 0.5;
    var color = textureLoad(picture, id.xy, 0).rgb;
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
    textureStore(color_output, id.xy, vec4(color, 1.0));
}
