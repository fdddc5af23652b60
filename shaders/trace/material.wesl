// What a voxel word means: a true colour, or a row of the palette. `src/gpu/material_rows.rs` writes the rows.

import package::color::to_linear;
import package::frame::frame;
import package::math::LOG2_E;
import package::switches::{HAS_BLOCKS, HAS_CLOUDS, HAS_GLASS, HAS_SHAPES};
import package::trace::tables::tables;

const BLOCK_TAG = 0x80000000u;
// A true colour.
const BLACK = 0x01000000u;
// Traits, in the top byte of a material's colour.
const SHAPED = 0x01000000u;
const TEXTURED = 0x02000000u;
const CUTOUT = 0x04000000u;
const TRANSLUCENT = 0x08000000u;
// A translucent face with no body behind it.
const SHEET = 0x10000000u;
const CLOUD = 0x20000000u;

// The first half of a row. The second has the tile of each face.
struct Material {
    color_and_traits: u32,
    tint: u32,
    emission: f32,
    roughness: f32,
    metal: f32,
    opacity: f32,
    // Of a cloud, its scattering.
    absorption: f32,
    ior: f32,
}

fn is_block(voxel: u32) -> bool {
    return HAS_BLOCKS && voxel >= BLOCK_TAG;
}

// The last row is the placeholder.
fn row_of(voxel: u32) -> u32 {
    return min(voxel & ~BLOCK_TAG, frame.objects_base - 1u);
}

fn material_of(voxel: u32) -> Material {
    let words = tables[row_of(voxel)][0];
    let first = bitcast<vec2f>(words.zw);
    let rest = bitcast<vec4f>(tables[row_of(voxel)][1]);
    return Material(words.x, words.y, first.x, first.y, rest.x, rest.y, rest.z, rest.w);
}

fn tile_of(voxel: u32, face: u32) -> u32 {
    return tables[row_of(voxel)][2u + (face >> 2u)][face & 3u];
}

fn has_trait(voxel: u32, traits: u32) -> bool {
    return is_block(voxel) && (material_of(voxel).color_and_traits & traits) != 0u;
}

fn is_translucent(voxel: u32) -> bool {
    return HAS_GLASS && has_trait(voxel, TRANSLUCENT);
}

fn is_cloud(voxel: u32) -> bool {
    return HAS_CLOUDS && has_trait(voxel, CLOUD);
}

fn is_shaped(voxel: u32) -> bool {
    return HAS_SHAPES && has_trait(voxel, SHAPED);
}

fn is_sheet(voxel: u32) -> bool {
    return HAS_SHAPES && has_trait(voxel, SHEET);
}

// The number of a translucent material, which is zero for any other. Among shapes, equal numbers are one body.
fn body_of(voxel: u32) -> u32 {
    if !is_block(voxel) {
        return 0u;
    }
    return tables[row_of(voxel)][3].w >> 8u;
}

fn is_same_body(voxel: u32, other: u32) -> bool {
    if HAS_SHAPES {
        return body_of(voxel) == body_of(other);
    }
    return voxel == other;
}

// Bit x + 2y + 4z is set if that eighth of a solid cell keeps out the sky.
fn octants_of(voxel: u32) -> u32 {
    if !is_block(voxel) {
        return 0xffu;
    }
    return tables[row_of(voxel)][3].w & 0xffu;
}

fn plain_srgb(voxel: u32) -> vec3f {
    var word = voxel;
    if is_block(voxel) {
        word = material_of(voxel).color_and_traits;
    }
    return unpack4x8unorm(word).rgb;
}

// The logarithm, to base two, of the share of light that crosses one cell of a translucent body.
fn extinction_of(medium: u32) -> vec3f {
    let tint = log2(max(to_linear(plain_srgb(medium)), vec3(1e-4)));
    return select(tint, vec3(-LOG2_E), is_cloud(medium)) * material_of(medium).absorption;
}

// The share of light that is left after `cells` of a translucent body.
fn transmittance_of(medium: u32, cells: f32) -> vec3f {
    return exp2(extinction_of(medium) * cells);
}
