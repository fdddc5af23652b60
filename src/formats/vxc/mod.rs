//! voxcast's own save format, `.vxc`: versioned, checksummed and compressed. `docs/save-format.md` specifies it.
//!
//! [`formats::load`](super::load) reads it like any other format. This module adds what only `.vxc` holds: the
//! generator's settings, endless worlds, and reading one chunk at a time.
//!
//! ```
//! use voxcast::formats::vxc;
//! use voxcast::{Grid, Palette, Scene, Voxel};
//!
//! let mut grid = Grid::new();
//! grid.set([1, 2, 3], Voxel::color([200, 30, 30]));
//! let mut bytes = Vec::new();
//! vxc::World::new(Scene::from(grid)).write(&mut bytes)?;
//!
//! let scene = vxc::read(&bytes, Palette::new())?.scene;
//! assert_eq!(scene[scene.first_grid().unwrap()].get([1, 2, 3]), Voxel::color([200, 30, 30]));
//! # Ok::<(), vxc::Error>(())
//! ```

mod block_table;
mod chunk_coding;
mod container;
mod directory;
mod limits;
mod page;
mod parts;
mod patch;
mod reader;
mod sections;
mod shapes;
mod short_ids;
mod writer;

use std::fmt;
use std::io::Write;
use std::path::Path;

use glam::{DVec3, IVec3};

pub(super) use self::block_table::warn_of_lost_textures;
pub use self::reader::Reader;
use super::load::{LoadOptions, Loaded, Progress};
use super::{Format, FormatError};
use crate::blocks::Palette;
use crate::warnings::Warnings;
use crate::world::{Document, GridId, Scene};

/// Why a save could not be read or written.
pub type Error = FormatError;

/// The bytes that every `.vxc` file starts with.
pub const MAGIC: [u8; 8] = *b"\x89VXC\r\n\x1a\n";

/// The newest version of the format. A save is written in the oldest version that holds all of it.
pub const VERSION: u32 = 2;

/// All that a save holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct World {
    /// The grids, objects and blocks.
    pub scene: Scene,
    /// The parts of the scene, if it has any. They are read in their first frame.
    pub document: Option<Document>,
    /// What made the world, if a generator did.
    pub generator: Option<Generator>,
    /// Set if one of the grids holds only the edits of an endless world.
    pub endless: Option<Endless>,
}

/// Names a generator and the settings that make it give the same chunks again.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Generator {
    /// Such as `voxcast:terrain`.
    pub name: String,
    /// Rises whenever the same settings would give another world.
    pub version: u32,
    /// The seed.
    pub seed: u64,
    /// Any further settings, in a form of the generator's own.
    pub settings: Vec<u8>,
}

impl Generator {
    /// A generator with no settings beside its seed.
    pub fn new(name: impl Into<String>, version: u32, seed: u64) -> Self {
        Self { name: name.into(), version, seed, settings: Vec::new() }
    }
}

impl fmt::Display for Generator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} version {} with seed {}", super::error::quoted(&self.name), self.version, self.seed)
    }
}

/// The part of a save that a [`Streamer`](crate::stream::Streamer) resumes from.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Endless {
    /// The grid whose chunks replace the generator's.
    pub grid: GridId,
    /// The positions of the chunks that edits have left empty.
    pub cleared: Vec<IVec3>,
    /// Where the camera was, in the grid's coordinates.
    pub eye: DVec3,
}

impl World {
    /// A finite world with no generator.
    pub fn new(scene: Scene) -> Self {
        Self { scene, document: None, generator: None, endless: None }
    }

    /// Writes the save. Equal worlds give equal bytes, whatever the order of their palettes and chunks.
    pub fn write(&self, out: impl Write) -> Result<(), Error> {
        writer::write(&self.scene, self.document.as_ref(), self.generator.as_ref(), self.endless.as_ref(), out)
    }

    /// Writes the save to a file. If that fails or is interrupted, what was at `path` stays whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        crate::write_atomically(path, |out| self.write(out)).map_err(|error| error.in_file(path))
    }
}

/// Writes a scene as a finite world with no generator.
pub fn write(scene: &Scene, out: impl Write) -> Result<(), Error> {
    writer::write(scene, None, None, None, out)
}

/// Reads a whole save, on all cores. The scene's palette starts as `palette`, whose definitions win over the file's.
pub fn read(bytes: &[u8], palette: Palette) -> Result<World, Error> {
    reader::read_all(bytes, palette, &Progress::default())
}

/// Reads the whole save at `path`, as [`read`] does. Errors name the file.
pub fn load(path: impl AsRef<Path>, palette: Palette) -> Result<World, Error> {
    Reader::open(path, palette)?.into_world()
}

pub(super) fn read_scene(bytes: &[u8], options: &LoadOptions) -> Result<Loaded, Error> {
    let World { scene, document, generator, endless } =
        reader::read_all(bytes, options.palette.clone(), &options.start_progress())?;
    let mut warnings = Warnings::default();
    block_table::warn_of_undefined_blocks(&scene, &mut warnings);
    Ok(Loaded { document, generator, endless, ..Loaded::of_scene(Format::Vxc, scene, warnings) })
}
