//! Opening the files that a command is given.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Context;
use voxcast::Palette;
use voxcast::bench::ViewsError;
use voxcast::formats::{self, LoadOptions, Loaded};

use crate::terminal;

#[derive(Clone, Default, clap::Args)]
pub struct CatalogArgs {
    /// A block catalog to layer over the built-in one; repeat it for more
    #[arg(long = "catalog", value_name = "BLOCKS.ron")]
    pub catalogs: Vec<PathBuf>,
}

impl CatalogArgs {
    pub fn palette(&self) -> anyhow::Result<Palette> {
        let (palette, warnings) = Palette::from_catalogs(&self.catalogs)?;
        warnings.iter().for_each(terminal::warn);
        Ok(palette)
    }
}

/// Loads a file and reports its warnings.
pub fn load(path: &Path, options: &LoadOptions) -> anyhow::Result<Loaded> {
    let loaded = formats::load(path, options)?;
    terminal::warn_about(path, &loaded.warnings);
    Ok(loaded)
}

/// What a file, or with none the built-in world, is called in messages.
pub fn name(file: Option<&Path>) -> String {
    file.map_or("the built-in world".into(), |path| path.display().to_string())
}

/// What a scene is called in tables and in the names of pictures.
pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Reads a list of cameras with `parse`.
pub fn read_cameras<T>(path: &Path, parse: fn(&[u8]) -> Result<T, ViewsError>) -> anyhow::Result<T> {
    const MAX_BYTES: u64 = 1 << 24;
    let read = || -> anyhow::Result<_> {
        let mut bytes = Vec::new();
        anyhow::ensure!(!path.is_dir(), "this is a folder; name a list of cameras in it");
        std::fs::File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        anyhow::ensure!(
            bytes.len() as u64 <= MAX_BYTES,
            "a list of cameras may have {MAX_BYTES} bytes, and it has more"
        );
        Ok(parse(&bytes)?)
    };
    read().with_context(|| path.display().to_string())
}
