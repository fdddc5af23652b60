// The textures of a view that every picture is written to.

@group(1) @binding(0) var color_output: texture_storage_2d<rgba8unorm, write>;
@group(1) @binding(1) var depth_output: texture_storage_2d<r32float, write>;
@group(1) @binding(2) var normal_output: texture_storage_2d<rgba32float, write>;

fn write_geometry(pixel: vec2u, depth: f32, normal: vec3f) {
    textureStore(depth_output, pixel, vec4(depth));
    if WRITE_NORMALS {
        textureStore(normal_output, pixel, vec4(normal, f32(steps_taken)));
    }
}
