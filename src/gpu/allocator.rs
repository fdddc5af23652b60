//! Hands out runs of a pool.

use std::collections::{BTreeMap, BTreeSet};

/// A series of runs takes a gap at least this long, if there is one.
const ROOMY: u32 = 2048;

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
    /// What is left of the gap that a series is being cut from. It is not among the others meanwhile.
    open: Run,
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

    /// One of a series of runs, which mostly follow one another. That spares the search, and lets them be written and
    /// freed as one. [`end_series`](Self::end_series) must come before any other call.
    pub fn allocate_in_series(&mut self, len: u32) -> Run {
        if len > self.open.len {
            self.end_series();
            let roomy = self.gaps_by_len.range((len.max(ROOMY), 0)..).next();
            let Some(&(gap_len, start)) = roomy.or(self.gaps_by_len.last()).filter(|gap| gap.0 >= len) else {
                return self.allocate(len);
            };
            self.remove_gap(start, gap_len);
            self.open = Run { start, len: gap_len };
        }
        self.live += len;
        let run = Run { start: self.open.start, len };
        self.open = Run { start: run.start + len, len: self.open.len - len };
        run
    }

    pub fn end_series(&mut self) {
        let rest = std::mem::take(&mut self.open);
        self.give_back(rest);
    }

    pub fn free(&mut self, run: Run) {
        self.live -= run.len;
        self.give_back(run);
    }

    /// Frees neighbours as one.
    pub fn free_all(&mut self, mut runs: Vec<Run>) {
        runs.sort_unstable_by_key(|run| run.start);
        for series in runs.chunk_by(|run, next| run.start + run.len == next.start) {
            self.free(Run { start: series[0].start, len: series.iter().map(|run| run.len).sum() });
        }
    }

    fn give_back(&mut self, run: Run) {
        if run.len == 0 {
            return;
        }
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
                let is_series = number % 3 == 0;
                if frees || !is_series {
                    allocator.end_series();
                }
                if frees && is_series {
                    allocator.free_all(runs.drain(runs.len().saturating_sub(number as usize / 6)..).collect());
                } else if frees && !runs.is_empty() {
                    allocator.free(runs.swap_remove(number as usize % runs.len()));
                } else {
                    let new = if is_series { allocator.allocate_in_series(number + 1) } else { allocator.allocate(number + 1) };
                    prop_assert!(new.start + new.len <= allocator.end());
                    prop_assert!(runs.iter().all(|old| old.start + old.len <= new.start || new.start + new.len <= old.start));
                    runs.push(new);
                }
            }
            allocator.end_series();
            runs.into_iter().for_each(|run| allocator.free(run));
            prop_assert_eq!((allocator.end(), allocator.live()), (0, 0));
        }
    }
}
