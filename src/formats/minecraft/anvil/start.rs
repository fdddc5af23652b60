//! Where a visit to a world starts.

use std::ops::RangeInclusive;

use glam::{DVec3, IVec2, IVec3, Vec3Swizzles};

use super::batch::Batch;
use super::column::Column;
use super::{NETHER, Save, region};
use crate::world::Chunk;

const EYE_HEIGHT: f64 = 1.62;
/// How far over the ground a camera that is not the player's hovers.
const HOVER: i32 = 12;
/// The search for terrain gives up after this many columns.
const PATIENCE: usize = 4096;

pub(crate) struct Start {
    pub eye: DVec3,
    pub gaze: DVec3,
    /// The heights of the sections that the column there lists.
    pub layers: RangeInclusive<i32>,
}

impl Save {
    /// The player's view, or else one from above the terrain that is nearest to the spawn.
    pub fn start(&self) -> Start {
        let player = self.level.player.as_ref().filter(|player| player.dimension == self.dimension);
        let spawn = self.spawn().unwrap_or(IVec3::Y * 64);
        let mut batch = Batch::new(self);
        let column_of = |cell: IVec3| Chunk::position_of(cell).xz();
        if let Some(player) = player {
            let column = batch.column(column_of(player.feet.floor().as_ivec3()));
            if !column.sections.is_empty() {
                return Start {
                    eye: player.feet + DVec3::Y * EYE_HEIGHT,
                    gaze: player.gaze,
                    layers: layers_of(&column),
                };
            }
        }

        let nearest = |a: IVec2, b: IVec2| (a.as_i64vec2().distance_squared(b.as_i64vec2()), a.to_array());
        let mut regions = Vec::from_iter(self.regions());
        regions.sort_unstable_by_key(|&place| nearest(place, column_of(spawn).div_euclid(IVec2::splat(region::SIDE))));
        let columns = regions.into_iter().flat_map(|place| {
            let mut columns = self.columns_of(place);
            columns.sort_unstable_by_key(|&column| nearest(column, column_of(spawn)));
            columns
        });
        let over = |position: IVec2| {
            let column = Batch::new(self).column(position);
            let corner = position * Chunk::SIDE;
            let place = spawn.xz().clamp(corner, corner + Chunk::SIDE - 1);
            let height = self.height_over(&column, place)?;
            // Off the spawn this is the terrain's rim, and the rest lies further on.
            let onward = (place - spawn.xz()).as_dvec2().normalize_or(-glam::DVec2::Y);
            let (eye, gaze) =
                (IVec3::new(place.x, height, place.y).as_dvec3() + 0.5, DVec3::new(onward.x, -0.3, onward.y));
            Some(Start { eye, gaze: gaze.normalize(), layers: layers_of(&column) })
        };
        let in_the_void = Start { eye: spawn.as_dvec3() + 0.5, gaze: DVec3::NEG_Z, layers: 0..=0 };
        columns.take(PATIENCE).find_map(over).unwrap_or(in_the_void)
    }

    /// The Nether has a roof, so there it is the middle of the tallest cave, if there is room in that.
    fn height_over(&self, column: &Column, place: IVec2) -> Option<i32> {
        let tops = column.sections.iter().filter_map(|it| Some(it.y * Chunk::SIDE + it.chunk.bounds()?.max().y));
        let top = tops.max()?;
        if self.dimension != NETHER {
            return Some(top + HOVER);
        }
        let is_air =
            |y: i32| column.section(y >> 4).is_none_or(|chunk| chunk.get(IVec3::new(place.x, y, place.y)).is_empty());
        let heights = Vec::from_iter(0..top);
        let cave = heights.split(|&y| !is_air(y)).max_by_key(|cave| cave.len()).filter(|cave| cave.len() > 3);
        cave.map(|cave| cave[cave.len() / 2])
    }
}

fn layers_of(column: &Column) -> RangeInclusive<i32> {
    let heights = || column.sections.iter().map(|section| section.y);
    heights().min().unwrap_or(0)..=heights().max().unwrap_or(0)
}
