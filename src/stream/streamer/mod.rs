//! Keeps the chunks round a camera loaded.

mod limits;
mod quota;
mod update;

use std::collections::VecDeque;
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use glam::{DVec3, IVec3};
use web_time::Instant;

use super::job::{Made, Workshop};
use super::layout::Layout;
use super::level::{Level, Staleness};
use super::reduce::Kinds;
use super::tiles::Tiles;
use super::warnings::Warnings;
use super::workers::Workers;
use super::{ChunkSource, Limit, Settings, Status};
use crate::blocks::{Palette, PaletteRevision};
use crate::world::{CellBox, Chunk, Grid, Lattice};

/// How long a tile waits after "not yet" before it is asked for again.
const RETRY_INTERVAL: Duration = Duration::from_millis(50);
/// How long [`Streamer::load`] goes on while the source says nothing but "not yet".
const PATIENCE: Duration = Duration::from_secs(10);

/// Loads the chunks round a camera into a grid, nearest first, and evicts those that fall behind.
///
/// Whatever else changes in that grid is an edit, which outlasts eviction and is what a [`snapshot`](Self::snapshot)
/// saves. Edits work where nothing is loaded too: they are laid over the source's chunks, and show when those arrive.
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
        self.update_around(grid, &[eye.into()])
    }

    /// Like [`update`](Self::update), with the view distance kept loaded round each of several viewers, as on a server.
    ///
    /// Queries and edits reach all of it. Only the first viewer's surroundings are drawn, and only they have a horizon.
    /// With no viewer, what is loaded stays.
    pub fn update_around(&mut self, grid: &mut Grid, eyes: &[DVec3]) -> Status {
        self.step(grid, eyes, self.settings.bytes_per_update)
    }

    /// Like [`load`](Self::load), for the viewers of [`update_around`](Self::update_around).
    pub fn load_around(&mut self, grid: &mut Grid, eyes: &[DVec3]) -> Status {
        if eyes.is_empty() {
            return self.update_around(grid, eyes);
        }
        self.load_by(|streamer| streamer.step(grid, eyes, u64::MAX))
    }

    /// Tells a grid that it is streamed, as the first update does. Until then it takes itself to be empty, so erasing
    /// or painting in it does nothing.
    pub fn attach(&mut self, grid: &mut Grid) {
        self.follow_changes(grid);
        self.publish_regions(grid);
        self.tiles_mut().caught_up(grid);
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
        self.load_around(grid, &[eye.into()])
    }

    /// Makes chunks on this thread for about `time`, for a later update to take in. Tells whether more are wanted.
    ///
    /// In a browser there are no workers, and an update that finds no chunks ready makes them for about 8 ms. Idle time
    /// spent here loads the view sooner.
    pub fn make_chunks(&self, time: Duration) -> bool {
        self.workers.help(time)
    }

    /// Takes in all that has arrived.
    pub(crate) fn load_some(&mut self, grid: &mut Grid, eye: DVec3) -> Status {
        self.step(grid, &[eye], u64::MAX)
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
            if self.arrived.is_empty() && !self.is_evicting() {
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
        let mut warnings = self.warnings.take(status, is_evicting, &self.settings, heights);
        if self.levels[0].is_loaded() {
            warnings.extend(self.workshop.source.take_warnings());
        }
        warnings
    }

    fn log_warnings(&mut self) {
        if self.logs_warnings {
            self.take_warnings().iter().for_each(|warning| log::warn!("{warning}"));
        }
    }
}

impl fmt::Debug for Streamer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Streamer").field(&self.status()).finish()
    }
}
