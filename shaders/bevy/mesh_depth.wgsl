// Finds how far each pixel's mesh is along its ray, or writes zero where there is none.

#import voxcast::common::{Optics, point_at}

@group(0) @binding(0) var<uniform> optics: Optics;
@group(0) @binding(1) var distances: texture_2d<f32>;
#ifdef MULTISAMPLED
@group(0) @binding(2) var depths: texture_depth_multisampled_2d;
#else
@group(0) @binding(2) var depths: texture_depth_2d;
#endif
@group(0) @binding(3) var mesh_distances: texture_storage_2d<r32float, write>;

@compute @workgroup_size(16, 8)
fn mesh_depth(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(distances)) {
        return;
    }
    var depth = textureLoad(depths, id.xy + optics.corner, 0);
#ifdef MULTISAMPLED
    // With the furthest sample, a mesh's edge blends into the water round it.
    for (var sample = 1u; sample < textureNumSamples(depths); sample++) {
        depth = min(depth, textureLoad(depths, id.xy + optics.corner, i32(sample)));
    }
#endif
    var distance = 0.0;
    if depth > 1.00001 * point_at(optics, id.xy, textureLoad(distances, id.xy, 0).r).depth {
        let at = vec3(vec2f(id.xy) + 0.5, 1.0);
        let start = optics.clip_from_eye * vec4(optics.ray_origin * at, 1.0);
        let pace = optics.clip_from_eye * vec4(normalize(optics.ray_direction * at), 0.0);
        let z = (depth - optics.depth_range.x) / (optics.depth_range.y - optics.depth_range.x);
        distance = (z * start.w - start.z) / (pace.z - z * pace.w);
    }
    textureStore(mesh_distances, id.xy, vec4(distance));
}
