//! One update of a streamer: follow the camera, evict, take in, and ask for more.

use glam::DVec3;
use web_time::Instant;

use super::quota::Quota;
use super::{RETRY_INTERVAL, Streamer};
use crate::stream::Status;
use crate::stream::job::slow_urgency;
use crate::stream::level::{Level, Staleness};
use crate::stream::tiles::Tile;
use crate::world::{CellBox, Grid, Levels};

impl Streamer {
    /// It may add so many `bytes`.
    pub(super) fn step(&mut self, grid: &mut Grid, eyes: &[DVec3], bytes: u64) -> Status {
        let Some((&eye, others)) = eyes.split_first() else {
            self.attach(grid);
            return self.status();
        };
        if eye.is_finite() {
            self.eye = eye;
        }
        self.follow_changes(grid);
        self.workshop.prepacker.set(grid.prepacker.get());
        let mut moves = false;
        for level in &mut self.levels {
            moves |= level.follow(grid_of(grid, level), self.eye, &self.workers);
        }
        self.levels[0].follow_others(others);
        if let Some(coverage) = &mut grid.coverage {
            coverage.passes_window = !others.is_empty();
        }
        self.workers.collect(&mut self.arrived);
        // Moving a window is most of a frame's work in itself.
        let (quota, mut discarded) = (self.even_pace(bytes).scaled(if moves { 0.4 } else { 1.0 }), Vec::new());
        // Evicting faster than loading keeps memory flat at any speed.
        self.evict(grid, quota.scaled(1.125), &mut discarded);
        self.admit(grid, quota, &mut discarded);
        self.request(discarded);
        self.publish_regions(grid);
        self.tiles_mut().caught_up(grid);
        self.log_warnings();
        self.status()
    }

    /// Takes in what has happened to the grid and to the source since the last update.
    pub(super) fn follow_changes(&mut self, grid: &mut Grid) {
        if self.tiles().is_other_grid(grid) {
            self.tiles_mut().move_to(grid);
            self.levels[0].start_over();
        }
        let coarse_grids = &mut grid.levels.get_or_insert_default().grids;
        coarse_grids.resize_with(self.levels.len() - 1, Grid::new);
        for (level, coarse) in self.levels[1..].iter_mut().zip(coarse_grids) {
            // Nothing else writes to a coarse grid, so if it is not as it was left, it is another's.
            if level.tiles.is_other_grid(coarse) {
                level.tiles.move_to(coarse);
                level.start_over();
            }
        }
        self.levels[0].tiles.absorb_edits(grid, &*self.workshop.source);
        for position in std::mem::take(&mut self.tiles_mut().touched) {
            self.workshop.edits.set(position, self.tiles().edit(position).cloned());
            self.levels[1..].iter_mut().for_each(|level| level.renew(CellBox::of_chunk(position), Staleness::Edited));
        }
        for positions in self.workshop.source.take_changes() {
            self.ask_again(positions);
        }
        if self.retried_at.elapsed() >= RETRY_INTERVAL {
            self.retried_at = Instant::now();
            self.levels.iter_mut().for_each(Level::retry_deferred);
        }
    }

    fn even_pace(&self, bytes: u64) -> Quota {
        let waiting = self.arrived.iter().flat_map(|made| &made.tile).map(|tile| tile.chunks.len());
        Quota::new(bytes, waiting.sum())
    }

    fn evict(&mut self, grid: &mut Grid, mut quota: Quota, evicted: &mut Vec<Tile>) {
        for level in &mut self.levels {
            while !quota.is_overdrawn()
                && let Some(tile) = level.evict_one(grid_of(grid, level))
            {
                quota.spend(&tile);
                evicted.push(tile);
            }
        }
    }

    fn admit(&mut self, grid: &mut Grid, mut quota: Quota, discarded: &mut Vec<Tile>) {
        let mut has_added = false;
        while let Some(made) = self.arrived.pop_front() {
            let Some(level) = self.levels.get(made.level as usize) else { continue };
            if level.wants(made.key) {
                made.tile.iter().for_each(|tile| quota.spend(tile));
                if (has_added && quota.is_overdrawn()) || self.excess(made.tile.as_ref()).is_some() {
                    self.arrived.push_front(made);
                    break;
                }
                has_added |= made.tile.is_some();
                made.failure.iter().for_each(|(cells, error)| self.warnings.note_failure(*cells, error));
            }
            let level = &mut self.levels[made.level as usize];
            discarded.extend(level.admit(grid_of(grid, level), made));
        }
        let waiting = self.arrived.front().and_then(|made| made.tile.as_ref());
        if let Some(limit) = self.excess(waiting).filter(|_| !self.is_evicting()) {
            self.shrink_for(limit);
        }
    }

    fn request(&mut self, discarded: Vec<Tile>) {
        let (mut jobs, coarsest) = (Vec::new(), self.levels.len() as u32 - 1);
        let has_coarse_chunks = self.workshop.source.has_coarse_chunks();
        for level in &mut self.levels {
            let number = level.lattice.level;
            level.request(&mut jobs, |ring| match has_coarse_chunks {
                // The whole view comes first, and then all levels grow alike, so that it sharpens evenly.
                true if number == coarsest && number > 0 => -1,
                true => ring,
                // A reduction reads all that it covers, so the finer levels would wait long for it.
                false => slow_urgency(number, ring),
            });
        }
        self.workers.request(jobs, discarded);
    }

    /// Tells the grid where to draw each level.
    pub(super) fn publish_regions(&mut self, grid: &mut Grid) {
        let Some(levels) = grid.levels.as_mut().filter(|_| self.levels.len() > 1) else {
            grid.levels = None;
            return;
        };
        levels.datum = self.levels[0].lattice.datum;
        levels.grids.resize_with(self.levels.len() - 1, Grid::new);
        levels.regions = self.levels.iter_mut().map(Level::region).collect();
        for (level, coarse) in self.levels[1..].iter_mut().zip(&levels.grids) {
            level.tiles.caught_up(coarse);
        }
        self.shown_distance = 0;
        for (level, region) in Levels::nested(levels.regions.clone()) {
            if self.shown_distance >= self.horizon {
                // Rays need not visit a level that lies wholly beyond the horizon.
                levels.regions[level as usize] = None;
                continue;
            }
            let (low, high) = region.span();
            self.shown_distance = (self.eye - low).min(high - self.eye).min_element() as u32;
        }
    }
}

/// The grid that holds a level's chunks.
fn grid_of<'a>(exact: &'a mut Grid, level: &Level) -> &'a mut Grid {
    match level.lattice.level as usize {
        0 => exact,
        level => &mut exact.levels.get_or_insert_default().grids[level - 1],
    }
}
