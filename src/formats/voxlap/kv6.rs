//! `.kv6`: true-colour voxels in column order, followed by the length of each column.

use super::from_bgr;
use super::sprite::Sprite;
use crate::formats::cursor::Cursor;
use crate::formats::error::{Result, damaged};
use crate::warnings::Warnings;
use crate::world::Grid;

pub const MAGIC: &[u8] = b"Kvxl";

pub fn read(bytes: &[u8], warnings: &mut Warnings) -> Result<Grid> {
    let mut file = Cursor::new(bytes);
    let (_magic, size, _pivot) = (file.take(MAGIC.len())?, file.ivec3()?, file.take(12)?);
    let count = file.count(8, "voxels")?;
    let mut sprite = Sprite::new(size, count)?;
    let mut records = file.records::<8>(count)?.iter();
    let _slice_lengths = file.records::<4>(size.x as usize)?;
    let column_lengths = file.records((size.x * size.y) as usize)?.iter().map(|&bytes| u16::from_le_bytes(bytes));

    let total: u64 = column_lengths.clone().map(u64::from).sum();
    if total != count as u64 {
        return Err(damaged(format_args!("it has {count} voxels, and its columns add up to {total}")));
    }
    for (column, length) in (0..).zip(column_lengths) {
        for &[color @ .., z_low, z_high, _faces, _normal] in records.by_ref().take(length.into()) {
            sprite.add(column / size.y, column % size.y, u16::from_le_bytes([z_low, z_high]).into(), from_bgr(color));
        }
    }
    sprite.into_grid(warnings)
}
