// Live shading: exact direct light along the line of sight, and bounced light from the filtered texels.

import package::camera::unit_camera_ray;
import package::feedback::{MAX_SURFACES, TOO_MANY_SURFACES, report_cap};
import package::frame::frame;
import package::live::sight::{
    Sight, begin_sight, corner_shade, encounter, go_on, key_of, pixel_width, start_on, travel,
};
import package::live::soft_shadows::{SunSample, direction_to_sun, soften_shadow};
import package::live::texel::{DIFFUSE, REFLECTED};
import package::live::upsample::gather_light;
import package::math::{FAR, greatest, hash};
import package::shade::clouds::light_of_cloud;
import package::shade::ground::{ground_albedo, ground_share, open_ground_light};
import package::shade::lights::{illumination, light_count, shadowed, unless_separate};
import package::shade::shading::{LEAST_LIGHT, Shading, note_first_hit, nothing_seen, sight_left};
import package::shade::sky::{fog_color, fog_transmittance_along, has_fog, mirrored_sky, sky_light};
import package::shade::surface::{Surface, reflectance};
import package::switches::{ENDS_AT_MESHES, HAS_GLOSS, HAS_GROUND, STEADY_PATTERN};
import package::tiles::{Thread, place_in_tile, place_of, shading_tile};
import package::trace::grid::EMPTY;
import package::trace::objects::cells_per_unit;
import package::trace::ray::{MAIN_OBJECT, NO_OBJECT, Ray};
import package::trace::scene::{Hit, is_hit, trace, transmittance_to};
import package::trace::surfaces::blocker_t;

// A pixel's shading, before the sun's shadow on its last surface has been softened.
struct LiveShading {
    shading: Shading,
    sun: SunSample,
    unshadowed_sunlight: vec3f,
    ends_on_ground: bool,
    ground_light: vec3f,
}

fn light_of_lamps(surface: Surface, start: Ray, is_handed_out: bool) -> vec3f {
    var total = vec3(0.0);
    for (var number = 1u; number < light_count(); number++) {
        let light = illumination(number, start);
        let color = shadowed(light.color * reflectance(surface, light.direction, frame.sun_radius), start, light);
        total += unless_separate(number, color, is_handed_out);
    }
    return total;
}

// Tests the sun for a surface that it would light, along a ray toward some point of its disc.
fn sample_sunlight(sight: Sight, hit: Hit, start: Ray, normal: vec3f, direction: vec3f) -> SunSample {
    var sun = illumination(0u, start);
    sun.direction = direction;
    let visibility = shadowed(vec3(f32(dot(direction, normal) > 0.0)), start, sun);
    let pixel = pixel_width(sight, hit) / cells_per_unit(select(MAIN_OBJECT, hit.object, is_hit(hit)));
    let penumbra = select(0.0, 2.0 * frame.sun_radius * blocker_t / pixel, greatest(visibility) == 0.0);
    return SunSample(key_of(sight, hit, DIFFUSE), visibility, penumbra);
}

fn bounced_light_on(pixel: vec2u, sight: Sight, hit: Hit, half: u32, normal: vec3f) -> vec3f {
    let light = gather_light(pixel, half, key_of(sight, hit, half), pixel_width(sight, hit));
    // No texel nearby has a surface, so there is only sky about.
    return select(light.rgb, sky_light(normal), light.w == 0.0 && half == DIFFUSE);
}

fn follow_sight(pixel: vec2u) -> LiveShading {
    let camera = unit_camera_ray(pixel);
    var result: LiveShading;
    var shading = nothing_seen(camera);
    var sight = begin_sight(camera);
    // Light and throughput count from the camera until the first opaque surface or mirror, and from there after it.
    var light = vec3(0.0);
    var throughput = vec3(1.0);
    var reflected_light = vec3(0.0);
    for (var crossed = 0u; crossed < select(1u, MAX_SURFACES, HAS_GLOSS); crossed++) {
        let hit = trace(sight.ray, sight_left(sight.ray, sight.travelled));
        let is_in_mirror = shading.object != NO_OBJECT;
        light += throughput * light_of_cloud(sight.ray, hit);
        if ENDS_AT_MESHES && !is_hit(hit) {
            throughput *= transmittance_to(hit);
            break;
        }
        if !is_hit(hit) && hit.t >= FAR {
            light += select(vec3(0.0), throughput * mirrored_sky(sight.ray.direction), is_in_mirror);
            break;
        }
        throughput *= transmittance_to(hit);
        if is_hit(hit) && has_fog() && !is_in_mirror {
            let clear = fog_transmittance_along(sight.ray, sight.travelled, hit.t);
            light += throughput * fog_color(sight.ray.direction) * (1.0 - clear);
            throughput *= clear;
        }
        travel(&sight, hit);
        if crossed == 0u {
            note_first_hit(&shading, hit);
        }
        var found = encounter(sight, hit);
        let normal = found.surface.normal;
        let is_handed_out = is_hit(hit) && (found.is_opaque || found.is_mirror) && !is_in_mirror;
        if is_handed_out {
            shading.object = hit.object;
            shading.depth = sight.travelled;
            shading.normal = normal;
            shading.in_scattered = light;
            shading.transmittance = throughput;
            light = vec3(0.0);
            throughput = vec3(1.0);
        }
        if HAS_GROUND && !is_hit(hit) && is_in_mirror {
            found.surface.diffuse = ground_albedo();
        }

        if hit.voxel != EMPTY || !is_hit(hit) {
            let start = start_on(sight, hit);
            var here = found.surface.emission + light_of_lamps(found.surface, start, is_handed_out);
            // What has no texels of its own takes the nearest kind that there is.
            let lobes = found.surface.diffuse + found.surface.specular - found.reflected_share;
            if HAS_GLOSS && greatest(found.reflected_share) > 0.0 {
                reflected_light = bounced_light_on(pixel, sight, hit, REFLECTED, normal);
                here += found.reflected_share * reflected_light;
            }
            if found.is_opaque {
                here += lobes * corner_shade(sight, hit, found.surface) * bounced_light_on(pixel, sight, hit, DIFFUSE, normal);
            } else if !found.is_mirror {
                here += lobes * reflected_light;
            }

            let sunlight = frame.sun_color * reflectance(found.surface, frame.sun_direction, frame.sun_radius);
            if greatest(sunlight) > 0.0 {
                let direction = select(frame.sun_direction, direction_to_sun(pixel), found.is_opaque);
                let sun = sample_sunlight(sight, hit, start, normal, direction);
                if found.is_opaque {
                    result.sun = sun;
                    result.unshadowed_sunlight = throughput * sunlight;
                } else {
                    here += sunlight * sun.visibility;
                }
            }
            if HAS_GROUND && !is_hit(hit) && !is_in_mirror {
                result.ends_on_ground = true;
                result.ground_light = here;
                result.unshadowed_sunlight = sunlight;
                shading.depth = sight.travelled;
                break;
            }
            light += throughput * here;
        }
        throughput *= found.onward_share;
        if greatest(throughput) < LEAST_LIGHT || crossed + 1u == MAX_SURFACES {
            if HAS_GLOSS && greatest(throughput) >= LEAST_LIGHT {
                report_cap(TOO_MANY_SURFACES);
            }
            throughput = vec3(0.0);
            break;
        }
        go_on(&sight, hit, found);
    }
    if shading.object == NO_OBJECT {
        shading.in_scattered = light;
        shading.transmittance = throughput;
        shading.last_direction = sight.ray.direction;
    } else {
        shading.other_light = light;
    }
    result.shading = shading;
    return result;
}

// The pixel of a thread, which may lie outside the view. The tiles shift from frame to frame, so that their borders
// do not show in soft shadows.
fn pixel_of_thread(thread: Thread) -> vec2u {
    let shift = vec2(hash(frame.clock), hash(~frame.clock)) % shading_tile();
    return place_of(thread) - select(shift, vec2(0u), STEADY_PATTERN);
}

// Every thread of the workgroup must call this.
fn shade_live(pixel: vec2u, thread: Thread) -> Shading {
    var live: LiveShading;
    if all(pixel < frame.size) {
        live = follow_sight(pixel);
    }
    var shading = live.shading;
    let sunlight = live.unshadowed_sunlight * soften_shadow(place_in_tile(thread), live.sun);
    if HAS_GROUND && live.ends_on_ground {
        shading.transmittance *= ground_share(live.ground_light + sunlight - open_ground_light(), shading.depth);
    } else {
        shading.sunlight = sunlight;
    }
    return shading;
}
