// Depth alone, of the first surface that stops light: what a shadow map wants.

const MAX_SURFACES = 64u;

@compute @workgroup_size(TILE.x, TILE.y)
fn shadow_depth(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    var ray = unit_camera_ray(id.xy);
    var depth = depth_of_miss();
    var travelled = 0.0;
    for (var surface = 0u; surface < MAX_SURFACES; surface++) {
        let hit = trace(ray, FAR);
        if !is_hit(hit) {
            break;
        }
        travelled += hit.t;
        if !HAS_GLASS || (hit.voxel != EMPTY && !is_translucent(hit.voxel)) {
            depth = travelled;
            break;
        }
        ray = ray_from(hit, ray, true);
    }
    textureStore(depth_output, id.xy, vec4(depth));
}
