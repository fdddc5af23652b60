// Casts a buffer of rays. `src/render/rays.rs` has the twins of both structs.

import package::camera::depth_of_miss;
import package::frame::frame;
import package::math::{BELOW_ONE, FAR, is_finite};
import package::trace::atlas::face_index;
import package::trace::material::plain_srgb;
import package::trace::objects::{object_number, own_cell};
import package::trace::ray::{NO_OBJECT, Ray};
import package::trace::scene::{is_hit, trace};

struct GpuRay {
    cell: vec3i,
    offset: vec3f,
    direction: vec3f,
    max_distance: f32,
}

struct GpuHit {
    cell: vec3i,
    face: u32,
    distance: f32,
    color: u32,
    object: u32,
}

@group(1) @binding(0) var<storage, read> rays: array<GpuRay>;
@group(1) @binding(1) var<storage, read_write> hits: array<GpuHit>;

// One axis of a dispatch is too short for millions of rays, so they are laid out in rows.
@compute @workgroup_size(64)
fn cast_rays(@builtin(global_invocation_id) id: vec3u) {
    let index = id.y * frame.size.x + id.x;
    if index >= arrayLength(&rays) {
        return;
    }
    var ray: Ray;
    ray.cell = rays[index].cell;
    ray.offset = clamp(rays[index].offset, vec3(0.0), vec3(BELOW_ONE));
    ray.direction = rays[index].direction;
    ray.object = NO_OBJECT;
    let length = length(ray.direction);

    var result = GpuHit(vec3(0), 0u, depth_of_miss(), 0u, NO_OBJECT);
    if is_finite(vec4(ray.direction, length)) && length > 0.0 && length < FAR {
        let hit = trace(ray, min(rays[index].max_distance / length, FAR));
        if is_hit(hit) {
            let cell = own_cell(hit.object, hit.cell);
            let color = pack4x8unorm(vec4(plain_srgb(hit.voxel), 1.0));
            result = GpuHit(cell, face_index(hit.point.normal), hit.t * length, color, object_number(hit.object));
        }
    }
    hits[index] = result;
}
