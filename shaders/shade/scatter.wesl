// Choosing the direction in which a path goes on.

import package::math::mean;
import package::shade::sampler::{basis_around, on_sphere, sample_pair};
import package::shade::surface::{Surface, facet_density, is_glossy, masking};
import package::trace::grid::EMPTY;
import package::trace::material::{is_sheet, material_of};
import package::trace::scene::{Hit, normal_of};

// A microfacet's normal, in proportion to how much of it `view` sees (Dupuy and Benyoub, 2023).
fn sample_facet(normal: vec3f, view: vec3f, alpha: f32, random: vec2f) -> vec3f {
    let axes = basis_around(normal);
    let stretch = vec3(alpha, alpha, 1.0);
    let stretched = normalize((view * axes) * stretch);
    let on_cap = on_sphere(mix(1.0, -stretched.z, random.x), random.y);
    return axes * normalize((on_cap + stretched) * stretch);
}

fn specular_chance(surface: Surface) -> f32 {
    return mean(surface.specular) / max(mean(surface.specular + surface.diffuse), 1e-6);
}

fn sample_reflection(surface: Surface) -> vec3f {
    var random = sample_pair();
    if is_glossy(surface) {
        let chance = specular_chance(surface);
        if random.y < chance {
            random.y /= chance;
            return reflect(-surface.view, sample_facet(surface.normal, surface.view, surface.alpha, random));
        }
        random.y = (random.y - chance) / (1.0 - chance);
    }
    return basis_around(surface.normal) * on_sphere(sqrt(1.0 - random.x), random.y);
}

// The density with which `sample_reflection` gives `direction`, times π.
fn reflection_pdf(surface: Surface, direction: vec3f) -> f32 {
    let diffuse = max(dot(surface.normal, direction), 0.0);
    if !is_glossy(surface) {
        return diffuse;
    }
    let seen = max(dot(surface.normal, surface.view), 1e-4);
    let facets = facet_density(surface.normal, normalize(surface.view + direction), surface.alpha);
    return mix(diffuse, facets / (2.0 * (seen + masking(seen, surface.alpha))), specular_chance(surface));
}

fn refractive_index(voxel: u32) -> f32 {
    return select(1.0, material_of(voxel).ior, voxel != EMPTY);
}

struct Refraction {
    direction: vec3f,
    // The share that is reflected instead, by Fresnel's equations. It is one if no light gets through.
    reflectance: f32,
}

// What a change of medium does to a ray, at a facet with this normal.
fn refraction(hit: Hit, direction: vec3f, facet: vec3f) -> Refraction {
    let ratio = select(refractive_index(hit.medium) / refractive_index(hit.voxel), 1.0, is_sheet(hit.voxel));
    let arriving = max(-dot(direction, facet), 1e-6);
    let leaving = sqrt(max(1.0 - ratio * ratio * (1.0 - arriving * arriving), 0.0));
    let a = vec2(ratio * arriving, arriving);
    let b = vec2(leaving, ratio * leaving);
    let amplitudes = (a - b) / (a + b);
    let bent = normalize(ratio * direction + (ratio * arriving - leaving) * facet);
    return Refraction(bent, select(0.5 * dot(amplitudes, amplitudes), 1.0, leaving == 0.0));
}

// Reflects or refracts where the medium changes.
fn sample_interface(hit: Hit, direction: vec3f, choice: f32) -> vec3f {
    let roughness = material_of(select(hit.voxel, hit.medium, hit.voxel == EMPTY)).roughness;
    let facet = sample_facet(normal_of(hit), -direction, roughness * roughness, sample_pair());
    let boundary = refraction(hit, direction, facet);
    return select(boundary.direction, reflect(direction, facet), choice < boundary.reflectance);
}
