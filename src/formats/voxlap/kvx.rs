//! `.kvx`: runs of palette indices, found through two tables of offsets. Only the finest mip level is read.

use glam::IVec3;

use super::sprite::Sprite;
use crate::formats::cursor::Cursor;
use crate::formats::error::{Result, damaged};
use crate::warnings::Warnings;
use crate::world::{Grid, Voxel};

const PALETTE_BYTES: usize = 768;

/// There is no signature, but the first offset equals the length of the tables, which follows from the size.
pub fn is_kvx(bytes: &[u8]) -> bool {
    let mut file = Cursor::new(bytes);
    let mut check = || -> Result<bool> {
        let (_length, size, _pivot, first_offset) = (file.length()?, file.ivec3()?, file.ivec3()?, file.i32()?);
        let (x, y) = (i128::from(size.x), i128::from(size.y));
        Ok(size.cmpgt(IVec3::ZERO).all() && i128::from(first_offset) == 4 * (x + 1) + 2 * x * (y + 1))
    };
    check().unwrap_or(false)
}

pub fn read(bytes: &[u8], warnings: &mut Warnings) -> Result<Grid> {
    let mut file = Cursor::new(bytes);
    let length = file.length()?;
    let mut level = file.section(length)?;
    let palette = read_palette(file, warnings)?;
    let (size, _pivot) = (level.ivec3()?, level.ivec3()?);
    let mut sprite = Sprite::new(size, length)?;

    let data_start = level.offset();
    let slice_offsets = level.records(size.x as usize + 1)?;
    let column_offsets = level.records((size.x * (size.y + 1)) as usize)?.chunks(size.y as usize + 1);
    for ((x, &slice), columns) in (0..).zip(slice_offsets).zip(column_offsets) {
        let offset = |y: i32| {
            let within_slice = u16::from_le_bytes(columns[y as usize]);
            (u32::from_le_bytes(slice) as usize).saturating_add(data_start + usize::from(within_slice))
        };
        for y in 0..size.y {
            // Columns that shared their data could make any number of voxels from a small file.
            let (Some(gap), Some(length)) =
                (offset(y).checked_sub(level.offset()), offset(y + 1).checked_sub(offset(y)))
            else {
                return Err(damaged(format_args!("the offsets of column ({x}, {y}) run backwards")));
            };
            level.take(gap)?;
            let mut column = level.section(length)?;
            while !column.rest().is_empty() {
                let [top, length, _faces] = column.array()?;
                for (z, &index) in (i32::from(top)..).zip(column.take(length.into())?) {
                    sprite.add(x, y, z, palette[usize::from(index)]);
                }
            }
        }
    }
    sprite.into_grid(warnings)
}

/// Skips the coarser levels. The palette has six bits a channel, though some tools write eight.
fn read_palette(mut file: Cursor, warnings: &mut Warnings) -> Result<Vec<Voxel>> {
    while file.rest().len() > PALETTE_BYTES {
        let length = file.length()?;
        file.take(length)?;
    }
    let colors = file.records::<3>(256)?;
    // The last entry stands for transparency in the Build engine, and tools put anything there.
    let brightest = colors[..255].as_flattened().iter().copied().max().unwrap_or(0);
    if brightest > 63 {
        warnings.add(format_args!(
            "the palette has values up to {brightest}, not 63, and was read as eight bits a channel"
        ));
        return Ok(colors.iter().copied().map(Voxel::color).collect());
    }
    let widen = |channel: u8| channel.min(63) << 2 | channel.min(63) >> 4;
    Ok(colors.iter().map(|color| Voxel::color(color.map(widen))).collect())
}
