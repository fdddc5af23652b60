//! The formats, and how each is told from the others.

use std::fmt;

use super::error::{Result, unsupported};

/// The extensions of the files that can be read, in lower case and without the dot: for dialogs and asset loaders.
pub const EXTENSIONS: &[&str] = &["vox", "vxc", "vxl", "kv6", "kvx", "schem", "litematic"];

/// A kind of voxel file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// MagicaVoxel's `.vox`.
    Vox,
    /// voxcast's own `.vxc`.
    Vxc,
}

impl Format {
    pub(super) fn of_content(bytes: &[u8]) -> Result<Self> {
        match bytes {
            [] => Err(unsupported("the file is empty")),
            [b'V', b'O', b'X', b' ', ..] => Ok(Self::Vox),
            _ => Err(unsupported("this is not a voxel file that voxcast reads")),
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Vox => "MagicaVoxel .vox",
            Self::Vxc => "voxcast .vxc",
        })
    }
}
