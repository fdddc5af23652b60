//! The key and value pairs that most records carry. Numbers in them are text.

use std::fmt::Display;
use std::str::FromStr;

use crate::formats::cursor::Cursor;
use crate::formats::error::{Result, damaged, quoted};
use crate::world::Attributes;

/// Values stay bytes, since names need not be UTF-8.
#[derive(Clone)]
pub(super) struct Dict<'a> {
    /// The pairs, known to be whole.
    pairs: Cursor<'a>,
}

impl<'a> Dict<'a> {
    pub fn read(cursor: &mut Cursor<'a>) -> Result<Self> {
        let count = cursor.count(8, "attributes")?;
        let mut start = cursor.clone();
        for _ in 0..2 * count {
            cursor.prefixed_bytes()?;
        }
        Ok(Self { pairs: start.section(cursor.offset() - start.offset())? })
    }

    fn pairs(&self) -> impl Iterator<Item = (&'a [u8], &'a [u8])> + use<'a> {
        let mut pairs = self.pairs.clone();
        std::iter::from_fn(move || {
            (!pairs.rest().is_empty()).then(|| pairs.prefixed_bytes().ok().zip(pairs.prefixed_bytes().ok()))?
        })
    }

    pub fn get(&self, key: &str) -> Option<&'a [u8]> {
        self.pairs().find(|(name, _)| *name == key.as_bytes()).map(|(_, value)| value)
    }

    pub fn flag(&self, key: &str) -> bool {
        self.get(key).is_some_and(is_set)
    }

    pub fn name(&self) -> String {
        String::from_utf8_lossy(self.get("_name").unwrap_or_default()).into_owned()
    }

    pub fn to_attributes(&self) -> Attributes {
        self.pairs().map(|(key, value)| (key.to_vec(), value.to_vec())).collect()
    }

    /// Exactly `N` numbers with spaces between them, or `None` if the key is absent.
    pub fn numbers<T: FromStr, const N: usize>(&self, key: &str) -> Result<Option<[T; N]>> {
        let Some(value) = self.get(key) else { return Ok(None) };
        let parse = || {
            let words = str::from_utf8(value).ok()?.split_ascii_whitespace().take(N + 1);
            words.map(|word| word.parse().ok()).collect::<Option<Vec<T>>>()?.try_into().ok()
        };
        let offset = self.pairs.offset();
        parse().map(Some).ok_or_else(|| damaged(format_args!("{key} cannot be {}, near byte {offset}", quoted(value))))
    }
}

fn is_set(flag: &[u8]) -> bool {
    flag.trim_ascii() == b"1"
}

fn get<'a>(attributes: &'a Attributes, key: &str) -> &'a [u8] {
    attributes.iter().find(|(name, _)| name == key.as_bytes()).map_or(&[], |(_, value)| value)
}

pub(super) fn text(attributes: &Attributes, key: &str) -> String {
    String::from_utf8_lossy(get(attributes, key)).into_owned()
}

pub(super) fn flag(attributes: &Attributes, key: &str) -> bool {
    is_set(get(attributes, key))
}

pub(super) fn set(attributes: &mut Attributes, key: &str, value: impl Display) {
    let value = value.to_string().into_bytes();
    match attributes.iter_mut().find(|(name, _)| name == key.as_bytes()) {
        Some((_, old)) => *old = value,
        None => attributes.push((key.into(), value)),
    }
}

/// A flag that is right already stays as it is written, or absent.
pub(super) fn set_flag(attributes: &mut Attributes, key: &str, value: bool) {
    if flag(attributes, key) != value {
        set(attributes, key, u8::from(value));
    }
}

pub(super) fn write(pairs: &[(impl AsRef<[u8]>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut bytes = (pairs.len() as u32).to_le_bytes().to_vec();
    for text in pairs.iter().flat_map(|(key, value)| [key.as_ref(), value.as_ref()]) {
        bytes.extend((text.len() as u32).to_le_bytes());
        bytes.extend(text);
    }
    bytes
}
