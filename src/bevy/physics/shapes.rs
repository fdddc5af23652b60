//! One chunk as colliders.

use avian3d::parry::shape::{SharedShape, Voxels};
use avian3d::prelude::*;
use bevy::prelude::*;

use crate::{CellBox, Face, Grid, Palette, Voxel};

/// A plane gets this thickness, as a collider needs some.
const THINNEST: f32 = 1.0 / 32.0;

/// One collider for the cubes and one for the shapes, if there are any, counted from the chunk's corner. `scale` is
/// built into them, since Avian does not mirror a shape, and loses voxels when it scales one.
pub(super) fn of_chunk(
    grid: &Grid,
    palette: &Palette,
    position: IVec3,
    scale: Vec3,
    density: f32,
) -> impl Iterator<Item = (Collider, MassPropertiesBundle)> {
    let (cells, signs, mirrored) = (CellBox::of_chunk(position), scale.signum(), scale.cmplt(Vec3::ZERO));
    let is_cube =
        |voxel: Voxel| voxel.is_solid(palette) && voxel.shape(palette).is_none_or(|(shape, _)| shape.is_cube());
    let key = |cell: IVec3| IVec3::select(mirrored, -1 - (cell - cells.min()), cell - cells.min());

    let (mut cubes, mut boxes) = (Vec::new(), Vec::new());
    for (cell, voxel) in grid.solid_cells_in(cells).filter(|(_, voxel)| voxel.is_solid(palette)) {
        let Some((shape, _)) = voxel.shape(palette).filter(|_| !is_cube(voxel)) else {
            cubes.push(key(cell));
            continue;
        };
        for element in shape.elements().iter().filter(|element| !element.is_fluid) {
            let center = (cell - cells.min()).as_vec3()
                + element.cell_from_box().transform_point3(element.from.midpoint(element.to));
            let size = (element.to - element.from).max(Vec3::splat(THINNEST)) * scale.abs();
            // A mirror reverses the sense of a rotation.
            let axis = element.rotation.xyz() * signs * signs.element_product();
            let rotation = Quat::from_vec4(axis.extend(element.rotation.w));
            boxes.push((center * scale, rotation, Collider::cuboid(size.x, size.y, size.z)));
        }
    }

    let cubes = (!cubes.is_empty()).then(|| {
        // Knowing the cubes next to the chunk keeps bodies from catching on its border.
        let borders = Face::ALL.into_iter().filter_map(|face| cells.translated(face.normal())?.without(cells).pop());
        let next = borders.flat_map(|border| grid.solid_cells_in(border)).filter(|&(_, voxel)| is_cube(voxel));
        let next: Vec<_> = next.map(|(cell, _)| key(cell)).collect();
        let mut voxels = Voxels::new(scale.abs(), &cubes);
        if !next.is_empty() {
            voxels.combine_voxel_states(&mut Voxels::new(scale.abs(), &next), IVec3::ZERO);
        }
        // Parry's own sum can miss a layer when a voxel's size is no power of two.
        let cube = Cuboid::from_size(scale.abs()).mass_properties(density);
        let at = |key: &IVec3| MassProperties3d { center_of_mass: (key.as_vec3() + 0.5) * scale.abs(), ..cube };
        (Collider::from(SharedShape::new(voxels)), cubes.iter().map(at).sum::<MassProperties3d>().to_bundle())
    });
    let shapes = (!boxes.is_empty()).then(|| Collider::compound(boxes));
    cubes.into_iter().chain(shapes.map(|shapes| (shapes.clone(), MassPropertiesBundle::from_shape(&shapes, density))))
}
