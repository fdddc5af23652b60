//! Minecraft's schematics, `.schem` and `.litematic`. They hold block names and no colours, and are already Y up.

mod appearance;
mod blocks;
mod catalog;
mod defined;
mod extras;
mod families;
mod litematic;
mod looks;
mod names;
mod nbt;
mod packs;
mod schem;
mod states;
mod substitutes;
mod volume;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::error::{Result, unsupported};
use super::{Format, LoadOptions, Loaded};
use crate::warnings::Warnings;
use crate::world::Scene;
use blocks::Blocks;
pub use catalog::{PackCatalog, catalog_from_pack};
pub(super) use nbt::is_nbt;
pub use packs::ResourcePacks;
pub(super) use schem::Writer;

/// The keys that tell one kind of NBT file from another.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Outline {
    regions: Option<IgnoredAny>,
    schematic: Option<IgnoredAny>,
    width: Option<IgnoredAny>,
    materials: Option<IgnoredAny>,
    #[serde(rename = "size")]
    structure_size: Option<IgnoredAny>,
}

pub(super) fn read(bytes: &[u8], options: &LoadOptions) -> Result<Loaded> {
    let document = nbt::Document::unpack(bytes)?;
    let (format, contents) = match document.parse()? {
        Outline { regions: Some(_), .. } => (Format::Litematic, litematic::read(&document)?),
        Outline { schematic: Some(_), .. } => (Format::Schem, schem::read_nested(&document)?),
        Outline { materials: Some(_), .. } => {
            return Err(unsupported(
                "this is an MCEdit .schematic with numeric block ids, which voxcast does not read; \
                 WorldEdit can save it as .schem",
            ));
        }
        Outline { width: Some(_), .. } => (Format::Schem, schem::read_root(&document)?),
        Outline { structure_size: Some(_), .. } => {
            return Err(unsupported("this is a Minecraft structure file, which voxcast does not read"));
        }
        _ => return Err(unsupported("this is Minecraft NBT data, but neither a .schem nor a .litematic")),
    };
    let blocks = Blocks::new(contents.states, contents.data_version, options)?;
    let grid = volume::to_grid(contents.volumes, &blocks.voxels, &options.start_progress())?;
    let scene = Scene::from_grid(grid, blocks.palette);

    let (mut warnings, mut left_out) = (Warnings::default(), Warnings::default());
    blocks.report.warn(&scene, &mut warnings);
    left_out.count("block states lost their properties, such as the way that they face", blocks.stripped);
    extras::count(&document, &mut left_out);
    Ok(Loaded { left_out: left_out.into(), ..Loaded::of_scene(format, scene, warnings) })
}
