// Low-discrepancy numbers: a Sobol sequence in two dimensions, Owen-scrambled and shuffled afresh for each pixel
// and each use (Burley, "Practical Hash-based Owen Scrambling", 2020).

import package::frame::frame;
import package::math::{PI, hash};

var<private> sampler_state: u32;
var<private> sample_index: u32;

// Each place has a sequence of its own, and this takes one of its samples.
fn begin_sampling(place: vec2u, index: u32) {
    sample_index = index;
    sampler_state = hash(place.x + hash(place.y + hash(frame.seed)));
}

// Each bit is flipped by a function of the bits below it, which on reversed bits is an Owen scramble.
fn scramble(reversed: u32, seed: u32) -> u32 {
    var x = reversed + seed;
    x ^= x * 0x6c50b47cu;
    x ^= x * 0xb82f1e52u;
    x ^= x * 0xc7afe638u;
    return x ^ (x * 0x8d22f6e6u);
}

// Sobol's second dimension, reversed. Its matrix is Pascal's triangle modulo two.
fn pascal(index: u32) -> u32 {
    var x = index ^ ((index >> 1u) & 0x55555555u);
    x ^= (x >> 2u) & 0x33333333u;
    x ^= (x >> 4u) & 0x0f0f0f0fu;
    x ^= (x >> 8u) & 0x00ff00ffu;
    return x ^ (x >> 16u);
}

// The next two numbers in 0..1 of this pixel's sample.
fn sample_pair() -> vec2f {
    sampler_state = hash(sampler_state + 0x9e3779b9u);
    let index = reverseBits(scramble(reverseBits(sample_index), sampler_state));
    let seeds = sampler_state * vec2(0x2c1b3c6du, 0x297a2d39u);
    let point = vec2(scramble(index, seeds.x), scramble(pascal(index), seeds.y));
    return vec2f(reverseBits(point) >> vec2(8u)) / 16777216.0;
}

// One more number in 0..1, which leaves the pairs as they are. It stays the same until the next pair is taken.
fn sample_aside() -> f32 {
    return f32(reverseBits(scramble(sample_index, hash(~sampler_state))) >> 12u) / 1048576.0;
}

// Two axes at right angles to `z` and to each other, and `z` itself.
fn basis_around(z: vec3f) -> mat3x3f {
    let x = normalize(cross(z, select(vec3(1.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0), abs(z.x) > 0.5)));
    return mat3x3(x, cross(z, x), z);
}

// The unit vector at a height and a share of the way round.
fn on_sphere(height: f32, turn: f32) -> vec3f {
    let angle = 2.0 * PI * turn - PI;
    return vec3(sqrt(max(1.0 - height * height, 0.0)) * vec2(cos(angle), sin(angle)), height);
}
