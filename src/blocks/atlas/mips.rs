//! Shrinking and resampling RGBA tiles, in linear light.

use std::ops::{Add, Mul};

use glam::Vec3;

use crate::blocks::Visibility;
use crate::color::{linear_to_rgb, rgb_to_linear};

/// The least alpha at which a cut-out stops a ray.
const SOLID_ALPHA: u8 = 128;

/// The mean of some texels. Their colours count by their alpha, so that what a hole hides does not tint its rim.
#[derive(Clone, Copy, Default)]
struct Mean {
    weighted_color: Vec3,
    weight: f32,
    alpha: f32,
}

impl Mean {
    fn of(texel: &[u8], visibility: Visibility) -> Self {
        let alpha = match visibility {
            Visibility::Cutout => f32::from(texel[3] >= SOLID_ALPHA),
            _ => f32::from(texel[3]) / 255.0,
        };
        // A trace of weight gives a wholly clear region its plain mean.
        let weight = alpha.max(1e-9);
        let color = rgb_to_linear([texel[0], texel[1], texel[2]]);
        Self { weighted_color: color * weight, weight, alpha }
    }

    fn color(self) -> Vec3 {
        self.weighted_color / self.weight
    }

    fn texel(self) -> [u8; 4] {
        let [red, green, blue] = linear_to_rgb(self.color());
        [red, green, blue, (self.alpha * 255.0).round() as u8]
    }
}

impl Add for Mean {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            weighted_color: self.weighted_color + other.weighted_color,
            weight: self.weight + other.weight,
            alpha: self.alpha + other.alpha,
        }
    }
}

impl Mul<f32> for Mean {
    type Output = Self;

    fn mul(self, share: f32) -> Self {
        Self { weighted_color: self.weighted_color * share, weight: self.weight * share, alpha: self.alpha * share }
    }
}

/// A tile, unchanged, and each of its mips down to one texel.
pub fn chain(tile: &[u8], size: u32, visibility: Visibility) -> Vec<Vec<u8>> {
    let mut means: Vec<_> = tile.chunks_exact(4).map(|texel| Mean::of(texel, visibility)).collect();
    let coverage = means.iter().map(|mean| mean.alpha).sum::<f32>() / means.len() as f32;
    let mut chain = vec![tile.to_vec()];
    for mip in 1..=size.ilog2() {
        let side = size as usize >> mip;
        let quad = |index: usize| {
            let (top, below) = (index / side * 4 * side + index % side * 2, 2 * side);
            (means[top] + means[top + 1] + means[top + below] + means[top + below + 1]) * 0.25
        };
        means = (0..side * side).map(quad).collect();
        let mut texels: Vec<_> = means.iter().map(|mean| mean.texel()).collect();
        if visibility == Visibility::Cutout {
            cut_holes(&mut texels, &means, coverage);
        }
        chain.push(texels.into_flattened());
    }
    chain
}

/// Makes the best covered texels solid and the rest clear, so that the share of solid ones is `coverage`.
///
/// Scaling alpha cannot do this for pixel art, where most texels of a mip tie at a few values.
fn cut_holes(texels: &mut [[u8; 4]], means: &[Mean], coverage: f32) {
    // Fibonacci hashing spreads the winners of a tie evenly over the tile.
    let scatter = |index: usize| (index as u32).wrapping_mul(0x9e37_79b9);
    let mut order: Vec<_> = (0..texels.len()).collect();
    order.sort_unstable_by(|&a, &b| means[b].alpha.total_cmp(&means[a].alpha).then(scatter(a).cmp(&scatter(b))));
    let solid = (coverage * texels.len() as f32).round() as usize;
    for (rank, index) in order.into_iter().enumerate() {
        texels[index][3] = if rank < solid { 255 } else { 0 };
    }
}

/// The mean colour of RGBA texels, in linear light.
pub fn mean_color(texels: &[u8]) -> Vec3 {
    texels.chunks_exact(4).map(|texel| Mean::of(texel, Visibility::Translucent)).fold(Mean::default(), Add::add).color()
}

/// Repeats each texel `factor` times each way.
pub fn enlarge(tile: &[u8], size: u32, factor: usize) -> Vec<u8> {
    let widen = |row: &[[u8; 4]]| row.iter().flat_map(|&texel| std::iter::repeat_n(texel, factor)).collect::<Vec<_>>();
    let rows = tile.as_chunks().0.chunks_exact(size as usize);
    rows.flat_map(|row| widen(row).repeat(factor)).collect::<Vec<_>>().into_flattened()
}

/// Stretches an image to a square tile. Each texel is the mean of the area it covers, which keeps pixel art sharp.
pub fn resample(image: &[u8], width: u32, height: u32, size: u32) -> Vec<u8> {
    let (columns, rows) = (overlaps(width, size), overlaps(height, size));
    let source = |x: usize, y: usize| Mean::of(&image[(y * width as usize + x) * 4..][..4], Visibility::Translucent);
    let texel = |row: &[(usize, f32)], column: &[(usize, f32)]| {
        let along = |y| column.iter().map(|&(x, share)| source(x, y) * share).fold(Mean::default(), Add::add);
        row.iter().map(|&(y, share)| along(y) * share).fold(Mean::default(), Add::add).texel()
    };
    rows.iter().flat_map(|row| columns.iter().flat_map(|column| texel(row, column))).collect()
}

/// For each of `to` equal spans, those of `from` equal spans that it overlaps, and their shares of it.
fn overlaps(from: u32, to: u32) -> Vec<Vec<(usize, f32)>> {
    let (from, to) = (from as usize, to as usize);
    let span = |target: usize| {
        let (start, end) = (target * from, (target + 1) * from);
        let share = |source: usize| (end.min((source + 1) * to) - start.max(source * to)) as f32 / from as f32;
        (start / to..end.div_ceil(to)).map(|source| (source, share(source))).collect()
    };
    (0..to).map(span).collect()
}
