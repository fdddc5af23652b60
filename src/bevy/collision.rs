//! Boxes among the voxels of entities.

use bevy::math::bounding::Aabb3d;
use bevy::prelude::*;

use super::placed::ShownModel;
use super::{PlacedVoxels, VoxelModel};
use crate::world::overlap::overlapping;
use crate::world::sweep::sweep_among;
use crate::world::{Sweep, Swept};
use crate::{Palette, Voxel};

/// The least gap that a swept box keeps to a surface.
const GAP: f32 = 1e-4;

/// One voxel of an entity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct VoxelCell {
    /// The entity with the [`VoxelObject`](super::VoxelObject).
    pub entity: Entity,
    /// The model that holds the cell: the entity's own, or a part of it.
    pub model: AssetId<VoxelModel>,
    /// The cell, in the model.
    pub cell: IVec3,
    /// What the cell holds.
    pub voxel: Voxel,
}

impl VoxelCell {
    fn new((entity, model): ShownModel, cell: IVec3, voxel: Voxel) -> Self {
        Self { entity, model, cell, voxel }
    }
}

/// What became of a box in [`Voxels::sweep`](super::Voxels::sweep). It is the library's [`Swept`] in Bevy's types.
#[derive(Clone, Debug)]
pub struct VoxelSweep(Swept<ShownModel>);

impl VoxelSweep {
    /// How far the box moved. Add it to the translation.
    pub fn motion(&self) -> Vec3 {
        self.0.motion.as_vec3()
    }

    /// Whether it came down on a surface of at most 45°.
    pub fn is_grounded(&self) -> bool {
        self.0.is_grounded()
    }

    /// Whether it began too deep inside solid voxels to be pushed out, and so did not move.
    pub fn is_stuck(&self) -> bool {
        self.0.is_stuck
    }

    /// What is left of a velocity after the contacts.
    pub fn slide(&self, velocity: Vec3) -> Vec3 {
        self.0.slide(velocity.as_dvec3()).as_vec3()
    }

    /// The voxels that it met, in order, each with the direction in which that pushed it.
    pub fn contacts(&self) -> impl Iterator<Item = (VoxelCell, Vec3)> {
        self.0.contacts.iter().map(|it| (VoxelCell::new(it.object, it.cell, it.voxel), it.normal.as_vec3()))
    }
}

impl PlacedVoxels<'_, '_> {
    /// As [`Voxels::overlapping`](super::Voxels::overlapping).
    pub fn overlapping(&self, models: &Assets<VoxelModel>, palette: &Palette, aabb: Aabb3d) -> Vec<VoxelCell> {
        let voxels = overlapping(self.with(models), palette, (aabb.min.as_dvec3(), aabb.max.as_dvec3()));
        voxels.map(|(shown, cell, voxel)| VoxelCell::new(shown, cell, voxel)).collect()
    }

    /// As [`Voxels::sweep_where`](super::Voxels::sweep_where).
    pub fn sweep_where(
        &self,
        models: &Assets<VoxelModel>,
        palette: &Palette,
        aabb: Aabb3d,
        motion: Vec3,
        step_height: f32,
        mut stops: impl FnMut(Entity, Voxel) -> bool,
    ) -> VoxelSweep {
        // Rounding the new position to `f32` must not close the gap.
        let furthest = aabb.min.abs().max(aabb.max.abs()).max_element() + motion.abs().max_element().min(1e4);
        let gap = GAP.max(2.0 * f32::EPSILON * furthest);
        let sweep = Sweep::new(aabb.min.as_dvec3(), aabb.max.as_dvec3(), motion).step_up(step_height.into());
        VoxelSweep(sweep_among(self.with(models), palette, sweep.gap(gap.into()), |(entity, _), it| stops(entity, it)))
    }
}
