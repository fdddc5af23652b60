// Placed grids. `src/gpu/objects.rs` writes their blocks.

import package::frame::frame;
import package::math::{BELOW_ONE, least};
import package::switches::{HAS_LEVELS, HAS_OBJECTS, HAS_STRETCH};
import package::trace::grid::Grid;
import package::trace::level::Level;
import package::trace::ray::{MAIN_OBJECT, NO_OBJECT, Ray};
import package::trace::tables::{Block, tables};
import package::trace::walk::GridRay;

// Object n has block n of its section. The columns of the matrix are the grid's axes in the scene, divided by the
// sides of a voxel. The pivot is the middle of the grid's bounds.
struct Placement {
    x_axis: vec3f,
    pivot_offset_x: f32,
    y_axis: vec3f,
    pivot_offset_y: f32,
    z_axis: vec3f,
    pivot_offset_z: f32,
    pivot_cell: vec3i,
    // The grid's block, below the flags. It is zero if the object is not drawn.
    grid_and_flags: u32,
}

const CASTS_NO_SHADOWS = 0x80000000u;
const RECEIVES_NO_SHADOWS = 0x40000000u;
// These bits differ between objects that have had the same number.
const GENERATION = 0x3c000000u;

fn placement_in(block: Block) -> Placement {
    let x = bitcast<vec4f>(block[0]);
    let y = bitcast<vec4f>(block[1]);
    let z = bitcast<vec4f>(block[2]);
    return Placement(x.xyz, x.w, y.xyz, y.w, z.xyz, z.w, bitcast<vec3i>(block[3].xyz), block[3].w);
}

fn grid_in(block: Block) -> Grid {
    let origin = bitcast<vec3i>(block[0].xyz);
    let low = bitcast<vec3i>(block[1].xyz);
    let high = bitcast<vec3i>(block[2].xyz);
    return Grid(origin, block[0].w, low, block[1].w, high, block[2].w, block[3].xyz, block[3].w);
}

fn grid_block(placement: Placement) -> u32 {
    return placement.grid_and_flags & ~(CASTS_NO_SHADOWS | RECEIVES_NO_SHADOWS | GENERATION);
}

// A vector on the left of this matrix enters the grid.
fn axes(placement: Placement) -> mat3x3f {
    return mat3x3(placement.x_axis, placement.y_axis, placement.z_axis);
}

fn pivot_offset(placement: Placement) -> vec3f {
    return vec3(placement.pivot_offset_x, placement.pivot_offset_y, placement.pivot_offset_z);
}

fn pivot_of(grid: Grid) -> vec3i {
    let low = grid.low;
    let high = grid.high;
    return (low + high) >> vec3(1u);
}

fn placement_of(object: u32) -> Placement {
    return placement_in(tables[frame.objects_base + object]);
}

fn is_placed(object: u32) -> bool {
    return HAS_OBJECTS && object != MAIN_OBJECT;
}

// The number that hosts know an object by.
fn object_number(object: u32) -> u32 {
    if HAS_OBJECTS && object >= frame.object_count && object != NO_OBJECT {
        return tables[frame.objects_base + object + 1u][0].x;
    }
    return select(object, frame.main_number, object == MAIN_OBJECT);
}

fn has_main_grid() -> bool {
    return frame.main_number != 0u;
}

fn has_flag(object: u32, flag: u32) -> bool {
    return is_placed(object) && object != NO_OBJECT && (placement_of(object).grid_and_flags & flag) != 0u;
}

fn grid_of(object: u32) -> Grid {
    if !is_placed(object) {
        return frame.main_grid;
    }
    return grid_in(tables[frame.objects_base + grid_block(placement_of(object))]);
}

// In a scene with levels, two blocks for each follow a grid's own.
fn level_of(object: u32, index: u32) -> Level {
    if !HAS_LEVELS {
        return Level(grid_of(object), vec3(0), 0u, vec3(0), 1u, vec3(0), 0u);
    }
    if !is_placed(object) {
        return frame.main_levels[index];
    }
    let first = frame.objects_base + grid_block(placement_of(object)) + 1u + 2u * index;
    let words = tables[first + 1u];
    let low = bitcast<vec3i>(words[0].xyz);
    let high = bitcast<vec3i>(words[1].xyz);
    return Level(grid_in(tables[first]), low, words[0].w, high, words[1].w, bitcast<vec3i>(words[2].xyz), 0u);
}

// In a scene with priorities, they follow the placements.
fn priority_of(object: u32) -> u32 {
    let number = object_number(object);
    return tables[frame.objects_base + frame.object_count + number / 16u][number / 4u % 4u][number % 4u];
}

fn squared_axes(placement: Placement) -> vec3f {
    let x = placement.x_axis;
    let y = placement.y_axis;
    let z = placement.z_axis;
    return vec3(dot(x, x), dot(y, y), dot(z, z));
}

// The number of the object's cells in one unit of the scene. In a stretched object that is along their longest side.
fn cells_per_unit(object: u32) -> f32 {
    if !is_placed(object) {
        return 1.0;
    }
    if HAS_STRETCH {
        return sqrt(least(squared_axes(placement_of(object))));
    }
    return length(placement_of(object).x_axis);
}

// The same along a direction of the scene.
fn cells_per_unit_along(object: u32, direction: vec3f) -> f32 {
    if HAS_STRETCH && is_placed(object) {
        return length(normalize(direction) * axes(placement_of(object)));
    }
    return cells_per_unit(object);
}

fn normal_to_scene(object: u32, normal: vec3f) -> vec3f {
    if !is_placed(object) {
        return normal;
    }
    if HAS_STRETCH {
        return normalize(axes(placement_of(object)) * normal);
    }
    return axes(placement_of(object)) * normal / cells_per_unit(object);
}

fn direction_to_scene(object: u32, direction: vec3f) -> vec3f {
    if HAS_STRETCH && is_placed(object) {
        return normal_to_scene(object, direction / squared_axes(placement_of(object)));
    }
    return normal_to_scene(object, direction);
}

// What a small solid angle in an object's grid is multiplied by in the scene, round a direction of the scene.
fn solid_angle_scale(object: u32, direction: vec3f) -> f32 {
    if HAS_STRETCH && is_placed(object) {
        let ratios = cells_per_unit_along(object, direction) * inverseSqrt(squared_axes(placement_of(object)));
        return ratios.x * ratios.y * ratios.z;
    }
    return 1.0;
}

fn ray_in_object(ray: Ray, object: u32, grid: Grid) -> GridRay {
    let cell = ray.cell;
    if !is_placed(object) {
        let corner = frame.main_corner;
        return GridRay(cell - corner, ray.offset, ray.direction);
    }
    let placement = placement_of(object);
    let direction = ray.direction * axes(placement);
    if object == ray.object {
        return GridRay(ray.object_cell, ray.object_offset, direction);
    }
    // Whole cells and offsets are turned apart, so that a grid that is only shifted stays exact.
    let pivot_cell = placement.pivot_cell;
    let far_part = vec3f(cell - pivot_cell) * axes(placement);
    let near_part = fract(far_part) + (ray.offset - pivot_offset(placement)) * axes(placement);
    let cell_in_grid = pivot_of(grid) + vec3i(floor(far_part)) + vec3i(floor(near_part));
    return GridRay(cell_in_grid, min(fract(near_part), vec3(BELOW_ONE)), direction);
}

// A cell of an object's table, among the grid's own cells.
fn own_cell(object: u32, cell: vec3i) -> vec3i {
    let origin = grid_of(object).origin;
    return origin + cell;
}
