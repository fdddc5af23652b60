//! Reads a save, whole or a few chunks at a time.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use glam::{DVec3, IVec3};
use rayon::prelude::*;

use super::block_table::BlockIds;
use super::container::{self, Bytes};
use super::directory::{Directory, SavedObject};
use super::page::{self, Page};
use super::{Endless, Error, Generator, World, parts, sections, shapes};
use crate::blocks::Palette;
use crate::disk::File;
use crate::formats::cursor::Cursor;
use crate::formats::format::refuse_folder;
use crate::formats::load::Progress;
use crate::locks::lock;
use crate::world::{CellBox, Chunk, Grid, Object, Scene};

/// An open save, from which any number of threads read chunks. Opening reads only the directory.
///
/// Grids are named by their index, in the order of [`Scene::grids`].
pub struct Reader {
    bytes: Box<dyn Bytes>,
    path: Option<PathBuf>,
    contents: Contents,
}

struct Contents {
    palette: Palette,
    blocks: BlockIds,
    blocks_checksum: u32,
    directory: Directory,
    /// The sections that can be read only once there is a scene.
    objects: Option<Vec<u8>>,
    parts: Option<Vec<u8>>,
}

struct Seekable<R> {
    stream: Mutex<R>,
    length: u64,
}

impl<R: Read + Seek + Send> Bytes for Seekable<R> {
    fn length(&self) -> u64 {
        self.length
    }

    fn range(&self, offset: u64, length: usize) -> io::Result<Cow<'_, [u8]>> {
        let mut bytes = vec![0; length];
        let mut stream = lock(&self.stream);
        stream.seek(SeekFrom::Start(offset))?;
        stream.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

impl Reader {
    /// Opens the save at `path`, and takes its blocks into `palette`. Errors, later ones too, name the file.
    pub fn open(path: impl AsRef<Path>, palette: Palette) -> Result<Self, Error> {
        let path = path.as_ref();
        let reader = refuse_folder(path).and_then(|()| Self::new(File::open(path)?, palette));
        Ok(Self { path: Some(path.to_owned()), ..reader.map_err(|error| error.in_file(path))? })
    }

    /// Opens the save that fills `stream`, and takes its blocks into `palette`.
    pub fn new(mut stream: impl Read + Seek + Send + 'static, palette: Palette) -> Result<Self, Error> {
        let bytes = Seekable { length: stream.seek(SeekFrom::End(0))?, stream: Mutex::new(stream) };
        Ok(Self { contents: Contents::read(&bytes, palette)?, bytes: Box::new(bytes), path: None })
    }

    /// The palette that the chunks' blocks refer to: the one given, with the save's blocks added.
    pub fn palette(&self) -> &Palette {
        &self.contents.palette
    }

    /// What made the world, if a generator did.
    pub fn generator(&self) -> Option<&Generator> {
        self.contents.directory.generator.as_ref()
    }

    /// Where the camera was, if the world is endless.
    pub fn endless_eye(&self) -> Option<DVec3> {
        self.contents.directory.endless.map(|(_, eye)| eye)
    }

    /// The number of grids.
    pub fn grid_count(&self) -> usize {
        self.contents.directory.grids.len()
    }

    fn pages(&self, grid: usize) -> &[Page] {
        self.contents.directory.grids.get(grid).map_or(&[], Vec::as_slice)
    }

    /// Tells one saved grid from another, by the checksums of its pages and of the blocks that they refer to.
    pub(crate) fn fingerprint(&self, grid: usize) -> u64 {
        let mut records = Vec::new();
        self.pages(grid).iter().for_each(|page| page.write(&mut records));
        u64::from(self.contents.blocks_checksum) << 32 | u64::from(crc32fast::hash(&records))
    }

    /// The positions of a grid's saved chunks.
    pub fn positions(&self, grid: usize) -> impl Iterator<Item = IVec3> {
        self.pages(grid).iter().flat_map(Page::positions)
    }

    /// The chunk saved at a position of a grid, if there is one.
    pub fn chunk(&self, grid: usize, position: IVec3) -> Result<Option<Chunk>, Error> {
        Ok(self.chunks_in(grid, CellBox::at(position))?.pop().map(|(_, chunk)| chunk))
    }

    /// The chunks saved within a box of positions. Neighbours are stored together, so this beats asking one by one.
    pub fn chunks_in(&self, grid: usize, positions: CellBox) -> Result<Vec<(IVec3, Chunk)>, Error> {
        let (pages, keys) =
            (self.pages(grid), CellBox::new(page::key_of(positions.min()), page::key_of(positions.max())));
        let first = pages.partition_point(|page| page::order(page.key) < page::order(keys.min()));
        let end = pages.partition_point(|page| page::order(page.key) <= page::order(keys.max()));
        let is_wanted = |page: &&Page| keys.contains(page.key) && page.positions().any(|at| positions.contains(at));
        let mut chunks = Vec::new();
        for page in pages[first..end].iter().filter(is_wanted) {
            let unpacked =
                page.unpack(&*self.bytes, &self.contents.blocks).map_err(|error| named(error, &self.path))?;
            chunks.extend(unpacked.into_iter().filter(|(position, _)| positions.contains(*position)));
        }
        Ok(chunks)
    }

    /// Reads all the rest, on all cores.
    pub fn into_world(self) -> Result<World, Error> {
        self.contents.into_world(&*self.bytes, &Progress::default()).map_err(|error| named(error, &self.path))
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("path", &self.path).field("grids", &self.grid_count()).finish_non_exhaustive()
    }
}

fn named(error: Error, path: &Option<PathBuf>) -> Error {
    match path {
        Some(path) => error.in_file(path),
        None => error,
    }
}

pub(super) fn read_all(bytes: &[u8], palette: Palette, progress: &Progress) -> Result<World, Error> {
    Contents::read(&bytes, palette)?.into_world(&bytes, progress)
}

impl Contents {
    fn read(bytes: &dyn Bytes, mut palette: Palette) -> Result<Self, Error> {
        let (version, offset, contents) = container::open(bytes)?;
        let mut cursor = Cursor::new(&contents);
        let mut sections = if version >= 2 { sections::read(&mut cursor)? } else { Default::default() };
        let forms = sections.remove(&sections::SHAPES).map(shapes::read).transpose()?.unwrap_or_default();
        let blocks = BlockIds::read(&mut cursor, forms, &mut palette)?;
        let blocks_checksum = crc32fast::hash(&contents[..cursor.offset()]);
        let [objects, parts] =
            [sections::OBJECTS, sections::PARTS].map(|tag| Some(sections.remove(&tag)?.rest().to_vec()));
        Ok(Self { directory: Directory::read(&mut cursor, offset)?, objects, parts, blocks, blocks_checksum, palette })
    }

    fn into_world(self, bytes: &dyn Bytes, progress: &Progress) -> Result<World, Error> {
        let Directory { grids, objects, generator, endless } = self.directory;
        let page_count = grids.iter().map(Vec::len).sum();
        let unpack = |page: &Page| page.unpack(bytes, &self.blocks).inspect(|_| progress.step(page_count));
        let (mut scene, mut ids, mut cleared) = (Scene::with_palette(self.palette), Vec::new(), Vec::new());
        for (index, pages) in grids.iter().enumerate() {
            let pages: Vec<_> = pages.par_iter().map(unpack).collect::<Result<_, _>>()?;
            if endless.is_some_and(|(grid, _)| grid == index) {
                cleared.extend(pages.iter().flatten().filter(|(_, chunk)| chunk.is_empty()).map(|(at, _)| *at));
            }
            ids.push(scene.add_grid(pages.into_iter().flatten().collect::<Grid>()));
        }
        let add = |SavedObject { grid, transform, visible, layers }| {
            scene.add_object(Object { visible, layers, ..Object::new(ids[grid], transform) })
        };
        let objects: Vec<_> = objects.into_iter().map(add).collect();
        if let Some(section) = &self.objects {
            parts::read_objects(Cursor::new(section), &objects, &mut scene)?;
        }
        let document =
            self.parts.map(|section| parts::read_document(Cursor::new(&section), &ids, &mut scene)).transpose()?;
        Ok(World {
            scene,
            document,
            generator,
            endless: endless.map(|(grid, eye)| Endless { grid: ids[grid], cleared, eye }),
        })
    }
}
