//! The files that a mesh refers to. They are found from its folder, and nothing is ever fetched.

use std::io::Read;
use std::path::{Component, Path, PathBuf};

use super::limits;
use crate::disk::{self, File};

/// Why a reference could not be followed, as a clause for a message.
pub type Missing = String;

#[derive(Clone)]
pub struct Files {
    /// A mesh that was read from memory has none.
    folder: Option<PathBuf>,
}

impl Files {
    pub fn beside(file: Option<&Path>) -> Self {
        Self { folder: file.map(|file| Path::new(".").join(file.parent().unwrap_or(file))) }
    }

    /// The regular file that a reference names.
    ///
    /// Exporters write the paths of their own machine. So a backslash separates too, case matters only where two names
    /// differ by it alone, and the last resort is the bare name. An absolute path could lead to another machine's
    /// share, so for that it is the only resort.
    pub fn find(&self, reference: &str) -> Result<PathBuf, Missing> {
        let reference = reference.replace('\\', "/");
        let scheme = reference.split_once("://").map(|(scheme, _)| scheme);
        if scheme.is_some_and(|scheme| scheme.len() > 1 && !scheme.eq_ignore_ascii_case("file")) {
            return Err("it is a URL, and only local files are read".into());
        }
        let folder = self.folder.as_deref().ok_or("a mesh that is read from memory has no folder to look in")?;
        let follow = |names: &str| {
            let path = Path::new(names).components().try_fold(folder.to_owned(), |path, name| match name {
                Component::Prefix(_) | Component::RootDir => None,
                name => entry(&path, name.as_os_str().to_str()?),
            });
            path.filter(|path| disk::is_file(path))
        };
        let found = follow(&reference).or_else(|| follow(reference.rsplit('/').next()?));
        found.ok_or_else(|| "there is no such file beside the mesh".into())
    }
}

fn entry(folder: &Path, name: &str) -> Option<PathBuf> {
    let in_any_case = || {
        let entries = disk::read_dir(folder).ok()?.flatten();
        entries.filter(|entry| entry.file_name().eq_ignore_ascii_case(name)).map(|entry| entry.path()).min()
    };
    Some(folder.join(name)).filter(|path| disk::exists(path)).or_else(in_any_case)
}

/// A file's bytes, as far as `most`.
pub fn read(path: &Path, most: u64) -> Result<Vec<u8>, Missing> {
    let read = || -> crate::formats::error::Result<_> {
        let (file, mut bytes) = (File::open(path)?, Vec::new());
        let length = file.metadata()?.len().min(most);
        limits::FILE_BYTES.check(length)?;
        file.take(length).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    read().map_err(|error| error.to_string())
}
