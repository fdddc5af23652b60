//! Opens anything by its content, as a scene or as an endless world, and streams such a world for a device.
//!
//! ```no_run
//! use voxcast::formats::LoadOptions;
//! use voxcast::stream::Settings;
//! use voxcast::{Gpu, Headless, open};
//!
//! let mut opened = open::file("world.vxc", &LoadOptions::new(), Settings::new().view_distance(512))?;
//! let mut headless = Headless::new(&Gpu::open(None)?);
//! if let Some(endless) = &mut opened.endless {
//!     endless.load_onto(&mut headless, &mut opened.scene, endless.start)?;
//!     opened.warnings.extend(endless.driver.take_warnings());
//! } else {
//!     headless.update(&opened.scene)?;
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod driver;
mod endless;
pub(crate) mod finite;

use std::path::Path;
use std::sync::Arc;

use glam::DVec3;

pub use self::driver::Driver;
pub use self::endless::Endless;
use crate::blocks::Palette;
use crate::formats::vxc::{Generator, World};
use crate::formats::{self, Animation, ErrorKind, FormatError, LoadOptions, Loaded, Outline};
use crate::minecraft::MinecraftWorld;
use crate::stream::{Resumed, Settings, Streamer};
use crate::terrain::{self, Terrain};
use crate::world::{Document, Grid, Scene, Transform};

/// A scene, and what goes with it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Opened {
    /// The voxels. The grid of an endless world is empty until it is streamed.
    pub scene: Scene,
    /// What was odd about the file, or could not be kept. Show these to the user.
    pub warnings: Vec<String>,
    /// What the file holds beside the scene, such as hidden objects. Show these when the scene is saved in its stead.
    pub left_out: Vec<String>,
    /// The other frames, if there is more than one.
    pub animation: Option<Animation>,
    /// The parts, if they were [asked for](LoadOptions::parts) and the file has any.
    pub document: Option<Document>,
    /// The names of the parts and the layers, and the cameras.
    pub outline: Outline,
    /// What made the world, if it is a save of a generated one.
    pub generator: Option<Generator>,
    /// Set if the world is endless.
    pub endless: Option<Endless>,
}

/// Opens the file at `path`. An endless world, or one of Minecraft, streams with `settings`, and is not clipped:
/// a [`Cutaway`](crate::world::Cutaway) does that. Errors name the file.
///
/// [`formats::load`] differs in two ways: it gives a fixed part of an endless world, and it keeps Minecraft's
/// [block states](LoadOptions::block_states) only if asked.
pub fn file(path: impl AsRef<Path>, options: &LoadOptions, settings: Settings) -> Result<Opened, FormatError> {
    let (path, options) = (path.as_ref(), options.clone().block_states(true));
    if let Some(world) = MinecraftWorld::find(path, &options)? {
        return Ok(minecraft(world, options.palette, settings));
    }
    let loaded = finite::clip(formats::load_stored(path, &options)?, &options);
    let Loaded { scene, warnings, left_out, animation, document, outline, generator, endless, .. } = loaded;
    if endless.is_none() {
        return Ok(Opened { scene, warnings, left_out, animation, document, outline, generator, endless: None });
    }
    let refuse = |error| FormatError::new(ErrorKind::Unsupported, error).in_file(path);
    let world = World { generator: generator.clone(), endless, ..World::new(scene) };
    let minecraft = MinecraftWorld::under(&world, &options).map_err(|error| error.in_file(path))?.map(Arc::new);
    let resumed = match &minecraft {
        Some(source) => Streamer::resume(world, source.clone(), settings),
        None => terrain::resume(world, settings),
    };
    let Resumed { scene, grid, streamer, eye } = resumed.map_err(refuse)?;
    let endless = Some(Endless { minecraft, ..Endless::new(&scene, grid, streamer, eye) });
    Ok(Opened { scene, warnings, left_out, animation, document: None, outline, generator, endless })
}

/// The built-in, endless world. Its blocks are those of `palette`.
pub fn builtin(mut palette: Palette, settings: Settings) -> Opened {
    let streamer = Streamer::new(Terrain::new(terrain::BUILTIN_SEED, &mut palette), settings);
    streamed(palette, streamer, terrain::builtin_viewpoint().eye)
}

fn minecraft(world: MinecraftWorld, palette: Palette, settings: Settings) -> Opened {
    let ((eye, gaze), world) = (world.start(), Arc::new(world));
    let mut opened = streamed(palette, Streamer::new(world.clone(), settings), eye);
    opened.endless = opened.endless.map(|endless| Endless { gaze, minecraft: Some(world), ..endless });
    opened
}

fn streamed(palette: Palette, streamer: Streamer, start: DVec3) -> Opened {
    let mut scene = Scene::with_palette(palette);
    let grid = scene.add_grid(Grid::new());
    scene.place(grid, Transform::IDENTITY);
    let endless = Some(Endless::new(&scene, grid, streamer, start));
    Opened {
        scene,
        warnings: Vec::new(),
        left_out: Vec::new(),
        animation: None,
        document: None,
        outline: Outline::default(),
        generator: None,
        endless,
    }
}
