//! What a mesh is made of, and the material of a voxel on it.

use glam::{Vec3, Vec4};

use super::{Primitive, Texture};
use crate::blocks::{Material, Visibility};
use crate::color::linear_to_rgb;

/// Where colour varies, a non-metal that is at least this rough becomes matte, which keeps its true colours.
const MATTE_ROUGHNESS: f32 = 0.35;
/// Less emission than this is noise in a texture.
const LEAST_EMISSION: f32 = 0.02;
/// A darker base colour cannot carry light, which a voxel gives off as a multiple of its colour.
const BLACK: f32 = 0.04;

/// What the alpha of a colour means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    Ignored,
    /// Below this there is a hole.
    Mask(f32),
    Blend,
}

/// glTF's metallic-roughness material. Colours are linear, and textures multiply the numbers.
#[derive(Clone)]
pub struct Surface {
    pub color: Vec4,
    pub color_texture: Option<Texture>,
    pub alpha: Alpha,
    /// Its red is alpha too.
    pub alpha_texture: Option<Texture>,
    pub metal: f32,
    pub roughness: f32,
    /// Roughness in green and metal in blue.
    pub metal_roughness_texture: Option<Texture>,
    pub emission: Vec3,
    pub emission_texture: Option<Texture>,
    /// The share of light that passes through it, as through glass.
    pub transmission: f32,
    /// Without one, glass has 1.5, and what is only blended does not refract.
    pub ior: Option<f32>,
}

impl Default for Surface {
    /// Matte white.
    fn default() -> Self {
        Self {
            color: Vec4::ONE,
            color_texture: None,
            alpha: Alpha::Ignored,
            alpha_texture: None,
            metal: 0.0,
            roughness: 1.0,
            metal_roughness_texture: None,
            emission: Vec3::ZERO,
            emission_texture: None,
            transmission: 0.0,
            ior: None,
        }
    }
}

impl Surface {
    /// For a mesh that has no colours. Shading shows better on it than on white.
    pub fn unpainted() -> Self {
        Self { color: Vec3::splat(0.6).extend(1.0), ..Self::default() }
    }

    pub fn textures(&self) -> impl Iterator<Item = &Texture> {
        [&self.color_texture, &self.alpha_texture, &self.metal_roughness_texture, &self.emission_texture]
            .into_iter()
            .flatten()
    }

    /// Whether some of it may be a hole, or translucent.
    pub(super) fn may_let_light_through(&self) -> bool {
        self.alpha != Alpha::Ignored || self.transmission > 0.0
    }
}

/// A point of one of a primitive's triangles.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub vertices: [u32; 3],
    pub weights: Vec3,
    /// Twice the area of the triangle, in cells.
    pub double_area: f32,
}

impl Primitive {
    /// Whether its material differs from point to point.
    pub(super) fn varies(&self) -> bool {
        !self.colors.is_empty() || self.surface.textures().next().is_some()
    }

    fn sample(&self, texture: &Option<Texture>, point: Point) -> Vec4 {
        let Some(texture) = texture else { return Vec4::ONE };
        let Some(uvs) = self.uv_sets.get(texture.uv_set).filter(|uvs| !uvs.is_empty()) else {
            // With no coordinates, the whole image is the best guess.
            return texture.sample(glam::Vec2::splat(0.5), f32::MAX);
        };
        let [a, b, c] = point.vertices.map(|vertex| uvs[vertex as usize]);
        let uv = a * point.weights.x + b * point.weights.y + c * point.weights.z;
        texture.sample(uv, (b - a).perp_dot(c - a).abs() / point.double_area)
    }

    fn color_at(&self, point: Point) -> Vec4 {
        let mut color = self.surface.color * self.sample(&self.surface.color_texture, point);
        if !self.colors.is_empty() {
            let [a, b, c] = point.vertices.map(|vertex| self.colors[vertex as usize]);
            color *= a * point.weights.x + b * point.weights.y + c * point.weights.z;
        }
        color
    }

    fn opacity(&self, color: Vec4, point: Point) -> f32 {
        let surface = &self.surface;
        let alpha = color.w * self.sample(&surface.alpha_texture, point).x;
        let cover = match surface.alpha {
            Alpha::Ignored => 1.0,
            Alpha::Mask(cutoff) => f32::from(alpha >= cutoff),
            Alpha::Blend if self.varies() => in_steps(alpha / surface.color.w.max(1e-6), 8.0) * surface.color.w,
            Alpha::Blend => alpha,
        };
        // Zero means a hole, and even clear glass is none.
        cover * (1.0 - surface.transmission).max(0.02)
    }

    /// From 0 in a hole to 1 where no light passes.
    pub(super) fn opacity_at(&self, point: Point) -> f32 {
        self.opacity(self.color_at(point), point)
    }

    /// Each material other than a matte colour takes an entry of the palette, so those that vary are rounded.
    pub(super) fn material_at(&self, point: Point) -> Material {
        let (surface, base) = (&self.surface, self.color_at(point));
        let factors = self.sample(&surface.metal_roughness_texture, point);
        let light = surface.emission * self.sample(&surface.emission_texture, point).truncate();
        let (color, emission) = lit_color(base.truncate(), light);
        let mut material = Material::emissive(linear_to_rgb(color), emission);
        material.metal = surface.metal * factors.z;
        material.roughness = surface.roughness * factors.y;
        let opacity = self.opacity(base, point);
        if opacity < 1.0 {
            material.visibility = Visibility::Translucent;
            material.opacity = opacity;
            material.ior = surface.ior.unwrap_or(if surface.transmission > 0.0 { 1.5 } else { 1.0 });
            material.absorption = Material::glass(material.color).absorption * surface.transmission;
        }
        if surface.metal_roughness_texture.is_some() {
            material.metal = in_steps(material.metal, 2.0);
            material.roughness = in_steps(material.roughness, 5.0);
        }
        if self.varies() { rounded(material) } else { material }
    }
}

/// One colour and one emission that together look like `base` giving off `light`.
fn lit_color(base: Vec3, light: Vec3) -> (Vec3, f32) {
    let strength = light.max_element();
    if strength < LEAST_EMISSION {
        return (base, 0.0);
    }
    let brightness = if base.max_element() > BLACK { base.max_element() } else { strength.min(1.0) };
    ((base + light) * (brightness / (base + light).max_element()), strength / brightness)
}

fn in_steps(value: f32, steps: f32) -> f32 {
    (value * steps).round() / steps
}

fn rounded(mut material: Material) -> Material {
    if material.metal == 0.0 && material.roughness >= MATTE_ROUGHNESS {
        material.roughness = 1.0;
    }
    if material != Material::matte(material.color) {
        material.color = material.color.map(|byte| (in_steps(f32::from(byte) / 255.0, 51.0) * 255.0).round() as u8);
        material.emission = in_steps(material.emission.log2(), 2.0).exp2();
    }
    material
}
