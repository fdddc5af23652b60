// Finishes the library's light with Bevy's own functions for shadow maps, fog and tone mapping, and packs it in layers.

#import voxcast::common::{Optics, Point, layer_color, pack_layer, point_at, receives_shadows, unpack_colors, unpack_normal}
#import bevy_pbr::mesh_view_bindings as bindings
#import bevy_pbr::shadows::{fetch_directional_shadow, fetch_point_shadow, fetch_spot_shadow}
#ifdef DISTANCE_FOG
#import bevy_pbr::pbr_functions::apply_fog
#endif
#ifdef TONE_MAP
#import bevy_core_pipeline::tonemapping::{screen_space_dither, tone_mapping}
#endif

@group(1) @binding(0) var<uniform> optics: Optics;
@group(1) @binding(1) var distances: texture_2d<f32>;
#ifdef GLASS
@group(1) @binding(2) var veils: texture_2d<u32>;
@group(1) @binding(3) var transmittance_layer: texture_storage_2d<rg32uint, write>;
@group(1) @binding(4) var in_scattered_layer: texture_storage_2d<rg32uint, write>;
#else
@group(1) @binding(2) var surfaces: texture_2d<u32>;
@group(1) @binding(3) var opaque_layer: texture_storage_2d<rg32uint, write>;
#endif
#ifdef LAMPS
@group(1) @binding(4) var<storage, read> lamp_light: array<u32>;

// The light of the point and spot lights that meshes may shade.
fn light_of_lamps(pixel: vec2u, point: Point, surface: vec4u, at: vec2f) -> vec3f {
    let size = textureDimensions(distances);
    let position = vec4(point.position, 1.0);
    let normal = unpack_normal(surface);
    var total = vec3(0.0);
    for (var lamp = 0u; lamp < optics.lamp_count; lamp++) {
        var light = layer_color(lamp_light[(lamp * size.y + pixel.y) * size.x + pixel.x]);
        if any(light > vec3(0.0)) && receives_shadows(surface) {
            let code = optics.lamps[lamp / 4u][lamp % 4u];
            let index = code / 2u;
            if code % 2u == 0u {
                light *= fetch_point_shadow(index, position, normal, at);
            } else {
                light *= fetch_spot_shadow(index, position, normal, bindings::clustered_lights.data[index].shadow_map_near_z, at);
            }
        }
        total += light;
    }
    return total;
}
#endif

// The share of the sun that meshes let through.
fn sun_visibility(point: Point, normal: vec3f, at: vec2f) -> f32 {
    let position = vec4(point.position, 1.0);
    for (var light = 0u; light < bindings::lights.n_directional_lights; light++) {
        let first_layer = i32(bindings::lights.directional_lights[light].depth_texture_base_index);
        if first_layer == optics.sun_shadow_layer && bindings::lights.directional_lights[light].num_cascades > 0u {
            return fetch_directional_shadow(light, position, normal, (bindings::view.view_from_world * position).z, at);
        }
    }
    return 1.0;
}

// The library's matte surfaces are Lambert's, and Bevy's are Burley's. This is their ratio at full roughness.
fn burley_gain(point: Point, normal: vec3f) -> f32 {
    let fd90_excess = 0.5 + dot(optics.sun_direction, point.toward_eye);
    let m = 1.0 - saturate(vec2(dot(normal, optics.sun_direction), dot(normal, point.toward_eye)));
    let gains = 1.0 + fd90_excess * m * m * m * m * m;
    return gains.x * gains.y;
}

// Takes a surface's light through the fog, and to the range of the target.
fn finish(light: vec3f, point: Point, at: vec2f) -> vec3f {
    var color = vec4(light, 1.0);
#ifdef DISTANCE_FOG
    color = apply_fog(bindings::fog, color, point.position, optics.eye, at);
#endif
#ifdef TONE_MAP
    color = tone_mapping(color, bindings::view.color_grading);
#endif
#ifdef DITHER
    let encoded = pow(max(color.rgb, vec3(0.0)), vec3(1.0 / 2.2)) + screen_space_dither(at);
    color = vec4(pow(max(encoded, vec3(0.0)), vec3(2.2)), 1.0);
#endif
    return color.rgb;
}

#ifdef GLASS
// Glass is finished as one of Bevy's blended meshes would be: at full strength, then scaled by its opacity.
fn shade_pixel(pixel: vec2u, opaque_distance: f32, at: vec2f) {
    let veil = textureLoad(veils, pixel, 0);
    let glass_distance = bitcast<f32>(veil.a);
    let colors = unpack_colors(veil);
    var point: Point;
    var light = vec3(0.0);
    if glass_distance < opaque_distance {
        point = point_at(optics, pixel, glass_distance);
        let opacity = clamp(1.0 - colors[1], vec3(0.02), vec3(1.0));
        light = opacity * finish(colors[0] / opacity, point, at);
    }
    textureStore(transmittance_layer, pixel, pack_layer(colors[1], point.depth));
    textureStore(in_scattered_layer, pixel, pack_layer(light, point.depth));
}
#else
fn opaque_color(pixel: vec2u, point: Point, at: vec2f) -> vec3f {
    let surface = textureLoad(surfaces, pixel, 0);
    let lights = unpack_colors(surface);
    var sunlight = lights[1];
    if any(sunlight > vec3(0.0)) {
        let normal = unpack_normal(surface);
        sunlight *= burley_gain(point, normal);
        // With the uniform tested first, lavapipe 22.3 tries to inline it, and crashes.
        if receives_shadows(surface) && optics.sun_shadow_layer >= 0 {
            sunlight *= sun_visibility(point, normal, at);
        }
    }
    var light = lights[0] + sunlight;
#ifdef LAMPS
    light += light_of_lamps(pixel, point, surface, at);
#endif
    return finish(light, point, at);
}

fn shade_pixel(pixel: vec2u, hit_distance: f32, at: vec2f) {
    let point = point_at(optics, pixel, hit_distance);
    var color = vec3(0.0);
    if point.depth > 0.0 {
        color = opaque_color(pixel, point, at);
    }
    textureStore(opaque_layer, pixel, pack_layer(color, point.depth));
}
#endif

@compute @workgroup_size(16, 8)
fn shade(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(distances)) {
        shade_pixel(id.xy, textureLoad(distances, id.xy, 0).r, vec2f(id.xy + optics.corner) + 0.5);
    }
}
