// Primary rays and direct light, joined with filtered bounced light: one live sample of each pixel.

import package::feedback::check_loop_budget;
import package::frame::frame;
import package::live::shade::{pixel_of_thread, shade_live};
import package::shade::film::write_shading;
import package::tiles::{SHADING_TILE_HEIGHT, STRIPS, TILE, Thread};

@compute @workgroup_size(TILE.x, SHADING_TILE_HEIGHT, STRIPS)
fn live(thread: Thread) {
    let pixel = pixel_of_thread(thread);
    let shading = shade_live(pixel, thread);
    if all(pixel < frame.size) {
        write_shading(pixel, shading);
    }
    check_loop_budget();
}
