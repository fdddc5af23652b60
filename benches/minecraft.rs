//! Minecraft worlds of 40 and 400 full regions, tiled from real chunks: `cargo bench --bench minecraft -- REGION.mca...`.
//!
//! Each opening runs in a process of its own, so that the peak of memory is its alone.

#[allow(dead_code)]
#[path = "../tests/formats/build/mod.rs"]
mod build;

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use voxcast::formats::{self, LoadOptions};
use voxcast::glam::DVec3;
use voxcast::minecraft::MinecraftWorld;
use voxcast::stream::{Settings, Streamer};
use voxcast::{Grid, Palette, Ray};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const CHILD: &str = "--open";
/// A first view has the exact ground under the camera, and shows this far.
const NEAR: u32 = 64;
const FRAME: Duration = Duration::from_millis(16);

/// The stored bytes of each finished chunk of a region.
fn finished_chunks(path: &str) -> Result<Vec<Vec<u8>>> {
    let file = fs::read(path).map_err(|error| format!("{path}: {error}"))?;
    let number = |at: usize| Some(u32::from_be_bytes(*file.get(at..)?.first_chunk()?) as usize);
    let stored = |slot: usize| {
        let start = number(4 * slot).map(|word| 4096 * (word >> 8)).filter(|&start| start > 0)?;
        Some(file.get(start + 4..start + 4 + number(start)?)?.to_vec())
    };
    let is_finished = |chunk: &Vec<u8>| {
        let alone = formats::read(&build::anvil::region([([0, 0], chunk.clone())]), &LoadOptions::new());
        alone.is_ok_and(|loaded| loaded.scene.bounds().is_some())
    };
    Ok((0..1024).filter_map(stored).filter(is_finished).collect())
}

/// Streams a world as the viewer does, and prints a row.
fn open(world: &Path, cache: &Path) -> Result<()> {
    let start = Instant::now();
    let source = MinecraftWorld::open(world, &LoadOptions::new())?.with_cache(Some(cache.to_owned()));
    let mut streamer = Streamer::new(source, Settings::new().horizon(65_536).bytes_per_update(2 << 20));
    let (mut grid, mut palette) = (Grid::new(), Palette::new());
    let [mut first, mut whole] = [None; 2];
    loop {
        streamer.follow_palette(&mut palette);
        let status = streamer.update(&mut grid, DVec3::Y * 150.0);
        let has_ground = grid.cast_ray(Ray::new(DVec3::new(0.5, 150.0, 0.5), DVec3::NEG_Y)).is_some();
        first = first.or((has_ground && status.shown_distance >= NEAR).then(|| start.elapsed()));
        whole = whole.or((status.shown_distance >= status.horizon).then(|| start.elapsed()));
        if status.is_settled {
            break;
        }
        std::thread::sleep(FRAME);
    }
    let [first, whole, all] = [first, whole, Some(start.elapsed())].map(|time| time.unwrap_or_default().as_secs_f64());
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok());
    println!("{first:>10.2} s {whole:>10.2} s {all:>10.1} s {:>9.0} MB", peak.unwrap_or(f64::NAN) * 1024.0 / 1e6);
    Ok(())
}

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1).filter(|argument| argument != "--bench"));
    if let [flag, world, cache] = &arguments[..]
        && flag == CHILD
    {
        return open(world.as_ref(), cache.as_ref());
    }
    let chunks = arguments.iter().map(|path| finished_chunks(path)).collect::<Result<Vec<_>>>()?.concat();
    if chunks.is_empty() {
        println!("Name some region files with finished chunks, to tile the worlds from");
        return Ok(());
    }
    let (folder, places) = (tempfile::tempdir()?, (0..1024).map(|slot| [slot % 32, slot / 32]));
    let (region, tile) = (build::anvil::region(places.zip(chunks.into_iter().cycle())), folder.path().join("tile.mca"));
    fs::write(&tile, &region)?;

    let start = Instant::now();
    (0..5).try_for_each(|_| formats::read(&region, &LoadOptions::new().block_states(true)).map(drop))?;
    println!("Read whole, a region gives {:.0} columns a second\n", 5.0 * 1024.0 / start.elapsed().as_secs_f64());

    println!("{:<28} {:>12} {:>12} {:>12} {:>12}", "", "first view", "horizon", "all loaded", "peak");
    for [width, depth] in [[8, 5], [20, 20]] {
        let count = width * depth;
        let [world, cache] = ["world", "cache"].map(|name| folder.path().join(format!("{name}{count}")));
        fs::create_dir_all(world.join("region"))?;
        for index in 0..count {
            let name = format!("region/r.{}.{}.mca", index % width - width / 2, index / width - depth / 2);
            fs::hard_link(&tile, world.join(name))?;
        }
        for opening in ["first", "second"] {
            let child = Command::new(std::env::current_exe()?).arg(CHILD).args([&world, &cache]).output()?;
            let row = if child.status.success() { child.stdout } else { child.stderr };
            print!("{:<28} {}", format!("{count} regions, {opening} opening"), String::from_utf8_lossy(&row));
        }
        let cached = cache.read_dir()?.map(|entry| Ok(entry?.metadata()?.len())).sum::<Result<u64>>()?;
        println!("The cache takes {:.0} MB", cached as f64 / 1e6);
    }
    Ok(())
}
