// Merges the voxels' distances from a light into its shadow map.

// `src/bevy/render/optics.rs` has its twin.
struct ShadowOptics {
    // Where the traced part starts in the map, and the whole map's size.
    corner: vec2u,
    size: vec2f,
    // How far along the light's axis the rays start.
    start: f32,
    // The slope of the rays at the map's edge. It is zero for a directional light.
    slope: f32,
    // The depth that a directional light loses in each unit, or another's near plane.
    scale: f32,
}

@group(0) @binding(0) var<uniform> light: ShadowOptics;
@group(0) @binding(1) var distances: texture_2d<f32>;

@fragment
fn shadow_map(@builtin(position) at: vec4f) -> @builtin(frag_depth) f32 {
    let travelled = min(textureLoad(distances, vec2u(at.xy) - light.corner, 0).r, 1e30);
    let aside = (2.0 * at.xy / light.size - 1.0) * light.slope;
    let along = light.start + travelled * inverseSqrt(1.0 + dot(aside, aside));
    // Voxels before a cascade's near plane are pressed flat onto it, as Bevy does with meshes.
    return saturate(select(light.scale / max(along, 1e-9), 1.0 - along * light.scale, light.slope == 0.0));
}
