//! The noise that varies with height too: crags, caves and veins of ore.

use glam::{DVec3, IVec3, dvec3};

use super::blocks::Blocks;
use super::noise::{Noise, lerp, ramp};
use crate::world::{CellBox, Chunk, Voxel};

/// Caves stay within this depth of the surface, and above [`CAVE_FLOOR`].
pub(super) const CAVE_DEPTH: f32 = 60.0;
const CAVE_FLOOR: f32 = 6.0;

/// A tunnel runs wherever two fields are both near zero. This is how near, at its widest.
pub(super) const CAVE_RADIUS: f32 = 0.15;

#[derive(Clone, Copy, Debug)]
pub(super) struct Rock {
    crags: [Noise; 2],
    tunnels: [Noise; 2],
    veins: Noise,
}

impl Rock {
    pub fn new(noise: Noise) -> Self {
        Self { crags: [0, 1].map(|salt| noise.fork(salt)), tunnels: [2, 3].map(|salt| noise.fork(salt)), veins: noise }
    }

    /// In `-1..=1`. It changes slowly with height, which makes buttresses and seldom leaves rock afloat.
    pub fn crag(&self, at: DVec3) -> f32 {
        0.7 * self.crags[0].volume(at / dvec3(17.0, 34.0, 17.0))
            + 0.3 * self.crags[1].volume(at / dvec3(6.0, 12.0, 6.0))
    }

    pub fn tunnel(&self, which: usize, at: DVec3) -> f32 {
        self.tunnels[which].volume(at / [dvec3(46.0, 46.0, 46.0), dvec3(70.0, 30.0, 70.0)][which])
    }

    /// Whether a cave might come near a point.
    pub fn is_near_cave(&self, at: DVec3) -> bool {
        (0..2).all(|which| self.tunnel(which, at).abs() < 1.6 * CAVE_RADIUS)
    }

    /// The vein of ore in a chunk, if it has one.
    pub fn vein(&self, position: IVec3, blocks: &Blocks) -> Option<Vein> {
        (self.veins.white(position) < 0.03).then(|| {
            let mut rng = self.veins.rng(position);
            let center = IVec3::from([(); 3].map(|()| 3 + rng.below(10)));
            let ore = if position.y < 3 && rng.unit() < 0.3 { blocks.gold } else { blocks.coal_ore };
            Vein { center, ore, grain: self.veins.fork(rng.below(1 << 20) as u64) }
        })
    }
}

/// From 0 to 1, how wide a cave may be at a height and a depth.
pub(super) fn cave_room(y: f32, depth: f32) -> f32 {
    ramp(0.0, 12.0, (CAVE_DEPTH - depth).min(y - CAVE_FLOOR))
}

pub(super) struct Vein {
    center: IVec3,
    ore: Voxel,
    grain: Noise,
}

impl Vein {
    pub fn draw(&self, voxels: &mut [Voxel; Chunk::VOLUME], blocks: &Blocks) {
        for cell in CellBox::new(self.center - 3, self.center + 3).cells() {
            let voxel = &mut voxels[Chunk::index_of(cell)];
            if *voxel == blocks.stone && (cell.distance_squared(self.center) as f32) < 10.0 * self.grain.white(cell) {
                *voxel = self.ore;
            }
        }
    }
}

/// A field over one chunk and the layer of cells above it, sampled on a lattice.
pub(super) struct Volume {
    /// Lattice points lie `1 << shift` cells apart.
    shift: usize,
    /// Y runs fastest.
    samples: Vec<f32>,
}

impl Volume {
    pub fn sample(position: IVec3, shift: i32, field: impl Fn(DVec3) -> f32) -> Self {
        let corner = position.as_dvec3() * 16.0;
        let points = CellBox::new(IVec3::ZERO, IVec3::splat(16 >> shift)).cells();
        let samples = points.map(|point| field(corner + (IVec3::new(point.y, point.x, point.z) << shift).as_dvec3()));
        Self { shift: shift as usize, samples: samples.collect() }
    }

    /// Whether the field may come within `margin` of zero. Interpolation never leaves the range of the samples.
    pub fn nears_zero(&self, margin: f32) -> bool {
        self.samples.iter().any(|&value| value < margin) && self.samples.iter().any(|&value| value > -margin)
    }

    /// The field in the 17 cells from the bottom of the chunk up.
    pub fn upright(&self, x: usize, z: usize) -> [f32; 17] {
        let (side, step) = ((16 >> self.shift) + 1, 1 << self.shift);
        let share = |cell: usize| (cell & (step - 1)) as f32 * (1.0 / step as f32);
        let first = ((z >> self.shift) * side + (x >> self.shift)) * side;
        let mut levels = [0.0; 18];
        for (level, value) in levels[..side].iter_mut().enumerate() {
            let row = |at: usize| lerp(self.samples[at], self.samples[at + side], share(x));
            *value = lerp(row(first + level), row(first + level + side * side), share(z));
        }
        std::array::from_fn(|y| lerp(levels[y >> self.shift], levels[(y >> self.shift) + 1], share(y)))
    }
}
