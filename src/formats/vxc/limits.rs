//! How much a save may hold. The writer checks the same limits, so whatever it writes can be read.

use crate::formats::error::{ErrorKind, FormatError, Result};

/// No compressed frame stands for more than this many times its own length. That rules out bombs by construction.
pub(super) const EXPANSION: usize = 128;

pub(super) const DIRECTORY_BYTES: Limit = Limit(1 << 29, "bytes in the directory");
pub(super) const BLOCKS: Limit = Limit(1 << 20, "blocks");
pub(super) const SECTIONS: Limit = Limit(1 << 10, "sections");
pub(super) const ELEMENTS: Limit = Limit(1 << 20, "elements of shapes");
pub(super) const GRIDS: Limit = Limit(1 << 20, "grids");
pub(super) const OBJECTS: Limit = Limit(1 << 22, "objects");
pub(super) const CHUNKS: Limit = Limit(1 << 25, "chunks of 16³ cells");
pub(super) const WEIGHT: Limit = match cfg!(web) {
    true => Limit(1 << 30, "bytes of packed voxels that have to fit in the page's memory"),
    false => Limit(1 << 33, "bytes of packed voxels"),
};

pub(super) struct Limit(u64, &'static str);

impl Limit {
    pub fn check(self, amount: u64) -> Result<()> {
        let Self(most, what) = self;
        let message = || format!("too large: {amount} {what}, and the limit of a .vxc file is {most}");
        if amount <= most { Ok(()) } else { Err(FormatError::new(ErrorKind::TooLarge, message())) }
    }
}
