//! Conversions between the sRGB bytes of files and the linear light of shading.

use std::sync::LazyLock;

use glam::Vec3;

/// Filtering a texture decodes every texel, and `powf` is slow.
static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| {
        let encoded = byte as f32 / 255.0;
        if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
    })
});

/// Decodes one sRGB byte to linear light in `0..=1`.
#[inline]
pub fn srgb_to_linear(byte: u8) -> f32 {
    LINEAR[usize::from(byte)]
}

/// Encodes linear light as the nearest sRGB byte, clamping to `0..=1`.
pub fn linear_to_srgb(linear: f32) -> u8 {
    let linear = linear.clamp(0.0, 1.0);
    let encoded = if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
    (encoded * 255.0).round() as u8
}

/// Decodes an sRGB colour to linear light.
#[inline]
pub fn rgb_to_linear(color: [u8; 3]) -> Vec3 {
    Vec3::from(color.map(srgb_to_linear))
}

/// Encodes linear light as an sRGB colour.
pub fn linear_to_rgb(color: Vec3) -> [u8; 3] {
    color.to_array().map(linear_to_srgb)
}
