//! A heightmap to solid terrain.

use glam::{IVec2, IVec3, UVec2, Vec2, Vec3};
use rayon::prelude::*;

use super::{MeshError, Step, limits};
use crate::world::{Chunk, Grid, Voxel};

const SIDE: i32 = Chunk::SIDE;
/// The cells at the top of a column that have the colour of the ground.
const SOIL: i32 = 3;
/// What lies under those. Cliffs show it.
const ROCK: [u8; 3] = [122, 112, 102];
/// The colour of the ground at even steps from its lowest point to its highest.
const TINTS: [[u8; 3]; 7] =
    [[74, 118, 62], [104, 134, 68], [140, 140, 84], [138, 120, 92], [128, 120, 114], [206, 208, 212], [240, 243, 248]];
/// The shades that those are blended into. A chunk of few colours packs small.
const SHADES: f32 = 63.0;

/// Heights in any unit, north row first.
pub struct Heightmap {
    pub size: UVec2,
    pub heights: Vec<f32>,
}

impl Heightmap {
    /// Terrain that stands on y = 0, with `resolution` cells along its longer side and north toward −Z. Its highest
    /// point is `relief` cells above its lowest.
    pub fn terrain(&self, resolution: u32, relief: u32, step: Step) -> Result<Grid, MeshError> {
        let scale = resolution as f32 / self.size.max_element() as f32;
        let size = (self.size.as_vec2() * scale).round().as_ivec2().max(IVec2::ONE);
        let mut shares = self.resampled(size);
        let (low, high) = shares.iter().fold((f32::MAX, f32::MIN), |(low, high), &it| (low.min(it), high.max(it)));
        // Resampling may leave a trace of rounding on level ground.
        let is_level = self.heights.iter().all(|&height| height == self.heights[0]) || low == high;
        shares.par_iter_mut().for_each(|height| *height = if is_level { 0.0 } else { (*height - low) / (high - low) });

        let stacks = (size + SIDE - 1) / SIDE;
        let (chunks, memory) = (limits::CHUNKS.tally(), limits::VOXEL_BYTES.tally());
        let stack = |index: i32| {
            step(stacks.element_product() as usize + 1);
            let place = IVec2::new(index % stacks.x, index / stacks.x);
            let tops = std::array::from_fn(|column| {
                let at = place * SIDE + IVec2::new(column as i32 % SIDE, column as i32 / SIDE);
                let share = at.cmplt(size).all().then(|| shares[(at.y * size.x + at.x) as usize]);
                share.map_or((-1, Voxel::EMPTY), |share| ((share * relief as f32).round() as i32, ground(share)))
            });
            let stack = stack_of(place, &tops);
            chunks.add(stack.len())?;
            memory.add(stack.iter().map(|(_, chunk)| chunk.heap_bytes()).sum()).map(|()| stack)
        };
        let stacks = (0..stacks.element_product()).into_par_iter().map(stack).collect::<Result<Vec<_>, _>>()?;
        Ok(stacks.into_iter().flatten().collect())
    }

    /// Under a tent filter, which is as wide as a pixel or a cell, whichever is larger.
    fn resampled(&self, size: IVec2) -> Vec<f32> {
        let pixels_per_cell = self.size.as_vec2() / size.as_vec2();
        let radius = pixels_per_cell.max(Vec2::ONE);
        let height = |index: i32| {
            let center = (IVec2::new(index % size.x, index / size.x).as_vec2() + 0.5) * pixels_per_cell - 0.5;
            let (first, last) = ((center - radius).ceil().as_uvec2(), (center + radius).as_uvec2().min(self.size - 1));
            let (mut sum, mut total) = (0.0, 0.0);
            for pixel in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| UVec2::new(x, y))) {
                let weight = f64::from((1.0 - (pixel.as_vec2() - center).abs() / radius).element_product());
                sum += weight * f64::from(self.heights[(pixel.y * self.size.x + pixel.x) as usize]);
                total += weight;
            }
            (sum / total) as f32
        };
        (0..size.element_product()).into_par_iter().map(height).collect()
    }
}

fn ground(share: f32) -> Voxel {
    let along = (share * SHADES).round() / SHADES * (TINTS.len() - 1) as f32;
    let [below, above] = [along.floor(), along.ceil()].map(|index| Vec3::from(TINTS[index as usize].map(f32::from)));
    Voxel::color(below.lerp(above, along.fract()).round().to_array().map(|channel| channel as u8))
}

/// The chunks under 16 × 16 columns, each given by the height and the voxel of its top cell.
fn stack_of(place: IVec2, tops: &[(i32, Voxel); 256]) -> Vec<(IVec3, Chunk)> {
    let (lowest, highest) = tops.iter().fold((i32::MAX, 0), |(low, high), &(top, _)| (low.min(top), high.max(top)));
    let rock = Voxel::color(ROCK);
    let chunk = |layer: i32| match (layer + 1) * SIDE - 1 + SOIL <= lowest {
        true => Chunk::uniform(rock),
        false => Chunk::from_fn(|cell| {
            let (top, ground) = tops[(cell.z * SIDE + cell.x) as usize];
            match top - (layer * SIDE + cell.y) {
                ..0 => Voxel::EMPTY,
                0..SOIL => ground,
                _ => rock,
            }
        }),
    };
    (0..=highest / SIDE).map(|layer| (IVec3::new(place.x, layer, place.y), chunk(layer))).collect()
}
