//! How a block answers light.

use serde::{Deserialize, Serialize};

/// What a ray does when it reaches a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Visibility {
    /// Nothing is drawn: air.
    Empty,
    /// The ray stops.
    #[default]
    Opaque,
    /// The ray passes where the texture's alpha is below one half, and stops elsewhere: leaves.
    Cutout,
    /// The ray goes on, tinted: glass and water. Equal neighbours merge into one body.
    Translucent,
}

/// The surface and interior of a block.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// The sRGB colour. For a textured block this is its average, used wherever textures are not.
    pub color: [u8; 3],
    /// What a ray does on reaching the block.
    pub visibility: Visibility,
    /// Light given off, as a multiple of the colour. At 1 a surface is about as bright as in sunlight.
    pub emission: f32,
    /// From 0, a mirror finish, to 1, fully matte.
    pub roughness: f32,
    /// From 0, a dielectric, to 1, a metal.
    pub metal: f32,
    /// The share of light that stops at the surface of a translucent body, in `0..=1`.
    pub opacity: f32,
    /// Light that travels `d` voxels through a translucent body is multiplied by `color ^ (absorption × d)`.
    pub absorption: f32,
    /// The index of refraction of a translucent body.
    pub ior: f32,
    /// Above 0, a translucent body is a cloud, and `exp(-scattering × d)` of the light crosses `d` voxels of it unscattered.
    /// A cloud has no surface. Its `opacity`, `absorption` and `ior` stand for it only where volumes are not drawn.
    pub scattering: f32,
}

impl Material {
    /// An opaque, fully matte material.
    pub const fn matte(color: [u8; 3]) -> Self {
        Self {
            color,
            visibility: Visibility::Opaque,
            emission: 0.0,
            roughness: 1.0,
            metal: 0.0,
            opacity: 1.0,
            absorption: 0.0,
            ior: 1.5,
            scattering: 0.0,
        }
    }

    /// Smooth, tinted glass.
    pub const fn glass(color: [u8; 3]) -> Self {
        Self {
            visibility: Visibility::Translucent,
            roughness: 0.0,
            opacity: 0.1,
            absorption: 0.5,
            ..Self::matte(color)
        }
    }

    /// A cloud of the given [`scattering`](Self::scattering). Its colour is the share of light that each scattering keeps.
    pub fn cloud(color: [u8; 3], scattering: f32) -> Self {
        let (opacity, absorption) = (1.0 - (-2.0 * scattering).exp(), scattering / 2.0);
        Self { visibility: Visibility::Translucent, opacity, absorption, ior: 1.0, scattering, ..Self::matte(color) }
    }

    /// Whether light scatters inside it.
    pub fn is_cloud(&self) -> bool {
        self.visibility == Visibility::Translucent && self.scattering > 0.0
    }

    /// A metal of the given roughness.
    pub const fn metal(color: [u8; 3], roughness: f32) -> Self {
        Self { metal: 1.0, roughness, ..Self::matte(color) }
    }

    /// A light source of the given strength.
    pub const fn emissive(color: [u8; 3], emission: f32) -> Self {
        Self { emission, ..Self::matte(color) }
    }

    /// Brings every number into its range, so that no NaN reaches a shader.
    pub(crate) fn clamped(self) -> Self {
        // Adding zero turns −0 into +0, so that equal materials have equal bits.
        let clamp = |value: f32, low: f32, high: f32| if value.is_nan() { low } else { value.clamp(low, high) + 0.0 };
        Self {
            emission: clamp(self.emission, 0.0, 10_000.0),
            roughness: clamp(self.roughness, 0.0, 1.0),
            metal: clamp(self.metal, 0.0, 1.0),
            opacity: clamp(self.opacity, 0.0, 1.0),
            absorption: clamp(self.absorption, 0.0, 100.0),
            ior: clamp(self.ior, 1.0, 4.0),
            scattering: clamp(self.scattering, 0.0, 100.0),
            ..self
        }
    }

    /// The name and value of the first number that [`clamped`](Self::clamped) would change.
    pub(crate) fn first_out_of_range(&self) -> Option<(&'static str, f32)> {
        let names = ["emission", "roughness", "metal", "opacity", "absorption", "ior", "scattering"];
        let (given, allowed) = (self.numbers(), self.clamped().numbers());
        (0..names.len()).find(|&at| given[at] != allowed[at]).map(|at| (names[at], given[at]))
    }

    fn numbers(&self) -> [f32; 7] {
        [self.emission, self.roughness, self.metal, self.opacity, self.absorption, self.ior, self.scattering]
    }

    pub(crate) fn key(&self) -> MaterialKey {
        (self.color, self.visibility, self.numbers().map(f32::to_bits))
    }
}

/// A material in hashable form.
pub(crate) type MaterialKey = ([u8; 3], Visibility, [u32; 7]);
