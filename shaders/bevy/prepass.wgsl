// The opaque voxels' depth, normals and motion, as Bevy's prepass has them.

#import voxcast::common::{Optics, point_at, unpack_normal}

@group(0) @binding(0) var<uniform> optics: Optics;
@group(0) @binding(1) var distances: texture_2d<f32>;
@group(0) @binding(2) var surfaces: texture_2d<u32>;
@group(0) @binding(3) var objects: texture_2d<u32>;
// By object: what takes its points back to where they were a frame ago. Those past the end stood still.
@group(0) @binding(4) var<storage> motions: array<mat4x4f>;

// The main pass works the depth out again in another shader, and must pass its test however that one rounds.
const HAIR_FURTHER = 0.999999;

struct Fragment {
#ifdef NORMALS
    @location(0) normal: vec4f,
#endif
#ifdef MOTION
    @location(1) motion: vec2f,
#endif
    @builtin(frag_depth) depth: f32,
}

fn motion_of(object: u32, position: vec4f) -> vec2f {
    var earlier = position;
    if object < arrayLength(&motions) {
        earlier = motions[object] * position;
    }
    let now = optics.steady_clip_from_world * position;
    let before = optics.previous_clip_from_world * earlier;
    return (now.xy / now.w - before.xy / before.w) * vec2(0.5, -0.5);
}

@fragment
fn prepass(@builtin(position) at: vec4f) -> Fragment {
    let pixel = vec2u(at.xy) - optics.corner;
    let point = point_at(optics, pixel, textureLoad(distances, pixel, 0).r);
    var out: Fragment;
#ifdef NORMALS
    out.normal.a = 1.0;
#endif
    if point.depth == 0.0 {
#ifdef FILL
        return out;
#else
        discard;
#endif
    }
    out.depth = point.depth * HAIR_FURTHER;
#ifdef NORMALS
    out.normal = vec4(0.5 + 0.5 * unpack_normal(textureLoad(surfaces, pixel, 0)), 1.0);
#endif
#ifdef MOTION
    out.motion = motion_of(textureLoad(objects, pixel, 0).r, vec4(point.position, 1.0));
#endif
    return out;
}
