//! A region file: a table of 32 × 32 columns, each compressed alone in sectors of 4 KiB.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::IVec2;

use super::compression;
use crate::disk::File;
use crate::formats::error::{Result, damaged};
use crate::formats::limits;
use crate::formats::minecraft::nbt::Document;

/// Columns along each side.
pub(crate) const SIDE: i32 = 32;
const SLOTS: usize = 1024;
const SECTOR: u64 = 4096;
/// The places of the columns, and then the times at which they were saved.
const HEADER_SECTORS: u64 = 2;
/// Added to the kind of compression if the data is in a file of its own.
const EXTERNAL: u8 = 128;

/// Where a region's bytes are.
#[derive(Clone)]
pub(super) enum Store {
    File(PathBuf),
    Memory(Arc<[u8]>),
}

trait Stream: Read + Seek {}
impl<T: Read + Seek> Stream for T {}

#[derive(Clone, Copy, Default)]
struct Slot {
    sector: u64,
    sectors: u64,
    /// Whether another slot claims some of its sectors.
    is_shared: bool,
}

/// An open region. The game may move columns at any time, so it is kept only while a few are read.
pub(super) struct Region {
    stream: Box<dyn Stream>,
    length: u64,
    header: Vec<u8>,
    slots: Vec<Slot>,
    folder: Option<PathBuf>,
}

/// The place that a name such as `r.-1.2.mca` gives.
pub(super) fn position_in_name(path: &Path, extension: &str) -> Option<IVec2> {
    let name = path.file_name()?.to_str()?.to_ascii_lowercase();
    let (x, z) = name.strip_prefix("r.")?.strip_suffix(extension)?.strip_suffix('.')?.split_once('.')?;
    Some(IVec2::new(x.parse().ok()?, z.parse().ok()?))
}

impl Region {
    pub fn open(store: &Store) -> io::Result<Self> {
        let (mut stream, folder): (Box<dyn Stream>, _) = match store {
            Store::File(path) => (Box::new(File::open(path)?), path.parent().map(Path::to_owned)),
            Store::Memory(bytes) => (Box::new(io::Cursor::new(bytes.clone())), None),
        };
        let mut header = Vec::with_capacity((HEADER_SECTORS * SECTOR) as usize);
        stream.by_ref().take(HEADER_SECTORS * SECTOR).read_to_end(&mut header)?;
        let length = stream.seek(SeekFrom::End(0))?;
        let mut slots = vec![Slot::default(); SLOTS];
        for (slot, word) in slots.iter_mut().zip(header.as_chunks().0) {
            let word = u64::from(u32::from_be_bytes(*word));
            (slot.sector, slot.sectors) = (word >> 8, word & 255);
        }
        mark_shared(&mut slots);
        Ok(Self { stream, length, header, slots, folder })
    }

    /// The columns that it lists, counted from its corner.
    pub fn columns(&self) -> impl Iterator<Item = IVec2> + use<> {
        let listed = (0..).zip(self.slots.clone()).filter(|(_, slot)| slot.sector + slot.sectors > 0);
        listed.map(|(index, _)| IVec2::new(index % SIDE, index / SIDE))
    }

    /// It changes whenever the game saves a column.
    pub fn checksum(&self) -> u32 {
        crc32fast::hash(&self.header)
    }

    /// Regions have no signature. This is whether some slot leads to what a column starts with.
    pub fn is_plausible(&mut self) -> bool {
        self.columns()
            .any(|column| self.head(column).is_ok_and(|(_, kind)| compression::KINDS.contains(&(kind & !EXTERNAL))))
    }

    /// Whether another column claims the same bytes, so that they may be that one's.
    pub fn is_shared(&self, column: IVec2) -> bool {
        self.slot(column).is_shared
    }

    fn slot(&self, column: IVec2) -> Slot {
        let within = column & (SIDE - 1);
        self.slots[(within.x + SIDE * within.y) as usize]
    }

    /// The length of a column's data and its kind of compression. The stream is left at the data.
    fn head(&mut self, column: IVec2) -> Result<(u64, u8)> {
        let Slot { sector, sectors, .. } = self.slot(column);
        let (start, mut head) = (sector * SECTOR, [0; 5]);
        if sector < HEADER_SECTORS || start + head.len() as u64 > self.length {
            return Err(damaged(format_args!(
                "it starts at byte {start}, and the columns lie from 8192 to {}",
                self.length
            )));
        }
        self.stream.seek(SeekFrom::Start(start))?;
        self.stream.read_exact(&mut head)?;
        let [length @ .., kind] = head;
        match u64::from(u32::from_be_bytes(length)) {
            length if length == 0 || length + 4 > sectors * SECTOR => {
                Err(damaged(format_args!("it has {length} bytes, in {sectors} sectors of {SECTOR}")))
            }
            length => Ok((length - 1, kind)),
        }
    }

    /// The NBT of the column at a place of the world, if the region lists it.
    pub fn read(&mut self, column: IVec2) -> Result<Option<Document>> {
        let slot = self.slot(column);
        if slot.sector + slot.sectors == 0 {
            return Ok(None);
        }
        let (length, kind) = self.head(column)?;
        let mut bytes = Vec::new();
        if kind & EXTERNAL == 0 {
            // Some writers state a length that is one short.
            let length = if slot.is_shared { length.min(limits::SHARED_COLUMN_BYTES.most) } else { length } + 1;
            bytes.reserve_exact(length as usize);
            self.stream.by_ref().take(length).read_to_end(&mut bytes)?;
        } else {
            let name = format!("c.{}.{}.mcc", column.x, column.y);
            let path = self.folder.as_ref().map(|folder| folder.join(&name)).filter(|path| crate::disk::is_file(path));
            let opened = path.map_or(Err(io::ErrorKind::NotFound.into()), File::open);
            let file = opened.map_err(|error| damaged(format_args!("it is kept in {name}: {error}")))?;
            limits::COLUMN_BYTES.check(file.metadata()?.len())?;
            file.take(limits::COLUMN_BYTES.most).read_to_end(&mut bytes)?;
        }
        // A thousand slots can share one bomb.
        let most = if slot.is_shared { limits::SHARED_COLUMN_BYTES } else { limits::column_bytes(bytes.len()) };
        compression::unpack(kind & !EXTERNAL, &bytes, most).map(Some)
    }
}

fn mark_shared(slots: &mut [Slot]) {
    let mut listed = Vec::from_iter(slots.iter_mut().filter(|slot| slot.sectors > 0));
    listed.sort_unstable_by_key(|slot| slot.sector);
    let mut taken_to = 0;
    for index in 0..listed.len() {
        let end = listed[index].sector + listed[index].sectors;
        let meets_next = listed.get(index + 1).is_some_and(|next| next.sector < end);
        listed[index].is_shared = listed[index].sector < taken_to || meets_next;
        taken_to = end.max(taken_to);
    }
}
