//! The back end for `bevy_picking`.

use bevy::picking::backend::prelude::*;
use bevy::prelude::*;

use super::{PlacedVoxels, VoxelModel, VoxelPalette};

/// Lets pointers hover and click voxel objects, which then hide the meshes behind them from `MeshPickingPlugin`.
///
/// It obeys `Pickable` and `RenderLayers`. Each hit carries its [`VoxelHit`](super::VoxelHit).
///
/// ```
/// # use bevy::prelude::*;
/// # use voxcast::{Voxel, bevy::{VoxelHit, Voxels}};
/// fn dig(click: On<Pointer<Click>>, mut voxels: Voxels) {
///     if let Some(hit) = click.hit.extra_as::<VoxelHit>() {
///         voxels.edit(hit.model, |grid| grid.set(hit.cell, Voxel::EMPTY));
///     }
/// }
/// # App::new().add_observer(dig);
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct VoxelPickingPlugin;

impl Plugin for VoxelPickingPlugin {
    fn build(&self, app: &mut App) {
        app.add_systems(PreUpdate, pick.in_set(PickingSystems::Backend).after(super::palette::adopt_models));
    }
}

fn pick(
    rays: Res<RayMap>,
    cameras: Query<&Camera, With<Camera3d>>,
    pickables: Query<&Pickable>,
    placed: PlacedVoxels,
    models: Res<Assets<VoxelModel>>,
    palette: Res<VoxelPalette>,
    mut hits: MessageWriter<PointerHits>,
) {
    for (id, &ray) in rays.iter() {
        let Ok(camera) = cameras.get(id.camera) else { continue };
        let mut picks: Vec<(Entity, HitData)> = Vec::new();
        while let Some(hit) = placed.cast_ray_where(&models, &palette, ray, f32::INFINITY, |hit| {
            placed.layers_of(hit.entity).intersects(placed.layers_of(id.camera))
                && pickables.get(hit.entity).ok() != Some(&Pickable::IGNORE)
                && picks.iter().all(|&(picked, _)| picked != hit.entity)
        }) {
            picks.push((
                hit.entity,
                HitData::new_with_extra(id.camera, hit.distance, Some(hit.point), Some(hit.normal), hit),
            ));
            if pickables.get(hit.entity).ok().is_none_or(|pickable| pickable.should_block_lower) {
                break;
            }
        }
        if !picks.is_empty() {
            hits.write(PointerHits::new(id.pointer, picks, camera.order as f32));
        }
    }
}
