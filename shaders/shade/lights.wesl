// The sun and the other lights, as one list. `src/render/uniforms.rs` fills it.

import package::color::pack_rgb9e5;
import package::frame::{MAX_SEPARATE_LIGHTS, frame};
import package::math::{FAR, greatest, least};
import package::shade::sampler::{basis_around, on_sphere};
import package::switches::{HAS_LIGHTS, SEPARATES_LIGHTS};
import package::trace::objects::{RECEIVES_NO_SHADOWS, has_flag};
import package::trace::ray::{Ray, position_from, toward_light};
import package::trace::scene::transmittance_along;

// A light as one point sees it.
struct Illumination {
    direction: vec3f,
    // How bright it makes a matte, white surface that faces it.
    color: vec3f,
    // How far to look for what shades it. At zero nothing does.
    shadow_reach: f32,
}

// The sun is light zero.
fn light_count() -> u32 {
    return 1u + select(0u, frame.light_count, HAS_LIGHTS);
}

fn illumination(number: u32, at: Ray) -> Illumination {
    if !HAS_LIGHTS || number == 0u {
        return Illumination(frame.sun_direction, frame.sun_color, FAR * f32(frame.sun_casts_shadows));
    }
    let light = frame.lights[number - 1u];
    if light.range == 0.0 {
        return Illumination(light.position, light.color, select(FAR, 0.0, light.radius < 0.0));
    }
    let to_light = light.position - position_from(frame.eye_cell, at);
    let squared = max(dot(to_light, to_light), 1e-4);
    let spent = squared / (light.range * light.range);
    let fade = saturate(1.0 - spent * spent);
    let direction = to_light * inverseSqrt(squared);
    let walls = select(light.housing_high, -light.housing_low, direction > vec3(0.0));
    let clearance = max(light.radius, least((walls + 1e-9) / max(abs(direction), vec3(1e-12))));
    let reach = select(sqrt(squared) - clearance, 0.0, light.radius < 0.0);
    let in_cone = saturate(light.cone_offset - dot(direction, light.cone_axis));
    return Illumination(direction, light.color * (fade * fade * in_cone * in_cone / squared), reach);
}

// What is left of `unshaded` after the way to its light.
fn shadowed(unshaded: vec3f, start: Ray, light: Illumination) -> vec3f {
    if greatest(unshaded) > 0.0 && light.shadow_reach > 0.0 && !has_flag(start.object, RECEIVES_NO_SHADOWS) {
        return unshaded * transmittance_along(toward_light(start, light.direction), light.shadow_reach);
    }
    return unshaded;
}

// The exposed light of each separate light on the surface that the host is given.
var<private> separate_light: array<u32, MAX_SEPARATE_LIGHTS>;

// What a light's colour on a surface adds to the rest. A separate light is noted instead, if the surface `is_handed_out`.
fn unless_separate(number: u32, color: vec3f, is_handed_out: bool) -> vec3f {
    if SEPARATES_LIGHTS && is_handed_out && number <= frame.separate_lights {
        separate_light[number - 1u] = pack_rgb9e5(color * frame.exposure);
        return vec3(0.0);
    }
    return color;
}

// A direction toward some point of the sun's disc.
fn sample_sun(random: vec2f) -> vec3f {
    return basis_around(frame.sun_direction) * on_sphere(mix(1.0, cos(frame.sun_radius), random.x), random.y);
}
