//! A chunk's voxels as bit-packed indices into a small palette.

use super::{Chunk, Voxel};

/// The most entries that 8-bit indices reach.
pub(super) const MAX_ENTRIES: usize = 256;

#[derive(Clone, Copy)]
struct Entry {
    voxel: Voxel,
    /// Cells that use the entry. At zero it is free for another voxel.
    count: u16,
}

#[derive(Clone)]
pub(super) struct Paletted {
    /// 1, 2, 4 or 8, so that no index straddles two bytes.
    bits: usize,
    entries: Vec<Entry>,
    packed: Box<[u8]>,
}

/// The narrowest index width that reaches `entries` entries.
pub(super) fn bits_for(entries: usize) -> usize {
    (entries.next_power_of_two().ilog2() as usize).next_power_of_two()
}

impl Paletted {
    /// A chunk full of `voxel`, with room for one more kind.
    pub fn filled(voxel: Voxel) -> Self {
        let entries = vec![Entry { voxel, count: Chunk::VOLUME as u16 }];
        Self { bits: 1, entries, packed: vec![0; Chunk::VOLUME / 8].into() }
    }

    /// Packs as narrowly as possible, or gives `None` for more than [`MAX_ENTRIES`] distinct voxels.
    pub fn encode(voxels: &[Voxel; Chunk::VOLUME]) -> Option<Self> {
        let mut interner = Interner::new();
        let mut indices = [0; Chunk::VOLUME];
        for (row, indices) in voxels.as_chunks::<16>().0.iter().zip(indices.as_chunks_mut::<16>().0) {
            if *row == [row[0]; 16] {
                *indices = [interner.count(row[0], 16)?; 16];
            } else {
                // A bit for each cell that ends a run of one voxel.
                let mut ends = (0..15).fold(1 << 15, |ends, x| ends | u32::from(row[x] != row[x + 1]) << x);
                let (mut start, mut spread) = (0, [0; 32]);
                while ends != 0 {
                    let end = ends.trailing_zeros() as usize + 1;
                    spread[start..start + 16].fill(interner.count(row[start], (end - start) as u16)?);
                    start = end;
                    ends &= ends - 1;
                }
                indices.copy_from_slice(&spread[..16]);
            }
        }
        let bits = bits_for(interner.entries.len());
        let packed = match bits {
            1 => pack::<8>(&indices),
            2 => pack::<4>(&indices),
            4 => pack::<2>(&indices),
            _ => indices.into(),
        };
        Some(Self { bits, entries: interner.entries, packed })
    }

    /// Writes `convert` of each cell's voxel, calling it once for each voxel in use.
    pub fn decode<T: Copy + Default>(&self, cells: &mut [T; Chunk::VOLUME], mut convert: impl FnMut(Voxel) -> T) {
        let mut palette = [T::default(); MAX_ENTRIES];
        for (slot, entry) in palette.iter_mut().zip(&self.entries).filter(|(_, entry)| entry.count > 0) {
            *slot = convert(entry.voxel);
        }
        match self.bits {
            1 => unpack::<2, T>(&self.packed, &palette, cells),
            2 => unpack::<4, T>(&self.packed, &palette, cells),
            4 => unpack::<8, T>(&self.packed, &palette, cells),
            _ => unpack::<16, T>(&self.packed, &palette, cells),
        }
    }

    /// The same indices for other voxels, unless two entries would become one, or one is unused.
    pub fn relabelled(&self, map: impl Fn(Voxel) -> Voxel) -> Option<Self> {
        let relabel = |entry: &Entry| (entry.count > 0).then(|| Entry { voxel: map(entry.voxel), ..*entry });
        let entries: Vec<_> = self.entries.iter().map(relabel).collect::<Option<_>>()?;
        let mut voxels = Vec::from_iter(entries.iter().map(|entry| entry.voxel));
        voxels.sort_unstable();
        let is_narrowest = voxels.is_sorted_by(Voxel::lt) && bits_for(entries.len()) == self.bits;
        is_narrowest.then(|| Self { bits: self.bits, entries, packed: self.packed.clone() })
    }

    pub fn bits(&self) -> usize {
        self.bits
    }

    /// Each voxel in use, with its number of cells.
    pub fn counts(&self) -> impl Iterator<Item = (Voxel, usize)> {
        self.entries.iter().filter(|entry| entry.count > 0).map(|entry| (entry.voxel, entry.count.into()))
    }

    pub fn heap_bytes(&self) -> usize {
        size_of::<Self>() + self.packed.len() + self.entries.capacity() * size_of::<Entry>()
    }

    /// The most that [`heap_bytes`](Self::heap_bytes) gives after encoding so many distinct voxels.
    pub fn most_heap_bytes(distinct: usize) -> usize {
        let entries = distinct.next_power_of_two().max(4);
        size_of::<Self>() + Chunk::VOLUME / 8 * bits_for(distinct) + entries * size_of::<Entry>()
    }

    fn index_at(&self, cell: usize) -> usize {
        let bit = cell * self.bits;
        usize::from(self.packed[bit / 8] >> (bit % 8)) & ((1 << self.bits) - 1)
    }

    pub fn get(&self, cell: usize) -> Voxel {
        self.entries[self.index_at(cell)].voxel
    }

    /// Sets one cell, or changes nothing and returns `None` if the indices are too narrow for another voxel.
    /// Otherwise it tells whether an entry fell out of use.
    pub fn set(&mut self, cell: usize, voxel: Voxel) -> Option<bool> {
        let old = self.index_at(cell);
        let known = self.entries.iter().position(|entry| entry.voxel == voxel);
        let unused = || self.entries.iter().enumerate().position(|(at, entry)| entry.count == u16::from(at == old));
        let new = known.or_else(unused).or((self.entries.len() < 1 << self.bits).then_some(self.entries.len()))?;
        if new == self.entries.len() {
            self.entries.push(Entry { voxel, count: 0 });
        }
        self.entries[old].count -= 1;
        self.entries[new] = Entry { voxel, count: self.entries[new].count + 1 };
        let bit = cell * self.bits;
        self.packed[bit / 8] ^= ((old ^ new) as u8) << (bit % 8);
        Some(self.entries[old].count == 0)
    }
}

fn pack<const PER_BYTE: usize>(indices: &[u8]) -> Box<[u8]> {
    let byte = |group: &[u8; PER_BYTE]| (0..PER_BYTE).fold(0, |byte, at| byte | group[at] << (at * 8 / PER_BYTE));
    indices.as_chunks::<PER_BYTE>().0.iter().map(byte).collect()
}

/// Most rows of 16 cells repeat the one below, and are copied.
fn unpack<const ROW_BYTES: usize, T: Copy>(packed: &[u8], palette: &[T; MAX_ENTRIES], voxels: &mut [T]) {
    let bits = ROW_BYTES / 2;
    let (mut last_bytes, mut last_row) = ([0; ROW_BYTES], [palette[0]; 16]);
    for (bytes, row) in packed.as_chunks::<ROW_BYTES>().0.iter().zip(voxels.as_chunks_mut::<16>().0) {
        if *bytes == last_bytes {
            *row = last_row;
            continue;
        }
        for (x, voxel) in row.iter_mut().enumerate() {
            *voxel = palette[usize::from(bytes[x * bits / 8] >> (x * bits % 8)) & ((1 << bits) - 1)];
        }
        last_bytes = *bytes;
        last_row = *row;
    }
}

/// Numbers voxels in order of first appearance. A direct-mapped cache answers nearly every look-up.
struct Interner {
    entries: Vec<Entry>,
    cache: [u8; 1024],
}

impl Interner {
    fn new() -> Self {
        Self { entries: Vec::new(), cache: [0; 1024] }
    }

    #[inline]
    fn count(&mut self, voxel: Voxel, cells: u16) -> Option<u8> {
        let cached = &mut self.cache[(voxel.bits().wrapping_mul(0x9E37_79B1) >> 22) as usize];
        if self.entries.get(usize::from(*cached)).is_none_or(|entry| entry.voxel != voxel) {
            let index = self.entries.iter().position(|entry| entry.voxel == voxel).unwrap_or(self.entries.len());
            *cached = u8::try_from(index).ok()?;
            if index == self.entries.len() {
                self.entries.push(Entry { voxel, count: 0 });
            }
        }
        self.entries[usize::from(*cached)].count += cells;
        Some(*cached)
    }
}
