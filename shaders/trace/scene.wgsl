// Rays against the whole scene. Every kind of ray goes through `trace` or `light_along`.

struct Hit {
    // `NO_OBJECT` for a miss.
    object: u32,
    t: f32,
    cell: vec3i,
    point: FacePoint,
    // What lies beyond the surface: empty where a translucent body ends in air.
    voxel: u32,
    // The translucent voxel that the ray crossed to get here, or empty, and its cells in one unit of the scene.
    medium: u32,
    medium_scale: f32,
}

fn is_hit(hit: Hit) -> bool {
    return hit.object != NO_OBJECT;
}

fn normal_of(hit: Hit) -> vec3f {
    return direction_to_scene(hit.object, vec3f(hit.point.normal));
}

fn passage_through(object: u32, grid: Grid, ray: Ray, t_max: f32) -> Passage {
    return Passage(ray_in_object(ray, object, grid), ray.footprint * cells_per_unit(object), t_max, EMPTY, EMPTY);
}

// Replaces `hit` if the object has a nearer surface.
fn trace_object(object: u32, ray: Ray, hit: ptr<function, Hit>) {
    let grid = grid_of(object);
    var passage = passage_through(object, grid, ray, (*hit).t);
    var walk: Walk;
    if begin_walk(&walk, grid, passage.ray, passage.t_max) && walk_to_surface(&walk, grid, &passage, true) {
        (*hit).object = object;
        (*hit).t = walk.t;
        (*hit).cell = walk_cell(&walk);
        (*hit).point = face_point(&walk, passage);
        (*hit).voxel = passage.voxel;
    }
    if HAS_GLASS && passage.medium != EMPTY {
        (*hit).medium = passage.medium;
        (*hit).medium_scale = cells_per_unit(object);
    }
}

// The nearest surface before `t_max`.
fn trace(ray: Ray, t_max: f32) -> Hit {
    var hit: Hit;
    hit.object = NO_OBJECT;
    hit.t = t_max;
    if HAS_OBJECTS {
        var search = begin_search(ray);
        for (var object = next_object(&search, hit.t); object != NO_OBJECT; object = next_object(&search, hit.t)) {
            trace_object(object, ray, &hit);
        }
    }
    // Objects mostly stand before the main grid, so their hits spare its longer walk.
    if frame.main_grid.is_present != 0u {
        trace_object(MAIN_OBJECT, ray, &hit);
    }
    return hit;
}

// The share of light that travels the ray as far as `t_max`.
fn light_along(ray: Ray, t_max: f32) -> vec3f {
    var light = vec3(1.0);
    if frame.main_grid.is_present != 0u {
        light = light_through_grid(frame.main_grid, passage_through(MAIN_OBJECT, frame.main_grid, ray, t_max));
    }
    if HAS_OBJECTS {
        var search = begin_search(ray);
        while greatest(light) > 0.0 {
            let object = next_object(&search, t_max);
            if object == NO_OBJECT {
                break;
            }
            let grid = grid_of(object);
            light *= light_through_grid(grid, passage_through(object, grid, ray, t_max));
        }
    }
    return light;
}

// The share of light that the body on the way to a hit lets through. The ray's direction has unit length.
fn light_to(hit: Hit) -> vec3f {
    if !HAS_GLASS || hit.medium == EMPTY {
        return vec3(1.0);
    }
    return transmittance_of(hit.medium, hit.t * hit.medium_scale);
}

// The ray with its origin moved to `position`, which counts from its cell.
fn moved_to(ray: Ray, position: vec3f) -> Ray {
    var moved = ray;
    moved.cell += vec3i(floor(position));
    moved.offset = min(fract(position), vec3(BELOW_ONE));
    moved.object = NO_OBJECT;
    return moved;
}

// A ray that starts on a hit's surface: just beyond it if it `crosses`, or else just before it.
fn ray_from(hit: Hit, arriving: Ray, crosses: bool) -> Ray {
    let normal = hit.point.normal;
    var cell = hit.cell;
    var offset = hit.point.offset;
    if !crosses {
        cell += normal;
        offset = select(offset, select(vec3(BELOW_ONE), vec3(0.0), normal > vec3(0)), normal != vec3(0));
    }
    var ray = arriving;
    if is_placed(hit.object) {
        // Other objects see the origin only to within rounding. It is moved by that much, so that a face of theirs
        // in the same plane is on the right side of it.
        let grid = grid_of(hit.object);
        let error = 1e-6 * (1.0 + hit.t + greatest(vec3f(grid.high - grid.low)) / cells_per_unit(hit.object));
        let lift = normal_of(hit) * select(error, -error, crosses);
        ray = moved_to(arriving, arriving.offset + hit.t * arriving.direction + lift);
        ray.object_cell = cell;
        ray.object_offset = offset;
    } else {
        ray.cell = cell + frame.main_corner;
        ray.offset = offset;
    }
    ray.object = hit.object;
    ray.footprint.x += hit.t * arriving.footprint.y;
    return ray;
}

// The ray turned toward a light. The pixel's patch of shadow is no larger further along.
fn toward_light(start: Ray, direction: vec3f) -> Ray {
    var ray = start;
    ray.direction = direction;
    ray.footprint.y = 0.0;
    return ray;
}
