//! The key and value pairs that most records carry. Numbers in them are text.

use std::str::FromStr;

use crate::formats::cursor::Cursor;
use crate::formats::error::{Result, damaged, quoted};

/// Values stay bytes, since names need not be UTF-8.
pub(super) struct Dict<'a> {
    /// The pairs, known to be whole.
    pairs: Cursor<'a>,
}

fn string<'a>(cursor: &mut Cursor<'a>) -> Result<&'a [u8]> {
    let length = cursor.length()?;
    cursor.take(length)
}

impl<'a> Dict<'a> {
    pub fn read(cursor: &mut Cursor<'a>) -> Result<Self> {
        let count = cursor.count(8, "attributes")?;
        let mut start = cursor.clone();
        for _ in 0..2 * count {
            string(cursor)?;
        }
        Ok(Self { pairs: start.section(cursor.offset() - start.offset())? })
    }

    pub fn get(&self, key: &str) -> Option<&'a [u8]> {
        let mut pairs = self.pairs.clone();
        while !pairs.rest().is_empty() {
            let (name, value) = (string(&mut pairs).ok()?, string(&mut pairs).ok()?);
            if name == key.as_bytes() {
                return Some(value);
            }
        }
        None
    }

    pub fn flag(&self, key: &str) -> bool {
        self.get(key).is_some_and(|value| value.trim_ascii() == b"1")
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
