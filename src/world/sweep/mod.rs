//! Moves a box among the voxels. It slides along what it meets, and may step up.

mod cast;
mod slide;

use glam::{DVec3, IVec3};

use self::cast::Surroundings;
use self::slide::Mover;
use super::obstacle::{Aabb, Obstacles};
use super::placed::Objects;
use super::{ObjectId, Scene, Voxel};
use crate::blocks::Palette;

/// A surface is ground if the Y of its normal is at least this, which allows a slope of 45°.
const GROUND_NORMAL_Y: f64 = 0.7;
/// A longer motion is cut to this on its longest axis, which still crosses all cells.
const MAX_MOTION: f64 = (1u64 << 33) as f64;

/// An axis-aligned box and the way that it wants to move, for [`Scene::sweep`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sweep {
    low: DVec3,
    high: DVec3,
    motion: DVec3,
    step_height: f64,
    gap: f64,
}

impl Sweep {
    /// The box from `low` to `high`, to be moved by `motion`. One with no volume, or a motion that is not finite, stays.
    pub fn new(low: impl Into<DVec3>, high: impl Into<DVec3>, motion: impl Into<DVec3>) -> Self {
        Self { low: low.into(), high: high.into(), motion: motion.into(), step_height: 0.0, gap: 1e-6 }
    }

    /// Lets it walk: while it is on the ground it climbs steps of up to `height`, and does not slide down slopes.
    pub fn step_up(self, height: f64) -> Self {
        Self { step_height: if height > 0.0 { height.min(MAX_MOTION) } else { 0.0 }, ..self }
    }

    /// How far from a surface the box stops, if that is more than the default of a millionth of a unit.
    ///
    /// Make it larger than the rounding of the numbers that you keep the position in.
    pub fn gap(self, distance: f64) -> Self {
        Self { gap: self.gap.max(distance), ..self }
    }
}

/// A voxel that stopped or turned a swept box.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact<O = ObjectId> {
    /// The object that shows it.
    pub object: O,
    /// The cell, in the object's grid.
    pub cell: IVec3,
    /// What the cell holds.
    pub voxel: Voxel,
    /// The direction in which it pushes the box, in the scene.
    pub normal: DVec3,
}

impl<O> Contact<O> {
    fn is_ground(&self) -> bool {
        self.normal.y >= GROUND_NORMAL_Y
    }
}

/// What became of a [`Sweep`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Swept<O = ObjectId> {
    /// How far the box moved. Add it to the position.
    pub motion: DVec3,
    /// What it met, in order. A step that it climbed is among them as ground, and not as a wall.
    pub contacts: Vec<Contact<O>>,
    /// Whether it began too deep inside solid voxels to be pushed out, and so did not move.
    pub is_stuck: bool,
}

impl<O> Swept<O> {
    /// Whether it came down on a surface of at most 45°. Y is up.
    pub fn is_grounded(&self) -> bool {
        self.contacts.iter().any(Contact::is_ground)
    }

    /// What is left of a velocity after the contacts. Ground stops a fall, and anything else takes the part that goes into it.
    pub fn slide(&self, velocity: DVec3) -> DVec3 {
        self.contacts.iter().fold(velocity, |velocity, contact| match contact.is_ground() {
            true => velocity.with_y(velocity.y.max(0.0)),
            false => velocity - contact.normal * velocity.dot(contact.normal).min(0.0),
        })
    }
}

impl Scene {
    /// Moves a box among the [solid](Voxel::is_solid) voxels of visible objects, in their shapes. It slides along them.
    ///
    /// At no speed does it pass through one or end inside one. A box that begins inside, as when a door has swung into
    /// it, is first pushed out by up to its own length.
    ///
    /// ```
    /// use voxcast::world::Sweep;
    /// use voxcast::{CellBox, Grid, Scene, Voxel};
    ///
    /// let mut grid = Grid::new();
    /// grid.fill(CellBox::new([-9, -1, -9], [9, -1, 9]), Voxel::color([90, 160, 70]))?;
    /// grid.set([1, 0, 0], Voxel::color([120, 120, 120]));
    /// let walk = Sweep::new([0.2, 0.0, 0.2], [0.8, 1.8, 0.8], [1.0, -0.1, 0.0]).step_up(1.0);
    /// let swept = Scene::from(grid).sweep(walk);
    /// assert!(swept.is_grounded() && swept.motion.abs_diff_eq([1.0, 1.0, 0.0].into(), 1e-5));
    /// # Ok::<(), voxcast::world::EditError>(())
    /// ```
    pub fn sweep(&self, sweep: Sweep) -> Swept {
        self.sweep_where(sweep, |_, voxel| voxel.is_solid(self.palette()))
    }

    /// Like [`sweep`](Self::sweep), among the voxels that `stops` accepts: for leaving out the player's own object, say.
    pub fn sweep_where(&self, sweep: Sweep, stops: impl FnMut(ObjectId, Voxel) -> bool) -> Swept {
        sweep_among(self, self.palette(), sweep, stops)
    }
}

/// [`Scene::sweep_where`] for any objects.
pub(crate) fn sweep_among<'a, O: Objects<'a>>(
    objects: O,
    palette: &'a Palette,
    Sweep { low, high, motion, step_height, gap }: Sweep,
    stops: impl FnMut(O::Id, Voxel) -> bool,
) -> Swept<O::Id> {
    let body = Aabb { low, high };
    if !body.has_volume() || !motion.is_finite() || !gap.is_finite() {
        return Swept { motion: DVec3::ZERO, contacts: Vec::new(), is_stuck: false };
    }
    let motion = motion / (motion.abs().max_element() / MAX_MOTION).max(1.0);
    let reach = body.grown(Mover::<O::Id>::furthest(body, motion, step_height, gap));
    let near = objects.touching((reach.low, reach.high));
    let objects = near.iter().map(|it| (it.id, Obstacles::new(&it.object, it.grid, palette))).collect();
    Mover::new(body, step_height).travel(&mut Surroundings { objects, stops, gap }, motion)
}
