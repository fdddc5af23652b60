// The glass and water before a host's meshes.

import package::shade::layers::{pack_veil, veil_output};
import package::shade::shading::Shading;

@group(1) @binding(0) var mesh_depths: texture_2d<f32>;
@group(1) @binding(1) var depths: texture_2d<f32>;
@group(1) @binding(3) var whole_veils: texture_2d<u32>;

// How far a pixel's mesh is, if it lies among the glass. Otherwise this is zero, and the whole veil is handed on.
fn begin_veil(pixel: vec2u) -> f32 {
    let whole = textureLoad(whole_veils, pixel, 0);
    let mesh = textureLoad(mesh_depths, pixel, 0).r;
    if mesh > bitcast<f32>(whole.a) && mesh < textureLoad(depths, pixel, 0).r {
        return mesh;
    }
    textureStore(veil_output, pixel, whole);
    return 0.0;
}

fn write_veil(pixel: vec2u, shading: Shading) {
    textureStore(veil_output, pixel, pack_veil(shading));
}
