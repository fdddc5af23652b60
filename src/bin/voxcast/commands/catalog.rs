//! `voxcast catalog`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::ensure;
use voxcast::formats;

use crate::terminal;

/// Make a block catalog from a Minecraft resource pack, to show schematics textured
#[derive(clap::Args)]
pub struct Args {
    /// The unzipped pack, or its folder of block textures
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The catalog to write, for use with --catalog. It refers to the textures where they are
    #[arg(short, long, value_name = "BLOCKS.ron")]
    output: PathBuf,
}

pub fn run(Args { folder, output }: Args) -> anyhow::Result<()> {
    // This keeps a slip of the hand from replacing a texture or a schematic.
    let is_ron = output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"));
    ensure!(is_ron, "{}: the name of a catalog must end in .ron", output.display());
    let catalog = formats::catalog_from_pack(&folder, &output)?;
    catalog.warnings.iter().for_each(terminal::warn);
    let summary = format!("{}: {} blocks with {} textures", output.display(), catalog.blocks, catalog.textures);
    // The file is written, so a closed pipe is no failure.
    writeln!(std::io::stdout(), "{}", terminal::plain_text(summary)).ok();
    Ok(())
}
