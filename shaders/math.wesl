// Numbers and small functions that every shader may use.

const PI = 3.14159265;
const LOG2_E = 1.44269504;
// Further than any hit.
const FAR: f32 = 1e30;
// The largest f32 below one.
const BELOW_ONE = 0.99999994;
const LARGEST_HALF = 65504.0;
const INFINITY_BITS = 0x7f800000u;

fn least(v: vec3f) -> f32 {
    return min(v.x, min(v.y, v.z));
}

fn greatest(v: vec3f) -> f32 {
    return max(v.x, max(v.y, v.z));
}

fn mean(v: vec3f) -> f32 {
    return (v.x + v.y + v.z) / 3.0;
}

// Fast math lets a compiler assume that no float is NaN or infinite, so this looks at the bits.
fn is_finite(v: vec4f) -> bool {
    return all((bitcast<vec4u>(v) & vec4(INFINITY_BITS)) != vec4(INFINITY_BITS));
}

fn hash(value: u32) -> u32 {
    var x = (value ^ (value >> 16u)) * 0x7feb352du;
    x = (x ^ (x >> 15u)) * 0x846ca68bu;
    return x ^ (x >> 16u);
}
