//! Reading and writing voxel files and meshes. The format of a file is recognised by its content, never by its name.
//!
//! ```no_run
//! use voxcast::formats::{self, LoadOptions};
//!
//! let loaded = formats::load("castle.vox", &LoadOptions::new())?;
//! for warning in &loaded.warnings {
//!     eprintln!("warning: {warning}");
//! }
//! println!("{:?}", loaded.scene.bounds());
//! # Ok::<(), formats::FormatError>(())
//! ```

mod animation;
mod cursor;
mod error;
mod format;
mod limits;
mod load;
mod merge;
#[cfg(feature = "meshes")]
mod mesh;
mod mesh_options;
pub(crate) mod minecraft;
mod parts;
mod save;
#[cfg(feature = "skies")]
pub(crate) mod sky;
mod vox;
mod voxlap;
pub mod vxc;

pub use animation::Animation;
pub use error::{ErrorKind, FormatError};
pub use format::{EXTENSIONS, Format};
pub use load::{LoadOptions, Loaded};
pub(crate) use load::{load_stored, read_stored};
pub use mesh_options::{MESH_EXTENSIONS, MeshOptions};
pub use minecraft::ResourcePacks;
#[cfg(not(web))]
pub use minecraft::{PackCatalog, catalog_from_pack};
pub use parts::{Outline, flatten};
pub use save::{losses, save, save_as, save_world};

// These two may run the terrain generator, so they live above this layer.
pub use crate::open::finite::{load, read};
