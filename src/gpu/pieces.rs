//! What gets a table of its own on the device: a grid, one of its islands, or one of its coarse levels.

use rustc_hash::FxHashMap;

use super::SceneRef;
use super::islands::Islands;
use crate::world::{Grid, GridId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Part {
    /// Level zero is the grid itself.
    Level(u32),
    Island(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct PieceId {
    pub grid: GridId,
    pub part: Part,
}

impl PieceId {
    pub fn whole(grid: GridId) -> Self {
        Self { grid, part: Part::Level(0) }
    }

    pub fn is_coarse(self) -> bool {
        matches!(self.part, Part::Level(1..))
    }
}

/// The pieces of a scene.
#[derive(Clone, Copy)]
pub(super) struct Pieces<'a> {
    pub scene: SceneRef<'a>,
    /// Of the grids that are split.
    pub islands: &'a FxHashMap<GridId, Islands>,
}

impl<'a> Pieces<'a> {
    pub fn get(self, id: PieceId) -> Option<&'a Grid> {
        let (grid, islands) = (self.scene.grid(id.grid)?, self.islands.get(&id.grid));
        match id.part {
            Part::Level(0) => islands.is_none().then_some(grid),
            Part::Level(level) => grid.levels.as_ref()?.grids.get(level as usize - 1),
            Part::Island(number) => islands?.grids.get(&number),
        }
    }

    pub fn iter(self) -> impl Iterator<Item = (PieceId, &'a Grid)> {
        self.scene.grids().flat_map(move |(id, grid)| {
            let islands = self.islands.get(&id);
            let coarse = grid.levels.iter().flat_map(|levels| &levels.grids);
            let levels =
                (0..).map(Part::Level).zip(std::iter::once(grid).chain(coarse)).filter(move |_| islands.is_none());
            let islands = islands.into_iter().flat_map(|islands| &islands.grids);
            let parts = levels.chain(islands.map(|(&number, island)| (Part::Island(number), island)));
            parts.map(move |(part, piece)| (PieceId { grid: id, part }, piece))
        })
    }
}
