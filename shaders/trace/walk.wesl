// The traversal: a ray's walk through one grid, from one empty box to the next.
//
// The ray is mirrored so that it runs down every axis. Its cell is a whole number throughout: each step moves it
// across exactly one wall and keeps it inside the box on the other axes. So no rounding can slip between two
// voxels or turn the ray back, and no epsilon or step limit is needed.

import package::math::{FAR, greatest, least};
import package::switches::{COUNT_STEPS, HAS_GLASS, HAS_WINDOW, PLAIN_TRAVERSAL};
import package::trace::grid::{
    EMPTY, Grid, NO_RECORD, Place, body_record, brick_in_chunk, brick_is_solid, chunk_index, chunk_is_occupied,
    chunk_table, grid_contains, index_in_table, is_record, is_solid, mask_half, occupancy, pack_cell, place_in,
    voxel_in_brick,
};

// Cells are floats with this added. Floats of that size are whole numbers, so adding it rounds a position to a
// cell, and the low bits are the cell as an integer: a step converts nothing.
const CELL_BIAS = 12582912.0;
const CELL_BIAS_BITS = 0x4b400000;

// Stands in for a direction of zero. It moves no ray across a wall, and its inverse cannot overflow a distance.
const LEAST_HEADING = 1e-20;

var<private> steps_taken = 0u;

// A ray in a grid's cells. Its direction has any length, and `t` counts in that length.
struct GridRay {
    cell: vec3i,
    // In 0..1.
    offset: vec3f,
    direction: vec3f,
}

struct Walk {
    // All ones on each axis that is mirrored.
    mirror: vec3u,
    // The mirrored ray. `start` is its origin as seen from the centre of the cell `origin`.
    origin: vec3f,
    start: vec3f,
    heading: vec3f,
    inverse: vec3f,
    t_at_origin: vec3f,
    t_end: f32,

    t: f32,
    cell: vec3f,
    // The low corner of the box that was left last. The cell is below it on the axis that was crossed.
    walls: vec3f,
    // Of the solid cell that the walk has stopped in.
    place: Place,
}

fn biased(cell: vec3i) -> vec3f {
    return bitcast<vec3f>(cell + CELL_BIAS_BITS);
}

fn times_to(walk: ptr<function, Walk>, walls: vec3f) -> vec3f {
    return fma(walls - (*walk).origin, (*walk).inverse, (*walk).t_at_origin);
}

// The cell that the ray is in at `t`, but no lower than `walls`. The sum with the origin is what rounds to a cell.
// Fast math may regroup a chain of sums, which would round `start` away, but it cannot regroup across the `max`.
fn cell_at(walk: ptr<function, Walk>, t: f32, walls: vec3f) -> vec3f {
    return (*walk).origin + max(fma(vec3(t), (*walk).heading, (*walk).start), walls - (*walk).origin);
}

// The axis of the least value, and only one if several tie.
fn least_axis(values: vec3f) -> vec3<bool> {
    let x = values.x <= min(values.y, values.z);
    let y = !x && values.y <= values.z;
    return vec3(x, y, !(x || y));
}

// Starts a walk where the ray enters the grid's bounds. Returns false if it does not before `t_max`.
fn begin_walk(walk: ptr<function, Walk>, grid: Grid, ray: GridRay, t_max: f32) -> bool {
    let rises = ray.direction >= vec3(0.0);
    let mirror = select(vec3(0), vec3(-1), rises);
    let offset = select(ray.offset, 1.0 - ray.offset, rises);
    (*walk).mirror = vec3u(mirror);
    (*walk).origin = vec3f(ray.cell ^ mirror) + CELL_BIAS;
    (*walk).start = offset - 0.5;
    (*walk).heading = -max(abs(ray.direction), vec3(LEAST_HEADING));
    (*walk).inverse = 1.0 / (*walk).heading;
    (*walk).t_at_origin = -offset * (*walk).inverse;

    let low = biased(select(grid.low, ~grid.high, rises));
    let high = biased(select(grid.high, ~grid.low, rises));
    (*walk).t_end = min(least(times_to(walk, low)), t_max);
    (*walk).t = 0.0;
    (*walk).cell = (*walk).origin;
    (*walk).walls = (*walk).origin;
    if grid_contains(grid, ray.cell) {
        return true;
    }
    let times = select(vec3(-FAR), times_to(walk, high + 1.0), (*walk).origin > high);
    let t = greatest(times);
    let crossed = least_axis(-times);
    (*walk).t = max(t, 0.0);
    (*walk).cell = select(clamp(min(cell_at(walk, t, low), (*walk).origin), low, high), high, crossed);
    (*walk).walls = select(low, high + 1.0, crossed);
    return (*walk).t < (*walk).t_end;
}

// Puts a walk in the cell where its ray starts, as if it had just come in on an axis. With no axis it has not.
fn stand_at_start(walk: ptr<function, Walk>, entry_axis: vec3f) {
    (*walk).t = 0.0;
    (*walk).cell = (*walk).origin;
    (*walk).walls = (*walk).origin + entry_axis;
}

// Moves to the first cell outside the box whose low corner is `walls`.
fn leave_box(walk: ptr<function, Walk>, walls: vec3f) {
    let times = times_to(walk, walls);
    let t = least(times);
    let inside = min(cell_at(walk, t, walls), (*walk).cell);
    (*walk).cell = select(inside, walls - 1.0, least_axis(times));
    (*walk).walls = walls;
    (*walk).t = t;
    if COUNT_STEPS {
        steps_taken += 1u;
    }
}

// Leaves the aligned cube round the cell, whose side is a power of two.
fn leave_cube(walk: ptr<function, Walk>, side: u32) {
    leave_box(walk, bitcast<vec3f>(bitcast<vec3u>((*walk).cell) & vec3(~(side - 1u))));
}

fn walk_is_over(walk: ptr<function, Walk>) -> bool {
    return !((*walk).t < (*walk).t_end);
}

fn walk_cell(walk: ptr<function, Walk>) -> vec3i {
    return (bitcast<vec3i>((*walk).cell) - CELL_BIAS_BITS) ^ vec3i((*walk).mirror);
}

// The normal of the face that the cell was entered by, or zero in the cell where the ray starts.
fn walk_normal(walk: ptr<function, Walk>) -> vec3i {
    return select(vec3(0), vec3i((*walk).mirror) | vec3(1), (*walk).cell < (*walk).walls);
}

// Walks until the cell is solid, which it may be already. Returns false if the ray ends first. In a translucent `medium`
// it stops at the first cell that is not known to hold that, and neither the answer nor the place means anything.
fn walk_to_solid(walk: ptr<function, Walk>, grid: Grid, medium: u32) -> bool {
    var found: bool;
    if PLAIN_TRAVERSAL && medium == EMPTY {
        found = walk_plainly(walk, grid);
    } else {
        found = walk_in_leaps(walk, grid, medium);
    }
    // A window's leaps may pass its edge, where rounding could pick a chunk that has wrapped round.
    return found && (!HAS_WINDOW || grid_contains(grid, walk_cell(walk)));
}

// The baseline: an outer DDA over chunks and an inner one over voxels.
fn walk_plainly(walk: ptr<function, Walk>, grid: Grid) -> bool {
    var found = false;
    loop {
        let chunk = bitcast<vec3u>((*walk).cell) >> vec3(4u);
        let index = chunk_index(grid, walk_cell(walk));
        if chunk_is_occupied(grid, index) {
            let record = chunk_table[index];
            loop {
                (*walk).place = place_in(record, walk_cell(walk));
                found = is_solid((*walk).place);
                if found {
                    break;
                }
                leave_cube(walk, 1u);
                if walk_is_over(walk) || any(bitcast<vec3u>((*walk).cell) >> vec3(4u) != chunk) {
                    break;
                }
            }
        } else {
            leave_cube(walk, 16u);
        }
        if found || walk_is_over(walk) {
            break;
        }
    }
    return found;
}

// The largest empty, aligned box round an empty voxel, as a mask for its coordinates: one or two layers of the
// brick, a group of 2³, or the voxel alone.
fn empty_box_in_brick(half: u32, bit: u32) -> vec3u {
    let group = (half >> (bit & 10u)) & 0x00330033u;
    let layer = (half >> (bit & 16u)) & 0xffffu;
    return select(vec3(select(~0u, ~1u, group == 0u)), vec3(~3u, select(~0u, ~1u, half == 0u), ~3u), layer == 0u);
}

// The same two levels in one loop. Each turn leaves the largest box known to be empty: an empty chunk's leap, an
// empty brick's box, or a part of a solid brick.
fn walk_in_leaps(walk: ptr<function, Walk>, grid: Grid, medium: u32) -> bool {
    let mirror = (*walk).mirror;
    let packed_mirror = pack_cell(mirror);
    // Leaps and brick boxes both keep six 5-bit sides. These factors lift the three that face the ray to the top
    // of the word, since a multiplication is cheaper here than a mask.
    let side_lifts = select(vec3(1u) << vec3(27u, 22u, 17u), vec3(1u) << vec3(12u, 7u, 2u), mirror != vec3(0u));
    // Signed strides undo the mirroring, and the base undoes the bias.
    let strides = vec3(1u, grid.row_stride, grid.slice_stride) * (mirror | vec3(1u));
    let base = grid.table_base + dot(strides, (mirror & vec3(1u)) - u32(CELL_BIAS_BITS >> 4));

    var found = false;
    loop {
        let bits = bitcast<vec3u>((*walk).cell);
        var index = base + (bits.x >> 4u) * strides.x + (bits.y >> 4u) * strides.y + (bits.z >> 4u) * strides.z;
        if HAS_WINDOW {
            index = index_in_table(grid, (bits >> vec3(4u)) ^ mirror);
        }
        var word = chunk_table[index];
        if HAS_GLASS && medium != EMPTY {
            word = body_record(word, medium);
            if word == NO_RECORD {
                break;
            }
        }
        var walls: vec3u;
        if is_record(word) {
            let packed_cell = pack_cell(bits) ^ packed_mirror;
            let entry = occupancy[word + brick_in_chunk(packed_cell)];
            if brick_is_solid(entry) {
                let place = Place(word, entry, voxel_in_brick(packed_cell));
                let half = mask_half(place);
                if ((half >> (place.bit & 31u)) & 1u) != 0u {
                    (*walk).place = place;
                    found = true;
                    break;
                }
                walls = bits & empty_box_in_brick(half, place.bit);
            } else {
                walls = (bits & vec3(~15u)) + ((entry * side_lifts) >> vec3(27u));
            }
        } else {
            walls = ((bits >> vec3(4u)) - ((word * side_lifts) >> vec3(27u))) << vec3(4u);
        }
        leave_box(walk, bitcast<vec3f>(walls));
        if walk_is_over(walk) {
            break;
        }
    }
    return found;
}
