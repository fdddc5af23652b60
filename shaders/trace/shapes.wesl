// Finds the next surface within the cell of a block that has a shape.

import package::math::{BELOW_ONE, FAR, greatest};
import package::switches::{HAS_CUTOUTS, HAS_GLASS};
import package::trace::atlas::{FacePoint, is_hole, slanted_footprint, tile_point_on_shape};
import package::trace::elements::{
    BODY, CLOSED, CellRay, Elements, FILM, HOLES_SHIFT, ROTATED, element_at, elements_of, face_voxel,
    normal_of_side, place_on_side, ray_in_box, rotate, rotation_of, side_at, span_of,
};
import package::trace::grid::EMPTY;
import package::trace::material::body_of;

// The time of a `ShapeHit` that is none.
const NO_SURFACE = -1.0;
const NO_ELEMENT = 0xffffffffu;

struct ShapeHit {
    // From where the ray came into the cell.
    t: f32,
    // The face of what lies beyond the surface. It is empty where a translucent body ends in air.
    voxel: u32,
    // The element whose plane was crossed, and the side of its box that looks toward the ray there.
    element: u32,
    side: u32,
    // The ray was in the element as soon as it was in the cell, so the surface is the cell's wall.
    is_wall: bool,
}

fn no_shape_hit() -> ShapeHit {
    return ShapeHit(NO_SURFACE, EMPTY, NO_ELEMENT, 0u, true);
}

// A ray's way through the cell of a shape.
struct Visit {
    ray: CellRay,
    // As in a `Segment`, but from where the ray came into the cell.
    footprint: vec2f,
    t_max: f32,
    // The time of the last surface that was found in this cell, or `NO_SURFACE`.
    t_last: f32,
    starts_here: bool,
}

// The nearest face before `t_end` that does not bound a translucent body, or without `wants_nearest` any that stops
// light. Tells whether the shape has such bodies.
fn meet_faces(elements: Elements, visit: Visit, t_end: f32, wants_nearest: bool, hit: ptr<function, ShapeHit>) -> bool {
    var all_flags = 0u;
    var t_limit = t_end;
    for (var address = elements.first; address < elements.end; address++) {
        let element = element_at(address);
        all_flags |= element.flags;
        let ray = ray_in_box(element, visit.ray);
        let span = span_of(element.low, element.high, ray);
        let t = max(span.near, 0.0);
        // In one plane a later element wins, so that it can be an overlay.
        if t > min(span.far, t_limit) || (HAS_GLASS && (element.flags & BODY) != 0u) {
            continue;
        }
        let side = side_at(span.entries, span.near, ray);
        let is_inside = span.near < 0.0;
        var is_met = select((element.flags & (1u << side)) != 0u, (element.flags & CLOSED) != 0u && span.far > 0.0, is_inside);
        let is_film = HAS_GLASS && (element.flags & FILM) != 0u;
        if is_film {
            is_met = is_met && t > visit.t_last && t != (*hit).t;
        }
        let voxel = face_voxel(element, side);
        if HAS_CUTOUTS && is_met && ((element.flags >> (HOLES_SHIFT + side)) & 1u) != 0u {
            let footprint = slanted_footprint(visit.footprint, t, normal_of_side(side), ray.direction);
            is_met = !is_hole(tile_point_on_shape(voxel, place_on_side(side, ray, t), footprint));
        }
        if is_met {
            *hit = ShapeHit(t, voxel, address, side, is_inside);
            t_limit = t;
            if !wants_nearest && !is_film {
                return false;
            }
        }
    }
    return HAS_GLASS && (all_flags & BODY) != 0u;
}

// The translucent body that the ray is in just after a time, and the next plane where that may change.
struct Surroundings {
    holder: ShapeHit,
    next: ShapeHit,
}

fn surroundings_at(elements: Elements, visit: Visit, t: f32, t_exit: f32) -> Surroundings {
    var found = Surroundings(no_shape_hit(), ShapeHit(FAR, EMPTY, NO_ELEMENT, 0u, false));
    for (var address = elements.first; address < elements.end; address++) {
        let element = element_at(address);
        if (element.flags & BODY) == 0u {
            continue;
        }
        let ray = ray_in_box(element, visit.ray);
        let span = span_of(element.low, element.high, ray);
        if span.near > span.far {
            continue;
        }
        // A ray that only grazes the cell's edge is still in a body that reaches that edge.
        if found.holder.element == NO_ELEMENT && span.near <= t && (t < span.far || span.far >= t_exit) {
            found.holder = ShapeHit(t, EMPTY, address, side_at(span.entries, span.near, ray), span.near < 0.0);
        }
        let is_ahead = span.near > t;
        let t_plane = select(span.far, span.near, is_ahead);
        if t_plane > t && t_plane < found.next.t {
            let side = side_at(select(span.exits, span.entries, is_ahead), t_plane, ray);
            found.next = ShapeHit(t_plane, EMPTY, address, side, false);
        }
    }
    return found;
}

// Replaces `hit` if the medium changes before it. A ray that starts in this cell takes on the medium that it is in.
fn meet_bodies(elements: Elements, visit: Visit, t_exit: f32, medium: ptr<function, u32>, hit: ptr<function, ShapeHit>) {
    let t_limit = select(min(t_exit, visit.t_max), (*hit).t, (*hit).t != NO_SURFACE);
    var plane = no_shape_hit();
    plane.t = max(visit.t_last, 0.0);
    var takes_medium = visit.starts_here && visit.t_last == NO_SURFACE;
    while plane.t != (*hit).t {
        let around = surroundings_at(elements, visit, plane.t, t_exit);
        if around.holder.element != NO_ELEMENT {
            if plane.element == NO_ELEMENT {
                plane = around.holder;
            }
            plane.voxel = face_voxel(element_at(around.holder.element), plane.side);
        }
        if takes_medium {
            *medium = plane.voxel;
        } else if body_of(plane.voxel) != body_of(*medium) {
            *hit = plane;
            break;
        }
        takes_medium = false;
        plane = around.next;
        if plane.t >= t_limit {
            break;
        }
    }
}

fn meet_shape(voxel: u32, visit: Visit, wants_nearest: bool, medium: ptr<function, u32>) -> ShapeHit {
    let elements = elements_of(voxel);
    let t_exit = span_of(vec3(0.0), vec3(1.0), visit.ray).far;
    var hit = no_shape_hit();
    let has_bodies = meet_faces(elements, visit, min(t_exit, visit.t_max), wants_nearest, &hit);
    if HAS_GLASS && (has_bodies || *medium != EMPTY) {
        meet_bodies(elements, visit, t_exit, medium, &hit);
    }
    return hit;
}

// `on_wall` is where the ray came into the cell.
fn point_on_shape(hit: ShapeHit, visit: Visit, on_wall: FacePoint) -> FacePoint {
    if hit.element == NO_ELEMENT {
        return on_wall;
    }
    let element = element_at(hit.element);
    let ray = ray_in_box(element, visit.ray);
    var point: FacePoint;
    point.exact_normal = normal_of_side(hit.side);
    point.normal = vec3i(point.exact_normal);
    point.footprint = slanted_footprint(visit.footprint, hit.t, point.exact_normal, ray.direction);
    point.on_face = place_on_side(hit.side, ray, hit.t);
    point.offset = clamp(fma(vec3(hit.t), visit.ray.direction, visit.ray.origin), vec3(0.0), vec3(BELOW_ONE));
    if hit.is_wall {
        point.normal = on_wall.normal;
        point.exact_normal = vec3f(on_wall.normal);
    } else if (element.flags & ROTATED) != 0u {
        point.exact_normal = rotate(rotation_of(element), point.exact_normal);
        // At 45° the first of the two axes is taken, whichever way the rounding fell.
        let sizes = abs(point.exact_normal);
        let is_nearest = sizes >= vec3(greatest(sizes) - 1e-4);
        let axis = vec3(is_nearest.x, is_nearest.y && !is_nearest.x, !(is_nearest.x || is_nearest.y));
        point.normal = select(vec3(0), vec3i(sign(point.exact_normal)), axis);
    }
    return point;
}
