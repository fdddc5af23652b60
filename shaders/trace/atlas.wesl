// Block textures. `src/gpu/atlas_texture.rs` lays the tiles out.

import package::color::to_linear;
import package::frame::frame;
import package::switches::HAS_TEXTURES;
import package::trace::material::{TEXTURED, has_trait, material_of, plain_srgb, tile_of};

@group(0) @binding(5) var atlas: texture_2d_array<f32>;

// Where a ray crosses a face of a cell.
struct FacePoint {
    normal: vec3i,
    // Within the cell, in 0..1.
    offset: vec3f,
    // The width of the ray's pixel there, in cells.
    footprint: f32,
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

fn mip_level(point: FacePoint) -> f32 {
    return min(log2(max(point.footprint * f32(frame.atlas.tile_size), 1.0)), f32(frame.atlas.last_mip));
}

fn is_hole(voxel: u32, point: FacePoint) -> bool {
    return texel(tile_of(voxel, face_index(point.normal)), face_uv(point), u32(mip_level(point))).a < 0.5;
}

fn is_textured(voxel: u32) -> bool {
    return HAS_TEXTURES && has_trait(voxel, TEXTURED);
}

// The linear colour and alpha of a face. Texels stay crisp up close, and mips blend into one another.
fn face_color(voxel: u32, point: FacePoint) -> vec4f {
    if !is_textured(voxel) {
        return vec4(to_linear(plain_srgb(voxel)), 1.0);
    }
    let tile = tile_of(voxel, face_index(point.normal));
    let uv = face_uv(point);
    let level = mip_level(point);
    var color = texel(tile, uv, u32(level));
    if fract(level) > 0.0 {
        color = mix(color, texel(tile, uv, u32(level) + 1u), fract(level));
    }
    let tint = material_of(voxel).tint;
    if tint != 0xffffffffu {
        color *= vec4(to_linear(unpack4x8unorm(tint).rgb), 1.0);
    }
    return color;
}
