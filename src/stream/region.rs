//! The box of tiles that a level is drawn in. It takes in a slab only once all of that is loaded, so it has no hole.

use glam::IVec3;

use crate::world::CellBox;

#[derive(Default)]
pub(super) struct Region {
    tiles: Option<CellBox>,
    /// Set once it has grown as far as what is loaded allows.
    is_grown: bool,
}

impl Region {
    pub fn keep_within(&mut self, view: CellBox) {
        self.tiles = self.tiles.and_then(|tiles| tiles.intersection(view));
        self.is_grown = false;
    }

    pub fn note_arrival(&mut self) {
        self.is_grown = false;
    }

    /// Pushes the sides out within `view`, the nearest to its middle first.
    pub fn grow(&mut self, view: CellBox, is_ready: impl Fn(IVec3) -> bool) -> Option<CellBox> {
        if std::mem::replace(&mut self.is_grown, true) {
            return self.tiles;
        }
        // A camera that has left the box behind gets a new one, as soon as there is something under it.
        let middle: IVec3 = (view.min() + view.max() + 1) >> 1;
        if !self.tiles.is_some_and(|tiles| tiles.contains(middle)) && is_ready(middle) {
            self.tiles = Some(CellBox::at(middle));
        }
        let mut tiles = self.tiles?;
        let mut open_sides = vec![IVec3::X, IVec3::NEG_X, IVec3::Y, IVec3::NEG_Y, IVec3::Z, IVec3::NEG_Z];
        let reach =
            |tiles: CellBox, side: IVec3| (tiles.min() - middle).dot(side).max((tiles.max() - middle).dot(side));
        while let Some(nearest) = (0..open_sides.len()).min_by_key(|&index| reach(tiles, open_sides[index])) {
            let slab = tiles.translated(open_sides[nearest]).and_then(|moved| moved.without(tiles).pop());
            match slab.filter(|&slab| view.encloses(slab) && slab.cells().all(&is_ready)) {
                Some(slab) => tiles = tiles.union(slab),
                None => _ = open_sides.swap_remove(nearest),
            }
        }
        self.tiles = Some(tiles);
        self.tiles
    }
}
