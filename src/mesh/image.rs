//! The textures of a mesh, filtered to the size of a cell.

use std::sync::Arc;

use glam::{Affine2, IVec2, UVec2, Vec2, Vec4};
use rayon::prelude::*;

use crate::color::{linear_to_srgb, srgb_to_linear};

/// RGBA texels with their mips.
pub struct Image {
    mips: Vec<Mip>,
    /// Whether it holds sRGB colours. Otherwise it holds plain numbers, such as roughness.
    is_color: bool,
}

struct Mip {
    size: UVec2,
    texels: Vec<[u8; 4]>,
}

impl Image {
    /// From at least one texel, top row first.
    pub fn new(size: UVec2, texels: Vec<[u8; 4]>, is_color: bool) -> Self {
        let mut image = Self { mips: vec![Mip { size, texels }], is_color };
        while let Some(last) = image.mips.last().filter(|last| last.size != UVec2::ONE) {
            image.mips.push(image.halved(last));
        }
        image
    }

    /// Whether any texel is less than opaque.
    pub fn has_alpha(&self) -> bool {
        self.mips[0].texels.iter().any(|texel| texel[3] < 255)
    }

    fn halved(&self, mip: &Mip) -> Mip {
        let size = (mip.size + 1) / 2;
        let texel = |index: u32| {
            let corner = UVec2::new(index % size.x, index / size.x) * 2;
            let steps = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE];
            let mean = blend(steps.map(|step| (self.texel(mip, (corner + step).min(mip.size - 1)), 0.25)));
            let plain = |value: f32| (value * 255.0).round() as u8;
            let [red, green, blue] = mean.truncate().to_array().map(if self.is_color { linear_to_srgb } else { plain });
            [red, green, blue, plain(mean.w)]
        };
        Mip { size, texels: (0..size.x * size.y).into_par_iter().map(texel).collect() }
    }

    fn texel(&self, mip: &Mip, at: UVec2) -> Vec4 {
        let bytes = mip.texels[(at.y * mip.size.x + at.x) as usize];
        let plain = Vec4::from(bytes.map(f32::from)) / 255.0;
        if self.is_color { Vec4::from(bytes.map(srgb_to_linear)).with_w(plain.w) } else { plain }
    }
}

/// A weighted mean, to which the colour under a hole adds next to nothing.
fn blend(texels: [(Vec4, f32); 4]) -> Vec4 {
    let (mut sum, mut alpha) = (Vec4::ZERO, 0.0);
    for (texel, weight) in texels {
        sum += texel.with_w(1.0) * (weight * texel.w.max(1e-4));
        alpha += texel.w * weight;
    }
    (sum / sum.w).with_w(alpha)
}

/// What lies beyond the edge of an image.
#[derive(Clone, Copy)]
pub enum Wrap {
    Repeat,
    Mirror,
    Clamp,
}

impl Wrap {
    fn apply(self, texel: i32, count: u32) -> u32 {
        let count = count as i32;
        (match self {
            _ if (0..count).contains(&texel) => texel,
            Self::Repeat => texel.rem_euclid(count),
            Self::Mirror => texel.rem_euclid(2 * count).min(2 * count - 1 - texel.rem_euclid(2 * count)),
            Self::Clamp => texel.clamp(0, count - 1),
        }) as u32
    }
}

/// An image, and how it lies on a surface.
#[derive(Clone)]
pub struct Texture {
    pub image: Arc<Image>,
    pub uv_set: usize,
    pub transform: Affine2,
    pub wrap: [Wrap; 2],
    /// Whether texels stay square when they are larger than a cell.
    pub is_crisp: bool,
}

impl Texture {
    pub fn new(image: Arc<Image>) -> Self {
        Self { image, uv_set: 0, transform: Affine2::IDENTITY, wrap: [Wrap::Repeat; 2], is_crisp: false }
    }

    /// The mean round `uv`, for a cell whose face covers `uv_area`.
    pub(super) fn sample(&self, uv: Vec2, uv_area: f32) -> Vec4 {
        let mips = &self.image.mips;
        let texels = uv_area * self.transform.matrix2.determinant().abs() * mips[0].size.as_vec2().element_product();
        // Rounding down keeps the islands of an atlas from bleeding into each other.
        let level = ((texels as u32).max(1).ilog2() as usize / 2).min(mips.len() - 1);
        let mip = &mips[level];
        let texel = |at: IVec2| {
            let wrapped = [0, 1].map(|axis| self.wrap[axis].apply(at[axis], mip.size[axis]));
            self.image.texel(mip, wrapped.into())
        };
        let point = self.transform.transform_point2(uv) * mip.size.as_vec2();
        let point = if point.is_finite() { point } else { Vec2::ZERO };
        if self.is_crisp && level == 0 {
            return texel(point.floor().as_ivec2());
        }
        let corner = (point - 0.5).floor();
        let far = point - 0.5 - corner;
        blend([IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|step| {
            let weights = Vec2::select(step.cmpeq(IVec2::ONE), far, 1.0 - far);
            (texel(corner.as_ivec2().saturating_add(step)), weights.element_product())
        }))
    }
}
