//! Cutting polygons into triangles.

use earcut::Earcut;
use glam::DVec3;

/// Keeps its buffers from one polygon to the next.
#[derive(Default)]
pub struct Triangulator {
    earcut: Earcut<f64>,
    order: Vec<u32>,
}

impl Triangulator {
    /// Adds the triangles of a polygon, which may be concave. They face the way that it does.
    pub fn add(&mut self, polygon: &[u32], positions: &[DVec3], triangles: &mut Vec<[u32; 3]>) {
        let count = polygon.len();
        if count <= 3 {
            return triangles.extend(<[u32; 3]>::try_from(polygon));
        }
        let point = |corner: usize| positions[polygon[corner % count] as usize] - positions[polygon[0] as usize];
        let turn = |[a, b, c]: [usize; 3]| (point(b) - point(a)).cross(point(c) - point(a));
        let fan = (1..count - 1).map(|corner| [0, corner, corner + 1]);
        let normal = fan.clone().map(turn).sum::<DVec3>().normalize_or_zero();
        if normal == DVec3::ZERO || fan.clone().all(|corners| turn(corners).dot(normal) >= 0.0) {
            return triangles.extend(fan.map(|corners| corners.map(|corner| polygon[corner])));
        }
        let (right, up) = normal.any_orthonormal_pair();
        let flat = (0..count).map(point).map(|point| [point.dot(right), point.dot(up)]);
        self.order.clear();
        self.earcut.earcut(flat, &[], &mut self.order);
        for corners in self.order.as_chunks::<3>().0 {
            let [a, b, c] = corners.map(|corner| corner as usize);
            let corners = if turn([a, b, c]).dot(normal) < 0.0 { [a, c, b] } else { [a, b, c] };
            triangles.push(corners.map(|corner| polygon[corner]));
        }
    }
}
