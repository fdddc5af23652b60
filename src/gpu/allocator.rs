//! Hands out runs of a pool.

use std::collections::{BTreeMap, BTreeSet};

/// A stretch of a pool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Run {
    pub start: u32,
    pub len: u32,
}

/// Best fit among the gaps, or else the pool's end. Neighbouring gaps merge.
#[derive(Clone, Default)]
pub(super) struct Allocator {
    gaps_by_start: BTreeMap<u32, u32>,
    gaps_by_len: BTreeSet<(u32, u32)>,
    end: u32,
    live: u32,
}

impl Allocator {
    /// Where the last run ends: the length that the pool needs.
    pub fn end(&self) -> u32 {
        self.end
    }

    /// The total length of the runs in use.
    pub fn live(&self) -> u32 {
        self.live
    }

    pub fn allocate(&mut self, len: u32) -> Run {
        if len == 0 {
            return Run::default();
        }
        self.live += len;
        let Some(&(gap_len, start)) = self.gaps_by_len.range((len, 0)..).next() else {
            self.end += len;
            return Run { start: self.end - len, len };
        };
        self.remove_gap(start, gap_len);
        if gap_len > len {
            self.add_gap(start + len, gap_len - len);
        }
        Run { start, len }
    }

    pub fn free(&mut self, run: Run) {
        if run.len == 0 {
            return;
        }
        self.live -= run.len;
        let (mut start, mut end) = (run.start, run.start + run.len);
        if let Some((&before, &len)) = self.gaps_by_start.range(..start).next_back()
            && before + len == start
        {
            self.remove_gap(before, len);
            start = before;
        }
        if let Some(&len) = self.gaps_by_start.get(&end) {
            self.remove_gap(end, len);
            end += len;
        }
        if end == self.end {
            self.end = start;
        } else {
            self.add_gap(start, end - start);
        }
    }

    fn add_gap(&mut self, start: u32, len: u32) {
        self.gaps_by_start.insert(start, len);
        self.gaps_by_len.insert((len, start));
    }

    fn remove_gap(&mut self, start: u32, len: u32) {
        self.gaps_by_start.remove(&start);
        self.gaps_by_len.remove(&(len, start));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn runs_never_overlap_and_all_space_comes_back(steps in prop::collection::vec((0u32..40, any::<bool>()), 1..200)) {
            let (mut allocator, mut runs) = (Allocator::default(), Vec::<Run>::new());
            for (number, frees) in steps {
                if frees && !runs.is_empty() {
                    allocator.free(runs.swap_remove(number as usize % runs.len()));
                } else {
                    let new = allocator.allocate(number + 1);
                    prop_assert!(new.start + new.len <= allocator.end());
                    prop_assert!(runs.iter().all(|old| old.start + old.len <= new.start || new.start + new.len <= old.start));
                    runs.push(new);
                }
            }
            runs.into_iter().for_each(|run| allocator.free(run));
            prop_assert_eq!((allocator.end(), allocator.live()), (0, 0));
        }
    }
}
