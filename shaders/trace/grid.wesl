// The pools that all grids share, and how to read a cell from them. `src/gpu/record.rs` writes the records.

import package::switches::HAS_WINDOW;

// One word for each chunk position: where its record starts if it is occupied, or else its leap distances.
@group(0) @binding(1) var<storage, read> chunk_table: array<u32>;
// Each grid's `chunk_occupancy`, which is a bit for each chunk position, and each chunk's record: a directory word
// for each of the 64 bricks, two or three header words, the bricks' voxel masks, and perhaps a body record.
@group(0) @binding(2) var<storage, read> occupancy: array<u32>;
// Colour runs: a chunk's palette, then an index for each solid voxel.
@group(0) @binding(3) var<storage, read> colors: array<u32>;

// Cells count from the corner of the grid's table.
struct Grid {
    // That corner among the grid's own cells.
    origin: vec3i,
    table_base: u32,
    // The first and last cell that can be solid.
    low: vec3i,
    row_stride: u32,
    high: vec3i,
    slice_stride: u32,
    wrap_mask: vec3u,
    // The bit of table word n is in word n / 32 of `occupancy`, plus this.
    chunk_occupancy_shift: u32,
}

// Header words of a record.
const CHUNK_COLORS_BASE = 64u;
const CHUNK_FORMAT = 65u;
const BODY_VOXEL = 66u;
// From this bit the format word says where the body record starts, if there is one.
const BODY_RECORD_SHIFT = 8u;
const NO_RECORD = 0x80000000u;

// Fields of a solid brick's directory word.
const COLOR_OFFSET_SHIFT = 8u;
const OCCLUDER_COUNT_SHIFT = 20u;
// Rays may get through some of its voxels, and some are translucent.
const SEE_THROUGH_BRICK = 0x8000000u;
const TRANSLUCENT_BRICK = 0x10000000u;

const EMPTY = 0u;

fn grid_contains(grid: Grid, cell: vec3i) -> bool {
    return all(cell >= grid.low) && all(cell <= grid.high);
}

fn index_in_table(grid: Grid, position: vec3u) -> u32 {
    let chunk = select(position, position & grid.wrap_mask, HAS_WINDOW);
    return grid.table_base + chunk.x + chunk.y * grid.row_stride + chunk.z * grid.slice_stride;
}

fn chunk_index(grid: Grid, cell: vec3i) -> u32 {
    return index_in_table(grid, vec3u(cell >> vec3(4u)));
}

fn chunk_is_occupied(grid: Grid, index: u32) -> bool {
    let chunk_occupancy = occupancy[(index >> 5u) + grid.chunk_occupancy_shift];
    return ((chunk_occupancy >> (index & 31u)) & 1u) != 0u;
}

// The top bit of a table's word repeats the position's `chunk_occupancy`, inverted.
fn is_record(word: u32) -> bool {
    return bitcast<i32>(word) >= 0;
}

// The record in which a translucent voxel is empty and all else is solid, if the chunk with this word has one.
fn body_record(word: u32, medium: u32) -> u32 {
    if !is_record(word) {
        return NO_RECORD;
    }
    let start = extractBits(occupancy[word + CHUNK_FORMAT], BODY_RECORD_SHIFT, 8u);
    return select(NO_RECORD, word + start, (start != 0u) & (occupancy[word + BODY_VOXEL] == medium));
}

// The low byte of each coordinate in one word, from which one multiplication gathers an index.
fn pack_cell(cell: vec3u) -> u32 {
    return insertBits(insertBits(cell.x, cell.y, 8u, 8u), cell.z, 16u, 16u);
}

fn brick_in_chunk(packed_cell: u32) -> u32 {
    return ((packed_cell & 0x0c0c0cu) * 0x01041000u) >> 26u;
}

// In a brick, y runs slowest, so that each half of its mask is two level layers.
fn voxel_in_brick(packed_cell: u32) -> u32 {
    return ((packed_cell & 0x030303u) * 0x04401000u) >> 26u;
}

// The directory word of a brick that is not solid holds the empty box round it.
fn brick_is_solid(entry: u32) -> bool {
    return bitcast<i32>(entry) < 0;
}

fn brick_mask_at(entry: u32) -> u32 {
    return entry & 0xffu;
}

// Where the brick starts in its chunk's colour run.
fn color_offset(entry: u32) -> u32 {
    return extractBits(entry, COLOR_OFFSET_SHIFT, 12u);
}

// How many of the brick's cells keep out the sky.
fn brick_occluders(entry: u32) -> u32 {
    return extractBits(entry, OCCLUDER_COUNT_SHIFT, 7u);
}

// Where a cell's data is.
struct Place {
    record: u32,
    // Its brick's directory word, which is zero in an empty chunk.
    entry: u32,
    // Its bit in the brick's mask.
    bit: u32,
}

fn place_in(record: u32, cell: vec3i) -> Place {
    let packed_cell = pack_cell(vec3u(cell));
    return Place(record, occupancy[record + brick_in_chunk(packed_cell)], voxel_in_brick(packed_cell));
}

// It has no branches, so that the loads for several cells can overlap.
fn locate(grid: Grid, cell: vec3i) -> Place {
    let is_inside = all((cell >= grid.low) & (cell <= grid.high));
    let word = chunk_table[select(0u, chunk_index(grid, cell), is_inside)];
    let is_there = is_inside & is_record(word);
    let place = place_in(select(0u, word, is_there), cell);
    return Place(place.record, select(0u, place.entry, is_there), place.bit);
}

// The half of the brick's mask that has the cell's bit.
fn mask_half(place: Place) -> u32 {
    return occupancy[place.record + brick_mask_at(place.entry) + (place.bit >> 5u)];
}

fn is_solid(place: Place) -> bool {
    return brick_is_solid(place.entry) && ((mask_half(place) >> (place.bit & 31u)) & 1u) != 0u;
}

fn chunk_format(place: Place) -> u32 {
    return occupancy[place.record + CHUNK_FORMAT];
}

// The voxel in a solid cell: its brick's colour offset plus the solid cells before it give its place in the run.
fn voxel_at(place: Place) -> u32 {
    let base = occupancy[place.record + CHUNK_COLORS_BASE];
    let format = chunk_format(place);
    let width = format & 0xffu;
    if width == 0u {
        return base;
    }
    let first_half = occupancy[place.record + brick_mask_at(place.entry)];
    let before = countOneBits(mask_half(place) & ((1u << (place.bit & 31u)) - 1u))
        + select(0u, countOneBits(first_half), place.bit >= 32u);
    let bit = (color_offset(place.entry) + before) * width;
    let word = colors[base + (format >> 16u) + (bit >> 5u)];
    if width == 32u {
        return word;
    }
    return colors[base + ((word >> (bit & 31u)) & ((1u << width) - 1u))];
}
