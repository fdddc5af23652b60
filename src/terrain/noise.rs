//! Seeded noise. It uses only the operations that IEEE 754 defines exactly, so every platform gets the same bits.

use glam::{DVec2, DVec3, IVec3, Vec2, Vec3, Vec3A, vec2, vec3};

/// One field of noise, or of random numbers, out of the many that a seed gives.
#[derive(Clone, Copy, Debug)]
pub(super) struct Noise(u64);

/// A value of a field and its gradient.
#[derive(Clone, Copy, Default)]
pub(super) struct Sloped {
    pub value: f32,
    pub gradient: Vec2,
}

/// Turns each octave against the last, so that their lattices never line up.
const TURN: DVec2 = DVec2::new(0.8, 0.6);

const GRADIENTS: [Vec2; 8] = {
    let (long, short) = (1.307, 0.541);
    [
        vec2(long, short),
        vec2(short, long),
        vec2(-short, long),
        vec2(-long, short),
        vec2(-long, -short),
        vec2(-short, -long),
        vec2(short, -long),
        vec2(long, -short),
    ]
};

impl Noise {
    pub fn new(seed: u64) -> Self {
        Self(seed).fork(0)
    }

    /// An unrelated field.
    pub fn fork(self, salt: u64) -> Self {
        let mut bits = self.0.wrapping_add(salt.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
        bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        Self(bits ^ bits >> 31)
    }

    fn hash(self, x: i64, y: i64, z: i64) -> u32 {
        let bits = self.0
            ^ (x as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15)
            ^ (y as u64).wrapping_mul(0xC2B2_AE3D_27D4_EB4F)
            ^ (z as u64).wrapping_mul(0x1656_67B1_9E37_79F9);
        ((bits ^ bits >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93) >> 32) as u32
    }

    /// The random numbers of a point of the integer lattice.
    pub fn rng(self, at: IVec3) -> Rng {
        Rng(Self(self.0 ^ u64::from(self.hash(at.x.into(), at.y.into(), at.z.into()))))
    }

    /// White noise in `0..1`.
    pub fn white(self, at: IVec3) -> f32 {
        unit(self.hash(at.x.into(), at.y.into(), at.z.into()))
    }

    /// Gradient noise of wavelength one, in `-1..=1`.
    #[inline(always)]
    fn plane(self, at: DVec2) -> Sloped {
        // The shift keeps the zeros at the lattice points of different fields apart.
        let ((x, dx), (z, dz)) = (split(at.x + self.shift(0)), split(at.y + self.shift(16)));
        let corner = |right: i64, far: i64| {
            let gradient = GRADIENTS[(self.hash(x + right, 0, z + far) >> 29) as usize];
            (gradient.dot(vec2(dx - right as f32, dz - far as f32)), gradient)
        };
        let [(a, slope_a), (b, slope_b), (c, slope_c), (d, slope_d)] =
            [corner(0, 0), corner(1, 0), corner(0, 1), corner(1, 1)];
        let (u, v) = (fade(dx), fade(dz));
        let (near, far) = (lerp(a, b, u), lerp(c, d, u));
        let of_fade = vec2(fade_slope(dx) * lerp(b - a, d - c, v), fade_slope(dz) * (far - near));
        let (slope_near, slope_far) = (slope_a + (slope_b - slope_a) * u, slope_c + (slope_d - slope_c) * u);
        Sloped { value: lerp(near, far, v), gradient: slope_near + (slope_far - slope_near) * v + of_fade }
    }

    fn shift(self, bit: u32) -> f64 {
        f64::from((self.0 >> bit) as u16) / 65536.0
    }

    /// Octaves of noise, each half as long and `gain` times as strong as the last. The gradient is per wavelength.
    #[inline(always)]
    pub fn sloped(self, at: DVec2, wavelength: f64, octaves: u64, gain: f32) -> Sloped {
        let (mut sum, mut amplitude, mut turn) = (Sloped::default(), 1.0, TURN);
        let at = at * (1.0 / wavelength);
        for octave in 0..octaves {
            let layer = Self(self.0.rotate_left(7 * octave as u32) ^ octave).plane(turn.rotate(at));
            sum.value += amplitude * layer.value;
            sum.gradient += amplitude * vec2(turn.x as f32, -turn.y as f32).rotate(layer.gradient);
            amplitude *= gain;
            turn = turn.rotate(TURN) * 2.0;
        }
        sum
    }

    /// Octaves of noise, each half as long and half as strong as the last. Most values lie in `-0.7..0.7`.
    #[inline]
    pub fn fractal(self, at: DVec2, wavelength: f64, octaves: u64) -> f32 {
        self.sloped(at, wavelength, octaves, 0.5).value
    }

    /// Ridges and gullies in `-1..=1`, which follow one another along `across`, as many to a unit as it is long.
    pub fn gullies(self, at: DVec2, across: Vec2) -> Sloped {
        let ((x, dx), (z, dz)) = (split(at.x), split(at.y));
        let (mut height, mut slope, mut total) = (0.0, 0.0, 0.0);
        for far in -1..=1 {
            // A row of three cells is worked out at once.
            let bits = [-1, 0, 1].map(|right| self.hash(x + right, 0, z + far));
            let jitter = |shift: u32| Vec3A::from(bits.map(|bits| unit(bits << shift))) * 0.5;
            let offset_x = dx - (Vec3A::new(-1.0, 0.0, 1.0) + jitter(0) + 0.25);
            let offset_z = dz - (far as f32 + jitter(16) + 0.25);
            // No centre outside these nine cells is nearer than 1.25, where the weight ends.
            let nearness = (1.0 - (offset_x * offset_x + offset_z * offset_z) * 0.64).max(Vec3A::ZERO);
            let (weights, phases) = (nearness * nearness * nearness, offset_x * across.x + offset_z * across.y);
            let (heights, slopes) = (weights * waves(phases), weights * waves(phases + 0.25));
            for cell in 0..3 {
                height += heights[cell];
                slope += slopes[cell];
                total += weights[cell];
            }
        }
        Sloped { value: height / total, gradient: across * (slope / total) }
    }

    /// Value noise of wavelength one, in `-1..=1`.
    pub fn volume(self, at: DVec3) -> f32 {
        let [(x, dx), (y, dy), (z, dz)] =
            [split(at.x + self.shift(0)), split(at.y + self.shift(16)), split(at.z + self.shift(32))];
        let corners = std::array::from_fn(|corner| {
            let corner = corner as i64;
            unit(self.hash(x + (corner & 1), y + (corner >> 1 & 1), z + (corner >> 2))) * 2.0 - 1.0
        });
        trilinear(corners, vec3(ease(dx), ease(dy), ease(dz)))
    }
}

/// A stream of random numbers.
pub(super) struct Rng(Noise);

impl Rng {
    /// A number in `0..1`.
    pub fn unit(&mut self) -> f32 {
        self.0 = self.0.fork(0);
        unit((self.0.0 >> 32) as u32)
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        lerp(low, high, self.unit())
    }

    /// A whole number in `0..count`.
    pub fn below(&mut self, count: i32) -> i32 {
        (f64::from(self.unit()) * f64::from(count)) as i32
    }
}

fn unit(bits: u32) -> f32 {
    (bits >> 8) as f32 / (1 << 24) as f32
}

/// The whole part, rounded down, and the fraction. Only the fraction drops to `f32`, so far places are as fine as near.
pub(super) fn split(value: f64) -> (i64, f32) {
    let whole = value as i64 - i64::from(value < value as i64 as f64);
    (whole, (value - whole as f64) as f32)
}

/// Nearly the cosine of a number of turns, for any number above −64.
pub(super) fn wave(turns: f32) -> f32 {
    let turns = turns + 64.0;
    2.0 * ease((2.0 * (turns - turns as i32 as f32) - 1.0).abs()) - 1.0
}

/// Three of [`wave`] at once.
fn waves(turns: Vec3A) -> Vec3A {
    let from_trough = (2.0 * (turns + 64.0).fract() - 1.0).abs();
    2.0 * (from_trough * from_trough * (3.0 - 2.0 * from_trough)) - 1.0
}

pub(super) fn lerp(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

fn trilinear([a, b, c, d, e, f, g, h]: [f32; 8], share: Vec3) -> f32 {
    let face = |a, b, c, d| lerp(lerp(a, b, share.x), lerp(c, d, share.x), share.y);
    lerp(face(a, b, c, d), face(e, f, g, h), share.z)
}

/// Rises smoothly from 0 at `from` to 1 at `to`, which may be the lower.
pub(super) fn ramp(from: f32, to: f32, value: f32) -> f32 {
    ease(((value - from) * (1.0 / (to - from))).clamp(0.0, 1.0))
}

fn ease(t: f32) -> f32 {
    t * t * (3.0 - 2.0 * t)
}

fn fade(t: f32) -> f32 {
    t * t * t * (t * (t * 6.0 - 15.0) + 10.0)
}

fn fade_slope(t: f32) -> f32 {
    30.0 * t * t * (t * (t - 2.0) + 1.0)
}
