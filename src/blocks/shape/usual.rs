//! The usual shapes. Those that have a direction face north, which is −Z, and their faces are plain.

use glam::Quat;

use super::{BlockShape, Element, ElementFace};
use crate::blocks::{Face, Turn};

/// The two corners of a box, in sixteenths of a cell.
type Corners = [[f32; 3]; 2];

const LOWER_HALF: Corners = [[0.0, 0.0, 0.0], [16.0, 8.0, 16.0]];
const NORTH_STEP: Corners = [[0.0, 8.0, 0.0], [16.0, 16.0, 8.0]];

impl BlockShape {
    /// The whole cell. As a shape it can be turned, as a log that lies down is.
    pub fn cube() -> Self {
        Self::layer(1.0)
    }

    /// The lower half of the cell.
    pub fn slab() -> Self {
        Self::layer(0.5)
    }

    /// The cell up to a height from 0 to 1: a carpet, snow, or shallow water.
    pub fn layer(height: f32) -> Self {
        let height = if height > 0.0 { height.min(1.0) } else { 0.0 };
        Self::of_boxes([[[0.0; 3], [16.0, 16.0 * height, 16.0]]])
    }

    /// Two steps that rise toward the north.
    pub fn stairs() -> Self {
        Self::of_boxes([LOWER_HALF, NORTH_STEP])
    }

    /// Stairs in a corner, which rise toward the north and toward the east: Minecraft's `inner_right`.
    pub fn inner_stairs() -> Self {
        Self::of_boxes([LOWER_HALF, NORTH_STEP, [[8.0, 8.0, 8.0], [16.0, 16.0, 16.0]]])
    }

    /// Stairs round a corner, whose upper step is the north-east quarter: Minecraft's `outer_right`.
    pub fn outer_stairs() -> Self {
        Self::of_boxes([LOWER_HALF, [[8.0, 8.0, 0.0], [16.0, 16.0, 8.0]]])
    }

    /// A board three sixteenths thick against the south wall, as a door that faces north is.
    pub fn panel() -> Self {
        Self::of_boxes([[[0.0, 0.0, 13.0], [16.0, 16.0, 16.0]]])
    }

    /// Two upright planes along the diagonals, each with a whole tile on both sides: a plant.
    pub fn cross() -> Self {
        let mut plane = Element::in_sixteenths([0.8, 0.0, 8.0], [15.2, 16.0, 8.0]);
        plane.faces = [Some(ElementFace::default()); 6];
        let planes =
            [45f32, -45.0].map(|angle| plane.rotated([0.5; 3], Quat::from_rotation_y(angle.to_radians()), true));
        Self::of_normalized(planes.into_iter().flat_map(Element::normalized))
    }

    /// A thin post, with a sheet from it to each of some sides.
    pub fn pane(sides: &[Face]) -> Self {
        Self::post_with_arms([[7.0, 0.0, 7.0], [9.0, 16.0, 9.0]], &[[[7.0, 0.0, 0.0], [9.0, 16.0, 7.0]]], sides)
    }

    /// A post, with two rails from it to each of some sides.
    pub fn fence(sides: &[Face]) -> Self {
        let rails = [6.0, 12.0].map(|y| [[7.0, y, 0.0], [9.0, y + 3.0, 6.0]]);
        Self::post_with_arms([[6.0, 0.0, 6.0], [10.0, 16.0, 10.0]], &rails, sides)
    }

    /// A thick post, with a low wall from it to each of some sides.
    pub fn wall(sides: &[Face]) -> Self {
        Self::post_with_arms([[4.0, 0.0, 4.0], [12.0, 16.0, 12.0]], &[[[5.0, 0.0, 0.0], [11.0, 14.0, 4.0]]], sides)
    }

    fn post_with_arms(post: Corners, north_arm: &[Corners], sides: &[Face]) -> Self {
        let turns = Face::SIDES.into_iter().filter(|side| sides.contains(side)).map(Turn::from_north);
        let arms = turns.flat_map(|turn| {
            north_arm.iter().map(move |&[from, to]| Element::in_sixteenths(from, to).turned(turn, true))
        });
        Self::of_normalized([Element::in_sixteenths(post[0], post[1])].into_iter().chain(arms))
    }

    fn of_boxes<const N: usize>(boxes: [Corners; N]) -> Self {
        Self::of_normalized(boxes.into_iter().flat_map(|[from, to]| Element::in_sixteenths(from, to).normalized()))
    }
}
