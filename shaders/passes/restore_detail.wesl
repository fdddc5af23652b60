// Gives filtered light its surfaces' colours back, and all that was exact.

import package::denoise::guide::{divisor_of, unpack_colors, unpack_noisy};
import package::frame::frame;
import package::math::LARGEST_HALF;

@group(1) @binding(0) var guide_colors: texture_2d<u32>;
@group(1) @binding(1) var filtered_light: texture_2d<u32>;
@group(1) @binding(2) var color_output: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(16, 8)
fn restore_detail(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    let colors = unpack_colors(textureLoad(guide_colors, id.xy, 0));
    let color = colors.exact + divisor_of(colors) * unpack_noisy(textureLoad(filtered_light, id.xy, 0)).light;
    textureStore(color_output, id.xy, clamp(color, vec4(-LARGEST_HALF), vec4(LARGEST_HALF)));
}
