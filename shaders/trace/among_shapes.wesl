// The walk to the next surface in a scene that has shapes. There the medium can change within a cell.

import package::math::FAR;
import package::switches::{HAS_GLASS, HAS_LEVELS};
import package::trace::grid::{EMPTY, Grid, SEE_THROUGH_BRICK, is_solid, locate, voxel_at};
import package::trace::material::{BLACK, body_of, is_shaped, is_translucent};
import package::trace::segment::{
    Segment, is_coarse, is_in_cell, passes_cutout, starts_here, time_of_darkness, uniform_side, visit_of,
};
import package::trace::shapes::meet_shape;
import package::trace::walk::{Walk, leave_cube, walk_cell, walk_is_over, walk_to_solid};

fn is_in_body(segment: ptr<function, Segment>) -> bool {
    return HAS_GLASS && (*segment).medium != EMPTY;
}

// As `walk_to_surface`. It goes on from the surface that it found last, which may be in the same cell.
fn walk_among_shapes(walk: ptr<function, Walk>, grid: Grid, segment: ptr<function, Segment>, wants_color: bool) -> bool {
    var t_dark = FAR;
    var found = false;
    loop {
        if is_in_body(segment) {
            (*walk).place = locate(grid, walk_cell(walk));
        } else if !walk_to_solid(walk, grid) {
            break;
        }
        var voxel = EMPTY;
        if !is_in_body(segment) || is_solid((*walk).place) {
            voxel = BLACK;
            if wants_color || ((*walk).place.entry & SEE_THROUGH_BRICK) != 0u {
                voxel = voxel_at((*walk).place);
            }
        }

        var side = 1u;
        if is_shaped(voxel) && !is_coarse(*segment) {
            var medium = (*segment).medium;
            (*segment).in_cell = meet_shape(voxel, visit_of(walk, *segment), wants_color, &medium);
            (*segment).medium = medium;
            voxel = (*segment).in_cell.voxel;
            found = is_in_cell(*segment);
        } else if is_translucent(voxel) {
            if starts_here(walk) && !is_in_body(segment) {
                (*segment).medium = voxel;
            }
            found = body_of(voxel) != body_of((*segment).medium);
            side = uniform_side(walk);
        } else {
            voxel = select(voxel, EMPTY, passes_cutout(walk, *segment, voxel));
            found = voxel != EMPTY || is_in_body(segment);
        }
        (*segment).voxel = voxel;
        if found {
            break;
        }

        if HAS_LEVELS && is_in_body(segment) {
            t_dark = min(t_dark, time_of_darkness(walk, *segment));
        }
        leave_cube(walk, side);
        if select(walk_is_over(walk), !((*walk).t < (*segment).t_max), is_in_body(segment)) {
            break;
        }
        if HAS_LEVELS && (*walk).t >= t_dark {
            (*segment).voxel = BLACK;
            found = true;
            break;
        }
    }
    return found;
}
