// Real-time shading, handed out unmixed for a host that draws meshes between the opaque surface and the glass.
// `Mode::Layers` documents the outputs.

@group(1) @binding(0) var surface_output: texture_storage_2d<rgba32uint, write>;
@group(1) @binding(1) var depth_output: texture_storage_2d<r32float, write>;
@group(1) @binding(2) var veil_output: texture_storage_2d<rgba32uint, write>;
@group(1) @binding(3) var object_output: texture_storage_2d<r32uint, write>;

fn pack_colors(first: vec3f, second: vec3f) -> vec3u {
    const LARGEST_HALF = vec3(65504.0);
    let a = min(first, LARGEST_HALF);
    let b = min(second, LARGEST_HALF);
    return vec3(pack2x16float(vec2(a.r, b.r)), pack2x16float(vec2(a.g, b.g)), pack2x16float(vec2(a.b, b.b)));
}

fn pack_normal(normal: vec3f) -> u32 {
    let parts = vec3u(round(normal * 511.0) + 511.0);
    return parts.x | parts.y << 10u | parts.z << 20u;
}

@compute @workgroup_size(TILE.x, TILE.y)
fn layers(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    let shading = shade(unit_camera_ray(id.xy));
    let light = pack_colors(shading.other_light * frame.exposure, shading.sunlight * frame.exposure);
    textureStore(surface_output, id.xy, vec4(light, pack_normal(shading.normal)));
    textureStore(depth_output, id.xy, vec4(shading.depth));
    textureStore(object_output, id.xy, vec4(shading.object));
    if HAS_GLASS {
        let veil = pack_colors(shading.veil * frame.exposure, shading.clarity);
        textureStore(veil_output, id.xy, vec4(veil, bitcast<u32>(shading.first_depth)));
    }
}
