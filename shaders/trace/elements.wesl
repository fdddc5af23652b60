// The boxes and planes that shapes are made of. `src/gpu/shapes.rs` writes them.

import package::frame::frame;
import package::math::{greatest, least};
import package::trace::material::{BLOCK_TAG, row_of};
import package::trace::tables::tables;
import package::trace::walk::LEAST_HEADING;

// The flags of an element. The six bits below them say which faces it has, in the order of `face_index`.
const ROTATED = 0x40u;
// It has an inside, so a ray that is in it has met it.
const CLOSED = 0x80u;
// It is translucent, and has a volume or none.
const BODY = 0x100u;
const FILM = 0x200u;
// From this bit, which of its faces are cut-outs.
const HOLES_SHIFT = 10u;

// A shape's word has the address of its first element, and from this bit their number.
const ELEMENT_COUNT_SHIFT = 22u;

// Shapes lie after the palette's rows. Their addresses count back from the end, so a new row changes none.
fn block_at(address: u32) -> u32 {
    return frame.objects_base - 2u - address;
}

struct Elements {
    first: u32,
    end: u32,
}

fn elements_of(voxel: u32) -> Elements {
    let word = tables[row_of(voxel)][3].z;
    let first = extractBits(word, 0u, ELEMENT_COUNT_SHIFT);
    return Elements(first, first + (word >> ELEMENT_COUNT_SHIFT));
}

struct Element {
    address: u32,
    // If it is rotated, its corners count from the origin of the rotation.
    low: vec3f,
    flags: u32,
    high: vec3f,
    first_face: u32,
}

fn element_at(address: u32) -> Element {
    let first = tables[block_at(address)][0];
    let second = tables[block_at(address)][1];
    return Element(address, bitcast<vec3f>(first.xyz), first.w, bitcast<vec3f>(second.xyz), second.w);
}

// Each face is a row like a block's, so it is shaded as one. The face must be there.
fn face_voxel(element: Element, side: u32) -> u32 {
    return BLOCK_TAG | block_at(element.first_face + countOneBits(extractBits(element.flags, 0u, side)));
}

// It leaves the part along a coordinate axis of rotation exact, so a face in a cell's wall stays there.
fn rotate(quaternion: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(quaternion.xyz, cross(quaternion.xyz, vector) + quaternion.w * vector);
}

fn rotation_of(element: Element) -> vec4f {
    return bitcast<vec4f>(tables[block_at(element.address)][2]);
}

// A ray within one cell. It starts where it comes in, so its precision does not depend on how far it has come.
struct CellRay {
    origin: vec3f,
    direction: vec3f,
    inverse: vec3f,
}

fn cell_ray(origin: vec3f, direction: vec3f) -> CellRay {
    let heading = max(abs(direction), vec3(LEAST_HEADING));
    return CellRay(origin, direction, 1.0 / select(-heading, heading, direction >= vec3(0.0)));
}

fn ray_in_box(element: Element, ray: CellRay) -> CellRay {
    if (element.flags & ROTATED) == 0u {
        return ray;
    }
    let back = rotation_of(element) * vec4(-1.0, -1.0, -1.0, 1.0);
    let pivot = bitcast<vec3f>(tables[block_at(element.address)][3].xyz);
    return cell_ray(rotate(back, ray.origin - pivot), rotate(back, ray.direction));
}

// When a ray enters and leaves the slab of a box on each axis, and the box itself. Boxes that share a plane get the same
// time for it, so there is no crack between them.
struct Span {
    entries: vec3f,
    exits: vec3f,
    near: f32,
    far: f32,
}

fn span_of(low: vec3f, high: vec3f, ray: CellRay) -> Span {
    let to_low = (low - ray.origin) * ray.inverse;
    let to_high = (high - ray.origin) * ray.inverse;
    let entries = min(to_low, to_high);
    let exits = max(to_low, to_high);
    return Span(entries, exits, greatest(entries), least(exits));
}

// The side that looks toward a ray, on the first axis whose time is `t`.
fn side_at(times: vec3f, t: f32, ray: CellRay) -> u32 {
    let sides = select(vec3(0u, 1u, 2u), vec3(3u, 4u, 5u), ray.inverse < vec3(0.0));
    return select(select(sides.z, sides.y, times.y == t), sides.x, times.x == t);
}

// Where a ray is at `t`, along the two axes that follow a side's own.
fn place_on_side(side: u32, ray: CellRay, t: f32) -> vec2f {
    let point = fma(vec3(t), ray.direction, ray.origin);
    return select(select(point.xy, point.zx, side == 1u || side == 4u), point.yz, side == 0u || side == 3u);
}

fn normal_of_side(side: u32) -> vec3f {
    return vec3f(vec3(side) == vec3(3u, 4u, 5u)) - vec3f(vec3(side) == vec3(0u, 1u, 2u));
}

// The box round all that glows in a shape that does, within its cell.
struct GlowBox {
    center: vec3f,
    reach: vec3f,
}

fn glow_box_of(voxel: u32) -> GlowBox {
    let block = block_at(elements_of(voxel).end);
    return GlowBox(bitcast<vec3f>(tables[block][0].xyz), bitcast<vec3f>(tables[block][1].xyz));
}
