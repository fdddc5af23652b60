// Adds a sample to the running mean.

import package::frame::frame;

@group(1) @binding(0) var latest_sample: texture_2d<f32>;
@group(1) @binding(1) var mean_so_far: texture_2d<f32>;
@group(1) @binding(2) var mean_output: texture_storage_2d<rgba32float, write>;

@compute @workgroup_size(16, 8)
fn accumulate(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    let before = textureLoad(mean_so_far, id.xy, 0);
    let sample = textureLoad(latest_sample, id.xy, 0);
    textureStore(mean_output, id.xy, before + (sample - before) / f32(frame.sample + 1u));
}
