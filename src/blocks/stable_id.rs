//! The permanent name of a block type.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

const MAX_STATE_BYTES: usize = 1024;
const LONG_STATE: &str = "its state is longer than 1024 bytes";

/// A block's permanent identity, `namespace:path`, such as `core:stone`. Saves name blocks by it.
///
/// A state follows in brackets, as in `core:stone_stairs[facing=east,half=top]`. Parsing sorts its properties by key.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StableBlockId(Arc<str>);

/// Text that is not a [`StableBlockId`].
#[derive(Clone, Debug, thiserror::Error)]
#[error("{text:?} is not a block id: {cause}")]
pub struct InvalidBlockId {
    text: String,
    cause: &'static str,
}

impl StableBlockId {
    /// The id as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The id without its state.
    pub fn name(&self) -> &str {
        self.0.split_once('[').map_or(&self.0, |(name, _)| name)
    }

    /// The keys and values of its state, sorted by key.
    pub fn properties(&self) -> impl Iterator<Item = (&str, &str)> + Clone {
        let state = self.0[self.name().len()..].trim_matches(['[', ']']);
        state.split(',').filter_map(|property| property.split_once('='))
    }

    /// The value of one property of its state.
    pub fn property(&self, key: &str) -> Option<&str> {
        self.properties().find(|&(own, _)| own == key).map(|(_, value)| value)
    }

    /// The same name with these properties in place of its own. Of two with one key, the later counts.
    pub fn with_properties<'a>(
        &self,
        properties: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self, InvalidBlockId> {
        let sorted: BTreeMap<_, _> = properties.into_iter().collect();
        let pairs: Vec<_> = sorted.iter().map(|(key, value)| format!("{key}={value}")).collect();
        let text =
            if pairs.is_empty() { self.name().to_owned() } else { format!("{}[{}]", self.name(), pairs.join(",")) };
        let is_word = |word: &str| !word.is_empty() && word.chars().all(is_allowed);
        if !sorted.iter().all(|(key, value)| is_word(key) && is_word(value)) {
            return Err(InvalidBlockId::new(&text, "use only a-z, 0-9 and _ - . / in the keys and values of a state"));
        }
        if text.len() - self.name().len() > MAX_STATE_BYTES {
            return Err(InvalidBlockId::new(&text, LONG_STATE));
        }
        Ok(Self(text.into()))
    }

    fn of_name(text: &str) -> Result<Self, &'static str> {
        Err(match text.split_once(':') {
            _ if text.len() > 255 => "it is longer than 255 bytes",
            None | Some(("", _) | (_, "")) => "write it as namespace:name, such as core:stone",
            Some((namespace, path)) if !namespace.chars().chain(path.chars()).all(is_allowed) => {
                "use only a-z, 0-9 and _ - . / around one colon"
            }
            Some(_) => return Ok(Self(text.into())),
        })
    }
}

fn is_allowed(c: char) -> bool {
    matches!(c, 'a'..='z' | '0'..='9' | '_' | '-' | '.' | '/')
}

impl InvalidBlockId {
    fn new(text: &str, cause: &'static str) -> Self {
        Self { text: text.chars().take(80).collect(), cause }
    }
}

impl FromStr for StableBlockId {
    type Err = InvalidBlockId;

    fn from_str(text: &str) -> Result<Self, InvalidBlockId> {
        let invalid = |cause| InvalidBlockId::new(text, cause);
        let Some((name, state)) = text.split_once('[') else { return Self::of_name(text).map_err(invalid) };
        let name = Self::of_name(name).map_err(invalid)?;
        if state.len() > MAX_STATE_BYTES {
            return Err(invalid(LONG_STATE));
        }
        let pairs = state.strip_suffix(']').map(|state| state.split_terminator(',').map(|pair| pair.split_once('=')));
        let pairs: Option<Vec<_>> = pairs.and_then(Iterator::collect);
        let pairs = pairs.ok_or_else(|| invalid("write a state as name[key=value,key=value]"))?;
        let id = name.with_properties(pairs.iter().copied())?;
        if id.properties().count() < pairs.len() { Err(invalid("its state has a key twice")) } else { Ok(id) }
    }
}

impl Borrow<str> for StableBlockId {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for StableBlockId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
