// A walk through one grid, and the surface that it has come to.

import package::math::BELOW_ONE;
import package::switches::{HAS_CUTOUTS, HAS_LEVELS, HAS_SHAPES};
import package::trace::atlas::{FacePoint, is_hole, point_on_cube, slanted_footprint, tile_point_on_cube};
import package::trace::elements::cell_ray;
import package::trace::material::{CUTOUT, has_trait};
import package::trace::shapes::{NO_SURFACE, ShapeHit, Visit, point_on_shape};
import package::trace::walk::{GridRay, Walk, least_axis, walk_normal};

// A walk, with what it takes to tell a surface from a solid cell.
struct Segment {
    ray: GridRay,
    // The pixel's width in exact cells at the ray's origin, and what it gains for each unit of `t`.
    footprint: vec2f,
    t_max: f32,
    // How many exact cells wide the grid's are. Those of a coarse level are plain cubes, with no holes.
    cell_size: f32,
    // The translucent voxel that the ray is inside, or empty.
    medium: u32,
    // What lies beyond the surface that was found last. It is empty where a body ends in air.
    voxel: u32,
    // That surface, if it lies in the cell of a shape.
    in_cell: ShapeHit,
}

fn is_in_cell(segment: Segment) -> bool {
    return HAS_SHAPES && segment.in_cell.t != NO_SURFACE;
}

// The time of the surface that was found last. The walk itself stands where it came into that cell.
fn surface_t(walk: ptr<function, Walk>, segment: Segment) -> f32 {
    return (*walk).t + select(0.0, segment.in_cell.t, is_in_cell(segment));
}

// Where the ray came into the walk's cell, which rounding may put a little outside it. Asking the walk, and not the
// segment's ray, frees that ray's registers.
fn entry_offset(walk: ptr<function, Walk>) -> vec3f {
    let normal = walk_normal(walk);
    let cells_back = bitcast<vec3i>((*walk).origin) - bitcast<vec3i>((*walk).cell);
    let from_center = vec3f(cells_back) + fma(vec3((*walk).t), (*walk).heading, (*walk).start);
    let offset = 0.5 + select(from_center, -from_center, (*walk).mirror != vec3(0u));
    return select(offset, vec3f(normal), normal != vec3(0));
}

fn wall_point(walk: ptr<function, Walk>, segment: Segment) -> FacePoint {
    var normal = walk_normal(walk);
    if all(normal == vec3(0)) {
        normal = select(vec3(0), vec3i((*walk).mirror) | vec3(1), least_axis((*walk).heading));
    }
    let footprint = slanted_footprint(segment.footprint, (*walk).t, vec3f(normal), (*walk).heading);
    return point_on_cube(normal, clamp(entry_offset(walk), vec3(0.0), vec3(BELOW_ONE)), footprint);
}

fn visit_of(walk: ptr<function, Walk>, segment: Segment) -> Visit {
    let ray = cell_ray(saturate(entry_offset(walk)), segment.ray.direction);
    let footprint = vec2(segment.footprint.x + (*walk).t * segment.footprint.y, segment.footprint.y);
    return Visit(ray, footprint, segment.t_max - (*walk).t, segment.in_cell.t, starts_here(walk));
}

fn face_point(walk: ptr<function, Walk>, segment: Segment) -> FacePoint {
    let on_wall = wall_point(walk, segment);
    if is_in_cell(segment) {
        return point_on_shape(segment.in_cell, visit_of(walk, segment), on_wall);
    }
    return on_wall;
}

fn starts_here(walk: ptr<function, Walk>) -> bool {
    return all((*walk).cell >= (*walk).walls);
}

fn is_coarse(segment: Segment) -> bool {
    return HAS_LEVELS && segment.cell_size > 1.0;
}

fn passes_cutout(walk: ptr<function, Walk>, segment: Segment, voxel: u32) -> bool {
    return HAS_CUTOUTS && !is_coarse(segment) && has_trait(voxel, CUTOUT)
        && (starts_here(walk) || is_hole(tile_point_on_cube(voxel, wall_point(walk, segment))));
}
