//! Square tiles with their mips, ready for the GPU.

/// How an [`Atlas`] encodes its texels. All are sRGB with straight alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AtlasFormat {
    /// Four bytes a texel.
    Rgba8,
    /// BC7: 16 bytes for 4 × 4 texels.
    Bc7,
    /// ETC2 with EAC alpha: 16 bytes for 4 × 4 texels.
    Etc2,
    /// ASTC: 16 bytes for 4 × 4 texels.
    Astc,
}

/// The textures of a palette: square tiles of one power-of-two size, each with its mips.
#[derive(Clone, PartialEq)]
pub struct Atlas {
    format: AtlasFormat,
    tile_size: u32,
    tile_count: u32,
    /// For each mip, largest first, all tiles one after another.
    levels: Vec<Vec<u8>>,
}

impl Atlas {
    /// How the texels are encoded.
    pub fn format(&self) -> AtlasFormat {
        self.format
    }

    /// The side of a tile in texels: a power of two.
    pub fn tile_size(&self) -> u32 {
        self.tile_size
    }

    /// The number of tiles.
    pub fn tile_count(&self) -> u32 {
        self.tile_count
    }

    /// The number of mips of each tile, at least one.
    pub fn mip_count(&self) -> u32 {
        self.levels.len() as u32
    }

    /// One mip of one tile: rows of texels or of 4 × 4 blocks, top row first.
    pub fn tile_bytes(&self, tile: u32, mip: u32) -> Option<&[u8]> {
        let level = self.levels.get(mip as usize)?;
        level.chunks_exact(level.len().checked_div(self.tile_count as usize)?).nth(tile as usize)
    }
}

impl std::fmt::Debug for Atlas {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Atlas({} {:?} tiles of {} texels)", self.tile_count, self.format, self.tile_size)
    }
}
