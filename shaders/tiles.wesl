// The tile of pixels that a workgroup casts rays for. `Pass::tile` in `src/render/passes/mod.rs` gives the same sizes.

import package::switches::{HAS_LEVELS, LARGE_TILES};

const TILE = vec2(8u, 16u);

// The rays of a larger tile share more of the cache. In the largest, each thread gets fewer registers, so more run at once.
override SHADING_TILE_WIDTH = 16u + 48u * u32(LARGE_TILES);
override SHADING_TILE_HEIGHT = 8u << (u32(LARGE_TILES) | u32(HAS_LEVELS));
// naga panics on an array whose length is an expression of overrides, so this has a name.
override SHADING_TILE_AREA = SHADING_TILE_WIDTH * SHADING_TILE_HEIGHT;
// A workgroup's z counts strips that are `TILE.x` wide, so that the threads which run in step are a block, not a row.
override STRIPS = SHADING_TILE_WIDTH / TILE.x;

struct Thread {
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_id) in_group: vec3u,
}

fn shading_tile() -> vec2u {
    return vec2(SHADING_TILE_WIDTH, SHADING_TILE_HEIGHT);
}

fn place_in_tile(thread: Thread) -> vec2u {
    return vec2(thread.in_group.x + TILE.x * thread.in_group.z, thread.in_group.y);
}

fn place_of(thread: Thread) -> vec2u {
    return thread.group.xy * shading_tile() + place_in_tile(thread);
}
