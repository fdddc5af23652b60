// One path-traced sample of each pixel.

// Crossings of translucent surfaces that a path may make beside its bounces.
const MAX_CROSSINGS = 32u;
// After a matte bounce no surface is smoother than this. Sharp caustics would only show as fireflies.
const INDIRECT_ALPHA = 0.25;

struct Path {
    ray: Ray,
    throughput: vec3f,
    light: vec3f,
    bounces: u32,
    // The density, times π, with which the ray was chosen, or zero if emitters were not also aimed at.
    density: f32,
    least_alpha: f32,
    // Until its first reflection a path that leaves the scene shows the background, not the sky's light.
    sees_background: bool,
}

// The ground shows the background, dimmed by the share of light that the scene takes from it. That share is
// measured against the same samples in the open, so that open ground has no noise.
struct CaughtShadow {
    is_caught: bool,
    light_before: vec3f,
    clarity: vec3f,
    direction: vec3f,
    distance: f32,
    light_in_the_open: vec3f,
}

// Light from the sun and the other lights. `in_the_open` gets the sun's part as if nothing shaded it.
fn sampled_light(surface: Surface, start: Ray, in_the_open: ptr<function, vec3f>) -> vec3f {
    let random = sample_pair();
    var total = vec3(0.0);
    for (var number = 0u; number < light_count(); number++) {
        var light = illumination(number, start);
        // The highlight is widened by the sun's size instead of being sampled, which would sparkle.
        let color = light.color * reflectance(surface, light.direction, frame.sun_radius);
        if number == 0u {
            *in_the_open = color;
            let height = mix(1.0, cos(frame.sun_radius), random.x);
            light.direction = frame_around(light.direction) * on_sphere(height, random.y);
        }
        if dot(light.direction, surface.normal) > 0.0 {
            total += shadowed(color, start, light);
        } else if number == 0u {
            *in_the_open = vec3(0.0);
        }
    }
    if HAS_EMITTERS {
        total += emitted_light(surface, start);
    }
    return total;
}

// Adds the direct light at a surface, and turns the path in a new direction. Returns the surface's light in the open.
fn bounce(path: ptr<function, Path>, at: Surface, start: Ray) -> vec3f {
    var surface = at;
    surface.alpha = max(surface.alpha, (*path).least_alpha);
    var sun_in_the_open = vec3(0.0);
    (*path).light += (*path).throughput * sampled_light(surface, start, &sun_in_the_open);

    let direction = sample_reflection(surface);
    (*path).density = reflection_density(surface, direction);
    (*path).throughput *= reflectance(surface, direction, 0.0) / max((*path).density, 1e-12);
    (*path).ray = start;
    (*path).ray.direction = direction;
    (*path).bounces += 1u;
    (*path).sees_background = false;
    if specular_chance(surface) < 0.9 || surface.alpha > 0.1 {
        (*path).least_alpha = INDIRECT_ALPHA;
        (*path).ray.footprint.y = 0.1;
    }
    return sun_in_the_open + sky_radiance(direction);
}

fn cross_interface(path: ptr<function, Path>, hit: Hit, choice: f32) {
    let direction = sample_interface(hit, (*path).ray.direction, choice);
    let crosses = dot(direction, normal_of(hit)) < 0.0;
    (*path).ray = ray_from(hit, (*path).ray, crosses);
    (*path).ray.direction = direction;
    (*path).density = 0.0;
    (*path).sees_background = (*path).sees_background && (crosses || hit.medium != EMPTY);
}

// The share of a hit's emission that is this path's to count. Aiming at emitters has counted the rest.
fn emission_share(path: Path, hit: Hit) -> f32 {
    if !HAS_EMITTERS || path.density == 0.0 || !is_block(hit.voxel) {
        return 1.0;
    }
    return path.density / (path.density + emitter_density(hit));
}

fn add_fog(path: ptr<function, Path>, distance: f32) {
    let clear = fog_clarity(distance);
    (*path).light += fog_color((*path).ray.direction) * (1.0 - clear);
    (*path).throughput *= clear;
}

@compute @workgroup_size(TILE.x, TILE.y)
fn path(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    begin_sampling(id.xy + frame.corner);
    var state = Path(unit_camera_ray(id.xy), vec3(1.0), vec3(0.0), 0u, 0.0, 0.0, true);
    var shadow: CaughtShadow;
    var background = vec4(0.0, 0.0, 0.0, 1.0);

    for (var segment = 0u; segment <= frame.bounces + select(1u, MAX_CROSSINGS, HAS_GLASS); segment++) {
        let hit = trace(state.ray, time_to_ground(state.ray));
        if segment == 0u && frame.sample == 0u {
            write_geometry(id.xy, depth_of(hit), select(vec3(0.0), normal_of(hit), is_hit(hit)));
        }
        if !is_hit(hit) && hit.t >= FAR {
            if state.sees_background {
                background = see_background(state.throughput, state.ray.direction);
            } else {
                let toward = state.ray.direction;
                let is_sharp = state.least_alpha == 0.0;
                state.light += state.throughput * select(sky_radiance(toward), mirrored_sky(toward), is_sharp);
            }
            break;
        }
        if segment == 0u && is_hit(hit) {
            add_fog(&state, hit.t);
        }
        state.throughput *= light_to(hit);
        // Light caught inside glass could cross surfaces for long and add little, so dim paths are thinned out.
        if HAS_GLASS && segment >= 3u && !state.sees_background {
            let survival = min(3.0 * greatest(state.throughput), 0.9);
            if sample_pair().x >= survival {
                break;
            }
            state.throughput /= survival;
        }

        var surface: Surface;
        var start: Ray;
        let catches = HAS_GROUND && !is_hit(hit) && state.sees_background;
        if HAS_GROUND && !is_hit(hit) {
            let color = min(frame.nadir * frame.sky_tint / open_ground_light(), vec3(1.0));
            surface = matte_surface(vec3(0.0, 1.0, 0.0), -state.ray.direction, select(color, vec3(1.0), catches));
            start = ray_from_ground(state.ray, hit.t);
            if catches {
                shadow = CaughtShadow(true, state.light, state.throughput, state.ray.direction, hit.t, vec3(0.0));
                state.light = vec3(0.0);
                state.throughput = vec3(1.0);
            }
        } else {
            if hit.voxel != EMPTY {
                surface = surface_at(hit, state.ray.direction);
                state.light += state.throughput * surface.emission * emission_share(state, hit);
            }
            if HAS_GLASS && (hit.voxel == EMPTY || is_translucent(hit.voxel)) {
                let choices = sample_pair();
                if choices.x >= surface.cover {
                    cross_interface(&state, hit, choices.y);
                    continue;
                }
            }
            start = ray_from(hit, state.ray, false);
        }
        // The last bounce's ray still looks for the sky and for emitters, but is not shaded where it lands.
        if state.bounces >= frame.bounces && !catches {
            break;
        }
        let light_in_the_open = bounce(&state, surface, start);
        if catches {
            shadow.light_in_the_open = light_in_the_open;
        }
        if greatest(state.throughput) <= 0.0 {
            break;
        }
    }

    if shadow.is_caught {
        let share = ground_share(state.light - shadow.light_in_the_open, shadow.distance);
        background = see_background(shadow.clarity * share, shadow.direction);
        state.light = shadow.light_before;
    }
    let sample = background + vec4(state.light, 0.0);
    // One NaN would stay in the mean for ever.
    add_sample(id.xy, select(vec4(0.0, 0.0, 0.0, 1.0), sample, all(abs(sample) < vec4(FAR))));
}
