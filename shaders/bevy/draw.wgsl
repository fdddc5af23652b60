// Copies a layer to the camera's colour and depth. All other work is left to compute shaders, which some GPUs run
// many times faster.

#import voxcast::common::{Optics, layer_color}

@group(0) @binding(0) var<uniform> optics: Optics;
@group(0) @binding(1) var layer: texture_2d<u32>;

struct Fragment {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn draw(@builtin(position) at: vec4f) -> Fragment {
    let texel = textureLoad(layer, vec2u(at.xy) - optics.corner, 0);
    if texel.y == 0u {
#ifdef FILL
        return Fragment(optics.background, 0.0);
#else
        discard;
#endif
    }
    var color = vec4(layer_color(texel.x), 1.0);
#ifdef FILTER
    color.a -= (color.r + color.g + color.b) / 3.0;
#endif
    return Fragment(color, bitcast<f32>(texel.y));
}
