// Follows each sample's line of sight, and adds what it shows to the denoiser's guides.

import package::camera::unit_camera_ray;
import package::denoise::guide::{Colors, Geometry, shown_level, pack_colors, pack_geometry, unpack_colors, unpack_geometry};
import package::frame::frame;
import package::live::sight::{begin_sight, encounter, go_on, travel};
import package::math::{FAR, greatest, mean};
import package::shade::clouds::{cloud_color, depth_of_share};
import package::shade::film::see_background;
import package::shade::ground::time_to_ground;
import package::shade::shading::LEAST_LIGHT;
import package::shade::sky::{fog_color, fog_transmittance_along, has_fog, mirrored_sky};
import package::switches::HAS_GLOSS;
import package::tiles::TILE;
import package::trace::grid::EMPTY;
import package::trace::material::is_cloud;
import package::trace::scene::{is_hit, trace, transmittance_to};

@group(1) @binding(0) var latest_sample: texture_2d<f32>;
@group(1) @binding(1) var earlier_colors: texture_2d<u32>;
@group(1) @binding(2) var earlier_geometry: texture_2d<u32>;
@group(1) @binding(3) var color_output: texture_storage_2d<rgba32uint, write>;
@group(1) @binding(4) var geometry_output: texture_storage_2d<rgba32uint, write>;

// Half floats could not hold the mean of many more.
const GUIDED_SAMPLES = 64u;
const MOST_SURFACES = 24u;
// What is behind rougher glass is too blurred to be a guide.
const CLEAR_ALPHA = 0.02;

struct Guide {
    colors: Colors,
    geometry: Geometry,
}

fn add_surface(guide: ptr<function, Guide>, albedo: vec3f, share: f32, normal: vec3f, distance: f32) {
    (*guide).colors.albedo += albedo;
    (*guide).geometry.coverage += share;
    (*guide).geometry.normal += share * normal;
    (*guide).geometry.distance += share * distance;
}

fn follow_sight(pixel: vec2u) -> Guide {
    var guide: Guide;
    var sight = begin_sight(unit_camera_ray(pixel));
    var exact = vec4(0.0, 0.0, 0.0, 1.0);
    var throughput = vec3(1.0);
    // Takes a normal to where the mirrors so far show it.
    var mirrored = mat3x3(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);
    for (var crossed = 0u; crossed < select(1u, MOST_SURFACES, HAS_GLOSS) && greatest(throughput) > LEAST_LIGHT; crossed++) {
        let hit = trace(sight.ray, time_to_ground(sight.ray));
        let direction = sight.ray.direction;
        if is_cloud(hit.medium) {
            let scattered = 1.0 - transmittance_to(hit).x;
            let distance = sight.apparent_distance + depth_of_share(hit, 0.5 * scattered);
            // With no normal, all parts of a cloud are alike.
            add_surface(&guide, throughput * scattered * cloud_color(hit), mean(throughput) * scattered, vec3(0.0), distance);
        }
        throughput *= transmittance_to(hit);
        if !is_hit(hit) && sight.mirrors == 0u {
            exact = see_background(throughput, direction) + vec4(exact.rgb, 0.0);
        }
        if !is_hit(hit) && hit.t >= FAR {
            exact += vec4(select(vec3(0.0), throughput * mirrored_sky(direction), sight.mirrors > 0u), 0.0);
            break;
        }
        if is_hit(hit) && has_fog() && sight.mirrors == 0u {
            let clear = fog_transmittance_along(sight.ray, sight.travelled, hit.t);
            exact += vec4(throughput * fog_color(direction) * (1.0 - clear), 0.0);
            throughput *= clear;
        }
        travel(&sight, hit);
        let found = encounter(sight, hit);
        let normal = found.surface.normal;
        exact += vec4(throughput * found.surface.emission, 0.0);
        var onward = found.onward_share;
        var albedo = found.surface.diffuse + found.surface.specular;
        if hit.voxel != EMPTY && !is_cloud(hit.voxel) && found.surface.alpha > CLEAR_ALPHA {
            albedo += onward;
            onward = vec3(0.0);
        }
        if !found.is_mirror {
            add_surface(&guide, throughput * albedo, mean(throughput * (1.0 - onward)), mirrored * normal, sight.apparent_distance);
        } else {
            let image = 2.0 * (mirrored * normal);
            mirrored -= mat3x3(image * normal.x, image * normal.y, image * normal.z);
        }
        throughput *= onward;
        go_on(&sight, hit, found);
    }
    guide.colors.exact = vec4(exact.rgb * frame.exposure, exact.a);
    return guide;
}

@compute @workgroup_size(TILE.x, TILE.y)
fn guide_denoiser(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    var colors: Colors;
    var geometry: Geometry;
    if frame.sample > 0u {
        colors = unpack_colors(textureLoad(earlier_colors, id.xy, 0));
        geometry = unpack_geometry(textureLoad(earlier_geometry, id.xy, 0));
    }
    var latest = Guide(colors, geometry);
    if frame.sample < GUIDED_SAMPLES {
        latest = follow_sight(id.xy);
    }
    let level = shown_level(textureLoad(latest_sample, id.xy, 0) - latest.colors.exact);
    let share = 1.0 / f32(frame.sample + 1u);
    colors.exact += share * (latest.colors.exact - colors.exact);
    colors.albedo += share * (latest.colors.albedo - colors.albedo);
    geometry.coverage += share * (latest.geometry.coverage - geometry.coverage);
    geometry.normal += share * (latest.geometry.normal - geometry.normal);
    geometry.distance += share * (latest.geometry.distance - geometry.distance);
    geometry.moment += share * (level * level - geometry.moment);
    textureStore(color_output, id.xy, pack_colors(colors));
    textureStore(geometry_output, id.xy, pack_geometry(geometry));
}
