//! The solid parts of voxels, as an axis-aligned box meets them.

use std::ops::ControlFlow;

use glam::{DMat3, DVec3, IVec3};

use super::{BoxSpace, CellBox, Grid, Object, Voxel};
use crate::blocks::Palette;

/// Edges that are this near to parallel give no axis: their cross product would be mostly rounding.
const PARALLEL: f64 = 1e-9;

/// An axis-aligned box.
#[derive(Clone, Copy, Debug)]
pub(super) struct Aabb {
    pub low: DVec3,
    pub high: DVec3,
}

impl Aabb {
    pub fn size(self) -> DVec3 {
        self.high - self.low
    }

    pub fn moved(self, offset: DVec3) -> Self {
        Self { low: self.low + offset, high: self.high + offset }
    }

    pub fn grown(self, margin: f64) -> Self {
        Self { low: self.low - margin, high: self.high + margin }
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn has_volume(self) -> bool {
        self.size().is_finite() && self.size().cmpgt(DVec3::ZERO).all()
    }
}

/// A box along a grid's or an element's axes, which stretching may have sheared.
#[derive(Clone, Copy)]
struct Parallelepiped {
    corner: DVec3,
    axes: DMat3,
    /// How far it reaches from the corner, in each of the axes. A plane has a zero.
    size: DVec3,
}

impl Parallelepiped {
    /// The lowest and the highest of its points along a direction, counted from `origin`.
    fn extent(&self, direction: DVec3, origin: DVec3) -> (f64, f64) {
        let (start, edges) = ((self.corner - origin).dot(direction), self.axes.transpose() * direction * self.size);
        (start + edges.min(DVec3::ZERO).element_sum(), start + edges.max(DVec3::ZERO).element_sum())
    }

    /// It is apart from an axis-aligned box only if a face's normal, or the cross product of two edges, separates them.
    fn slabs(&self, is_aligned: bool, body: Aabb, visit: &mut impl FnMut(Slab) -> ControlFlow<()>) -> ControlFlow<()> {
        let [below, above] = [DVec3::min, DVec3::max].map(|pick| {
            let edge = |axis| pick(self.axes.col(axis) * self.size[axis], DVec3::ZERO);
            self.corner + edge(0) + edge(1) + edge(2)
        });
        // The level comes first, so that it wins a tie.
        for axis in [1, 0, 2] {
            let (from, to) = (below[axis] - body.high[axis], above[axis] - body.low[axis]);
            visit(Slab { normal: DVec3::AXES[axis], from, to })?;
        }
        if is_aligned {
            return ControlFlow::Continue(());
        }
        for axis in 0..3 {
            let edge = self.axes.col(axis).normalize();
            for other in [self.axes.col((axis + 1) % 3).normalize(), DVec3::X, DVec3::Y, DVec3::Z] {
                let across = edge.cross(other);
                if across.length_squared() > PARALLEL * PARALLEL {
                    let normal = across.normalize();
                    let ((from, to), own) = (self.extent(normal, body.low), normal * body.size());
                    let (from, to) =
                        (from - own.max(DVec3::ZERO).element_sum(), to - own.min(DVec3::ZERO).element_sum());
                    visit(Slab { normal, from, to })?;
                }
            }
        }
        ControlFlow::Continue(())
    }
}

/// A box overlaps an obstacle after a move whose length along `normal` is strictly between `from` and `to`, for all slabs.
#[derive(Clone, Copy)]
pub(super) struct Slab {
    pub normal: DVec3,
    pub from: f64,
    pub to: f64,
}

/// A cube, or one element of a shape, in the scene.
pub(super) struct Obstacle {
    solid: Parallelepiped,
    /// A rotated element ends at the walls of this.
    cell: Option<Parallelepiped>,
    is_aligned: bool,
}

impl Obstacle {
    pub fn slabs(&self, body: Aabb, mut visit: impl FnMut(Slab) -> ControlFlow<()>) -> ControlFlow<()> {
        self.solid.slabs(self.is_aligned && self.cell.is_none(), body, &mut visit)?;
        self.cell.map_or(ControlFlow::Continue(()), |cell| cell.slabs(self.is_aligned, body, &mut visit))
    }

    /// The direction and the length of the shortest move out of it, if a box shares volume with it.
    pub fn way_out(&self, body: Aabb) -> Option<(DVec3, f64)> {
        let mut shortest = (DVec3::ZERO, f64::INFINITY);
        let outcome = self.slabs(body, |Slab { normal, from, to }| {
            let way = if to <= -from { (normal, to) } else { (-normal, -from) };
            if way.1 < shortest.1 {
                shortest = way;
            }
            if way.1 > 0.0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        outcome.is_continue().then_some(shortest)
    }

    /// The height of its highest point.
    pub fn top(&self) -> f64 {
        self.solid.extent(DVec3::Y, DVec3::ZERO).1
    }
}

/// One object's voxels, ready to be tested against boxes.
#[derive(Clone, Copy)]
pub(super) struct Obstacles<'a> {
    grid: &'a Grid,
    palette: &'a Palette,
    origin: DVec3,
    scene_from_grid: DMat3,
    pub grid_from_scene: DMat3,
    /// Whether the grid's axes lie along the scene's.
    is_aligned: bool,
}

impl<'a> Obstacles<'a> {
    pub fn new(object: &Object, grid: &'a Grid, palette: &'a Palette) -> Self {
        let mut rotation = DMat3::from_quat(object.transform.rotation);
        // A quarter turn is never exact in a quaternion.
        let rounded = DMat3::from_cols_array(&rotation.to_cols_array().map(|it| f64::from((it * 1.5) as i8)));
        let is_aligned = rotation.abs_diff_eq(rounded, 8.0 * f64::EPSILON);
        if is_aligned {
            rotation = rounded;
        }
        Self {
            grid,
            palette,
            origin: object.transform.translation,
            scene_from_grid: rotation * DMat3::from_diagonal(object.voxel_size()),
            grid_from_scene: DMat3::from_diagonal(object.voxel_size().recip()) * rotation.transpose(),
            is_aligned,
        }
    }

    /// A box round the cells that a box of the scene may touch, within the grid's reach.
    pub fn cells_near(&self, region: Aabb) -> Option<CellBox> {
        let half = self.grid_from_scene.abs() * (region.size() / 2.0);
        let center = self.grid_from_scene * (region.low.midpoint(region.high) - self.origin);
        let half = half + (center.abs() + half) * (8.0 * f64::EPSILON);
        let cells = CellBox::new((center - half).floor().as_ivec3(), (center + half).floor().as_ivec3());
        cells.intersection(self.grid.reach?.chunks_to_cells())
    }

    pub fn has_chunks_in(&self, cells: CellBox) -> bool {
        self.grid.chunks_in(cells.cells_to_chunks()).next().is_some()
    }

    /// Like [`Grid::solid_cells_in`], and several times quicker for a small box.
    pub fn for_each_voxel(&self, cells: CellBox, mut visit: impl FnMut(IVec3, Voxel)) {
        let positions = cells.cells_to_chunks();
        if positions.volume() > 64 {
            return self.grid.solid_cells_in(cells).for_each(|(cell, voxel)| visit(cell, voxel));
        }
        positions.cells().for_each(|position| {
            let Some(chunk) = self.grid.chunk(position) else { return };
            let Some(part) = cells.intersection(CellBox::of_chunk(position)) else { return };
            part.cells().for_each(|cell| match chunk.get(cell) {
                Voxel::EMPTY => {}
                voxel => visit(cell, voxel),
            });
        });
    }

    /// The voxel's cube, or each box and plane of its shape but the fluid round them.
    pub fn for_each_obstacle(&self, cell: IVec3, voxel: Voxel, mut visit: impl FnMut(&Obstacle)) {
        let is_aligned = self.is_aligned;
        let place = |corner: DVec3, axes, size| Parallelepiped {
            corner: self.scene_from_grid * corner + self.origin,
            axes,
            size,
        };
        let cube = place(cell.as_dvec3(), self.scene_from_grid, DVec3::ONE);
        let Some((shape, _)) = voxel.shape(self.palette) else {
            return visit(&Obstacle { solid: cube, cell: None, is_aligned });
        };
        for element in shape.elements().iter().filter(|element| !element.is_fluid) {
            let (from, size) = (element.from.as_dvec3(), element.to.as_dvec3() - element.from.as_dvec3());
            visit(&if element.is_rotated() {
                let space = BoxSpace::new(element, cell);
                let axes = self.scene_from_grid * DMat3::from_quat(space.rotation);
                Obstacle { solid: place(space.point_in_grid(from), axes, size), cell: Some(cube), is_aligned }
            } else {
                Obstacle { solid: place(cell.as_dvec3() + from, self.scene_from_grid, size), cell: None, is_aligned }
            });
        }
    }
}
