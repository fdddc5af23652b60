// Adds a sample of bounced light to what earlier frames found on the same plane.

import package::frame::frame;
import package::live::texel::{Texel, likeness, load_texel, texel_counts};
import package::noise::brightness;

@group(1) @binding(0) var earlier_texels: texture_2d<u32>;

const MOST_FRAMES = 32u;
// Light is borrowed from this far beyond the last picture, and then counts as so many frames.
const BORROWED_TEXELS = 24.0;
const BORROWED_FRAMES = 3.0;

struct HistorySum {
    light: vec3f,
    mean_square: f32,
    frames: f32,
    weight: f32,
}

fn add_history(sum: ptr<function, HistorySum>, sample: Texel, half: u32, place: vec2i, nearness: f32) {
    let texel = load_texel(earlier_texels, half, place);
    let weight = nearness * likeness(sample.key, texel.key, sample.width);
    let level = brightness(texel.light);
    (*sum).light += weight * texel.light;
    (*sum).mean_square += weight * (level * level + texel.deviation * texel.deviation);
    (*sum).frames += weight * texel.frames;
    (*sum).weight += weight;
}

// `earlier` is where the texel's centre was in the last frame, in texels.
fn with_history(sample: Texel, half: u32, earlier: vec2f, least_blend: f32) -> Texel {
    // What has just come into the picture starts from the border's light, if that is on the same plane.
    let outside = max(-earlier, earlier - vec2f(texel_counts()));
    let is_new = any(outside > vec2(0.0));
    if any(outside > vec2(BORROWED_TEXELS)) {
        return sample;
    }
    let first = vec2i(floor(earlier - 0.5));
    let past_first = fract(earlier - 0.5);
    var sum: HistorySum;
    for (var corner = 0; corner < 4; corner++) {
        let offset = vec2(corner & 1, corner >> 1u);
        let nearness = 1.0 - abs(vec2f(offset) - past_first);
        add_history(&sum, sample, half, first + offset, nearness.x * nearness.y);
    }
    // A texel on an edge sees now one face and now the other, and its neighbours have the history of each.
    if sum.weight < 0.05 {
        for (var neighbour = 0; neighbour < 9; neighbour++) {
            add_history(&sum, sample, half, vec2i(floor(earlier)) + vec2(neighbour % 3, neighbour / 3) - 1, 0.1);
        }
    }
    if sum.weight < 1e-3 {
        return sample;
    }
    var texel = sample;
    let most_frames = 1.0 / max(least_blend, 1.0 / select(f32(MOST_FRAMES), BORROWED_FRAMES, is_new));
    texel.frames = min(sum.frames / sum.weight + 1.0, most_frames);
    let gain = frame.history_gain / sum.weight;
    texel.light = mix(sum.light * gain, sample.light, 1.0 / texel.frames);
    let level = vec2(brightness(sample.light), brightness(texel.light));
    let mean_square = mix(sum.mean_square * gain * frame.history_gain, level.x * level.x, 1.0 / texel.frames);
    texel.deviation = sqrt(max(mean_square - level.y * level.y, 0.0));
    return texel;
}
