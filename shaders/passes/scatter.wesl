// Moves many short ranges from one staging buffer into the pools: one dispatch in place of a copy command for each.

@group(0) @binding(0) var<storage, read_write> chunk_table: array<u32>;
@group(0) @binding(1) var<storage, read_write> occupancy: array<u32>;
@group(0) @binding(2) var<storage, read_write> colors: array<u32>;

// Range r lies between the offsets in words 2r and 2r + 2. Word 2r + 1 has its pool in the top two bits, and its
// place in that pool below them.
@group(0) @binding(3) var<storage, read> staging: array<u32>;

const LANES = 64u;

@compute @workgroup_size(LANES)
fn scatter(@builtin(workgroup_id) range: vec3u, @builtin(local_invocation_index) lane: u32) {
    let first = staging[2u * range.x];
    let destination = staging[2u * range.x + 1u];
    let end = staging[2u * range.x + 2u];
    for (var at = first + lane; at < end; at += LANES) {
        let place = (destination & 0x3fffffffu) + (at - first);
        switch destination >> 30u {
            case 0u: { chunk_table[place] = staging[at]; }
            case 1u: { occupancy[place] = staging[at]; }
            default: { colors[place] = staging[at]; }
        }
    }
}
