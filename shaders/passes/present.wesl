// Draws a view's picture over a whole target, stretched to fit.

import package::color::to_linear;

// Whether the target holds linear light, or encodes what it is given as sRGB.
override TARGET_IS_LINEAR = false;

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn cover_target(@builtin(vertex_index) index: u32) -> Corner {
    let uv = 2.0 * vec2f(vec2(index & 1u, index >> 1u));
    return Corner(vec4(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0, 1.0), uv);
}

@fragment
fn present(corner: Corner) -> @location(0) vec4f {
    let color = textureSampleLevel(picture, bilinear, corner.uv, 0.0);
    return vec4(select(color.rgb, to_linear(color.rgb), TARGET_IS_LINEAR), color.a);
}
