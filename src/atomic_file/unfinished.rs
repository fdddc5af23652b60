//! Temporary files, from their creation until they take an output's place or are removed.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use super::{folder_of, spare_name};
use crate::locks::lock;

/// On Windows a virus scanner or a picture viewer can hold a file for a moment. These add up to about two seconds.
const PAUSES_MS: [u64; 7] = [10, 20, 50, 100, 300, 500, 1000];

/// Every temporary file of the process. Each is created, moved and removed under this lock.
fn registry() -> MutexGuard<'static, Vec<PathBuf>> {
    static REGISTRY: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    lock(&REGISTRY)
}

/// Removes the temporary files of all writes in progress, and then calls `end`, which should end the process.
///
/// No output is started or replaced meanwhile, so each stays as it was. This is for the thread that answers Ctrl-C:
/// it takes a lock, so a signal handler itself must not call it, and `end` must not write an output.
pub fn abandon_writes<T>(end: impl FnOnce() -> T) -> T {
    let mut registry = registry();
    for path in registry.drain(..) {
        fs::remove_file(path).ok();
    }
    end()
}

/// A temporary file, which is removed when this is dropped.
pub(super) struct Unfinished(PathBuf);

impl Unfinished {
    pub fn beside(output: &Path) -> io::Result<(Self, File)> {
        let mut registry = registry();
        let mut builder = tempfile::Builder::new();
        // Creating the file ourselves gives it the usual permissions, and errors that do not name the temporary path.
        let made =
            builder.prefix(".voxcast-").disable_cleanup(true).make_in(folder_of(output), |at| File::create_new(at));
        let (file, path) = made.map_err(blame_folder)?.into_parts();
        registry.push(path.to_path_buf());
        Ok((Self(path.to_path_buf()), file))
    }

    pub fn rename_to(self, output: &Path) -> io::Result<()> {
        self.finish(output, |finished| fs::rename(finished, output))?;
        // The rename itself lasts only once the folder is synced. Not every system can do that.
        File::open(folder_of(output)).and_then(|folder| folder.sync_all()).ok();
        Ok(())
    }

    /// For another user's file, which a rename would take from them.
    pub fn copy_into(self, output: &Path) -> io::Result<()> {
        self.finish(output, |finished| {
            let mut file = File::options().write(true).open(output)?;
            let length = io::copy(&mut File::open(finished)?, &mut file)?;
            file.set_len(length)?;
            file.sync_all()
        })
    }

    fn finish(self, output: &Path, mut replace: impl FnMut(&Path) -> io::Result<()>) -> io::Result<()> {
        let mut registry = registry();
        if !registry.contains(&self.0) {
            return Err(io::Error::other("the write was abandoned"));
        }
        let Err(error) = retry(|| replace(&self.0)) else { return Ok(()) };
        if !self.0.exists() {
            return Err(error);
        }
        registry.retain(|path| *path != self.0);
        let visible = spare_name(output, "new");
        let kept = if fs::rename(&self.0, &visible).is_ok() { &visible } else { &self.0 };
        let message = format!("it could not be replaced: {error}; the new file is kept as {}", kept.display());
        Err(io::Error::new(error.kind(), message))
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        for path in registry().extract_if(.., |path| *path == self.0) {
            fs::remove_file(path).ok();
        }
    }
}

fn blame_folder(error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("no file can be made in its folder: {error}"))
}

fn retry(mut attempt: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    for pause in PAUSES_MS {
        match attempt() {
            Err(error) if may_pass(&error) => std::thread::sleep(Duration::from_millis(pause)),
            result => return result,
        }
    }
    attempt()
}

/// Whether the error may mean only that another program has the file open.
fn may_pass(error: &io::Error) -> bool {
    const SHARING_VIOLATION: i32 = 32;
    const LOCK_VIOLATION: i32 = 33;
    matches!(error.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::ResourceBusy)
        || cfg!(windows) && matches!(error.raw_os_error(), Some(SHARING_VIOLATION | LOCK_VIOLATION))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_held_is_tried_again_and_other_failures_are_not() {
        let attempts = |kind: io::ErrorKind| {
            let mut count = 0;
            let result = retry(|| {
                count += 1;
                if count < 3 { Err(kind.into()) } else { Ok(()) }
            });
            (result.is_ok(), count)
        };
        assert_eq!(attempts(io::ErrorKind::PermissionDenied), (true, 3));
        assert_eq!(attempts(io::ErrorKind::StorageFull), (false, 1));
    }
}
