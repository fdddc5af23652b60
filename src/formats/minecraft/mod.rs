//! Minecraft's schematics, structures and worlds. They hold block names and no colours, and are already Y up.

pub(crate) mod anvil;
mod appearance;
mod biomes;
mod blocks;
#[cfg(not(web))]
mod catalog;
mod defined;
mod extras;
mod families;
mod lexicon;
mod links;
mod litematic;
mod looks;
mod names;
mod nbt;
mod packs;
mod schem;
mod schematic;
mod states;
mod structure;
mod substitutes;
mod translation;
mod volume;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::error::{Result, unsupported};
use super::{Format, LoadOptions, Loaded};
use crate::warnings::Warnings;
use crate::world::{Grid, Scene};
use blocks::Blocks;
#[cfg(not(web))]
pub use catalog::{PackCatalog, catalog_from_pack};
pub(crate) use lexicon::Lexicon;
pub(super) use nbt::is_nbt;
pub use packs::ResourcePacks;
pub(super) use schem::Writer;
pub(crate) use translation::Translator;
use volume::Contents;

/// The keys that tell one kind of NBT file from another.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Outline {
    regions: Option<IgnoredAny>,
    schematic: Option<IgnoredAny>,
    version: Option<IgnoredAny>,
    width: Option<IgnoredAny>,
    materials: Option<IgnoredAny>,
    blocks: Option<IgnoredAny>,
    data: Option<IgnoredAny>,
    #[serde(rename = "size")]
    structure_size: Option<IgnoredAny>,
}

pub(super) fn read(bytes: &[u8], options: &LoadOptions) -> Result<Loaded> {
    let (document, lexicon) = (nbt::Document::unpack(bytes)?, Lexicon::new());
    let mut warnings = Warnings::default();
    let mut loaded = match document.parse()? {
        Outline { regions: Some(_), .. } => of_volumes(Format::Litematic, litematic::read(&document)?, options),
        Outline { schematic: Some(_), .. } => of_volumes(Format::Schem, schem::read_nested(&document)?, options),
        Outline { materials: Some(_), .. } | Outline { blocks: Some(_), version: None, .. } => {
            let grid = schematic::read(&document, &lexicon, &options.start_progress())?;
            finish(Format::Schematic, grid, &lexicon, options, warnings)
        }
        Outline { width: Some(_), .. } => of_volumes(Format::Schem, schem::read_root(&document)?, options),
        Outline { structure_size: Some(_), .. } => {
            let grid = structure::read(&document, &lexicon, &mut warnings)?;
            finish(Format::Structure, grid, &lexicon, options, warnings)
        }
        Outline { data: Some(_), .. } => {
            Err(unsupported("this is the level.dat of a Minecraft world; open its folder"))
        }
        _ => Err(unsupported("this is Minecraft NBT data, but neither a schematic nor a structure")),
    }?;
    let mut extras = Warnings::default();
    extras::count(&document, &mut extras);
    loaded.left_out.extend(Vec::from(extras));
    Ok(loaded)
}

fn of_volumes(format: Format, contents: Contents, options: &LoadOptions) -> Result<Loaded> {
    let blocks = Blocks::new(contents.states, contents.data_version, options)?;
    let grid = volume::to_grid(contents.volumes, &blocks.voxels, &options.start_progress())?;
    Ok(of_blocks(format, grid, blocks, Warnings::default()))
}

/// The scene of a grid that is in a lexicon's numbers.
fn finish(
    format: Format,
    mut grid: Grid,
    lexicon: &Lexicon,
    options: &LoadOptions,
    warnings: Warnings,
) -> Result<Loaded> {
    let blocks = lexicon.translate(&mut grid, options)?;
    Ok(of_blocks(format, grid, blocks, warnings))
}

fn of_blocks(format: Format, grid: Grid, blocks: Blocks, mut warnings: Warnings) -> Loaded {
    let (scene, mut left_out) = (Scene::from_grid(grid, blocks.palette), Warnings::default());
    blocks.report.warn(&scene, &mut warnings);
    left_out.count("block states lost their properties, such as the way that they face", blocks.stripped);
    Loaded { left_out: left_out.into(), ..Loaded::of_scene(format, scene, warnings) }
}
