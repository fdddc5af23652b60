//! One triangle against the cells of the grid.

use glam::{DVec3, IVec3, Vec3};

use super::placed::{STEPS, normal};
use crate::world::CellBox;

/// The cells whose inside the box round a triangle reaches.
pub fn cells_round([a, b, c]: [IVec3; 3]) -> CellBox {
    CellBox::new(a.min(b).min(c) / STEPS, (a.max(b).max(c) - 1) / STEPS)
}

/// The triangle's shadow on an axis that might separate it from a box.
#[derive(Clone, Copy)]
struct Shadow {
    axis: DVec3,
    low: f64,
    high: f64,
}

impl Shadow {
    /// Widened to hold the centres of the boxes that overlap it.
    fn widened(self, half_size: DVec3) -> Self {
        let reach = self.axis.abs().dot(half_size);
        Self { low: self.low - reach, high: self.high + reach, ..self }
    }

    fn holds(&self, point: DVec3) -> bool {
        let along = self.axis.dot(point);
        self.low < along && along < self.high
    }
}

/// Lengths are in steps, from the first corner.
pub struct Triangle {
    corners: [IVec3; 3],
    points: [DVec3; 3],
    pub normal: DVec3,
}

impl Triangle {
    pub fn new(corners: [IVec3; 3]) -> Self {
        Self { corners, points: corners.map(|corner| (corner - corners[0]).as_dvec3()), normal: normal(corners) }
    }

    fn center_of(&self, cell: IVec3) -> DVec3 {
        (cell * STEPS + STEPS / 2 - self.corners[0]).as_dvec3()
    }

    /// The nine axes of the separating axis test that come from an edge. One of no length separates nothing.
    fn edge_shadows(&self, half_size: DVec3) -> [Shadow; 9] {
        std::array::from_fn(|index| {
            let [from, to, opposite] = [0, 1, 2].map(|step| self.points[(index / 3 + step) % 3]);
            let axis = (to - from).cross(DVec3::AXES[index % 3]);
            let (one, other) = (axis.dot(from), axis.dot(opposite));
            match axis == DVec3::ZERO {
                true => Shadow { axis, low: -1.0, high: 1.0 },
                false => Shadow { axis, low: one.min(other), high: one.max(other) }.widened(half_size),
            }
        })
    }

    fn plane_shadow(&self, half_size: DVec3) -> Shadow {
        Shadow { axis: self.normal, low: 0.0, high: 0.0 }.widened(half_size)
    }

    /// Whether it passes through or touches a box of cells that [`cells_round`] overlaps.
    pub fn touches(&self, cells: CellBox) -> bool {
        let center = (self.center_of(cells.min()) + self.center_of(cells.max())) / 2.0;
        let half_size = cells.size().as_dvec3() * f64::from(STEPS / 2) + 1.0;
        self.plane_shadow(half_size).holds(center) && self.edge_shadows(half_size).iter().all(|it| it.holds(center))
    }

    /// Visits each of `cells` whose inside it passes through. They must lie within [`cells_round`].
    pub fn for_each_cell(&self, cells: CellBox, mut visit: impl FnMut(IVec3)) {
        let (low, high, half_size) = (cells.min(), cells.max(), DVec3::splat(f64::from(STEPS / 2)));
        let (edges, plane) = (self.edge_shadows(half_size), self.plane_shadow(half_size));
        // Along the axis that it faces most, the triangle is at most three cells deep.
        let deep = self.normal.abs().max_position();
        let [across, along] = [(deep + 1) % 3, (deep + 2) % 3];
        let per_cell = (self.normal[deep] * f64::from(STEPS)).recip();
        let reach = plane.high * per_cell.abs();
        for first in low[across]..=high[across] {
            for second in low[along]..=high[along] {
                let mut cell = low;
                cell[across] = first;
                cell[along] = second;
                let center = self.center_of(cell);
                if !(0..3).all(|edge| edges[3 * edge + deep].holds(center)) {
                    continue;
                }
                let middle = f64::from(low[deep]) - self.normal.dot(center) * per_cell;
                for depth in low[deep].max((middle - reach) as i32)..=high[deep].min((middle + reach) as i32 + 1) {
                    cell[deep] = depth;
                    let center = self.center_of(cell);
                    if plane.holds(center) && edges.iter().all(|shadow| shadow.holds(center)) {
                        visit(cell);
                    }
                }
            }
        }
    }

    /// The height of the cell in which the upright line through the centre of a column crosses it.
    ///
    /// This is exact, and a line through an edge that two triangles share crosses just one of them.
    pub fn crossing(&self, x: i32, z: i32) -> Option<i32> {
        let (center, side) = (self.center_of(IVec3::new(x, 0, z)), self.normal.y.signum());
        let is_within = |edge: usize| {
            let from = self.points[edge];
            let along = (self.points[(edge + 1) % 3] - from) * side;
            // A tie is broken as if the line lay a little toward +x, and even less toward +z.
            (along.cross(center - from).y, along.z, -along.x) > (0.0, 0.0, 0.0)
        };
        if self.normal.y == 0.0 || !(0..3).all(is_within) {
            return None;
        }
        let whole = |value: f64| i128::from(value as i64);
        let [nx, ny, nz] = (self.normal * side).to_array().map(whole);
        let height = i128::from(self.corners[0].y) * ny - nx * whole(center.x) - nz * whole(center.z);
        // On a wall between two cells, it is the one behind the triangle.
        Some(((height - i128::from(side > 0.0)) / (ny * i128::from(STEPS))) as i32)
    }

    /// The weights of the corners at the point nearest to a cell's centre, and the squared distance in cells.
    pub fn nearest_to(&self, cell: IVec3) -> (Vec3, f32) {
        let (center, [_, b, c]) = (self.center_of(cell), self.points);
        let per_area = self.normal.length_squared().recip();
        let [second, third] = [center.cross(c), b.cross(center)].map(|area| area.dot(self.normal) * per_area);
        let mut weights = DVec3::new(1.0 - second - third, second, third);
        let mut distance = center.dot(self.normal).powi(2) * per_area;
        if weights.min_element() < 0.0 {
            let outside = weights;
            distance = f64::MAX;
            for [from, to] in (0..3).filter(|&at| outside[at] < 0.0).map(|at| [(at + 1) % 3, (at + 2) % 3]) {
                let (edge, offset) = (self.points[to] - self.points[from], center - self.points[from]);
                let share = (offset.dot(edge) / edge.length_squared()).clamp(0.0, 1.0);
                if offset.distance_squared(edge * share) < distance {
                    distance = offset.distance_squared(edge * share);
                    weights = DVec3::AXES[from].lerp(DVec3::AXES[to], share);
                }
            }
        }
        (weights.as_vec3(), distance as f32 / (STEPS * STEPS) as f32)
    }
}
