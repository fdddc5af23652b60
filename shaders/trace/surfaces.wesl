// Walks on past what does not stop a ray: the holes of cut-outs, and the inside of glass and water.

import package::math::{BELOW_ONE, FAR};
import package::switches::{HAS_CUTOUTS, HAS_GLASS, HAS_LEVELS};
import package::trace::atlas::{FacePoint, face_color, is_hole};
import package::trace::grid::{
    ALL_OPAQUE, EMPTY, Grid, UNIFORM, brick_mask_at, chunk_format, is_solid, locate, occupancy, voxel_at,
};
import package::trace::material::{
    BLACK, CUTOUT, cells_to_darkness, has_trait, is_translucent, material_of, transmittance_of,
};
import package::trace::walk::{
    GridRay, Walk, begin_walk, least_axis, leave_cube, walk_cell, walk_is_over, walk_normal, walk_to_solid,
};

// How far along the last shadow ray something opaque was.
var<private> blocker_t = 0.0;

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
}

fn face_point(walk: ptr<function, Walk>, segment: Segment) -> FacePoint {
    let ray = segment.ray;
    var normal = walk_normal(walk);
    let start_cell = ray.cell;
    var offset = vec3f(start_cell - walk_cell(walk)) + fma(vec3((*walk).t), ray.direction, ray.offset);
    offset = select(offset, vec3f(normal), normal != vec3(0));
    if all(normal == vec3(0)) {
        normal = select(vec3(0), vec3i((*walk).mirror) | vec3(1), least_axis((*walk).heading));
    }
    // A slanted face stretches the pixel one way only. The mean of both ways neither blurs nor shimmers much.
    let facing = abs(dot(vec3f(normal), ray.direction)) * inverseSqrt(dot(ray.direction, ray.direction));
    let footprint = (segment.footprint.x + (*walk).t * segment.footprint.y) * inverseSqrt(max(facing, 1e-3));
    return FacePoint(normal, clamp(offset, vec3(0.0), vec3(BELOW_ONE)), footprint);
}

fn starts_here(walk: ptr<function, Walk>) -> bool {
    return all((*walk).cell >= (*walk).walls);
}

fn is_coarse(segment: Segment) -> bool {
    return HAS_LEVELS && segment.cell_size > 1.0;
}

fn passes_cutout(walk: ptr<function, Walk>, segment: Segment, voxel: u32) -> bool {
    return HAS_CUTOUTS && !is_coarse(segment) && has_trait(voxel, CUTOUT)
        && (starts_here(walk) || is_hole(voxel, face_point(walk, segment)));
}

// Walks through a translucent body to the first cell that holds something else, and returns that.
fn cross_body(walk: ptr<function, Walk>, grid: Grid, medium: u32, t_max: f32) -> u32 {
    var voxel = medium;
    while voxel == medium && (*walk).t < t_max {
        let format = chunk_format((*walk).place);
        let mask_at = (*walk).place.record + brick_mask_at((*walk).place.entry);
        let brick_is_uniform = (format & 0xffu) == 0u && (occupancy[mask_at] & occupancy[mask_at + 1u]) == ~0u;
        leave_cube(walk, select(select(1u, 4u, brick_is_uniform), 16u, (format & UNIFORM) != 0u));
        (*walk).place = locate(grid, walk_cell(walk));
        voxel = EMPTY;
        if is_solid((*walk).place) {
            voxel = voxel_at((*walk).place);
        }
    }
    return voxel;
}

// Walks to the next place where the contents change, and sets `voxel`. Returns false if the ray ends first.
// Without `wants_color`, an opaque voxel may be reported as any true colour.
fn walk_to_surface(walk: ptr<function, Walk>, grid: Grid, segment: ptr<function, Segment>, wants_color: bool) -> bool {
    var found = false;
    if !(HAS_GLASS && (*segment).medium != EMPTY) {
        while walk_to_solid(walk, grid) {
            let is_opaque = !(HAS_GLASS || HAS_CUTOUTS) || (chunk_format((*walk).place) & ALL_OPAQUE) != 0u;
            (*segment).voxel = 1u;
            if wants_color || !is_opaque {
                (*segment).voxel = voxel_at((*walk).place);
            }
            if is_opaque || !passes_cutout(walk, *segment, (*segment).voxel) {
                found = true;
                break;
            }
            leave_cube(walk, 1u);
            if walk_is_over(walk) {
                break;
            }
        }
        if !(found && starts_here(walk) && is_translucent((*segment).voxel)) {
            return found;
        }
        (*segment).medium = (*segment).voxel;
    }
    // A ray that skims a far sea would take hundreds of steps to a bed that cannot be seen.
    var t_dark = FAR;
    if is_coarse(*segment) {
        t_dark = (*walk).t + cells_to_darkness((*segment).medium) / ((*segment).cell_size * length((*segment).ray.direction));
    }
    let beyond = cross_body(walk, grid, (*segment).medium, min((*segment).t_max, t_dark));
    (*segment).voxel = select(beyond, EMPTY, passes_cutout(walk, *segment, beyond));
    if is_coarse(*segment) && (*walk).t >= t_dark {
        (*segment).voxel = BLACK;
    }
    return (*walk).t < (*segment).t_max;
}

// The share of light that gets through one grid. Translucent surfaces dim it, and their bodies tint it.
fn transmittance_in_grid(grid: Grid, start: Segment) -> vec3f {
    var walk: Walk;
    var segment = start;
    var light = vec3(1.0);
    var goes_on = begin_walk(&walk, grid, segment.ray, segment.t_max);
    while goes_on {
        let t_before = walk.t;
        goes_on = walk_to_surface(&walk, grid, &segment, false);
        if HAS_GLASS && segment.medium != EMPTY {
            let cells = (min(walk.t, segment.t_max) - t_before) * length(segment.ray.direction) * segment.cell_size;
            light *= transmittance_of(segment.medium, cells);
        }
        if !goes_on {
            break;
        }
        if !HAS_GLASS || (segment.voxel != EMPTY && !is_translucent(segment.voxel)) {
            light = vec3(0.0);
            blocker_t = walk.t;
            break;
        }
        segment.medium = segment.voxel;
        if segment.medium != EMPTY {
            let alpha = face_color(segment.medium, face_point(&walk, segment)).a;
            light *= 1.0 - material_of(segment.medium).opacity * alpha;
        } else {
            // The cell beyond is empty or a hole, and may be outside the grid.
            leave_cube(&walk, 1u);
            goes_on = !walk_is_over(&walk);
        }
    }
    return light;
}
