// Rays against the whole scene. Every kind of ray goes through `trace` or `transmittance_along`.

import package::frame::frame;
import package::math::{BELOW_ONE, greatest};
import package::switches::{CASTERS_ONLY, HAS_GLASS, HAS_LEVELS, HAS_OBJECTS, HAS_PRIORITIES};
import package::trace::atlas::{FacePoint, is_on_shape, normal_at};
import package::trace::grid::{EMPTY, Grid, grid_contains};
import package::trace::legs::{Leg, exact_point, first_leg, leg_length, next_leg, ray_in_level};
import package::trace::level::{Level, cell_size, point_in_level};
import package::trace::material::{BLACK, transmittance_of};
import package::trace::object_tree::{begin_search, next_object};
import package::trace::objects::{
    CASTS_NO_SHADOWS, cells_per_unit, cells_per_unit_along, grid_of, has_flag, has_main_grid, is_placed, level_of,
    normal_to_scene, priority_of, ray_in_object,
};
import package::trace::ray::{MAIN_OBJECT, NO_OBJECT, Ray, moved_to};
import package::trace::segment::{Segment, face_point, is_coarse, surface_t};
import package::trace::shapes::no_shape_hit;
import package::trace::surfaces::{blocker_t, transmittance_in_grid, walk_to_surface};
import package::trace::walk::{Walk, begin_walk, stand_at_start, walk_cell};

// How far from a face of a shape a ray starts, in cells. Within a cell, rounding is a tenth of this at worst.
const SHAPE_LIFT = 8e-6;
// Two objects' surfaces coincide if their distances differ by less than this share. Each object rounds the ray's origin
// by up to 3e-7 cells, which a ray that starts a tenth of a cell above the surface makes 3e-6 of its length.
const TIE = 1e-5;

struct Hit {
    // `NO_OBJECT` for a miss.
    object: u32,
    t: f32,
    // Among the object's levels. The cell and the point are exact ones at any level.
    level: u32,
    cell: vec3i,
    point: FacePoint,
    // What lies beyond the surface: empty where a translucent body ends in air.
    voxel: u32,
    // The translucent voxel that the ray crossed to get here, or empty, and its cells in one unit of the scene.
    medium: u32,
    medium_scale: f32,
}

fn is_hit(hit: Hit) -> bool {
    return hit.object != NO_OBJECT;
}

fn normal_of(hit: Hit) -> vec3f {
    return normal_to_scene(hit.object, normal_at(hit.point));
}

// A hit in the cells of the level that it is on.
struct Site {
    grid: Grid,
    cell: vec3i,
    point: FacePoint,
}

fn site_of(hit: Hit) -> Site {
    let level = level_of(hit.object, hit.level);
    var site = Site(level.grid, hit.cell, hit.point);
    if HAS_LEVELS {
        let in_level = point_in_level(level, hit.cell, hit.point.offset);
        site.cell = in_level.cell;
        site.point.offset = in_level.offset;
    }
    return site;
}

fn segment_in(object: u32, level: Level, leg: Leg, ray: Ray, t_max: f32) -> Segment {
    let footprint = vec2(ray.footprint.x + leg.t * ray.footprint.y, ray.footprint.y) * cells_per_unit(object);
    let t_end = leg_length(object, leg, t_max);
    return Segment(ray_in_level(leg, level), footprint, t_end, cell_size(level), EMPTY, EMPTY, no_shape_hit());
}

// Walks a leg to its first surface. `medium` is the translucent voxel that the leg before ended in, or empty.
fn walk_leg(walk: ptr<function, Walk>, grid: Grid, segment: ptr<function, Segment>, leg: Leg, medium: u32) -> bool {
    var meets_grid = begin_walk(walk, grid, (*segment).ray, (*segment).t_max);
    if HAS_LEVELS && HAS_GLASS && medium != EMPTY {
        stand_at_start(walk, leg.entry_axis);
        // A sea that is one coarse cell deep may reach below the floor of a finer level.
        if (*segment).ray.cell.y < grid.low.y {
            (*segment).voxel = BLACK;
            return true;
        }
        (*segment).medium = medium;
        meets_grid = true;
    } else if HAS_LEVELS && grid_contains(grid, (*segment).ray.cell) {
        stand_at_start(walk, leg.entry_axis);
    }
    return meets_grid && walk_to_surface(walk, grid, segment, true);
}

// Replaces `hit` if the object has a nearer surface.
fn trace_object(object: u32, ray: Ray, hit: ptr<function, Hit>) {
    var leg = first_leg(object, ray_in_object(ray, object, grid_of(object)));
    var medium = EMPTY;
    var goes_on = !HAS_LEVELS || leg.t < (*hit).t;
    while goes_on {
        let level = level_of(object, leg.level);
        var segment = segment_in(object, level, leg, ray, (*hit).t);
        var walk = Walk();
        let is_found = walk_leg(&walk, level.grid, &segment, leg, medium);
        medium = select(segment.medium, medium, medium != EMPTY);
        if is_found {
            (*hit).object = object;
            (*hit).t = leg.t + surface_t(&walk, segment);
            (*hit).level = leg.level;
            (*hit).cell = walk_cell(&walk);
            (*hit).point = face_point(&walk, segment);
            (*hit).voxel = segment.voxel;
            if is_coarse(segment) {
                let exact = exact_point(leg, level, (*hit).cell, (*hit).point.normal, walk.t);
                (*hit).cell = exact.cell;
                (*hit).point.offset = exact.offset;
            }
            break;
        }
        goes_on = HAS_LEVELS && next_leg(object, &leg, (*hit).t);
    }
    if HAS_GLASS && medium != EMPTY {
        (*hit).medium = medium;
        (*hit).medium_scale = cells_per_unit_along(object, ray.direction);
    }
}

fn transmittance_in_object(object: u32, ray: Ray, t_max: f32) -> vec3f {
    var leg = first_leg(object, ray_in_object(ray, object, grid_of(object)));
    var light = vec3(1.0);
    var goes_on = !HAS_LEVELS || leg.t < t_max;
    while goes_on {
        let level = level_of(object, leg.level);
        light *= transmittance_in_grid(level.grid, segment_in(object, level, leg, ray, t_max));
        if HAS_LEVELS && greatest(light) == 0.0 {
            blocker_t += leg.t;
            break;
        }
        goes_on = HAS_LEVELS && next_leg(object, &leg, t_max);
    }
    return light;
}

// How far beyond a hit another surface may lie and still coincide with it.
fn tie_margin(hit: Hit) -> f32 {
    return select(0.0, TIE * (1.0 + hit.t), is_hit(hit));
}

// Like `trace_object`, but of two surfaces that coincide, that of the higher priority is kept.
fn trace_by_priority(object: u32, ray: Ray, hit: ptr<function, Hit>) {
    let t_nearest = (*hit).t;
    if is_hit(*hit) {
        let own = priority_of(object);
        let rival = priority_of((*hit).object);
        (*hit).t += tie_margin(*hit) * (f32(own > rival) - f32(own < rival));
    }
    if (*hit).t > 0.0 {
        trace_object(object, ray, hit);
    }
    if (*hit).object != object {
        (*hit).t = t_nearest;
    }
}

// The nearest surface before `t_max`.
fn trace(ray: Ray, t_max: f32) -> Hit {
    var hit: Hit;
    hit.object = NO_OBJECT;
    hit.t = t_max;
    if HAS_PRIORITIES && HAS_OBJECTS {
        var search = begin_search(ray);
        for (var object = next_object(&search, t_max); object != NO_OBJECT;) {
            if !(CASTERS_ONLY && has_flag(object, CASTS_NO_SHADOWS)) {
                trace_by_priority(object, ray, &hit);
            }
            object = next_object(&search, hit.t + tie_margin(hit));
        }
    } else if HAS_OBJECTS {
        var search = begin_search(ray);
        for (var object = next_object(&search, hit.t); object != NO_OBJECT; object = next_object(&search, hit.t)) {
            if !(CASTERS_ONLY && has_flag(object, CASTS_NO_SHADOWS)) {
                trace_object(object, ray, &hit);
            }
        }
    }
    // Objects mostly stand before the main grid, so their hits spare its longer walk.
    if has_main_grid() {
        trace_object(MAIN_OBJECT, ray, &hit);
    }
    return hit;
}

// The share of light that travels the ray as far as `t_max`.
fn transmittance_along(ray: Ray, t_max: f32) -> vec3f {
    var light = vec3(1.0);
    if has_main_grid() {
        light = transmittance_in_object(MAIN_OBJECT, ray, t_max);
    }
    if HAS_OBJECTS {
        var search = begin_search(ray);
        while greatest(light) > 0.0 {
            let object = next_object(&search, t_max);
            if object == NO_OBJECT {
                break;
            }
            if !has_flag(object, CASTS_NO_SHADOWS) {
                light *= transmittance_in_object(object, ray, t_max);
            }
        }
    }
    return light;
}

// The share of light that the body on the way to a hit lets through. The ray's direction has unit length.
fn transmittance_to(hit: Hit) -> vec3f {
    if !HAS_GLASS || hit.medium == EMPTY {
        return vec3(1.0);
    }
    return transmittance_of(hit.medium, hit.t * hit.medium_scale);
}

// A ray that starts on a hit's surface: just beyond it if it `crosses`, or else just before it.
fn ray_from(hit: Hit, arriving: Ray, crosses: bool) -> Ray {
    let normal = hit.point.normal;
    var cell = hit.cell;
    var offset = hit.point.offset;
    if is_on_shape(hit.point) {
        let lifted = offset + hit.point.exact_normal * select(SHAPE_LIFT, -SHAPE_LIFT, crosses);
        cell += vec3i(floor(lifted));
        offset = min(fract(lifted), vec3(BELOW_ONE));
    } else if !crosses {
        cell += normal;
        offset = select(offset, select(vec3(BELOW_ONE), vec3(0.0), normal > vec3(0)), normal != vec3(0));
    }
    var ray = arriving;
    if is_placed(hit.object) {
        // Other objects see the origin only to within rounding. It is moved by that much, so that a face of theirs
        // in the same plane is on the right side of it.
        let grid = grid_of(hit.object);
        let error = 1e-6 * (1.0 + hit.t + greatest(vec3f(grid.high) - vec3f(grid.low)) / cells_per_unit(hit.object));
        let lift = normal_of(hit) * select(error, -error, crosses);
        ray = moved_to(arriving, arriving.offset + hit.t * arriving.direction + lift);
        ray.object_cell = cell;
        ray.object_offset = offset;
    } else {
        let corner = frame.main_corner;
        ray.cell = cell + corner;
        ray.offset = offset;
    }
    ray.object = hit.object;
    ray.footprint.x += hit.t * arriving.footprint.y;
    return ray;
}
