// What a pass is told about its frame. `src/render/uniforms.rs` fills the structs.

import package::trace::grid::Grid;
import package::trace::level::{Level, MAX_LEVELS};

const MAX_LIGHTS = 64u;
const MAX_SEPARATE_LIGHTS = 8u;
const MAX_DISTURBANCES = 16u;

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

struct Light {
    // From `frame.eye_cell`, or the direction toward a light that has no range.
    position: vec3f,
    range: f32,
    color: vec3f,
    // Shadow rays stop this far short of the light. A negative radius casts no shadows.
    radius: f32,
    // A spot light's axis over the span of its cone's cosines. With the offset it gives 0 to 1 across the cone's edge.
    cone_axis: vec3f,
    cone_offset: f32,
    // Shadow rays also stop at this box, which counts from the light and holds it.
    housing_low: vec3f,
    housing_high: vec3f,
}

struct SkyLayout {
    size: vec2u,
    cells: vec2u,
    scale: f32,
    // As a share of the way round.
    turn: f32,
}

// A box in which the scene has just changed, from `frame.eye_cell`.
struct Disturbance {
    center: vec3f,
    // How far outside the box the light may have changed with it.
    reach: f32,
    half_size: vec3f,
    // The weight that each new frame has there.
    blend: f32,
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
    // The main object's number, or zero if there is none to draw.
    main_number: u32,
    // Where the sections of `tables` start, in blocks. The materials come first, and end at `objects_base`.
    objects_base: u32,
    // One more than the highest number of an object. Placements from there on are the islands of split grids.
    object_count: u32,
    tree_root: u32,
    tree_anchor: vec3i,
    emitter_count: u32,
    emitter_anchor: vec3i,
    emitter_power_unit: f32,
    // Counts the view's frames from one. Glowing bricks that were seen at `sightings_since` or later are aimed at.
    clock: u32,
    sightings_since: u32,
    // The view's size, where it starts in the whole picture, and the size of that.
    size: vec2u,
    corner: vec2u,
    whole: vec2u,
    // A pixel's width at the ray's origin, and what it gains for each unit of distance.
    footprint: vec2f,
    // Where in its pixel each ray passes.
    jitter: vec2f,
    sample: u32,
    seed: u32,

    // The view's last frame. The matrix takes a point to (x w, y w, w), where (x, y) is its pixel.
    earlier_pixel_from_scene: mat4x4f,
    has_earlier_frame: u32,
    earlier_object_count: u32,

    // Live light traces one path for each square of pixels with this side, and halves them from this bounce on.
    texel_side: u32,
    first_halving: u32,
    // Turns the exposure of the last frame into this one's.
    history_gain: f32,
    // This frame's weight in the anti-aliased picture, where nothing calls for more.
    least_blend: f32,
    // How much of the live picture still shows while a path-traced one takes over.
    live_share: f32,
    disturbance_count: u32,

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
    haze: f32,
    haze_height: f32,
    ground_cell: i32,
    ground_offset: f32,
    background_color: vec3f,
    background: u32,
    exposure: f32,
    bloom: f32,
    tone_maps: u32,
    sun_casts_shadows: u32,
    // So many of the lights are handed to the host one by one.
    separate_lights: u32,
    @align(16) sky_map: SkyLayout,
    @align(16) atlas: AtlasLayout,
    @align(16) main_levels: array<Level, MAX_LEVELS>,
    @align(16) disturbances: array<Disturbance, MAX_DISTURBANCES>,
    @align(16) lights: array<Light, MAX_LIGHTS>,
}

@group(0) @binding(0) var<uniform> frame: Frame;

fn is_low_quality() -> bool {
    return frame.texel_side > 2u;
}
