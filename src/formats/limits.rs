//! How much a file may ask for. `docs/formats.md` lists the same numbers.

use std::sync::atomic::{AtomicU64, Ordering};

use super::error::{ErrorKind, FormatError, Result};
use crate::world::Chunk;

/// An upper bound on some quantity.
#[derive(Clone, Copy)]
pub(super) struct Limit {
    pub most: u64,
    pub what: &'static str,
}

pub(super) const FILE_BYTES: Limit = match cfg!(web) {
    true => Limit { most: 1 << 29, what: "bytes in a file that has to fit in the page's memory" },
    false => Limit { most: 1 << 31, what: "bytes in the file" },
};
pub(super) const COORDINATE: Limit = Limit { most: 1 << 30, what: "cells from the origin" };
pub(super) const CHUNKS: Limit = Limit { most: 1 << 20, what: "chunks of 16³ cells" };
pub(super) const VOXEL_BYTES: Limit = Limit { most: 1 << 30, what: "bytes of voxels in memory" };
pub(super) const NESTING: Limit = Limit { most: 256, what: "levels of nesting" };
pub(super) const MODEL_SIDE: Limit = Limit { most: 2048, what: "cells along a model's side" };

pub(super) const VOX_RECORDS: Limit = Limit { most: 1 << 21, what: "models, nodes and keyframes" };
pub(super) const VOX_OTHER_RECORDS: Limit = Limit { most: 1 << 20, what: "records beside models and nodes" };
pub(super) const VOX_PART_BYTES: Limit = Limit { most: 1 << 28, what: "bytes of parts, names and keyframes" };
pub(super) const VOX_VISITS: Limit = Limit { most: 1 << 21, what: "nodes in the expanded scene graph" };
pub(super) const VOX_PLACED_VOXELS: Limit = Limit { most: 1 << 32, what: "voxels in all instances" };
pub(super) const VOX_PLACED_TILES: Limit = Limit { most: 1 << 22, what: "16³ tiles in all instances" };
pub(super) const VOX_RESERVED_BYTES: Limit = Limit { what: "bytes to set aside for voxels", ..VOXEL_BYTES };
pub(super) const VOX_PACKED_CELLS: Limit = Limit { most: 1 << 30, what: "cells in packed models" };
pub(super) const VOX_PACKED_VOXELS: Limit = Limit { most: 1 << 26, what: "voxels in packed models" };
pub(super) const VOX_FRAMES: Limit = Limit { most: 1 << 20, what: "frames" };

pub(super) const MAP_SIDE: Limit = Limit { most: 4096, what: "columns along the map's side" };
pub(super) const SPRITE_VOXELS: Limit = Limit { most: 1 << 25, what: "voxels in a sprite" };

pub(super) const NBT_BYTES: Limit = Limit { most: 1 << 29, what: "bytes once decompressed" };
pub(super) const NBT_TAGS: Limit = Limit { most: 1 << 24, what: "NBT values" };
pub(super) const NBT_ENTRIES: Limit = Limit { most: 1 << 20, what: "entries in one palette or NBT compound" };
pub(super) const BLOCK_NAMES: Limit = Limit { most: 1 << 16, what: "block types" };
pub(super) const SCHEM_SIDE: Limit = Limit { most: u16::MAX as u64, what: "cells along a side of a .schem" };
/// What is written can be read again, with room for the palette.
pub(super) const SCHEM_BYTES: Limit = Limit { most: NBT_BYTES.most / 8 * 7, what: "bytes for the cells of a .schem" };

pub(super) const REGIONS: Limit = Limit { most: 1 << 20, what: "region files" };
pub(super) const COLUMNS: Limit = Limit { most: 1 << 16, what: "Minecraft chunks to hold at once" };
pub(super) const WORLD_STATES: Limit = Limit { most: 1 << 18, what: "block states" };
pub(super) const COLUMN_TAGS: Limit = Limit { most: 1 << 21, ..NBT_TAGS };
pub(super) const COLUMN_BYTES: Limit = Limit { most: 1 << 27, ..NBT_BYTES };
pub(super) const SHARED_COLUMN_BYTES: Limit = Limit { most: 1 << 18, what: "bytes in a chunk that overlaps another" };

/// What a Minecraft chunk that is stored in so many bytes may unpack to.
pub(super) fn column_bytes(stored: usize) -> Limit {
    Limit { most: COLUMN_BYTES.most.min((4 << 20) + 64 * stored as u64), ..COLUMN_BYTES }
}

/// An empty compound takes one byte and packs to almost none, so a bound on bytes alone leaves a region slow to read.
pub(super) fn column_tags(stored: usize, bytes: Limit) -> Limit {
    Limit { most: COLUMN_TAGS.most.min(bytes.most / 4).min((1 << 15) + 32 * stored as u64), ..COLUMN_TAGS }
}

#[cfg(feature = "skies")]
pub(super) const SKY_SIDE: Limit = Limit { most: 1 << 15, what: "pixels along a side of a sky" };
#[cfg(feature = "skies")]
pub(super) const SKY_PIXELS: Limit = Limit { most: 1 << 27, what: "pixels in a sky" };

pub(super) const PACK_FILES: Limit = Limit { most: 1 << 20, what: "files in a pack" };
pub(super) const PACK_OVERLAYS: Limit = Limit { most: 256, what: "overlays that apply" };
pub(super) const PACK_JSON_BYTES: Limit = Limit { most: 1 << 24, what: "bytes in one JSON file once unpacked" };
pub(super) const PACK_PNG_BYTES: Limit = Limit { most: 1 << 27, what: "bytes in one PNG file once unpacked" };
pub(super) const PACK_ALL_JSON: Limit = Limit { most: 1 << 29, what: "bytes in a pack's JSON files once unpacked" };
pub(super) const PACK_ALL_PNG: Limit = Limit { most: 1 << 33, what: "bytes in a pack's PNG files once unpacked" };
pub(super) const PACK_TEXELS: Limit = Limit { most: 1 << 28, what: "pixels in the textures that are used" };

impl Limit {
    pub fn check(self, amount: u64) -> Result<()> {
        if amount <= self.most {
            return Ok(());
        }
        let message = format!("too large: at least {amount} {}, and the limit is {}", self.what, self.most);
        Err(FormatError::new(ErrorKind::TooLarge, message))
    }
}

/// A running total, shared between threads, that may not pass its limit.
pub(super) struct Budget {
    limit: Limit,
    spent: AtomicU64,
}

impl Budget {
    pub fn new(limit: Limit) -> Self {
        Self { limit, spent: AtomicU64::new(0) }
    }

    pub fn spend(&self, amount: u64) -> Result<()> {
        self.limit.check(amount)?;
        self.limit.check(self.spent.fetch_add(amount, Ordering::Relaxed) + amount)
    }

    /// Charges for a chunk's memory, which is known only once it is packed.
    pub fn keep(&self, chunk: Chunk) -> Result<Chunk> {
        self.spend(chunk.heap_bytes() as u64).map(|()| chunk)
    }
}
