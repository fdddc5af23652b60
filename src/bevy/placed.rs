//! Where the voxel objects stand, for systems that hold the models and the palette themselves.

use bevy::camera::visibility::RenderLayers;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::object_tree::ObjectTree;
use super::placement::{Placement, Priority};
use super::{VoxelHit, VoxelModel, VoxelObject};
use crate::world::object_index::Span;
use crate::world::placed::{Objects, Placed};
use crate::world::ray_cast::cast_among;
use crate::world::{Fluids, GridHit};
use crate::{Palette, Ray};

type Shown<'a> = (Entity, &'a VoxelObject, &'a GlobalTransform, &'a InheritedVisibility, Option<&'a Priority>);

/// An entity, and its model or a part of that.
pub(super) type ShownModel = (Entity, AssetId<VoxelModel>);

/// A system parameter that casts rays, sweeps boxes and takes snapshots, and borrows no public resource and no window.
///
/// Use it where [`Voxels`](super::Voxels) would conflict with another parameter. It reads `VoxelObject`,
/// `GlobalTransform`, `InheritedVisibility` and `RenderLayers`.
///
/// ```
/// # use bevy::prelude::*;
/// # use voxcast::{Material, Voxel, bevy::{PlacedVoxels, VoxelModel, VoxelPalette}};
/// fn light_up(placed: PlacedVoxels, mut models: ResMut<Assets<VoxelModel>>, mut palette: ResMut<VoxelPalette>) {
///     let down = Ray3d::new(Vec3::Y * 100.0, Dir3::NEG_Y);
///     if let Some(hit) = placed.cast_ray_where(&models, &palette, down, 200.0, |_| true)
///         && let Some(mut model) = models.get_mut(hit.model)
///     {
///         model.set(hit.cell, Voxel::with_material(&mut palette, Material::emissive([255, 200, 90], 3.0)));
///     }
/// }
/// # bevy::ecs::system::assert_is_system(light_up);
/// ```
#[derive(SystemParam)]
pub struct PlacedVoxels<'w, 's> {
    pub(super) objects: Query<'w, 's, Shown<'static>>,
    tree: Res<'w, ObjectTree>,
    layers: Query<'w, 's, &'static RenderLayers>,
}

impl<'w, 's> PlacedVoxels<'w, 's> {
    /// The nearest visible voxel within `reach` that `stops` accepts.
    pub fn cast_ray_where(
        &self,
        models: &Assets<VoxelModel>,
        palette: &Palette,
        ray: Ray3d,
        reach: f32,
        mut stops: impl FnMut(&VoxelHit) -> bool,
    ) -> Option<VoxelHit> {
        let in_world = |(entity, model), &GridHit { cell, face, voxel, normal, distance, .. }: &GridHit| {
            let (normal, distance) = (normal.as_vec3(), distance as f32);
            VoxelHit { entity, model, cell, face, voxel, point: ray.get_point(distance), normal, distance }
        };
        let exact = Ray::new(ray.origin, ray.direction.as_dvec3()).up_to(reach.into());
        let nearest =
            cast_among(self.with(models), palette, exact, Fluids::Passed, |id, hit| stops(&in_world(id, hit)));
        nearest.map(|(id, hit)| in_world(id, &hit))
    }

    pub(super) fn with<'a>(&'a self, models: &'a Assets<VoxelModel>) -> Entities<'a, 'w, 's> {
        Entities { placed: self, models }
    }

    pub(super) fn layers_of(&self, entity: Entity) -> &RenderLayers {
        self.layers.get(entity).ok().unwrap_or_default()
    }
}

/// The entities with their voxels, as the library's queries take them.
#[derive(Clone, Copy)]
pub(super) struct Entities<'a, 'w, 's> {
    placed: &'a PlacedVoxels<'w, 's>,
    models: &'a Assets<VoxelModel>,
}

impl<'a, 'w, 's> Entities<'a, 'w, 's> {
    fn models_of(
        self,
        (entity, object, transform, _, priority): Shown,
    ) -> impl Iterator<Item = Placed<'a, ShownModel>> + use<'a, 'w, 's> {
        let models = self.models;
        object.placements(models, Placement::of_entity(transform, priority)).filter_map(move |(model, place)| {
            Some(Placed { id: (entity, model), object: place.object(), grid: models.get(model)? })
        })
    }
}

impl<'a> Objects<'a> for Entities<'a, '_, '_> {
    type Id = ShownModel;

    fn meeting(self, meets: impl Fn(Span) -> bool) -> Vec<Placed<'a, ShownModel>> {
        let objects = &self.placed.objects;
        let boxes = |shown: Shown| {
            // A model that has not loaded is listed too, so that the tree hears when it has.
            let asset = (shown.0, shown.1.id(), None);
            self.models_of(shown).map(|it| (it.id.0, it.id.1, it.span())).chain([asset])
        };
        let candidates = self.placed.tree.read().candidates(|| objects.iter().flat_map(boxes), &meets);
        let candidates = candidates.unwrap_or_else(|| objects.iter().sort::<Entity>().map(|shown| shown.0).collect());
        let visible = objects.iter_many(candidates).filter(|shown| shown.3.get());
        visible.flat_map(|shown| self.models_of(shown)).filter(|placed| placed.span().is_some_and(&meets)).collect()
    }
}
