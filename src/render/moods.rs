//! Ready-made light: the times of day, and a studio.

use std::f32::consts::TAU;

use glam::{DVec3, Vec3, vec3};

use super::{Lighting, Sky, Sun};

const MOONLIGHT: Vec3 = vec3(0.07, 0.095, 0.15);

/// The sine of the sun's height, and there the colours of the zenith, the horizon and the sun.
const SKIES: [(f32, [Vec3; 3]); 5] = [
    (-0.3, [vec3(0.005, 0.011, 0.034), vec3(0.02, 0.032, 0.065), Vec3::ZERO]),
    (-0.1, [vec3(0.025, 0.045, 0.14), vec3(0.2, 0.14, 0.2), Vec3::ZERO]),
    (0.0, [vec3(0.08, 0.13, 0.32), vec3(0.75, 0.38, 0.24), Vec3::ZERO]),
    (0.06, [vec3(0.11, 0.19, 0.44), vec3(0.85, 0.52, 0.32), vec3(1.3, 0.52, 0.18)]),
    (0.25, [vec3(0.16, 0.31, 0.66), vec3(0.76, 0.7, 0.64), vec3(1.5, 1.05, 0.6)]),
];
/// From here up the light is the default.
const BROAD_DAY: f32 = 0.6;

impl Lighting {
    /// The light at an hour of the day. The sun rises in +X at 6, stands over +Z at 12 and sets at 18. By night its place is
    /// taken by a moon.
    pub fn at_hour(hour: f32) -> Self {
        let day = Self::default();
        let (east, down) = (TAU * hour / 24.0).sin_cos();
        let toward_sun = vec3(east, -0.85 * down, -0.527 * down);
        let stops = SKIES.into_iter().chain([(BROAD_DAY, [day.sky.zenith, day.sky.horizon, day.sun.color])]);
        let (_, [zenith, horizon, sunlight]) = stops.fold((-1.0, SKIES[0].1), |(low, before), (high, colors)| {
            let share = ((toward_sun.y - low) / (high - low)).clamp(0.0, 1.0);
            (high, std::array::from_fn(|index| before[index].lerp(colors[index], share)))
        });
        let (direction, color) = match toward_sun.y >= 0.0 {
            true => (toward_sun, sunlight),
            false => (-toward_sun, MOONLIGHT * (toward_sun.y / SKIES[0].0).min(1.0)),
        };
        let nadir = day.sky.nadir * zenith.midpoint(horizon) / day.sky.zenith.midpoint(day.sky.horizon);
        let tint = Vec3::ONE.lerp(day.sky.tint, (toward_sun.y / BROAD_DAY).clamp(0.0, 1.0));
        let sun = Sun { direction: direction.as_dvec3(), color, ..day.sun };
        Self { sun, sky: Sky { zenith, horizon, nadir, tint, ..day.sky }, ..day }
    }

    /// A large, warm lamp at the front left and soft light from all round, for showing one model before a plain background.
    pub fn studio() -> Self {
        let direction = DVec3::new(-0.3, 0.88, 0.38);
        let sun = Sun { direction, color: vec3(1.35, 1.2, 0.98), radius_degrees: 16.0, casts_shadows: true };
        let walls = Sky::uniform(vec3(0.42, 0.41, 0.42));
        Self {
            sun,
            sky: Sky { zenith: vec3(0.5, 0.52, 0.57), nadir: vec3(0.3, 0.27, 0.23), ..walls },
            ..Self::default()
        }
    }
}
