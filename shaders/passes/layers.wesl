// Real-time shading, handed out unmixed for a host that draws meshes between the opaque surface and the glass.

import package::camera::{SHADING_TILE_HEIGHT, TILE, unit_camera_ray};
import package::feedback::check_loop_budget;
import package::frame::frame;
import package::shade::layers::write_layers;
import package::shade::real_time::shade;

@compute @workgroup_size(TILE.x, SHADING_TILE_HEIGHT)
fn layers(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    write_layers(id.xy, shade(unit_camera_ray(id.xy)));
    check_loop_budget();
}
