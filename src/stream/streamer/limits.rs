//! How far a streamer looks: as far as is asked for, or as fits its limits.

use super::Streamer;
use crate::stream::layout::Layout;
use crate::stream::level::Level;
use crate::stream::reach::radii;
use crate::stream::tiles::Tile;
use crate::stream::{Footprint, Limit, Settings};

/// To fit a limit, a view distance this short is kept and the horizon comes nearer instead.
const SHORT_VIEW: u32 = 128;

impl Streamer {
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

    pub(super) fn view_distance(&self) -> u32 {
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

    pub(super) fn shrink_for(&mut self, limit: Limit) {
        self.warnings.owes_limit |= self.can_shrink();
        if self.horizon > 0 && self.view_distance() <= SHORT_VIEW {
            self.horizon /= 4;
        } else {
            self.radius = (self.radius * 7 / 8).max(1);
        }
        self.limited_by = Some(limit);
        self.lay_levels_out();
    }

    /// The limit that is broken, or would be by one more tile. The smallest view loads whatever it costs.
    pub(super) fn excess(&self, more: Option<&Tile>) -> Option<Limit> {
        let loaded = self.levels.iter().map(|level| level.tiles.footprint);
        let mut footprint: Footprint = loaded.chain(more.map(|tile| tile.footprint)).sum();
        footprint.table = self.table_bytes();
        let in_memory = self.bytes() + more.map_or(0, |tile| tile.bytes);
        self.settings.broken_limit(in_memory, footprint.largest_buffer()).filter(|_| self.can_shrink())
    }

    fn table_bytes(&self) -> u64 {
        self.levels.iter().map(Level::table_bytes).sum()
    }

    pub(super) fn bytes(&self) -> u64 {
        self.table_bytes() + self.levels.iter().map(|level| level.tiles.bytes()).sum::<u64>()
    }
}
