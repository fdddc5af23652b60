// The opaque voxels' depth, normals and motion, as Bevy's prepass has them.

#import voxcast::common::{Optics, point_at, unpack_normal}

@group(0) @binding(0) var<uniform> optics: Optics;
@group(0) @binding(1) var distances: texture_2d<f32>;
@group(0) @binding(2) var surfaces: texture_2d<u32>;
#ifdef MOTION
@group(0) @binding(3) var motions: texture_2d<f32>;
#endif

// The main pass works the depth out again in another shader, and must pass its test however that one rounds.
const DEPTH_BIAS_FACTOR = 0.999999;

struct Fragment {
#ifdef NORMALS
    @location(0) normal: vec4f,
#endif
#ifdef MOTION
    @location(1) motion: vec2f,
#endif
    @builtin(frag_depth) depth: f32,
}

#ifdef MOTION
// The library's motion is in pixels, and includes the change of jitter. Bevy's is in viewports, and does not.
fn motion_vector(pixel: vec2u, position: vec3f) -> vec2f {
    let from_eye = vec4(position - optics.eye, 1.0);
    let now = optics.clip_from_eye * from_eye;
    let before = optics.clip_from_eye_with_last_jitter * from_eye;
    let jitter_change = (now.xy - before.xy) / now.w * vec2(0.5, -0.5);
    let motion = textureLoad(motions, pixel, 0).xy / vec2f(textureDimensions(motions)) - jitter_change;
    // A point that was behind the camera has moved without bound, and the target holds half floats.
    return optics.motion_scale * clamp(motion, vec2(-1000.0), vec2(1000.0));
}
#endif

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
    out.depth = point.depth * DEPTH_BIAS_FACTOR;
#ifdef NORMALS
    out.normal = vec4(0.5 + 0.5 * unpack_normal(textureLoad(surfaces, pixel, 0)), 1.0);
#endif
#ifdef MOTION
    out.motion = motion_vector(pixel, point.position);
#endif
    return out;
}
