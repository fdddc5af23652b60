//! `voxcast bake`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use voxcast::blocks::{AtlasFormat, BlockPack};
use voxcast::write_atomically;

use crate::paths::{has_extension, is_same_file};
use crate::terminal;

/// Bake a catalog's PNG tiles into a KTX2 atlas
#[derive(clap::Args)]
pub struct Args {
    /// The catalog whose textures to bake
    #[arg(value_name = "BLOCKS.ron")]
    catalog: PathBuf,
    /// The atlas to write. Its index goes beside it, as ATLAS.json. With `-`, the atlas alone goes to standard output
    #[arg(short, long, value_name = "ATLAS.ktx2")]
    output: PathBuf,
    /// How to encode the texels: exactly, or at a quarter of the size
    #[arg(long, default_value = "rgba8", ignore_case = true, value_parser = format_parser())]
    format: AtlasFormat,
}

fn format_parser() -> impl TypedValueParser<Value = AtlasFormat> {
    PossibleValuesParser::new(AtlasFormat::ALL.iter().map(|format| format.name())).map(|name| {
        *AtlasFormat::ALL.iter().find(|format| name.eq_ignore_ascii_case(format.name())).expect("clap checked the name")
    })
}

pub fn run(Args { catalog, output, format }: Args) -> anyhow::Result<()> {
    // This also keeps a slip of the hand from replacing the catalog or a texture.
    let is_ktx2 = has_extension(&output, "ktx2");
    ensure!(is_ktx2 || voxcast::is_stream(&output), "{}: the name of an atlas must end in .ktx2", output.display());
    // Standard output has nothing beside it. The atlas holds a copy of the index.
    let index = is_ktx2.then(|| output.with_extension("json"));
    if let Some(index) = index.as_ref().filter(|index| index.is_file() && !is_replaceable(index)) {
        let index = index.display();
        bail!("{index}: the atlas's index would replace this file, which is not one; give the atlas another name");
    }

    let pack = BlockPack::load_from_pngs(&catalog)?;
    pack.warnings().iter().for_each(terminal::warn);
    let textures = pack.textures().with_context(|| format!("{}: no block has a texture", catalog.display()))?;
    let baked = textures.encoded(format).with_context(|| catalog.display().to_string())?;
    let ktx2 = baked.to_ktx2().with_context(|| output.display().to_string())?;

    // The index is written while the atlas is still temporary, so that a failure of either replaces neither.
    write_atomically(&output, |file| {
        file.write_all(&ktx2).and_then(|()| file.flush())?;
        let Some(index) = &index else { return Ok(()) };
        write_atomically(index, |file| file.write_all(baked.index_json().as_bytes()))
            .with_context(|| format!("its index {}", index.display()))
    })
    .with_context(|| output.display().to_string())?;

    if is_ktx2 && !pack.catalog().find_atlases().iter().any(|found| is_same_file(found, &output)) {
        terminal::warn(format_args!(
            "--catalog will use {} only once it is beside {}, or named in that file's `atlas` field",
            output.display(),
            catalog.display()
        ));
    }
    let (tiles, size, textures) =
        (baked.atlas().tile_count(), baked.atlas().tile_size(), pack.catalog().texture_paths());
    let (textures, format, bytes) = (textures.len(), format.name(), ktx2.len());
    let summary = format!("{textures} textures in {tiles} {format} tiles of {size} × {size}, {bytes} bytes");
    terminal::summarise(&output, summary);
    Ok(())
}

/// Whether a file is empty or an index, however an editor has saved it since. The user never typed its name.
fn is_replaceable(path: &Path) -> bool {
    std::fs::read(path).is_ok_and(|bytes| {
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let json = serde_json::from_str::<serde_json::Value>(&text).unwrap_or_default();
        let has_tiles = |entry: &serde_json::Value| entry["tile"].is_u64() || entry["cutout_tile"].is_u64();
        text.trim().is_empty() || json["textures"].as_object().is_some_and(|textures| textures.values().all(has_tiles))
    })
}
