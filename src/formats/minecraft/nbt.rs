//! Getting NBT safely to fastnbt, which recurses without a limit and trusts the lengths that it skips.
//!
//! One pass inflates the file and walks its tags together, so a bomb is refused by the length that it declares.

use std::fmt;
use std::io::{self, Read};
use std::marker::PhantomData;
use std::ops::Deref;

use flate2::bufread::GzDecoder;
use serde::{Deserialize, Deserializer, de};

use crate::formats::error::{Result, damaged, unsupported};
use crate::formats::limits::{self, Limit};

const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b, 8];
/// How far inflating runs ahead of the walk.
const READ_AHEAD: usize = 1 << 16;

const END: u8 = 0;
const BYTE_ARRAY: u8 = 7;
const STRING: u8 = 8;
const LIST: u8 = 9;
const COMPOUND: u8 = 10;
const INT_ARRAY: u8 = 11;
const LONG_ARRAY: u8 = 12;

/// The bytes in a value of a tag that is a number.
fn number_bytes(tag: u8) -> Option<u64> {
    [1, 2, 4, 8, 4, 8].get(usize::from(tag).checked_sub(1)?).copied()
}

/// Whether the file is gzip, or starts like the bare NBT of a schematic.
pub fn is_nbt(bytes: &[u8]) -> bool {
    bytes.starts_with(GZIP_MAGIC)
        || bytes.starts_with(b"\x0a\x00\x09Schematic")
        || matches!(bytes, [COMPOUND, 0, 0, 1..=LONG_ARRAY, 0, 1..=32, b'A'..=b'z', ..])
}

/// Inflated NBT that is known to be whole and within the limits.
pub(super) struct Document(Vec<u8>);

impl Document {
    pub fn unpack(bytes: &[u8]) -> Result<Self> {
        let source = || -> Box<dyn Read> {
            if bytes.starts_with(GZIP_MAGIC) { Box::new(Members(GzDecoder::new(bytes))) } else { Box::new(bytes) }
        };
        let mut first = [COMPOUND];
        if source().read_exact(&mut first).is_ok() && first != [COMPOUND] {
            return Err(unsupported("this is a gzip archive of something other than a schematic; unpack it first"));
        }
        Self::inflate(source(), limits::NBT_BYTES, limits::NBT_TAGS)
    }

    pub fn inflate(source: Box<dyn Read + '_>, most_bytes: Limit, most_tags: Limit) -> Result<Self> {
        let mut walk = Walk { source, bytes: Vec::new(), position: 0, tags: 0, most_bytes, most_tags };
        if walk.array()? != [COMPOUND] {
            return Err(damaged("it is not NBT"));
        }
        walk.skip_string()?;
        walk.skip_value(COMPOUND, 0)?;
        // Reaching the end of the stream verifies its checksum.
        walk.inflate(READ_AHEAD)?;
        Ok(Self(walk.bytes))
    }

    pub fn parse<'a, T: Deserialize<'a>>(&'a self) -> Result<T> {
        let options = fastnbt::DeOpts::new().max_seq_len(self.0.len());
        fastnbt::from_bytes_with_opts(&self.0, options)
            .map_err(|error| damaged(format_args!("{:.200}", error.to_string())))
    }
}

/// All members of a gzip file. What follows them is ignored, as old editors left padding there.
struct Members<'a>(GzDecoder<&'a [u8]>);

impl Read for Members<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.0.read(buffer)? {
                0 if !buffer.is_empty() && self.0.get_ref().starts_with(GZIP_MAGIC) => {
                    self.0 = GzDecoder::new(*self.0.get_ref());
                }
                length => return Ok(length),
            }
        }
    }
}

/// One of some numbers of four bits, of which the low half of a byte is the first. Past the end they are zero.
#[inline]
pub(super) fn nibble(bytes: &[u8], index: usize) -> u16 {
    bytes.get(index / 2).map_or(0, |byte| (byte >> (index % 2 * 4) & 15).into())
}

/// A list of at most so many items, for those that take far more room in memory than in a file.
pub(super) struct Few<T, const MOST: usize>(Vec<T>);

impl<T, const MOST: usize> Default for Few<T, MOST> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T, const MOST: usize> Deref for Few<T, MOST> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<'de, T: Deserialize<'de>, const MOST: usize> Deserialize<'de> for Few<T, MOST> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_seq(FewVisitor(PhantomData))
    }
}

struct FewVisitor<T, const MOST: usize>(PhantomData<T>);

impl<'de, T: Deserialize<'de>, const MOST: usize> de::Visitor<'de> for FewVisitor<T, MOST> {
    type Value = Few<T, MOST>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a list of at most {MOST}")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut list: A) -> std::result::Result<Self::Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            if items.len() == MOST {
                return Err(de::Error::invalid_length(MOST + 1, &self));
            }
            items.push(item);
        }
        Ok(Few(items))
    }
}

struct Walk<'a> {
    source: Box<dyn Read + 'a>,
    bytes: Vec<u8>,
    position: usize,
    tags: u64,
    most_bytes: Limit,
    most_tags: Limit,
}

impl Walk<'_> {
    fn inflate(&mut self, length: usize) -> Result<()> {
        match self.source.by_ref().take(length as u64).read_to_end(&mut self.bytes) {
            Ok(_) => Ok(()),
            Err(error) if error.kind() == io::ErrorKind::OutOfMemory => Err(error.into()),
            Err(error) => Err(damaged(format_args!("it does not inflate past byte {}: {error}", self.bytes.len()))),
        }
    }

    #[inline]
    fn skip(&mut self, length: u64) -> Result<()> {
        let (start, end) = (self.position, self.position as u64 + length);
        if end > self.bytes.len() as u64 {
            self.most_bytes.check(end)?;
            self.inflate(end as usize - self.bytes.len() + READ_AHEAD)?;
            let left = (self.bytes.len() - start) as u64;
            if left < length {
                return Err(damaged(format_args!(
                    "cut short at byte {start}: {length} bytes are due and {left} remain"
                )));
            }
        }
        self.position = end as usize;
        Ok(())
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.skip(N as u64)?;
        Ok(std::array::from_fn(|index| self.bytes[self.position - N + index]))
    }

    fn count(&mut self) -> Result<u64> {
        let count = i32::from_be_bytes(self.array()?);
        u64::try_from(count).map_err(|_| damaged(format_args!("byte {} counts {count} items", self.position - 4)))
    }

    fn skip_string(&mut self) -> Result<()> {
        let length = u16::from_be_bytes(self.array()?);
        self.skip(length.into())
    }

    fn skip_array(&mut self, item_bytes: u64) -> Result<()> {
        let count = self.count()?;
        self.skip(count * item_bytes)
    }

    fn count_tags(&mut self, count: u64) -> Result<()> {
        self.tags += count;
        self.most_tags.check(self.tags)
    }

    fn skip_value(&mut self, tag: u8, depth: u64) -> Result<()> {
        limits::NESTING.check(depth)?;
        match tag {
            BYTE_ARRAY => self.skip_array(1),
            INT_ARRAY => self.skip_array(4),
            LONG_ARRAY => self.skip_array(8),
            STRING => self.skip_string(),
            LIST => {
                let ([item], count) = (self.array()?, self.count()?);
                self.count_tags(count)?;
                (0..count).try_for_each(|_| self.skip_value(item, depth + 1))
            }
            COMPOUND => {
                for entries in 0.. {
                    let [tag] = self.array()?;
                    if tag == END {
                        break;
                    }
                    limits::NBT_ENTRIES.check(entries + 1)?;
                    self.count_tags(1)?;
                    self.skip_string()?;
                    self.skip_value(tag, depth + 1)?;
                }
                Ok(())
            }
            _ => {
                let unknown = || damaged(format_args!("{tag} is not a type of value, near byte {}", self.position));
                self.skip(number_bytes(tag).ok_or_else(unknown)?)
            }
        }
    }
}
