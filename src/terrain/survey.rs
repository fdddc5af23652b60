//! The land over a patch of the map, sampled on a coarse lattice and interpolated.

use std::cell::OnceCell;

use glam::{IVec2, Vec2, ivec2};

use super::Terrain;
use super::biomes::{Climate, Land};
use super::noise::ramp;

/// How far beyond its patch a survey answers.
const MARGIN: i32 = 28;

/// The ground at one place on the map.
#[derive(Clone, Copy)]
pub(super) struct Ground {
    pub land: Land,
    /// Cells whose Y is below this are solid, crags and caves aside.
    pub height: f32,
    /// Rise over run.
    pub slope: f32,
}

impl Ground {
    /// The most that crags move the surface up or down. Only cliffs have them, so all that grows stands firm.
    pub fn crags(&self) -> f32 {
        11.0 * ramp(1.0, 2.2, self.slope)
    }

    /// From 0 to 1, how wide caves are below. They close toward the shore, so that none opens under water.
    pub fn caves(&self) -> f32 {
        self.land.caves * ramp(4.0, 14.0, self.height - self.crags() - super::biomes::SEA)
    }

    /// The Y of the lowest cell above the ground.
    pub fn level(&self) -> i32 {
        let whole = self.height as i32;
        whole + i32::from(self.height > whole as f32)
    }
}

/// A field over a patch and its margin. Each point is sampled when it is first needed.
struct Lattice<T> {
    /// Points lie `1 << shift` cells apart.
    shift: i32,
    margin: i32,
    width: i32,
    points: Vec<OnceCell<T>>,
}

impl<T: Copy> Lattice<T> {
    fn new(size: IVec2, margin: i32, shift: i32) -> Self {
        let margin = (margin as u32).next_multiple_of(1 << shift) as i32;
        let points = ((size + 2 * margin) >> shift) + 1;
        Self { shift, margin, width: points.x, points: vec![OnceCell::new(); points.element_product() as usize] }
    }

    #[inline(always)]
    fn interpolate(&self, place: IVec2, sample: impl Fn(IVec2) -> T, blend: impl Fn(&T, &T, f32) -> T) -> T {
        let first = (place + self.margin) >> self.shift;
        let point = |right: i32, far: i32| {
            let point = first + ivec2(right, far);
            self.points[(point.y * self.width + point.x) as usize]
                .get_or_init(|| sample((point << self.shift) - self.margin))
        };
        if self.shift == 0 {
            return *point(0, 0);
        }
        let share = (place & ((1 << self.shift) - 1)).as_vec2() * (1.0 / (1 << self.shift) as f32);
        let row = |far: i32| blend(point(0, far), point(1, far), share.x);
        blend(&row(0), &row(1), share.y)
    }
}

/// Places count from the patch's corner, so nothing overflows at the rim of the world.
pub(super) struct Survey<'a> {
    terrain: &'a Terrain,
    corner: IVec2,
    lands: Lattice<Land>,
    /// A coarse level samples the climate more sparsely than the land.
    climates: Option<Lattice<Climate>>,
}

impl<'a> Survey<'a> {
    /// `corner` is that of a chunk, so that all surveys share one lattice.
    pub fn new(terrain: &'a Terrain, corner: IVec2, size: IVec2) -> Self {
        Self { terrain, corner, lands: Lattice::new(size, MARGIN, terrain.shortcuts.lattice_shift()), climates: None }
    }

    /// A rougher one, with a sample at every other cell of a coarse level. `corner` is that of one of its chunks.
    pub fn of_level(terrain: &'a Terrain, corner: IVec2, size: IVec2, level: u32) -> Self {
        let lands = Lattice::new(size, MARGIN, level as i32 + 1);
        let climates = Lattice::new(size, lands.margin + 1, (lands.shift + 1).max(5));
        Self { terrain, corner, lands, climates: Some(climates) }
    }

    pub fn corner(&self) -> IVec2 {
        self.corner
    }

    /// The land at a place itself, rather than between the points of the lattice.
    pub fn sample(&self, place: IVec2) -> Land {
        let (noise, in_world) = (self.terrain.land, |place: IVec2| self.corner.as_dvec2() + place.as_dvec2());
        let climate_at = |place| Climate::at(noise, in_world(place));
        let climate = match &self.climates {
            Some(climates) => climates.interpolate(place, climate_at, Climate::blend),
            None => climate_at(place),
        };
        Land::in_climate(noise, in_world(place), climate, self.terrain.shortcuts.share_noise)
    }

    #[inline(always)]
    pub fn land(&self, place: IVec2) -> Land {
        self.lands.interpolate(place, |point| self.sample(point), Land::blend)
    }

    pub fn height(&self, place: IVec2) -> f32 {
        self.land(place).terraced_height()
    }

    pub fn ground(&self, place: IVec2) -> Ground {
        ground_from(self.land(place), |offset| self.height(place + offset))
    }

    /// The ground under the 16 × 16 places from `first`, with x running fastest.
    pub fn grounds(&self, first: IVec2) -> Vec<Ground> {
        let heights: [[f32; 20]; 20] =
            std::array::from_fn(|z| std::array::from_fn(|x| self.height(first + ivec2(x as i32, z as i32) - 2)));
        let ground = |place: IVec2| {
            let height = |offset: IVec2| heights[(place.y + offset.y + 2) as usize][(place.x + offset.x + 2) as usize];
            ground_from(self.land(first + place), height)
        };
        (0..256).map(|index| ground(ivec2(index & 15, index >> 4))).collect()
    }
}

/// Slopes are taken over a whole lattice step, which hides the lattice's creases.
fn ground_from(land: Land, height: impl Fn(IVec2) -> f32) -> Ground {
    let rise = Vec2::from(IVec2::AXES.map(|axis| height(axis * 2) - height(axis * -2)));
    Ground { land, height: height(IVec2::ZERO), slope: rise.length() / 4.0 }
}
