// The endless ground, which shows the background and catches shadows.

import package::frame::{BACKGROUND_TRANSPARENT, frame};
import package::math::{FAR, mean};
import package::shade::sky::{fog_transmittance, sky_light};
import package::shade::sky_map::map_light;
import package::switches::{HAS_GROUND, HAS_SKY_MAP};
import package::trace::ray::{Ray, moved_to};

// When a ray from above meets the ground, or `FAR`.
fn time_to_ground(ray: Ray) -> f32 {
    let height = f32(ray.cell.y - frame.ground_cell) + (ray.offset.y - frame.ground_offset);
    let meets = HAS_GROUND && height >= 0.0 && height < -1e6 * ray.direction.y;
    return select(FAR, height / -ray.direction.y, meets);
}

fn ray_from_ground(arriving: Ray, t: f32) -> Ray {
    var ray = moved_to(arriving, arriving.offset + t * arriving.direction);
    ray.cell.y = frame.ground_cell;
    ray.offset.y = frame.ground_offset;
    ray.footprint.x += t * arriving.footprint.y;
    return ray;
}

// The light on the ground where nothing shades it.
fn open_ground_light() -> vec3f {
    return max(sky_light(vec3(0.0, 1.0, 0.0)) + frame.sun_color * max(frame.sun_direction.y, 0.0), vec3(1e-6));
}

// The colour that makes the open ground look like the sky below the horizon.
fn ground_albedo() -> vec3f {
    var below = frame.nadir * frame.sky_tint;
    if HAS_SKY_MAP {
        below += map_light(vec3(0.0, -1.0, 0.0));
    }
    return min(below / open_ground_light(), vec3(1.0));
}

// What the ground multiplies the background by, where it gets `gain` more light than in the open.
fn ground_share(gain: vec3f, distance: f32) -> vec3f {
    // At night the open ground has next to no light, and a lamp's measured against it would be blinding.
    var change = gain / max(open_ground_light(), select(vec3(0.0), vec3(1.0), gain > vec3(0.0)));
    if frame.background == BACKGROUND_TRANSPARENT {
        change = vec3(mean(change));
    }
    return 1.0 + change * fog_transmittance(distance);
}
