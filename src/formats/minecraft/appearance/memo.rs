//! A cache that threads share.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;

use crate::locks::lock;

/// Works out the value for each key once, and holds no lock on the others meanwhile.
pub(super) struct Memo<K, V>(Mutex<FxHashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    /// `make` must not use rayon, whose threads may take up work that waits for this very key.
    pub fn get<Q>(&self, key: &Q, make: impl FnOnce() -> V) -> V
    where
        K: Borrow<Q>,
        Q: Hash + Eq + ToOwned<Owned = K> + ?Sized,
    {
        let mut cells = lock(&self.0);
        let cell = cells.get(key).cloned().unwrap_or_else(|| cells.entry(key.to_owned()).or_default().clone());
        drop(cells);
        cell.get_or_init(make).clone()
    }
}
