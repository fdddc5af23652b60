//! Cuts the world into tiles, the boxes of chunks that load and leave together, and says which are in view.

use std::ops::RangeInclusive;

use glam::{DVec3, IVec3, Vec3Swizzles, ivec3};

use super::Settings;
use crate::world::{CellBox, Chunk, ChunkWindow, Coverage, Grid, Lattice};

/// A world of at most this many layers of chunks is loaded from floor to ceiling.
const MAX_FLAT_LAYERS: i32 = 64;

/// The camera must be this many tiles from the centre to move it, so that pacing over a border loads nothing.
const SLACK: f64 = 0.75;

#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    /// A tile's size in chunks.
    size: IVec3,
    /// The first chunk of tile (0, 0, 0).
    origin: IVec3,
    /// The chunk positions that exist.
    world: CellBox,
    /// Whether one tile spans the world's height. The view is then a disc, and otherwise a ball.
    is_flat: bool,
    /// A view with levels is a square or a cube instead, as rays change level at the walls of a box.
    pub is_boxy: bool,
}

/// The tiles whose middles lie within `radius` tiles of the lowest corner of tile `center`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct View {
    pub center: IVec3,
    pub radius: i32,
}

impl Layout {
    /// `layers` are those of the exact chunks.
    pub fn new(layers: RangeInclusive<i32>, lattice: Lattice) -> Self {
        let (first, last) = Grid::CHUNK_POSITIONS.into_inner();
        let (floor, ceiling) = layers.into_inner();
        let exact = CellBox::new([first, floor.clamp(first, last), first], [last, ceiling.clamp(first, last), last]);
        let world = lattice.cells_of(exact.chunks_to_cells()).cells_to_chunks();
        let (size, origin, is_flat) = match world.size().y as i32 {
            height @ ..=MAX_FLAT_LAYERS => (ivec3(2, height, 2), IVec3::Y * world.min().y, true),
            _ => (IVec3::splat(4), IVec3::ZERO, false),
        };
        Self { size, origin, world, is_flat, is_boxy: false }
    }

    /// What a grid must know to tell which of its chunks are loaded.
    pub fn coverage(&self, loaded: impl Iterator<Item = IVec3>) -> Coverage {
        let Self { size: tile_size, origin, world, .. } = *self;
        Coverage {
            tile_size,
            origin,
            world,
            loaded_tiles: loaded.collect(),
            over_solid: Default::default(),
            passes_window: false,
        }
    }

    /// A tile's width in cells.
    pub fn width(&self) -> u32 {
        (self.size.x * Chunk::SIDE) as u32
    }

    pub fn max_radius(&self) -> i32 {
        (Settings::MAX_VIEW_DISTANCE / if self.is_flat { 1 } else { 4 } / self.width()) as i32
    }

    /// The lowest and the highest Y of a cell.
    pub fn heights(&self) -> RangeInclusive<i32> {
        let cells = self.world.chunks_to_cells();
        cells.min().y..=cells.max().y
    }

    pub fn contains(&self, position: IVec3) -> bool {
        self.world.contains(position)
    }

    pub fn tile_of(&self, position: IVec3) -> IVec3 {
        (position - self.origin).div_euclid(self.size)
    }

    /// A tile's chunk positions, unless it lies outside the world.
    pub fn chunks_of(&self, tile: IVec3) -> Option<CellBox> {
        let first = self.origin + tile * self.size;
        CellBox::new(first, first + self.size - 1).intersection(self.world)
    }

    /// A box of chunk positions, cut where tiles meet and where the world ends.
    pub fn cut_into_tiles(&self, positions: CellBox) -> Vec<CellBox> {
        let tiles = self.tiles_of(positions).into_iter().flat_map(CellBox::cells);
        tiles.filter_map(|tile| self.chunks_of(tile)?.intersection(positions)).collect()
    }

    /// The tiles that hold some chunk positions, unless those lie outside the world.
    pub fn tiles_of(&self, positions: CellBox) -> Option<CellBox> {
        let inside = positions.intersection(self.world)?;
        Some(CellBox::new(self.tile_of(inside.min()), self.tile_of(inside.max())))
    }

    /// The cells of a box of tiles. Those of a flat world have no floor or ceiling.
    pub fn cells_of(&self, tiles: CellBox) -> CellBox {
        let cells = CellBox::new(tiles.min() * self.size, (tiles.max() + 1) * self.size - 1).chunks_to_cells();
        if self.is_flat { CellBox::new(cells.min().with_y(i32::MIN), cells.max().with_y(i32::MAX)) } else { cells }
    }

    /// The box round the tiles in view.
    pub fn tiles_in(&self, view: View) -> CellBox {
        let (low, high) = (view.center - view.radius, view.center + view.radius - 1);
        if self.is_flat { CellBox::new(low.with_y(0), high.with_y(0)) } else { CellBox::new(low, high) }
    }

    /// The centre for a camera at `eye`, given the one before.
    pub fn follow(&self, center: Option<IVec3>, eye: DVec3) -> IVec3 {
        let eye = eye.clamp(IVec3::MIN.as_dvec3(), IVec3::MAX.as_dvec3()) / f64::from(self.width());
        let eye = if self.is_flat { eye.with_y(0.0) } else { eye };
        let nearest = eye.round().as_ivec3();
        let kept =
            |center: IVec3| IVec3::select((eye - center.as_dvec3()).abs().cmple(DVec3::splat(SLACK)), center, nearest);
        center.map_or(nearest, kept)
    }

    /// Four times the square of the distance, in tiles, to the middle of the tile at `offset` from the centre.
    fn distance_squared(&self, offset: IVec3) -> i64 {
        let doubled = offset.as_i64vec3() * 2 + 1;
        let doubled = if self.is_flat { doubled.with_y(0) } else { doubled };
        if self.is_boxy { doubled.abs().max_element().pow(2) + 1 } else { doubled.length_squared() }
    }

    /// Which ring of tiles round the centre an offset is in. A view holds the rings below its radius.
    pub fn ring(&self, offset: IVec3) -> i64 {
        (self.distance_squared(offset) - 1).isqrt() / 2
    }

    pub fn sees(&self, view: View, tile: IVec3) -> bool {
        self.distance_squared(tile - view.center) <= i64::from(2 * view.radius).pow(2)
    }

    /// The offsets from the centre of the tiles in view, ring by ring from the nearest.
    ///
    /// Each ring is in order of bearing, since the GPU repairs its leaps once for all the neighbours that arrive together.
    pub fn offsets(&self, radius: i32) -> Vec<IVec3> {
        let view = View { center: IVec3::ZERO, radius };
        let mut offsets: Vec<_> = self.tiles_in(view).cells().filter(|&offset| self.sees(view, offset)).collect();
        let bearing = |offset: IVec3| ((offset.xz().as_vec2() + 0.5).to_angle() * 4096.0) as i32;
        offsets.sort_by_cached_key(|&offset| (self.ring(offset), offset.y, bearing(offset)));
        offsets
    }

    pub fn window(&self, view: View) -> ChunkWindow {
        let side = (2 * view.radius as u32).next_power_of_two() as i32;
        let (mut first, mut sides) = ((view.center - side / 2) * self.size, self.size * side);
        if self.is_flat || self.world.size().y <= sides.y as u32 {
            first.y = self.world.min().y;
            sides.y = self.world.size().y as i32;
        }
        ChunkWindow::new(first, sides.as_uvec3())
    }
}
