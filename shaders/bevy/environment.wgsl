// Looks an environment map's two cubes up in a list of directions.

@group(0) @binding(0) var<uniform> cube_from_world: mat3x3f;
@group(0) @binding(1) var specular: texture_cube<f32>;
@group(0) @binding(2) var diffuse: texture_cube<f32>;
@group(0) @binding(3) var cube_sampler: sampler;
@group(0) @binding(4) var<storage, read> directions: array<vec4f>;
@group(0) @binding(5) var<storage, read_write> colors: array<array<vec4f, 2>>;

// The directions are about as dense as the texels of a face this wide.
const FACE_WIDTH = 64.0;

@compute @workgroup_size(128)
fn environment(@builtin(global_invocation_id) id: vec3u) {
    let direction = cube_from_world * directions[id.x].xyz;
    let level = max(log2(f32(textureDimensions(specular).x) / FACE_WIDTH) - 1.0, 0.0);
    colors[id.x] = array(
        textureSampleLevel(specular, cube_sampler, direction, level),
        textureSampleLevel(diffuse, cube_sampler, direction, 0.0),
    );
}
