// Temporal anti-aliasing: blends each sample into the picture that the frames before it have made. It maps
// the tones as well, which saves a pass over the picture.

import package::frame::frame;
import package::live::disturbances::blend_for_changes;
import package::reprojection::{motion_of, point_in_pixel};
import package::tone_mapping::develop;
import package::trace::ray::NO_OBJECT;

@group(1) @binding(0) var latest_sample: texture_2d<f32>;
@group(1) @binding(1) var depths: texture_2d<f32>;
@group(1) @binding(2) var objects: texture_2d<u32>;
@group(1) @binding(3) var earlier_picture: texture_2d<f32>;
@group(1) @binding(4) var bilinear: sampler;
@group(1) @binding(5) var picture_output: texture_storage_2d<rgba16float, write>;
@group(1) @binding(6) var linear_output: texture_storage_2d<rgba16float, write>;
@group(1) @binding(8) var color_output: texture_storage_2d<rgba8unorm, write>;

// After a jump of this many pixels, history counts for nothing.
const JUMP_PIXELS = 200.0;

// A workgroup reads its pixels and those round them once, and shares them: a sample as halves, and its depth's bits.
const WORKGROUP = vec2(16u, 8u);
const APRON = WORKGROUP + 2u;
var<workgroup> samples: array<vec2u, APRON.x * APRON.y>;
var<workgroup> depth_bits: array<u32, APRON.x * APRON.y>;

fn in_picture(pixel: vec2i) -> vec2u {
    return vec2u(clamp(pixel, vec2(0), vec2i(frame.size) - 1));
}

fn share_pixels(corner: vec2u, thread: u32) {
    for (var index = thread; index < APRON.x * APRON.y; index += WORKGROUP.x * WORKGROUP.y) {
        let pixel = in_picture(vec2i(corner + vec2(index % APRON.x, index / APRON.x)) - 1);
        let sample = textureLoad(latest_sample, pixel, 0);
        samples[index] = vec2(pack2x16float(sample.xy), pack2x16float(sample.zw));
        depth_bits[index] = bitcast<u32>(textureLoad(depths, pixel, 0).r);
    }
    workgroupBarrier();
}

fn shared_sample(index: u32) -> vec4f {
    return vec4(unpack2x16float(samples[index].x), unpack2x16float(samples[index].y));
}

fn earlier_at(position: vec2f) -> vec4f {
    return textureSampleLevel(earlier_picture, bilinear, position / vec2f(frame.size), 0.0);
}

// Catmull-Rom interpolation keeps edges crisp however often they are resampled. Five bilinear taps stand for its sixteen.
fn resample(position: vec2f) -> vec4f {
    let center = floor(position - 0.5) + 0.5;
    let t = position - center;
    let before = t * (t * (1.0 - 0.5 * t) - 0.5);
    let after = t * t * (0.5 * t - 0.5);
    let inner = 1.0 - before - after;
    let middle = center + t * (0.5 + t * (2.0 - 1.5 * t)) / inner;
    let weights = vec4(before.x * inner.y, after.x * inner.y, inner.x * before.y, inner.x * after.y);
    let sum = inner.x * inner.y * earlier_at(middle)
        + weights.x * earlier_at(vec2(center.x - 1.0, middle.y))
        + weights.y * earlier_at(vec2(center.x + 2.0, middle.y))
        + weights.z * earlier_at(vec2(middle.x, center.y - 1.0))
        + weights.w * earlier_at(vec2(middle.x, center.y + 2.0));
    return sum / (inner.x * inner.y + dot(weights, vec4(1.0)));
}

// `center` is the pixel's place among the shared ones.
fn blend_with_history(pixel: vec2u, center: u32) -> vec4f {
    let sample = shared_sample(center);
    let is_moving = frame.sample == 0u;
    // A picture at rest becomes the plain mean of its samples.
    if !is_moving && frame.disturbance_count == 0u {
        return mix(textureLoad(earlier_picture, pixel, 0), sample, frame.least_blend);
    }
    // History that is unlike all the samples round the pixel is of something else. An edge moves with what is in
    // front, so motion is taken from the nearest of them. Depths sort as their bits do, which leaves room for the tap.
    var low = sample;
    var high = sample;
    var nearest = ~0u;
    for (var tap = 0u; tap < 9u; tap++) {
        let index = center + (tap / 3u) * APRON.x + tap % 3u - APRON.x - 1u;
        low = min(low, shared_sample(index));
        high = max(high, shared_sample(index));
        nearest = min(nearest, (depth_bits[index] & ~15u) | ((tap / 3u) << 2u) | (tap % 3u));
    }
    let front = in_picture(vec2i(pixel + (vec2(nearest, nearest >> 2u) & vec2(3u))) - 1);
    let point = point_in_pixel(front, bitcast<f32>(nearest & ~15u));
    var moved = vec2(0.0);
    if is_moving {
        var object = NO_OBJECT;
        if frame.earlier_object_count != 0u {
            object = textureLoad(objects, front, 0).r;
        }
        moved = motion_of(front, point, object);
    }
    let position = vec2f(pixel) + 0.5 - moved;
    if any(position < vec2(0.0)) || any(position > vec2f(frame.size)) {
        return sample;
    }
    let history = clamp(resample(position) * vec4(vec3(frame.history_gain), 1.0), low, high);
    let blend = max(point.w * blend_for_changes(point.xyz), length(moved) / JUMP_PIXELS);
    return mix(history, sample, clamp(blend, frame.least_blend, 1.0));
}

@compute @workgroup_size(WORKGROUP.x, WORKGROUP.y)
fn antialias(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    share_pixels(id.xy - thread.xy, thread.y * WORKGROUP.x + thread.x);
    if any(id.xy >= frame.size) {
        return;
    }
    let center = (thread.y + 1u) * APRON.x + thread.x + 1u;
    var color = shared_sample(center);
    if frame.has_earlier_frame != 0u {
        color = blend_with_history(id.xy, center);
    }
    textureStore(picture_output, id.xy, color);
    textureStore(linear_output, id.xy, color);
    textureStore(color_output, id.xy, develop(color));
}
