// Real-time shading: the opaque surface that a ray ends on, and the translucent layer before it.

import package::feedback::{MAX_SURFACES, TOO_MANY_SURFACES, report_cap};
import package::frame::frame;
import package::math::{FAR, greatest, mean};
import package::shade::clouds::light_of_cloud;
import package::shade::ground::{ground_share, ray_from_ground};
import package::shade::lights::{illumination, light_count, shadowed, unless_separate};
import package::shade::occlusion::sky_visibility;
import package::shade::shading::{LEAST_LIGHT, Shading, note_first_hit, nothing_seen, sight_left};
import package::shade::sky::{fog_color, fog_transmittance_along, has_fog, mirrored_sky, sky_light};
import package::shade::surface::{Surface, is_glossy, matte_surface, reflectance, surface_at};
import package::switches::{ENDS_AT_MESHES, HAS_GLASS, HAS_GROUND};
import package::trace::atlas::point_on_cube;
import package::trace::grid::EMPTY;
import package::trace::material::is_translucent;
import package::trace::objects::{has_main_grid, ray_in_object};
import package::trace::ray::{MAIN_OBJECT, Ray};
import package::trace::scene::{is_hit, ray_from, site_of, trace, transmittance_to};

struct DirectLight {
    sun: vec3f,
    others: vec3f,
}

fn direct_light(surface: Surface, start: Ray, is_opaque: bool) -> DirectLight {
    var total: DirectLight;
    for (var number = 0u; number < light_count(); number++) {
        let light = illumination(number, start);
        let color = shadowed(light.color * reflectance(surface, light.direction, frame.sun_radius), start, light);
        if number == 0u {
            total.sun = color;
        } else {
            total.others += unless_separate(number, color, is_opaque);
        }
    }
    return total;
}

fn ambient_light(surface: Surface) -> vec3f {
    var light = surface.diffuse * sky_light(surface.normal);
    if is_glossy(surface) {
        let mirrored = reflect(-surface.view, surface.normal);
        // No ray is cast, so a share of the sun stands for the sunlit things that a low reflection would meet.
        let sunlit = 0.8 * saturate(frame.sun_direction.y) * smoothstep(-0.7, 0.3, -mirrored.y);
        let blurred = sky_light(mirrored) + frame.sun_color * sunlit;
        light += surface.specular * mix(mirrored_sky(mirrored), blurred, sqrt(surface.alpha));
    }
    return light;
}

// The ground has no faces of its own, so it borrows those of the main grid's cells beneath it.
fn ground_sky_visibility(start: Ray) -> f32 {
    if !has_main_grid() || frame.ground_offset != 0.0 {
        return 1.0;
    }
    let up = vec3(0, 1, 0);
    let above = ray_in_object(start, MAIN_OBJECT, frame.main_grid).cell;
    return sky_visibility(frame.main_grid, above - up, point_on_cube(up, start.offset + vec3f(up), 0.0));
}

fn shade(camera: Ray) -> Shading {
    var shading = nothing_seen(camera);
    var ray = camera;
    var travelled = 0.0;
    for (var crossed = 0u; crossed < select(1u, MAX_SURFACES, HAS_GLASS); crossed++) {
        let hit = trace(ray, sight_left(ray, travelled));
        shading.in_scattered += shading.transmittance * light_of_cloud(ray, hit);
        let on_ground = HAS_GROUND && !is_hit(hit) && hit.t < FAR;
        if !is_hit(hit) && !on_ground {
            if ENDS_AT_MESHES {
                shading.transmittance *= transmittance_to(hit);
            }
            break;
        }
        shading.transmittance *= transmittance_to(hit);
        if !on_ground && has_fog() {
            let clear = fog_transmittance_along(ray, travelled, hit.t);
            shading.in_scattered += shading.transmittance * fog_color(ray.direction) * (1.0 - clear);
            shading.transmittance *= clear;
        }
        travelled += hit.t;
        if crossed == 0u {
            note_first_hit(&shading, hit);
        }
        if on_ground || hit.voxel != EMPTY {
            var surface = matte_surface(vec3(0.0, 1.0, 0.0), -ray.direction, vec3(1.0));
            var start: Ray;
            var open = 1.0;
            // The bed of a deep sea is too dark for its shadows to show.
            let is_seen = !HAS_GLASS || greatest(shading.transmittance) >= LEAST_LIGHT;
            if on_ground {
                start = ray_from_ground(ray, hit.t);
                open = ground_sky_visibility(start);
            } else {
                surface = surface_at(hit, ray.direction);
                surface.diffuse *= surface.cover;
                start = ray_from(hit, ray, false);
                if is_seen && !is_translucent(hit.voxel) {
                    let site = site_of(hit);
                    open = sky_visibility(site.grid, site.cell, site.point);
                }
            }
            let ambient = ambient_light(surface) * open + surface.emission;
            var direct: DirectLight;
            if is_seen {
                direct = direct_light(surface, start, !is_translucent(hit.voxel));
            }
            if on_ground {
                let in_the_open = sky_light(surface.normal) + frame.sun_color * max(frame.sun_direction.y, 0.0);
                shading.transmittance *= ground_share(ambient + direct.sun + direct.others - in_the_open, travelled);
                break;
            }
            if !is_translucent(hit.voxel) {
                shading.object = hit.object;
                shading.depth = travelled;
                shading.normal = surface.normal;
                shading.sunlight = direct.sun;
                shading.other_light = ambient + direct.others;
                break;
            }
            shading.in_scattered += shading.transmittance * (ambient + direct.sun + direct.others);
            shading.transmittance *= (1.0 - surface.cover) * (1.0 - mean(surface.specular));
        }
        if greatest(shading.transmittance) < LEAST_LIGHT || crossed + 1u == MAX_SURFACES {
            if HAS_GLASS && greatest(shading.transmittance) >= LEAST_LIGHT {
                report_cap(TOO_MANY_SURFACES);
            }
            shading.transmittance = vec3(0.0);
            break;
        }
        ray = ray_from(hit, ray, true);
    }
    return shading;
}
