//! `voxcast convert`.

use std::path::PathBuf;

use voxcast::Palette;
use voxcast::formats::{self, LoadOptions, vxc};

use crate::{paths, terminal};

/// Convert a voxel file to .vox or .vxc
#[derive(clap::Args)]
pub struct Args {
    /// A .vox, .vxc, .vxl, .kv6, .kvx, .schem or .litematic file
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The file to write, in the format of its extension: .vox or .vxc
    #[arg(value_name = "OUT")]
    output: PathBuf,
    /// A block catalog to layer over the built-in one; may be repeated
    #[arg(long = "catalog", value_name = "BLOCKS.ron")]
    catalogs: Vec<PathBuf>,
    /// The frame of an animation to convert, counted from 0
    #[arg(long, value_name = "N")]
    frame: Option<u32>,
}

pub fn run(Args { input, output, catalogs, frame }: Args) -> anyhow::Result<()> {
    let (palette, warnings) = Palette::from_catalogs(&catalogs)?;
    warnings.iter().for_each(terminal::warn);
    // From one save to another, an endless world stays endless.
    let to_vxc = output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("vxc"));
    if to_vxc
        && input.is_file()
        && frame.is_none_or(|frame| frame == 0)
        && let Ok(save) = vxc::Reader::open(&input, palette.clone())
    {
        return Ok(save.into_world()?.save(&output)?);
    }

    // Any other conversion drops something: frames, the scene graph, or the ids of blocks.
    paths::check_distinct([input.as_path(), &output].into_iter())?;
    let loaded = formats::load(&input, &LoadOptions::new().palette(palette).frame(frame.unwrap_or(0)))?;
    for warning in &loaded.warnings {
        terminal::warn(format_args!("{}: {warning}", input.display()));
    }
    if to_vxc {
        let mut world = vxc::World::new(loaded.scene);
        world.generator = loaded.generator;
        world.save(&output)?;
    } else {
        for warning in formats::save(&output, &loaded.scene)? {
            terminal::warn(format_args!("{}: {warning}", output.display()));
        }
    }
    if let (Some(animation), None) = (&loaded.animation, frame) {
        let (input, frames) = (input.display(), animation.frame_count());
        terminal::warn(format_args!("{input}: only the first of {frames} frames was written; --frame picks another"));
    }
    Ok(())
}
