//! Square tiles with their mips, ready for the GPU.

mod astc;
mod codec;
#[cfg(all(feature = "bake", not(web)))]
mod encode;
mod ktx2_reader;
#[cfg(all(feature = "bake", not(web)))]
mod ktx2_writer;
pub(crate) mod mips;

use glam::Vec3;
use rayon::prelude::*;

use self::codec::Codec;
pub(super) use self::ktx2_reader::ktx2_value;
use super::{AtlasError, Visibility};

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

impl AtlasFormat {
    /// Every format.
    pub const ALL: &[Self] = &[Self::Rgba8, Self::Bc7, Self::Etc2, Self::Astc];

    /// The name that the command line and the index use: `rgba8`, `bc7`, `etc2` or `astc`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rgba8 => "rgba8",
            Self::Bc7 => "bc7",
            Self::Etc2 => "etc2",
            Self::Astc => "astc",
        }
    }

    fn codec(self) -> Codec {
        match self {
            Self::Rgba8 => Codec::Rgba8,
            Self::Bc7 => Codec::Bc7,
            Self::Etc2 => Codec::Etc2Rgba,
            Self::Astc => Codec::Astc(4, 4),
        }
    }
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
    /// The longest side of a tile, in texels.
    pub const MAX_TILE_SIZE: u32 = 1024;
    /// The most tiles in one atlas.
    pub const MAX_TILES: u32 = 65_535;
    /// The most texels in all tiles together, mips aside: 2,048 tiles of 256 × 256.
    pub const MAX_TEXELS: u64 = 1 << 27;

    /// An atlas of sRGB RGBA tiles, top row first, with every mip down to one texel.
    ///
    /// Each tile comes with the visibility of the blocks that show it: the mips of a [`Visibility::Cutout`] keep
    /// its share of holes, and all others keep its mean alpha.
    ///
    /// ```
    /// use voxcast::blocks::{Atlas, Visibility};
    ///
    /// let red = [255, 0, 0, 255].repeat(4 * 4);
    /// let atlas = Atlas::from_rgba8(4, &[(red, Visibility::Opaque)])?;
    /// assert_eq!(atlas.tile_bytes(0, 2), Some(&[255, 0, 0, 255][..]));
    /// # Ok::<(), voxcast::blocks::AtlasError>(())
    /// ```
    pub fn from_rgba8(tile_size: u32, tiles: &[(impl AsRef<[u8]> + Sync, Visibility)]) -> Result<Self, AtlasError> {
        Self::check_limits(tile_size, tiles.len())?;
        let needed = Codec::Rgba8.image_bytes(tile_size, tile_size);
        if let Some((index, (tile, _))) = tiles.iter().enumerate().find(|(_, tile)| tile.0.as_ref().len() != needed) {
            let held = tile.as_ref().len();
            return Err(AtlasError::new(format!("tile {index} has {held} bytes, but its size takes {needed}")));
        }
        let chains = tiles.par_iter().map(|(tile, visibility)| mips::chain(tile.as_ref(), tile_size, *visibility));
        Ok(Self::from_chains(AtlasFormat::Rgba8, tile_size, chains.collect()))
    }

    /// An atlas from the mips of each tile.
    fn from_chains(format: AtlasFormat, tile_size: u32, chains: Vec<Vec<Vec<u8>>>) -> Self {
        let tile_count = chains.len() as u32;
        let mut levels = vec![Vec::new(); chains.first().map_or(1, Vec::len)];
        for chain in chains {
            levels.iter_mut().zip(chain).for_each(|(level, mip)| level.extend(mip));
        }
        Self { format, tile_size, tile_count, levels }
    }

    pub(super) fn check_limits(tile_size: u32, tile_count: usize) -> Result<(), AtlasError> {
        let texels = u64::from(tile_size).pow(2).saturating_mul(tile_count as u64);
        Err(AtlasError::new(if !tile_size.is_power_of_two() || tile_size > Self::MAX_TILE_SIZE {
            format!("a tile's side must be a power of two up to {}, not {tile_size}", Self::MAX_TILE_SIZE)
        } else if !(1..=Self::MAX_TILES as usize).contains(&tile_count) {
            format!("an atlas holds 1 to {} tiles, not {tile_count}", Self::MAX_TILES)
        } else if texels > Self::MAX_TEXELS {
            let limit = Self::MAX_TEXELS;
            format!("{tile_count} tiles of {tile_size} × {tile_size} are {texels} texels, over the limit of {limit}")
        } else {
            return Ok(());
        }))
    }

    /// The same tiles as [`AtlasFormat::Rgba8`], for an adapter that lacks this atlas's format.
    pub fn decoded(&self) -> Self {
        let chains = (0..self.tile_count).into_par_iter();
        let chains = chains.map(|tile| (0..self.mip_count()).map(|mip| self.decoded_tile(tile, mip)).collect());
        Self::from_chains(AtlasFormat::Rgba8, self.tile_size, chains.collect())
    }

    pub(crate) fn decoded_tile(&self, tile: u32, mip: u32) -> Vec<u8> {
        let side = self.tile_size >> mip;
        self.format.codec().decode(self.tile_bytes(tile, mip).expect("the tile and mip exist"), side, side)
    }

    /// One RGBA8 atlas of tiles picked from others, at the largest of their sizes and with every mip.
    ///
    /// A smaller tile has its texels repeated, so it looks the same at every distance.
    pub(super) fn gather(tiles: &[(&Self, u32, Visibility)]) -> Result<Self, AtlasError> {
        let tile_size = tiles.iter().map(|(atlas, ..)| atlas.tile_size).max().unwrap_or(1);
        Self::check_limits(tile_size, tiles.len())?;
        let chains = tiles.par_iter().map(|&(atlas, tile, visibility)| {
            let mut own: Vec<_> = (0..atlas.mip_count()).map(|mip| atlas.decoded_tile(tile, mip)).collect();
            let smallest = own.pop().expect("an atlas has a mip");
            own.extend(mips::chain(&smallest, atlas.tile_size >> own.len(), visibility));
            let factors = (1..=(tile_size / atlas.tile_size).ilog2()).rev().map(|power| 1 << power);
            let enlarged: Vec<_> = factors.map(|factor| mips::enlarge(&own[0], atlas.tile_size, factor)).collect();
            enlarged.into_iter().chain(own).collect()
        });
        Ok(Self::from_chains(AtlasFormat::Rgba8, tile_size, chains.collect()))
    }

    pub(super) fn has_every_mip(&self) -> bool {
        self.mip_count() == self.tile_size.ilog2() + 1
    }

    /// A tile's mean colour in linear light.
    pub(super) fn mean_color(&self, tile: u32) -> Vec3 {
        mips::mean_color(&self.decoded_tile(tile, self.mip_count() - 1))
    }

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
    ///
    /// A compressed mip smaller than a block is one block, with the mip in its top left corner.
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
