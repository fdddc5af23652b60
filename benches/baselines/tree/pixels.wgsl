// One ray through each pixel's centre.

struct Camera {
    // Takes a pixel's (x, y, 1) to its ray's direction.
    direction: mat3x3f,
    cell: vec3i,
    offset: vec3f,
    size: vec2u,
}

@group(1) @binding(0) var<uniform> camera: Camera;
@group(1) @binding(1) var color_output: texture_storage_2d<rgba8unorm, write>;
@group(1) @binding(2) var depth_output: texture_storage_2d<r32float, write>;

@compute @workgroup_size(8, 8)
fn pixels(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    if all(id.xy < camera.size) {
        let direction = camera.direction * vec3(vec2f(id.xy) + 0.5, 1.0);
        let hit = cast_ray(camera.cell, camera.offset, direction, 1e30, lane);
        textureStore(color_output, id.xy, unpack4x8unorm(hit.color));
        textureStore(depth_output, id.xy, vec4(select(infinity(), hit.t * length(direction), hit.found)));
    }
}
