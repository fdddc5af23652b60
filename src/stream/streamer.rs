//! Keeps the chunks round a camera loaded.

use std::collections::VecDeque;
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::{DVec3, IVec3};
use rustc_hash::FxHashSet;

use super::layout::{Layout, View};
use super::tiles::{Tile, Tiles};
use super::workers::Workers;
use super::{ChunkSource, Limit, Settings, Status};
use crate::world::{CellBox, Chunk, Grid};

/// Tiles on their way at once: enough to keep the workers busy between updates, and few enough to weigh little.
const MAX_UNDERWAY: usize = 256;

/// Loads the chunks round a camera into a grid, nearest first, and evicts those that fall behind.
///
/// Whatever else changes in that grid is an edit, which outlasts eviction and is what a [`snapshot`](Self::snapshot)
/// saves. Solid voxels written where nothing is loaded yet are laid over the source's, and show when those arrive.
///
/// Given another grid, it loads the view afresh into that one. A grid that another streamer has filled is emptied first.
pub struct Streamer {
    pub(super) source: Arc<dyn ChunkSource>,
    pub(super) tiles: Tiles,
    pub(super) eye: DVec3,
    settings: Settings,
    layout: Layout,
    workers: Workers,

    radius: i32,
    limited_by: Option<Limit>,
    /// Whether the radius has shrunk since the last warning.
    owes_warning: bool,
    has_warned_of_hidden_edits: bool,
    /// Unset if someone else takes them.
    pub(crate) logs_warnings: bool,
    /// What the lists below were made for.
    view: Option<View>,
    /// From the centre to each tile in view, nearest first. Those before `next` are loaded or underway.
    offsets: Vec<IVec3>,
    next: usize,
    /// Tiles that are requested and not loaded, those that have `arrived` among them.
    underway: FxHashSet<IVec3>,
    arrived: VecDeque<(IVec3, Tile)>,
    leaving: Vec<IVec3>,
    /// Whether the last update loaded and evicted nothing, because it moved the window.
    only_moved: bool,
}

impl Streamer {
    /// Starts the worker threads. They end when the streamer is dropped.
    pub fn new(source: impl ChunkSource, settings: Settings) -> Self {
        let source: Arc<dyn ChunkSource> = Arc::new(source);
        let layout = Layout::new(source.layers());
        let mut streamer = Self {
            workers: Workers::start(&source, settings.threads),
            source,
            tiles: Tiles::new(layout),
            eye: DVec3::ZERO,
            settings,
            layout,
            radius: 0,
            limited_by: None,
            owes_warning: false,
            has_warned_of_hidden_edits: false,
            logs_warnings: true,
            view: None,
            offsets: Vec::new(),
            next: 0,
            underway: FxHashSet::default(),
            arrived: VecDeque::new(),
            leaving: Vec::new(),
            only_moved: false,
        };
        streamer.set_settings(settings);
        streamer
    }

    /// What was asked for. [`status`](Self::status) tells what is in effect.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// Changes the view distance or the budgets, and forgets any shrinking.
    pub fn set_settings(&mut self, settings: Settings) {
        let asked = settings.view_distance.div_ceil(self.layout.width()).max(1) as i32;
        self.settings = settings;
        self.radius = asked.min(self.layout.max_radius());
        self.limited_by = (self.radius < asked).then_some(Limit::Window);
        self.owes_warning = self.limited_by.is_some();
        // The table comes before any chunk, so it must leave room for them.
        let (budget, limit) = settings.tightest();
        while self.radius > 1 && self.table_bytes() > budget / 2 {
            self.shrink_for(limit);
        }
    }

    /// Shortens the view distance by an eighth, for a host whose device has refused the grid.
    pub fn shrink(&mut self) {
        self.shrink_for(Limit::Device);
    }

    fn shrink_for(&mut self, limit: Limit) {
        self.owes_warning |= self.radius > 1;
        self.radius = (self.radius * 7 / 8).max(1);
        self.limited_by = Some(limit);
    }

    /// Whether the grid holds chunks that the next updates will take out.
    pub(crate) fn is_evicting(&self) -> bool {
        !self.leaving.is_empty() || self.view.is_some_and(|view| view.radius > self.radius)
    }

    /// The lowest and the highest Y of a cell that can be shown.
    pub fn heights(&self) -> RangeInclusive<i32> {
        self.layout.heights()
    }

    /// Does a frame's share of the work, for a camera at `eye` in the grid's coordinates. It waits for no worker.
    pub fn update(&mut self, grid: &mut Grid, eye: impl Into<DVec3>) -> Status {
        self.step(grid, eye.into(), self.settings.bytes_per_update)
    }

    /// Loads the whole view before it returns: for a still picture, a test, or a loading screen.
    pub fn load(&mut self, grid: &mut Grid, eye: impl Into<DVec3>) -> Status {
        let eye = eye.into();
        loop {
            let status = self.step(grid, eye, u64::MAX);
            if status.is_settled {
                return status;
            }
            if self.underway.len() > self.arrived.len() {
                self.workers.wait();
            }
        }
    }

    /// Whether a cell's chunk has arrived. Until then it reads as empty, so hold physics back.
    pub fn is_loaded(&self, cell: impl Into<IVec3>) -> bool {
        self.tiles.holds(Chunk::position_of(cell.into()))
    }

    /// Where streaming stood after the last update.
    pub fn status(&self) -> Status {
        let is_current = self.view.is_some_and(|view| view.radius == self.radius);
        let is_loaded = is_current && self.next == self.offsets.len() && self.underway.is_empty();
        let in_view = self.tiles.loaded_count() - self.leaving.len();
        Status {
            view_distance: self.radius as u32 * self.layout.width(),
            limited_by: self.limited_by,
            percent_loaded: if is_loaded { 100 } else { (100 * in_view / self.offsets.len().max(1)).min(99) as u8 },
            is_settled: is_loaded && self.leaving.is_empty() && self.excess(0).is_none(),
            bytes: self.table_bytes() + self.tiles.bytes(),
            edited_chunks: self.tiles.edit_count(),
            hidden_chunks: self.tiles.hidden_count(),
        }
    }

    /// What has not been said yet. A shorter view waits until it is nearly loaded, as it may shrink further until then.
    pub(crate) fn take_warnings(&mut self) -> Vec<String> {
        let Status { view_distance, percent_loaded, hidden_chunks, .. } = self.status();
        let mut warnings = Vec::new();
        if let Some(limit) =
            self.limited_by.filter(|_| self.owes_warning && percent_loaded >= 95 && !self.is_evicting())
        {
            let (asked, limit) = (self.settings.view_distance, self.settings.describe(limit));
            warnings.push(format!("the view distance is {view_distance} cells instead of {asked}, to fit {limit}"));
            self.owes_warning = false;
        }
        if hidden_chunks > 0 && !self.has_warned_of_hidden_edits {
            let (floor, ceiling) = self.heights().into_inner();
            warnings.push(format!(
                "the world's heights are {floor} to {ceiling}; the edits to {hidden_chunks} chunks beyond them are kept \
                 and saved, but not shown"
            ));
            self.has_warned_of_hidden_edits = true;
        }
        warnings
    }

    fn step(&mut self, grid: &mut Grid, eye: DVec3, allowance: u64) -> Status {
        if eye.is_finite() {
            self.eye = eye;
        }
        if self.tiles.is_other_grid(grid) {
            self.tiles.move_to(grid);
            self.view = None;
            self.leaving.clear();
        }
        self.tiles.absorb_edits(grid, &*self.source);
        let view =
            View { center: self.layout.follow(self.view.map(|view| view.center), self.eye), radius: self.radius };
        let moves = self.view != Some(view);
        // Moving the window is a frame's work in itself. A camera that moves it every frame still loads every other.
        self.only_moved = moves && self.view.is_some() && !self.only_moved;
        if moves {
            self.aim(view);
        }
        grid.set_window(Some(self.layout.window(view)));
        let mut evicted = Vec::new();
        if !self.only_moved {
            // Evicting faster than loading keeps memory flat at any speed.
            evicted = self.evict(grid, allowance.saturating_add(allowance / 8));
            self.admit(grid, view, allowance);
        }
        let requests = self.next_requests(view);
        self.workers.request(requests, evicted);
        self.tiles.caught_up(grid);

        if self.logs_warnings {
            self.take_warnings().iter().for_each(|warning| log::warn!("{warning}"));
        }
        self.status()
    }

    /// Only the rings as near the rim as the move is long can change, so the rest are not visited.
    fn aim(&mut self, view: View) {
        let layout = self.layout;
        let old = self.view.replace(view).unwrap_or(View { radius: 0, ..view });
        let moved = old.center.as_dvec3().distance(view.center.as_dvec3()).ceil() as i64;
        let inside = |offsets: &[IVec3], ring: i64| offsets.partition_point(|&offset| layout.ring(offset) < ring);

        let rim = &self.offsets[inside(&self.offsets, i64::from(view.radius) - moved)..];
        self.leaving.extend(rim.iter().map(|&offset| old.center + offset).filter(|&tile| self.tiles.is_loaded(tile)));
        self.leaving.retain(|&tile| !layout.sees(view, tile));

        let missing = self.underway.iter().map(|&tile| tile - old.center).chain(self.offsets.get(self.next).copied());
        let whole_rings = missing.map(|offset| layout.ring(offset)).fold(old.radius.into(), i64::min);
        if view.radius > old.radius {
            self.offsets = layout.offsets(view.radius);
        }
        self.offsets.truncate(inside(&self.offsets, view.radius.into()));
        self.next = inside(&self.offsets, whole_rings - moved);
        for tile in self.workers.cancel() {
            self.underway.remove(&tile);
        }
    }

    fn evict(&mut self, grid: &mut Grid, allowance: u64) -> Vec<Tile> {
        let (mut freed, mut evicted) = (0, Vec::new());
        while freed <= allowance
            && let Some(key) = self.leaving.pop()
        {
            evicted.extend(self.tiles.evict(grid, key).inspect(|tile| freed += tile.bytes));
        }
        evicted
    }

    fn admit(&mut self, grid: &mut Grid, view: View, allowance: u64) {
        self.workers.collect(&mut self.arrived);
        let mut added = 0;
        while let Some((key, tile)) = self.arrived.pop_front() {
            if self.layout.sees(view, key) {
                if self.excess(tile.bytes).is_some() || (added > 0 && added + tile.bytes > allowance) {
                    self.arrived.push_front((key, tile));
                    break;
                }
                added += tile.bytes;
                self.tiles.load(grid, key, tile);
            }
            self.underway.remove(&key);
        }
        let waiting = self.arrived.front().map_or(0, |(_, tile)| tile.bytes);
        if let Some(limit) = self.excess(waiting).filter(|_| self.leaving.is_empty()) {
            self.shrink_for(limit);
        }
    }

    fn next_requests(&mut self, view: View) -> Vec<(IVec3, CellBox)> {
        let mut requests = Vec::new();
        while self.underway.len() < MAX_UNDERWAY
            && let Some(&offset) = self.offsets.get(self.next)
        {
            self.next += 1;
            let tile = view.center + offset;
            if !self.tiles.is_loaded(tile)
                && let Some(positions) = self.layout.chunks_of(tile)
                && self.underway.insert(tile)
            {
                requests.push((tile, positions));
            }
        }
        requests
    }

    /// The limit that `more` bytes would break. The smallest view loads whatever it costs.
    fn excess(&self, more: u64) -> Option<Limit> {
        let (budget, limit) = self.settings.tightest();
        (self.radius > 1 && self.table_bytes() + self.tiles.bytes() + more > budget).then_some(limit)
    }

    /// The GPU keeps four bytes and a bit for each position of the window.
    fn table_bytes(&self) -> u64 {
        self.layout.window(View { center: IVec3::ZERO, radius: self.radius }).chunks().volume() * 33 / 8
    }
}

impl fmt::Debug for Streamer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Streamer").field(&self.status()).finish()
    }
}
