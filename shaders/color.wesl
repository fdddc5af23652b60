// Colour is linear everywhere but in voxels and in the finished picture.

fn to_linear(srgb: vec3f) -> vec3f {
    return select(pow((srgb + 0.055) / 1.055, vec3(2.4)), srgb / 12.92, srgb <= vec3(0.04045));
}

fn to_srgb(linear: vec3f) -> vec3f {
    let clamped = saturate(linear);
    return select(1.055 * pow(clamped, vec3(1.0 / 2.4)) - 0.055, clamped * 12.92, clamped <= vec3(0.0031308));
}
