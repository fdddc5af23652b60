//! The one way that an output reaches the disk: whole or not at all, where the user said, with the owner and
//! permissions that it had, and leaving no temporary file.

mod destination;
mod unfinished;

use std::fs::{File, Metadata};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use destination::Destination;
use unfinished::Unfinished;
pub use unfinished::abandon_writes;

/// Runs `write` on a temporary file beside `path`, and moves that into place only once it is on the disk.
///
/// A link is followed and keeps pointing at the file. An existing file keeps its owner and permissions, and a
/// read-only one is refused before `write` runs. If the finished file cannot be moved into place, it is kept under
/// another name, which the error gives.
///
/// A [stream](is_stream) cannot be replaced, so it is written directly, and `write` must not seek in it.
pub fn write_atomically<E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> Result<(), E>,
) -> Result<(), E> {
    let write_through = |file: &File| -> Result<(), E> {
        let mut writer = BufWriter::new(file);
        write(&mut writer)?;
        Ok(io::Write::flush(&mut writer)?)
    };
    let (path, existing) = match Destination::of(path)? {
        Destination::Stream(stream) => return write_through(&stream.open()?),
        Destination::File { path, existing } => (path, existing),
    };
    if let Some(existing) = &existing {
        check_writable(&path, existing)?;
    }
    let (unfinished, file) = Unfinished::beside(&path)?;
    let has_owner = existing.map_or(Ok(true), |existing| copy_access(&existing, &file))?;
    write_through(&file)?;
    file.sync_all()?;
    drop(file);
    Ok(if has_owner { unfinished.rename_to(&path) } else { unfinished.copy_into(&path) }?)
}

/// Whether an output at `path` goes to something other than a file of its own: to standard output for `-`, to a pipe
/// or a device, or to an open descriptor such as `/dev/stdout`, even one that is redirected to a file.
pub fn is_stream(path: &Path) -> bool {
    matches!(Destination::of(path), Ok(Destination::Stream(_)))
}

/// A free name beside `path`: for the word `old`, `castle.old.vox`, or else `castle.old-2.vox` and so on.
pub(crate) fn spare_name(path: &Path, word: &str) -> PathBuf {
    let numbered = |number: u32| {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(if number == 1 { format!(".{word}") } else { format!(".{word}-{number}") });
        if let Some(extension) = path.extension() {
            name.extend([".".as_ref(), extension]);
        }
        path.with_file_name(name)
    };
    (1..).map(numbered).find(|name| name.symlink_metadata().is_err()).expect("a folder has an end")
}

/// A rename asks only for the folder's permission, so the file's own is checked here. It binds root too.
fn check_writable(path: &Path, existing: &Metadata) -> io::Result<()> {
    let is_denied = |error: io::Error| error.kind() == io::ErrorKind::PermissionDenied;
    if existing.permissions().readonly() || File::options().write(true).open(path).is_err_and(is_denied) {
        let message = "the file is read-only; make it writable, or choose another name";
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, message));
    }
    Ok(())
}

/// Gives `file` the permissions of `existing`, and returns whether it could be given the same owner and group.
fn copy_access(existing: &Metadata, file: &File) -> io::Result<bool> {
    // A file system without owners or modes gives every file the same ones, and refuses to set them.
    let fresh = file.metadata()?;
    #[cfg(unix)]
    let has_owner = {
        use std::os::unix::fs::{MetadataExt, fchown};
        let (user, group) = (existing.uid(), existing.gid());
        (fresh.uid(), fresh.gid()) == (user, group) || fchown(file, Some(user), Some(group)).is_ok()
    };
    #[cfg(not(unix))]
    let has_owner = true;
    if cfg!(unix) && fresh.permissions() != existing.permissions() {
        file.set_permissions(existing.permissions())?;
    }
    Ok(has_owner)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
