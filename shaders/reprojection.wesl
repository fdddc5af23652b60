// Where a point of the scene was in a view's last frame.

import package::frame::frame;
import package::trace::grid::Grid;
import package::trace::objects::{
    GENERATION, Placement, axes, grid_block, grid_in, pivot_of, pivot_offset, placement_in, placement_of,
};
import package::trace::tables::{Block, tables};

// The objects' section of `tables`, as it was in that frame.
@group(1) @binding(7) var<storage, read> earlier_objects: array<Block>;

// Takes a point of an object back to where that object had it. Both count from `frame.eye_cell`.
fn earlier_position(number: u32, position: vec3f) -> vec3f {
    if number >= frame.earlier_object_count {
        return position;
    }
    let before = placement_in(earlier_objects[number]);
    let now = placement_of(number);
    if grid_block(before) == 0u || ((before.grid_and_flags ^ now.grid_and_flags) & GENERATION) != 0u {
        return position;
    }
    // An edit can move the pivot within the grid.
    let pivot_shift = own_pivot(grid_in(tables[frame.objects_base + grid_block(now)]))
        - own_pivot(grid_in(earlier_objects[grid_block(before)]));
    // The way there and back would round the position by more than a slow camera moves it.
    if all(pivot_shift == vec3(0)) && is_same_place(before, now) {
        return position;
    }
    let from_pivot = position - pivot_position(now, frame.eye_cell);
    let from_earlier_pivot = axes(before) * (from_pivot * axes(now) + vec3f(pivot_shift));
    return pivot_position(before, frame.eye_cell) + from_earlier_pivot / dot(before.x_axis, before.x_axis);
}

fn is_same_place(a: Placement, b: Placement) -> bool {
    let is_turned_alike = all(a.x_axis == b.x_axis) && all(a.y_axis == b.y_axis);
    return is_turned_alike && all(a.pivot_cell == b.pivot_cell) && all(pivot_offset(a) == pivot_offset(b));
}

fn own_pivot(grid: Grid) -> vec3i {
    let origin = grid.origin;
    return origin + pivot_of(grid);
}

fn pivot_position(placement: Placement, anchor: vec3i) -> vec3f {
    let cell = placement.pivot_cell;
    return vec3f(cell - anchor) + pivot_offset(placement);
}

// A point as the last frame's camera saw it.
struct Projected {
    // From the picture's top left corner.
    pixel: vec2f,
    // Along that pixel's ray. It is negative behind the camera.
    distance: f32,
}

// `point` counts from `frame.eye_cell`. With a w of zero it is a direction.
fn project_earlier(point: vec4f) -> Projected {
    let projected = frame.earlier_pixel_from_scene * point;
    let pixel = projected.xy / select(1e-20, projected.w, projected.w > 1e-20);
    return Projected(pixel, projected.z * length(frame.earlier_direction * vec3(pixel, 1.0)));
}
