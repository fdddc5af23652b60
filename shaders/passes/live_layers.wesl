// Live shading, handed out unmixed for a host that draws meshes between the opaque surface and the glass.

import package::feedback::check_loop_budget;
import package::frame::frame;
import package::live::shade::{pixel_of_thread, shade_live};
import package::shade::layers::write_layers;
import package::tiles::{SHADING_TILE_HEIGHT, STRIPS, TILE, Thread};

@compute @workgroup_size(TILE.x, SHADING_TILE_HEIGHT, STRIPS)
fn live_layers(thread: Thread) {
    let pixel = pixel_of_thread(thread);
    let shading = shade_live(pixel, thread);
    if all(pixel < frame.size) {
        write_layers(pixel, shading);
    }
    check_loop_budget();
}
