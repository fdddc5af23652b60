// The sky, and the fog that fades into it.

import package::frame::frame;
import package::math::{FAR, mean};
import package::shade::sky_map::{map_color, map_light};
import package::switches::HAS_SKY_MAP;
import package::trace::ray::Ray;

// How much of each colour haze scatters. Dust evens out what air alone would do.
const HAZE_SPECTRUM = vec3(0.65, 1.0, 1.6);

// `Sky::color_at` in `src/render/lighting.rs` is its twin.
fn sky_color(direction: vec3f) -> vec3f {
    let from_pole = 1.0 - abs(direction.y);
    let near_horizon = from_pole * from_pole * from_pole * from_pole;
    let below = mix(frame.nadir, frame.horizon, near_horizon * near_horizon);
    return select(below, mix(frame.zenith, frame.horizon, near_horizon), direction.y > 0.0);
}

// The sky's light on a matte, white surface that nothing shades.
fn sky_light(normal: vec3f) -> vec3f {
    var light = frame.sky_light * vec3(1.0, normal.y, normal.y * normal.y);
    if HAS_SKY_MAP {
        light += map_light(normal);
    }
    return light;
}

// The light that arrives from a direction of the gradient. A sharp reflection has the colour that the camera sees.
fn sky_radiance(direction: vec3f, is_mirrored: bool) -> vec3f {
    return select(frame.sky_tint, vec3(mean(frame.sky_tint)), is_mirrored) * sky_color(direction);
}

fn mapped_sky(direction: vec3f) -> vec3f {
    if HAS_SKY_MAP {
        return map_color(direction);
    }
    return vec3(0.0);
}

fn mirrored_sky(direction: vec3f) -> vec3f {
    return sky_radiance(direction, true) + mapped_sky(direction);
}

fn has_fog() -> bool {
    return frame.fog_density > 0.0 || frame.haze > 0.0 || frame.fog_end < FAR;
}

// The sky as the camera sees it, with a glow round the sun. In fog the horizon reaches all the way down.
fn hazy_sky(direction: vec3f) -> vec3f {
    let from_sun = 1.0 - dot(direction, frame.sun_direction);
    let glow = 0.12 * exp2(-14.0 * from_sun) + 0.25 * exp2(-400.0 * from_sun);
    return select(sky_color(direction), frame.horizon, has_fog() && direction.y < 0.0) + frame.sun_color * glow;
}

fn sun_disc(direction: vec3f) -> vec3f {
    return frame.sun_color * (8.0 * (1.0 - smoothstep(0.016, 0.022, distance(direction, frame.sun_direction))));
}

fn fog_color(direction: vec3f) -> vec3f {
    var sky = hazy_sky(direction);
    if HAS_SKY_MAP {
        sky += map_light(direction);
    }
    return mix(sky, frame.fog_color.rgb, frame.fog_color.a);
}

// The share of light that crosses the fog from this far away.
fn fog_transmittance(distance: f32) -> f32 {
    return exp(-frame.fog_density * distance) * (1.0 - smoothstep(0.6, 1.0, distance / frame.fog_end));
}

// The mean density of haze on a straight way between two heights.
fn mean_haze(first: f32, last: f32) -> f32 {
    let heights = max(vec2(first, last), vec2(0.0)) / frame.haze_height;
    let rise = max(abs(heights.y - heights.x), 1e-3);
    return frame.haze * exp(-min(heights.x, heights.y)) * (1.0 - exp(-rise)) / rise;
}

// The share of light that crosses fog and haze on one stretch of a ray, which begins after it has `travelled` so far.
fn fog_transmittance_along(ray: Ray, travelled: f32, length: f32) -> vec3f {
    var clear = vec3(fog_transmittance(travelled + length) / max(fog_transmittance(travelled), 1e-6));
    if frame.haze > 0.0 {
        let height = f32(ray.cell.y) + ray.offset.y;
        clear *= exp(HAZE_SPECTRUM * (-length * mean_haze(height, height + length * ray.direction.y)));
    }
    return clear;
}
