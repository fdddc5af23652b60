// Walks on past what does not stop a ray: the holes of cut-outs, the gaps of shapes, and the inside of glass and water.

import package::switches::{HAS_CUTOUTS, HAS_GLASS, HAS_SHAPES};
import package::trace::atlas::face_color;
import package::trace::grid::{EMPTY, Grid, SEE_THROUGH_BRICK, grid_contains, is_solid, locate, voxel_at};
import package::trace::material::{
    BLACK, is_same_body, is_shaped, is_sheet, is_translucent, material_of, transmittance_of,
};
import package::trace::segment::{
    Segment, face_point, is_coarse, is_in_cell, passes_cutout, starts_here, surface_t, visit_of,
};
import package::trace::shapes::meet_shape;
import package::trace::walk::{Walk, begin_walk, leave_cube, walk_cell, walk_is_over, walk_to_solid};

// How far along the last shadow ray something opaque was.
var<private> blocker_t = 0.0;

fn is_in_body(segment: ptr<function, Segment>) -> bool {
    return HAS_GLASS && (*segment).medium != EMPTY;
}

// Tells whether a ray meets a surface in the walk's cell, which holds `voxel`. It may change the ray's medium.
fn meets_surface(walk: ptr<function, Walk>, segment: ptr<function, Segment>, voxel: u32, wants_color: bool) -> bool {
    (*segment).voxel = voxel;
    if is_shaped(voxel) && !is_coarse(*segment) {
        var medium = (*segment).medium;
        (*segment).in_cell = meet_shape(voxel, visit_of(walk, *segment), wants_color, &medium);
        (*segment).medium = medium;
        (*segment).voxel = (*segment).in_cell.voxel;
        return is_in_cell(*segment);
    }
    if is_translucent(voxel) {
        let goes_on = select(starts_here(walk), is_same_body(voxel, (*segment).medium), is_in_body(segment));
        (*segment).medium = select((*segment).medium, voxel, goes_on);
        return !goes_on;
    }
    if passes_cutout(walk, *segment, voxel) {
        (*segment).voxel = EMPTY;
        return is_in_body(segment);
    }
    return true;
}

// Walks to the next place where the contents change, and sets `voxel`. Returns false if the ray ends first. It goes on
// from the surface that it found last, which may be in the same cell. Without `wants_color`, an opaque voxel may be
// reported as black.
fn walk_to_surface(walk: ptr<function, Walk>, grid: Grid, segment: ptr<function, Segment>, wants_color: bool) -> bool {
    var found = false;
    loop {
        // A ray in a body has a surface to find where it leaves the grid, so it goes one cell further than others.
        var is_at_solid = false;
        if !is_in_body(segment) || (grid_contains(grid, walk_cell(walk)) && !walk_is_over(walk)) {
            is_at_solid = walk_to_solid(walk, grid, (*segment).medium);
        }
        if is_in_body(segment) {
            if !((*walk).t < (*segment).t_max) {
                break;
            }
            (*walk).place = locate(grid, walk_cell(walk));
            is_at_solid = is_solid((*walk).place);
        } else if !is_at_solid {
            break;
        }
        let is_see_through = (HAS_GLASS || HAS_CUTOUTS || HAS_SHAPES) && ((*walk).place.entry & SEE_THROUGH_BRICK) != 0u;
        var voxel = select(EMPTY, BLACK, is_at_solid);
        if is_at_solid && (wants_color || is_see_through) {
            voxel = voxel_at((*walk).place);
        }
        (*segment).voxel = voxel;
        found = !(is_see_through || (HAS_SHAPES && wants_color)) || meets_surface(walk, segment, voxel, wants_color);
        if found {
            break;
        }
        leave_cube(walk, 1u);
        if !is_in_body(segment) && walk_is_over(walk) {
            break;
        }
    }
    return found;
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
            let cells = (t - t_before) * length(walk.heading) * segment.cell_size;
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
