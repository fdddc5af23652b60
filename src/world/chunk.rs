//! A cube of 16³ voxels, stored in whichever way is smallest.

use std::fmt;
use std::sync::Arc;

use glam::{IVec3, UVec3};
use rustc_hash::FxHashMap;

use super::paletted::{MAX_ENTRIES, Paletted, bits_for};
use super::{CellBox, Voxel};

/// How a [`Chunk`] holds its voxels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum StorageMode {
    /// One voxel stands for all.
    Uniform,
    /// Indices of 1, 2, 4 or 8 bits into the chunk's own palette.
    Paletted(u8),
    /// 32 bits for every cell.
    Direct,
}

/// A cube of 16³ voxels. Clones share their storage until one of them is written to.
///
/// Storage follows the number of distinct voxels, of which empty is one:
///
/// - A chunk built or edited in bulk takes the narrowest storage: uniform for one, paletted up to 256, direct beyond.
/// - [`set`](Self::set) reuses an unused palette entry if there is one, and widens only when there is none.
/// - `set` narrows when one voxel is left, or when the voxels would fill at most half of a narrower palette.
///   That gap keeps an edit and its undo from repacking the chunk each time.
/// - [`compact`](Self::compact) narrows as far as possible.
#[derive(Clone)]
pub struct Chunk(Storage);

#[derive(Clone)]
enum Storage {
    Uniform(Voxel),
    Paletted(Arc<Paletted>),
    Direct(Arc<Direct>),
}

#[derive(Clone)]
struct Direct {
    voxels: [Voxel; Chunk::VOLUME],
    /// Counting distinct voxels takes a pass over the chunk, so it waits for enough writes to pay for it.
    writes_since_count: usize,
}

impl Chunk {
    /// Cells along each edge.
    pub const SIDE: i32 = 16;
    /// Cells in all.
    pub const VOLUME: usize = 4096;
    /// A chunk with no voxels.
    pub const EMPTY: Self = Self::uniform(Voxel::EMPTY);

    /// The position of the chunk that holds `cell`.
    pub fn position_of(cell: IVec3) -> IVec3 {
        cell >> 4
    }

    /// Where a cell lies in a chunk's array: x runs fastest, then y, then z. Coordinates count modulo 16, so a
    /// grid's cell and a chunk's own both work.
    pub fn index_of(cell: IVec3) -> usize {
        ((cell.x & 15) | (cell.y & 15) << 4 | (cell.z & 15) << 8) as usize
    }

    /// The cell within a chunk at an index of its array.
    pub fn cell_at(index: usize) -> IVec3 {
        (UVec3::new(index as u32, index as u32 >> 4, index as u32 >> 8) & 15).as_ivec3()
    }

    /// A chunk full of one voxel.
    pub const fn uniform(voxel: Voxel) -> Self {
        Self(Storage::Uniform(voxel))
    }

    /// Packs an array in the order of [`index_of`](Self::index_of).
    pub fn from_voxels(voxels: &[Voxel; Self::VOLUME]) -> Self {
        Self(match Paletted::encode(voxels) {
            Some(paletted) if paletted.counts().count() == 1 => Storage::Uniform(voxels[0]),
            Some(paletted) => Storage::Paletted(Arc::new(paletted)),
            None => Storage::Direct(Arc::new(Direct { voxels: *voxels, writes_since_count: 0 })),
        })
    }

    /// Asks `voxel_at` for each cell, with coordinates in `0..16`.
    pub fn from_fn(mut voxel_at: impl FnMut(IVec3) -> Voxel) -> Self {
        Self::from_voxels(&std::array::from_fn(|index| voxel_at(Self::cell_at(index))))
    }

    /// Unpacks to an array in the order of [`index_of`](Self::index_of).
    pub fn to_voxels(&self) -> [Voxel; Self::VOLUME] {
        self.unpack(|voxel| voxel)
    }

    /// Unpacks through `convert`, which runs once for each palette entry rather than for each cell.
    pub(crate) fn unpack<T: Copy + Default>(&self, mut convert: impl FnMut(Voxel) -> T) -> [T; Self::VOLUME] {
        match &self.0 {
            Storage::Uniform(voxel) => [convert(*voxel); Self::VOLUME],
            Storage::Direct(direct) => direct.voxels.map(convert),
            Storage::Paletted(paletted) => {
                let mut cells = [T::default(); Self::VOLUME];
                paletted.decode(&mut cells, convert);
                cells
            }
        }
    }

    /// The voxel in a cell, whose coordinates count modulo 16.
    #[inline]
    pub fn get(&self, cell: IVec3) -> Voxel {
        match &self.0 {
            Storage::Uniform(voxel) => *voxel,
            Storage::Paletted(paletted) => paletted.get(Self::index_of(cell)),
            Storage::Direct(direct) => direct.voxels[Self::index_of(cell)],
        }
    }

    /// Sets a cell, whose coordinates count modulo 16, and returns what it held.
    pub fn set(&mut self, cell: IVec3, voxel: Voxel) -> Voxel {
        let (index, old) = (Self::index_of(cell), self.get(cell));
        if old == voxel {
            return old;
        }
        match &mut self.0 {
            Storage::Uniform(_) => {
                let mut paletted = Paletted::filled(old);
                paletted.set(index, voxel);
                self.0 = Storage::Paletted(Arc::new(paletted));
            }
            Storage::Paletted(paletted) => match Arc::make_mut(paletted).set(index, voxel) {
                Some(false) => {}
                Some(true) => {
                    let distinct = paletted.counts().count();
                    if distinct == 1 || bits_for(distinct * 2) < paletted.bits() {
                        self.compact();
                    }
                }
                None => {
                    let mut voxels = self.to_voxels();
                    voxels[index] = voxel;
                    *self = Self::from_voxels(&voxels);
                }
            },
            Storage::Direct(direct) => {
                let direct = Arc::make_mut(direct);
                direct.voxels[index] = voxel;
                // Fewer writes than this cannot take more than half a palette of voxels down to one.
                direct.writes_since_count = (direct.writes_since_count + 1) % (MAX_ENTRIES / 2 - 1);
                if direct.writes_since_count == 0 && self.counts().len() <= MAX_ENTRIES / 2 {
                    self.compact();
                }
            }
        }
        old
    }

    /// Drops unused palette entries and takes the narrowest storage.
    pub fn compact(&mut self) {
        if self.as_uniform().is_none() {
            *self = Self::from_voxels(&self.to_voxels());
        }
    }

    /// The chunk with every voxel, empty ones too, passed through `map`.
    pub fn map(&self, map: impl Fn(Voxel) -> Voxel) -> Self {
        let relabelled = match &self.0 {
            Storage::Uniform(voxel) => return Self::uniform(map(*voxel)),
            _ if self.counts().iter().all(|&(voxel, _)| map(voxel) == voxel) => return self.clone(),
            Storage::Paletted(paletted) => paletted.relabelled(&map),
            Storage::Direct(_) => None,
        };
        relabelled.map_or_else(|| Self::from_voxels(&self.unpack(map)), |it| Self(Storage::Paletted(Arc::new(it))))
    }

    /// What lies within some cells of the grid, if this is the chunk at `position`.
    pub(crate) fn clipped(&self, position: IVec3, cells: CellBox) -> Self {
        let whole = CellBox::of_chunk(position);
        let Some(kept) = whole.intersection(cells) else { return Self::EMPTY };
        if kept == whole {
            return self.clone();
        }
        let (all, mut voxels) = (self.to_voxels(), [Voxel::EMPTY; Self::VOLUME]);
        for first in CellBox::new(kept.min(), kept.max().with_x(kept.min().x)).cells().map(Self::index_of) {
            let row = first..first + kept.size().x as usize;
            voxels[row.clone()].copy_from_slice(&all[row]);
        }
        Self::from_voxels(&voxels)
    }

    /// The one voxel that fills the chunk, if there is only one.
    pub fn as_uniform(&self) -> Option<Voxel> {
        match self.0 {
            Storage::Uniform(voxel) => Some(voxel),
            _ => None,
        }
    }

    /// Whether the chunk has no voxels.
    pub fn is_empty(&self) -> bool {
        self.as_uniform() == Some(Voxel::EMPTY)
    }

    /// How the voxels are stored.
    pub fn storage_mode(&self) -> StorageMode {
        match &self.0 {
            Storage::Uniform(_) => StorageMode::Uniform,
            Storage::Paletted(paletted) => StorageMode::Paletted(paletted.bits() as u8),
            Storage::Direct(_) => StorageMode::Direct,
        }
    }

    /// Each distinct voxel, empty included, with its number of cells, in no particular order.
    pub fn counts(&self) -> Vec<(Voxel, usize)> {
        match &self.0 {
            Storage::Uniform(voxel) => vec![(*voxel, Self::VOLUME)],
            Storage::Paletted(paletted) => paletted.counts().collect(),
            Storage::Direct(direct) => {
                let mut counts = FxHashMap::default();
                for &voxel in &direct.voxels {
                    *counts.entry(voxel).or_default() += 1;
                }
                counts.into_iter().collect()
            }
        }
    }

    /// The number of cells that are not empty.
    pub fn solid_count(&self) -> usize {
        self.counts().iter().filter(|(voxel, _)| !voxel.is_empty()).map(|(_, count)| count).sum()
    }

    /// The cells that are not empty, with coordinates in `0..16`: what a collider is made from.
    pub fn solid_cells(&self) -> impl Iterator<Item = (IVec3, Voxel)> + '_ {
        (0..Self::VOLUME).map(Self::cell_at).map(|cell| (cell, self.get(cell))).filter(|(_, voxel)| !voxel.is_empty())
    }

    /// The tight box round the solid cells, with coordinates in `0..16`.
    pub fn bounds(&self) -> Option<CellBox> {
        match self.as_uniform() {
            Some(voxel) => (!voxel.is_empty()).then(|| CellBox::of_chunk(IVec3::ZERO)),
            None => CellBox::around(self.solid_cells().map(|(cell, _)| cell)),
        }
    }

    /// Memory held beside the `Chunk` itself.
    pub fn heap_bytes(&self) -> usize {
        match &self.0 {
            Storage::Uniform(_) => 0,
            Storage::Paletted(paletted) => paletted.heap_bytes(),
            Storage::Direct(_) => size_of::<Direct>(),
        }
    }

    /// Where the voxels are stored, and how many clones share them. A uniform chunk stores none.
    pub(crate) fn shared_storage(&self) -> Option<(usize, usize)> {
        match &self.0 {
            Storage::Uniform(_) => None,
            Storage::Paletted(paletted) => Some((Arc::as_ptr(paletted).addr(), Arc::strong_count(paletted))),
            Storage::Direct(direct) => Some((Arc::as_ptr(direct).addr(), Arc::strong_count(direct))),
        }
    }

    /// The most that a chunk built from so many distinct voxels holds beside itself.
    pub(crate) fn most_heap_bytes(distinct: usize) -> usize {
        if distinct > MAX_ENTRIES { size_of::<Direct>() } else { Paletted::most_heap_bytes(distinct) }
    }
}

impl Default for Chunk {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// Chunks are equal when their voxels are, however they are stored.
impl PartialEq for Chunk {
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Storage::Uniform(a), Storage::Uniform(b)) => a == b,
            (Storage::Uniform(_), _) | (_, Storage::Uniform(_)) => false,
            (Storage::Paletted(a), Storage::Paletted(b)) if Arc::ptr_eq(a, b) => true,
            _ => self.to_voxels() == other.to_voxels(),
        }
    }
}

impl Eq for Chunk {}

impl fmt::Debug for Chunk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Chunk({:?}, {} solid)", self.storage_mode(), self.solid_count())
    }
}
