// Paths of light, followed back from a surface.

import package::emitters::direct::{Aim, advance_aim, aim_at_emitter, share_of_bounced_ray};
import package::feedback::{MAX_SURFACES, TOO_MANY_SURFACES, report_cap};
import package::frame::frame;
import package::math::{FAR, greatest};
import package::shade::clouds::{depth_of_share, random_speck, ray_at_depth};
import package::shade::ground::{ground_albedo, ray_from_ground, time_to_ground};
import package::shade::lights::{Illumination, illumination, light_count, sample_sun, shadowed};
import package::shade::sampler::sample_pair;
import package::shade::scatter::{reflection_pdf, sample_interface, sample_reflection, specular_chance};
import package::shade::sky::sky_radiance;
import package::shade::sky_map::{map_pdf, map_radiance, sample_map};
import package::shade::surface::{Surface, matte_surface, reflectance, surface_at};
import package::switches::{HAS_CLOUDS, HAS_EMITTERS, HAS_GLASS, HAS_GROUND, HAS_SKY_MAP};
import package::trace::grid::EMPTY;
import package::trace::material::{is_block, is_cloud, is_translucent, material_of};
import package::trace::ray::{Ray, toward_light};
import package::trace::scene::{Hit, is_hit, normal_of, ray_from, trace, transmittance_to};

// After a matte bounce no surface is smoother than this. Sharp caustics would only show as fireflies.
const INDIRECT_ALPHA = 0.25;
// A path may be scattered by clouds this often before that counts toward its bounces.
const FREE_SCATTERINGS = 32u;
// Once exposed, less light than this is not worth a ray on every path.
const DIM_LAMPS = 0.004;

struct Path {
    ray: Ray,
    throughput: vec3f,
    light: vec3f,
    bounces: u32,
    scatterings: u32,
    segments: u32,
    // The PDF, times π, with which the last bounce chose its direction, or zero if lights were not also aimed at.
    pdf: f32,
    // How far it has come since then, through glass.
    since_bounce: f32,
    least_alpha: f32,
    // Until its first reflection a path that leaves the scene shows the background, not the sky's light.
    sees_background: bool,
}

// A point where a path bounces.
struct Vertex {
    surface: Surface,
    start: Ray,
    is_ground: bool,
}

// What a path does at the end of a segment.
const ENDS = 0u;
const ESCAPES = 1u;
const CROSSES = 2u;
const BOUNCES = 3u;

// The part of a vertex's direct light that is wanted.
struct LightPlan {
    takes_sun_and_lights: bool,
    // In 0..1. Lamps that would add only a share of `DIM_LAMPS` are aimed at if this is below that share.
    roulette_number: f32,
    // What it is all multiplied by.
    gain: vec3f,
}

fn camera_path(ray: Ray) -> Path {
    return Path(ray, vec3(1.0), vec3(0.0), 0u, 0u, 0u, 0.0, 0.0, 0.0, true);
}

fn most_bounces(path: Path) -> u32 {
    return frame.bounces + select(0u, min(path.scatterings, FREE_SCATTERINGS), HAS_CLOUDS);
}

// Light from the sun and the other lights. `in_the_open` gets the sun's part as if nothing shaded it.
fn sampled_light(surface: Surface, start: Ray, random: vec2f, in_the_open: ptr<function, vec3f>) -> vec3f {
    var total = vec3(0.0);
    for (var number = 0u; number < light_count(); number++) {
        var light = illumination(number, start);
        // The highlight is widened by the sun's size instead of being sampled, which would sparkle.
        let color = light.color * reflectance(surface, light.direction, frame.sun_radius);
        if number == 0u {
            *in_the_open = color;
            light.direction = sample_sun(random);
        }
        if dot(light.direction, surface.normal) > 0.0 {
            total += shadowed(color, start, light);
        } else if number == 0u {
            *in_the_open = vec3(0.0);
        }
    }
    return total;
}

// How much one of two ways of sampling a direction counts. With the balance heuristic, a bounce that met the sun in a
// sky map would add as much light as a sample aimed at it.
fn power_heuristic(own_pdf: f32, other_pdf: f32) -> f32 {
    let shares = vec2(own_pdf, other_pdf) / max(own_pdf + other_pdf, 1e-12);
    return shares.x * shares.x / max(dot(shares, shares), 1e-12);
}

// One sample of the sky map's light, which is added to `in_the_open` as if nothing shaded it.
fn sampled_map(surface: Surface, start: Ray, in_the_open: ptr<function, vec3f>) -> vec3f {
    let choice = sample_pair();
    let aim = sample_map(choice, sample_pair());
    let weight = power_heuristic(aim.pdf, reflection_pdf(surface, aim.direction)) / max(aim.pdf, 1e-12);
    let color = weight * aim.radiance * reflectance(surface, aim.direction, 0.0);
    *in_the_open += color;
    return shadowed(color, start, Illumination(aim.direction, vec3(1.0), FAR));
}

// The sky's light along a ray that has bounced. Aiming at the map has counted the rest of that.
fn escaped_light(path: Path) -> vec3f {
    let direction = path.ray.direction;
    var light = sky_radiance(direction, path.least_alpha == 0.0);
    if HAS_SKY_MAP {
        let share = select(power_heuristic(path.pdf, map_pdf(direction)), 1.0, path.pdf == 0.0);
        light += share * map_radiance(direction);
    }
    return light;
}

// Adds the direct light at a vertex, and turns the path in a new direction. Returns the vertex's light in the open.
// That of glowing voxels is left to `aim`.
fn bounce(path: ptr<function, Path>, aim: ptr<function, Aim>, vertex: Vertex, plan: LightPlan) -> vec3f {
    var surface = vertex.surface;
    surface.alpha = max(surface.alpha, (*path).least_alpha);
    var in_the_open = vec3(0.0);
    let toward_sun = sample_pair();
    var direct = vec3(0.0);
    if plan.takes_sun_and_lights {
        direct = sampled_light(surface, vertex.start, toward_sun, &in_the_open);
    }
    if HAS_SKY_MAP {
        direct += sampled_map(surface, vertex.start, &in_the_open);
    }
    let weight = (*path).throughput * plan.gain;
    (*path).light += weight * direct;
    if HAS_EMITTERS {
        // Beside the light that the path has found, it takes far more to be noticed.
        let dim_light = (DIM_LAMPS / frame.exposure + 0.02 * greatest((*path).light)) / greatest((*path).throughput);
        *aim = aim_at_emitter(surface, vertex.start, dim_light, plan.roulette_number);
        (*aim).weight *= weight;
    }

    let direction = sample_reflection(surface);
    (*path).pdf = reflection_pdf(surface, direction);
    (*path).since_bounce = 0.0;
    (*path).throughput *= reflectance(surface, direction, 0.0) / max((*path).pdf, 1e-12);
    (*path).ray = vertex.start;
    (*path).ray.direction = direction;
    (*path).bounces += 1u;
    (*path).sees_background = false;
    if specular_chance(surface) < 0.9 || surface.alpha > 0.1 {
        (*path).least_alpha = INDIRECT_ALPHA;
        (*path).ray.footprint.y = 0.1;
    }
    return in_the_open + escaped_light(*path);
}

fn cross_interface(path: ptr<function, Path>, hit: Hit, choice: f32) -> u32 {
    // Among clouds and air there is no surface, to turn the ray or to count.
    if HAS_CLOUDS && (hit.voxel == EMPTY || is_cloud(hit.voxel)) && (hit.medium == EMPTY || is_cloud(hit.medium)) {
        (*path).ray = ray_from(hit, (*path).ray, true);
        (*path).since_bounce += hit.t;
        (*path).segments = max((*path).segments - 1u, 1u);
        return CROSSES;
    }
    let direction = sample_interface(hit, (*path).ray.direction, choice);
    let crosses = dot(direction, normal_of(hit)) < 0.0;
    (*path).ray = ray_from(hit, (*path).ray, crosses);
    (*path).ray.direction = direction;
    (*path).since_bounce += hit.t;
    (*path).sees_background = (*path).sees_background && (crosses || hit.medium != EMPTY);
    // Russian roulette. Light caught inside glass could reflect for long and add little.
    if (*path).segments >= 3u && !(*path).sees_background {
        let survival = min(3.0 * greatest((*path).throughput), select(0.9, 1.0, crosses));
        if sample_pair().x >= survival {
            return ENDS;
        }
        (*path).throughput /= survival;
    }
    if (*path).segments >= MAX_SURFACES + (*path).bounces {
        // Light that is still being reflected round inside one body has lost nothing that could be seen.
        if crosses {
            report_cap(TOO_MANY_SURFACES);
        }
        return ENDS;
    }
    return CROSSES;
}

// The share of a hit's emission that is this path's to count. Aiming at emitters has counted the rest.
fn emission_share(path: Path, hit: Hit) -> f32 {
    if !HAS_EMITTERS || path.pdf == 0.0 || !is_block(hit.voxel) || material_of(hit.voxel).emission == 0.0 {
        return 1.0;
    }
    return share_of_bounced_ray(hit, path.ray, path.pdf, path.since_bounce);
}

// Takes a path to the end of the segment that `hit` ends, adds the light found there, and tells what it does next.
fn arrive(path: ptr<function, Path>, hit: Hit, vertex: ptr<function, Vertex>) -> u32 {
    let direction = (*path).ray.direction;
    (*path).segments += 1u;
    if !is_hit(hit) && hit.t >= FAR {
        if !(*path).sees_background {
            (*path).light += (*path).throughput * escaped_light(*path);
        }
        return ESCAPES;
    }
    if is_cloud(hit.medium) {
        let depth = depth_of_share(hit, sample_pair().x);
        if depth < hit.t {
            (*path).scatterings += 1u;
            *vertex = Vertex(random_speck(hit), ray_at_depth((*path).ray, depth), false);
            return BOUNCES;
        }
    } else {
        (*path).throughput *= transmittance_to(hit);
    }
    if HAS_GROUND && !is_hit(hit) {
        let ground = matte_surface(vec3(0.0, 1.0, 0.0), -direction, ground_albedo());
        *vertex = Vertex(ground, ray_from_ground((*path).ray, hit.t), true);
        return BOUNCES;
    }
    var surface: Surface;
    if hit.voxel != EMPTY {
        surface = surface_at(hit, direction);
        (*path).light += (*path).throughput * surface.emission * emission_share(*path, hit);
    }
    if HAS_GLASS && (hit.voxel == EMPTY || is_translucent(hit.voxel)) {
        let choices = sample_pair();
        if choices.x >= surface.cover {
            return cross_interface(path, hit, choices.y);
        }
    }
    *vertex = Vertex(surface, ray_from(hit, (*path).ray, false), false);
    return BOUNCES;
}

// Follows `aim` from the path's vertex to its end, and then traces the path's own ray. They share one call of
// `trace`, as each call is a whole copy of the walk.
fn next_hit(path: ptr<function, Path>, aim: ptr<function, Aim>) -> Hit {
    var hit: Hit;
    var ray = toward_light((*path).ray, (*aim).direction);
    loop {
        let is_aimed = HAS_EMITTERS && (*aim).reach > 0.0;
        if !is_aimed {
            ray = (*path).ray;
        }
        hit = trace(ray, select(time_to_ground(ray), (*aim).reach, is_aimed));
        if !is_aimed {
            break;
        }
        (*path).light += advance_aim(aim, &ray, hit);
    }
    return hit;
}

// The last bounce's ray still looks for the sky and for emitters, but is not shaded where it lands.
fn goes_on(path: Path, next: u32) -> bool {
    return (next == CROSSES || (next == BOUNCES && path.bounces < most_bounces(path))) && greatest(path.throughput) > 0.0;
}
