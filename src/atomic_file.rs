//! Writing a file so that a failure leaves the old one whole.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

/// Runs `write` on a temporary file beside `path`, and moves that into place only once it is on the disk.
///
/// A link is followed and keeps pointing at the file, and an existing file keeps its permissions. A pipe or a
/// device, which cannot be replaced, is written directly.
pub fn write_atomically<E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> Result<(), E>,
) -> Result<(), E> {
    let write_through = |file: &File| -> Result<(), E> {
        let mut writer = BufWriter::new(file);
        write(&mut writer)?;
        Ok(io::Write::flush(&mut writer)?)
    };
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return write_through(&File::options().write(true).open(path)?);
    }
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    // The limit ends a loop of links.
    let path = std::iter::successors(Some(path.to_owned()), follow).take(40).last().unwrap_or_default();
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Creating the file ourselves gives it the usual permissions, and errors that do not name the temporary path.
    let temporary = tempfile::Builder::new().prefix(".voxcast-").make_in(folder, |path| File::create_new(path))?;
    if let Some(metadata) = existing {
        temporary.as_file().set_permissions(metadata.permissions())?;
    }
    write_through(temporary.as_file())?;
    temporary.as_file().sync_all()?;
    temporary.persist(&path).map_err(|failure| failure.error)?;
    // The rename itself lasts only once the folder is synced. Not every system can do that.
    File::open(folder).and_then(|folder| folder.sync_all()).ok();
    Ok(())
}
