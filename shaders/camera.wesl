// Pixels, and the ray through each.

import package::frame::frame;
import package::math::INFINITY_BITS;
import package::switches::{HAS_GLASS, SHARED_ORIGIN};
import package::trace::grid::EMPTY;
import package::trace::ray::{NO_OBJECT, Ray, moved_to};
import package::trace::scene::{Hit, is_hit};

// The direction is not normalised, since that would round it a second time.
fn camera_ray(pixel: vec2u) -> Ray {
    let at = vec3(vec2f(pixel + frame.corner), 1.0);
    var ray: Ray;
    ray.cell = frame.eye_cell;
    ray.offset = frame.origin.fine[2];
    ray.direction = frame.direction.coarse * at + frame.direction.fine * at;
    ray.footprint = frame.footprint;
    ray.object = NO_OBJECT;
    if !SHARED_ORIGIN {
        let coarse = frame.origin.coarse * at;
        ray.cell += vec3i(floor(coarse));
        ray = moved_to(ray, fract(coarse) + frame.origin.fine * at);
    }
    return ray;
}

// The same ray with a direction of unit length, so that `t` is distance.
fn unit_camera_ray(pixel: vec2u) -> Ray {
    var ray = camera_ray(pixel);
    let shrink = inverseSqrt(dot(ray.direction, ray.direction));
    ray.direction *= shrink;
    ray.footprint.y *= shrink;
    return ray;
}

// WGSL has no literal for infinity, and refuses a constant expression that makes one.
fn depth_of_miss() -> f32 {
    return bitcast<f32>(INFINITY_BITS | (frame.size.x >> 31u));
}

// The depth of a unit camera ray's first hit. An eye inside glass sees that glass at no distance.
fn depth_of(hit: Hit) -> f32 {
    return select(select(depth_of_miss(), hit.t, is_hit(hit)), 0.0, HAS_GLASS && hit.medium != EMPTY);
}
