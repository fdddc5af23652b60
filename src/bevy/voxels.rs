//! Queries and edits from ordinary systems.

use bevy::camera::{NormalizedRenderTarget, RenderTarget};
use bevy::ecs::system::SystemParam;
use bevy::math::bounding::Aabb3d;
use bevy::prelude::*;
use bevy::window::PrimaryWindow;

use super::{PlacedVoxels, VoxelCell, VoxelModel, VoxelObject, VoxelPalette, VoxelSweep, parts};
use crate::world::Support;
use crate::{CellBox, Face, Grid, Voxel};

/// Where a ray met a voxel.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct VoxelHit {
    /// The entity with the [`VoxelObject`](super::VoxelObject).
    pub entity: Entity,
    /// The model that holds the cell: the entity's own, or a part of it if it is a saved scene.
    pub model: AssetId<VoxelModel>,
    /// The cell, in the model.
    pub cell: IVec3,
    /// The face, in the model. A block placed against it goes in `cell + face.normal()`.
    pub face: Face,
    /// What the cell holds.
    pub voxel: Voxel,
    /// The point, in the world.
    pub point: Vec3,
    /// The face's normal, in the world.
    pub normal: Vec3,
    /// The distance along the ray, in the world.
    pub distance: f32,
}

/// A system parameter that casts rays and sweeps boxes at the visible voxels, and edits them. It works on the CPU, and answers at once.
///
/// It borrows `Assets<VoxelModel>` mutably, so a system that has it reaches those through [`models`](Self::models).
/// It reads `VoxelPalette`, `Window`, `Camera`, `RenderTarget` and all that [`PlacedVoxels`] reads. Bevy panics at a
/// system that also writes one of those: put the two parameters in a `ParamSet`, or use `PlacedVoxels`.
///
/// ```
/// # use voxcast::{Voxel, bevy::Voxels};
/// fn dig(mut voxels: Voxels) {
///     if let Some(hit) = voxels.under_cursor() {
///         voxels.edit(hit.model, |grid| grid.set(hit.cell, Voxel::EMPTY));
///     }
/// }
/// # bevy::ecs::system::assert_is_system(dig);
/// ```
#[derive(SystemParam)]
pub struct Voxels<'w, 's> {
    /// All models.
    pub models: ResMut<'w, Assets<VoxelModel>>,
    palette: Res<'w, VoxelPalette>,
    placed: PlacedVoxels<'w, 's>,
    cameras: Query<'w, 's, (Entity, &'static Camera, &'static RenderTarget, &'static GlobalTransform), With<Camera3d>>,
    windows: Query<'w, 's, &'static Window>,
    primary_window: Query<'w, 's, Entity, With<PrimaryWindow>>,
}

impl Voxels<'_, '_> {
    /// The nearest voxel along a ray. Glass, water and leaves count; meshes do not.
    pub fn cast_ray(&self, ray: Ray3d) -> Option<VoxelHit> {
        self.cast_ray_where(ray, f32::INFINITY, |_| true)
    }

    /// The nearest voxel within `reach` that `stops` accepts: for ignoring water, say, or the player's own entity.
    pub fn cast_ray_where(&self, ray: Ray3d, reach: f32, stops: impl FnMut(&VoxelHit) -> bool) -> Option<VoxelHit> {
        self.placed.cast_ray_where(&self.models, &self.palette, ray, reach, stops)
    }

    /// The voxel that a camera shows at a position of its target, in logical pixels.
    pub fn at_position(&self, camera: Entity, position: Vec2) -> Option<VoxelHit> {
        let (_, view, _, transform) = self.cameras.get(camera).ok()?;
        let layers_of = |entity| self.placed.layers_of(entity);
        let ray = view.viewport_to_world(transform, position).ok()?;
        self.cast_ray_where(ray, f32::INFINITY, |hit| layers_of(hit.entity).intersects(layers_of(camera)))
    }

    /// The voxel under the mouse cursor, as the topmost 3D camera there shows it.
    pub fn under_cursor(&self) -> Option<VoxelHit> {
        let pointed_at = self.cameras.iter().filter_map(|(entity, camera, target, _)| {
            let NormalizedRenderTarget::Window(window) = target.normalize(self.primary_window.single().ok())? else {
                return None;
            };
            let cursor = self.windows.get(window.entity()).ok()?.cursor_position()?;
            (camera.is_active && camera.logical_viewport_rect()?.contains(cursor)).then_some((
                camera.order,
                entity,
                cursor,
            ))
        });
        let (_, camera, cursor) = pointed_at.max_by_key(|&(order, ..)| order)?;
        self.at_position(camera, cursor)
    }

    /// The voxels that share volume with a box, in their shapes. To leave out water and flowers, filter by [`Voxel::is_solid`].
    pub fn overlapping(&self, aabb: Aabb3d) -> Vec<VoxelCell> {
        self.placed.overlapping(&self.models, &self.palette, aabb)
    }

    /// Moves a box among the solid voxels, as [`Scene::sweep`](crate::Scene::sweep) does. It slides along them, and
    /// from the ground it climbs steps of up to `step_height`, which may be zero.
    pub fn sweep(&self, aabb: Aabb3d, motion: Vec3, step_height: f32) -> VoxelSweep {
        self.sweep_where(aabb, motion, step_height, |_, voxel| voxel.is_solid(&self.palette))
    }

    /// Like [`sweep`](Self::sweep), among the voxels that `stops` accepts: for leaving out the player's own entity, say.
    pub fn sweep_where(
        &self,
        aabb: Aabb3d,
        motion: Vec3,
        step_height: f32,
        stops: impl FnMut(Entity, Voxel) -> bool,
    ) -> VoxelSweep {
        self.placed.sweep_where(&self.models, &self.palette, aabb, motion, step_height, stops)
    }

    /// Takes the [loose pieces](Grid::loose_pieces) round some `edited` cells out of a model that an entity shows.
    ///
    /// Each is ready to spawn where it was in the world, with its origin at its middle.
    pub fn break_off(
        &mut self,
        entity: Entity,
        model: impl Into<AssetId<VoxelModel>>,
        edited: CellBox,
        support: Support,
    ) -> Vec<(VoxelObject, Transform)> {
        let model = model.into();
        let Ok((_, object, transform, ..)) = self.placed.objects.get(entity) else { return Vec::new() };
        let shown = object.placements(&self.models, transform.into());
        let places: Vec<_> = shown.filter(|&(id, _)| id == model).map(|(_, place)| place).collect();
        let pieces = self
            .models
            .get(model)
            .filter(|_| !places.is_empty())
            .map(|it| it.loose_pieces(edited, &self.palette, support));
        let mut objects = Vec::new();
        for piece in pieces.unwrap_or_default() {
            let middle = piece.bounds().map_or(IVec3::ZERO, |cells| cells.min() + (cells.size() / 2).as_ivec3());
            let mut centred = Grid::new();
            if centred.paste(&piece, IVec3::ZERO.wrapping_sub(middle)).is_ok() {
                self.edit(model, |grid| grid.erase(&piece));
                let object = VoxelObject(self.models.add(centred));
                objects.extend(places.iter().map(|place| (object.clone(), place.moved_by(middle.as_dvec3()).into())));
            }
        }
        objects
    }

    /// Changes a model, for every entity that shows it. Gives `None` if it has not loaded.
    pub fn edit<T>(&mut self, model: impl Into<AssetId<VoxelModel>>, change: impl FnOnce(&mut Grid) -> T) -> Option<T> {
        let model = model.into();
        // A clone that was added earlier in this frame must not get the change.
        if self.models.get(model)?.is_part {
            parts::unshare(&mut self.models);
        }
        self.models.get_mut(model).map(|mut model| change(&mut model))
    }
}
