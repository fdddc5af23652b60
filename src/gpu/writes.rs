//! The words that an update sends to the pools.

/// The flat buffers that all grids share, in binding order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pool {
    ChunkTable,
    Occupancy,
    Colors,
}

/// A value for each pool, in their order.
pub(super) type PerPool<T> = [T; Pool::ALL.len()];

impl Pool {
    pub const ALL: [Self; 3] = [Self::ChunkTable, Self::Occupancy, Self::Colors];

    pub fn name(self) -> &'static str {
        ["chunk table", "occupancy masks", "colours"][self as usize]
    }
}

/// Writes to one pool. No two of them overlap, so they may land in any order.
#[derive(Default)]
pub(super) struct PoolWrites {
    /// Where each range starts in the pool, and its length. Their words follow one another in `words`.
    ranges: Vec<(u32, u32)>,
    words: Vec<u32>,
}

impl PoolWrites {
    pub fn ranges(&self) -> impl Iterator<Item = (u32, &[u32])> {
        let mut rest = self.words.as_slice();
        self.ranges.iter().filter_map(move |&(start, len)| Some((start, rest.split_off(..len as usize)?)))
    }
}

#[derive(Default)]
pub(super) struct Writes(PerPool<PoolWrites>);

impl Writes {
    /// What a range costs beside its words: its destination and its source.
    pub const RANGE_BYTES: u64 = 8;

    /// With room for so many words in each pool.
    pub fn with_capacity(words: PerPool<u64>) -> Self {
        Self(words.map(|words| PoolWrites { ranges: Vec::new(), words: Vec::with_capacity(words as usize) }))
    }

    /// Adds a range, merging it with the last one if it follows straight on.
    pub fn push(&mut self, pool: Pool, start: u32, words: &[u32]) {
        let writes = &mut self.0[pool as usize];
        match writes.ranges.last_mut() {
            _ if words.is_empty() => {}
            Some((last, len)) if *last + *len == start => *len += words.len() as u32,
            _ => writes.ranges.push((start, words.len() as u32)),
        }
        writes.words.extend_from_slice(words);
    }

    pub fn range_count(&self) -> usize {
        self.0.iter().map(|writes| writes.ranges.len()).sum()
    }

    pub fn bytes(&self) -> u64 {
        let words: usize = self.0.iter().map(|writes| writes.words.len()).sum();
        4 * words as u64 + Self::RANGE_BYTES * self.range_count() as u64
    }

    pub fn into_pools(self) -> impl Iterator<Item = (Pool, PoolWrites)> {
        Pool::ALL.into_iter().zip(self.0)
    }
}
