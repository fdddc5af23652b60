// Bodies that scatter light all through their volume, equally in every direction.

import package::color::to_linear;
import package::frame::frame;
import package::shade::lights::{illumination, shadowed};
import package::shade::sampler::{on_sphere, sample_pair};
import package::shade::sky::sky_light;
import package::shade::surface::{Surface, matte_surface};
import package::trace::material::{is_cloud, material_of, plain_srgb};
import package::trace::ray::{Ray, moved_to};
import package::trace::scene::{Hit, transmittance_to};

// How far a ray goes into the cloud that it crosses on its way to a hit, until this share of it has been scattered.
fn depth_of_share(hit: Hit, share: f32) -> f32 {
    return -log(1.0 - share) / (material_of(hit.medium).absorption * hit.medium_scale);
}

fn cloud_color(hit: Hit) -> vec3f {
    return to_linear(plain_srgb(hit.medium));
}

fn ray_at_depth(ray: Ray, depth: f32) -> Ray {
    return moved_to(ray, ray.offset + depth * ray.direction);
}

// Matte specks that face every way scatter evenly, so one of them stands for the cloud at a point.
fn random_speck(hit: Hit) -> Surface {
    let random = sample_pair();
    let normal = on_sphere(2.0 * random.x - 1.0, random.y);
    return matte_surface(normal, normal, cloud_color(hit));
}

// A real-time estimate of the light that a cloud on the way to a hit sends back along the ray.
fn light_of_cloud(ray: Ray, hit: Hit) -> vec3f {
    if !is_cloud(hit.medium) {
        return vec3(0.0);
    }
    let scattered = 1.0 - transmittance_to(hit).x;
    let middle = ray_at_depth(ray, depth_of_share(hit, 0.5 * scattered));
    let unscattered = shadowed(vec3(1.0), middle, illumination(0u, middle));
    // Light that has been scattered before reaches much deeper.
    let sun = frame.sun_color * (0.25 * unscattered + 0.3 * sqrt(sqrt(unscattered)));
    return scattered * cloud_color(hit) * (sun + 0.8 * sky_light(vec3(1.0, 0.0, 0.0)));
}
