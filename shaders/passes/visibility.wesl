// Primary visibility: one ray through each pixel's centre, and no light.

import package::camera::{camera_ray, depth_of_miss};
import package::color::to_srgb;
import package::feedback::check_loop_budget;
import package::frame::frame;
import package::math::FAR;
import package::outputs::write_geometry;
import package::switches::{COUNT_STEPS, SHOW_NORMALS, WRITE_HITS};
import package::tiles::TILE;
import package::trace::atlas::{face_color, face_index, is_textured};
import package::trace::material::plain_srgb;
import package::trace::objects::{object_number, own_cell};
import package::trace::scene::{Hit, is_hit, normal_of, trace};
import package::trace::walk::steps_taken;

@group(1) @binding(0) var color_output: texture_storage_2d<rgba8unorm, write>;
@group(1) @binding(3) var hit_output: texture_storage_2d<rgba32sint, write>;

// From black through violet, red and yellow to white at 256 steps, on a square-root scale.
fn heat(steps: u32) -> vec3f {
    let x = sqrt(f32(steps) / 256.0);
    let violet = smoothstep(0.0, 0.2, x) - smoothstep(0.2, 0.55, x);
    return vec3(smoothstep(0.05, 0.5, x), smoothstep(0.35, 0.8, x), 0.55 * violet + smoothstep(0.7, 1.0, x));
}

fn albedo_of(hit: Hit) -> vec3f {
    if is_textured(hit.voxel) {
        return to_srgb(face_color(hit.voxel, hit.point).rgb);
    }
    return plain_srgb(hit.voxel);
}

@compute @workgroup_size(TILE.x, TILE.y)
fn visibility(@builtin(global_invocation_id) id: vec3u) {
    let pixel = id.xy;
    if any(pixel >= frame.size) {
        return;
    }
    let ray = camera_ray(pixel);
    let hit = trace(ray, FAR);

    var color = vec4(0.0);
    var depth = depth_of_miss();
    var normal = vec3(0.0);
    if is_hit(hit) {
        depth = hit.t * length(ray.direction);
        normal = normal_of(hit);
        color = vec4(select(albedo_of(hit), 0.5 + 0.5 * normal, SHOW_NORMALS), 1.0);
    }
    if COUNT_STEPS {
        color = vec4(heat(steps_taken), 1.0);
    }
    textureStore(color_output, pixel, color);
    write_geometry(pixel, depth, normal);
    if WRITE_HITS {
        var record = vec4(-1);
        if is_hit(hit) {
            let object_and_face = (object_number(hit.object) << 3u) | face_index(hit.point.normal);
            record = vec4(own_cell(hit.object, hit.cell), i32(object_and_face));
        }
        textureStore(hit_output, pixel, record);
    }
    check_loop_budget();
}
