//! The game's blocks and their properties in each release, from `blocks.txt`.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use super::State;

/// The properties that a block had in some releases.
pub(super) struct Form {
    pub data_versions: RangeInclusive<i32>,
    /// Each with its values, the default first.
    pub properties: Vec<(&'static str, Vec<&'static str>)>,
}

impl Form {
    fn parse(heading: &'static str) -> Option<Self> {
        let mut words = heading.strip_prefix('[')?.strip_suffix(']')?.split(' ');
        let data_versions = words.next()?.parse().ok()?..=words.next()?.parse().ok()?;
        let pairs = words.filter_map(|word| word.split_once('='));
        Some(Self {
            data_versions,
            properties: pairs.map(|(key, values)| (key, values.split('|').collect())).collect(),
        })
    }

    pub fn allows(&self, key: &str, value: &str) -> bool {
        self.properties.iter().any(|(known, values)| *known == key && values.contains(&value))
    }
}

static FORMS: LazyLock<FxHashMap<&str, Vec<Arc<Form>>>> = LazyLock::new(|| {
    let (mut forms, mut form) = (FxHashMap::<_, Vec<_>>::default(), None);
    for line in include_str!("blocks.txt").lines().filter(|line| !line.starts_with('#')) {
        match Form::parse(line) {
            Some(heading) => form = Some(Arc::new(heading)),
            None => line.split(' ').for_each(|name| forms.entry(name).or_default().extend(form.clone())),
        }
    }
    forms
});

fn forms(name: &str) -> impl Iterator<Item = &'static Form> {
    FORMS.get(name).into_iter().flatten().map(Arc::as_ref)
}

/// Whether any release since 1.14 has a block of this name.
pub(in crate::formats::minecraft) fn is_vanilla(name: &str) -> bool {
    FORMS.contains_key(name)
}

pub(super) fn newest(name: &str) -> Option<&'static Form> {
    forms(name).max_by_key(|form| form.data_versions.end())
}

pub(super) fn in_release(name: &str, data_version: i32) -> Option<&'static Form> {
    forms(name).find(|form| form.data_versions.contains(&data_version))
}

/// Whether a release has the block, and each value of its properties.
pub(super) fn exists(state: &State, data_version: i32) -> bool {
    let form = in_release(&state.name, data_version);
    form.is_some_and(|form| state.properties.iter().all(|(key, value)| form.allows(key, value)))
}

/// The data versions of the releases that added or changed a block.
pub(super) fn releases() -> BTreeSet<i32> {
    FORMS.values().flatten().map(|form| *form.data_versions.start()).collect()
}
