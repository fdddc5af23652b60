//! A frame's settings as shaders see them.

use bytemuck::{Pod, Zeroable};
use encase::ShaderType;
use glam::{DMat3, DVec2, DVec3, IVec3, Mat3, UVec2, Vec2, Vec3, Vec4};

use super::view::Region;
use super::{Background, Frame, Light, Lighting, Mode};
use crate::color::rgb_to_linear;
use crate::gpu::{AtlasLayout, Emitters, GridHeader, SceneBindings, split_position};

/// `FAR` in `shaders/frame.wgsl`.
const FAR: f32 = 1e30;

/// `PixelFunction` in `shaders/frame.wgsl`.
#[derive(ShaderType)]
struct PixelFunction {
    coarse: Mat3,
    fine: Mat3,
}

impl PixelFunction {
    /// Splits `exact` so that its coarse part gives a whole multiple of one small power of two at every pixel.
    fn new(exact: DMat3, size: UVec2) -> Self {
        let largest = exact.abs() * size.as_dvec2().extend(1.0);
        let unit = largest.map(|largest| (largest.max(1e-20).log2().ceil() - 23.0).exp2());
        let round = |column: DVec3| (column / unit).round() * unit;
        let coarse = DMat3::from_cols(round(exact.x_axis), round(exact.y_axis), round(exact.z_axis));
        Self { coarse: coarse.as_mat3(), fine: (exact - coarse).as_mat3() }
    }
}

/// `Frame` in `shaders/frame.wgsl`, which explains the fields.
#[derive(ShaderType)]
pub(super) struct FrameUniform {
    origin: PixelFunction,
    direction: PixelFunction,
    main_grid: GridHeader,
    eye_cell: IVec3,
    layers: u32,
    main_corner: IVec3,
    tree_root: u32,
    tree_anchor: IVec3,
    emitter_count: u32,
    emitter_anchor: IVec3,
    emitter_power: f32,
    size: UVec2,
    corner: UVec2,
    footprint: Vec2,
    sample: u32,
    seed: u32,
    sun_direction: Vec3,
    sun_radius: f32,
    sun_color: Vec3,
    sky_tint: Vec3,
    zenith: Vec3,
    occlusion_strength: f32,
    horizon: Vec3,
    bounces: u32,
    nadir: Vec3,
    light_count: u32,
    sky_light: Mat3,
    fog_color: Vec4,
    fog_density: f32,
    fog_end: f32,
    ground_cell: i32,
    ground_offset: f32,
    background_color: Vec3,
    background: u32,
    exposure: f32,
    tone_maps: u32,
    sun_casts_shadows: u32,
    #[shader(align(16))]
    atlas: AtlasLayout,
}

/// `Light` in `shaders/shade/lights.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LightRow {
    position: Vec3,
    range: f32,
    color: Vec3,
    radius: f32,
}

impl FrameUniform {
    /// Where the lights start in the bytes of [`with_lights`](Self::with_lights): past the frame, and aligned.
    pub const LIGHTS_OFFSET: u64 = 768;

    pub fn new(frame: &Frame, scene: &SceneBindings, emitters: Option<&Emitters>, region: Region, sample: u32) -> Self {
        let rays = frame.camera.rays(region.whole);
        let at_sample = DMat3::from_translation(position_in_pixel(sample));
        let mut origin = rays.origin * at_sample;
        let (eye_cell, eye_offset) = split_position(origin * (region.whole.as_dvec2() / 2.0).extend(1.0));
        origin.z_axis -= eye_cell.as_dvec3();
        let origin = if origin.x_axis == DVec3::ZERO {
            PixelFunction { coarse: Mat3::ZERO, fine: Mat3::from_cols(Vec3::ZERO, Vec3::ZERO, eye_offset) }
        } else {
            PixelFunction::new(origin, region.whole)
        };

        let Lighting { sun, sky, ambient_occlusion, ground, .. } = frame.lighting;
        let fog = if frame.mode == Mode::Layers { Default::default() } else { frame.lighting.fog };
        let main = scene.main.filter(|main| main.layers & frame.layers != 0);
        let (tree_root, tree_anchor) = scene.tree.unwrap_or_default();
        let (ground_cell, ground_offset) = split_position(DVec3::splat(ground.unwrap_or_default()));
        let (background, background_color) = match frame.background {
            Background::Sky => (0, Vec3::ZERO),
            Background::Color(color) => (1, rgb_to_linear(color)),
            Background::Transparent => (2, Vec3::ONE),
        };
        Self {
            origin,
            direction: PixelFunction::new(rays.direction * at_sample, region.whole),
            main_grid: main.map(|main| main.grid).unwrap_or_default(),
            eye_cell,
            layers: frame.layers,
            main_corner: main.map(|main| main.grid.origin.wrapping_add(main.translation)).unwrap_or_default(),
            tree_root,
            tree_anchor,
            emitter_count: emitters.map_or(0, |emitters| emitters.count),
            emitter_anchor: emitters.map_or(IVec3::ZERO, |emitters| emitters.anchor),
            emitter_power: emitters.map_or(0.0, |emitters| emitters.total_power),
            size: region.size,
            corner: region.corner,
            // Later samples spread over the pixel, so each can take sharper texels.
            footprint: rays.footprint().as_vec2() * if sample == 0 { 1.0 } else { 0.5 },
            sample,
            seed: frame.seed,
            sun_direction: sun.direction.normalize().as_vec3(),
            sun_radius: sun.radius_degrees.to_radians(),
            sun_color: sun.color,
            sky_tint: sky.tint * sky.intensity,
            zenith: sky.zenith,
            occlusion_strength: ambient_occlusion.min(1.0),
            horizon: sky.horizon,
            bounces: frame.bounces,
            nadir: sky.nadir,
            light_count: frame.lighting.lights.len() as u32,
            sky_light: sky.light_by_height(),
            fog_color: fog.color.map_or(Vec4::ZERO, |color| color.extend(1.0)),
            fog_density: fog.density,
            fog_end: fog.end.min(FAR),
            ground_cell: ground_cell.y,
            ground_offset: ground_offset.y,
            background_color,
            background,
            exposure: frame.exposure.exp2(),
            tone_maps: frame.tone_mapping.into(),
            sun_casts_shadows: sun.casts_shadows.into(),
            atlas: scene.atlas.layout,
        }
    }

    /// The contents of the frame's one uniform buffer.
    pub fn with_lights(&self, lights: &[Light]) -> Vec<u8> {
        const { assert!(<FrameUniform as encase::ShaderSize>::SHADER_SIZE.get() <= FrameUniform::LIGHTS_OFFSET) };
        let mut rows = [LightRow::zeroed(); Lighting::MAX_LIGHTS];
        for (row, light) in rows.iter_mut().zip(lights) {
            let position = if light.range.is_some() {
                light.position - self.eye_cell.as_dvec3()
            } else {
                light.position.normalize()
            };
            let range = light.range.map_or(0.0, |range| range.clamp(1e-9, 1e9));
            let radius = if light.casts_shadows { light.radius } else { -1.0 };
            *row = LightRow { position: position.as_vec3(), range, color: light.color, radius };
        }
        let mut buffer = encase::UniformBuffer::new(Vec::new());
        buffer.write(self).expect("a vector grows to fit");
        let mut bytes = buffer.into_inner();
        bytes.resize(Self::LIGHTS_OFFSET as usize, 0);
        bytes.extend_from_slice(bytemuck::cast_slice(&rows));
        bytes
    }
}

/// The first sample is at the pixel's centre. The rest follow Roberts's R2 sequence, spread as a tent.
fn position_in_pixel(sample: u32) -> DVec2 {
    const STEP: DVec2 = DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2);
    const TENT_RADIUS: f64 = 0.8;
    let even = 2.0 * (STEP * f64::from(sample) + 0.5).fract() - 1.0;
    0.5 + even.map(|along| along.signum() * (1.0 - (1.0 - along.abs()).sqrt())) * TENT_RADIUS
}
