// A picture of the surroundings. `Tables` in `src/render/sky_map.rs` says what its words are.

import package::color::unpack_rgb9e5;
import package::frame::frame;
import package::math::{BELOW_ONE, PI};

@group(0) @binding(6) var sky_map: texture_2d<u32>;

const SKY_ROW = 8192u;
const IRRADIANCE_COLUMNS = 32u;
const IRRADIANCE_ROWS = 17u;
const FIRST_PIXEL = IRRADIANCE_COLUMNS * IRRADIANCE_ROWS;
const CERTAIN = 16777216.0;

fn sky_word(index: u32) -> u32 {
    return textureLoad(sky_map, vec2(index % SKY_ROW, index / SKY_ROW), 0).r;
}

// From (0, 0) at the picture's top left to just under (1, 1).
fn place_in_sky(direction: vec3f) -> vec2f {
    // At a pole both of these would be zero, for which `atan2` is not defined.
    let around = atan2(direction.x, select(-direction.z, 1e-20, direction.z == 0.0)) / (2.0 * PI);
    let place = vec2(fract(0.5 + around + frame.sky_map.turn), acos(clamp(direction.y, -1.0, 1.0)) / PI);
    return clamp(place, vec2(0.0), vec2(BELOW_ONE));
}

// Blends the four nearest entries of a table that wraps round. Entries stand at whole positions.
fn blend_in_sky(first: u32, size: vec2u, position: vec2f) -> vec3f {
    var sum = vec3(0.0);
    for (var corner = 0u; corner < 4u; corner++) {
        let entry = floor(position) + vec2f(vec2(corner & 1u, corner >> 1u));
        let nearness = 1.0 - abs(entry - position);
        let index = min(u32(max(entry.y, 0.0)), size.y - 1u) * size.x + u32(entry.x + f32(size.x)) % size.x;
        sum += nearness.x * nearness.y * unpack_rgb9e5(sky_word(first + index));
    }
    return sum * frame.sky_map.scale;
}

// As the camera sees it.
fn map_color(direction: vec3f) -> vec3f {
    return blend_in_sky(FIRST_PIXEL, frame.sky_map.size, place_in_sky(direction) * vec2f(frame.sky_map.size) - 0.5);
}

// As light. Blending would spread a sun into cells that are seldom aimed at.
fn map_radiance(direction: vec3f) -> vec3f {
    return radiance_at(place_in_sky(direction));
}

fn radiance_at(place: vec2f) -> vec3f {
    let size = frame.sky_map.size;
    let pixel = min(vec2u(place * vec2f(size)), size - 1u);
    return unpack_rgb9e5(sky_word(FIRST_PIXEL + pixel.y * size.x + pixel.x)) * frame.sky_map.scale;
}

// The light on a matte, white surface that nothing shades.
fn map_light(normal: vec3f) -> vec3f {
    const SIZE = vec2(IRRADIANCE_COLUMNS, IRRADIANCE_ROWS);
    return blend_in_sky(0u, SIZE, place_in_sky(normal) * vec2f(SIZE - vec2(0u, 1u)));
}

fn first_row_chance() -> u32 {
    return FIRST_PIXEL + frame.sky_map.size.x * frame.sky_map.size.y;
}

fn first_cell_chance(row: u32) -> u32 {
    return first_row_chance() + frame.sky_map.cells.y + row * frame.sky_map.cells.x;
}

// The entry of a list of running chances that a number from 0 to 1 falls in.
fn choose_in_sky(first: u32, count: u32, random: f32) -> u32 {
    var low = 0u;
    var high = count - 1u;
    while low < high {
        let middle = (low + high) / 2u;
        if sky_word(first + middle) > u32(random * CERTAIN) {
            high = middle;
        } else {
            low = middle + 1u;
        }
    }
    return low;
}

fn chance_in_sky(first: u32, entry: u32) -> f32 {
    return f32(sky_word(first + entry) - select(sky_word(first + entry - 1u), 0u, entry == 0u)) / CERTAIN;
}

// The density of a direction in a cell, times π. `radius` is its distance from the vertical axis.
fn pdf_in_cell(cell: vec2u, radius: f32) -> f32 {
    let chance = chance_in_sky(first_row_chance(), cell.y) * chance_in_sky(first_cell_chance(cell.y), cell.x);
    return chance * f32(frame.sky_map.cells.x * frame.sky_map.cells.y) / (2.0 * PI * max(radius, 1e-6));
}

struct MapSample {
    direction: vec3f,
    radiance: vec3f,
    pdf: f32,
}

// A direction in proportion to its light. One pair of numbers picks a cell, and the other a point in it.
// Its light is looked up by that point, as `acos` is too coarse to find the cell again from the direction.
fn sample_map(choice: vec2f, spot: vec2f) -> MapSample {
    let cells = frame.sky_map.cells;
    let row = choose_in_sky(first_row_chance(), cells.y, choice.x);
    let cell = vec2(choose_in_sky(first_cell_chance(row), cells.x, choice.y), row);
    // Kept off the cell's border, where rounding would find its neighbour's light.
    let place = (vec2f(cell) + clamp(spot, vec2(0.001), vec2(0.999))) / vec2f(cells);
    let around = 2.0 * PI * (fract(place.x - frame.sky_map.turn) - 0.5);
    let radius = sin(PI * place.y);
    let direction = vec3(radius * sin(around), cos(PI * place.y), -radius * cos(around));
    // WGSL promises only 11 bits of `sin` and `cos`.
    return MapSample(normalize(direction), radiance_at(place), pdf_in_cell(cell, radius));
}

// The density with which `sample_map` gives a direction, times π.
fn map_pdf(direction: vec3f) -> f32 {
    let cells = frame.sky_map.cells;
    return pdf_in_cell(min(vec2u(place_in_sky(direction) * vec2f(cells)), cells - 1u), length(direction.xz));
}
