//! The files that the library reads and writes. They are the system's, except in a browser, which has none: there a
//! program mounts the files that it is given, and takes those that have been written.

use std::path::Path;

cfg_select! {
    web => {
        mod mounted;
        mod written;

        pub use self::mounted::{Contents, File, mount, unmount};
        pub(crate) use self::mounted::{absolute, canonicalize, metadata, read_dir};
        pub use self::written::{abandon_writes, is_stream, take_written, write_atomically};
        #[cfg(feature = "meshes")]
        pub(crate) use self::written::create_dir_all;
    }
    _ => {
        #[cfg(feature = "meshes")]
        pub(crate) use std::fs::create_dir_all;
        pub(crate) use std::fs::{File, canonicalize, metadata, read_dir};
        pub(crate) use std::path::absolute;
    }
}

/// Whether there is a folder at a path.
#[doc(hidden)]
pub fn is_dir(path: impl AsRef<Path>) -> bool {
    metadata(path).is_ok_and(|found| found.is_dir())
}

pub(crate) fn is_file(path: impl AsRef<Path>) -> bool {
    metadata(path).is_ok_and(|found| found.is_file())
}

pub(crate) fn exists(path: impl AsRef<Path>) -> bool {
    metadata(path).is_ok()
}
