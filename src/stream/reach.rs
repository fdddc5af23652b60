//! How far each level reaches.

use std::ops::RangeInclusive;

use super::layout::Layout;
use crate::world::Lattice;

/// A coarse level starts this many of its own cells from the eye, or nearer with a shorter view distance. At 1080p
/// and 60° such a cell is less than two pixels wide.
const NEAREST_COARSE_CELLS: u32 = 512;

/// A level of this many tiles from its centre to its rim loads in a moment.
const PREVIEW_RADIUS: i32 = 11;

/// How far from the eye a level is drawn, in exact cells.
pub(crate) fn reach_of_level(view_distance: u32, level: u32) -> u64 {
    let doubling = u64::from(view_distance.min(2 * NEAREST_COARSE_CELLS)) << level;
    if level == 0 { view_distance.into() } else { doubling.max(u64::from(view_distance) + doubling / 4) }
}

/// The radius in tiles of each level of a view with a horizon, from level zero up.
///
/// With `previews` there are a few levels more than it takes, which show the whole view until the others are loaded.
pub(super) fn radii(
    view_distance: u32,
    horizon: u32,
    layers: RangeInclusive<i32>,
    datum: i32,
    previews: bool,
) -> Vec<i32> {
    let (mut radii, mut finer_cells) = (Vec::new(), 0);
    for level in 0.. {
        let width = u64::from(Layout::new(layers.clone(), Lattice { level, datum }).width()) << level;
        let reach = reach_of_level(view_distance, level).min(horizon.into());
        let reaches_horizon = reach == u64::from(horizon);
        // The eye is up to a tile from the centre. That must neither bring a border nearer than was asked for, nor put
        // a finer level's outside this one's.
        let radius = (reach.div_ceil(width) + u64::from(level == 0 || reaches_horizon)).max(finer_cells / width + 2);
        finer_cells = radius * width;
        radii.push(radius as i32);
        if reaches_horizon && (!previews || radius as i32 <= PREVIEW_RADIUS) {
            break;
        }
    }
    radii
}
