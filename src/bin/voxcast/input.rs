//! Opening the files that a command is given.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Context;
use voxcast::Palette;
use voxcast::bench::ViewsError;
use voxcast::formats::{self, LoadOptions, Loaded, ResourcePacks};

use crate::mesh_args::MeshArgs;
use crate::terminal;

/// What decides the look of a file that does not bring its own voxels or blocks.
#[derive(Clone, Default, clap::Args)]
pub struct CatalogArgs {
    /// A block catalog to layer over the built-in one; repeat it for more
    #[arg(long = "catalog", value_name = "BLOCKS.ron")]
    pub catalogs: Vec<PathBuf>,
    /// A Minecraft resource pack: a folder, a zip file or the game's jar. Repeat it; later ones lie over earlier ones
    #[arg(long = "pack", value_name = "PACK")]
    pub packs: Vec<PathBuf>,
    #[command(flatten)]
    pub mesh: MeshArgs,
}

impl CatalogArgs {
    pub fn palette(&self) -> anyhow::Result<Palette> {
        let (palette, warnings) = Palette::from_catalogs(&self.catalogs)?;
        warnings.iter().for_each(terminal::warn);
        Ok(palette)
    }

    /// Options that keep block states and use the packs. They still need the [`palette`](Self::palette).
    pub fn load_options(&self) -> anyhow::Result<LoadOptions> {
        let packs = ResourcePacks::open(&self.packs)?;
        packs.warnings().iter().for_each(terminal::warn);
        Ok(LoadOptions::new().block_states(true).resource_packs(packs).mesh(self.mesh.options()))
    }
}

#[derive(Clone, Default, clap::Args)]
pub struct PartArgs {
    /// Hide the parts and the layers of this name; repeat it for more
    #[arg(long, value_name = "NAME")]
    hide: Vec<String>,
    /// Show only the parts and the layers of this name; repeat it for more
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
}

impl PartArgs {
    pub fn is_empty(&self) -> bool {
        self.hide.is_empty() && self.only.is_empty()
    }

    pub fn apply(&self, options: LoadOptions) -> LoadOptions {
        options.hide(&self.hide).only(&self.only)
    }
}

/// Loads a file and reports its warnings.
pub fn load(path: &Path, options: &LoadOptions) -> anyhow::Result<Loaded> {
    let loaded = formats::load(path, options)?;
    terminal::warn_about(path, &loaded.warnings);
    Ok(loaded)
}

/// Options that show a bar while a file loads.
pub fn with_progress(options: LoadOptions, path: &Path) -> LoadOptions {
    const STEPS: u64 = 1000;
    let bar = terminal::progress_bar(format_args!("Reading {}", path.display()), STEPS);
    options.progress(
        move |share| if share < 1.0 { bar.set_position((share * STEPS as f32) as u64) } else { bar.finish_and_clear() },
    )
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
