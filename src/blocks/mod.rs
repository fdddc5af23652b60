//! Block types: what they look like, what they are called, and their ids in this process.

mod atlas;
mod face;
mod material;
mod palette;
mod stable_id;

pub use atlas::{Atlas, AtlasFormat};
pub use face::Face;
pub use material::{Material, Visibility};
pub use palette::{Block, BlockId, BlockTexture, Palette, PaletteRevision};
pub use stable_id::{InvalidBlockId, StableBlockId};
