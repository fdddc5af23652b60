//! Which solid cells a box touches.

use glam::{DMat3, DVec3, IVec3};

use super::{BoxSpace, CellBox, Chunk, Grid, ObjectId, Scene, Voxel};
use crate::blocks::{Element, Palette};

impl Grid {
    /// The cells of a box that are not empty, in no particular order.
    pub fn solid_cells_in(&self, cells: CellBox) -> impl Iterator<Item = (IVec3, Voxel)> {
        let in_chunk = move |position| cells.intersection(CellBox::of_chunk(position)).into_iter();
        self.chunks_in(cells.cells_to_chunks())
            .flat_map(move |(position, chunk): (IVec3, &Chunk)| {
                in_chunk(position).flat_map(CellBox::cells).map(|cell| (cell, chunk.get(cell)))
            })
            .filter(|(_, voxel)| !voxel.is_empty())
    }
}

impl Scene {
    /// The voxels of visible objects that share volume with the axis-aligned box from `low` to `high`, each with
    /// its object and its cell. A voxel that only touches the box's surface is not among them.
    ///
    /// A block with a shape counts if the box reaches into one of its boxes or across one of its planes, the fluid round
    /// it aside. To leave out water and flowers, filter by [`Voxel::is_solid`].
    pub fn overlapping(&self, low: DVec3, high: DVec3) -> impl Iterator<Item = (ObjectId, IVec3, Voxel)> {
        let (center, half) = ((low + high) / 2.0, (high - low) / 2.0);
        let has_volume = center.is_finite() && half.cmpgt(DVec3::ZERO).all();
        let objects = self
            .objects_meeting(|span| (has_volume && span.0.cmple(high).all() && span.1.cmpge(low).all()).then_some(()));
        let near = objects.into_iter().filter_map(move |(id, ())| {
            let (object, grid) = (&self[id], &self[self[id].grid]);
            let query = OrientedBox {
                center: object.to_grid(center),
                edges: object.grid_from_scene() * DMat3::from_diagonal(half),
            };
            Some((id, grid, query, query.cells().intersection(grid.reach?.chunks_to_cells())?))
        });
        near.flat_map(move |(id, grid, query, cells)| {
            grid.solid_cells_in(cells)
                .filter(move |&(cell, voxel)| {
                    voxel.is_visible(self.palette()) && query.overlaps_voxel(cell, voxel, self.palette())
                })
                .map(move |(cell, voxel)| (id, cell, voxel))
        })
    }
}

#[derive(Clone, Copy)]
struct OrientedBox {
    center: DVec3,
    /// Each column runs from the centre to the middle of a face.
    edges: DMat3,
}

impl OrientedBox {
    fn cells(&self) -> CellBox {
        let half = self.edges.abs() * DVec3::ONE;
        CellBox::new((self.center - half).floor().as_ivec3(), (self.center + half).floor().as_ivec3())
    }

    fn overlaps_voxel(&self, cell: IVec3, voxel: Voxel, palette: &Palette) -> bool {
        let overlaps_element = |element: &Element| {
            let (space, from, to) = (BoxSpace::new(element, cell), element.from.as_dvec3(), element.to.as_dvec3());
            self.overlaps(space.point_in_grid(from.midpoint(to)), DMat3::from_quat(space.rotation), (to - from) / 2.0)
        };
        self.overlaps(cell.as_dvec3() + 0.5, DMat3::IDENTITY, DVec3::splat(0.5))
            && voxel.shape(palette).is_none_or(|(shape, _)| {
                shape.elements().iter().filter(|element| !element.is_fluid).any(overlaps_element)
            })
    }

    /// Two boxes overlap unless a face normal, or the cross product of two edges, separates them. The other box
    /// reaches `half` along each of its unit `axes`.
    fn overlaps(&self, center: DVec3, axes: DMat3, half: DVec3) -> bool {
        let offset = center - self.center;
        let [edges, sides] = [self.edges, axes].map(|matrix| [matrix.x_axis, matrix.y_axis, matrix.z_axis]);
        let crossed = edges.into_iter().flat_map(|edge| sides.map(|side| edge.cross(side)));
        // In a stretched grid the edges are not at right angles, so they are not the normals.
        let normals = [0, 1, 2].map(|axis| edges[axis].cross(edges[(axis + 1) % 3]));
        sides.into_iter().chain(normals).chain(crossed).filter(|axis| *axis != DVec3::ZERO).all(|axis| {
            let reach = (self.edges.transpose() * axis).abs().element_sum() + (axes.transpose() * axis).abs().dot(half);
            offset.dot(axis).abs() < reach
        })
    }
}
