//! Keeping only a box of a scene: once, or as a copy that follows the scene.

use glam::{DMat3, DVec3, IVec3};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use slotmap::SecondaryMap;

use super::{CellBox, Changes, Chunk, Grid, GridId, Lattice, Object, Revision, Scene, Voxel};
use crate::stamp::Stamp;

/// A box of the scene's cells as one object's grid sees it. A voxel is kept if its middle is in the box.
#[derive(Clone, Copy, PartialEq)]
struct Knife {
    /// The cells of the grid outside which nothing is kept.
    within: Option<CellBox>,
    /// The object and the box, if the box is askew in the grid.
    askew: Option<(Object, CellBox)>,
}

impl Knife {
    fn new(object: &Object, cells: CellBox) -> Self {
        let (low, high) = cells.span();
        let corner = |at: IVec3| object.to_grid(DVec3::select(at.cmpeq(IVec3::ZERO), low, high)) - 0.5;
        let corners = CellBox::new(IVec3::ZERO, IVec3::ONE).cells().map(corner);
        let (first, last) = corners.fold((DVec3::MAX, DVec3::MIN), |(low, high), at| (low.min(at), high.max(at)));
        let (first, last) = (first.ceil(), last.ceil() - 1.0);
        let turn = DMat3::from_quat(object.transform.rotation).to_cols_array();
        let is_square = turn.iter().all(|entry| (entry - entry.round()).abs() < 1e-9);
        Self {
            within: first.cmple(last).all().then(|| CellBox::new(first.as_ivec3(), last.as_ivec3())),
            askew: (!is_square).then_some((*object, cells)),
        }
    }

    /// For a coarse level of the same grid.
    fn on(self, lattice: Lattice) -> Self {
        Self { within: self.within.map(|cells| lattice.cells_of(cells)), askew: None }
    }

    fn cut(&self, position: IVec3, chunk: &Chunk) -> Chunk {
        let chunk = self.within.map_or(Chunk::EMPTY, |cells| chunk.clipped(position, cells));
        let Some((object, cells)) = self.askew.filter(|_| !chunk.is_empty()) else { return chunk };
        let is_kept = |cell: IVec3| cells.contains(object.to_scene(cell.as_dvec3() + 0.5).floor().as_ivec3());
        Chunk::from_fn(|cell| if is_kept(position * Chunk::SIDE + cell) { chunk.get(cell) } else { Voxel::EMPTY })
    }

    fn cuts_alike(&self, other: &Self, position: IVec3) -> bool {
        let part = |knife: &Self| knife.within?.intersection(CellBox::of_chunk(position));
        self.askew == other.askew && part(self) == part(other)
    }

    fn keeps_all_of(&self, grid: &Grid) -> bool {
        let encloses = |reach: CellBox| self.within.is_some_and(|cells| cells.encloses(reach.chunks_to_cells()));
        self.askew.is_none() && grid.levels.is_none() && grid.reach.is_none_or(encloses)
    }
}

/// How a copy of a grid was last cut.
#[derive(Clone, Copy)]
struct Cut {
    knife: Knife,
    revision: Revision,
}

/// Brings the copy of one grid, without its levels, up to date.
fn recut(copy: &mut Grid, last: Option<Cut>, grid: &Grid, knife: Knife) -> Cut {
    let all = || grid.chunks().chain(copy.chunks()).map(|(position, _)| position);
    let positions: FxHashSet<_> = match last.map(|last| (last.knife, grid.changes_since(last.revision))) {
        Some((old, Changes::Chunks(changed))) if old == knife => changed.into_iter().collect(),
        Some((old, Changes::Chunks(changed))) => {
            all().filter(|&at| !old.cuts_alike(&knife, at)).chain(changed).collect()
        }
        _ => all().collect(),
    };
    let cut = |position| (position, grid.chunk(position).map_or(Chunk::EMPTY, |chunk| knife.cut(position, chunk)));
    for (position, chunk) in Vec::from_iter(positions).into_par_iter().map(cut).collect::<Vec<_>>() {
        copy.insert_chunk(position, chunk);
    }
    copy.set_window(grid.window());
    Cut { knife, revision: grid.revision() }
}

/// Does that for a grid and its levels. `cuts` has one for each, from the exact one up.
fn recut_levels(copy: &mut Grid, cuts: &mut Vec<Cut>, grid: &Grid, knife: Knife) {
    let last = std::mem::take(cuts);
    cuts.push(recut(copy, last.first().copied(), grid, knife));
    let Some(levels) = &grid.levels else { return copy.levels = None };
    let copies = copy.levels.get_or_insert_default();
    copies.datum = levels.datum;
    copies.regions.clone_from(&levels.regions);
    copies.grids.resize_with(levels.grids.len(), Grid::new);
    for (level, (copy, grid)) in (1..).zip(copies.grids.iter_mut().zip(&levels.grids)) {
        cuts.push(recut(copy, last.get(level as usize).copied(), grid, knife.on(levels.lattice(level))));
    }
}

impl Scene {
    /// Removes every voxel whose middle lies outside a box of the scene's cells.
    ///
    /// An object that is cut gets a grid of its own if it shared one. Grids that no object shows are removed.
    pub fn clip(&mut self, cells: CellBox) {
        let (mut cutaway, mut shown) = (Cutaway::default(), FxHashSet::default());
        cutaway.follow(self, cells);
        *self = cutaway.scene;
        shown.extend(self.objects().map(|(_, object)| object.grid));
        for grid in Vec::from_iter(self.grids().map(|(id, _)| id).filter(|id| !shown.contains(id))) {
            self.remove_grid(grid);
        }
    }
}

/// A copy of a scene that holds only a box of it, to draw in its place. It shares the voxels that it keeps.
///
/// ```
/// use voxcast::world::Cutaway;
/// use voxcast::{CellBox, Grid, Scene, Voxel};
///
/// let mut tower = Grid::new();
/// tower.fill(CellBox::new([0, 0, 0], [3, 99, 3]), Voxel::color([200; 3]))?;
/// let (scene, mut cutaway) = (Scene::from(tower), Cutaway::default());
/// let ground_floor = cutaway.follow(&scene, CellBox::new([-50, 0, -50], [50, 4, 50]));
/// assert_eq!(ground_floor.bounds().unwrap().1.y, 5.0);
/// # Ok::<(), voxcast::world::EditError>(())
/// ```
#[derive(Default)]
pub struct Cutaway {
    scene: Scene,
    /// The objects that the copy was made of, and those of them that got grids of their own.
    layout: Option<(Stamp, Vec<super::ObjectId>)>,
    /// For each grid of the copy.
    cuts: SecondaryMap<GridId, Vec<Cut>>,
}

impl Cutaway {
    /// The copy, as it was last brought up to date. Its objects have the ids that they have in the whole scene.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Brings the copy up to date. While no object moves, that takes only the chunks that have changed.
    pub fn follow(&mut self, whole: &Scene, cells: CellBox) -> &Scene {
        let placed = whole.objects().filter(|(_, object)| whole.grid(object.grid).is_some());
        let knives = Vec::from_iter(placed.map(|(id, object)| (id, object.grid, Knife::new(object, cells))));
        let mut users = SecondaryMap::<GridId, usize>::new();
        knives.iter().filter_map(|&(_, grid, _)| users.entry(grid).map(|entry| *entry.or_default() += 1)).count();
        let is_apart = |&&(_, grid, knife): &&(_, GridId, Knife)| users[grid] > 1 && !knife.keeps_all_of(&whole[grid]);
        let layout = (whole.objects_stamp(), Vec::from_iter(knives.iter().filter(is_apart).map(|&(id, ..)| id)));
        if self.layout.as_ref() != Some(&layout) {
            (self.scene, self.cuts) = (whole.clone(), SecondaryMap::new());
            for &id in &layout.1 {
                self.scene[id].grid = self.scene.add_grid(Grid::new());
            }
            self.layout = Some(layout);
        }
        if self.scene.palette().revision() != whole.palette().revision() {
            self.scene.palette_mut().clone_from(whole.palette());
        }
        let mut done = FxHashSet::default();
        for (id, grid, knife) in knives {
            let copy = self.scene[id].grid;
            if let Some(cuts) = self.cuts.entry(copy).filter(|_| done.insert(copy)) {
                recut_levels(&mut self.scene[copy], cuts.or_default(), &whole[grid], knife);
            }
        }
        &self.scene
    }
}

impl std::fmt::Debug for Cutaway {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Cutaway").field(&self.scene).finish()
    }
}
