// The sky, the fog that fades into it, and the ground that catches shadows under it.

// `Sky::color_at` in `src/render/lighting.rs` is its twin.
fn sky_color(direction: vec3f) -> vec3f {
    let from_pole = 1.0 - abs(direction.y);
    let near_horizon = from_pole * from_pole * from_pole * from_pole;
    let below = mix(frame.nadir, frame.horizon, near_horizon * near_horizon);
    return select(below, mix(frame.zenith, frame.horizon, near_horizon), direction.y > 0.0);
}

// The sky's light on a matte, white surface that nothing shades.
fn sky_light(normal: vec3f) -> vec3f {
    return frame.sky_light * vec3(1.0, normal.y, normal.y * normal.y);
}

// The light that arrives from a direction of the sky.
fn sky_radiance(direction: vec3f) -> vec3f {
    return frame.sky_tint * sky_color(direction);
}

// A sharp reflection shows the sky in the colour that the camera sees.
fn mirrored_sky(direction: vec3f) -> vec3f {
    return mean(frame.sky_tint) * sky_color(direction);
}

fn has_fog() -> bool {
    return frame.fog_density > 0.0 || frame.fog_end < FAR;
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
    return mix(hazy_sky(direction), frame.fog_color.rgb, frame.fog_color.a);
}

// The share of light that crosses the fog from this far away.
fn fog_clarity(distance: f32) -> f32 {
    return exp(-frame.fog_density * distance) * (1.0 - smoothstep(0.6, 1.0, distance / frame.fog_end));
}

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

// What the ground multiplies the background by, where it gets `gain` more light than in the open.
fn ground_share(gain: vec3f, distance: f32) -> vec3f {
    // At night the open ground has next to no light, and a lamp's measured against it would be blinding.
    var change = gain / max(open_ground_light(), select(vec3(0.0), vec3(1.0), gain > vec3(0.0)));
    if frame.background == BACKGROUND_TRANSPARENT {
        change = vec3(mean(change));
    }
    return 1.0 + change * fog_clarity(distance);
}
