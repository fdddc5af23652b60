// Colour is linear everywhere but in voxels and in the finished picture.

import package::math::greatest;

fn to_linear(srgb: vec3f) -> vec3f {
    return select(pow((srgb + 0.055) / 1.055, vec3(2.4)), srgb / 12.92, srgb <= vec3(0.04045));
}

fn to_srgb(linear: vec3f) -> vec3f {
    let clamped = saturate(linear);
    return select(1.055 * pow(clamped, vec3(1.0 / 2.4)) - 0.055, clamped * 12.92, clamped <= vec3(0.0031308));
}

// RGB9E5: three numbers of nine bits, and five bits for their common power of two.
const MIN_EXPONENT = -24;

fn pack_rgb9e5(color: vec3f) -> u32 {
    let clamped = clamp(color, vec3(0.0), vec3(65000.0));
    // The factor keeps rounding from carrying into a tenth bit.
    let exponent = max(frexp(max(greatest(clamped), 1e-9) * 1.001).exp - 9, MIN_EXPONENT);
    let mantissas = vec3u(round(clamped * exp2(f32(-exponent))));
    return mantissas.r | (mantissas.g << 9u) | (mantissas.b << 18u) | (u32(exponent - MIN_EXPONENT) << 27u);
}

fn unpack_rgb9e5(word: u32) -> vec3f {
    let unit = bitcast<f32>(((word >> 27u) + u32(127 + MIN_EXPONENT)) << 23u);
    return unit * vec3f((vec3(word) >> vec3(0u, 9u, 18u)) & vec3(511u));
}
