//! A model fitted into the grid.

use glam::{DVec3, IVec3};
use rayon::prelude::*;

use crate::mesh::{MeshError, Model, Primitive, limits};

/// Vertices are snapped to this many steps in a cell. That makes a face exactly flat if it was so but for rounding, and
/// makes the products of two coordinates exact.
pub const STEPS: i32 = 1 << 10;

/// A triangle that has an area.
pub struct Entry {
    /// In steps, counter-clockwise from outside.
    pub corners: [IVec3; 3],
    /// The same three corners as vertices of the primitive.
    pub vertices: [u32; 3],
    pub primitive: u32,
}

pub struct Placed<'a> {
    pub primitives: &'a [Primitive],
    pub triangles: Vec<Entry>,
    /// The cells along each axis, counted from the origin.
    pub size: IVec3,
}

impl<'a> Placed<'a> {
    /// The model stands on y = 0, and is centred in its cells along x and z.
    pub fn new(model: &'a Model, resolution: u32) -> Result<Self, MeshError> {
        let (low, high) = bounds(model)?;
        let scale = f64::from(resolution) * f64::from(STEPS) / (high - low).max_element();
        if !scale.is_normal() {
            return Err(MeshError::NotFinite);
        }
        let extent = ((high - low) * scale).round().as_ivec3();
        let size = ((extent + STEPS - 1) / STEPS).max(IVec3::ONE);
        let margin = ((size * STEPS - extent) / 2).with_y(0);
        let snap = |point: DVec3| ((point - low) * scale).round().as_ivec3() + margin;
        let entry = |(primitive, vertices, points): Corners| {
            let corners = points.map(snap);
            (normal(corners) != DVec3::ZERO).then(|| Entry { corners: off_walls(corners, size), vertices, primitive })
        };
        let triangles: Vec<_> = triangles(model).filter(|&(.., points)| has_area(points)).filter_map(entry).collect();
        if triangles.is_empty() {
            return Err(MeshError::NoArea);
        }
        limits::COVERED_CELLS.check(triangles.par_iter().map(|entry| covered_cells(entry.corners)).sum())?;
        Ok(Self { primitives: &model.primitives, triangles, size })
    }
}

/// A triangle's primitive, its vertices there, and where they are in the model.
type Corners = (u32, [u32; 3], [DVec3; 3]);

fn triangles(model: &Model) -> impl ParallelIterator<Item = Corners> {
    model.instances.par_iter().flat_map(|instance| {
        let primitive = &model.primitives[instance.primitive];
        let is_mirrored = instance.transform.matrix3.determinant() < 0.0;
        primitive.triangles.par_iter().map(move |&[a, b, c]| {
            let vertices = if is_mirrored { [a, c, b] } else { [a, b, c] };
            let place = |vertex| instance.transform.transform_point3(primitive.positions[vertex as usize]);
            (instance.primitive as u32, vertices, vertices.map(place))
        })
    })
}

fn has_area([a, b, c]: [DVec3; 3]) -> bool {
    (b - a).cross(c - a) != DVec3::ZERO
}

/// The box round the triangles that have an area. Stray vertices do not count.
fn bounds(model: &Model) -> Result<(DVec3, DVec3), MeshError> {
    let spans = triangles(model).filter_map(|(.., [a, b, c])| match a.is_finite() && b.is_finite() && c.is_finite() {
        true => has_area([a, b, c]).then(|| Ok((a.min(b).min(c), a.max(b).max(c)))),
        false => Some(Err(MeshError::NotFinite)),
    });
    spans.try_reduce_with(|a, b| Ok((a.0.min(b.0), a.1.max(b.1)))).unwrap_or(Err(MeshError::NoArea))
}

/// Twice as long as the triangle's area. It is exact.
pub fn normal([a, b, c]: [IVec3; 3]) -> DVec3 {
    (b - a).as_dvec3().cross((c - a).as_dvec3())
}

/// Moves a triangle that lies in a wall between cells into the cells behind it, so that a box keeps its size.
fn off_walls(mut corners: [IVec3; 3], size: IVec3) -> [IVec3; 3] {
    let [a, b, c] = corners;
    if let Some(axis) = (0..3).find(|&axis| a[axis] == b[axis] && a[axis] == c[axis] && a[axis] % STEPS == 0) {
        let cell = (a[axis] / STEPS - i32::from(normal(corners)[axis] > 0.0)).clamp(0, size[axis] - 1);
        corners.iter_mut().for_each(|corner| corner[axis] = cell * STEPS + STEPS / 2);
    }
    corners
}

/// About how many cells a triangle passes through.
fn covered_cells(corners: [IVec3; 3]) -> u64 {
    let [a, b, c] = corners;
    let (steps, span) = (f64::from(STEPS), a.max(b).max(c) - a.min(b).min(c));
    (normal(corners).abs().element_sum() / (2.0 * steps * steps) + f64::from(span.element_sum()) / steps) as u64 + 1
}
