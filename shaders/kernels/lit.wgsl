// One real-time sample of each pixel.

@compute @workgroup_size(TILE.x, TILE.y)
fn lit(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    let ray = unit_camera_ray(id.xy);
    let shading = shade(ray);

    var sample = vec4(shading.clarity * (shading.sunlight + shading.other_light), 1.0);
    if shading.object == NO_OBJECT {
        sample = see_background(shading.clarity, ray.direction);
    }
    add_sample(id.xy, sample + vec4(shading.veil, 0.0));
    if frame.sample == 0u {
        write_geometry(id.xy, shading.first_depth, shading.first_normal);
    }
}
