// Blurs glow into a texture of half the size. On the way back up, it adds wider glow to that of twice the size.

override WIDENS = false;

@group(1) @binding(0) var other_size: texture_2d<f32>;
@group(1) @binding(1) var own_size: texture_2d<f32>;
@group(1) @binding(2) var bilinear: sampler;
@group(1) @binding(3) var glow_output: texture_storage_2d<rgba16float, write>;

// The share of each size's glow that comes from the wider ones.
const WIDER_SHARE = 0.78;

@compute @workgroup_size(16, 8)
fn spread_glow(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(glow_output);
    if any(id.xy >= size) {
        return;
    }
    let place = (vec2f(id.xy) + 0.5) / vec2f(size);
    let spacing = select(1.3, 1.0, WIDENS) / vec2f(textureDimensions(other_size));
    var glow = vec4(0.0);
    for (var tap = 0; tap < 9; tap++) {
        let offset = vec2f(vec2(tap % 3, tap / 3) - 1);
        let weights = 0.5 - 0.25 * abs(offset);
        glow += weights.x * weights.y * textureSampleLevel(other_size, bilinear, place + offset * spacing, 0.0);
    }
    if WIDENS {
        glow = mix(textureLoad(own_size, id.xy, 0), glow, WIDER_SHARE);
    }
    textureStore(glow_output, id.xy, glow);
}
