//! A scene whose parts may have different owners.

use slotmap::SecondaryMap;

use crate::blocks::Palette;
use crate::world::{Grid, GridId, Scene};

/// What an update reads. A host that keeps its grids and palette elsewhere lends them through this.
#[derive(Clone, Copy)]
pub(crate) struct SceneRef<'a> {
    /// Has the objects, and names the grids.
    pub layout: &'a Scene,
    pub palette: &'a Palette,
    /// The grids that stand in for those of `layout`.
    pub lent_grids: Option<&'a SecondaryMap<GridId, &'a Grid>>,
}

impl<'a> SceneRef<'a> {
    pub fn grid(self, id: GridId) -> Option<&'a Grid> {
        self.lent_grids.map_or_else(|| self.layout.grid(id), |grids| grids.get(id).copied())
    }

    pub fn grids(self) -> impl Iterator<Item = (GridId, &'a Grid)> {
        self.layout.grids().filter_map(move |(id, _)| Some((id, self.grid(id)?)))
    }
}

impl<'a> From<&'a Scene> for SceneRef<'a> {
    fn from(scene: &'a Scene) -> Self {
        Self { layout: scene, palette: scene.palette(), lent_grids: None }
    }
}
