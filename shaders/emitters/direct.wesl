// The light that glowing voxels send straight to a surface. Paths find it both by aiming and by bouncing into it.

import package::color::to_linear;
import package::emitters::emitter::sighting_slot;
import package::emitters::tree::{choose_brick, choose_voxel, leaf_brick, power_in_tree};
import package::feedback::feedback;
import package::frame::frame;
import package::math::{PI, greatest, mean};
import package::shade::sampler::sample_pair;
import package::shade::scatter::reflection_pdf;
import package::shade::surface::{Surface, reflectance, surface_at};
import package::trace::material::{material_of, plain_srgb};
import package::trace::objects::{cells_per_unit, direction_to_scene, grid_of, own_cell, ray_in_object};
import package::trace::ray::{Ray, position_from, toward_light};
import package::trace::scene::{Hit, trace, transmittance_to};

fn slot_of_hit(hit: Hit) -> u32 {
    return 2u * sighting_slot(hit.object, own_cell(hit.object, hit.cell));
}

fn note_sighting(hit: Hit) {
    let slot = slot_of_hit(hit);
    if atomicLoad(&feedback.sightings[slot]) != frame.clock {
        atomicStore(&feedback.sightings[slot], frame.clock);
    }
}

fn is_aimed_at(hit: Hit) -> bool {
    return frame.emitter_count != 0u && atomicLoad(&feedback.sightings[slot_of_hit(hit) + 1u]) != 0u;
}

// Roughly the PDF, times π, with which `emitted_light` aims at a hit. Both ways of finding an emitter weigh themselves
// by this same guess, so its errors cancel. The tree favours near voxels, so of n it takes one in about √n.
fn emitter_pdf(hit: Hit) -> f32 {
    let cells = cells_per_unit(hit.object);
    let power = material_of(hit.voxel).emission * mean(to_linear(plain_srgb(hit.voxel))) / (cells * cells);
    return PI * hit.t * hit.t * cells * cells * sqrt(power / max(power_in_tree(), power + 1e-30));
}

// The share of a hit's emission that a ray which was chosen with this PDF should count.
fn share_of_bounced_ray(hit: Hit, pdf: f32) -> f32 {
    note_sighting(hit);
    return select(1.0, pdf / (pdf + emitter_pdf(hit)), is_aimed_at(hit));
}

// One sample of it. Glass blocks it: paths that refract find that light instead. No ray is cast if there
// seems to be less than `least_light`.
fn emitted_light(surface: Surface, start: Ray, least_light: f32) -> vec3f {
    let picks = sample_pair();
    let choice = choose_brick(position_from(frame.emitter_anchor, start), surface.normal, picks.x, least_light);
    if choice.weight == 0.0 {
        return vec3(0.0);
    }
    let spot = sample_pair() - 0.5;
    let brick = leaf_brick(choice.leaf);
    let here = ray_in_object(start, brick.object, grid_of(brick.object));
    let corner = brick.corner;
    let to_corner = vec3f(corner - own_cell(brick.object, here.cell)) - here.offset;
    let voxel = choose_voxel(brick, to_corner, sample_pair());

    // Pick one of the faces that look this way, by how far in front of it the surface is, and a point on it.
    let clearance = voxel.clearance;
    let total = clearance.x + clearance.y + clearance.z;
    if total == 0.0 {
        return vec3(0.0);
    }
    let passed = step(vec2(clearance.x, clearance.x + clearance.y), vec2(picks.y * total));
    let axis = vec3(1.0 - passed.x, passed.x - passed.y, passed.y);
    let to_center = to_corner + vec3f(voxel.in_brick) + 0.5;
    let to_point = to_center - 0.5 * sign(to_center) * axis + spot.x * axis.zxy + spot.y * axis.yzx;
    let cells_away = length(to_point);
    let direction = direction_to_scene(brick.object, to_point / cells_away);
    let response = reflectance(surface, direction, 0.0);
    if greatest(response) <= 0.0 {
        return vec3(0.0);
    }

    let hit = trace(toward_light(start, direction), (cells_away + 1.0) / cells_per_unit(brick.object));
    let cell_in_brick = voxel.in_brick;
    if hit.object != brick.object || any(own_cell(hit.object, hit.cell) != corner + cell_in_brick) {
        return vec3(0.0);
    }
    note_sighting(hit);
    // A face is picked in proportion to its cosine, so the cosine cancels in the PDF.
    let solid_angle = total / (cells_away * cells_away * cells_away);
    let pdf = emitter_pdf(hit);
    let weight = choice.weight * voxel.weight * pdf / (pdf + reflection_pdf(surface, direction));
    return surface_at(hit, direction).emission * transmittance_to(hit) * response * (weight * solid_angle / PI);
}
