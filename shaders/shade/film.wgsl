// Samples become a picture here: the background, the running mean, exposure and tone mapping.
// A sample is linear light, premultiplied by how much of the pixel it covers.

@group(1) @binding(3) var mean_output: texture_storage_2d<rgba32float, write>;
@group(1) @binding(4) var mean_so_far: texture_2d<f32>;

// The sample of a ray that leaves the scene, and lets `clarity` of the background through. A plain background is
// added after tone mapping, so that it comes out as given. Alpha cannot carry a tint, so that part is added as light.
fn see_background(clarity: vec3f, direction: vec3f) -> vec4f {
    if frame.background == BACKGROUND_SKY {
        return vec4(clarity * (hazy_sky(direction) + sun_disc(direction)), 1.0);
    }
    let uncovered = least(clarity);
    return vec4((clarity - uncovered) * frame.background_color / frame.exposure, 1.0 - uncovered);
}

// Leaves all but the brightest colours as they are, and rolls those off toward white.
fn tone_map(color: vec3f) -> vec3f {
    const KNEE = 0.72;
    let peak = greatest(color);
    if frame.tone_maps == 0u || peak <= KNEE {
        return color;
    }
    let excess = (peak - KNEE) / (1.0 - KNEE);
    let rolled = KNEE + (1.0 - KNEE) * excess / (1.0 + excess);
    let burnt = 0.2 * (peak - rolled);
    return mix(color * (rolled / peak), vec3(rolled), burnt / (1.0 + burnt));
}

fn develop(light: vec4f) -> vec4f {
    let exposed = max(light.rgb * frame.exposure, vec3(0.0));
    if frame.background == BACKGROUND_SKY {
        return vec4(to_srgb(tone_map(exposed)), 1.0);
    }
    // Light that covers nothing, such as a glint on glass, needs some alpha to be seen.
    let alpha = saturate(max(light.a, 0.5 * greatest(exposed)));
    let color = tone_map(exposed / max(alpha, 1e-6));
    if frame.background == BACKGROUND_TRANSPARENT {
        return vec4(to_srgb(color), alpha);
    }
    return vec4(to_srgb(color * alpha + frame.background_color * (1.0 - light.a)), 1.0);
}

fn add_sample(pixel: vec2u, sample: vec4f) {
    var light = sample;
    if frame.sample > 0u {
        let before = textureLoad(mean_so_far, pixel, 0);
        light = before + (sample - before) / f32(frame.sample + 1u);
    }
    textureStore(mean_output, pixel, light);
    textureStore(color_output, pixel, develop(light));
}
