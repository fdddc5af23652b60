// The line of sight: a camera's ray, refracted by glass and turned by mirrors until it ends on a surface. It takes no
// random turns, so the pass that gathers bounced light and the one that uses it find the same surfaces.

import package::frame::{frame, is_low_quality};
import package::live::texel::{PLANES_IN_CELL, plane_key};
import package::math::{greatest, mean};
import package::shade::ground::ray_from_ground;
import package::shade::occlusion::contact_occlusion;
import package::shade::scatter::{refraction, refractive_index};
import package::shade::surface::{Surface, is_glossy, matte_surface, surface_at};
import package::switches::{HAS_GLASS, HAS_GROUND, HAS_OBJECTS, HAS_SHAPES};
import package::trace::atlas::{face_index, normal_at};
import package::trace::grid::EMPTY;
import package::trace::material::is_translucent;
import package::trace::objects::{cells_per_unit, object_number, own_cell};
import package::trace::ray::{MAIN_OBJECT, Ray};
import package::trace::scene::{Hit, is_hit, ray_from, site_of};

// Metal this smooth shows what it mirrors at the picture's full resolution.
const MIRROR_ALPHA = 0.005;
const MAX_MIRRORS = 4u;
const CORNER_SHADE = 0.4;

struct Sight {
    ray: Ray,
    travelled: f32,
    // How far away things look, which under water is less than they are.
    apparent_distance: f32,
    mirrors: u32,
    // Whether it has met the surface that the `REFLECTED` texels belong to.
    has_reflector: bool,
}

// What a line of sight finds at a hit.
struct Encounter {
    // Its lobes are scaled to the share of the face that they cover.
    surface: Surface,
    // The light that goes on, and where. It is zero where the line ends.
    onward_share: vec3f,
    onward_direction: vec3f,
    is_mirror: bool,
    is_opaque: bool,
    // The share of light that this hit takes from the `REFLECTED` texels.
    reflected_share: vec3f,
}

fn begin_sight(camera: Ray) -> Sight {
    return Sight(camera, 0.0, 0.0, 0u, false);
}

fn travel(sight: ptr<function, Sight>, hit: Hit) {
    (*sight).travelled += hit.t;
    (*sight).apparent_distance += hit.t / select(1.0, refractive_index(hit.medium), HAS_GLASS);
}

fn encounter(sight: Sight, hit: Hit) -> Encounter {
    let direction = sight.ray.direction;
    var found: Encounter;
    if HAS_GROUND && !is_hit(hit) {
        found.surface = matte_surface(vec3(0.0, 1.0, 0.0), -direction, vec3(1.0));
        found.is_opaque = true;
        return found;
    }
    found.surface = surface_at(hit, direction);
    if !HAS_GLASS || (hit.voxel != EMPTY && !is_translucent(hit.voxel)) {
        found.is_mirror = is_glossy(found.surface) && found.surface.alpha < MIRROR_ALPHA
            && greatest(found.surface.diffuse) == 0.0 && sight.mirrors < MAX_MIRRORS;
        found.is_opaque = !found.is_mirror;
        found.onward_share = select(vec3(0.0), found.surface.specular, found.is_mirror);
        found.onward_direction = reflect(direction, found.surface.normal);
        found.reflected_share = select(found.surface.specular, vec3(0.0), found.is_mirror || sight.has_reflector);
        return found;
    }

    let enters = hit.voxel != EMPTY;
    let cover = select(0.0, found.surface.cover, enters);
    let boundary = refraction(hit, direction, found.surface.normal);
    let is_trapped = boundary.reflectance >= 1.0;
    // Only one surface has texels for its reflection. The others pass that light on, so that none is lost.
    let mirrored = select(0.0, boundary.reflectance, enters && !is_trapped && !sight.has_reflector);
    found.surface.diffuse *= cover;
    found.surface.specular = cover * found.surface.specular + (1.0 - cover) * mirrored;
    found.onward_share = vec3((1.0 - cover) * (1.0 - mirrored));
    found.onward_direction = select(boundary.direction, reflect(direction, found.surface.normal), is_trapped);
    if !sight.has_reflector {
        found.reflected_share = found.surface.diffuse + found.surface.specular;
    }
    return found;
}

fn go_on(sight: ptr<function, Sight>, hit: Hit, found: Encounter) {
    let crosses = dot(found.onward_direction, found.surface.normal) < 0.0;
    (*sight).ray = ray_from(hit, (*sight).ray, crosses);
    (*sight).ray.direction = found.onward_direction;
    (*sight).mirrors += u32(!crosses);
    (*sight).has_reflector = (*sight).has_reflector || greatest(found.reflected_share) > 0.0;
}

// Where rays that leave the surface start.
fn start_on(sight: Sight, hit: Hit) -> Ray {
    if HAS_GROUND && !is_hit(hit) {
        return ray_from_ground(sight.ray, hit.t);
    }
    return ray_from(hit, sight.ray, false);
}

fn key_of(sight: Sight, hit: Hit, half: u32) -> u32 {
    if HAS_GROUND && !is_hit(hit) {
        return plane_key(0u, sight.mirrors, half, 6u, 0);
    }
    let normal = hit.point.normal;
    let cell = own_cell(hit.object, hit.cell);
    var owner = object_number(hit.object);
    var coordinate = PLANES_IN_CELL * dot(cell, abs(normal));
    if HAS_SHAPES {
        // Faces lie on sixteenths, so the bias keeps them from the ties of rounding.
        coordinate += i32(f32(PLANES_IN_CELL) * dot(hit.point.offset, vec3f(abs(normal))) + 0.51);
        let slant = vec3i(round(4.0 * normal_at(hit.point))) - 4 * normal;
        // Each rotated face is too small to gather light alone. Those of one slant and height share it, as in a meadow.
        if any(slant != vec3(0)) {
            owner += u32(dot(slant, vec3(1, 9, 81))) << 16u;
            coordinate = PLANES_IN_CELL * cell.y;
        }
    }
    return plane_key(owner, sight.mirrors, half, face_index(normal), coordinate);
}

// The width of a pixel at the end of the line, in the cells of what it has hit.
fn pixel_width(sight: Sight, hit: Hit) -> f32 {
    let width = frame.footprint.x + sight.travelled * frame.footprint.y;
    // The frame's footprint is halved, for sharper textures.
    return 2.0 * width * select(1.0, cells_per_unit(select(MAIN_OBJECT, hit.object, is_hit(hit))), HAS_OBJECTS);
}

// Roughly how a face darkens toward its neighbours. Texels hold light with this taken out, and each pixel puts its own
// back, so corners stay crisp however far the light is blurred. Bright neighbours give back what they hide.
fn corner_shade(sight: Sight, hit: Hit, surface: Surface) -> f32 {
    let strength = CORNER_SHADE * saturate(2.0 - 5.0 * pixel_width(sight, hit)) * (1.0 - mean(surface.diffuse + surface.specular));
    if !is_hit(hit) || strength <= 0.0 || is_low_quality() {
        return 1.0;
    }
    let site = site_of(hit);
    return 1.0 - strength * contact_occlusion(site.grid, site.cell, site.point);
}
