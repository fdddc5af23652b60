// Where a point of the scene was in a view's last frame.

import package::camera::unit_camera_ray;
import package::frame::frame;
import package::math::is_finite;
import package::switches::HAS_STRETCH;
import package::trace::grid::Grid;
import package::trace::objects::{
    GENERATION, Placement, axes, grid_block, grid_in, pivot_of, pivot_offset, placement_in, placement_of, squared_axes,
};
import package::trace::ray::{NO_OBJECT, position_from};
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
    let in_grid = from_pivot * axes(now) + vec3f(pivot_shift);
    if HAS_STRETCH {
        return pivot_position(before, frame.eye_cell) + axes(before) * (in_grid / squared_axes(before));
    }
    return pivot_position(before, frame.eye_cell) + axes(before) * in_grid / dot(before.x_axis, before.x_axis);
}

fn is_same_place(a: Placement, b: Placement) -> bool {
    let is_turned_alike = all(a.x_axis == b.x_axis) && all(a.y_axis == b.y_axis)
        && (!HAS_STRETCH || all(a.z_axis == b.z_axis));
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

// Where the last frame's camera saw a point, in pixels from the whole picture's corner. It counts from
// `frame.eye_cell`, and with a w of zero it is a direction. A point behind that camera lands far outside the picture.
fn project_earlier(point: vec4f) -> vec2f {
    let projected = frame.earlier_pixel_from_scene * point;
    return select(vec2(-1e9), projected.xy / max(projected.z, 1e-20), projected.z > 1e-20);
}

// The point that a pixel shows at a depth, from `frame.eye_cell`. For the background it is a direction.
fn point_in_pixel(pixel: vec2u, depth: f32) -> vec4f {
    let ray = unit_camera_ray(pixel);
    if is_finite(vec4(depth)) {
        return vec4(position_from(frame.eye_cell, ray) + depth * ray.direction, 1.0);
    }
    return vec4(ray.direction, 0.0);
}

// How many pixels that point, on the object with this number, has moved across the picture.
fn motion_of(pixel: vec2u, point: vec4f, number: u32) -> vec2f {
    // Parallel rays give the background no place in the picture.
    if frame.has_earlier_frame == 0u || (point.w == 0.0 && frame.footprint.y == 0.0) {
        return vec2(0.0);
    }
    let earlier = vec4(earlier_position(select(number, NO_OBJECT, point.w == 0.0), point.xyz), point.w);
    return vec2f(pixel + frame.corner) + frame.jitter - project_earlier(earlier);
}
