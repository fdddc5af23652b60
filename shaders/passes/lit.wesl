// One real-time sample of each pixel.

import package::camera::{TILE, unit_camera_ray};
import package::caps::check_loop_budget;
import package::frame::frame;
import package::outputs::{write_geometry, write_object};
import package::shade::film::{see_background, write_sample};
import package::shade::real_time::shade;
import package::trace::ray::NO_OBJECT;

@compute @workgroup_size(TILE.x, TILE.y)
fn lit(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    let ray = unit_camera_ray(id.xy);
    let shading = shade(ray);

    var sample = vec4(shading.transmittance * (shading.sunlight + shading.other_light), 1.0);
    if shading.object == NO_OBJECT {
        sample = see_background(shading.transmittance, ray.direction);
    }
    write_sample(id.xy, sample + vec4(shading.in_scattered, 0.0));
    if frame.sample == 0u {
        write_geometry(id.xy, shading.first_depth, shading.first_normal);
        write_object(id.xy, shading.first_object);
    }
    check_loop_budget();
}
