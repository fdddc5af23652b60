//! `voxcast convert`.

use std::path::PathBuf;

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use voxcast::Scene;
use voxcast::formats::{self, Format, vxc};

use crate::excerpt::Excerpt;
use crate::input::{self, CatalogArgs, PartArgs};
use crate::{paths, terminal};

/// Convert a voxel file or a mesh to .vox, .vxc, .schem, .glb or .obj
#[derive(clap::Args)]
pub struct Args {
    /// A .vox, .vxc, .vxl, .kv6, .kvx, .schem, .litematic, .schematic or .nbt file, a Minecraft world, a .gltf, .glb, .obj, .stl or .ply mesh, or a .png heightmap
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The file to write, in the format of its extension: .vox, .vxc, .schem, .glb or .obj. `-` is standard output
    #[arg(value_name = "OUT")]
    output: PathBuf,
    /// The format to write, whatever the name [default: that of the extension, or vxc for `-` and pipes]
    #[arg(long, ignore_case = true, value_parser = format_parser())]
    format: Option<Format>,
    #[command(flatten)]
    catalogs: CatalogArgs,
    #[command(flatten)]
    parts: PartArgs,
    #[command(flatten)]
    excerpt: Excerpt,
    /// Write what is visible as one grid and one frame, without the parts, the layers and the cameras
    #[arg(long)]
    flatten: bool,
    /// The frame of an animation to convert, from 0 to its last. It implies --flatten
    #[arg(long, value_name = "N")]
    frame: Option<u32>,
}

fn format_parser() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(["vox", "vxc", "schem", "glb", "obj"]).map(|name| {
        match name.to_ascii_lowercase().as_str() {
            "vox" => Format::Vox,
            "schem" => Format::Schem,
            "glb" => Format::Glb,
            "obj" => Format::Obj,
            _ => Format::Vxc,
        }
    })
}

pub fn run(Args { input, output, format, catalogs, parts, excerpt, flatten, frame }: Args) -> anyhow::Result<()> {
    let format = format.map_or_else(|| Format::for_output(&output), Ok)?;
    paths::check_spares_worlds(&output)?;
    let palette = catalogs.palette()?;
    // A .vox holds only cubes, and without states a torch or a flower is a faint one.
    let options = catalogs.load_options()?.block_states(format != Format::Vox);
    // From one save to another, an endless world stays endless.
    if format == Format::Vxc
        && input.is_file()
        && !flatten
        && parts.is_empty()
        && excerpt.clip.is_none()
        && let Ok(save) = vxc::Reader::open(&input, palette.clone())
        && frame.is_none_or(|frame| frame == 0 && save.endless_eye().is_some())
    {
        return Ok(save.into_world()?.save(&output)?);
    }

    // Any other conversion may drop something: frames, parts, or the ids of blocks.
    paths::check_distinct([input.as_path(), &output].into_iter())?;
    let flatten = flatten || frame.is_some();
    let options = excerpt.apply(parts.apply(options)).parts(!flatten && format != Format::Schem);
    let mut loaded = input::load(&input, &options.palette(palette).frame(frame.unwrap_or(0)))?;
    let mut world = vxc::World::new(loaded.scene);
    if flatten {
        let grid = formats::flatten(&world.scene).with_context(|| input.display().to_string())?;
        if let count @ 2.. = world.scene.objects().len() {
            loaded.left_out.push(format!("objects were merged into one grid, or left out if hidden: {count}"));
        }
        world.scene = Scene::from_grid(grid, world.scene.palette().clone());
    }
    world.document = loaded.document;
    world.generator = loaded.generator.filter(|_| excerpt.clip.is_none());
    terminal::warn_about(&output, &formats::save_world(&output, format, &world)?);
    if let (Some(animation), None) = (&loaded.animation, frame) {
        let frames = animation.frame_count();
        loaded.left_out.insert(0, format!("only the first of {frames} frames was written; --frame picks another"));
    }
    terminal::warn_about(&input, &loaded.left_out);
    Ok(())
}
