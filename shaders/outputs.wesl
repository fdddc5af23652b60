// What a pass that casts the camera's rays writes beside its colour.

import package::switches::{WRITE_NORMALS, WRITE_OBJECTS};
import package::trace::objects::object_number;
import package::trace::walk::steps_taken;

@group(1) @binding(1) var depth_output: texture_storage_2d<r32float, write>;
@group(1) @binding(2) var normal_output: texture_storage_2d<rgba32float, write>;
@group(1) @binding(3) var object_output: texture_storage_2d<r32uint, write>;

fn write_geometry(pixel: vec2u, depth: f32, normal: vec3f) {
    textureStore(depth_output, pixel, vec4(depth));
    if WRITE_NORMALS {
        textureStore(normal_output, pixel, vec4(normal, f32(steps_taken)));
    }
}

fn write_object(pixel: vec2u, object: u32) {
    if WRITE_OBJECTS {
        textureStore(object_output, pixel, vec4(object_number(object)));
    }
}
