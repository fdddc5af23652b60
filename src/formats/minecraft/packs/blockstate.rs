//! Blockstate files, which say what models each state of a block shows.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::Location;
use crate::blocks::{Face, Turn};
use crate::formats::minecraft::states::State;

#[derive(Deserialize)]
pub(in crate::formats::minecraft) struct Blockstate {
    #[serde(default)]
    variants: BTreeMap<String, Choice>,
    #[serde(default)]
    multipart: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    #[serde(default)]
    when: Value,
    apply: Choice,
}

/// Of a list, the game picks by weight and position. A state has one look here, so it is the likeliest.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct Choice(Placement);

/// A model, and how it is turned.
#[derive(Deserialize)]
pub(in crate::formats::minecraft) struct Placement {
    pub model: Location,
    #[serde(default)]
    x: f64,
    #[serde(default)]
    y: f64,
    #[serde(default)]
    z: f64,
    #[serde(default)]
    pub uvlock: bool,
    weight: Option<u32>,
}

impl TryFrom<Value> for Choice {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let list = if value.is_array() { value } else { Value::Array(vec![value]) };
        let placements = Vec::<Placement>::deserialize(list).map_err(|error| error.to_string())?;
        let likeliest = placements.into_iter().rev().max_by_key(|placement| placement.weight.unwrap_or(1));
        let placement = likeliest.ok_or("a list of models is empty")?;
        match [placement.x, placement.y, placement.z].into_iter().find(|angle| angle % 90.0 != 0.0) {
            Some(angle) => Err(format!("a model is turned by {angle} degrees, which is no multiple of 90")),
            None => Ok(Self(placement)),
        }
    }
}

impl Placement {
    pub fn turn(&self) -> Turn {
        let turns = [(Face::PosX, self.x), (Face::PosY, self.y), (Face::PosZ, self.z)];
        let turns = turns.map(|(side, angle)| Turn::clockwise(side, (angle % 360.0 / 90.0) as i32));
        turns.into_iter().fold(Turn::NONE, Turn::then)
    }
}

impl Blockstate {
    pub fn is_multipart(&self) -> bool {
        !self.multipart.is_empty()
    }

    /// The models that a state shows together. There are none if the file does not cover it.
    pub fn placements(&self, state: &State) -> Vec<&Placement> {
        let fits = |key: &str| {
            let mut pairs = key.split(',').filter_map(|pair| pair.split_once('='));
            key != "inventory" && pairs.all(|(key, value)| state.get(key.trim()) == value.trim())
        };
        let variant = self.variants.iter().filter(|(key, _)| fits(key)).max_by_key(|(key, _)| key.matches('=').count());
        match variant {
            Some((_, Choice(placement))) => vec![placement],
            None => self.multipart.iter().filter(|case| holds(&case.when, state)).map(|case| &case.apply.0).collect(),
        }
    }
}

fn holds(condition: &Value, state: &State) -> bool {
    condition.as_object().into_iter().flatten().all(|(key, value)| match (key.as_str(), value) {
        ("OR", Value::Array(terms)) => terms.iter().any(|term| holds(term, state)),
        ("AND", Value::Array(terms)) => terms.iter().all(|term| holds(term, state)),
        (_, Value::String(values)) => {
            let (is_negated, values) = values.strip_prefix('!').map_or((false, values.as_str()), |rest| (true, rest));
            values.split('|').any(|value| value == state.get(key)) != is_negated
        }
        (_, other) => other.to_string().as_str() == state.get(key),
    })
}
