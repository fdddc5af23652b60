//! A model's voxels, in the file's own axes, sorted into tiles so that any part of it is quick to find.

use std::io::Read;
use std::ops::Range;

use flate2::bufread::ZlibDecoder;
use glam::{IVec3, U8Vec3};

use super::axes::Y_UP;
use crate::formats::cursor::Cursor;
use crate::formats::error::{Result, damaged};
use crate::formats::limits::{self, Budget};
use crate::world::{CellBox, Span};

const TILE_SIDE: i32 = 16;

/// A model as it lies in the file.
pub(super) enum Stored<'a> {
    /// x, y, z and colour index of each voxel.
    Listed { size: IVec3, voxels: &'a [[u8; 4]] },
    /// Teardown's zlib stream of one colour index a cell, x fastest.
    Packed { size: IVec3, stream: &'a [u8] },
    /// A `.vxc` file keeps the voxels elsewhere.
    Absent { size: IVec3, is_packed: bool },
}

#[derive(Default)]
pub(super) struct Model {
    pub size: IVec3,
    pub is_packed: bool,
    pub tiles: Vec<Tile>,
    /// x, y and z from the tile's origin, and the colour index.
    pub voxels: Vec<[u8; 4]>,
    pub voxels_outside: usize,
    pub voxels_without_color: usize,
}

/// The voxels in one 16³ part of a model.
pub(super) struct Tile {
    pub origin: IVec3,
    /// The tight box, in the model's cells.
    pub bounds: CellBox,
    pub voxels: Range<usize>,
    pub colors: ColorSet,
}

/// A bit for each colour index.
#[derive(Clone, Copy, Default)]
pub(super) struct ColorSet([u64; 4]);

impl ColorSet {
    fn of(voxels: &[[u8; 4]]) -> Self {
        // Flags first: setting bits directly would make each voxel wait for the one before.
        let mut seen = [false; 256];
        for voxel in voxels {
            seen[usize::from(voxel[3])] = true;
        }
        Self(std::array::from_fn(|word| (0..64).fold(0, |bits, bit| bits | u64::from(seen[64 * word + bit]) << bit)))
    }

    pub fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub fn count(self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }
}

fn check_size(size: IVec3) -> Result<()> {
    if size.min_element() < 0 {
        return Err(damaged(format_args!("a model has the size {size}")));
    }
    limits::MODEL_SIDE.check(size.max_element() as u64)
}

fn cell_of(&[x, y, z, _]: &[u8; 4]) -> IVec3 {
    U8Vec3::new(x, y, z).as_ivec3()
}

impl<'a> Stored<'a> {
    pub fn listed(size: IVec3, mut content: Cursor<'a>) -> Result<Self> {
        check_size(size)?;
        let count = content.count(4, "voxels")?;
        Ok(Self::Listed { size, voxels: content.records(count)? })
    }

    pub fn packed(size: IVec3, mut content: Cursor<'a>, cells: &Budget) -> Result<Self> {
        check_size(size)?;
        let packed_size = content.ivec3()?;
        if packed_size != size {
            return Err(damaged(format_args!("a model of size {size} is packed as {packed_size}")));
        }
        cells.spend(size.as_u64vec3().element_product())?;
        Ok(Self::Packed { size, stream: content.rest() })
    }

    pub fn absent(size: IVec3, is_packed: bool) -> Result<Self> {
        check_size(size).map(|()| Self::Absent { size, is_packed })
    }

    pub fn decode(&self, packed_voxels: &Budget) -> Result<Model> {
        match *self {
            Self::Listed { size, voxels } => Ok(Model::from_list(size, voxels)),
            Self::Packed { size, stream } => Model::unpack(size, stream, packed_voxels),
            Self::Absent { size, is_packed } => Ok(Model { size, is_packed, ..Model::default() }),
        }
    }
}

impl Model {
    /// The box round its voxels, counted from its pivot, in the scene's axes.
    pub fn span(&self) -> Option<Span> {
        let cells = CellBox::around(self.tiles.iter().flat_map(|tile| [tile.bounds.min(), tile.bounds.max()]))?;
        Some(Y_UP.span(cells.translated(-self.size / 2)?.into()))
    }

    fn from_list(size: IVec3, listed: &[[u8; 4]]) -> Self {
        let mut voxels = listed.to_vec();
        voxels.retain(|voxel| cell_of(voxel).cmplt(size).all());
        let voxels_outside = listed.len() - voxels.len();
        voxels.retain(|voxel| voxel[3] != 0);
        let voxels_without_color = listed.len() - voxels_outside - voxels.len();

        // The sort is stable, so of two voxels in one cell the later still wins.
        let tile_of = |voxel: &[u8; 4]| u32::from_le_bytes(*voxel) & 0x00f0_f0f0;
        voxels.sort_by_key(tile_of);
        let mut start = 0;
        let runs = voxels.chunk_by(|a, b| tile_of(a) == tile_of(b));
        let tiles = runs.filter_map(|run| {
            start += run.len();
            Tile::new(IVec3::ZERO, &voxels, start - run.len()..start)
        });
        Self { size, is_packed: false, tiles: tiles.collect(), voxels, voxels_outside, voxels_without_color }
    }

    fn unpack(size: IVec3, stream: &[u8], budget: &Budget) -> Result<Self> {
        let mut model = Self { size, is_packed: true, ..Self::default() };
        let mut inflater = ZlibDecoder::new(stream);
        let mut slab = Vec::new();
        let tile_starts = |side: i32| (0..if size.min_element() > 0 { side } else { 0 }).step_by(TILE_SIDE as usize);
        for z in tile_starts(size.z) {
            // Teardown never finishes its streams, so ask for the cells and nothing after them.
            let length = (size.x * size.y * TILE_SIDE.min(size.z - z)) as usize;
            slab.clear();
            let inflated = inflater.by_ref().take(length as u64).read_to_end(&mut slab);
            if inflated.ok() != Some(length) {
                return Err(damaged(format_args!("a packed model of size {size} does not unpack to its end")));
            }
            budget.spend(slab.iter().filter(|&&color| color != 0).count() as u64)?;
            for y in tile_starts(size.y) {
                for x in tile_starts(size.x) {
                    model.add_dense_tile(IVec3::new(x, y, z), &slab);
                }
            }
        }
        Ok(model)
    }

    /// `slab` holds the model's layers from `origin.z` on.
    fn add_dense_tile(&mut self, origin: IVec3, slab: &[u8]) {
        let (start, extent) = (self.voxels.len(), (self.size - origin).min(IVec3::splat(TILE_SIDE)));
        for z in 0..extent.z {
            for y in 0..extent.y {
                let row = &slab[(origin.x + self.size.x * (origin.y + y + self.size.y * z)) as usize..];
                let solid = (0..extent.x as u8).zip(row).filter(|&(_, &color)| color != 0);
                self.voxels.extend(solid.map(|(x, &color)| [x, y as u8, z as u8, color]));
            }
        }
        self.tiles.extend(Tile::new(origin, &self.voxels, start..self.voxels.len()));
    }
}

impl Tile {
    fn new(origin: IVec3, all: &[[u8; 4]], voxels: Range<usize>) -> Option<Self> {
        let bounds = CellBox::around(all[voxels.clone()].iter().map(cell_of))?.translated(origin)?;
        let colors = ColorSet::of(&all[voxels.clone()]);
        Some(Self { origin, bounds, voxels, colors })
    }
}

/// Which colour indices any voxel has.
pub(super) fn colors_used<'a>(models: impl IntoIterator<Item = &'a Model>) -> [bool; 256] {
    let tiles = models.into_iter().flat_map(|model| &model.tiles);
    let ColorSet(words) = tiles.map(|tile| tile.colors).fold(ColorSet::default(), ColorSet::union);
    std::array::from_fn(|color| words[color / 64] >> (color % 64) & 1 == 1)
}
