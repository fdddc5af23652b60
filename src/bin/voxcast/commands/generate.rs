//! `voxcast generate`.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use voxcast::formats::vxc::World;
use voxcast::glam::{IVec3, ivec3};
use voxcast::stream::ChunkSource;
use voxcast::terrain::{BUILTIN_SEED, Terrain};
use voxcast::{CellBox, Grid, Palette, Scene};

use crate::terminal;

/// The most cells of map that one file may cover. They take about 4 GB to make.
const MAX_AREA: i64 = 16_384 * 16_384;

/// The side of the squares that are generated between steps of the progress bar.
const STEP: i32 = 1024;

/// Write a region of seeded terrain to a .vxc file
#[derive(clap::Args)]
pub struct Args {
    /// The file to write, or `-` for standard output
    #[arg(short, long, value_name = "OUT.vxc")]
    output: PathBuf,
    /// The region's size in voxels, each side from 1 to 2147483647 and X × Z at most 16384 × 16384. It is
    /// centred on the origin along X and Z, and stands on Y = 0
    #[arg(long, value_name = "X,Y,Z", default_value = "1024,512,1024", value_parser = parse_size)]
    #[arg(allow_hyphen_values = true)]
    size: IVec3,
    /// A whole number of at most 64 bits. The same seed always gives the same world
    #[arg(long, value_name = "N", default_value_t = BUILTIN_SEED, value_parser = parse_seed)]
    #[arg(allow_negative_numbers = true)]
    seed: u64,
}

fn parse_size(text: &str) -> Result<IVec3, &'static str> {
    let sides: Option<Vec<i32>> =
        text.split(',').map(|side| side.trim().parse().ok().filter(|&side| side > 0)).collect();
    match sides.as_deref() {
        Some(&[x, y, z]) => Ok(ivec3(x, y, z)),
        _ => Err("write three whole numbers from 1 to 2147483647, such as 1024,512,1024"),
    }
}

/// Other programs show seeds signed, so a negative one stands for its bits.
fn parse_seed(text: &str) -> Result<u64, &'static str> {
    let text = text.trim();
    text.parse()
        .or_else(|_| text.parse().map(i64::cast_unsigned))
        .map_err(|_| "write a whole number of at most 64 bits")
}

pub fn run(Args { output, size, seed }: Args) -> anyhow::Result<()> {
    let name = output.display();
    ensure!(
        output.extension().is_none_or(|extension| extension.eq_ignore_ascii_case("vxc")),
        "{name}: generate writes .vxc files; `voxcast convert` turns those into others"
    );
    let area = i64::from(size.x) * i64::from(size.z);
    ensure!(
        i64::from((size.x as u32).next_multiple_of(16)) * i64::from((size.z as u32).next_multiple_of(16)) <= MAX_AREA,
        "{name}: {} × {} is {area} voxels of map, and the limit is {MAX_AREA} (16384 × 16384) in whole chunks",
        size.x,
        size.z
    );
    let first = ivec3(-(size.x / 2), 0, -(size.z / 2));
    let region = CellBox::new(first, first + size - 1);

    // The file is opened first, so that a bad path is reported before the work is done.
    voxcast::write_atomically(&output, |out| generate(seed, region).write(out)).with_context(|| name.to_string())
}

fn generate(seed: u64, region: CellBox) -> World {
    let mut palette = Palette::new();
    let terrain = Terrain::new(seed, &mut palette);
    let [first, last] = [region.min(), region.max()].map(|corner| corner.div_euclid(IVec3::splat(STEP)).with_y(0));
    let steps = CellBox::new(first, last);
    let bar = terminal::progress_bar("generating", steps.volume());
    let mut grid = Grid::new();
    for step in bar.wrap_iter(steps.cells()) {
        let cells = CellBox::new(step * STEP, (step + 1) * STEP - 1).intersection(region);
        for (position, chunk) in cells.map(|cells| terrain.generate(cells)).unwrap_or_default().chunks() {
            grid.insert_chunk(position, chunk.clone());
        }
    }
    let top = region.max().y;
    if top + 1 < Terrain::HEIGHT && grid.bounds().is_some_and(|bounds| bounds.max().y == top) {
        terminal::warn(format_args!(
            "the terrain is cut off at a height of {}; {} holds all",
            top + 1,
            Terrain::HEIGHT
        ));
    }
    let mut world = World::new(Scene::from_grid(grid, palette));
    world.generator = terrain.generator();
    world
}
