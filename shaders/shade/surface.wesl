// How a surface reflects: a Lambert lobe, and a GGX lobe for metal and gloss.

import package::math::greatest;
import package::switches::HAS_GLOSS;
import package::trace::atlas::face_color;
import package::trace::material::{is_block, is_translucent, material_of};
import package::trace::scene::{Hit, normal_of};

struct Surface {
    normal: vec3f,
    // Toward the viewer.
    view: vec3f,
    // The share of light that each lobe returns, seen from `view`.
    diffuse: vec3f,
    specular: vec3f,
    // The width of the GGX lobe: roughness squared.
    alpha: f32,
    emission: vec3f,
    // The share of the face that is a surface, rather than a way into a translucent body.
    cover: f32,
}

fn matte_surface(normal: vec3f, view: vec3f, color: vec3f) -> Surface {
    return Surface(normal, view, color, vec3(0.0), 1.0, vec3(0.0), 1.0);
}

fn surface_at(hit: Hit, direction: vec3f) -> Surface {
    let color = face_color(hit.voxel, hit.point);
    var surface = matte_surface(normal_of(hit), -direction, color.rgb);
    if is_block(hit.voxel) {
        let material = material_of(hit.voxel);
        let roughness = material.roughness;
        let metal = material.metal;
        let grazing = pow(1.0 - saturate(dot(surface.normal, surface.view)), 5.0);
        let head_on = (material.ior - 1.0) / (material.ior + 1.0);
        // Gloss fades with roughness, so that a fully rough block is as matte as a true colour.
        let gloss = mix(head_on * head_on, saturate(16.0 * head_on), grazing) * (1.0 - roughness);
        surface.diffuse *= (1.0 - metal) * (1.0 - gloss);
        surface.specular = mix(vec3(gloss), mix(color.rgb, vec3(1.0), grazing), metal);
        surface.alpha = max(roughness * roughness, 0.002);
        surface.emission = color.rgb * material.emission;
        if is_translucent(hit.voxel) {
            surface.cover = material.opacity * color.a;
        }
    }
    return surface;
}

fn is_glossy(surface: Surface) -> bool {
    return HAS_GLOSS && greatest(surface.specular) > 0.0;
}

// The density of microfacets that face `middle`, times π.
fn facet_density(normal: vec3f, middle: vec3f, alpha: f32) -> f32 {
    // The cross product keeps the small angles that 1 - cos² would round away.
    let aside = cross(normal, middle);
    let along = dot(normal, middle) * alpha;
    let root = alpha / (dot(aside, aside) + along * along);
    return root * root;
}

// Smith's term for one direction, times its cosine.
fn masking(cosine: f32, alpha: f32) -> f32 {
    return sqrt(mix(cosine * cosine, 1.0, alpha * alpha));
}

// Makes up for the light that bounces between microfacets. It is a least-squares fit to the inverse of the lobe's
// albedo, good to 5%.
fn facet_energy(cosine: f32, alpha: f32) -> f32 {
    let grazing = 0.248 / (alpha * alpha + cosine * cosine);
    let broad = 0.583 + alpha * (2.440 - 0.305 * alpha) + cosine * (0.629 * alpha - 1.313);
    return 1.0 + alpha * cosine * (broad + grazing);
}

// How bright the surface looks under a light of strength one from `direction`, which is `radius` radians wide.
fn reflectance(surface: Surface, direction: vec3f, radius: f32) -> vec3f {
    let lit = max(dot(surface.normal, direction), 0.0);
    var response = surface.diffuse;
    if is_glossy(surface) && lit > 0.0 {
        let alpha = min(surface.alpha + 0.5 * radius, 1.0);
        let seen = max(dot(surface.normal, surface.view), 1e-4);
        let visible = 0.5 / (seen * masking(lit, alpha) + lit * masking(seen, alpha));
        let density = facet_density(surface.normal, normalize(surface.view + direction), alpha);
        response += surface.specular * (density * visible * facet_energy(seen, alpha));
    }
    return response * lit;
}
