//! Reading a slice of bytes without ever running off its end.

use glam::IVec3;

use super::error::{Result, damaged};

/// A position in a file. Numbers are little-endian.
#[derive(Clone)]
pub(super) struct Cursor<'a> {
    rest: &'a [u8],
    /// Where `rest` starts in the file, for messages.
    offset: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, offset: 0 }
    }

    pub fn offset(&self) -> usize {
        self.offset
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    #[inline]
    pub fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        let Some((taken, rest)) = self.rest.split_at_checked(length) else {
            let (offset, left) = (self.offset, self.rest.len());
            return Err(damaged(format_args!("cut short at byte {offset}: {length} bytes are due and {left} remain")));
        };
        self.rest = rest;
        self.offset += length;
        Ok(taken)
    }

    /// Takes `length` bytes as a cursor of their own.
    pub fn section(&mut self, length: usize) -> Result<Self> {
        let offset = self.offset;
        Ok(Self { rest: self.take(length)?, offset })
    }

    /// Takes `count` records of `N` bytes.
    #[inline]
    pub fn records<const N: usize>(&mut self, count: usize) -> Result<&'a [[u8; N]]> {
        Ok(self.take(count.saturating_mul(N))?.as_chunks().0)
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.records(1)?[0])
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn i32(&mut self) -> Result<i32> {
        self.array().map(i32::from_le_bytes)
    }

    pub fn f32(&mut self) -> Result<f32> {
        self.array().map(f32::from_le_bytes)
    }

    pub fn ivec3(&mut self) -> Result<IVec3> {
        Ok(IVec3::new(self.i32()?, self.i32()?, self.i32()?))
    }

    /// A 32-bit length in bytes.
    pub fn length(&mut self) -> Result<usize> {
        self.array().map(|bytes| u32::from_le_bytes(bytes) as usize)
    }

    /// A 32-bit length, and then that many bytes.
    pub fn prefixed_bytes(&mut self) -> Result<&'a [u8]> {
        let length = self.length()?;
        self.take(length)
    }

    /// A 32-bit count of items that follow, each of at least `item_bytes`. They are known to have room.
    pub fn count(&mut self, item_bytes: usize, items: &str) -> Result<usize> {
        let (offset, count) = (self.offset, self.length()?);
        let room = self.rest.len() / item_bytes;
        if count > room {
            return Err(damaged(format_args!("byte {offset} counts {count} {items}, and there is room for {room}")));
        }
        Ok(count)
    }
}
