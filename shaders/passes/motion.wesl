// How far the surface in each pixel has moved across the picture since the view's last frame.

import package::frame::frame;
import package::reprojection::{motion_of, point_in_pixel};

@group(1) @binding(0) var depths: texture_2d<f32>;
@group(1) @binding(1) var objects: texture_2d<u32>;
@group(1) @binding(2) var motion_output: texture_storage_2d<rg32float, write>;

@compute @workgroup_size(16, 8)
fn motion(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    let point = point_in_pixel(id.xy, textureLoad(depths, id.xy, 0).r);
    let moved = motion_of(id.xy, point, textureLoad(objects, id.xy, 0).r);
    textureStore(motion_output, id.xy, vec4(moved, 0.0, 0.0));
}
