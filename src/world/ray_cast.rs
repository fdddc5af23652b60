//! The f64 ray caster. It reads [`Grid`] alone, so it is also the truth that the GPU is checked against.

use glam::{DVec3, IVec3};

use super::chunk_map::REGION_SIDE;
use super::object_index::Span;
use super::placed::{Objects, Placed};
use super::shape_cast::hits_on_shape;
use super::{CellBox, Chunk, ElementHit, Grid, ObjectId, Scene, Voxel};
use crate::blocks::{Face, Palette};

/// Hits coincide if they differ by this share of the ray's numbers, which covers the rounding of a rotation at a slant.
const TIE: f64 = 1e-12;

/// A half-line, or a stretch of one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// Where it starts.
    pub origin: DVec3,
    /// Its direction, of unit length.
    pub direction: DVec3,
    /// Hits further than this do not count.
    pub max_distance: f64,
}

impl Ray {
    /// An endless ray. The direction may have any length; a zero or NaN one hits nothing.
    pub fn new(origin: impl Into<DVec3>, direction: impl Into<DVec3>) -> Self {
        Self { origin: origin.into(), direction: direction.into().normalize_or_zero(), max_distance: f64::INFINITY }
    }

    /// The ray cut off at a distance.
    pub fn up_to(self, max_distance: f64) -> Self {
        Self { max_distance, ..self }
    }

    /// The point at a distance along the ray.
    pub fn at(&self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }

    /// The distance to a box that is widened a little, so that rounding rules out nothing inside it.
    fn distance_to(&self, (low, high): Span) -> Option<f64> {
        let margin = 1e-12 * (low.abs().max(high.abs()) + self.origin.abs()).max_element();
        let (a, b) = ((low - margin - self.origin) / self.direction, (high + margin - self.origin) / self.direction);
        Some(a.min(b).max_element().max(0.0)).filter(|&enter| enter <= a.max(b).min_element().min(self.max_distance))
    }
}

/// Where a ray met a grid.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GridHit {
    /// The cell that was hit.
    pub cell: IVec3,
    /// The face that the ray entered by. A ray that starts inside the cell gets the face that looks most toward it.
    /// On a shape it is the side that `normal` is nearest to.
    pub face: Face,
    /// The normal of the surface, which only on a rotated element differs from the face's.
    pub normal: DVec3,
    /// The distance along the ray, which is zero if it starts inside the cell.
    pub distance: f64,
    /// What the cell holds.
    pub voxel: Voxel,
    /// The part that was hit, if the block was met as a shape.
    pub element: Option<ElementHit>,
}

/// Where a ray met a scene.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SceneHit {
    /// The object that was hit.
    pub object: ObjectId,
    /// The cell, in the object's grid.
    pub cell: IVec3,
    /// The face, in the object's grid.
    pub face: Face,
    /// The face's normal in the scene.
    pub normal: DVec3,
    /// The distance along the ray in the scene's units.
    pub distance: f64,
    /// What the cell holds.
    pub voxel: Voxel,
    /// The part that was hit, if the block has a shape.
    pub element: Option<ElementHit>,
}

/// What a ray does at the fluid round a shape.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fluids {
    Passed,
    Met,
}

impl Grid {
    /// The first surface along the ray that `stops` accepts, with each block in the shape that `palette` gives it.
    ///
    /// Glass and cut-outs count as solid. Air does not, nor does the fluid round a waterlogged block.
    pub fn cast_ray_at_blocks(
        &self,
        ray: Ray,
        palette: &Palette,
        stops: impl FnMut(&GridHit) -> bool,
    ) -> Option<GridHit> {
        self.cast_at_blocks(ray, palette, Fluids::Passed, stops)
    }

    fn cast_at_blocks(
        &self,
        ray: Ray,
        palette: &Palette,
        fluids: Fluids,
        mut stops: impl FnMut(&GridHit) -> bool,
    ) -> Option<GridHit> {
        let mut found = None;
        self.cast_ray_where(ray, |entry| {
            found = match entry.voxel.shape(palette) {
                _ if !entry.voxel.is_visible(palette) => None,
                None => Some(*entry).filter(&mut stops),
                Some((shape, material)) => {
                    let is_fluid = |hit: &GridHit| hit.element.is_some_and(|it| shape.elements()[it.index].is_fluid);
                    let hits = hits_on_shape(ray, entry, shape, material).into_iter();
                    hits.filter(|hit| fluids == Fluids::Met || !is_fluid(hit)).find(&mut stops)
                }
            };
            found.is_some()
        });
        found
    }

    /// The first cell along the ray that is not empty. A grid has no palette, so every block counts as a cube.
    pub fn cast_ray(&self, ray: Ray) -> Option<GridHit> {
        self.cast_ray_where(ray, |_| true)
    }

    /// The first cell along the ray that is not empty and that `stops` accepts.
    pub fn cast_ray_where(&self, ray: Ray, mut stops: impl FnMut(&GridHit) -> bool) -> Option<GridHit> {
        let window = self.window().filter(|_| !self.coverage.as_ref().is_some_and(|coverage| coverage.passes_window));
        let chunks = window.map_or(self.reach, |window| window.chunks().intersection(self.reach?))?;
        let mut walk = Walk::enter(ray, chunks.chunks_to_cells())?;
        let mut empty_regions = 0;
        loop {
            let position = Chunk::position_of(walk.cell);
            match self.chunks.region_of(position).map(|region| region.get(position)) {
                // Across a vast emptiness it is quicker to try every region than to step.
                None if empty_regions > self.chunks.regions().len() + 64 => {
                    walk = walk.skip_to(self.chunks.regions())?;
                    empty_regions = 0;
                }
                None => {
                    walk.leave_cube(REGION_SIDE * Chunk::SIDE)?;
                    empty_regions += 1;
                }
                Some(None) => walk.leave_cube(Chunk::SIDE)?,
                Some(Some(chunk)) => {
                    while Chunk::position_of(walk.cell) == position {
                        let Walk { cell, face, distance, .. } = walk;
                        let voxel = chunk.get(cell);
                        let hit =
                            || GridHit { cell, face, normal: face.normal().as_dvec3(), distance, voxel, element: None };
                        if !voxel.is_empty() && stops(&hit()) {
                            return Some(hit());
                        }
                        walk.leave_cube(1)?;
                    }
                }
            }
        }
    }
}

impl Scene {
    /// The nearest voxel along the ray, of any visible object. Blocks are met in their shapes. Glass and cut-outs
    /// count as solid. Air does not, nor does the fluid round a waterlogged block.
    pub fn cast_ray(&self, ray: Ray) -> Option<SceneHit> {
        self.cast_ray_where(ray, |_| true)
    }

    /// The nearest voxel along the ray that `stops` accepts: for ignoring water, say, or the player's own object.
    pub fn cast_ray_where(&self, ray: Ray, stops: impl FnMut(&SceneHit) -> bool) -> Option<SceneHit> {
        self.cast(ray, Fluids::Passed, stops)
    }

    pub(crate) fn cast(&self, ray: Ray, fluids: Fluids, mut stops: impl FnMut(&SceneHit) -> bool) -> Option<SceneHit> {
        let of_object = |object, &GridHit { cell, face, normal, distance, voxel, element }: &GridHit| SceneHit {
            object,
            cell,
            face,
            normal,
            distance,
            voxel,
            element,
        };
        let nearest = cast_among(self, self.palette(), ray, fluids, |object, hit| stops(&of_object(object, hit)));
        nearest.map(|(object, hit)| of_object(object, &hit))
    }
}

/// The nearest hit on any of some objects. Its normal and its distance are in the scene.
pub(crate) fn cast_among<'a, O: Objects<'a>>(
    objects: O,
    palette: &Palette,
    mut ray: Ray,
    fluids: Fluids,
    mut stops: impl FnMut(O::Id, &GridHit) -> bool,
) -> Option<(O::Id, GridHit)> {
    let (mut nearest, mut priority): (Option<(O::Id, GridHit)>, _) = (None, 0);
    let near = objects.meeting(|span| ray.distance_to(span).is_some());
    let mut candidates: Vec<_> = near.iter().filter_map(|it| Some((it, ray.distance_to(it.span()?)?))).collect();
    candidates.sort_by(|(_, a), (_, b)| a.total_cmp(b));
    for (&Placed { id, object, grid }, distance) in candidates {
        if let Some((_, hit)) = nearest {
            let tie = TIE * (1.0 + hit.distance + ray.origin.abs().max_element());
            if distance > hit.distance + tie {
                break;
            }
            ray.max_distance = hit.distance + tie * f64::from(object.priority.cmp(&priority) as i8);
        }
        let (in_grid, unit) = object.ray_in_grid(ray);
        let in_scene = |hit: &GridHit| GridHit {
            normal: object.normal_in_scene(hit.normal),
            distance: hit.distance * unit,
            ..*hit
        };
        if let Some(hit) = grid.cast_at_blocks(in_grid, palette, fluids, |hit| stops(id, &in_scene(hit))) {
            nearest = Some((id, in_scene(&hit)));
            priority = object.priority;
        }
    }
    nearest
}

/// A ray's progress through the cells of a box.
#[derive(Clone, Copy)]
struct Walk {
    ray: Ray,
    bounds: CellBox,
    cell: IVec3,
    face: Face,
    distance: f64,
}

impl Walk {
    fn enter(ray: Ray, bounds: CellBox) -> Option<Self> {
        if !ray.origin.is_finite() || !ray.direction.is_finite() || ray.direction == DVec3::ZERO {
            return None;
        }
        let (low, high) = bounds.span();
        let (mut enter, mut exit, mut entry_axis) = (0.0, ray.max_distance, ray.direction.abs().max_position());
        for axis in 0..3 {
            let (origin, direction) = (ray.origin[axis], ray.direction[axis]);
            let within = (low[axis]..high[axis]).contains(&origin);
            if direction != 0.0 {
                let (a, b) = ((low[axis] - origin) / direction, (high[axis] - origin) / direction);
                if !within && a.min(b) >= enter {
                    enter = a.min(b).abs();
                    entry_axis = axis;
                }
                if !within && a.max(b) <= 0.0 {
                    return None;
                }
                exit = exit.min(a.max(b));
            } else if !within {
                return None;
            }
        }
        let cell = ray.at(enter).floor().as_ivec3().clamp(bounds.min(), bounds.max());
        let face = Face::on_axis(entry_axis, ray.direction[entry_axis] < 0.0);
        (enter <= exit).then_some(Self { ray, bounds, cell, face, distance: enter })
    }

    /// The walk where it next enters one of some boxes.
    fn skip_to(self, boxes: impl Iterator<Item = CellBox>) -> Option<Self> {
        let is_ahead =
            |next: &Self| ((next.cell.as_dvec3() - self.cell.as_dvec3()) * self.ray.direction).min_element() >= 0.0;
        let entries =
            boxes.filter_map(|cells| Self::enter(self.ray, cells.intersection(self.bounds)?)).filter(is_ahead);
        entries.min_by(|a, b| a.distance.total_cmp(&b.distance)).map(|next| Self { bounds: self.bounds, ..next })
    }

    /// Steps out of the aligned cube of `side` cells that holds the current one, or gives `None` at the ray's end.
    fn leave_cube(&mut self, side: i32) -> Option<()> {
        let Ray { origin, direction, max_distance } = self.ray;
        let low = self.cell & !(side - 1);
        let forward = direction.cmpgt(DVec3::ZERO);
        let last = IVec3::select(forward, low + (side - 1), low);
        let walls = last.as_dvec3() + DVec3::select(forward, DVec3::ONE, DVec3::ZERO);
        let distances = DVec3::select(direction.cmpeq(DVec3::ZERO), DVec3::INFINITY, (walls - origin) / direction);
        let axis = distances.min_position();

        self.distance = distances[axis].max(self.distance);
        self.face = Face::on_axis(axis, !forward.test(axis));
        // Rounding may neither move the ray backward nor out of the cube on another axis.
        let reached = self.ray.at(self.distance).floor().as_ivec3();
        self.cell = reached.clamp(self.cell.min(last), self.cell.max(last));
        self.cell[axis] = last[axis].checked_sub(self.face.normal()[axis])?;
        (self.distance <= max_distance && self.bounds.contains(self.cell)).then_some(())
    }
}
