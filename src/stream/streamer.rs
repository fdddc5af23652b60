//! Keeps the chunks round a camera loaded.

use std::collections::VecDeque;
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::{DVec3, IVec3};

use super::job::{Made, Workshop};
use super::layout::Layout;
use super::level::{Level, Staleness};
use super::reach::radii;
use super::reduce::Kinds;
use super::tiles::{Tile, Tiles};
use super::warnings::Warnings;
use super::workers::Workers;
use super::{ChunkSource, Footprint, Limit, Settings, Status};
use crate::blocks::{Palette, PaletteRevision};
use crate::world::{CellBox, Chunk, Grid, Lattice, Levels};

/// How long a tile waits after "not yet" before it is asked for again.
const RETRY_INTERVAL: Duration = Duration::from_millis(50);
/// How long [`Streamer::load`] goes on while the source says nothing but "not yet".
const PATIENCE: Duration = Duration::from_secs(10);
/// To fit a limit, a view distance this short is kept and the horizon comes nearer instead.
const SHORT_VIEW: u32 = 128;

/// Loads the chunks round a camera into a grid, nearest first, and evicts those that fall behind.
///
/// Whatever else changes in that grid is an edit, which outlasts eviction and is what a [`snapshot`](Self::snapshot)
/// saves. Solid voxels written where nothing is loaded yet are laid over the source's, and show when those arrive.
///
/// With a [horizon](Settings::horizon) the grid also gets coarse levels, which are drawn beyond the view distance.
///
/// Given another grid, it loads the view afresh into that one. A grid that another streamer has filled is emptied first.
pub struct Streamer {
    pub(super) workshop: Arc<Workshop>,
    pub(super) eye: DVec3,
    settings: Settings,
    workers: Workers,
    /// From the exact one up.
    levels: Vec<Level>,
    /// Finished jobs that wait for an update with room for them.
    arrived: VecDeque<Made>,

    /// The view distance in tiles and the horizon in cells that are in effect. There is no horizon at zero.
    radius: i32,
    horizon: u32,
    limited_by: Option<Limit>,
    shown_distance: u32,
    warnings: Warnings,
    /// Unset if someone else takes them.
    pub(crate) logs_warnings: bool,
    palette: Option<PaletteRevision>,
    retried_at: Instant,
    /// Whether the last update loaded and evicted nothing, because it moved a window.
    only_moved: bool,
}

impl Streamer {
    /// Starts the worker threads. They end when the streamer is dropped.
    pub fn new(source: impl ChunkSource, settings: Settings) -> Self {
        // To the nearest chunk, so that a coarse chunk covers whole exact ones.
        let lattice = Lattice { level: 0, datum: source.sea_level().saturating_add(Chunk::SIDE / 2) & -Chunk::SIDE };
        let exact = Level::new(lattice, Layout::new(source.layers(), lattice));
        let workshop = Arc::new(Workshop::new(Arc::new(source)));
        let mut streamer = Self {
            workers: Workers::start(workshop.clone(), settings.threads),
            workshop,
            eye: DVec3::ZERO,
            settings,
            levels: vec![exact],
            arrived: VecDeque::new(),
            radius: 0,
            horizon: 0,
            limited_by: None,
            shown_distance: 0,
            warnings: Warnings::default(),
            logs_warnings: true,
            palette: None,
            retried_at: Instant::now(),
            only_moved: false,
        };
        streamer.set_settings(settings);
        streamer
    }

    pub(super) fn tiles(&self) -> &Tiles {
        &self.levels[0].tiles
    }

    pub(super) fn tiles_mut(&mut self) -> &mut Tiles {
        &mut self.levels[0].tiles
    }

    /// What was asked for. [`status`](Self::status) tells what is in effect.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// Changes the view distance, the horizon or the budgets, and forgets any shrinking.
    pub fn set_settings(&mut self, settings: Settings) {
        let layout = self.levels[0].layout;
        let asked = settings.view_distance.div_ceil(layout.width()).max(1) as i32;
        self.settings = settings;
        self.radius = asked.min(layout.max_radius());
        self.horizon = settings.horizon.min(Settings::MAX_HORIZON);
        self.limited_by = (self.radius < asked || self.horizon < settings.horizon).then_some(Limit::Window);
        self.warnings.owes_limit = self.limited_by.is_some();
        self.lay_levels_out();
        // The tables come before any chunk, so they must leave room for them.
        while self.can_shrink()
            && let Some(limit) = settings.broken_limit(2 * self.table_bytes(), self.table_bytes())
        {
            self.shrink_for(limit);
        }
    }

    fn view_distance(&self) -> u32 {
        self.radius as u32 * self.levels[0].layout.width()
    }

    fn lay_levels_out(&mut self) {
        let (source, exact) = (&self.workshop.source, self.levels[0].lattice);
        if self.horizon <= self.view_distance() {
            self.horizon = 0;
        }
        let radii = match self.horizon {
            0 => vec![self.radius],
            horizon => radii(self.view_distance(), horizon, source.layers(), exact.datum, source.has_coarse_chunks()),
        };
        for level in self.levels.drain(radii.len().min(self.levels.len())..) {
            self.workers.cancel(level.lattice.level, |_| false);
        }
        let lattices = (self.levels.len()..radii.len()).map(|level| exact.at_level(level as u32));
        self.levels.extend(lattices.map(|lattice| Level::new(lattice, Layout::new(source.layers(), lattice))));
        for (level, radius) in self.levels.iter_mut().zip(radii) {
            level.radius = radius;
            if std::mem::replace(&mut level.layout.is_boxy, self.horizon > 0) != level.layout.is_boxy {
                level.start_over();
            }
        }
    }

    /// Shortens the view distance by an eighth, for a host whose device has refused the grid.
    pub fn shrink(&mut self) {
        self.shrink_for(Limit::Device);
    }

    fn can_shrink(&self) -> bool {
        self.radius > 1 || self.horizon > 0
    }

    fn shrink_for(&mut self, limit: Limit) {
        self.warnings.owes_limit |= self.can_shrink();
        if self.horizon > 0 && self.view_distance() <= SHORT_VIEW {
            self.horizon /= 4;
        } else {
            self.radius = (self.radius * 7 / 8).max(1);
        }
        self.limited_by = Some(limit);
        self.lay_levels_out();
    }

    /// Whether the grid holds chunks that the next updates will take out.
    pub(crate) fn is_evicting(&self) -> bool {
        self.levels.iter().any(Level::is_evicting)
    }

    /// The lowest and the highest Y of a cell that can be shown.
    pub fn heights(&self) -> RangeInclusive<i32> {
        self.levels[0].layout.heights()
    }

    /// Does a frame's share of the work, for a camera at `eye` in the grid's coordinates. It waits for no worker.
    pub fn update(&mut self, grid: &mut Grid, eye: impl Into<DVec3>) -> Status {
        self.step(grid, eye.into(), self.settings.bytes_per_update)
    }

    /// Lets the source [add blocks](ChunkSource::add_blocks) to the scene's palette, and tells coarse levels which
    /// blocks are water or air. Call it before each [`update`](Self::update).
    pub fn follow_palette(&mut self, palette: &mut Palette) {
        self.workshop.source.add_blocks(palette);
        if self.palette.replace(palette.revision()) != self.palette {
            self.workshop.set_kinds(Kinds::of(palette));
            self.levels.iter_mut().for_each(Level::retry_deferred);
        }
    }

    /// Loads the whole view before it returns: for a still picture, a test, or a loading screen.
    ///
    /// It gives up, with a warning, once the source has said nothing but "not yet" for ten seconds.
    pub fn load(&mut self, grid: &mut Grid, eye: impl Into<DVec3>) -> Status {
        let eye = eye.into();
        self.load_by(|streamer| streamer.load_some(grid, eye))
    }

    /// Takes in all that has arrived.
    pub(crate) fn load_some(&mut self, grid: &mut Grid, eye: DVec3) -> Status {
        self.step(grid, eye, u64::MAX)
    }

    /// Calls `load_some` until the view is loaded.
    pub(crate) fn load_by(&mut self, mut load_some: impl FnMut(&mut Self) -> Status) -> Status {
        let (mut loaded, mut grew_at) = (0, Instant::now());
        loop {
            let status = load_some(self);
            if std::mem::replace(&mut loaded, status.bytes) != loaded || !self.levels.iter().all(Level::is_idle) {
                grew_at = Instant::now();
            }
            if grew_at.elapsed() > PATIENCE && !self.levels.iter().all(Level::is_loaded) {
                self.warnings.note_giving_up(PATIENCE, status.percent_loaded);
                self.log_warnings();
                return status;
            }
            if status.is_settled {
                return status;
            }
            if self.arrived.is_empty() && !self.only_moved && !self.is_evicting() {
                self.workers.wait(RETRY_INTERVAL);
            }
        }
    }

    /// Asks the source again for a box of chunk positions, at every level. What is loaded shows until they arrive.
    ///
    /// Chunks that have been edited keep their edits. Those that the source failed to give are tried again.
    pub fn ask_again(&mut self, positions: CellBox) {
        self.workshop.edits.forget_source(positions);
        for level in &mut self.levels {
            level.renew(positions.chunks_to_cells(), Staleness::SourceChanged);
        }
    }

    /// Whether a cell's chunk has arrived. Until then it reads as empty, so hold physics back.
    pub fn is_loaded(&self, cell: impl Into<IVec3>) -> bool {
        self.tiles().holds(Chunk::position_of(cell.into()))
    }

    /// Where streaming stood after the last update.
    pub fn status(&self) -> Status {
        let progress = self.levels.iter().map(Level::progress);
        let (loaded, wanted) = progress.fold((0, 0), |sum, level| (sum.0 + level.0, sum.1 + level.1));
        let is_loaded = self.levels.iter().all(Level::is_loaded);
        let percent_loaded = if is_loaded { 100 } else { (100 * loaded / wanted.max(1)).min(99) as u8 };
        // A disc fills from its middle.
        let disc = f64::from(self.view_distance()) * (f64::from(percent_loaded.max(1)) / 100.0).sqrt();
        Status {
            view_distance: self.view_distance(),
            horizon: self.horizon.max(self.view_distance()),
            shown_distance: if self.horizon > 0 { self.shown_distance.clamp(1, self.horizon) } else { disc as u32 },
            limited_by: self.limited_by,
            percent_loaded,
            is_settled: self.levels.iter().all(Level::is_settled) && self.excess(None).is_none(),
            bytes: self.bytes(),
            edited_chunks: self.tiles().edit_count(),
            hidden_chunks: self.tiles().hidden_count(),
            failed_tiles: self.levels.iter().map(Level::failed_count).sum(),
        }
    }

    /// What has not been said yet.
    pub(crate) fn take_warnings(&mut self) -> Vec<String> {
        let (status, is_evicting, heights) = (self.status(), self.is_evicting(), self.heights());
        self.warnings.take(status, is_evicting, &self.settings, heights)
    }

    fn log_warnings(&mut self) {
        if self.logs_warnings {
            self.take_warnings().iter().for_each(|warning| log::warn!("{warning}"));
        }
    }

    fn step(&mut self, grid: &mut Grid, eye: DVec3, allowance: u64) -> Status {
        if eye.is_finite() {
            self.eye = eye;
        }
        self.follow_changes(grid);
        self.workshop.prepacker.set(grid.prepacker.get());
        let mut moves = false;
        for level in &mut self.levels {
            moves |= level.follow(grid_of(grid, level), self.eye, &self.workers);
        }
        // Moving a window is a frame's work in itself. A camera that moves one every frame still loads every other.
        self.only_moved = moves && !self.only_moved;
        let mut discarded = Vec::new();
        if !self.only_moved {
            // Evicting faster than loading keeps memory flat at any speed.
            self.evict(grid, allowance.saturating_add(allowance / 8), &mut discarded);
            self.admit(grid, allowance, &mut discarded);
        }
        self.request(discarded);
        self.publish_regions(grid);
        self.tiles_mut().caught_up(grid);
        self.log_warnings();
        self.status()
    }

    /// Takes in what has happened to the grid and to the source since the last update.
    fn follow_changes(&mut self, grid: &mut Grid) {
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

    fn evict(&mut self, grid: &mut Grid, allowance: u64, evicted: &mut Vec<Tile>) {
        let mut freed = 0;
        for level in &mut self.levels {
            while freed <= allowance
                && let Some(tile) = level.evict_one(grid_of(grid, level))
            {
                freed += tile.bytes;
                evicted.push(tile);
            }
        }
    }

    fn admit(&mut self, grid: &mut Grid, allowance: u64, discarded: &mut Vec<Tile>) {
        self.workers.collect(&mut self.arrived);
        let mut added = 0;
        while let Some(made) = self.arrived.pop_front() {
            let Some(level) = self.levels.get(made.level as usize) else { continue };
            if level.wants(made.key) {
                let bytes = made.tile.as_ref().map_or(0, |tile| tile.bytes);
                if self.excess(made.tile.as_ref()).is_some() || (added > 0 && added + bytes > allowance) {
                    self.arrived.push_front(made);
                    break;
                }
                added += bytes;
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
                false => i64::from(number) << 32 | ring,
            });
        }
        self.workers.request(jobs, discarded);
    }

    /// Tells the grid where to draw each level.
    fn publish_regions(&mut self, grid: &mut Grid) {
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

    /// The limit that is broken, or would be by one more tile. The smallest view loads whatever it costs.
    fn excess(&self, more: Option<&Tile>) -> Option<Limit> {
        let loaded = self.levels.iter().map(|level| level.tiles.footprint);
        let mut footprint: Footprint = loaded.chain(more.map(|tile| tile.footprint)).sum();
        footprint.table = self.table_bytes();
        let in_memory = self.bytes() + more.map_or(0, |tile| tile.bytes);
        self.settings.broken_limit(in_memory, footprint.largest_buffer()).filter(|_| self.can_shrink())
    }

    fn table_bytes(&self) -> u64 {
        self.levels.iter().map(Level::table_bytes).sum()
    }

    fn bytes(&self) -> u64 {
        self.table_bytes() + self.levels.iter().map(|level| level.tiles.bytes()).sum::<u64>()
    }
}

/// The grid that holds a level's chunks.
fn grid_of<'a>(exact: &'a mut Grid, level: &Level) -> &'a mut Grid {
    match level.lattice.level as usize {
        0 => exact,
        level => &mut exact.levels.get_or_insert_default().grids[level - 1],
    }
}

impl fmt::Debug for Streamer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Streamer").field(&self.status()).finish()
    }
}
