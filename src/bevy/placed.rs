//! Where the voxel objects stand, for systems that hold the models and the palette themselves.

use bevy::camera::visibility::RenderLayers;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::{VoxelHit, VoxelModel, VoxelObject};
use crate::world::GridHit;
use crate::{Palette, Ray};

/// A system parameter that casts rays and takes snapshots, and borrows no resource and no window.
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
    pub(super) objects:
        Query<'w, 's, (Entity, &'static VoxelObject, &'static GlobalTransform, &'static InheritedVisibility)>,
    layers: Query<'w, 's, &'static RenderLayers>,
}

impl PlacedVoxels<'_, '_> {
    /// The nearest visible voxel within `reach` that `stops` accepts.
    pub fn cast_ray_where(
        &self,
        models: &Assets<VoxelModel>,
        palette: &Palette,
        ray: Ray3d,
        reach: f32,
        mut stops: impl FnMut(&VoxelHit) -> bool,
    ) -> Option<VoxelHit> {
        let mut nearest: Option<VoxelHit> = None;
        for (entity, object, transform, _) in self.objects.iter().filter(|(.., visibility)| visibility.get()) {
            for (model, place) in object.placements(models, transform).filter(|(_, place)| place.is_valid()) {
                let in_world = |hit: &GridHit| {
                    let distance = (hit.distance * place.scale) as f32;
                    let normal = (place.rotation * hit.normal).as_vec3();
                    let GridHit { cell, face, voxel, .. } = *hit;
                    VoxelHit { entity, model, cell, face, voxel, point: ray.get_point(distance), normal, distance }
                };
                let direction = place.rotation.conjugate() * ray.direction.as_dvec3();
                let reach = f64::from(nearest.map_or(reach, |hit| hit.distance)) / place.scale;
                let in_model = Ray::new(place.to_grid(ray.origin.as_dvec3()), direction).up_to(reach);
                let accepts = |hit: &GridHit| stops(&in_world(hit));
                let hit = models.get(model).and_then(|model| model.cast_ray_at_blocks(in_model, palette, accepts));
                nearest = hit.as_ref().map(in_world).or(nearest);
            }
        }
        nearest
    }

    pub(super) fn layers_of(&self, entity: Entity) -> &RenderLayers {
        self.layers.get(entity).ok().unwrap_or_default()
    }
}
