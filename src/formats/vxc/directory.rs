//! The directory: all of a save but its chunks, and where those are.

use glam::{DQuat, DVec3};

use super::Generator;
use super::container::HEADER_BYTES;
use super::limits::{self, Limit};
use super::page::{self, Page};
use crate::formats::cursor::Cursor;
use crate::formats::error::{Result, damaged};
use crate::world::Transform;

/// What follows the table of blocks. Grids are named by their index.
#[derive(Debug, Default)]
pub(super) struct Directory {
    /// The sorted pages of each grid.
    pub grids: Vec<Vec<Page>>,
    pub objects: Vec<SavedObject>,
    pub generator: Option<Generator>,
    /// The grid that holds the edits of an endless world, and the camera's position.
    pub endless: Option<(usize, DVec3)>,
}

#[derive(Debug)]
pub(super) struct SavedObject {
    pub grid: usize,
    pub transform: Transform,
    pub visible: bool,
    pub layers: u32,
}

impl Directory {
    const OBJECT_BYTES: usize = 73;

    pub fn check_limits(&self) -> Result<()> {
        let total = |of: fn(&Page) -> u32| self.grids.iter().flatten().map(|page| u64::from(of(page))).sum();
        limits::GRIDS.check(self.grids.len() as u64)?;
        limits::OBJECTS.check(self.objects.len() as u64)?;
        limits::CHUNKS.check(total(|page| page.present.count_ones()))?;
        limits::WEIGHT.check(total(|page| page.frame.weight))
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        write_index(self.grids.len(), out);
        for pages in &self.grids {
            write_index(pages.len(), out);
            pages.iter().for_each(|page| page.write(out));
        }
        write_index(self.objects.len(), out);
        for SavedObject { grid, transform, visible, layers } in &self.objects {
            write_index(*grid, out);
            write_floats(&transform.translation.to_array(), out);
            write_floats(&transform.rotation.to_array(), out);
            write_floats(&[transform.scale], out);
            out.extend(layers.to_le_bytes());
            out.push(u8::from(*visible));
        }
        out.push(u8::from(self.generator.is_some()));
        if let Some(generator) = &self.generator {
            write_bytes(generator.name.as_bytes(), out);
            out.extend(generator.version.to_le_bytes());
            out.extend(generator.seed.to_le_bytes());
            write_bytes(&generator.settings, out);
        }
        out.push(u8::from(self.endless.is_some()));
        if let Some((grid, eye)) = self.endless {
            write_index(grid, out);
            write_floats(&eye.to_array(), out);
        }
    }

    /// `pages_end` is where the directory starts in the file, and so where its pages must end.
    pub fn read(cursor: &mut Cursor, pages_end: u64) -> Result<Self> {
        let (mut directory, mut offset) = (Self::default(), HEADER_BYTES);
        for _ in 0..read_count(cursor, 4, "grids", limits::GRIDS)? {
            directory.grids.push(read_pages(cursor, &mut offset)?);
        }
        if offset != pages_end {
            return Err(damaged(format_args!("the pages end at byte {offset}, and the directory is at {pages_end}")));
        }
        directory.check_limits()?;

        let grid_count = directory.grids.len();
        let read_grid = |cursor: &mut Cursor| match cursor.length()? {
            grid if grid < grid_count => Ok(grid),
            grid => Err(damaged(format_args!("grid {grid} is used, and there are {grid_count}"))),
        };
        for _ in 0..read_count(cursor, Self::OBJECT_BYTES, "objects", limits::OBJECTS)? {
            directory.objects.push(SavedObject {
                grid: read_grid(cursor)?,
                transform: Transform {
                    translation: read_floats(cursor)?.into(),
                    rotation: DQuat::from_array(read_floats(cursor)?),
                    scale: f64::from_le_bytes(cursor.array()?),
                },
                layers: cursor.u32()?,
                visible: read_flag(cursor)?,
            });
        }
        if read_flag(cursor)? {
            directory.generator = Some(Generator {
                name: read_text(cursor)?.to_owned(),
                version: cursor.u32()?,
                seed: u64::from_le_bytes(cursor.array()?),
                settings: cursor.prefixed_bytes()?.to_vec(),
            });
        }
        if read_flag(cursor)? {
            let (grid, eye) = (read_grid(cursor)?, DVec3::from(read_floats(cursor)?));
            if !eye.is_finite() {
                return Err(damaged(format_args!("the camera is at {eye}")));
            }
            directory.endless = Some((grid, eye));
        }
        match cursor.rest().len() {
            0 => Ok(directory),
            spare => Err(damaged(format_args!("{spare} bytes are left over in the directory"))),
        }
    }
}

fn read_pages(cursor: &mut Cursor, offset: &mut u64) -> Result<Vec<Page>> {
    let mut pages: Vec<Page> = Vec::new();
    for _ in 0..read_count(cursor, Page::RECORD_BYTES, "pages", limits::CHUNKS)? {
        let page = Page::read(cursor, *offset)?;
        if pages.last().is_some_and(|last| page::order(last.key) >= page::order(page.key)) {
            return Err(damaged(format_args!("page {} is out of order", page.key)));
        }
        *offset += u64::from(page.frame.length);
        pages.push(page);
    }
    Ok(pages)
}

pub(super) fn read_count(cursor: &mut Cursor, item_bytes: usize, items: &str, limit: Limit) -> Result<usize> {
    let count = cursor.count(item_bytes, items)?;
    limit.check(count as u64).map(|()| count)
}

pub(super) fn write_index(index: usize, out: &mut Vec<u8>) {
    out.extend((index as u32).to_le_bytes());
}

pub(super) fn write_floats(floats: &[f64], out: &mut Vec<u8>) {
    out.extend(floats.iter().flat_map(|float| float.to_le_bytes()));
}

pub(super) fn read_floats<const N: usize>(cursor: &mut Cursor) -> Result<[f64; N]> {
    let floats = cursor.records(N)?;
    Ok(std::array::from_fn(|index| f64::from_le_bytes(floats[index])))
}

pub(super) fn read_flag(cursor: &mut Cursor) -> Result<bool> {
    match cursor.array()? {
        [flag @ (0 | 1)] => Ok(flag == 1),
        [other] => Err(damaged(format_args!("a flag in the directory is {other}"))),
    }
}

pub(super) fn write_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    write_index(bytes.len(), out);
    out.extend(bytes);
}

pub(super) fn read_text<'a>(cursor: &mut Cursor<'a>) -> Result<&'a str> {
    str::from_utf8(cursor.prefixed_bytes()?).map_err(|_| damaged("a name in the directory is not UTF-8"))
}
