// Ambient occlusion with no rays and no noise. Both parts read the grid by cell, so chunk borders do not show.

import package::frame::frame;
import package::switches::{HAS_GLASS, HAS_SHAPES};
import package::trace::atlas::FacePoint;
import package::trace::grid::{
    Grid, SEE_THROUGH_BRICK, TRANSLUCENT_BRICK, brick_is_solid, brick_occluders, is_solid, locate, voxel_at,
};
import package::trace::material::{is_translucent, octants_of};

fn occludes(grid: Grid, cell: vec3i) -> f32 {
    let place = locate(grid, cell);
    var solid = is_solid(place);
    if HAS_GLASS && solid && (place.entry & TRANSLUCENT_BRICK) != 0u {
        solid = brick_occluders(place.entry) != 0u && !is_translucent(voxel_at(place));
    }
    return f32(solid);
}

fn octants_at(grid: Grid, cell: vec3i) -> u32 {
    let place = locate(grid, cell);
    if !is_solid(place) {
        return 0u;
    }
    if (place.entry & SEE_THROUGH_BRICK) == 0u {
        return 0xffu;
    }
    return octants_of(voxel_at(place));
}

fn has_octant(octants: vec4u, octant: u32) -> vec4f {
    return vec4f((octants >> vec4(octant)) & vec4(1u));
}

// As `contact_occlusion`, and the same among cubes, but by half cells, which slabs and stairs are made of. The eight
// round the one in front of the point lie in its own cell and three others.
fn contact_occlusion_among_shapes(grid: Grid, cell: vec3i, point: FacePoint) -> f32 {
    // Just under a quarter, so that no usual face puts the probe on a border.
    let probe = point.offset + 0.24 * vec3f(point.normal);
    let above = cell + vec3i(floor(probe));
    let across = abs(point.normal).zxy;
    let along = abs(point.normal).yzx;
    let is_high = fract(probe) >= vec3(0.5);
    let outward = select(vec3(-1), vec3(1), is_high);
    let from_middle = abs(2.0 * point.offset - 1.0);
    let nearness = vec2(dot(from_middle, vec3f(across)), dot(from_middle, vec3f(along)));
    let outer = nearness * nearness;
    let inner = (1.0 - nearness) * (1.0 - nearness);

    let octants = vec4(
        octants_at(grid, above),
        octants_at(grid, above + outward * across),
        octants_at(grid, above + outward * along),
        octants_at(grid, above + outward * (across + along)),
    );
    const OCTANT_BITS = vec3(1, 2, 4);
    let own = u32(dot(vec3i(is_high), OCTANT_BITS));
    let flips = vec2u(vec2(dot(across, OCTANT_BITS), dot(along, OCTANT_BITS)));
    // Each has the inner neighbour and then the outer one.
    let sides_across = has_octant(octants, own ^ flips.x).xy;
    let sides_along = has_octant(octants, own ^ flips.y).xz;
    let weights_across = vec2(inner.x, outer.x);
    let weights_along = vec2(inner.y, outer.y);
    let shade = vec2(dot(sides_across, weights_across), dot(sides_along, weights_along));
    let open_corners = ((1.0 - sides_across) * weights_across).xyxy * ((1.0 - sides_along) * weights_along).xxyy;
    let corners = dot(has_octant(octants, own ^ flips.x ^ flips.y), open_corners);
    // The rim of floor round a chest is as dark as the next cell is at its edge.
    return max(shade.x + shade.y - 0.5 * shade.x * shade.y + corners, has_octant(octants, own).x);
}

// From the voxels that touch the face. Only the three round its nearest corner count, and they fade out by the
// middle of the face, where the next three take over.
fn contact_occlusion(grid: Grid, cell: vec3i, point: FacePoint) -> f32 {
    if HAS_SHAPES {
        return contact_occlusion_among_shapes(grid, cell, point);
    }
    let above = cell + point.normal;
    let across = abs(point.normal).zxy;
    let along = abs(point.normal).yzx;
    let outward = select(vec3(-1), vec3(1), point.offset >= vec3(0.5));
    let from_middle = abs(2.0 * point.offset - 1.0);
    let nearness = vec2(dot(from_middle, vec3f(across)), dot(from_middle, vec3f(along)));
    let weight = nearness * nearness;

    let sides = vec2(occludes(grid, above + outward * across), occludes(grid, above + outward * along));
    let corner = occludes(grid, above + outward * (across + along)) * (1.0 - sides.x) * (1.0 - sides.y);
    let shade = sides * weight;
    return shade.x + shade.y - 0.5 * shade.x * shade.y + corner * weight.x * weight.y;
}

// From how full the bricks a little way off the face are. The sample is far enough out that the face's own plane
// never enters it.
fn wide_occlusion(grid: Grid, cell: vec3i, point: FacePoint) -> f32 {
    let from_centers = (vec3f(cell & vec3(3)) + point.offset + 6.0 * vec3f(point.normal) - 2.0) / 4.0;
    let first = (cell & vec3(-4)) + 4 * vec3i(floor(from_centers));
    let blend = fract(from_centers);
    // Whole bricks are read, so the bounds are widened to whole bricks.
    var bricks = grid;
    bricks.low &= vec3(-4);
    var fullness = 0.0;
    for (var corner = 0u; corner < 8u; corner++) {
        let is_far = (vec3(corner) & vec3(1u, 2u, 4u)) != vec3(0u);
        let entry = locate(bricks, first + 4 * vec3i(is_far)).entry;
        let weights = select(1.0 - blend, blend, is_far);
        // A sheet one voxel thick hides nearly as much sky as a full brick.
        let occluders = select(0.0, min(f32(brick_occluders(entry)) / 24.0, 1.0), brick_is_solid(entry));
        fullness += weights.x * weights.y * weights.z * occluders;
    }
    return fullness;
}

// The share of sky light that reaches a point of a face.
fn sky_visibility(grid: Grid, cell: vec3i, point: FacePoint) -> f32 {
    if frame.occlusion_strength == 0.0 {
        return 1.0;
    }
    let open = (1.0 - 0.34 * contact_occlusion(grid, cell, point)) * (1.0 - 0.62 * wide_occlusion(grid, cell, point));
    return mix(1.0, open, frame.occlusion_strength);
}
