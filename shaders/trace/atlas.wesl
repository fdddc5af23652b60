// Block textures. `src/gpu/atlas_texture.rs` lays the tiles out.

import package::color::to_linear;
import package::frame::frame;
import package::switches::{HAS_SHAPES, HAS_TEXTURES};
import package::trace::material::{TEXTURED, has_trait, material_of, plain_srgb, row_of, tile_of};
import package::trace::tables::tables;

@group(0) @binding(5) var atlas: texture_2d_array<f32>;

// Where a ray crosses a face of a cell, or of a shape in it.
struct FacePoint {
    // On a rotated element, the nearest axis.
    normal: vec3i,
    // Within the cell, in 0..1.
    offset: vec3f,
    // The width of the ray's pixel there, in cells.
    footprint: f32,
    // On a shape, the true normal and the place in the face's plane. Both are zero on a cube.
    exact_normal: vec3f,
    on_face: vec2f,
}

fn point_on_cube(normal: vec3i, offset: vec3f, footprint: f32) -> FacePoint {
    return FacePoint(normal, offset, footprint, vec3(0.0), vec2(0.0));
}

fn is_on_shape(point: FacePoint) -> bool {
    return HAS_SHAPES && any(point.exact_normal != vec3(0.0));
}

fn normal_at(point: FacePoint) -> vec3f {
    return select(vec3f(point.normal), point.exact_normal, is_on_shape(point));
}

// A slanted face stretches the pixel one way only. The mean of both ways neither blurs nor shimmers much.
fn slanted_footprint(footprint: vec2f, t: f32, normal: vec3f, direction: vec3f) -> f32 {
    let facing = abs(dot(normal, direction)) * inverseSqrt(dot(direction, direction));
    return (footprint.x + t * footprint.y) * inverseSqrt(max(facing, 1e-3));
}

// In the order -X, -Y, -Z, +X, +Y, +Z.
fn face_index(normal: vec3i) -> u32 {
    return u32(abs(normal.y) + 2 * abs(normal.z)) + select(0u, 3u, normal.x + normal.y + normal.z > 0);
}

// Seen from outside, u runs right and v runs down. On the top, the tile's upper edge lies toward -Z.
fn face_uv(point: FacePoint) -> vec2f {
    let n = vec3f(point.normal);
    let p = point.offset - 0.5;
    return 0.5 + select(vec2(p.x * n.z - p.z * n.x, -p.y), vec2(p.x, p.z * n.y), point.normal.y != 0);
}

fn texel(tile: u32, uv: vec2f, mip: u32) -> vec4f {
    let size = frame.atlas.tile_size;
    let strip_height = max(size, 4u);
    // Mips sit side by side, and none takes less than four texels.
    let halvings = min(mip, firstLeadingBit(strip_height) - 2u);
    let mip_start = 2u * (strip_height - (strip_height >> halvings)) + 4u * (mip - halvings);
    let column = extractBits(tile, 0u, frame.atlas.column_bits);
    let row = extractBits(tile, frame.atlas.column_bits, frame.atlas.row_bits);
    let page = tile >> (frame.atlas.column_bits + frame.atlas.row_bits);
    let inside = min(vec2u(uv * f32(size >> mip)), vec2((size >> mip) - 1u));
    return textureLoad(atlas, vec2(column * frame.atlas.strip_width + mip_start, row * strip_height) + inside, page, 0);
}

struct TilePoint {
    tile: u32,
    uv: vec2f,
    mip_level: f32,
}

fn mip_level(tiles_in_pixel: f32) -> f32 {
    return min(log2(max(tiles_in_pixel * f32(frame.atlas.tile_size), 1.0)), f32(frame.atlas.last_mip));
}

fn tile_point_on_cube(voxel: u32, point: FacePoint) -> TilePoint {
    return TilePoint(tile_of(voxel, face_index(point.normal)), face_uv(point), mip_level(point.footprint));
}

fn tile_point_on_shape(face: u32, on_face: vec2f, footprint: f32) -> TilePoint {
    let origin_and_step = bitcast<vec4f>(tables[row_of(face)][2]);
    let words = tables[row_of(face)][3];
    let steps = mat2x2(origin_and_step.zw, bitcast<vec2f>(words.xy));
    let stretch = max(abs(steps[0]), abs(steps[1]));
    let uv = saturate(origin_and_step.xy + steps * on_face);
    return TilePoint(words.z, uv, mip_level(footprint * max(stretch.x, stretch.y)));
}

fn tile_point(voxel: u32, point: FacePoint) -> TilePoint {
    if is_on_shape(point) {
        return tile_point_on_shape(voxel, point.on_face, point.footprint);
    }
    return tile_point_on_cube(voxel, point);
}

fn is_hole(at: TilePoint) -> bool {
    return texel(at.tile, at.uv, u32(at.mip_level)).a < 0.5;
}

fn is_textured(voxel: u32) -> bool {
    return HAS_TEXTURES && has_trait(voxel, TEXTURED);
}

// The linear colour and alpha of a face. Texels stay crisp up close, and mips blend into one another.
fn face_color(voxel: u32, point: FacePoint) -> vec4f {
    if !is_textured(voxel) {
        return vec4(to_linear(plain_srgb(voxel)), 1.0);
    }
    let at = tile_point(voxel, point);
    var color = texel(at.tile, at.uv, u32(at.mip_level));
    if fract(at.mip_level) > 0.0 {
        color = mix(color, texel(at.tile, at.uv, u32(at.mip_level) + 1u), fract(at.mip_level));
    }
    let tint = material_of(voxel).tint;
    if tint != 0xffffffffu {
        color *= vec4(to_linear(unpack4x8unorm(tint).rgb), 1.0);
    }
    return color;
}
