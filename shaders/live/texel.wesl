// Bounced light is kept at a lower resolution than the picture. Each texel belongs to one plane of voxel faces.
//
// The upper half of a texture has the diffuse light on what a ray ends on. In a scene that has any gloss, the lower
// half has the light that the first glossy or translucent surface reflects. Neither includes the surface's colour.

import package::frame::frame;
import package::math::{LARGEST_HALF, hash};

struct Texel {
    // From `plane_key`.
    key: u32,
    light: vec3f,
    // The standard deviation of its brightness: of one sample in the history, and of the mean once filtered.
    deviation: f32,
    // How many frames it is the mean of.
    frames: f32,
    // Its width in the object's cells.
    width: f32,
}

const NO_KEY = 0u;

const DIFFUSE = 0u;
const REFLECTED = 1u;

// Coordinates of planes count in these parts of a cell. A step has a plane of its own, and a carpet shares the floor's.
const PLANES_IN_CELL = 4;

// Names a plane of faces with whole numbers: from the top a hash of the object and of the mirrors that it is seen
// in, the half of the texture, the face's direction, and sixteen bits of its coordinate.
fn plane_key(object: u32, mirrors: u32, half: u32, face: u32, coordinate: i32) -> u32 {
    let owner = hash(object * 64u + mirrors) & 0xfff00000u;
    return owner | (half << 19u) | ((face + 1u) << 16u) | (u32(coordinate) & 0xffffu);
}

// How much of a texel's light applies to a surface. Planes must be the same until voxels are smaller than `span`, the
// distance in cells over which texels are being mixed. From there on a parallel plane nearby will do.
fn likeness(key: u32, other: u32, span: f32) -> f32 {
    let gap = f32(abs(bitcast<i32>((key - other) << 16u) >> 16u)) / f32(PLANES_IN_CELL);
    return select(0.0, saturate(1.0 - gap / max(span, 1e-3)), (key ^ other) < 0x10000u);
}

fn pack_texel(texel: Texel) -> vec4u {
    let values = clamp(vec4(texel.light, texel.deviation), vec4(-LARGEST_HALF), vec4(LARGEST_HALF));
    let sizes = vec2(texel.frames, min(texel.width, LARGEST_HALF));
    return vec4(texel.key, pack2x16float(values.xy), pack2x16float(values.zw), pack2x16float(sizes));
}

fn unpack_texel(words: vec4u) -> Texel {
    let values = vec4(unpack2x16float(words.y), unpack2x16float(words.z));
    let sizes = unpack2x16float(words.w);
    return Texel(words.x, values.xyz, values.w, sizes.x, sizes.y);
}

// The size of one half.
fn texel_counts() -> vec2u {
    return (frame.size + frame.texel_side - 1u) / frame.texel_side;
}

// Places beyond the picture's edge give the nearest texel within it.
fn load_texel(texels: texture_2d<u32>, half: u32, place: vec2i) -> Texel {
    let counts = vec2i(texel_counts());
    let inside = clamp(place, vec2(0), counts - 1);
    return unpack_texel(textureLoad(texels, inside + vec2(0, i32(half) * counts.y), 0));
}
