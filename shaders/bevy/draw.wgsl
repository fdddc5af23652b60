// Copies a layer to the camera's colour and depth. All other work is left to compute shaders, which some GPUs run
// many times faster.

#import voxcast::common::{Optics, layer_color}

@group(0) @binding(0) var<uniform> optics: Optics;
@group(0) @binding(1) var layer: texture_2d<u32>;

struct Fragment {
    @location(0) color: vec4f,
#ifdef DEPTH
    @builtin(frag_depth) depth: f32,
#endif
}

@fragment
fn draw(@builtin(position) at: vec4f) -> Fragment {
    let texel = textureLoad(layer, vec2u(at.xy) - optics.corner, 0);
    var out: Fragment;
    if texel.y == 0u {
#ifdef FILL
        out.color = optics.background;
        return out;
#else
        discard;
#endif
    }
    out.color = vec4(layer_color(texel.x), 1.0);
#ifdef MULTIPLY
    out.color.a -= (out.color.r + out.color.g + out.color.b) / 3.0;
#endif
#ifdef DEPTH
    out.depth = bitcast<f32>(texel.y);
#endif
    return out;
}
