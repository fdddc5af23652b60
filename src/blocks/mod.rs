//! Block types: what they look like, what they are called, and their ids in this process.
//!
//! A [`BlockCatalog`] is the parsed text of a RON file. With its textures, from PNGs or a [`BakedAtlas`], it makes a
//! [`BlockPack`]. Packs are layered into a [`Palette`], which gives out [`BlockId`]s and holds the one [`Atlas`] that
//! the renderer reads. Each step works from bytes; [`Palette::from_catalogs`] does them all from files.
//!
//! A block that is no cube has a [`BlockShape`]. Each state of a block, such as `core:stone_stairs[facing=east]`, is a
//! block of its own, with its own [`StableBlockId`].

mod atlas;
mod block;
mod catalog;
mod error;
mod face;
mod material;
mod pack;
mod palette;
mod shape;
mod stable_id;
mod state;
mod turn;

pub(crate) use atlas::mips;
pub use atlas::{Atlas, AtlasFormat};
pub use block::{Block, BlockTexture};
pub use catalog::BlockCatalog;
pub use error::{AtlasError, CatalogError, ShapeError};
pub use face::Face;
pub(crate) use material::MaterialKey;
pub use material::{Material, Visibility};
#[cfg(not(web))]
pub(crate) use pack::image::Oddity;
pub(crate) use pack::image::Png;
pub use pack::{BakedAtlas, BlockPack};
pub use palette::{BlockId, Palette, PaletteRevision};
pub use shape::{BlockShape, Element, ElementFace};
pub use stable_id::{InvalidBlockId, StableBlockId};
pub use turn::Turn;
