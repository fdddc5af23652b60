//! `voxcast catalog`.

use std::path::PathBuf;

use anyhow::ensure;
use voxcast::formats;

use crate::{paths, terminal};

/// Make a block catalog from a Minecraft resource pack, to edit or bake. To show schematics, --pack is simpler
#[derive(clap::Args)]
pub struct Args {
    /// The unzipped pack, or its folder of block textures
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The catalog to write, for use with --catalog. It refers to the textures where they are. A catalog that it
    /// replaces is kept as BLOCKS.old.ron
    #[arg(short, long, value_name = "BLOCKS.ron")]
    output: PathBuf,
}

pub fn run(Args { folder, output }: Args) -> anyhow::Result<()> {
    // This keeps a slip of the hand from replacing a texture or a schematic.
    let is_ron = paths::has_extension(&output, "ron") || voxcast::is_stream(&output);
    ensure!(is_ron, "{}: the name of a catalog must end in .ron", output.display());
    let catalog = formats::catalog_from_pack(&folder, &output)?;
    catalog.warnings.iter().for_each(terminal::warn);
    terminal::summarise(&output, format_args!("{} blocks with {} textures", catalog.blocks, catalog.textures));
    Ok(())
}
