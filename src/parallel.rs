//! Sharing work among the cores while a frame waits for it.

use std::sync::Mutex;

use crate::locks::lock;

/// Fewer items than this are not worth waking a thread for.
const LEAST_SHARE: usize = 3;

/// Maps items in order. Waking a thread can take as long as a short job, and a parallel iterator wakes them in a chain
/// while its caller sleeps. Here the caller wakes them all and sets to work itself.
pub(crate) fn map<T: Sync, R: Send>(items: &[T], map: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let threads = rayon::current_num_threads().min(items.len() / LEAST_SHARE).max(1);
    let batch = 1 + items.len() / (16 * threads);
    let mut results = Vec::from_iter(items.iter().map(|_| None));
    let batches = Mutex::new(items.chunks(batch).zip(results.chunks_mut(batch)));
    let work = || {
        for (items, results) in std::iter::from_fn(|| lock(&batches).next()) {
            results.iter_mut().zip(items).for_each(|(result, item)| *result = Some(map(item)));
        }
    };
    rayon::in_place_scope(|scope| {
        (1..threads).for_each(|_| scope.spawn(|_| work()));
        work();
    });
    results.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_item_is_mapped_in_order() {
        for count in [0, 1, 5, 6, 97, 10_000] {
            let items = Vec::from_iter(0..count);
            assert_eq!(super::map(&items, |item| 3 * item), Vec::from_iter((0..3 * count).step_by(3)));
        }
    }
}
