// Aiming at glowing voxels. `src/gpu/emitters.rs` lists them.

import package::color::to_linear;
import package::frame::frame;
import package::math::{PI, greatest, mean};
import package::shade::sampler::{hash, sample_pair, sampler_state};
import package::shade::scatter::reflection_pdf;
import package::shade::surface::{Surface, reflectance, surface_at};
import package::trace::material::{material_of, plain_srgb};
import package::trace::objects::{cells_per_unit, direction_to_scene, grid_of, ray_in_object};
import package::trace::ray::{Ray, position_from, toward_light};
import package::trace::scene::{Hit, trace, transmittance_to};

struct Emitter {
    cell: vec3i,
    object: u32,
    // From `frame.emitter_anchor`.
    center: vec3f,
    power: f32,
    // The slot of the alias table.
    keep_chance: f32,
    other: u32,
}

@group(1) @binding(5) var<storage, read> emitters: array<Emitter>;

// Emitters are drawn by power alone. Of this many, one is kept by how much it would light the surface.
const CANDIDATES = 8u;

// Roughly the density, times π, with which `emitted_light` aims at a hit. Both ways of finding an emitter weigh
// themselves by this same guess, so its errors cancel.
fn emitter_pdf(hit: Hit) -> f32 {
    if frame.emitter_count == 0u {
        return 0.0;
    }
    let radiance = material_of(hit.voxel).emission * mean(to_linear(plain_srgb(hit.voxel)));
    return PI * radiance * hit.t * hit.t / frame.emitter_power;
}

struct EmitterChoice {
    index: u32,
    // The inverse of the chance that it was chosen, or zero if none can light the surface.
    weight: f32,
}

fn choose_emitter(start: Ray, normal: vec3f) -> EmitterChoice {
    let here = position_from(frame.emitter_anchor, start);
    let random = sample_pair();
    var seed = bitcast<u32>(random.x) ^ sampler_state;
    var pick = random.y;
    var chosen = EmitterChoice();
    var total = 0.0;
    for (var candidate = 0u; candidate < CANDIDATES; candidate++) {
        seed = hash(seed + candidate);
        var index = seed % frame.emitter_count;
        if f32(hash(seed) >> 8u) / 16777216.0 >= emitters[index].keep_chance {
            index = emitters[index].other;
        }
        let size = 1.0 / cells_per_unit(emitters[index].object);
        let away = emitters[index].center - here;
        let squared = dot(away, away) + size * size;
        // The size is added because part of a voxel can show above the surface while its centre is below.
        let importance = max(dot(away, normal) + size, 0.0) * inverseSqrt(squared) / squared;
        total += importance;
        let chance = importance / max(total, 1e-30);
        if pick < chance {
            chosen = EmitterChoice(index, 1.0 / (importance * emitters[index].power));
            pick /= chance;
        } else {
            pick = (pick - chance) / (1.0 - chance);
        }
    }
    return EmitterChoice(chosen.index, chosen.weight * total * frame.emitter_power / f32(CANDIDATES));
}

// One sample of the light that glowing voxels send straight to a surface. Glass blocks it: paths that refract find
// that light instead.
fn emitted_light(surface: Surface, start: Ray) -> vec3f {
    if frame.emitter_count == 0u {
        return vec3(0.0);
    }
    let choice = choose_emitter(start, surface.normal);
    let emitter = emitters[choice.index];
    let here = ray_in_object(start, emitter.object, grid_of(emitter.object));
    let to_center = (vec3f(emitter.cell) - vec3f(here.cell)) + 0.5 - here.offset;

    // Pick one of the faces that look this way, by how far in front of it the surface is, and a point on it.
    let clearance = max(abs(to_center) - 0.5, vec3(0.0));
    let total = clearance.x + clearance.y + clearance.z;
    let pick = sample_pair().x * total;
    if choice.weight == 0.0 || total == 0.0 {
        return vec3(0.0);
    }
    let passed = step(vec2(clearance.x, clearance.x + clearance.y), vec2(pick));
    let axis = vec3(1.0 - passed.x, passed.x - passed.y, passed.y);
    let spot = sample_pair() - 0.5;
    let to_point = to_center - 0.5 * sign(to_center) * axis + spot.x * axis.zxy + spot.y * axis.yzx;
    let cells_away = length(to_point);
    let direction = direction_to_scene(emitter.object, to_point / cells_away);
    let response = reflectance(surface, direction, 0.0);
    if greatest(response) <= 0.0 {
        return vec3(0.0);
    }

    let hit = trace(toward_light(start, direction), (cells_away + 1.0) / cells_per_unit(emitter.object));
    if hit.object != emitter.object || any(hit.cell != emitter.cell) {
        return vec3(0.0);
    }
    // The chance of the face cancels its cosine, and leaves this.
    let solid_angle = total / (cells_away * cells_away * cells_away);
    let density = emitter_pdf(hit);
    let share = density / (density + reflection_pdf(surface, direction));
    return surface_at(hit, direction).emission * transmittance_to(hit) * response * (share * choice.weight * solid_angle / PI);
}
