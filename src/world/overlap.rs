//! Which solid cells a box touches.

use glam::{DVec3, IVec3};

use super::object_index::Span;
use super::obstacle::{Aabb, Obstacles};
use super::placed::{Objects, Placed};
use super::{CellBox, Chunk, Grid, ObjectId, Scene, Voxel};
use crate::blocks::Palette;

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
        overlapping(self, self.palette(), (low, high))
    }
}

/// [`Scene::overlapping`] for any objects.
pub(crate) fn overlapping<'a, O: Objects<'a>>(
    objects: O,
    palette: &'a Palette,
    (low, high): Span,
) -> impl Iterator<Item = (O::Id, IVec3, Voxel)> {
    let body = Aabb { low, high };
    let near = if body.has_volume() { objects.touching((low, high)) } else { Vec::new() };
    near.into_iter().flat_map(move |Placed { id, object, grid }| {
        let obstacles = Obstacles::new(&object, grid, palette);
        let is_met = move |&(cell, voxel): &(IVec3, Voxel)| {
            let mut is_met = false;
            obstacles.for_each_obstacle(cell, voxel, |obstacle| is_met |= obstacle.way_out(body).is_some());
            is_met && voxel.is_visible(palette)
        };
        let voxels = obstacles.cells_near(body).into_iter().flat_map(|cells| grid.solid_cells_in(cells));
        voxels.filter(is_met).map(move |(cell, voxel)| (id, cell, voxel))
    })
}
