//! Levels of detail: coarser copies of a grid, and where each is drawn.

use glam::{DVec3, I64Vec3, IVec3};

use super::{CellBox, Grid, GridHit, Ray};
use crate::blocks::Face;

/// Where the cells of a level lie among a grid's own, exact ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Lattice {
    /// A cell's side is two to this power. Level zero is the grid itself.
    pub level: u32,
    /// The height at which the coarse levels' cells with Y = 0 start. It is a multiple of a chunk's side.
    pub datum: i32,
}

impl Lattice {
    pub fn at_level(self, level: u32) -> Self {
        Self { level, ..self }
    }

    fn origin(self) -> I64Vec3 {
        I64Vec3::Y * if self.level == 0 { 0 } else { self.datum.into() }
    }

    /// The lowest exact cell within one of this level's.
    pub fn corner_of(self, cell: IVec3) -> I64Vec3 {
        (cell.as_i64vec3() << self.level) + self.origin()
    }

    /// The exact cells within some of this level's, as far as `i32` reaches.
    pub fn to_exact(self, cells: CellBox) -> CellBox {
        let within_reach = |cell: I64Vec3| cell.clamp(IVec3::MIN.into(), IVec3::MAX.into()).as_ivec3();
        let last = self.corner_of(cells.max()) + ((1 << self.level) - 1);
        CellBox::new(within_reach(self.corner_of(cells.min())), within_reach(last))
    }

    /// This level's cell that holds an exact one.
    pub fn cell_of(self, exact: IVec3) -> IVec3 {
        ((exact.as_i64vec3() - self.origin()) >> self.level).as_ivec3()
    }

    /// This level's cells that hold some exact ones.
    pub fn cells_of(self, exact: CellBox) -> CellBox {
        CellBox::new(self.cell_of(exact.min()), self.cell_of(exact.max()))
    }

    /// A point of the grid, in this level's cells.
    pub fn point_of(self, exact: DVec3) -> DVec3 {
        (exact - self.origin().as_dvec3()) / f64::from(1 << self.level)
    }
}

/// The coarse levels of a grid. They are only drawn: queries, edits and saves see the grid alone.
#[derive(Clone, Default)]
pub(crate) struct Levels {
    pub datum: i32,
    /// From level one up.
    pub grids: Vec<Grid>,
    /// From level zero up, the exact cells that each level has all the voxels of.
    pub regions: Vec<Option<CellBox>>,
}

impl Levels {
    pub fn lattice(&self, level: u32) -> Lattice {
        Lattice { level, datum: self.datum }
    }

    /// The levels that are drawn, finest first. Each shows in its region, outside that of the one before.
    pub fn nested(regions: impl IntoIterator<Item = Option<CellBox>>) -> Vec<(u32, CellBox)> {
        let mut nested: Vec<(u32, CellBox)> = Vec::new();
        for (level, region) in (0..).zip(regions).filter_map(|(level, region)| Some((level, region?))) {
            if nested.last().is_none_or(|&(_, finer)| region != finer && region.encloses(finer)) {
                nested.push((level, region));
            }
        }
        nested
    }
}

impl Grid {
    /// Whether a cell is drawn as it is, rather than by a coarse level or not at all.
    pub(crate) fn draws_exactly(&self, cell: IVec3) -> bool {
        self.levels.as_ref().is_none_or(|levels| levels.regions[0].is_some_and(|region| region.contains(cell)))
    }

    /// The first coarse voxel that is drawn along a ray. The hit names the exact cell where the ray meets it.
    pub(crate) fn cast_ray_at_coarse_levels(&self, ray: Ray) -> Option<GridHit> {
        let levels = self.levels.as_ref()?;
        let (mut hits, mut finer) = (Vec::new(), None);
        for (level, region) in Levels::nested(levels.regions.iter().copied()) {
            let slabs = finer.replace(region).map_or(vec![region], |finer| region.without(finer));
            if let Some(grid) = (level as usize).checked_sub(1).map(|index| &levels.grids[index]) {
                hits.extend(slabs.into_iter().filter_map(|slab| cast_within(grid, levels.lattice(level), slab, ray)));
            }
        }
        hits.into_iter().min_by(|a, b| a.distance.total_cmp(&b.distance))
    }
}

/// Casts a ray at the part of a coarse level that lies in a box of exact cells.
fn cast_within(grid: &Grid, lattice: Lattice, cells: CellBox, ray: Ray) -> Option<GridHit> {
    let side = f64::from(1 << lattice.level);
    let coarse_ray = Ray { origin: lattice.point_of(ray.origin), max_distance: ray.max_distance / side, ..ray };
    let mut found = None;
    grid.cast_ray_where(coarse_ray, |hit| {
        let part = lattice.to_exact(CellBox::at(hit.cell)).intersection(cells);
        found = part.and_then(|part| enter_box(part, ray, *hit));
        found.is_some()
    });
    found
}

/// The hit, moved to where the ray enters a box.
fn enter_box(cells: CellBox, ray: Ray, hit: GridHit) -> Option<GridHit> {
    let (low, high) = cells.span();
    // A ray along a wall belongs to the cell above it, as if it rose a little.
    let heading = DVec3::select(ray.direction.cmpeq(DVec3::ZERO), DVec3::splat(1e-200), ray.direction);
    let [to_low, to_high] = [low, high].map(|walls| (walls - ray.origin) / heading);
    let (entering, leaving) = (to_low.min(to_high), to_low.max(to_high).min_element());
    let (axis, distance) = (entering.max_position(), entering.max_element().max(0.0));
    let cell = ray.at(distance).floor().as_ivec3().clamp(cells.min(), cells.max());
    let mut hit = GridHit { cell, distance, ..hit };
    if distance > 0.0 {
        hit.face = Face::on_axis(axis, ray.direction[axis] < 0.0);
        hit.normal = hit.face.normal().as_dvec3();
    }
    (distance < leaving).then_some(hit)
}
