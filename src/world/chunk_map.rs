//! The sparse map from positions to chunks.

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::{CellBox, Chunk};

/// Chunks along the edge of a region.
pub(super) const REGION_SIDE: i32 = 4;

/// 4³ chunk positions. Grouping them makes a solid interior cost 16 bytes a chunk, and lets rays skip 64 cells.
#[derive(Clone)]
pub(super) struct Region {
    present: u64,
    /// The chunks whose bit is set, in bit order.
    chunks: Vec<Chunk>,
}

fn bit_of(position: IVec3) -> u64 {
    1 << ((position.x & 3) | (position.y & 3) << 2 | (position.z & 3) << 4)
}

impl Region {
    fn slot(&self, position: IVec3) -> Result<usize, usize> {
        let bit = bit_of(position);
        let slot = (self.present & (bit - 1)).count_ones() as usize;
        if self.present & bit != 0 { Ok(slot) } else { Err(slot) }
    }

    pub fn get(&self, position: IVec3) -> Option<&Chunk> {
        self.slot(position).ok().map(|slot| &self.chunks[slot])
    }

    fn iter(&self, key: IVec3) -> impl Iterator<Item = (IVec3, &Chunk)> {
        let mut remaining = self.present;
        self.chunks.iter().map(move |chunk| {
            let bit = remaining.trailing_zeros() as i32;
            remaining &= remaining - 1;
            (key * REGION_SIDE + (IVec3::new(bit, bit >> 2, bit >> 4) & 3), chunk)
        })
    }
}

#[derive(Clone, Default)]
pub(super) struct ChunkMap {
    regions: FxHashMap<IVec3, Region>,
    len: usize,
}

impl ChunkMap {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn region_of(&self, position: IVec3) -> Option<&Region> {
        self.regions.get(&(position >> 2))
    }

    /// The cells of each region that holds a chunk.
    pub fn regions(&self) -> impl ExactSizeIterator<Item = CellBox> {
        self.regions.keys().map(|key| CellBox::new(key * REGION_SIDE, (key + 1) * REGION_SIDE - 1).chunks_to_cells())
    }

    pub fn get(&self, position: IVec3) -> Option<&Chunk> {
        self.region_of(position)?.get(position)
    }

    pub fn get_mut(&mut self, position: IVec3) -> Option<&mut Chunk> {
        let region = self.regions.get_mut(&(position >> 2))?;
        region.slot(position).ok().map(|slot| &mut region.chunks[slot])
    }

    pub fn insert(&mut self, position: IVec3, chunk: Chunk) -> Option<Chunk> {
        let region = self.regions.entry(position >> 2).or_insert(Region { present: 0, chunks: Vec::new() });
        match region.slot(position) {
            Ok(slot) => Some(std::mem::replace(&mut region.chunks[slot], chunk)),
            Err(slot) => {
                region.chunks.insert(slot, chunk);
                region.present |= bit_of(position);
                self.len += 1;
                None
            }
        }
    }

    pub fn remove(&mut self, position: IVec3) -> Option<Chunk> {
        let region = self.regions.get_mut(&(position >> 2))?;
        let chunk = region.chunks.remove(region.slot(position).ok()?);
        region.present &= !bit_of(position);
        if region.present == 0 {
            self.regions.remove(&(position >> 2));
        }
        self.len -= 1;
        Some(chunk)
    }

    pub fn iter(&self) -> impl Iterator<Item = (IVec3, &Chunk)> {
        self.regions.iter().flat_map(|(&key, region)| region.iter(key))
    }

    /// Walks the box or the map, whichever is smaller.
    pub fn iter_in(&self, positions: CellBox) -> impl Iterator<Item = (IVec3, &Chunk)> {
        let keys = CellBox::new(positions.min() >> 2, positions.max() >> 2);
        let regions: Box<dyn Iterator<Item = _>> = if keys.volume() < self.regions.len() as u64 {
            Box::new(keys.cells().filter_map(|key| self.regions.get_key_value(&key)))
        } else {
            Box::new(self.regions.iter().filter(move |(key, _)| keys.contains(**key)))
        };
        regions.flat_map(|(&key, region)| region.iter(key)).filter(move |(position, _)| positions.contains(*position))
    }

    /// Memory held by the map, without the chunks' own.
    pub fn heap_bytes(&self) -> usize {
        let slots: usize = self.regions.values().map(|region| region.chunks.capacity()).sum();
        self.regions.capacity() * (size_of::<(IVec3, Region)>() + 1) + slots * size_of::<Chunk>()
    }
}
