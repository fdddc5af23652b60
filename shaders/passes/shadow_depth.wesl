// Depth alone, of the first surface that stops light: what a shadow map wants.

import package::camera::{depth_of_miss, unit_camera_ray};
import package::feedback::{MAX_SURFACES, TOO_MANY_SURFACES, check_loop_budget, report_cap};
import package::frame::frame;
import package::math::FAR;
import package::outputs::depth_output;
import package::switches::HAS_GLASS;
import package::tiles::TILE;
import package::trace::grid::EMPTY;
import package::trace::material::is_translucent;
import package::trace::scene::{is_hit, ray_from, trace};

@compute @workgroup_size(TILE.x, TILE.y)
fn shadow_depth(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    var ray = unit_camera_ray(id.xy);
    var depth = depth_of_miss();
    var travelled = 0.0;
    for (var surface = 0u; surface < MAX_SURFACES; surface++) {
        let hit = trace(ray, FAR);
        if !is_hit(hit) {
            break;
        }
        travelled += hit.t;
        if !HAS_GLASS || (hit.voxel != EMPTY && !is_translucent(hit.voxel)) {
            depth = travelled;
            break;
        }
        ray = ray_from(hit, ray, true);
        if surface + 1u == MAX_SURFACES {
            report_cap(TOO_MANY_SURFACES);
        }
    }
    textureStore(depth_output, id.xy, vec4(depth));
    check_loop_budget();
}
