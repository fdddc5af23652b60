//! What the path of an output stands for.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Component, Path, PathBuf, Prefix};

use super::folder_of;

/// Linux follows as many, and reports a loop beyond them.
const MAX_LINKS: usize = 40;

pub(super) enum Destination {
    /// A plain file, or a name that is free. `path` is not a link.
    File {
        path: PathBuf,
        existing: Option<Metadata>,
    },
    Stream(Stream),
}

pub(super) enum Stream {
    StandardOutput,
    StandardError,
    /// Any other descriptor, by its name under `/dev/fd` or `/proc`.
    Descriptor(PathBuf),
    /// A pipe or a device.
    Special(PathBuf),
}

impl Destination {
    pub fn of(given: &Path) -> io::Result<Self> {
        if given.as_os_str() == "-" {
            return Ok(Self::Stream(Stream::StandardOutput));
        }
        if is_windows_device(given) {
            return Ok(Self::Stream(Stream::Special(given.to_owned())));
        }
        let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
        let mut path = PathBuf::new();
        for step in std::iter::successors(Some(given.to_owned()), follow).take(MAX_LINKS + 1) {
            if let Some(descriptor) = Stream::descriptor_at(&step) {
                return Ok(Self::Stream(descriptor));
            }
            path = step;
        }
        let existing = match fs::metadata(given) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            found => Some(found?),
        };
        let names_folder = path.file_name().is_none() || path.to_string_lossy().ends_with(std::path::is_separator);
        if names_folder || existing.as_ref().is_some_and(Metadata::is_dir) {
            return Err(io::Error::new(io::ErrorKind::IsADirectory, "this is a folder; name a file in it"));
        }
        Ok(match existing {
            Some(existing) if !existing.is_file() => Self::Stream(Stream::Special(path)),
            existing => Self::File { path, existing },
        })
    }
}

/// `NUL` and `\\.\pipe\name`, which have no metadata.
fn is_windows_device(path: &Path) -> bool {
    let path = std::path::absolute(path).unwrap_or_default();
    matches!(path.components().next(), Some(Component::Prefix(start)) if matches!(start.kind(), Prefix::DeviceNS(_)))
}

impl Stream {
    /// On Linux a descriptor looks like a link to its file. Replacing that file would cut the descriptor off from it.
    fn descriptor_at(path: &Path) -> Option<Self> {
        let number: u32 = path.file_name()?.to_str()?.parse().ok()?;
        let folder = folder_of(path).canonicalize().ok()?;
        let is_own = Path::new("/dev/fd").canonicalize().is_ok_and(|own| own == folder);
        match number {
            1 if is_own => Some(Self::StandardOutput),
            2 if is_own => Some(Self::StandardError),
            _ if is_own || folder.starts_with("/proc") && folder.ends_with("fd") => {
                Some(Self::Descriptor(path.to_owned()))
            }
            _ => None,
        }
    }

    pub fn open(&self) -> io::Result<File> {
        match self {
            Self::StandardOutput => io::Write::flush(&mut io::stdout()).and_then(|()| duplicate(io::stdout())),
            Self::StandardError => duplicate(io::stderr()),
            // Linux opens its file afresh, at the start. Appending goes on from what the descriptor has written.
            Self::Descriptor(path) => File::options().append(true).open(path),
            Self::Special(path) => File::options().write(true).open(path),
        }
    }
}

#[cfg(unix)]
fn duplicate(stream: impl std::os::fd::AsFd) -> io::Result<File> {
    Ok(stream.as_fd().try_clone_to_owned()?.into())
}

#[cfg(windows)]
fn duplicate(stream: impl std::os::windows::io::AsHandle) -> io::Result<File> {
    Ok(stream.as_handle().try_clone_to_owned()?.into())
}

#[cfg(not(any(unix, windows)))]
fn duplicate<T>(_: T) -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}
