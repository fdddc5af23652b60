// Samples: linear light, premultiplied by how much of the pixel it covers.

import package::frame::{BACKGROUND_SKY, frame};
import package::math::{LARGEST_HALF, least};
import package::outputs::{write_geometry, write_object};
import package::shade::shading::Shading;
import package::shade::sky::{hazy_sky, mapped_sky, sun_disc};
import package::trace::ray::NO_OBJECT;

@group(1) @binding(0) var sample_output: texture_storage_2d<rgba16float, write>;

// The sample of a ray that leaves the scene, and lets `transmittance` of the background through. A plain background is
// added after tone mapping, so that it comes out as given. Alpha cannot carry a tint, so that part is added as light.
fn see_background(transmittance: vec3f, direction: vec3f) -> vec4f {
    if frame.background == BACKGROUND_SKY {
        return vec4(transmittance * (hazy_sky(direction) + sun_disc(direction) + mapped_sky(direction)), 1.0);
    }
    let uncovered = least(transmittance);
    return vec4((transmittance - uncovered) * frame.background_color / frame.exposure, 1.0 - uncovered);
}

// Exposure comes first, so that half floats have their range where the picture needs it.
fn write_sample(pixel: vec2u, sample: vec4f) {
    let exposed = clamp(sample.rgb * frame.exposure, vec3(-LARGEST_HALF), vec3(LARGEST_HALF));
    textureStore(sample_output, pixel, vec4(exposed, sample.a));
}

// Mixes the layers into a sample, and writes that with the geometry of a picture's first one.
fn write_shading(pixel: vec2u, shading: Shading) {
    var sample = vec4(shading.transmittance * (shading.sunlight + shading.other_light), 1.0);
    if shading.object == NO_OBJECT {
        sample = see_background(shading.transmittance, shading.last_direction);
    }
    write_sample(pixel, sample + vec4(shading.in_scattered, 0.0));
    if frame.sample == 0u {
        write_geometry(pixel, shading.first_depth, shading.first_normal);
        write_object(pixel, shading.first_object);
    }
}
