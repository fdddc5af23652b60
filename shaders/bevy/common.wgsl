// What the plugin's shaders share: the camera's rays, and the packing of the library's outputs and of layers.

#define_import_path voxcast::common

// `src/bevy/render/optics.rs` has its twin.
struct Optics {
    // These take a position (x, y, 1) in the viewport to its ray, which counts from the eye.
    ray_origin: mat3x3f,
    ray_direction: mat3x3f,
    clip_from_eye: mat4x4f,
    // The same, had the jitter stayed as it was in the last frame.
    clip_from_eye_with_last_jitter: mat4x4f,
    eye: vec3f,
    // Where the sun's cascades start in the shadow maps, or -1 if meshes do not shade voxels.
    sun_shadow_layer: i32,
    sun_direction: vec3f,
    // One, or zero while the last picture is shown again.
    motion_scale: f32,
    // The viewport's place in the target, and the depths that it spans.
    corner: vec2u,
    depth_range: vec2f,
    // The camera's clear colour, for a pass that stands in for the clear.
    background: vec4f,
    // For each of the library's separate lights, twice its index among Bevy's, and one more for a spot light.
    lamps: array<vec4u, 2>,
    lamp_count: u32,
}

struct Point {
    position: vec3f,
    toward_eye: vec3f,
    // As in Bevy's depth buffer. Zero stands for a miss, or for a hit past the far plane.
    depth: f32,
}

fn point_at(optics: Optics, pixel: vec2u, hit_distance: f32) -> Point {
    if !(hit_distance < 1e30) {
        return Point();
    }
    let at = vec3(vec2f(pixel) + 0.5, 1.0);
    let direction = normalize(optics.ray_direction * at);
    let from_eye = optics.ray_origin * at + direction * hit_distance;
    let clip = optics.clip_from_eye * vec4(from_eye, 1.0);
    let depth = mix(optics.depth_range.x, optics.depth_range.y, min(clip.z / clip.w, 1.0));
    return Point(optics.eye + from_eye, -direction, select(0.0, depth, clip.z > 0.0));
}

// A flag above the packed normal of `Output::Surface`.
const UNSHADOWED = 0x40000000u;

// The two colours in a texel of `Output::Surface` or `Output::Veil`.
fn unpack_colors(texel: vec4u) -> mat2x3f {
    return transpose(mat3x2f(unpack2x16float(texel.r), unpack2x16float(texel.g), unpack2x16float(texel.b)));
}

fn unpack_normal(surface: vec4u) -> vec3f {
    return normalize(vec3f((vec3(surface.a) >> vec3(0u, 10u, 20u)) & vec3(1023u)) - 511.0);
}

fn receives_shadows(surface: vec4u) -> bool {
    return (surface.a & UNSHADOWED) == 0u;
}

// A layer's texel is a colour and a depth in 64 bits, since a full-screen pass costs by what it fetches. The colour is
// three nine-bit numbers, and five bits for their common power of two.
const MIN_EXPONENT = -24;

fn pack_layer(color: vec3f, depth: f32) -> vec4u {
    let clamped = clamp(color, vec3(0.0), vec3(65000.0));
    let brightest = max(max(clamped.r, clamped.g), max(clamped.b, 1e-9));
    // The factor keeps rounding from carrying into a tenth bit.
    let exponent = max(frexp(brightest * 1.001).exp - 9, MIN_EXPONENT);
    let mantissas = vec3u(round(clamped * exp2(f32(-exponent))));
    let word = mantissas.r | (mantissas.g << 9u) | (mantissas.b << 18u) | (u32(exponent - MIN_EXPONENT) << 27u);
    return vec4(word, bitcast<u32>(depth), 0u, 0u);
}

fn layer_color(word: u32) -> vec3f {
    let unit = bitcast<f32>(((word >> 27u) + u32(127 + MIN_EXPONENT)) << 23u);
    return unit * vec3f((vec3(word) >> vec3(0u, 9u, 18u)) & vec3(511u));
}
