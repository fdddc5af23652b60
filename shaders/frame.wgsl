// What a kernel is told about its frame, and the switches that it is specialised by.
// `src/render/uniforms.rs` fills the structs, and `src/render/variant.rs` sets the switches.

override PLAIN_TRAVERSAL = false;
override COUNT_STEPS = false;
override SHOW_NORMALS = false;
override SHARED_ORIGIN = true;
override WRITE_NORMALS = false;
override WRITE_HITS = false;
// A scene pays only for what it holds.
override HAS_WINDOW = false;
override HAS_OBJECTS = false;
override HAS_BLOCKS = false;
override HAS_TEXTURES = false;
override HAS_CUTOUTS = false;
override HAS_GLASS = false;
override HAS_EMITTERS = false;
override HAS_LIGHTS = false;
override HAS_GROUND = false;

const PI = 3.14159265;
// Further than any hit.
const FAR = 1e30;
// The largest f32 below one.
const BELOW_ONE = 0.99999994;

const BACKGROUND_SKY = 0u;
const BACKGROUND_COLOR = 1u;
const BACKGROUND_TRANSPARENT = 2u;

// An affine function of a pixel's (x, y, 1). The coarse part is exact in f32, so their sum is rounded only once.
struct PixelFunction {
    coarse: mat3x3f,
    fine: mat3x3f,
}

struct AtlasLayout {
    tile_size: u32,
    last_mip: u32,
    strip_width: u32,
    column_bits: u32,
    row_bits: u32,
}

struct Frame {
    origin: PixelFunction,
    direction: PixelFunction,
    main_grid: Grid,
    // The cell that ray origins and lights count from.
    eye_cell: vec3i,
    layers: u32,
    // The scene's cell at the corner of the main grid's table.
    main_corner: vec3i,
    tree_root: u32,
    tree_anchor: vec3i,
    emitter_count: u32,
    emitter_anchor: vec3i,
    emitter_power: f32,
    // The view's size, and where it starts in the whole picture.
    size: vec2u,
    corner: vec2u,
    // A pixel's width at the ray's origin, and what it gains for each unit of distance.
    footprint: vec2f,
    sample: u32,
    seed: u32,

    sun_direction: vec3f,
    sun_radius: f32,
    sun_color: vec3f,
    sky_tint: vec3f,
    zenith: vec3f,
    occlusion_strength: f32,
    horizon: vec3f,
    bounces: u32,
    nadir: vec3f,
    light_count: u32,
    // Sky light on a surface whose normal has height y: this times (1, y, y²).
    sky_light: mat3x3f,
    // Alpha 0 takes the sky's colour instead.
    fog_color: vec4f,
    fog_density: f32,
    fog_end: f32,
    ground_cell: i32,
    ground_offset: f32,
    background_color: vec3f,
    background: u32,
    exposure: f32,
    tone_maps: u32,
    sun_casts_shadows: u32,
    @align(16) atlas: AtlasLayout,
}

@group(0) @binding(0) var<uniform> frame: Frame;
