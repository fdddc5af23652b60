//! Which tiles of one level are wanted, on their way, loaded and leaving.

use glam::{DVec3, IVec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::job::{Job, Made};
use super::layout::{Layout, View};
use super::other_views::OtherViews;
use super::region::Region;
use super::tiles::{Tile, Tiles};
use super::workers::Workers;
use crate::world::{CellBox, Grid, Lattice};

/// Tiles on their way at once: enough to keep the workers busy between updates, and few enough to weigh little.
const MAX_UNDERWAY: usize = 256;

/// Why a tile is to be made again.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Staleness {
    Edited,
    SourceChanged,
}

pub(super) struct Level {
    pub lattice: Lattice,
    pub layout: Layout,
    pub tiles: Tiles,
    pub radius: i32,
    /// What the lists below were made for.
    view: Option<View>,
    /// From the centre to each tile in view, nearest first. Those before `next` have been asked for.
    offsets: Vec<IVec3>,
    next: usize,
    others: OtherViews,
    /// Tiles that are requested and not taken in, each with why if it is loaded already.
    underway: FxHashMap<IVec3, Option<Staleness>>,
    /// Those of which the source has said "not yet".
    deferred: FxHashSet<IVec3>,
    failed: FxHashSet<IVec3>,
    stale: FxHashMap<IVec3, Staleness>,
    leaving: Vec<IVec3>,
    region: Region,
}

impl Level {
    pub fn new(lattice: Lattice, layout: Layout) -> Self {
        Self {
            lattice,
            layout,
            tiles: Tiles::new(layout),
            radius: 0,
            view: None,
            offsets: Vec::new(),
            next: 0,
            others: OtherViews::default(),
            underway: FxHashMap::default(),
            deferred: FxHashSet::default(),
            failed: FxHashSet::default(),
            stale: FxHashMap::default(),
            leaving: Vec::new(),
            region: Region::default(),
        }
    }

    /// Has the next move work the whole view out afresh, from what is loaded then.
    pub fn start_over(&mut self) {
        self.view = None;
        self.offsets.clear();
        self.others = OtherViews::default();
        self.leaving = self.tiles.keys().collect();
        self.region = Region::default();
    }

    /// Moves the view for a camera at `eye`, in exact cells. Tells whether it was somewhere else before.
    pub fn follow(&mut self, grid: &mut Grid, eye: DVec3, workers: &Workers) -> bool {
        let center = self.layout.follow(self.view.map(|view| view.center), self.lattice.point_of(eye));
        let (before, view) = (self.view, View { center, radius: self.radius });
        if before != Some(view) {
            self.aim(view, workers);
        }
        grid.set_window(Some(self.layout.window(view)));
        before.is_some_and(|before| before != view)
    }

    /// Keeps the tiles round further viewers loaded too. Call it after [`follow`](Self::follow).
    pub fn follow_others(&mut self, eyes: &[DVec3]) {
        let Some(left) = self.others.follow(&self.layout, eyes, self.radius) else { return };
        let tiles = left.into_iter().flat_map(|view| self.layout.tiles_in(view).cells());
        self.leaving.extend(tiles.filter(|&tile| self.tiles.is_loaded(tile)));
        self.forget_unseen();
    }

    fn sees(&self, tile: IVec3) -> bool {
        self.view.is_some_and(|view| self.layout.sees(view, tile)) || self.others.see(&self.layout, tile)
    }

    fn forget_unseen(&mut self) {
        let sees = |tile| self.view.is_some_and(|it| self.layout.sees(it, tile)) || self.others.see(&self.layout, tile);
        self.leaving.retain(|&tile| !sees(tile));
        self.deferred.retain(|&tile| sees(tile));
        self.failed.retain(|&tile| sees(tile));
    }

    /// Only the rings as near the rim as the move is long can change, so the rest are not visited.
    fn aim(&mut self, view: View, workers: &Workers) {
        let layout = self.layout;
        let old = self.view.replace(view).unwrap_or(View { radius: 0, ..view });
        let moved = old.center.as_dvec3().distance(view.center.as_dvec3()).ceil() as i64;
        let inside = |offsets: &[IVec3], ring: i64| offsets.partition_point(|&offset| layout.ring(offset) < ring);

        let rim = &self.offsets[inside(&self.offsets, i64::from(view.radius) - moved)..];
        self.leaving.extend(rim.iter().map(|&offset| old.center + offset).filter(|&tile| self.tiles.is_loaded(tile)));
        self.forget_unseen();

        let missing = self.underway.keys().map(|&tile| tile - old.center).chain(self.offsets.get(self.next).copied());
        let whole_rings = missing.map(|offset| layout.ring(offset)).fold(old.radius.into(), i64::min);
        if view.radius > old.radius {
            self.offsets = layout.offsets(view.radius);
        }
        self.offsets.truncate(inside(&self.offsets, view.radius.into()));
        self.next = inside(&self.offsets, whole_rings - moved);
        for tile in workers.cancel(self.lattice.level, |tile| layout.sees(view, tile)) {
            if let Some(staleness) = self.underway.remove(&tile).flatten() {
                self.mark_stale(tile, staleness);
            }
            self.others.note_cancelled(&layout, tile);
        }
        self.region.keep_within(layout.tiles_in(view));
    }

    pub fn evict_one(&mut self, grid: &mut Grid) -> Option<Tile> {
        std::iter::from_fn(|| self.leaving.pop()).find_map(|key| self.tiles.evict(grid, key))
    }

    /// Whether a finished tile would go into the grid.
    pub fn wants(&self, key: IVec3) -> bool {
        self.sees(key) && self.underway.contains_key(&key)
    }

    /// Takes in a finished job. The tile that it replaces, or its own if that is not wanted, is returned.
    pub fn admit(&mut self, grid: &mut Grid, Made { key, tile, failure, handover, .. }: Made) -> Option<Tile> {
        let is_wanted = self.wants(key);
        let staleness = self.underway.remove(&key).flatten();
        match tile {
            _ if !is_wanted => {
                // An old one that is leaving could come back into view.
                self.stale.extend(staleness.map(|staleness| (key, staleness)));
                return tile;
            }
            None => _ = self.deferred.insert(key),
            // Exact chunks that could not be read must not pass for air, or an edit would replace them for good.
            Some(_) if failure.is_some() && self.lattice.level == 0 => _ = self.failed.insert(key),
            Some(tile) => {
                let replaced = self.tiles.evict(grid, key);
                self.tiles.load(grid, key, tile);
                handover.into_iter().for_each(|hand_over| hand_over());
                self.failed.extend(failure.map(|_| key));
                self.region.note_arrival();
                return replaced;
            }
        }
        self.region.note_arrival();
        None
    }

    /// Has the tiles that hold some exact cells made again. What is loaded shows until then.
    pub fn renew(&mut self, cells: CellBox, staleness: Staleness) {
        let tiles = self.layout.tiles_of(self.lattice.cells_of(cells).cells_to_chunks());
        let views = self.view.into_iter().chain(self.others.views());
        let in_view = views.filter_map(|view| self.layout.tiles_in(view).intersection(tiles?));
        let leaving = self.leaving.iter().copied().filter(|&key| tiles.is_some_and(|tiles| tiles.contains(key)));
        for key in in_view.flat_map(CellBox::cells).chain(leaving).collect::<Vec<_>>() {
            let is_put_off =
                staleness == Staleness::SourceChanged && (self.failed.remove(&key) | self.deferred.remove(&key));
            if is_put_off || self.tiles.is_loaded(key) || self.underway.contains_key(&key) {
                self.mark_stale(key, staleness);
            }
        }
    }

    fn mark_stale(&mut self, key: IVec3, staleness: Staleness) {
        let known = self.stale.entry(key).or_insert(staleness);
        *known = staleness.max(*known);
    }

    pub fn retry_deferred(&mut self) {
        self.stale.extend(self.deferred.drain().map(|key| (key, Staleness::SourceChanged)));
    }

    /// `urgency` is that of a tile in the given ring.
    pub fn request(&mut self, jobs: &mut Vec<Job>, urgency: impl Fn(i64) -> i64) {
        let Some(view) = self.view else { return };
        let (lattice, layout) = (self.lattice, self.layout);
        let views: Vec<_> = std::iter::once(view).chain(self.others.views()).collect();
        let sees = |key| views.iter().any(|&view| layout.sees(view, key));
        let mut ask = |key: IVec3, unedited| {
            let urgency = urgency(views.iter().map(|view| layout.ring(key - view.center)).fold(i64::MAX, i64::min));
            layout
                .chunks_of(key)
                .map(|positions| jobs.push(Job::new(lattice, key, positions, urgency, unedited)))
                .is_some()
        };
        while self.underway.len() < MAX_UNDERWAY {
            let key = match self.others.take_nearer_than(self.next, &self.offsets) {
                Some(key) if sees(key) => key,
                Some(_) => continue,
                None => {
                    let Some(&offset) = self.offsets.get(self.next) else { break };
                    self.next += 1;
                    view.center + offset
                }
            };
            let is_known = self.tiles.is_loaded(key) || self.underway.contains_key(&key);
            if !(is_known || self.deferred.contains(&key) || self.failed.contains(&key)) && ask(key, None) {
                self.underway.insert(key, None);
            }
        }
        let room = (2 * MAX_UNDERWAY).saturating_sub(self.underway.len());
        self.stale.retain(|&key, _| sees(key) || self.tiles.is_loaded(key));
        let is_due = |key: &IVec3, _: &mut _| sees(*key) && !self.underway.contains_key(key);
        for (key, staleness) in self.stale.extract_if(is_due).take(room).collect::<Vec<_>>() {
            let tile = self.tiles.get(key).filter(|_| staleness == Staleness::Edited);
            if ask(key, tile.map(|tile| tile.unedited.clone())) {
                self.underway.insert(key, Some(staleness));
            }
        }
    }

    /// The exact cells of a box of tiles that are all loaded, for a view with levels.
    pub fn region(&mut self) -> Option<CellBox> {
        let view = self.view?;
        // One tile that cannot be read must not hide the rest of its level.
        let is_ready =
            |key| self.tiles.is_loaded(key) || self.failed.contains(&key) || self.layout.chunks_of(key).is_none();
        let tiles = self.region.grow(self.layout.tiles_in(view), is_ready)?;
        Some(self.lattice.to_exact(self.layout.cells_of(tiles)))
    }

    /// Whether the grid holds chunks that the next updates will take out.
    pub fn is_evicting(&self) -> bool {
        !self.leaving.is_empty() || self.view.is_some_and(|view| view.radius > self.radius)
    }

    /// Whether all that the source can give now is in the grid.
    pub fn is_idle(&self) -> bool {
        let is_current = self.view.is_some_and(|view| view.radius == self.radius);
        let has_asked = self.next == self.offsets.len() && self.others.have_asked(&self.offsets);
        is_current && has_asked && self.underway.values().all(Option::is_some)
    }

    pub fn is_loaded(&self) -> bool {
        self.is_idle()
            && self.deferred.is_empty()
            && self.stale.keys().chain(self.underway.keys()).all(|&key| self.tiles.is_loaded(key))
    }

    pub fn is_settled(&self) -> bool {
        self.is_loaded() && self.underway.is_empty() && self.stale.is_empty() && self.leaving.is_empty()
    }

    /// How many tiles in view are loaded, and how many there are.
    pub fn progress(&self) -> (usize, usize) {
        let loaded = self.tiles.loaded_count().saturating_sub(self.leaving.len());
        match self.others.unasked(&self.offsets) {
            None => (loaded, self.offsets.len()),
            // Views may overlap, so what is left is counted instead.
            Some(unasked) => (loaded, loaded + unasked + self.offsets.len() - self.next + self.underway.len()),
        }
    }

    pub fn failed_count(&self) -> usize {
        self.failed.len()
    }

    /// The GPU keeps four bytes and a bit for each position of the window.
    pub fn table_bytes(&self) -> u64 {
        self.layout.window(View { center: IVec3::ZERO, radius: self.radius }).chunks().volume() * 33 / 8
    }
}
