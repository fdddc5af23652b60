// Turns linear colour into the picture.

import package::frame::frame;
import package::switches::{FADES_FROM_LIVE, WRITE_LINEAR};
import package::tone_mapping::develop;

@group(1) @binding(0) var linear_color: texture_2d<f32>;
@group(1) @binding(1) var color_output: texture_storage_2d<rgba8unorm, write>;
@group(1) @binding(2) var linear_output: texture_storage_2d<rgba16float, write>;
@group(1) @binding(3) var live_picture: texture_2d<f32>;

@compute @workgroup_size(16, 8)
fn tone_map(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    var light = textureLoad(linear_color, id.xy, 0);
    if FADES_FROM_LIVE {
        light = mix(light, textureLoad(live_picture, id.xy, 0), frame.live_share);
    }
    textureStore(color_output, id.xy, develop(light));
    if WRITE_LINEAR {
        textureStore(linear_output, id.xy, light);
    }
}
