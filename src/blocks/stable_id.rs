//! The permanent name of a block type.

use std::borrow::Borrow;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

/// A block's permanent identity, `namespace:path`, such as `core:stone`. Saves name blocks by it.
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
}

impl FromStr for StableBlockId {
    type Err = InvalidBlockId;

    fn from_str(text: &str) -> Result<Self, InvalidBlockId> {
        let allowed = |c: char| matches!(c, 'a'..='z' | '0'..='9' | '_' | '-' | '.' | '/');
        let cause = match text.split_once(':') {
            _ if text.len() > 255 => "it is longer than 255 bytes",
            None | Some(("", _) | (_, "")) => "write it as namespace:name, such as core:stone",
            Some((namespace, path)) if !namespace.chars().chain(path.chars()).all(allowed) => {
                "use only a-z, 0-9 and _ - . / around one colon"
            }
            Some(_) => return Ok(Self(text.into())),
        };
        Err(InvalidBlockId { text: text.chars().take(80).collect(), cause })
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
