//! The grids that have something to draw, each with its islands or its levels.

use rustc_hash::FxHashMap;
use slotmap::SecondaryMap;

use super::ball::Ball;
use super::grid_header::GridHeader;
use super::levels::{DrawnLevels, LevelRow};
use super::packed_grid::PackedGrid;
use super::packed_scene::PackedScene;
use super::pieces::{Part, PieceId};
use crate::world::{CellBox, GridId};

/// What an object's leaf in the tree holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct DrawnPiece {
    pub id: PieceId,
    pub header: GridHeader,
    /// Round all that is drawn, coarse levels included.
    pub cells: CellBox,
    pub ball: Option<Ball>,
    pub glows: bool,
}

impl DrawnPiece {
    fn new(id: PieceId, packed: &PackedGrid) -> Option<Self> {
        let header = GridHeader::new(packed)?;
        Some(Self { id, header, cells: header.cells(), ball: packed.ball, glows: !packed.glowing.is_empty() })
    }
}

#[derive(Default)]
pub(super) struct DrawnGrids {
    /// Each grid, or its largest island.
    pub first: SecondaryMap<GridId, DrawnPiece>,
    pub further_islands: FxHashMap<GridId, Vec<DrawnPiece>>,
    pub levels: FxHashMap<GridId, Vec<LevelRow>>,
}

impl DrawnGrids {
    pub fn new(packed: &PackedScene) -> Self {
        let mut drawn = Self::default();
        for (&id, piece) in &packed.grids {
            match (id.part, packed.regions.get(&id.grid)) {
                (Part::Level(0), None) => drawn.first.extend(DrawnPiece::new(id, piece).map(|it| (id.grid, it))),
                (Part::Level(0), Some(regions)) => {
                    if let Some(DrawnLevels { header, cells, rows }) = DrawnLevels::new(id.grid, regions, packed) {
                        let glows = !piece.glowing.is_empty();
                        drawn.first.insert(id.grid, DrawnPiece { id, header, cells, ball: None, glows });
                        drawn.levels.insert(id.grid, rows);
                    }
                }
                (Part::Level(_), _) => {}
                (Part::Island(_), _) => {
                    drawn.further_islands.entry(id.grid).or_default().extend(DrawnPiece::new(id, piece));
                }
            }
        }
        for (&grid, islands) in &mut drawn.further_islands {
            islands.sort_unstable_by_key(|island| (island.cells.volume(), island.cells.min().to_array()));
            drawn.first.extend(islands.pop().map(|largest| (grid, largest)));
        }
        drawn
    }

    /// Whether the two differ at most in the bounds and the levels of one grid.
    pub fn is_like(&self, other: &Self, but_for: Option<GridId>) -> bool {
        let is_alike = |(id, piece): (GridId, &DrawnPiece)| {
            other.first.get(id).is_some_and(|its| {
                (piece.id, piece.glows) == (its.id, its.glows)
                    && (but_for == Some(id) || (piece == its && self.levels.get(&id) == other.levels.get(&id)))
            })
        };
        (self.first.len(), self.levels.len()) == (other.first.len(), other.levels.len())
            && self.further_islands == other.further_islands
            && self.first.iter().all(is_alike)
    }
}
