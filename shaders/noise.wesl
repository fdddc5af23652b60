// Telling noise from detail, for the à-trous filters of live light and of the denoiser (after Schied et al.,
// "Spatiotemporal Variance-Guided Filtering", 2017).

override WIDER = false;
override MUCH_WIDER = false;

// The rounds' taps are 1, 2, 4 and 8 texels apart.
fn tap_spacing() -> i32 {
    return select(1, 2, WIDER) * select(1, 4, MUCH_WIDER);
}

fn brightness(light: vec3f) -> f32 {
    return dot(light, vec3(0.3, 0.45, 0.25));
}

// How likely a difference is to be noise. It counts half when its square is `tolerance` times the two variances. That is
// the same both ways, so that a filter moves light about and loses none.
fn could_be_noise(difference: f32, variances: f32, tolerance: f32) -> f32 {
    return exp2(-difference * difference / (tolerance * variances + 1e-12));
}
