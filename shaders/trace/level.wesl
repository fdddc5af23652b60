// One of the nested levels of detail of a grid. `src/gpu/levels.rs` writes them, finest first.

import package::math::BELOW_ONE;
import package::trace::grid::Grid;

const MAX_LEVELS = 21u;

// Exact cells count from the corner of the table of the grid itself.
struct Level {
    grid: Grid,
    // The first and last exact cell of its region. It is drawn there, outside the region of the level before.
    low: vec3i,
    // Its cells are two to this power wide.
    shift: u32,
    high: vec3i,
    // The number of the grid's levels.
    count: u32,
    // An exact cell plus this, shifted down, is a cell of `grid`.
    offset: vec3i,
    padding: u32,
}

fn region_contains(level: Level, cell: vec3i) -> bool {
    return all(cell >= level.low) && all(cell <= level.high);
}

fn cell_size(level: Level) -> f32 {
    return f32(1u << level.shift);
}

// A point in a grid's cells.
struct CellPoint {
    cell: vec3i,
    // In 0..1.
    offset: vec3f,
}

// Takes a point from exact cells to those of a level.
fn point_in_level(level: Level, cell: vec3i, offset: vec3f) -> CellPoint {
    let level_offset = level.offset;
    let shifted = cell + level_offset;
    let within = vec3f(shifted & vec3((1i << level.shift) - 1)) + offset;
    return CellPoint(shifted >> vec3(level.shift), min(within / cell_size(level), vec3(BELOW_ONE)));
}
