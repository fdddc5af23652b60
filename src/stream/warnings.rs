//! What a streamer has to tell the user. Each thing is said once, with its numbers.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::{Settings, Status};
use crate::world::CellBox;

#[derive(Default)]
pub(super) struct Warnings {
    /// Whether the view has shrunk since the last warning.
    pub owes_limit: bool,
    has_told_of_hidden_edits: bool,
    /// The first failure that has not been told of, and how many there have been since.
    failures: Option<(String, usize)>,
    has_told_of_failures: bool,
    ready: Vec<String>,
}

impl Warnings {
    pub fn note_failure(&mut self, cells: CellBox, error: &str) {
        let first = || (format!("in cells {} to {}: {error}", cells.min(), cells.max()), 0);
        self.failures.get_or_insert_with(first).1 += 1;
    }

    pub fn note_giving_up(&mut self, patience: Duration, percent_loaded: u8) {
        let seconds = patience.as_secs();
        self.ready
            .push(format!("only {percent_loaded}% of the view is loaded: the source had no more for {seconds} s"));
    }

    /// A shorter view and failures wait until it is nearly loaded, as there may be more of either until then.
    pub fn take(
        &mut self,
        status: Status,
        is_evicting: bool,
        asked: &Settings,
        heights: RangeInclusive<i32>,
    ) -> Vec<String> {
        let Status { view_distance, horizon, percent_loaded, hidden_chunks, failed_tiles, .. } = status;
        let mut warnings = std::mem::take(&mut self.ready);
        if let Some(limit) = status.limited_by.filter(|_| self.owes_limit && percent_loaded >= 95 && !is_evicting) {
            let (limit, wanted) = (asked.describe(limit), [asked.view_distance, asked.horizon]);
            let shortened = ["view distance", "horizon"].into_iter().zip([view_distance, horizon]).zip(wanted);
            warnings.extend(
                shortened.filter(|((_, now), wanted)| now < wanted).map(|((what, now), wanted)| {
                    format!("the {what} is {now} cells instead of {wanted}, to fit {limit}")
                }),
            );
            self.owes_limit = false;
        }
        if hidden_chunks > 0 && !self.has_told_of_hidden_edits {
            let (floor, ceiling) = heights.into_inner();
            warnings.push(format!(
                "the world's heights are {floor} to {ceiling}; the edits to {hidden_chunks} chunks beyond them are kept \
                 and saved, but not shown"
            ));
            self.has_told_of_hidden_edits = true;
        }
        self.has_told_of_failures &= failed_tiles > 0;
        if let Some((first, count)) = self.failures.take_if(|_| percent_loaded == 100 || self.has_told_of_failures)
            && !std::mem::replace(&mut self.has_told_of_failures, true)
        {
            warnings
                .push(format!("{count} groups of chunks could not be read, and are left out; the first is {first}"));
        }
        warnings
    }
}
