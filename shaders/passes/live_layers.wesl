// Live shading, handed out unmixed for a host that draws meshes between the opaque surface and the glass.

import package::camera::{SHADING_TILE_HEIGHT, TILE};
import package::feedback::check_loop_budget;
import package::frame::frame;
import package::live::shade::{pixel_of_thread, shade_live};
import package::shade::layers::write_layers;

@compute @workgroup_size(TILE.x, SHADING_TILE_HEIGHT)
fn live_layers(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    let pixel = pixel_of_thread(id.xy);
    let shading = shade_live(pixel, thread.xy);
    if all(pixel < frame.size) {
        write_layers(pixel, shading);
    }
    check_loop_budget();
}
