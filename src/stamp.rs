//! Numbers that tell one state of a value from every other state in the process.

use std::sync::atomic::{AtomicU64, Ordering};

/// Equal stamps mean equal contents: whoever changes the contents takes a new stamp.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Stamp(u64);

impl Default for Stamp {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
