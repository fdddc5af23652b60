// Primary rays and direct light, joined with filtered bounced light: one live sample of each pixel.

import package::camera::{SHADING_TILE_HEIGHT, TILE};
import package::feedback::check_loop_budget;
import package::frame::frame;
import package::live::shade::{pixel_of_thread, shade_live};
import package::shade::film::write_shading;

@compute @workgroup_size(TILE.x, SHADING_TILE_HEIGHT)
fn live(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    let pixel = pixel_of_thread(id.xy);
    let shading = shade_live(pixel, thread.xy);
    if all(pixel < frame.size) {
        write_shading(pixel, shading);
    }
    check_loop_budget();
}
