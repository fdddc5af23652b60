//! Saves of edits over a world. They name its folder and its dimension, and hold none of its other chunks.

use std::path::PathBuf;

use super::MinecraftWorld;
use crate::formats::minecraft::Translator;
use crate::formats::vxc::{Generator, World};
use crate::formats::{ErrorKind, FormatError, LoadOptions};
use crate::warnings::Warnings;
use crate::world::{CellBox, Grid};

const GENERATOR: &str = "voxcast:minecraft-world";

#[cfg(unix)]
fn path_of(bytes: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(not(unix))]
fn path_of(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

impl MinecraftWorld {
    /// Its settings are the dimension, a zero byte, and the path.
    pub(super) fn as_generator(&self) -> Generator {
        let settings = [self.dimension().as_bytes(), self.path().as_os_str().as_encoded_bytes()].join(&0);
        Generator { settings, ..Generator::new(GENERATOR, 1, 0) }
    }

    /// The world that a save's edits were made over, if that was a Minecraft world. [`Streamer::resume`] takes both.
    ///
    /// [`Streamer::resume`]: crate::stream::Streamer::resume
    pub(crate) fn under(save: &World, options: &LoadOptions) -> Result<Option<Self>, FormatError> {
        let Some(generator) = save.generator.as_ref().filter(|it| it.name == GENERATOR) else { return Ok(None) };
        let mut parts = generator.settings.splitn(2, |&byte| byte == 0);
        let [dimension, path] = [(); 2].map(|()| parts.next().unwrap_or_default());
        let world = Self::open(path_of(path), &options.clone().dimension(String::from_utf8_lossy(dimension)));
        let explain = |error| format!("it holds edits to a Minecraft world, which has to stay where it was: {error}");
        world.map(Some).map_err(|error| FormatError::new(ErrorKind::Unsupported, explain(error)))
    }

    /// Some cells of the world in the blocks of a save's palette, and the warnings of reading them.
    pub(crate) fn cells_for(&self, save: &mut World, cells: CellBox) -> Result<(Grid, Warnings), FormatError> {
        let (mut grid, mut warnings) = (self.save.grid(cells, &self.options)?, Warnings::default());
        let mut translator = Translator::new(self.options.packs.clone());
        translator.translate(&self.save.lexicon, &mut grid, save.scene.palette_mut());
        self.save.take_warnings(&mut warnings);
        translator.take_warnings(&mut warnings);
        Ok((grid, warnings))
    }
}
