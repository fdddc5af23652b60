//! Block types: what they look like, what they are called, and their ids in this process.

mod atlas;
mod catalog;
mod codec;
mod error;
mod face;
mod files;
mod material;
mod mips;
mod palette;
mod stable_id;
mod text;

pub use atlas::{Atlas, AtlasFormat};
pub use catalog::BlockCatalog;
pub use error::{AtlasError, CatalogError};
pub use face::Face;
pub use material::{Material, Visibility};
pub use palette::{Block, BlockId, BlockTexture, Palette, PaletteRevision};
pub use stable_id::{InvalidBlockId, StableBlockId};
