// Packs shading for a host that mixes the layers itself. `Output` in `src/render/output.rs` documents the texels.

import package::frame::frame;
import package::math::LARGEST_HALF;
import package::outputs::{depth_output, object_output};
import package::shade::lights::separate_light;
import package::shade::shading::Shading;
import package::switches::{HAS_GLASS, SEPARATES_LIGHTS};
import package::trace::objects::{RECEIVES_NO_SHADOWS, has_flag, object_number};

@group(1) @binding(0) var surface_output: texture_storage_2d<rgba32uint, write>;
@group(1) @binding(2) var veil_output: texture_storage_2d<rgba32uint, write>;
@group(1) @binding(6) var<storage, read_write> separate_light_output: array<u32>;

// A flag above the packed normal.
const UNSHADOWED = 0x40000000u;

fn pack_colors(first: vec3f, second: vec3f) -> vec3u {
    let a = min(first, vec3(LARGEST_HALF));
    let b = min(second, vec3(LARGEST_HALF));
    return vec3(pack2x16float(vec2(a.r, b.r)), pack2x16float(vec2(a.g, b.g)), pack2x16float(vec2(a.b, b.b)));
}

fn pack_normal(normal: vec3f) -> u32 {
    let parts = vec3u(round(normal * 511.0) + 511.0);
    return parts.x | (parts.y << 10u) | (parts.z << 20u);
}

fn pack_veil(shading: Shading) -> vec4u {
    return vec4(pack_colors(shading.in_scattered * frame.exposure, shading.transmittance), bitcast<u32>(shading.first_depth));
}

fn write_layers(pixel: vec2u, shading: Shading) {
    let light = pack_colors(shading.other_light * frame.exposure, shading.sunlight * frame.exposure);
    let flags = select(0u, UNSHADOWED, has_flag(shading.object, RECEIVES_NO_SHADOWS));
    textureStore(surface_output, pixel, vec4(light, pack_normal(shading.normal) | flags));
    textureStore(depth_output, pixel, vec4(shading.depth));
    textureStore(object_output, pixel, vec4(object_number(shading.object)));
    if HAS_GLASS {
        textureStore(veil_output, pixel, pack_veil(shading));
    }
    for (var light = 0u; SEPARATES_LIGHTS && light < frame.separate_lights; light++) {
        separate_light_output[(light * frame.size.y + pixel.y) * frame.size.x + pixel.x] = separate_light[light];
    }
}
