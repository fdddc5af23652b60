//! The states that a catalog gives a block.

use std::collections::BTreeMap;

use crate::blocks::{Face, StableBlockId, Turn};

/// The properties of one block, each with its values. The first value is the default.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::blocks) struct States {
    name: StableBlockId,
    values: BTreeMap<String, Vec<String>>,
}

impl States {
    /// The most states of one block.
    const MAX: usize = 4096;

    pub(super) fn new(name: &StableBlockId, values: BTreeMap<String, Vec<String>>) -> Result<Self, String> {
        let states = Self { name: name.clone(), values };
        if states.count() > Self::MAX {
            return Err(format!("it has {} states, and the limit is {}", states.count(), Self::MAX));
        }
        let mut longest = Vec::new();
        for (key, values) in &states.values {
            for (index, value) in values.iter().enumerate() {
                name.with_properties([(key.as_str(), value.as_str())]).map_err(|error| error.to_string())?;
                if values[..index].contains(value) {
                    return Err(format!("the state {key} has the value {value} twice"));
                }
            }
            let value = values.iter().max_by_key(|value| value.len());
            longest.push((key.as_str(), value.ok_or_else(|| format!("the state {key} has no values"))?.as_str()));
        }
        name.with_properties(longest).map_err(|error| error.to_string())?;
        Ok(states)
    }

    pub fn count(&self) -> usize {
        self.values.values().fold(1, |count, values| values.len().saturating_mul(count))
    }

    pub fn has_properties(&self) -> bool {
        !self.values.is_empty()
    }

    pub fn allows(&self, key: &str, value: &str) -> bool {
        self.values.get(key).is_some_and(|values| values.iter().any(|known| known == value))
    }

    /// Every state, the default first.
    pub fn all(&self) -> impl Iterator<Item = StableBlockId> {
        (0..self.count()).map(|mut rest| {
            self.state(|_, values| {
                let value = &values[rest % values.len()];
                rest /= values.len();
                value
            })
        })
    }

    /// The state that has those properties of `wanted` that it can have, and defaults for the rest.
    pub fn nearest(&self, wanted: &StableBlockId) -> StableBlockId {
        self.state(|key, values| values.iter().find(|value| wanted.property(key) == Some(value)).unwrap_or(&values[0]))
    }

    fn state<'a>(&'a self, mut pick: impl FnMut(&str, &'a [String]) -> &'a String) -> StableBlockId {
        let properties = self.values.iter().map(|(key, values)| (key.as_str(), pick(key, values).as_str()));
        self.name.with_properties(properties).expect("the longest state was checked")
    }
}

/// How a state stands. A catalog describes a block that faces north, on the Y axis, and in its bottom half.
pub(in crate::blocks) fn orientation(state: &StableBlockId) -> Turn {
    let is_top = [state.property("half"), state.property("type")].contains(&Some("top"));
    let half = if is_top { Turn::mirror(Face::PosY) } else { Turn::NONE };
    let axis = state.property("axis").map_or(Turn::NONE, Turn::onto_axis);
    let facing = state.property("facing").and_then(Face::named).map_or(Turn::NONE, Turn::from_north);
    half.then(axis).then(facing)
}
