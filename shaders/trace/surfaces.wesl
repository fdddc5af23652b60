// Walks on past what does not stop a ray: the holes of cut-outs, and the inside of glass and water.

import package::switches::{HAS_CUTOUTS, HAS_GLASS, HAS_SHAPES};
import package::trace::among_shapes::walk_among_shapes;
import package::trace::atlas::face_color;
import package::trace::grid::{ALL_OPAQUE, EMPTY, Grid, chunk_format, is_solid, locate, voxel_at};
import package::trace::material::{BLACK, is_sheet, is_translucent, material_of, transmittance_of};
import package::trace::segment::{
    Segment, face_point, is_coarse, is_in_cell, passes_cutout, starts_here, surface_t, time_of_darkness, uniform_side,
};
import package::trace::walk::{Walk, begin_walk, leave_cube, walk_cell, walk_is_over, walk_to_solid};

// How far along the last shadow ray something opaque was.
var<private> blocker_t = 0.0;

// Walks through a translucent body to the first cell that holds something else, and returns that.
fn cross_body(walk: ptr<function, Walk>, grid: Grid, medium: u32, t_max: f32) -> u32 {
    var voxel = medium;
    while voxel == medium && (*walk).t < t_max {
        leave_cube(walk, uniform_side(walk));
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
    if HAS_SHAPES {
        return walk_among_shapes(walk, grid, segment, wants_color);
    }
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
    let t_dark = time_of_darkness(walk, *segment);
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
        let t_before = surface_t(&walk, segment);
        goes_on = walk_to_surface(&walk, grid, &segment, false);
        if HAS_GLASS && segment.medium != EMPTY {
            let t = min(surface_t(&walk, segment), segment.t_max);
            let cells = (t - t_before) * length(segment.ray.direction) * segment.cell_size;
            light *= transmittance_of(segment.medium, cells);
        }
        if !goes_on {
            break;
        }
        if !HAS_GLASS || (segment.voxel != EMPTY && !is_translucent(segment.voxel)) {
            light = vec3(0.0);
            blocker_t = surface_t(&walk, segment);
            break;
        }
        if !is_sheet(segment.voxel) {
            segment.medium = segment.voxel;
        }
        if segment.voxel != EMPTY {
            let alpha = face_color(segment.voxel, face_point(&walk, segment)).a;
            light *= 1.0 - material_of(segment.voxel).opacity * alpha;
        } else if !is_in_cell(segment) {
            // The cell beyond is empty or a hole, and may be outside the grid.
            leave_cube(&walk, 1u);
            goes_on = !walk_is_over(&walk);
        }
    }
    return light;
}
