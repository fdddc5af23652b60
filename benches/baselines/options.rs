//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use voxcast::glam::UVec2;

use crate::report::Part;
use crate::tree::MAX_SIDE;

pub const USAGE: &str = "\
Races voxcast against a sparse 64-tree and, with the feature `roxlap`, against roxlap-gpu.

Usage: cargo bench --bench baselines [--features roxlap] -- [FILE...] [OPTIONS]

  FILE...            Scenes of one grid, up to 4096 voxels across and 256 colours [default: two small built-in ones]
  --views VIEWS.tsv  Cameras, as in benches/views.tsv [default: two for each scene]
  --parts LIST       Any of views,bounces,resolutions,worlds [default: all]
  --size WxH         The frame [default: 1920x1080, or 240x135 on a software driver]
  --largest-world N  Where `worlds` stops, from 128 to 4096 [default: 4096, or 256 on a software driver]
  --adapter NAME     Part of the GPU's name
  --json FILE        Also write the results there, for scripts/plot_performance.py";

pub const SMALLEST_WORLD: u32 = 128;

#[derive(Default)]
pub struct Options {
    pub files: Vec<PathBuf>,
    pub views: Option<PathBuf>,
    parts: Option<Vec<Part>>,
    pub size: Option<UVec2>,
    pub largest_world: Option<u32>,
    pub adapter: Option<String>,
    pub json: Option<PathBuf>,
}

impl Options {
    pub fn parse(arguments: Vec<OsString>) -> Result<Self, String> {
        // Cargo adds `--bench` at the end, where it must not pass for a forgotten value.
        let (mut options, mut arguments) = (Self::default(), arguments.into_iter().filter(|word| word != "--bench"));
        while let Some(argument) = arguments.next() {
            let Some(flag) = argument.to_str().filter(|word| word.starts_with('-')) else {
                options.files.push(argument.into());
                continue;
            };
            let (flag, attached) =
                flag.split_once('=').map_or((flag, None), |(flag, value)| (flag, Some(value.into())));
            let value = attached.or_else(|| arguments.next()).ok_or_else(|| format!("{flag} needs a value"));
            let text = value.clone().map(|value| value.to_string_lossy().into_owned());
            match flag {
                "--views" => options.views = Some(value?.into()),
                "--json" => options.json = Some(value?.into()),
                "--adapter" => options.adapter = Some(text?),
                "--parts" => options.parts = Some(text?.split(',').map(part).collect::<Result<_, _>>()?),
                "--size" => options.size = Some(size(&text?)?),
                "--largest-world" => options.largest_world = Some(world_side(&text?)?),
                _ => return Err(format!("there is no option {flag:?}")),
            }
        }
        Ok(options)
    }

    pub fn wants(&self, part: Part) -> bool {
        self.parts.as_ref().is_none_or(|parts| parts.contains(&part))
    }
}

fn part(name: &str) -> Result<Part, String> {
    serde_json::from_value(name.trim().into()).map_err(|cause| format!("--parts: {cause}"))
}

fn size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=8192).contains(side));
    let size = text.split_once(['x', 'X', '×']).and_then(|(x, y)| Some(UVec2::new(side(x)?, side(y)?)));
    size.ok_or_else(|| format!("--size is {text:?}, and must be like 1920x1080, with sides from 1 to 8192"))
}

fn world_side(text: &str) -> Result<u32, String> {
    let side = text.trim().parse().ok().filter(|side| (SMALLEST_WORLD..=MAX_SIDE).contains(side));
    side.ok_or_else(|| format!("--largest-world is {text:?}, and must be from {SMALLEST_WORLD} to {MAX_SIDE}"))
}
