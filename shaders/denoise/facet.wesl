// Which pixels lie on one surface, and so may share their light.

import package::denoise::guide::unpack_geometry;
import package::frame::frame;

@group(1) @binding(0) var geometries: texture_2d<u32>;

const LEAST_COVERAGE = 0.002;

// The piece of surface that a pixel shows.
struct Facet {
    exists: bool,
    position: vec3f,
    normal: vec3f,
    width: f32,
}

fn facet_at(pixel: vec2i) -> Facet {
    if any(vec2u(pixel) >= frame.size) {
        return Facet();
    }
    let geometry = unpack_geometry(textureLoad(geometries, pixel, 0));
    let coverage = max(geometry.coverage, LEAST_COVERAGE);
    let distance = geometry.distance / coverage;
    let at = vec3(vec2f(vec2u(pixel) + frame.corner), 1.0);
    let position = frame.origin.coarse * at + frame.origin.fine * at + normalize(frame.direction.coarse * at) * distance;
    let width = frame.footprint.x + distance * frame.footprint.y;
    return Facet(geometry.coverage >= LEAST_COVERAGE, position, geometry.normal / coverage, width);
}

// From 0 to 1, for facets that are so many `pixels` apart.
fn facet_likeness(own: Facet, other: Facet, pixels: f32) -> f32 {
    let turn = other.normal - own.normal;
    let gap = dot(0.5 * (own.normal + other.normal), other.position - own.position) / (own.width * (1.5 + 0.3 * pixels) + 1e-9);
    return select(0.0, exp2(-24.0 * dot(turn, turn) - gap * gap), other.exists);
}
