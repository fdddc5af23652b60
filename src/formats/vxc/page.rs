//! Pages: the chunks of a 4³ block of positions, compressed together.

use glam::IVec3;

use super::block_table::{BlockCodes, BlockIds};
use super::chunk_coding;
use super::container::{Bytes, Frame};
use crate::formats::cursor::Cursor;
use crate::formats::error::{Result, damaged};
use crate::world::{Chunk, Grid};

/// A page's entry in the directory.
#[derive(Clone, Copy, Debug)]
pub(super) struct Page {
    /// The positions of its chunks, divided by four and rounded down.
    pub key: IVec3,
    /// A bit for each chunk that it holds.
    pub present: u64,
    pub frame: Frame,
    /// Where the frame starts. Frames follow one another, so this is not stored.
    pub offset: u64,
}

pub(super) fn key_of(position: IVec3) -> IVec3 {
    position >> 2
}

/// Pages are sorted by this.
pub(super) fn order(key: IVec3) -> [i32; 3] {
    [key.z, key.x, key.y]
}

/// Chunks are sorted by this within their page.
pub(super) fn bit_of(position: IVec3) -> i32 {
    (position.x & 3) | (position.z & 3) << 2 | (position.y & 3) << 4
}

impl Page {
    pub const RECORD_BYTES: usize = 32;

    /// Compresses the sorted chunks of one page. Its offset is left at zero.
    pub fn compress(chunks: &[(IVec3, &Chunk)], codes: &BlockCodes) -> Result<(Self, Vec<u8>)> {
        let (mut drafts, mut present, mut weight) = ([Vec::new(), Vec::new()], 0, 0);
        for &(position, chunk) in chunks {
            present |= 1 << bit_of(position);
            weight += chunk_coding::write(chunk, |voxel| codes.code_of(voxel), &mut drafts);
        }
        // Runs that are shorter often compress worse, so only trying tells which wins.
        let mut best = Frame::compress(&drafts[0], weight)?;
        if drafts[1].len() < drafts[0].len() {
            best = std::cmp::min_by_key(best, Frame::compress(&drafts[1], weight)?, |(frame, _)| frame.length);
        }
        let (frame, stored) = best;
        Ok((Self { key: key_of(chunks[0].0), present, frame, offset: 0 }, stored))
    }

    pub fn positions(&self) -> impl Iterator<Item = IVec3> {
        let bits = (0..64).filter(|bit| self.present >> bit & 1 == 1);
        bits.map(|bit| self.key * 4 + (IVec3::new(bit, bit >> 4, bit >> 2) & 3))
    }

    pub fn unpack(&self, bytes: &dyn Bytes, blocks: &BlockIds) -> Result<Vec<(IVec3, Chunk)>> {
        let contents = self.frame.unpack(bytes, self.offset)?;
        let (mut cursor, mut chunks, mut total) = (Cursor::new(&contents), Vec::new(), 0);
        for position in self.positions() {
            let (chunk, weight) = chunk_coding::read(&mut cursor, |code| blocks.voxel_of(code))?;
            chunks.push((position, chunk));
            total += weight;
        }
        if total != self.frame.weight as usize || !cursor.rest().is_empty() {
            return Err(damaged(format_args!("the page at byte {} does not hold what its entry says", self.offset)));
        }
        Ok(chunks)
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        out.extend(self.key.to_array().map(i32::to_le_bytes).as_flattened());
        out.extend(self.present.to_le_bytes());
        self.frame.write(out);
    }

    pub fn read(cursor: &mut Cursor, offset: u64) -> Result<Self> {
        let (key, present, frame) = (cursor.ivec3()?, u64::from_le_bytes(cursor.array()?), Frame::read(cursor)?);
        if !Grid::is_chunk_position(key.saturating_mul(IVec3::splat(4))) {
            return Err(damaged(format_args!("page {key} lies beyond the cells that 32 bits reach")));
        }
        let count = present.count_ones() as usize;
        if count == 0 || frame.weight as usize > count * chunk_coding::MAX_WEIGHT {
            return Err(damaged(format_args!("page {key} claims {} bytes for {count} chunks", frame.weight)));
        }
        Ok(Self { key, present, frame, offset })
    }
}
