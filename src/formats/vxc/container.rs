//! The outside of a save: the header, compressed frames with their checksums, and the trailer.

use std::borrow::Cow;
use std::io;

use super::limits::{self, EXPANSION};
use super::{MAGIC, VERSION};
use crate::formats::cursor::Cursor;
use crate::formats::error::{Result, damaged, unsupported};
use crate::zstandard;

pub(super) const HEADER_BYTES: u64 = 16;
const TRAILER_BYTES: u64 = 24;

const ZSTD_LEVEL: i32 = 5;
const ZSTD_SKIPPABLE_FRAME: u32 = 0x184D_2A50;

/// The bytes of a save, wherever they are.
pub(super) trait Bytes: Send + Sync {
    fn length(&self) -> u64;

    /// The range lies within [`length`](Self::length).
    fn range(&self, offset: u64, length: usize) -> io::Result<Cow<'_, [u8]>>;
}

impl Bytes for &[u8] {
    fn length(&self) -> u64 {
        self.len() as u64
    }

    fn range(&self, offset: u64, length: usize) -> io::Result<Cow<'_, [u8]>> {
        Ok(Cow::Borrowed(&self[offset as usize..][..length]))
    }
}

/// Describes a stretch of compressed bytes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    pub length: u32,
    /// A bound on what the frame unpacks to.
    pub weight: u32,
    checksum: u32,
}

impl Frame {
    pub fn compress(contents: &[u8], weight: usize) -> Result<(Self, Vec<u8>)> {
        let mut stored = zstandard::compress(contents, ZSTD_LEVEL)?;
        if let Some(short_by) = weight.div_ceil(EXPANSION).checked_sub(stored.len()).filter(|&bytes| bytes > 0) {
            stored.extend([ZSTD_SKIPPABLE_FRAME, short_by as u32].map(u32::to_le_bytes).as_flattened());
            stored.resize(stored.len() + short_by, 0);
        }
        stored.shrink_to_fit();
        Ok((Self { length: stored.len() as u32, weight: weight as u32, checksum: crc32fast::hash(&stored) }, stored))
    }

    pub fn unpack(&self, bytes: &dyn Bytes, offset: u64) -> Result<Vec<u8>> {
        let fault = |cause: &dyn std::fmt::Display| damaged(format_args!("the frame at byte {offset} {cause}"));
        let stored = bytes.range(offset, self.length as usize)?;
        if crc32fast::hash(&stored) != self.checksum {
            return Err(fault(&"does not match its checksum"));
        }
        zstandard::decompress(&stored, self.weight as usize)
            .map_err(|error| fault(&format_args!("does not unpack to at most {} bytes: {error}", self.weight)))
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        out.extend([self.length, self.weight, self.checksum].map(u32::to_le_bytes).as_flattened());
    }

    pub fn read(cursor: &mut Cursor) -> Result<Self> {
        let [length, weight, checksum] = [cursor.array()?, cursor.array()?, cursor.array()?].map(u32::from_le_bytes);
        if u64::from(weight) > u64::from(length) * EXPANSION as u64 || length == 0 {
            return Err(damaged(format_args!(
                "a frame of {length} bytes claims to hold {weight}, and none may hold over {EXPANSION} times its length"
            )));
        }
        Ok(Self { length, weight, checksum })
    }
}

fn sealed(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

fn unsealed(bytes: &[u8]) -> Option<Cursor<'_>> {
    let (contents, checksum) = bytes.split_last_chunk()?;
    (crc32fast::hash(contents) == u32::from_le_bytes(*checksum)).then(|| Cursor::new(contents))
}

pub(super) fn header(version: u32) -> Vec<u8> {
    sealed([&MAGIC[..], &version.to_le_bytes()].concat())
}

pub(super) fn trailer(directory_offset: u64, directory: Frame) -> Vec<u8> {
    let mut bytes = directory_offset.to_le_bytes().to_vec();
    directory.write(&mut bytes);
    sealed(bytes)
}

/// Checks the header and the trailer, and gives the version, and the directory's offset and contents.
pub(super) fn open(bytes: &dyn Bytes) -> Result<(u32, u64, Vec<u8>)> {
    let length = bytes.length();
    let header = bytes.range(0, length.min(HEADER_BYTES) as usize)?;
    if !header.iter().zip(MAGIC).all(|(&found, due)| found == due) {
        return Err(unsupported("this is not a .vxc file: it does not start as one"));
    }
    let cut_short = || damaged(format_args!("it is cut short, or its end is overwritten, at {length} bytes"));
    if length < HEADER_BYTES {
        return Err(cut_short());
    }
    let mut header = unsealed(&header).ok_or_else(|| damaged("the header does not match its checksum"))?;
    header.take(MAGIC.len())?;
    let version = header.u32()?;
    match version {
        0 => return Err(damaged("there is no version 0 of the format")),
        1..=VERSION => {}
        newer => {
            return Err(unsupported(format_args!(
                "this is a .vxc file of version {newer}, and voxcast {} reads up to version {VERSION}: use a newer one",
                env!("CARGO_PKG_VERSION")
            )));
        }
    }

    let trailer_offset = length.checked_sub(TRAILER_BYTES).ok_or_else(cut_short)?;
    let trailer = bytes.range(trailer_offset, TRAILER_BYTES as usize)?;
    let mut trailer = unsealed(&trailer).ok_or_else(cut_short)?;
    let (offset, frame) = (u64::from_le_bytes(trailer.array()?), Frame::read(&mut trailer)?);
    if offset.checked_add(frame.length.into()) != Some(trailer_offset) {
        let due = offset.saturating_add(u64::from(frame.length) + TRAILER_BYTES);
        return Err(damaged(format_args!("it is {length} bytes long, and its trailer says {due}")));
    }
    limits::DIRECTORY_BYTES.check(frame.weight.into())?;
    Ok((version, offset, frame.unpack(bytes, offset)?))
}
