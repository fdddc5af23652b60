// Shrinks the part of a picture that is too bright to show, which is what glows.

import package::frame::frame;
import package::math::greatest;

@group(1) @binding(0) var linear_color: texture_2d<f32>;
@group(1) @binding(1) var glow_output: texture_storage_2d<rgba16float, write>;

// A glint brighter than this would flood the picture.
const BRIGHTEST = 200.0;

fn excess(color: vec3f) -> vec3f {
    let peak = max(greatest(color), 1e-6);
    let over = clamp(peak - 0.8, 0.0, BRIGHTEST);
    return max(color, vec3(0.0)) * (over * over / ((over + 1.0) * peak));
}

@compute @workgroup_size(16, 8)
fn gather_glow(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(glow_output);
    if any(id.xy >= size) {
        return;
    }
    let pixels = vec2f(frame.size) / vec2f(size);
    let low = vec2f(id.xy) * pixels;
    let high = min(low + pixels, vec2f(frame.size));
    var total = vec3(0.0);
    for (var y = floor(low.y); y < high.y; y += 1.0) {
        for (var x = floor(low.x); x < high.x; x += 1.0) {
            let overlap = min(vec2(x, y) + 1.0, high) - max(vec2(x, y), low);
            total += overlap.x * overlap.y * excess(textureLoad(linear_color, vec2u(vec2(x, y)), 0).rgb);
        }
    }
    textureStore(glow_output, id.xy, vec4(total / (pixels.x * pixels.y), 0.0));
}
