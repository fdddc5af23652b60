//! Block states as files spell them, and what each version of the game means by them.

mod facts;
mod ids;
mod legacy;
mod versions;

use std::collections::BTreeMap;
use std::fmt;

use fastnbt::Value;

use crate::blocks::{Face, Turn};
use crate::formats::error::{Result, damaged, quoted};
pub(super) use facts::is_vanilla;
pub(super) use ids::Number;
pub(super) use versions::{Dialect, FLATTENING, RELEASE_1_12, best_release, other_names};

const VANILLA: &str = "minecraft";

/// A block with the values of its properties, such as `minecraft:oak_log[axis=y]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct State {
    pub namespace: String,
    pub name: String,
    pub properties: BTreeMap<String, String>,
}

impl State {
    /// The game lets `minecraft:` be left out, and old mods used capitals and spaces.
    pub fn parse(text: &str) -> Self {
        let (id, properties) = text.split_once('[').unwrap_or((text, ""));
        let (namespace, name) = id.trim().split_once(':').unwrap_or((VANILLA, id.trim()));
        let mut state = Self { namespace: tidy(namespace), name: tidy(name), properties: BTreeMap::new() };
        let pairs = properties.trim_end().trim_end_matches(']').split(',').filter_map(|pair| pair.split_once('='));
        pairs.for_each(|(key, value)| state.set(key, value));
        state
    }

    /// An entry of a palette: `{Name, Properties}`, or from 26.3 a string, `{"": name}` or `{id, properties}`.
    pub fn from_nbt(entry: &Value) -> Result<Self> {
        let fields = match entry {
            Value::String(text) => return Ok(Self::parse(text)),
            Value::Compound(fields) => fields,
            _ => return Err(damaged("an entry of a palette is neither a name nor a compound")),
        };
        let field = |spellings: &[&str]| spellings.iter().find_map(|&key| fields.get(key));
        let name = field(&["Name", "id", ""]).and_then(Value::as_str);
        let mut state = Self::parse(name.ok_or_else(|| damaged("an entry of a palette has no Name and no id"))?);
        if let Some(Value::Compound(properties)) = field(&["Properties", "properties"]) {
            for (key, value) in properties {
                let text = value.as_str().map(str::to_owned).or_else(|| Some(value.as_i64()?.to_string()));
                let fault = || damaged(format_args!("the property {} of {} is not text", quoted(key), state.id()));
                state.set(key, &text.ok_or_else(fault)?);
            }
        }
        Ok(state)
    }

    /// `namespace:name`.
    pub fn id(&self) -> String {
        format!("{}:{}", self.namespace, self.name)
    }

    /// The value of a property, which is empty if the state lacks it.
    pub fn get(&self, key: &str) -> &str {
        self.properties.get(key).map_or("", String::as_str)
    }

    pub fn is(&self, key: &str) -> bool {
        self.get(key) == "true"
    }

    pub fn number(&self, key: &str) -> u8 {
        self.get(key).parse().unwrap_or(0)
    }

    pub fn set(&mut self, key: &str, value: &str) {
        let (key, value) = (tidy(key.trim()), tidy(value.trim()));
        if !key.is_empty() && !value.is_empty() {
            self.properties.insert(key, value);
        }
    }

    pub fn is_vanilla(&self) -> bool {
        self.namespace == VANILLA
    }

    pub fn is_air(&self) -> bool {
        self.is_vanilla() && matches!(self.name.as_str(), "air" | "cave_air" | "void_air")
    }

    /// The turn that takes a block that faces north to this state.
    pub fn facing(&self) -> Turn {
        let front = self.get("orientation").split_once('_').map_or(self.get("facing"), |(front, _)| front);
        Face::named(front).map_or(Turn::NONE, Turn::from_north)
    }

    /// The turn that takes an upright block to this state's axis.
    pub fn axis(&self) -> Turn {
        Turn::onto_axis(self.get("axis"))
    }

    /// Gives each property that the state lacks the game's default. A mod's block follows a namesake in the game.
    pub fn with_defaults(mut self) -> Self {
        for (key, values) in facts::newest(&self.name).iter().flat_map(|form| &form.properties) {
            self.properties.entry((*key).to_owned()).or_insert_with(|| values[0].to_owned());
        }
        self
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.namespace, self.name)?;
        for (index, (key, value)) in self.properties.iter().enumerate() {
            write!(f, "{}{key}={value}", if index == 0 { '[' } else { ',' })?;
        }
        f.write_str(if self.properties.is_empty() { "" } else { "]" })
    }
}

fn tidy(word: &str) -> String {
    word.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric() && !"-./".contains(c), "_")
}
