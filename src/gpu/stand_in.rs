//! What is uploaded in place of a large grid: its own chunks near the eye, and coarser ones further away.

use glam::{DVec3, IVec3, UVec3};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::levels::MAX_LEVELS;
use crate::stream::{Footprint, Kinds, halve, reach_of_level};
use crate::world::{CellBox, Changes, Grid, Lattice, Levels, Revision};

/// All of one level. The grid of level zero stays empty, since that is the scene's own.
#[derive(Default)]
struct Storey {
    grid: Grid,
    /// Of the chunks that are not uniform.
    footprints: FxHashMap<IVec3, Footprint>,
    /// The chunk positions that are uploaded.
    shown: Option<CellBox>,
}

/// How far from an eye each level is drawn.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Reach {
    pub eye: DVec3,
    pub view_distance: u32,
    pub horizon: Option<u32>,
}

impl Reach {
    /// How far the eye may move before the levels follow it.
    pub fn slack(view_distance: u32) -> u32 {
        view_distance / 8
    }

    /// The chunk positions of each level, until one reaches the horizon or holds all of `bounds`.
    fn positions(self, bounds: CellBox) -> Vec<CellBox> {
        let (eye, mut levels) = (CellBox::at(self.eye.floor().as_ivec3()), Vec::new());
        for level in 0..MAX_LEVELS as u32 {
            let lattice = Lattice { level, datum: 0 };
            let is_last = level + 1 == MAX_LEVELS as u32;
            let reach = if is_last { u64::MAX } else { reach_of_level(self.view_distance, level) };
            let reach = reach.min(self.horizon.unwrap_or(u32::MAX).max(self.view_distance).into()) as u32;
            let cells = eye.grown(UVec3::splat(reach.saturating_add(Self::slack(self.view_distance))));
            levels.push(lattice.cells_of(cells).cells_to_chunks());
            if cells.encloses(bounds) || self.horizon.is_some_and(|horizon| reach >= horizon) {
                break;
            }
        }
        levels
    }
}

pub(super) struct StandIn {
    /// What is uploaded.
    pub grid: Grid,
    /// From level zero up.
    pyramid: Vec<Storey>,
    seen: Revision,
}

impl StandIn {
    pub fn new(source: &Grid) -> Self {
        let mut exact = Storey::default();
        let chunks: Vec<_> = source.chunks().collect();
        exact.footprints =
            chunks.par_iter().filter_map(|&(position, chunk)| Some((position, Footprint::of(chunk)?))).collect();
        let mut grid = Grid::new();
        grid.levels = Some(Box::new(Levels { regions: vec![None], ..Levels::default() }));
        Self { grid, pyramid: vec![exact], seen: source.revision() }
    }

    /// Takes in the edits of the grid. Returns false if there is no telling what they were.
    pub fn follow(&mut self, source: &Grid, kinds: &Kinds) -> bool {
        let Changes::Chunks(mut positions) = source.changes_since(self.seen) else { return false };
        self.seen = source.revision();
        for level in 0..self.pyramid.len() {
            if level > 0 {
                positions = self.reduce(source, level, positions.into_iter(), kinds);
            }
            let Storey { grid, footprints, shown } = &mut self.pyramid[level];
            for &position in &positions {
                let chunk = if level == 0 { source } else { &*grid }.chunk(position);
                footprints.remove(&position);
                footprints.extend(chunk.and_then(Footprint::of).map(|bytes| (position, bytes)));
                if shown.is_some_and(|shown| shown.contains(position)) {
                    uploaded_level(&mut self.grid, level).insert_chunk(position, chunk.cloned().unwrap_or_default());
                }
            }
        }
        true
    }

    /// Makes the chunks of a level that lie over some positions of the one below, and returns their positions.
    fn reduce(&mut self, source: &Grid, level: usize, below: impl Iterator<Item = IVec3>, kinds: &Kinds) -> Vec<IVec3> {
        let positions = Vec::from_iter(below.map(|position| position >> 1).collect::<FxHashSet<IVec3>>());
        let finer = if level == 1 { source } else { &self.pyramid[level - 1].grid };
        let chunks: Vec<_> =
            positions.par_iter().map(|&position| halve(position, |at| finer.chunk(at), kinds)).collect();
        for (&position, chunk) in positions.iter().zip(chunks) {
            self.pyramid[level].grid.insert_chunk(position, chunk);
        }
        positions
    }

    /// The chunk positions of each level, all of which the pyramid then has.
    fn prepare(&mut self, source: &Grid, reach: Reach, kinds: &Kinds) -> Vec<CellBox> {
        let levels = reach.positions(source.reach.unwrap_or(CellBox::at(IVec3::ZERO)).chunks_to_cells());
        for level in self.pyramid.len()..levels.len() {
            let finer = if level == 1 { source } else { &self.pyramid[level - 1].grid };
            let below: Vec<_> = finer.chunks().map(|(position, _)| position).collect();
            self.pyramid.push(Storey::default());
            self.reduce(source, level, below.into_iter(), kinds);
            let Storey { grid, footprints, .. } = &mut self.pyramid[level];
            footprints.extend(grid.chunks().filter_map(|(position, chunk)| Some((position, Footprint::of(chunk)?))));
        }
        levels
    }

    pub fn cost(&mut self, source: &Grid, reach: Reach, kinds: &Kinds) -> Footprint {
        let mut bytes = Footprint::default();
        for (level, positions) in self.prepare(source, reach, kinds).into_iter().enumerate() {
            let Storey { grid, footprints, .. } = &self.pyramid[level];
            let table = if level == 0 { source } else { grid }.reach.and_then(|all| all.intersection(positions));
            bytes.table += table.map_or(0, |table| table.grown(UVec3::splat(2)).volume().min(1 << 48) * 4);
            bytes += footprints.iter().filter(|(position, _)| positions.contains(**position)).map(|(_, &it)| it).sum();
        }
        bytes
    }

    /// Moves the levels. Returns whether the grid is then drawn exactly all over.
    pub fn aim(&mut self, source: &Grid, reach: Reach, kinds: &Kinds) -> bool {
        let wanted = self.prepare(source, reach, kinds);
        for (level, storey) in self.pyramid.iter_mut().enumerate() {
            let (all, uploaded) =
                (if level == 0 { source } else { &storey.grid }, uploaded_level(&mut self.grid, level));
            let (before, now) = (storey.shown, wanted.get(level).copied());
            for (position, _) in only_in(before, now).flat_map(|slab| all.chunks_in(slab)) {
                uploaded.remove_chunk(position);
            }
            for (position, chunk) in only_in(now, before).flat_map(|slab| all.chunks_in(slab)) {
                uploaded.insert_chunk(position, chunk.clone());
            }
            storey.shown = now;
        }
        let levels = self.grid.levels.get_or_insert_default();
        let region =
            |(level, storey): (u32, &Storey)| Some(levels.lattice(level).to_exact(storey.shown?.chunks_to_cells()));
        levels.regions = (0..).zip(&self.pyramid).map(region).collect();
        wanted.len() == 1
    }
}

fn only_in(some: Option<CellBox>, others: Option<CellBox>) -> impl Iterator<Item = CellBox> {
    some.into_iter().flat_map(move |some| others.map_or(vec![some], |others| some.without(others)))
}

fn uploaded_level(grid: &mut Grid, level: usize) -> &mut Grid {
    if level == 0 {
        return grid;
    }
    let grids = &mut grid.levels.get_or_insert_default().grids;
    grids.resize_with(grids.len().max(level), Grid::new);
    &mut grids[level - 1]
}
