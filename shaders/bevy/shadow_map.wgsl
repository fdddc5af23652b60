// Merges the voxels' distances from a light into one cascade of its shadow map.

// The distance to the cascade's near plane, and the depth that is lost for each unit past it.
@group(0) @binding(0) var<uniform> depth_by_distance: vec2f;
@group(0) @binding(1) var distances: texture_2d<f32>;

@fragment
fn shadow_map(@builtin(position) at: vec4f) -> @builtin(frag_depth) f32 {
    let travelled = min(textureLoad(distances, vec2u(at.xy), 0).r, 1e30);
    // Voxels before the near plane are pressed flat onto it, as Bevy does with meshes.
    return saturate(1.0 - (travelled - depth_by_distance.x) * depth_by_distance.y);
}
