//! A frame's settings as shaders see them.

use encase::ShaderType;
use glam::{DMat3, DVec2, DVec3, IVec3, Mat3, Mat4, UVec2, Vec2, Vec3, Vec4};

use super::history::{LiveStep, MAX_DISTURBANCES};
use super::last_frame::LastFrame;
use super::light_tree::Sightings;
use super::view::Region;
use super::{Background, Cone, Frame, Light, Lighting, SkyMap};
use crate::color::rgb_to_linear;
use crate::gpu::{AtlasLayout, Disturbance, Emitters, GridHeader, LevelRow, MAX_LEVELS, SceneBindings, split_position};

/// `FAR` in `shaders/math.wesl`.
pub(super) const FAR: f32 = 1e30;

// These have twins in `shaders/frame.wesl`.
pub(super) const BACKGROUND_SKY: u32 = 0;
pub(super) const BACKGROUND_COLOR: u32 = 1;
pub(super) const BACKGROUND_TRANSPARENT: u32 = 2;

/// `PixelFunction` in `shaders/frame.wesl`.
#[derive(Debug, Default, ShaderType)]
pub(super) struct PixelFunction {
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

/// `Frame` in `shaders/frame.wesl`, which explains the fields.
#[derive(Debug, ShaderType)]
pub(super) struct FrameUniform {
    origin: PixelFunction,
    direction: PixelFunction,
    main_grid: GridHeader,
    eye_cell: IVec3,
    layers: u32,
    main_corner: IVec3,
    main_number: u32,
    objects_base: u32,
    object_count: u32,
    tree_root: u32,
    tree_anchor: IVec3,
    emitter_count: u32,
    emitter_anchor: IVec3,
    emitter_power_unit: f32,
    clock: u32,
    sightings_since: u32,
    size: UVec2,
    corner: UVec2,
    whole: UVec2,
    footprint: Vec2,
    jitter: Vec2,
    sample: u32,
    seed: u32,
    earlier_pixel_from_scene: Mat4,
    has_earlier_frame: u32,
    earlier_object_count: u32,
    texel_side: u32,
    first_halving: u32,
    history_gain: f32,
    least_blend: f32,
    live_share: f32,
    disturbance_count: u32,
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
    haze: f32,
    haze_height: f32,
    ground_cell: i32,
    ground_offset: f32,
    background_color: Vec3,
    background: u32,
    exposure: f32,
    bloom: f32,
    tone_maps: u32,
    sun_casts_shadows: u32,
    separate_lights: u32,
    #[shader(align(16))]
    sky_map: SkyLayout,
    #[shader(align(16))]
    atlas: AtlasLayout,
    #[shader(align(16))]
    main_levels: [LevelRow; MAX_LEVELS],
    #[shader(align(16))]
    disturbances: [DisturbanceRow; MAX_DISTURBANCES],
    #[shader(align(16))]
    lights: [LightRow; Lighting::MAX_LIGHTS],
}

/// `Light` in `shaders/frame.wesl`.
#[derive(Clone, Copy, Debug, Default, ShaderType)]
pub(super) struct LightRow {
    position: Vec3,
    range: f32,
    color: Vec3,
    radius: f32,
    cone_axis: Vec3,
    cone_offset: f32,
    housing_low: Vec3,
    housing_high: Vec3,
}

/// `SkyLayout` in `shaders/frame.wesl`.
#[derive(Debug, Default, ShaderType)]
pub(super) struct SkyLayout {
    size: UVec2,
    cells: UVec2,
    scale: f32,
    turn: f32,
}

impl From<&SkyMap> for SkyLayout {
    fn from(SkyMap { strength, turn_degrees, tables }: &SkyMap) -> Self {
        let turn = (turn_degrees / 360.0).rem_euclid(1.0);
        Self { size: tables.size, cells: tables.cells, scale: tables.scale * strength, turn }
    }
}

/// `Disturbance` in `shaders/frame.wesl`.
#[derive(Clone, Copy, Debug, Default, ShaderType)]
pub(super) struct DisturbanceRow {
    center: Vec3,
    reach: f32,
    half_size: Vec3,
    blend: f32,
}

impl LightRow {
    fn new(light: &Light, eye_cell: IVec3) -> Self {
        let position =
            if light.range.is_some() { light.position - eye_cell.as_dvec3() } else { light.position.normalize() };
        let (cone_axis, cone_offset) =
            light.cone.map_or((Vec3::ZERO, 1.0), |Cone { axis, inner_degrees, outer_degrees }| {
                let [inner, outer] = [inner_degrees, outer_degrees].map(|degrees| degrees.to_radians().cos());
                let scale = (inner - outer).max(1e-4).recip();
                (axis.normalize().as_vec3() * scale, -outer * scale)
            });
        let housing = light.housing.map(|(low, high)| (low - light.position, high - light.position));
        let holds_it = |(low, high): &(DVec3, DVec3)| low.max_element() <= 0.0 && high.min_element() >= 0.0;
        let (low, high) = housing.filter(holds_it).unwrap_or_default();
        Self {
            position: position.as_vec3(),
            range: light.range.map_or(0.0, |range| range.clamp(1e-9, 1e9)),
            color: light.color,
            radius: if light.casts_shadows { light.radius } else { -1.0 },
            cone_axis,
            cone_offset,
            housing_low: low.as_vec3().max(Vec3::splat(-1e9)),
            housing_high: high.as_vec3().min(Vec3::splat(1e9)),
        }
    }
}

impl FrameUniform {
    /// `jitter_step` picks where in its pixel each ray passes. At zero that is the centre.
    pub fn new(frame: &Frame, scene: &SceneBindings, region: Region, sample: u32, jitter_step: u32) -> Self {
        let pinhole = frame.camera.rays(region.whole);
        let lens = frame.lens.filter(|_| !frame.mode.is_live());
        let rays = lens.map_or(pinhole, |lens| lens.rays_of_sample(&frame.camera, pinhole, jitter_step));
        let jitter = position_in_pixel(jitter_step);
        let at_sample = DMat3::from_translation(jitter);
        let mut origin = rays.origin * at_sample;
        let (eye_cell, eye_offset) = split_position(origin * (region.whole.as_dvec2() / 2.0).extend(1.0));
        origin.z_axis -= eye_cell.as_dvec3();
        let origin = if origin.x_axis == DVec3::ZERO {
            PixelFunction { coarse: Mat3::ZERO, fine: Mat3::from_cols(Vec3::ZERO, Vec3::ZERO, eye_offset) }
        } else {
            PixelFunction::new(origin, region.whole)
        };

        let Lighting { sun, sky, ambient_occlusion, ground, .. } = frame.lighting;
        let fog = if frame.mode.has_layers() { Default::default() } else { frame.lighting.fog };
        let main = scene.main.filter(|main| main.layers & frame.layers != 0);
        let main_grid = main.map(|main| main.grid).unwrap_or_default();
        let (tree_root, tree_anchor) = scene.tree.unwrap_or_default();
        let (ground_cell, ground_offset) = split_position(DVec3::splat(ground.unwrap_or_default()));
        let (background, background_color) = match frame.background {
            Background::Sky => (BACKGROUND_SKY, Vec3::ZERO),
            Background::Color(color) => (BACKGROUND_COLOR, rgb_to_linear(color)),
            Background::Transparent => (BACKGROUND_TRANSPARENT, Vec3::ONE),
        };
        Self {
            origin,
            direction: PixelFunction::new(rays.direction * at_sample, region.whole),
            main_grid,
            eye_cell,
            layers: frame.layers,
            main_corner: main.map(|main| main.grid.origin.wrapping_add(main.translation)).unwrap_or_default(),
            main_number: main.map_or(0, |main| main.number),
            objects_base: scene.tables.objects_base(),
            object_count: scene.object_count,
            tree_root: scene.tables.objects_base() + tree_root,
            tree_anchor,
            emitter_count: 0,
            emitter_anchor: IVec3::ZERO,
            emitter_power_unit: 0.0,
            clock: 0,
            sightings_since: 0,
            size: region.size,
            corner: region.corner,
            whole: region.whole,
            // Later samples spread over the pixel, so each can take sharper texels.
            footprint: rays.footprint().as_vec2() * if sample == 0 && !frame.mode.is_live() { 1.0 } else { 0.5 },
            jitter: jitter.as_vec2(),
            sample,
            seed: frame.seed,
            earlier_pixel_from_scene: Mat4::ZERO,
            has_earlier_frame: 0,
            earlier_object_count: 0,
            texel_side: frame.quality.texel_side(),
            first_halving: frame.quality.first_halving(),
            history_gain: 1.0,
            least_blend: 1.0,
            live_share: 0.0,
            disturbance_count: 0,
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
            haze: fog.haze,
            haze_height: fog.haze_height.min(FAR),
            ground_cell: ground_cell.y,
            ground_offset: ground_offset.y,
            background_color,
            background,
            exposure: frame.exposure.exp2(),
            bloom: frame.bloom,
            tone_maps: frame.tone_mapping.into(),
            sun_casts_shadows: sun.casts_shadows.into(),
            separate_lights: frame.separate_lights,
            sky_map: frame.lighting.sky_map.as_ref().map(SkyLayout::from).unwrap_or_default(),
            atlas: scene.atlas.layout,
            main_levels: std::array::from_fn(|index| {
                scene.main_levels.get(index).copied().unwrap_or(LevelRow::only(main_grid))
            }),
            disturbances: Default::default(),
            lights: std::array::from_fn(|index| {
                frame.lighting.lights.get(index).map_or_else(LightRow::default, |light| LightRow::new(light, eye_cell))
            }),
        }
    }

    pub fn eye_cell(&self) -> IVec3 {
        self.eye_cell
    }

    pub fn with_emitters(mut self, emitters: Option<&Emitters>, sightings: Sightings) -> Self {
        self.clock = sightings.clock;
        self.sightings_since = sightings.since;
        if let Some(emitters) = emitters {
            self.emitter_count = emitters.count;
            self.emitter_anchor = emitters.anchor;
            self.emitter_power_unit = emitters.power_unit;
        }
        self
    }

    pub fn with_last_frame(mut self, last_frame: Option<&LastFrame>, scene: &SceneBindings) -> Self {
        if let Some(last_frame) = last_frame {
            self.earlier_pixel_from_scene = last_frame.rays.pixel_from_scene(self.eye_cell.as_dvec3()).as_mat4();
            self.has_earlier_frame = 1;
            self.earlier_object_count = last_frame.movable_objects(scene);
        }
        self
    }

    pub fn with_live_step(mut self, step: &LiveStep) -> Self {
        self.clock = step.clock;
        self.history_gain = step.history_gain;
        self.least_blend = step.least_blend;
        self.disturbance_count = step.disturbances.len() as u32;
        for (row, &Disturbance { center, half_size, reach, frames }) in
            self.disturbances.iter_mut().zip(&step.disturbances)
        {
            let center = (center - self.eye_cell.as_dvec3()).as_vec3();
            *row = DisturbanceRow {
                center,
                reach: reach.min(FAR.into()) as f32,
                half_size: half_size.as_vec3(),
                blend: 1.0 / frames as f32,
            };
        }
        self
    }

    pub fn with_live_share(self, live_share: f32) -> Self {
        Self { live_share, ..self }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut buffer = encase::UniformBuffer::new(Vec::new());
        buffer.write(self).expect("a vector grows to fit");
        buffer.into_inner()
    }
}

/// The first sample is at the pixel's centre. The rest follow Roberts's R2 sequence, spread as a tent.
fn position_in_pixel(sample: u32) -> DVec2 {
    const STEP: DVec2 = DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2);
    const TENT_RADIUS: f64 = 0.8;
    let even = 2.0 * (STEP * f64::from(sample) + 0.5).fract() - 1.0;
    0.5 + even.map(|along| along.signum() * (1.0 - (1.0 - along.abs()).sqrt())) * TENT_RADIUS
}
