//! Finds the lamp blocks that lights stand in, so that they shine out of them.

use bevy::ecs::entity::EntityHashMap;
use bevy::math::DVec3;
use bevy::prelude::*;
use bevy::render::extract_resource::ExtractResource;

use super::{PlacedVoxels, VoxelModel, VoxelPalette};
use crate::blocks::Visibility;
use crate::world::placed::Objects;
use crate::{CellBox, Face, Grid, Palette, Voxel};

/// A lamp of several glowing voxels counts as one housing, up to this many cells from the light.
const MOST_CELLS: usize = 8;

/// The low and the high corner of the housing of each light that has one.
#[derive(Resource, ExtractResource, Clone, Default, Deref)]
pub(super) struct Housings(EntityHashMap<(DVec3, DVec3)>);

pub(super) fn find_housings(
    lights: Query<(Entity, &GlobalTransform, AnyOf<(&PointLight, &SpotLight)>)>,
    placed: PlacedVoxels,
    (models, palette): (Res<Assets<VoxelModel>>, Res<VoxelPalette>),
    mut housings: ResMut<Housings>,
) {
    housings.0.clear();
    for (light, transform, (point, spot)) in &lights {
        if point.is_some_and(|it| it.shadow_maps_enabled) || spot.is_some_and(|it| it.shadow_maps_enabled) {
            let position = transform.translation().as_dvec3();
            let around = placed.with(&models).meeting(|(low, high)| position.clamp(low, high) == position);
            let housing = around.iter().find_map(|it| {
                let cells = housing_at(it.grid, &palette, it.object.to_grid(position).floor().as_ivec3())?;
                Some(it.object.span_in_scene(cells))
            });
            housings.0.extend(housing.map(|housing| (light, housing)));
        }
    }
}

/// A light in the same cell as a slab or some water is not housed by it.
fn housing_at(grid: &Grid, palette: &Palette, cell: IVec3) -> Option<CellBox> {
    let glows = |voxel: Voxel| voxel.material(palette).is_some_and(|material| material.emission > 0.0);
    let voxel = grid.get(cell);
    if !glows(voxel) {
        let is_opaque = voxel.material(palette)?.visibility == Visibility::Opaque;
        return (is_opaque && voxel.shape(palette).is_none_or(|(shape, _)| shape.is_cube())).then(|| CellBox::at(cell));
    }
    let glowing_row = |face: Face| {
        let row = std::iter::successors(Some(cell), move |at| at.checked_add(face.normal()));
        row.take(1 + MOST_CELLS).take_while(|&at| glows(grid.get(at)))
    };
    CellBox::around(Face::ALL.into_iter().flat_map(glowing_row))
}
