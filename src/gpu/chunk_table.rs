//! A grid's `chunk_occupancy` bits and chunk table, mirrored on the CPU.

use std::ops::Range;

use glam::{IVec3, UVec3};

use super::allocator::{Allocator, Run};
use super::writes::{Pool, Writes};
use crate::world::CellBox;

/// Changed words go to the device in aligned groups of this many.
pub(super) const GROUP: usize = 4;

/// Marks the word of an empty position. It repeats the position's bit, so that one access tells a shader both.
const LEAP: u32 = 1 << 31;

/// The x range, y and z of each row of a box, in the order of a table.
pub(super) fn rows_of(positions: CellBox) -> impl Iterator<Item = (Range<i32>, i32, i32)> {
    let (low, end) = (positions.min(), positions.max() + 1);
    (low.z..end.z).flat_map(move |z| (low.y..end.y).map(move |y| (low.x..end.x, y, z)))
}

/// Which chunk positions a table has a place for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct TableShape {
    pub positions: CellBox,
    /// A window's table is addressed modulo its size.
    pub wraps: bool,
}

impl TableShape {
    /// The table's length in words of `chunk_occupancy`, each of which stands for 32 positions.
    pub fn bit_words(self) -> u64 {
        // No device holds a table near this size. Stopping here keeps sums of sizes from overflowing.
        self.positions.volume().min(1 << 48).div_ceil(32)
    }

    /// The chunk position that has index zero.
    pub fn origin_chunk(self) -> IVec3 {
        if self.wraps { self.positions.min() & !(self.positions.size().as_ivec3() - 1) } else { self.positions.min() }
    }
}

/// A bit and a word for each chunk position, row-major with x fastest. Where the bit is set the word says where
/// the chunk's record starts. Where it is clear the word holds the leap distances.
#[derive(Clone)]
pub(super) struct ChunkTable {
    shape: TableShape,
    origin: IVec3,
    dims: UVec3,
    /// Where the words are in their pool, in units of 32.
    words_run: Run,
    /// Where the bits are in the occupancy pool.
    bits_run: Run,
    bits: Vec<u32>,
    words: Vec<u32>,
    /// `None` until the table has been sent whole.
    dirty: Option<Dirty>,
}

/// Positions of a row, from `x` on, whose words follow one another and whose bits share a word.
struct Stretch {
    x: i32,
    index: usize,
    count: usize,
}

/// What has changed, by blocks: the 32 positions that share a word of bits.
#[derive(Clone)]
struct Dirty {
    /// For each block, a bit for each of its groups of words, and [`Self::BITS`].
    parts: Vec<u16>,
    /// Those that have any.
    blocks: Vec<u32>,
}

impl Dirty {
    const BITS: u16 = 1 << (32 / GROUP);

    #[inline]
    fn mark(&mut self, block: usize, parts: u16) {
        if self.parts[block] == 0 {
            self.blocks.push(block as u32);
        }
        self.parts[block] |= parts;
    }
}

impl ChunkTable {
    /// An empty table, with room taken from the allocators of the chunk table and of the occupancy pool.
    pub fn new(shape: TableShape, tables: &mut Allocator, occupancy: &mut Allocator) -> Self {
        let length = shape.bit_words() as usize;
        Self {
            shape,
            origin: shape.origin_chunk(),
            dims: shape.positions.size(),
            words_run: tables.allocate(length as u32),
            bits_run: occupancy.allocate(length as u32),
            bits: vec![0; length],
            words: vec![LEAP; 32 * length],
            dirty: None,
        }
    }

    /// Gives back the room that [`new`](Self::new) took.
    pub fn free(&self, tables: &mut Allocator, occupancy: &mut Allocator) {
        tables.free(self.words_run);
        occupancy.free(self.bits_run);
    }

    /// Where the words start in the chunk table.
    pub fn words_start(&self) -> u32 {
        32 * self.words_run.start
    }

    /// Where the bits start in the occupancy pool.
    pub fn bits_start(&self) -> u32 {
        self.bits_run.start
    }

    pub fn shape(&self) -> TableShape {
        self.shape
    }

    /// Moves a window. Each position that enters has the bit and the word of one that left.
    pub fn slide_to(&mut self, positions: CellBox) {
        self.shape.positions = positions;
        self.origin = self.shape.origin_chunk();
    }

    /// A copy that can only tell which positions are occupied.
    pub fn without_words(&self) -> Self {
        Self { bits: self.bits.clone(), words: Vec::new(), dirty: None, ..*self }
    }

    pub fn is_new(&self) -> bool {
        self.dirty.is_none()
    }

    #[inline]
    fn index(&self, position: IVec3) -> usize {
        let mask = if self.shape.wraps { self.dims - 1 } else { UVec3::MAX };
        let at = (position - self.origin).as_uvec3() & mask;
        (at.x + self.dims.x * (at.y + self.dims.y * at.z)) as usize
    }

    #[inline]
    fn bit(&self, index: usize) -> bool {
        self.bits[index / 32] >> (index % 32) & 1 != 0
    }

    #[inline]
    pub fn is_occupied(&self, position: IVec3) -> bool {
        self.bit(self.index(position))
    }

    pub fn record(&self, position: IVec3) -> Option<u32> {
        let index = self.index(position);
        self.bit(index).then(|| self.words[index])
    }

    /// Every occupied position with its record.
    pub fn records(&self) -> impl Iterator<Item = (IVec3, u32)> {
        self.occupied_in(self.shape.positions).into_iter().map(|position| (position, self.words[self.index(position)]))
    }

    /// The occupied positions of a box within the table.
    pub fn occupied_in(&self, positions: CellBox) -> Vec<IVec3> {
        let mut occupied = Vec::new();
        for (xs, y, z) in rows_of(positions) {
            for Stretch { x, index, count } in self.stretches(xs, y, z) {
                let mut bits = self.bits[index / 32] >> (index % 32) & u32::MAX >> (32 - count);
                while bits != 0 {
                    occupied.push(IVec3::new(x + bits.trailing_zeros() as i32, y, z));
                    bits &= bits - 1;
                }
            }
        }
        occupied
    }

    /// Points a position at a record, or empties it, with a leap that reaches no further than itself.
    pub fn set_record(&mut self, position: IVec3, record: Option<u32>) {
        let index = self.index(position);
        if self.bit(index) != record.is_some() {
            self.bits[index / 32] ^= 1 << (index % 32);
            self.dirty.iter_mut().for_each(|dirty| dirty.mark(index / 32, Dirty::BITS));
        }
        let word = record.unwrap_or(LEAP);
        if std::mem::replace(&mut self.words[index], word) != word {
            self.dirty.iter_mut().for_each(|dirty| dirty.mark(index / 32, 1 << (index % 32 / GROUP)));
        }
    }

    /// Cuts a row of positions where its words wrap round, and where its bits pass into another word.
    #[inline]
    fn stretches(&self, mut xs: Range<i32>, y: i32, z: i32) -> impl Iterator<Item = Stretch> + use<> {
        let (start, first, width) = (self.index(IVec3::new(self.origin.x, y, z)), self.origin.x, self.dims.x);
        let mask = if self.shape.wraps { width - 1 } else { u32::MAX };
        std::iter::from_fn(move || {
            let (x, column) = (xs.clone().next()?, (xs.start - first) as u32 & mask);
            let index = start + column as usize;
            let count = xs.len().min(32 - index % 32).min((width - column) as usize);
            xs.start += count as i32;
            Some(Stretch { x, index, count })
        })
    }

    /// Whether each position along a row is occupied.
    pub fn occupied_along(&self, xs: Range<i32>, y: i32, z: i32) -> impl Iterator<Item = bool> {
        self.stretches(xs, y, z).flat_map(|Stretch { index, count, .. }| index..index + count).map(|at| self.bit(at))
    }

    /// Reads both ends of each row of a box. Rows lie far apart, and here their cache misses overlap.
    pub fn prefetch(&self, positions: CellBox) {
        let ends = rows_of(positions).flat_map(|(xs, y, z)| [xs.start, xs.end - 1].map(|x| IVec3::new(x, y, z)));
        std::hint::black_box(ends.fold(0, |all, position| all | self.words[self.index(position)]));
    }

    /// Passes the leap of each empty position along a row through `update`, with its x.
    #[inline]
    pub fn update_leaps(&mut self, xs: Range<i32>, y: i32, z: i32, mut update: impl FnMut(i32, u32) -> u32) {
        for Stretch { x, index, count } in self.stretches(xs, y, z) {
            let mut empty = !self.bits[index / 32] >> (index % 32) & u32::MAX >> (32 - count);
            let mut changed = 0;
            while empty != 0 {
                let at = empty.trailing_zeros();
                let word = &mut self.words[index + at as usize];
                let leap = update(x + at as i32, *word) | LEAP;
                changed |= u16::from(std::mem::replace(word, leap) != leap) << ((index % 32 + at as usize) / GROUP);
                empty &= empty - 1;
            }
            if let Some(dirty) = self.dirty.as_mut().filter(|_| changed != 0) {
                dirty.mark(index / 32, changed);
            }
        }
    }

    /// Queues what has changed since the last call.
    pub fn flush(&mut self, writes: &mut Writes) {
        let (bits_start, words_start) = (self.bits_start(), self.words_start());
        let Some(dirty) = &mut self.dirty else {
            writes.push(Pool::Occupancy, bits_start, &self.bits);
            writes.push(Pool::ChunkTable, words_start, &self.words);
            self.dirty = Some(Dirty { parts: vec![0; self.bits.len()], blocks: Vec::new() });
            return;
        };
        let mut blocks = std::mem::take(&mut dirty.blocks);
        blocks.sort_unstable();
        for block in blocks.into_iter().map(|block| block as usize) {
            let parts = std::mem::take(&mut dirty.parts[block]);
            if parts & Dirty::BITS != 0 {
                writes.push(Pool::Occupancy, bits_start + block as u32, &self.bits[block..=block]);
            }
            let mut groups = parts & !Dirty::BITS;
            while groups != 0 {
                let first = groups.trailing_zeros() as usize;
                let (at, count) = (32 * block + GROUP * first, (groups >> first).trailing_ones() as usize);
                writes.push(Pool::ChunkTable, words_start + at as u32, &self.words[at..at + GROUP * count]);
                groups &= u16::MAX << (first + count);
            }
        }
    }
}
