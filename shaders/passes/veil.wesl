// Real-time shading of the glass before each mesh.

import package::camera::unit_camera_ray;
import package::frame::frame;
import package::shade::real_time::shade;
import package::shade::shading::mesh_depth;
import package::shade::veil::{begin_veil, write_veil};
import package::tiles::TILE;

@compute @workgroup_size(TILE.x, TILE.y)
fn veil(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    mesh_depth = begin_veil(id.xy);
    if mesh_depth > 0.0 {
        write_veil(id.xy, shade(unit_camera_ray(id.xy)));
    }
}
