//! The four ways in which a region stores a chunk.

use std::hash::Hasher;

use flate2::bufread::{GzDecoder, ZlibDecoder};

use crate::formats::cursor::Cursor;
use crate::formats::error::{Result, damaged, unsupported};
use crate::formats::limits::{self, Limit};
use crate::formats::minecraft::nbt::Document;

pub(super) const KINDS: std::ops::RangeInclusive<u8> = 1..=4;

/// `most` bounds the bytes once decompressed.
pub(super) fn unpack(kind: u8, bytes: &[u8], most: Limit) -> Result<Document> {
    let most_tags = limits::column_tags(bytes.len(), most);
    let inflate = |source| Document::inflate(source, most, most_tags);
    match kind {
        1 => inflate(Box::new(GzDecoder::new(bytes))),
        2 => inflate(Box::new(ZlibDecoder::new(bytes))),
        3 => inflate(Box::new(bytes)),
        4 => Document::inflate(Box::new(&lz4_blocks(bytes, most)?[..]), most, most_tags),
        _ => Err(unsupported(format_args!("its compression is number {kind}, and the game's are 1 to 4"))),
    }
}

/// The stream of lz4-java, which is not an LZ4 frame: blocks with a header each, and an empty one at the end.
fn lz4_blocks(bytes: &[u8], most: Limit) -> Result<Vec<u8>> {
    const MAGIC: &[u8] = b"LZ4Block";
    const STORED: u8 = 0x10;
    const SEED: u32 = 0x9747_b28c;
    let (mut cursor, mut all) = (Cursor::new(bytes), Vec::new());
    loop {
        if cursor.take(MAGIC.len())? != MAGIC {
            return Err(damaged("an LZ4 block lacks its signature"));
        }
        let (method, stored, length, checksum) =
            (cursor.take(1)?[0] & 0xf0, cursor.u32()?, cursor.u32()?, cursor.u32()?);
        if length == 0 {
            return Ok(all);
        }
        most.check(all.len() as u64 + u64::from(length))?;
        let (start, block) = (all.len(), cursor.take(stored as usize)?);
        if method == STORED {
            all.extend_from_slice(block);
        } else {
            all.extend(lz4_flex::decompress(block, length as usize).map_err(damaged)?);
        }
        let mut hash = twox_hash::XxHash32::with_seed(SEED);
        hash.write(&all[start..]);
        if hash.finish() as u32 & 0x0fff_ffff != checksum {
            return Err(damaged("an LZ4 block fails its checksum"));
        }
        // Some writers leave the empty block out.
        if cursor.rest().len() < MAGIC.len() {
            return Ok(all);
        }
    }
}
