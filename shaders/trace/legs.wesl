// A ray's way through the levels of a grid. A leg is the part of it that lies in one level.
//
// The level follows from the position alone, so shadow and bounce rays meet the surfaces that the camera sees. Each leg
// starts in the whole cell just beyond the border where the last one ended, so there is no gap between them.

import package::math::{BELOW_ONE, FAR, greatest, least};
import package::switches::HAS_LEVELS;
import package::trace::level::{CellPoint, Level, cell_size, point_in_level, region_contains};
import package::trace::objects::level_of;
import package::trace::walk::{GridRay, LEAST_HEADING, least_axis};

// A leg stops short of its border by more than a distance is rounded, so that it never looks at a cell beyond.
const SHORT_OF_BORDER = 0.999999;

struct Leg {
    // In exact cells, from where the leg starts.
    ray: GridRay,
    // How far along the whole ray that is. It is `FAR` if there is no leg.
    t: f32,
    level: u32,
    // The axis on which the leg was entered. It is zero where the ray starts.
    entry_axis: vec3f,
    // Regions are nested boxes, so a ray that has left one finds no finer level again.
    is_outbound: bool,
}

// Where a ray crosses the wall of a region.
struct Border {
    t: f32,
    axis: vec3<bool>,
    is_inward: bool,
}

fn times_to_walls(ray: GridRay, walls: vec3i) -> vec3f {
    let cell = ray.cell;
    let heading = max(abs(ray.direction), vec3(LEAST_HEADING));
    return (vec3f(walls - cell) - ray.offset) / select(-heading, heading, ray.direction >= vec3(0.0));
}

fn way_out(ray: GridRay, level: Level) -> Border {
    let high = level.high;
    let times = times_to_walls(ray, select(level.low, high + 1, ray.direction >= vec3(0.0)));
    return Border(least(times), least_axis(times), false);
}

// For a ray that starts outside the region. Its time is `FAR` if it passes by.
fn way_in(ray: GridRay, level: Level) -> Border {
    let high = level.high;
    let times = times_to_walls(ray, select(high + 1, level.low, ray.direction >= vec3(0.0)));
    let t = max(greatest(times), 0.0);
    return Border(select(FAR, t, t < way_out(ray, level).t), least_axis(-times), true);
}

fn border_ahead(object: u32, leg: Leg) -> Border {
    if leg.level > 0u && !leg.is_outbound {
        let inward = way_in(leg.ray, level_of(object, leg.level - 1u));
        if inward.t < FAR {
            return inward;
        }
    }
    return way_out(leg.ray, level_of(object, leg.level));
}

// Moves the start of a leg across the border of a region.
fn cross_border(leg: ptr<function, Leg>, border: Border, region: Level) {
    let ray = (*leg).ray;
    let start = ray.cell;
    let low = region.low;
    let high = region.high;
    let rises = ray.direction >= vec3(0.0);
    let position = fma(vec3(border.t), ray.direction, ray.offset);
    let beyond = select(select(low - 1, high + 1, rises), select(high, low, rises), vec3(border.is_inward));
    let cell = select(clamp(start + vec3i(floor(position)), low, high), beyond, border.axis);
    let offset = select(position - vec3f(cell - start), vec3f(!rises), border.axis);
    (*leg).ray = GridRay(cell, clamp(offset, vec3(0.0), vec3(BELOW_ONE)), ray.direction);
    (*leg).t += border.t;
    (*leg).entry_axis = vec3f(border.axis);
}

// The finest level from `first` on whose region holds a cell, which the outermost one's must.
fn level_at(object: u32, cell: vec3i, first: u32) -> u32 {
    var level = first;
    while !region_contains(level_of(object, level), cell) {
        level++;
    }
    return level;
}

fn outermost_level(object: u32) -> Level {
    return level_of(object, level_of(object, 0u).count - 1u);
}

fn first_leg(object: u32, ray: GridRay) -> Leg {
    var leg = Leg(ray, 0.0, 0u, vec3(0.0), false);
    if HAS_LEVELS && !region_contains(level_of(object, 0u), ray.cell) {
        let outermost = outermost_level(object);
        if !region_contains(outermost, ray.cell) {
            cross_border(&leg, way_in(ray, outermost), outermost);
        }
        leg.level = level_at(object, leg.ray.cell, 0u);
    }
    return leg;
}

// Goes on to the leg after this one, and tells whether that starts before `t_max`.
fn next_leg(object: u32, leg: ptr<function, Leg>, t_max: f32) -> bool {
    let border = border_ahead(object, *leg);
    if !((*leg).t + border.t < t_max) {
        return false;
    }
    let region = level_of(object, (*leg).level - u32(border.is_inward));
    let outermost = outermost_level(object);
    // In a flat world all regions have one floor and ceiling, through which most rays leave.
    if border.axis.y && !border.is_inward && region.low.y == outermost.low.y && region.high.y == outermost.high.y {
        return false;
    }
    cross_border(leg, border, region);
    if !region_contains(outermost, (*leg).ray.cell) {
        return false;
    }
    (*leg).is_outbound = !border.is_inward;
    (*leg).level = level_at(object, (*leg).ray.cell, select((*leg).level + 1u, 0u, border.is_inward));
    return true;
}

// How far along itself a leg is walked, if the whole ray ends at `t_max`.
fn leg_length(object: u32, leg: Leg, t_max: f32) -> f32 {
    if !HAS_LEVELS {
        return t_max;
    }
    return min(border_ahead(object, leg).t * SHORT_OF_BORDER, t_max - leg.t);
}

// The leg's ray in the cells of its level. `t` counts the same along both.
fn ray_in_level(leg: Leg, level: Level) -> GridRay {
    if !HAS_LEVELS {
        return leg.ray;
    }
    let start = point_in_level(level, leg.ray.cell, leg.ray.offset);
    return GridRay(start.cell, start.offset, leg.ray.direction / cell_size(level));
}

// The exact cell, and the place in it, where a leg meets a face of a coarse cell at `t`.
fn exact_point(leg: Leg, level: Level, coarse_cell: vec3i, normal: vec3i, t: f32) -> CellPoint {
    let start = leg.ray.cell;
    let level_offset = level.offset;
    let first = (coarse_cell << vec3(level.shift)) - level_offset;
    let position = fma(vec3(t), leg.ray.direction, leg.ray.offset);
    // Across the face it is the cell nearest the start, which no rounding can change.
    let is_across = normal != vec3(0);
    let cell = clamp(start + select(vec3i(floor(position)), vec3(0), is_across), first, first + (1i << level.shift) - 1);
    let offset = select(position - vec3f(cell - start), vec3f(normal), is_across);
    return CellPoint(cell, clamp(offset, vec3(0.0), vec3(BELOW_ONE)));
}
