//! The worlds of Minecraft's Java Edition, from 1.8 on, streamed in the game's coordinates.
//!
//! A world is never written to, nor locked, so the game may be running. [`open::file`](crate::open::file) streams one
//! for you, and [`formats::load`](crate::formats::load) reads a small one whole. By hand it goes like this:
//!
//! ```no_run
//! use voxcast::formats::LoadOptions;
//! use voxcast::minecraft::MinecraftWorld;
//! use voxcast::stream::{Settings, Streamer};
//! use voxcast::{Grid, Palette};
//!
//! let world = MinecraftWorld::open("saves/Home", &LoadOptions::new().dimension("nether"))?;
//! let (eye, _gaze) = world.start();
//! let mut streamer = Streamer::new(world, Settings::new().view_distance(512).horizon(8192));
//! let (mut grid, mut palette) = (Grid::new(), Palette::new());
//!
//! // Once a frame:
//! streamer.follow_palette(&mut palette);
//! streamer.update(&mut grid, eye);
//! # Ok::<(), voxcast::formats::FormatError>(())
//! ```

mod cache;
mod overview;
mod pyramid;
mod pyramids;
mod reduction;
mod saves;
mod source;

use std::fmt;
use std::path::{Path, PathBuf};

use glam::{DVec3, IVec3};

use self::cache::Cache;
use self::pyramids::Pyramids;
use self::source::Blocks;
use crate::disk;
use crate::formats::minecraft::anvil::{NETHER, Save, Start};
use crate::formats::{ErrorKind, FormatError, LoadOptions, ResourcePacks};
use crate::locks::lock;

/// One dimension of a world, as a [`ChunkSource`](crate::stream::ChunkSource).
///
/// It adds its blocks to the palette as it meets them. Its coarse levels are built region by region, and kept in the
/// user's cache folder for the next time.
pub struct MinecraftWorld {
    save: Save,
    options: LoadOptions,
    start: Start,
    blocks: Blocks,
    pyramids: Pyramids,
}

impl MinecraftWorld {
    /// Opens a world by its folder, its `level.dat` or one of its region files. Errors name the file.
    pub fn open(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self, FormatError> {
        let path = path.as_ref();
        let refuse = || match disk::metadata(path) {
            Ok(_) => FormatError::new(ErrorKind::Unsupported, "this is no Minecraft world, level.dat or region file"),
            Err(error) => error.into(),
        };
        Self::find(path, options)?.ok_or_else(|| refuse().in_file(path))
    }

    /// Like [`open`](Self::open), but it gives `None` for a path that is not meant as a world.
    pub fn find(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Option<Self>, FormatError> {
        let path = path.as_ref();
        let save = options.find_world(path).map_err(|error| error.in_file(path))?;
        Ok(save.map(|save| Self {
            start: save.start(),
            blocks: Blocks::new(options.packs.clone()),
            // Caves show from afar only under the Nether's roof, and in a cut.
            pyramids: Pyramids::new(Cache::of_user(), save.dimension == NETHER || options.clip.is_some()),
            options: options.clone(),
            save,
        }))
    }

    /// Keeps the coarse levels in another folder than the user's cache, or with `None` only in memory.
    pub fn with_cache(mut self, folder: Option<PathBuf>) -> Self {
        self.pyramids.cache = folder.map(Cache::new);
        self
    }

    /// The packs for the blocks that are met from now on.
    #[doc(hidden)]
    pub fn set_resource_packs(&self, packs: ResourcePacks) {
        self.blocks.set_packs(packs);
    }

    /// The world's folder, or its one region file.
    pub fn path(&self) -> &Path {
        &self.save.path
    }

    /// The dimension that is open, such as `overworld` or `the_nether`.
    pub fn dimension(&self) -> &str {
        &self.save.dimension
    }

    /// All dimensions that have a region.
    pub fn dimensions(&self) -> &[String] {
        &self.save.dimensions
    }

    /// The spawn, if it is in this dimension.
    pub fn spawn(&self) -> Option<IVec3> {
        self.save.spawn()
    }

    /// Where a camera starts, and the way that it looks: as the player, or else over the terrain nearest to the spawn.
    pub fn start(&self) -> (DVec3, DVec3) {
        (self.start.eye, self.start.gaze)
    }
}

impl fmt::Debug for MinecraftWorld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("MinecraftWorld").field(&self.path()).field(&self.dimension()).finish()
    }
}
