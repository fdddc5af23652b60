// A buffer of rays, in the records of `Renderer::cast_rays`. Directions have unit length.

struct RayRecord {
    cell: vec3i,
    offset: vec3f,
    direction: vec3f,
    max_distance: f32,
}

struct HitRecord {
    cell: vec3i,
    face: u32,
    distance: f32,
    color: u32,
    object: u32,
}

@group(1) @binding(0) var<storage, read> ray_records: array<RayRecord>;
@group(1) @binding(1) var<storage, read_write> hit_records: array<HitRecord>;

@compute @workgroup_size(64)
fn rays(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    if id.x < arrayLength(&ray_records) {
        let ray = ray_records[id.x];
        let hit = cast_ray(ray.cell, ray.offset, ray.direction, ray.max_distance, lane);
        let times = hit.entry_times;
        let faces = vec3(0u, 1u, 2u) + select(vec3(0u), vec3(3u), ray.direction < vec3(0.0));
        let face = select(select(faces.z, faces.y, times.y >= times.z), faces.x, times.x >= max(times.y, times.z));
        hit_records[id.x] = HitRecord(hit.cell, face, select(infinity(), hit.t, hit.found), hit.color, 0u);
    }
}
