// One real-time sample of each pixel.

import package::camera::unit_camera_ray;
import package::feedback::check_loop_budget;
import package::frame::frame;
import package::shade::film::write_shading;
import package::shade::real_time::shade;
import package::tiles::{SHADING_TILE_HEIGHT, STRIPS, TILE, Thread, place_of};

@compute @workgroup_size(TILE.x, SHADING_TILE_HEIGHT, STRIPS)
fn lit(thread: Thread) {
    let pixel = place_of(thread);
    if any(pixel >= frame.size) {
        return;
    }
    write_shading(pixel, shade(unit_camera_ray(pixel)));
    check_loop_budget();
}
