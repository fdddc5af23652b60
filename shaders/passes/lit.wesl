// One real-time sample of each pixel.

import package::camera::{SHADING_TILE_HEIGHT, TILE, unit_camera_ray};
import package::feedback::check_loop_budget;
import package::frame::frame;
import package::shade::film::write_shading;
import package::shade::real_time::shade;

@compute @workgroup_size(TILE.x, SHADING_TILE_HEIGHT)
fn lit(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    write_shading(id.xy, shade(unit_camera_ray(id.xy)));
    check_loop_budget();
}
