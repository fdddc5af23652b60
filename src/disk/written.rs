//! The files that have been written in a page, until the program takes them.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::File;
use crate::locks::lock;

static WRITTEN: Mutex<Vec<(PathBuf, Vec<u8>)>> = Mutex::new(Vec::new());

/// The files that have been written since the last call, to offer as downloads.
pub fn take_written() -> Vec<(PathBuf, Vec<u8>)> {
    std::mem::take(&mut lock(&WRITTEN))
}

/// Runs `write`, and if it succeeds keeps the bytes for [`take_written`].
pub fn write_atomically<E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> Result<(), E>,
) -> Result<(), E> {
    let file = File::of(Arc::new(Vec::new()));
    let mut writer = BufWriter::new(&file);
    write(&mut writer)?;
    writer.flush()?;
    lock(&WRITTEN).push((path.into(), std::mem::take(&mut lock(&file.written))));
    Ok(())
}

/// A page has no pipes or devices.
pub fn is_stream(_: &Path) -> bool {
    false
}

/// Calls `end`. A page has no temporary files to remove first.
pub fn abandon_writes<T>(end: impl FnOnce() -> T) -> T {
    end()
}

#[cfg(feature = "meshes")]
pub fn create_dir_all(_: &Path) -> io::Result<()> {
    Ok(())
}

impl Write for &File {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut written = lock(&self.written);
        written.try_reserve(bytes.len())?;
        written.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
