// What the denoiser knows of a pixel apart from its noisy light. Each part is a mean over the pixel's samples, so an
// edge is as smooth here as in the picture.

import package::color::{pack_rgb9e5, unpack_rgb9e5};
import package::frame::frame;
import package::math::LARGEST_HALF;
import package::noise::brightness;

// A sample is `exact`, and `albedo` times some noisy light.
struct Colors {
    // Glowing faces, fog and the background.
    exact: vec4f,
    albedo: vec3f,
}

struct Geometry {
    // The share of the pixel that shows surfaces. The normal and the distance are multiplied by it.
    coverage: f32,
    normal: vec3f,
    distance: f32,
    // The mean square of the noisy part's level.
    moment: f32,
}

fn pack_halves(values: vec4f) -> vec2u {
    let clamped = clamp(values, vec4(-LARGEST_HALF), vec4(LARGEST_HALF));
    return vec2(pack2x16float(clamped.xy), pack2x16float(clamped.zw));
}

fn unpack_halves(words: vec2u) -> vec4f {
    return vec4(unpack2x16float(words.x), unpack2x16float(words.y));
}

fn pack_colors(colors: Colors) -> vec4u {
    return vec4(pack_halves(colors.exact), pack_halves(vec4(colors.albedo, 0.0)));
}

fn unpack_colors(words: vec4u) -> Colors {
    return Colors(unpack_halves(words.xy), unpack_halves(words.zw).rgb);
}

fn pack_geometry(geometry: Geometry) -> vec4u {
    return vec4(pack_halves(vec4(geometry.normal, geometry.coverage)), bitcast<vec2u>(vec2(geometry.distance, geometry.moment)));
}

fn unpack_geometry(words: vec4u) -> Geometry {
    let halves = unpack_halves(words.xy);
    return Geometry(halves.w, halves.xyz, bitcast<f32>(words.z), bitcast<f32>(words.w));
}

// What light is divided by, so that textures are not filtered with it.
fn divisor_of(colors: Colors) -> vec4f {
    return vec4(colors.albedo + 1e-3, 1.0);
}

// How bright some light looks. On a plain background a shadow is alpha.
fn shown_level(light: vec4f) -> f32 {
    return brightness(light.rgb - light.a * frame.background_color);
}

// Light without its surface's colour, and the variance of its level.
struct Noisy {
    light: vec4f,
    variance: f32,
    // How much each channel of the light counts toward that level, by the surface's colour.
    tint: vec3f,
}

fn pack_noisy(noisy: Noisy) -> vec4u {
    return vec4(pack_halves(noisy.light), bitcast<u32>(noisy.variance), pack_rgb9e5(noisy.tint));
}

fn unpack_noisy(words: vec4u) -> Noisy {
    return Noisy(unpack_halves(words.xy), bitcast<f32>(words.z), unpack_rgb9e5(words.w));
}
