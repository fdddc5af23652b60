// Light probes: a lattice of points, each with the bounced light that a matte surface there would get on six sides.
// `src/render/probes.rs` gives the orders.

const LATTICE_WIDTH = 96u;
const LATTICE_HEIGHT = 48u;
const LATTICE = vec3(LATTICE_WIDTH, LATTICE_HEIGHT, LATTICE_WIDTH);
const MAX_PROBE_TASKS = 512u;

struct ProbeTask {
    place: vec3i,
    // The weight of this frame's samples.
    blend: f32,
}

struct ProbeOrders {
    // The lattice's lowest probe, and where that is from `frame.eye_cell`.
    first_place: vec3i,
    spacing: f32,
    first_position: vec3f,
    clock: u32,
    // The box of probes that go to the texture, from the lowest.
    shown_corner: vec3u,
    shown_size: vec3u,
    // What the host adds by itself.
    ambient: vec3f,
    @align(16) tasks: array<ProbeTask, MAX_PROBE_TASKS>,
}

const UNTRACED = 0u;
const OPEN = 1u;
const BURIED = 2u;

struct Probe {
    place: vec3i,
    state: u32,
    // In half floats, for +X, −X, +Y and so on.
    sides: array<vec2u, 6>,
}

@group(1) @binding(0) var<storage, read_write> probes: array<Probe>;
@group(1) @binding(2) var<uniform> orders: ProbeOrders;

// The lattice wraps round, so that nothing is copied when it moves.
fn probe_index(place: vec3i) -> u32 {
    let wrapped = (bitcast<vec3u>(place) + vec3(0x80000000u) / LATTICE * LATTICE) % LATTICE;
    return wrapped.x + LATTICE.x * (wrapped.y + LATTICE.y * wrapped.z);
}

fn state_of_probe(place: vec3i) -> u32 {
    let index = probe_index(place);
    let held = probes[index].place;
    return select(UNTRACED, probes[index].state, all(held == place));
}

fn side_of_probe(place: vec3i, side: u32) -> vec3f {
    let words = probes[probe_index(place)].sides[side];
    return vec3(unpack2x16float(words.x), unpack2x16float(words.y).x);
}

fn facing_of_side(side: u32) -> vec3f {
    return select(vec3(0.0), vec3(1.0 - 2.0 * f32(side & 1u)), vec3(0u, 1u, 2u) == vec3(side >> 1u));
}
