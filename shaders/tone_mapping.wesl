// Linear colour becomes sRGB with straight alpha, over any plain background.

import package::color::to_srgb;
import package::frame::{BACKGROUND_SKY, BACKGROUND_TRANSPARENT, frame};
import package::math::greatest;

// Leaves all but the brightest colours as they are, and rolls those off toward white.
fn roll_off(color: vec3f) -> vec3f {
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
    let exposed = max(light.rgb, vec3(0.0));
    if frame.background == BACKGROUND_SKY {
        return vec4(to_srgb(roll_off(exposed)), 1.0);
    }
    // Light that covers nothing, such as a glint on glass, needs some alpha to be seen.
    let alpha = saturate(max(light.a, 0.5 * greatest(exposed)));
    let color = roll_off(exposed / max(alpha, 1e-6));
    if frame.background == BACKGROUND_TRANSPARENT {
        return vec4(to_srgb(color), alpha);
    }
    return vec4(to_srgb(color * alpha + frame.background_color * (1.0 - light.a)), 1.0);
}
