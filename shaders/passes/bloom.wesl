// Adds glow to linear colour, and maps the tones again.

import package::frame::frame;
import package::tone_mapping::develop;

// The glow is of the whole picture, and the view is a tile of that.
override BORROWS_GLOW = false;

@group(1) @binding(0) var linear_color: texture_2d<f32>;
@group(1) @binding(1) var glow: texture_2d<f32>;
@group(1) @binding(2) var bilinear: sampler;
@group(1) @binding(3) var color_output: texture_storage_2d<rgba8unorm, write>;

@compute @workgroup_size(16, 8)
fn bloom(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    let center = vec2f(id.xy) + 0.5;
    let place = select(center / vec2f(frame.size), (center + vec2f(frame.corner)) / vec2f(frame.whole), BORROWS_GLOW);
    let light = textureLoad(linear_color, id.xy, 0) + frame.bloom * textureSampleLevel(glow, bilinear, place, 0.0);
    textureStore(color_output, id.xy, develop(light));
}
