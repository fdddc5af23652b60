// Draws a line wherever a surface of the picture crosses from one chunk into the next.

const CHUNK_SIDE = 16.0;

// `PixelRays`, with the origin measured from a chunk's corner near the eye.
struct Rays {
    origin: mat3x3f,
    direction: mat3x3f,
}

@group(0) @binding(0) var<uniform> rays: Rays;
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
fn chunk_borders(corner: Corner) -> @location(0) vec4f {
    let size = textureDimensions(depths);
    let pixel = min(vec2u(corner.uv * vec2f(size)), size - 1u);
    let depth = textureLoad(depths, pixel, 0).r;
    if depth > 1e30 {
        discard;
    }
    let at = vec3(vec2f(pixel) + 0.5, 1.0);
    let direction = rays.direction * at;
    let reach = depth / length(direction);
    let point = rays.origin * at + direction * reach;
    let pixel_width = length(rays.origin[1] + rays.direction[1] * reach);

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
