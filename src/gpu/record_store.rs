//! Where each chunk's record and colour run live in their pools.

use rustc_hash::{FxHashMap, FxHashSet};

use super::allocator::{Allocator, Run};
use super::materials::Materials;
use super::record::{CHUNK_COLORS_BASE, Contents, PackedChunk, Record};
use super::writes::{Pool, Writes};
use crate::world::Voxel;

#[derive(Clone, Copy, Default)]
struct Slot {
    len: u32,
    colors: Run,
    /// The voxel of a shared record, or else empty.
    full_of: Voxel,
}

#[derive(Clone, Default)]
pub(super) struct RecordStore {
    pub occupancy: Allocator,
    pub colors: Allocator,
    /// By [`slot_of`] the record's start, which is what the chunk table holds.
    slots: Vec<Slot>,
    /// For each voxel that fills a chunk: its record's start, and how many chunks point at it.
    shared: FxHashMap<Voxel, (u32, u32)>,
}

/// Every record is longer than its directory, so no two share a slot.
fn slot_of(start: u32) -> usize {
    start as usize / CHUNK_COLORS_BASE
}

impl RecordStore {
    /// Call it after the last [`insert`](Self::insert) of a series.
    pub fn end_series(&mut self) {
        self.occupancy.end_series();
        self.colors.end_series();
    }

    /// The most words that storing `chunk` adds to the occupancy and colour pools. A shared record counts
    /// once: `counted` holds the voxels whose record has been.
    pub fn words_for(chunk: &PackedChunk, counted: &mut FxHashSet<Voxel>) -> [u64; 2] {
        match &chunk.contents {
            Contents::Full(voxel) => {
                [if counted.insert(*voxel) { Record::full_words(chunk.traits) as u64 } else { 0 }, 0]
            }
            Contents::Mixed(record) => [record.occupancy.len() as u64, record.colors.len() as u64],
        }
    }

    /// Finds room for a chunk, queues its words, and returns where its record starts. Those `in_series` lie together,
    /// which is quicker for many.
    pub fn insert(&mut self, contents: &Contents, in_series: bool, materials: &Materials, writes: &mut Writes) -> u32 {
        match *contents {
            Contents::Mixed(ref record) => self.write(record, Voxel::EMPTY, in_series, writes),
            Contents::Full(voxel) => {
                let known = self.shared.get(&voxel).copied();
                let (start, users) =
                    known.unwrap_or_else(|| (self.write(&Record::full(voxel, materials), voxel, in_series, writes), 0));
                self.shared.insert(voxel, (start, users + 1));
                start
            }
        }
    }

    fn write(&mut self, record: &Record, full_of: Voxel, in_series: bool, writes: &mut Writes) -> u32 {
        let allocate = if in_series { Allocator::allocate_in_series } else { Allocator::allocate };
        let Run { start, len } = allocate(&mut self.occupancy, record.occupancy.len() as u32);
        let colors = allocate(&mut self.colors, record.colors.len() as u32);
        let (directory, rest) = record.occupancy.split_at(CHUNK_COLORS_BASE);
        let colors_base = if colors.len > 0 { colors.start } else { rest[0] };
        writes.push(Pool::Occupancy, start, directory);
        writes.push(Pool::Occupancy, start + CHUNK_COLORS_BASE as u32, &[colors_base]);
        writes.push(Pool::Occupancy, start + CHUNK_COLORS_BASE as u32 + 1, &rest[1..]);
        writes.push(Pool::Colors, colors.start, &record.colors);
        self.slots.resize(self.slots.len().max(slot_of(start) + 1), Slot::default());
        self.slots[slot_of(start)] = Slot { len, colors, full_of };
        start
    }

    /// The words that only one chunk's use of the record at `start` keeps.
    pub fn own_words(&self, start: u32) -> u64 {
        let slot = self.slots[slot_of(start)];
        if slot.full_of.is_empty() { u64::from(slot.len + slot.colors.len) } else { 0 }
    }

    /// Ends one chunk's use of the record at each of `starts`.
    pub fn release(&mut self, starts: impl IntoIterator<Item = u32>) {
        let (mut records, mut colors) = (Vec::new(), Vec::new());
        for start in starts {
            let slot = self.slots[slot_of(start)];
            if let Some((_, users)) = self.shared.get_mut(&slot.full_of) {
                *users -= 1;
                if *users > 0 {
                    continue;
                }
                self.shared.remove(&slot.full_of);
            }
            records.push(Run { start, len: slot.len });
            colors.extend(Some(slot.colors).filter(|run| run.len > 0));
        }
        self.occupancy.free_all(records);
        self.colors.free_all(colors);
    }
}
