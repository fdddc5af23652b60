// Lines over the picture that its depth hides: chunk borders, and a grid on the ground.

const CHUNK_SIDE = 16.0;

// A line of the grid is this many pixels from the middle to where it has faded out.
const LINE_REACH = 1.0;
const AXIS_REACH = 1.5;
const Y_AXIS_LENGTH = 16.0;

// Points are measured from a chunk's corner near the eye.
struct Guides {
    // These two are `PixelRays`.
    origin: mat3x3f,
    direction: mat3x3f,
    // The point of the ground where the axes meet.
    center: vec3f,
    // 1 in x to draw chunk borders, and 1 in y to draw the grid.
    switches: vec4f,
    padding: vec4f,
}

@group(0) @binding(0) var<uniform> guides: Guides;
@group(0) @binding(1) var depths: texture_2d<f32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn cover_viewport(@builtin(vertex_index) index: u32) -> Corner {
    let clip = array(vec2(-1.0, 1.0), vec2(3.0, 1.0), vec2(-1.0, -3.0))[index];
    return Corner(vec4(clip, 0.0, 1.0), clip * vec2(0.5, -0.5) + 0.5);
}

@fragment
fn draw_guides(corner: Corner) -> @location(0) vec4f {
    let size = textureDimensions(depths);
    let pixel = min(vec2u(corner.uv * vec2f(size)), size - 1u);
    let depth = textureLoad(depths, pixel, 0).r;
    let grid = ground_grid(corner.uv * vec2f(size), depth) * guides.switches.y;
    if depth > 1e30 || guides.switches.x == 0.0 {
        return grid;
    }
    return over(chunk_borders(pixel, depth), grid);
}

// Colours are premultiplied.
fn over(top: vec4f, bottom: vec4f) -> vec4f {
    return top + bottom * (1.0 - top.a);
}

// The cover of lines that are `spacing` apart. They fade before they crowd together.
fn rules(point: vec2f, pixel_width: vec2f, spacing: f32) -> f32 {
    let pixels_away = abs(point - spacing * round(point / spacing)) / pixel_width;
    let presence = smoothstep(3.0, 12.0, spacing / max(pixel_width.x, pixel_width.y));
    return saturate(LINE_REACH - min(pixels_away.x, pixels_away.y)) * presence;
}

fn ground_grid(position: vec2f, depth: f32) -> vec4f {
    let origin = guides.origin * vec3(position, 1.0);
    let heading = guides.direction * vec3(position, 1.0);
    let direction = normalize(heading);
    let offset = origin - guides.center;
    let reach = -offset.y / select(direction.y, 1e-9, abs(direction.y) < 1e-9);
    let point = origin.xz + direction.xz * reach;
    let pixel_width = max(sqrt(dpdx(point) * dpdx(point) + dpdy(point) * dpdy(point)), vec2(1e-6));

    let cover = max(0.22 * rules(point, pixel_width, 1.0), 0.45 * rules(point, pixel_width, 8.0));
    let nearness = smoothstep(1.0, 6.0, 8.0 / max(pixel_width.x, pixel_width.y));
    let axes = saturate(AXIS_REACH - abs(point - guides.center.xz) / pixel_width) * nearness;
    var color = vec4(0.1, 0.12, 0.16, 1.0) * cover;
    color = over(vec4(0.2, 0.42, 0.95, 1.0) * axes.x, color);
    color = over(vec4(0.9, 0.25, 0.22, 1.0) * axes.y, color);
    // The margin keeps the grid off the underside of what stands on it.
    color *= f32(reach > 0.0 && reach < depth * 0.9999);

    // The Y axis is met where the ray passes nearest to it.
    let nearest = -dot(offset.xz, direction.xz) / max(dot(direction.xz, direction.xz), 1e-9);
    let beside = offset + direction * nearest;
    let width = length(guides.origin[1] + guides.direction[1] * nearest / length(heading));
    let is_seen = nearest > 0.0 && nearest < depth && beside.y > 0.0 && beside.y < Y_AXIS_LENGTH;
    let upright = select(0.0, saturate(AXIS_REACH - length(beside.xz) / width), is_seen);
    return over(vec4(0.2, 0.68, 0.3, 1.0) * upright, color);
}

// A line wherever a surface of the picture crosses from one chunk into the next.
fn chunk_borders(pixel: vec2u, depth: f32) -> vec4f {
    let at = vec3(vec2f(pixel) + 0.5, 1.0);
    let direction = guides.direction * at;
    let reach = depth / length(direction);
    let point = guides.origin * at + direction * reach;
    let pixel_width = length(guides.origin[1] + guides.direction[1] * reach);

    // The face lies in the plane of whole numbers that is nearest. It may be a chunk's wall, and is not a line for that.
    let off_grid = abs(point - round(point));
    let is_face_axis = off_grid == vec3(min(off_grid.x, min(off_grid.y, off_grid.z)));
    let off_wall = select(abs(point - CHUNK_SIDE * round(point / CHUNK_SIDE)), vec3(CHUNK_SIDE), is_face_axis);
    let pixels_away = min(off_wall.x, min(off_wall.y, off_wall.z)) / pixel_width;

    // Lines fade before they crowd together. A dark edge keeps them visible on bright ground.
    let presence = smoothstep(4.0, 16.0, CHUNK_SIDE / pixel_width);
    let line = saturate(1.1 - pixels_away) * presence;
    let edge = 0.35 * saturate(2.0 - pixels_away) * presence;
    return vec4(vec3(1.0, 0.85, 0.2) * line, max(line, edge));
}
