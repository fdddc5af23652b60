// The light that glowing voxels send straight to a surface. Paths find it both by aiming and by bouncing into it.

import package::color::to_linear;
import package::emitters::emitter::sighting_slot;
import package::emitters::tree::{choose_brick, choose_voxel, leaf_brick, power_in_tree};
import package::feedback::{MAX_SURFACES, feedback};
import package::frame::frame;
import package::math::{PI, greatest, mean};
import package::shade::sampler::sample_pair;
import package::shade::scatter::reflection_pdf;
import package::shade::surface::{Surface, reflectance, surface_at};
import package::switches::{HAS_GLASS, HAS_SHAPES};
import package::trace::elements::{GlowBox, glow_box_of};
import package::trace::grid::{EMPTY, is_solid, locate, voxel_at};
import package::trace::material::{is_shaped, is_translucent, material_of, plain_srgb};
import package::trace::objects::{
    cells_per_unit, direction_to_scene, grid_of, own_cell, ray_in_object, solid_angle_scale,
};
import package::trace::ray::{Ray, position_from};
import package::trace::scene::{Hit, is_hit, ray_from, transmittance_to};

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

// What rays aim at in a glowing cell of an object's table: all of it, or the part of its shape that glows.
fn glow_box_at(object: u32, cell: vec3i) -> GlowBox {
    if HAS_SHAPES {
        let place = locate(grid_of(object), cell);
        if is_solid(place) {
            let voxel = voxel_at(place);
            if is_shaped(voxel) {
                return glow_box_of(voxel);
            }
        }
    }
    return GlowBox(vec3(0.5), vec3(0.5));
}

// Of the box's face on each axis.
fn face_areas(glow: GlowBox) -> vec3f {
    return 4.0 * glow.reach.yzx * glow.reach.zxy;
}

// Roughly the PDF, times π, with which `aim_at_emitter` aims at a hit. Both ways of finding an emitter weigh themselves
// by this same guess, so its errors cancel. The tree favours near voxels, so of n it takes one in about √n.
fn emitter_pdf(hit: Hit, glow: GlowBox, distance: f32) -> f32 {
    let cells = cells_per_unit(hit.object);
    let area = max(mean(face_areas(glow)), 1e-9) / (cells * cells);
    let power = material_of(hit.voxel).emission * mean(to_linear(plain_srgb(hit.voxel))) * area;
    return PI * distance * distance / area * sqrt(power / max(power_in_tree(), power + 1e-30));
}

// The share of a hit's emission that a ray which was chosen with this PDF should count. It began this far `before` the
// hit's own ray.
fn share_of_bounced_ray(hit: Hit, ray: Ray, pdf: f32, before: f32) -> f32 {
    note_sighting(hit);
    let glow = glow_box_at(hit.object, hit.cell);
    var can_aim = is_aimed_at(hit);
    if HAS_SHAPES && before == 0.0 {
        // From within the box, as between two candles, there is no face of it to aim at.
        let start = ray_in_object(ray, hit.object, grid_of(hit.object));
        let start_cell = start.cell;
        let hit_cell = hit.cell;
        can_aim = can_aim && any(abs(vec3f(start_cell - hit_cell) + start.offset - glow.center) > glow.reach);
    }
    return select(1.0, pdf / (pdf + emitter_pdf(hit, glow, before + hit.t)), can_aim);
}

// A ray on its way to a point of a glowing voxel. It goes straight through glass, as the sun's does.
struct Aim {
    direction: vec3f,
    // What the voxel's emission is multiplied by, before the two ways of finding it are weighed.
    weight: vec3f,
    // The PDF, times π, with which a bounce would have gone this way.
    bounce_pdf: f32,
    object: u32,
    own_cell: vec3i,
    travelled: f32,
    // How much further it may go. At zero there is no ray.
    reach: f32,
    surfaces: u32,
}

// Picks a point for one sample of that light. The last two arguments are for `choose_brick`.
fn aim_at_emitter(surface: Surface, start: Ray, dim_light: f32, roulette_number: f32) -> Aim {
    let picks = sample_pair();
    let position = position_from(frame.emitter_anchor, start);
    let choice = choose_brick(position, surface.normal, picks.x, dim_light, roulette_number);
    if choice.weight == 0.0 {
        return Aim();
    }
    let spot = sample_pair() - 0.5;
    let brick = leaf_brick(choice.leaf);
    let here = ray_in_object(start, brick.object, grid_of(brick.object));
    let corner = brick.corner;
    let to_corner = vec3f(corner - own_cell(brick.object, here.cell)) - here.offset;
    let voxel = choose_voxel(brick, to_corner, sample_pair());

    let cell_in_brick = voxel.in_brick;
    let glow = glow_box_at(brick.object, corner + cell_in_brick - own_cell(brick.object, vec3(0)));
    let to_center = to_corner + vec3f(cell_in_brick) + glow.center;

    // Pick one of the faces that look this way, by its area and how far in front of it the surface is, and a point on it.
    let is_shown = voxel.is_shown;
    let clearance = select(vec3(0.0), max(abs(to_center) - glow.reach, vec3(0.0)) * face_areas(glow), is_shown);
    let total = clearance.x + clearance.y + clearance.z;
    if total == 0.0 {
        return Aim();
    }
    let passed = step(vec2(clearance.x, clearance.x + clearance.y), vec2(picks.y * total));
    let axis = vec3(1.0 - passed.x, passed.x - passed.y, passed.y);
    let on_box = 2.0 * (spot.x * axis.zxy + spot.y * axis.yzx) - sign(to_center) * axis;
    let to_point = to_center + glow.reach * on_box;
    let cells_away = length(to_point);
    let direction = direction_to_scene(brick.object, to_point / cells_away);
    let response = reflectance(surface, direction, 0.0);
    if greatest(response) <= 0.0 {
        return Aim();
    }

    // A face is picked in proportion to its cosine, so the cosine cancels in the PDF.
    let solid_angle = total / (cells_away * cells_away * cells_away) * solid_angle_scale(brick.object, direction);
    let weight = response * (choice.weight * voxel.weight * solid_angle / PI);
    // What glows in a shape may lie as far behind its box's face as the cell's diagonal.
    let reach = (cells_away + 2.0) / cells_per_unit(brick.object);
    let bounce_pdf = reflection_pdf(surface, direction);
    return Aim(direction, weight, bounce_pdf, brick.object, corner + cell_in_brick, 0.0, reach, 0u);
}

// Takes an aim and its ray past a hit. Returns its light, if that was the voxel.
fn advance_aim(aim: ptr<function, Aim>, ray: ptr<function, Ray>, hit: Hit) -> vec3f {
    let reach = (*aim).reach - hit.t;
    (*aim).reach = 0.0;
    if !is_hit(hit) {
        return vec3(0.0);
    }
    let has_arrived = hit.object == (*aim).object && all(own_cell(hit.object, hit.cell) == (*aim).own_cell);
    (*aim).surfaces += 1u;
    let crosses = HAS_GLASS && (hit.voxel == EMPTY || is_translucent(hit.voxel)) && (*aim).surfaces < MAX_SURFACES;
    if !has_arrived && !crosses {
        return vec3(0.0);
    }
    (*aim).travelled += hit.t;
    (*aim).weight *= transmittance_to(hit);
    let surface = surface_at(hit, (*ray).direction);
    if !has_arrived {
        (*aim).weight *= 1.0 - select(0.0, surface.cover, hit.voxel != EMPTY);
        *ray = ray_from(hit, *ray, true);
        (*aim).reach = reach;
        return vec3(0.0);
    }
    note_sighting(hit);
    let pdf = emitter_pdf(hit, glow_box_at(hit.object, hit.cell), (*aim).travelled);
    return surface.emission * (*aim).weight * (pdf / max(pdf + (*aim).bounce_pdf, 1e-30));
}
