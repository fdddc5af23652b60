// What real-time shading finds along a camera's ray.

import package::camera::{depth_of, depth_of_miss};
import package::shade::ground::time_to_ground;
import package::switches::ENDS_AT_MESHES;
import package::trace::ray::{NO_OBJECT, Ray};
import package::trace::scene::{Hit, is_hit, normal_of};

// A ray stops once less light than this gets through the translucent surfaces before it.
const LEAST_LIGHT = 0.002;

struct Shading {
    // The opaque surface, whose object is `NO_OBJECT` if there is none.
    object: u32,
    depth: f32,
    normal: vec3f,
    sunlight: vec3f,
    other_light: vec3f,
    // Glass and fog: the light that they add, and the share of what lies behind that they let through.
    in_scattered: vec3f,
    transmittance: vec3f,
    // The first surface of any kind.
    first_object: u32,
    first_depth: f32,
    first_normal: vec3f,
    // Where the background is looked up.
    last_direction: vec3f,
}

var<private> mesh_depth: f32;

// How much further a camera's ray can go, once it has `travelled` so far.
fn sight_left(ray: Ray, travelled: f32) -> f32 {
    return select(time_to_ground(ray), max(mesh_depth - travelled, 0.0), ENDS_AT_MESHES);
}

fn nothing_seen(camera: Ray) -> Shading {
    var shading: Shading;
    shading.object = NO_OBJECT;
    shading.depth = depth_of_miss();
    shading.transmittance = vec3(1.0);
    shading.first_object = NO_OBJECT;
    shading.first_depth = depth_of_miss();
    shading.last_direction = camera.direction;
    return shading;
}

// The ground is no hit, and has no depth.
fn note_first_hit(shading: ptr<function, Shading>, hit: Hit) {
    (*shading).first_object = hit.object;
    (*shading).first_depth = depth_of(hit);
    (*shading).first_normal = select(vec3(0.0), normal_of(hit), is_hit(hit));
}
