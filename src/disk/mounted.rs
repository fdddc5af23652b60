//! The files that a page has been given, behind the part of `std::fs` that the library reads with.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use crate::locks::lock;

/// What a file holds. It is read only as it is needed, so it may be larger than memory.
pub trait Contents: Send + Sync {
    /// Its length in bytes.
    fn length(&self) -> u64;

    /// Fills `buffer` with the bytes from `offset` on, all of which lie within the length.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()>;
}

impl Contents for Vec<u8> {
    fn length(&self) -> u64 {
        self.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        (&self[offset as usize..]).read_exact(buffer)
    }
}

/// Paths sort by their components, so all that is in a folder comes straight after it.
static FILES: Mutex<BTreeMap<PathBuf, Arc<dyn Contents>>> = Mutex::new(BTreeMap::new());

/// Makes a file that the library's functions can open by its path. Folders exist by having files in them.
pub fn mount(path: impl AsRef<Path>, contents: impl Contents + 'static) {
    lock(&FILES).insert(normal(path.as_ref()), Arc::new(contents));
}

/// Removes a file, or a folder with all that is in it. Whatever has a file open can still read it.
pub fn unmount(path: impl AsRef<Path>) {
    let path = normal(path.as_ref());
    lock(&FILES).retain(|file, _| !file.starts_with(&path));
}

fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => normal.push(name),
            Component::ParentDir => _ = normal.pop(),
            _ => {}
        }
    }
    normal
}

pub fn absolute(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    Ok(normal(path.as_ref()))
}

pub fn canonicalize(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    metadata(&path).and(absolute(path))
}

/// A file's length, or none for a folder.
pub struct Metadata(Option<u64>);

impl Metadata {
    pub fn len(&self) -> u64 {
        self.0.unwrap_or_default()
    }

    pub fn is_file(&self) -> bool {
        self.0.is_some()
    }

    pub fn is_dir(&self) -> bool {
        self.0.is_none()
    }

    pub fn is_symlink(&self) -> bool {
        false
    }
}

pub fn metadata(path: impl AsRef<Path>) -> io::Result<Metadata> {
    let path = normal(path.as_ref());
    match lock(&FILES).range(path.clone()..).next() {
        Some((file, contents)) if file.starts_with(&path) => Ok(Metadata((*file == path).then(|| contents.length()))),
        _ => Err(not_given()),
    }
}

fn not_given() -> io::Error {
    io::Error::new(ErrorKind::NotFound, "the page has not been given this file")
}

pub struct DirEntry(PathBuf);

impl DirEntry {
    pub fn path(&self) -> PathBuf {
        self.0.clone()
    }

    pub fn file_name(&self) -> OsString {
        self.0.file_name().unwrap_or_default().into()
    }

    pub fn metadata(&self) -> io::Result<Metadata> {
        metadata(&self.0)
    }
}

pub fn read_dir(path: impl AsRef<Path>) -> io::Result<std::vec::IntoIter<io::Result<DirEntry>>> {
    metadata(&path)?;
    let (folder, files) = (normal(path.as_ref()), lock(&FILES));
    let inside = files.range(folder.clone()..).map_while(|(file, _)| file.strip_prefix(&folder).ok());
    let mut names = Vec::from_iter(inside.filter_map(|rest| rest.iter().next()));
    names.dedup();
    Ok(Vec::from_iter(names.into_iter().map(|name| Ok(DirEntry(path.as_ref().join(name))))).into_iter())
}

/// An open file. One that is being written gathers its bytes in memory.
pub struct File {
    contents: Arc<dyn Contents>,
    position: u64,
    pub(super) written: Mutex<Vec<u8>>,
}

impl File {
    pub(crate) fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        lock(&FILES).get(&normal(path.as_ref())).cloned().map(Self::of).ok_or_else(not_given)
    }

    pub(super) fn of(contents: Arc<dyn Contents>) -> Self {
        Self { contents, position: 0, written: Mutex::default() }
    }

    pub(crate) fn metadata(&self) -> io::Result<Metadata> {
        Ok(Metadata(Some(self.contents.length())))
    }

    pub(crate) fn read_from(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.contents.length().saturating_sub(offset).min(buffer.len() as u64) as usize;
        if count > 0 {
            self.contents.read_at(offset, &mut buffer[..count])?;
        }
        Ok(count)
    }
}

impl Read for File {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.read_from(self.position, buffer).inspect(|&count| self.position += count as u64)
    }
}

impl Seek for File {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.contents.length().checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
