//! Block types: what they look like, what they are called, and their ids in this process.
//!
//! A [`BlockCatalog`] is the parsed text of a RON file. With its textures, from PNGs or a [`BakedAtlas`], it makes a
//! [`BlockPack`]. Packs are layered into a [`Palette`], which gives out [`BlockId`]s and holds the one [`Atlas`] that
//! the renderer reads. Each step works from bytes; [`Palette::from_catalogs`] does them all from files.

mod atlas;
mod catalog;
mod error;
mod face;
mod material;
mod pack;
mod palette;
mod stable_id;

pub use atlas::{Atlas, AtlasFormat};
pub use catalog::BlockCatalog;
pub use error::{AtlasError, CatalogError};
pub use face::Face;
pub use material::{Material, Visibility};
pub(crate) use pack::image::{Oddity, Png};
pub use pack::{BakedAtlas, BlockPack};
pub use palette::{Block, BlockId, BlockTexture, Palette, PaletteRevision};
pub use stable_id::{InvalidBlockId, StableBlockId};
