// How far the surface in each pixel has moved across the picture since the view's last frame.

import package::camera::unit_camera_ray;
import package::frame::frame;
import package::math::is_finite;
import package::reprojection::{earlier_position, project_earlier};
import package::trace::ray::position_from;

@group(1) @binding(0) var depths: texture_2d<f32>;
@group(1) @binding(1) var objects: texture_2d<u32>;
@group(1) @binding(2) var motion_output: texture_storage_2d<rg32float, write>;

@compute @workgroup_size(16, 8)
fn motion(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    var moved = vec2(0.0);
    if frame.has_earlier_frame != 0u {
        let ray = unit_camera_ray(id.xy);
        let depth = textureLoad(depths, id.xy, 0).r;
        var point = vec4(ray.direction, 0.0);
        if is_finite(vec4(depth)) {
            let position = position_from(frame.eye_cell, ray) + depth * ray.direction;
            point = vec4(earlier_position(textureLoad(objects, id.xy, 0).r, position), 1.0);
        }
        // Parallel rays give the background no place in the picture.
        if point.w != 0.0 || frame.footprint.y > 0.0 {
            moved = vec2f(id.xy + frame.corner) + frame.jitter - project_earlier(point).pixel;
        }
    }
    textureStore(motion_output, id.xy, vec4(moved, 0.0, 0.0));
}
