//! The uniforms of one camera, and of one shadow map.

use bevy::prelude::*;
use bevy::render::render_resource::ShaderType;

/// `Optics` in `shaders/bevy/common.wgsl`, which explains the fields.
#[derive(ShaderType, Clone, Copy, Debug, Default)]
pub(super) struct Optics {
    pub ray_origin: Mat3,
    pub ray_direction: Mat3,
    pub clip_from_eye: Mat4,
    pub clip_from_eye_with_last_jitter: Mat4,
    pub eye: Vec3,
    pub sun_shadow_layer: i32,
    pub sun_direction: Vec3,
    pub motion_scale: f32,
    pub corner: UVec2,
    pub depth_range: Vec2,
    pub background: Vec4,
    pub lamps: [UVec4; 2],
    pub lamp_count: u32,
}

/// `ShadowOptics` in `shaders/bevy/shadow_map.wgsl`, which explains the fields.
#[derive(ShaderType, Clone, Copy, Debug, Default)]
pub(super) struct ShadowOptics {
    pub corner: UVec2,
    pub size: Vec2,
    pub start: f32,
    pub slope: f32,
    pub scale: f32,
}
