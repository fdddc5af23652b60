//! How loading time and memory grow with the input, for each reader: `cargo bench --bench formats [-- FILE...]`.

#[allow(dead_code)]
#[path = "../tests/formats/build/mod.rs"]
mod build;
mod loading;

use std::error::Error;
use std::path::Path;

use build::{gzip, nbt, vox, voxlap};
use voxcast::formats::{self, LoadOptions};

/// Makes a file at a multiple of its smallest size.
type MakeFile = fn(usize) -> Vec<u8>;

/// Busy enough that no chunk is uniform.
fn pattern(index: usize, kinds: usize) -> usize {
    (index.wrapping_mul(0x9e37_79b9) >> 12) % kinds
}

fn listed_models(scale: usize) -> Vec<u8> {
    let voxel = |at: usize| [at % 64, at / 64 % 64, at / 4096, pattern(at, 200) + 1].map(|value| value as u8);
    side_by_side(scale, vox::model([64; 3], &Vec::from_iter((0..64 * 64 * 64).map(voxel))))
}

fn packed_models(scale: usize) -> Vec<u8> {
    side_by_side(scale, vox::packed_model([64; 3], &Vec::from_iter((0..64 * 64 * 64).map(|at| pattern(at, 9) as u8))))
}

fn side_by_side(scale: usize, model: Vec<u8>) -> Vec<u8> {
    let ids = Vec::from_iter((0..4 * scale as i32).map(|copy| 1 + 2 * copy));
    let copy = |&id: &i32| {
        let moved = vox::transform(id, id + 1, -1, &[], &[&[("_t", &format!("{} 0 0", 35 * id))]]);
        [model.clone(), moved, vox::shape(id + 1, &[], &[(0, id / 2)])].concat()
    };
    vox::file(&[ids.iter().flat_map(copy).collect(), vox::group(0, &[], &ids)])
}

/// A map's side is a power of two, so the larger one has 16 times the columns.
fn map(scale: usize) -> Vec<u8> {
    let ground = |x: usize, y: usize| vec![(100 + (x / 3 + y / 5) % 40..256, [pattern(x * y, 50) as u8, 99, 0])];
    voxlap::vxl(if scale == 1 { 256 } else { 1024 }, true, ground)
}

fn sprite(scale: usize, write: impl Fn([i32; 3], &[([i32; 3], [u8; 3])]) -> Vec<u8>) -> Vec<u8> {
    let voxel = |at: i32| ([at / 4096, at / 32 % 128, at % 32 * 4], [pattern(at as usize, 60) as u8, 0, 0]);
    write([100 * scale as i32, 128, 128], &Vec::from_iter((0..409_600 * scale as i32).map(voxel)))
}

fn schematic(scale: usize, write: impl Fn([u16; 3], &[&str], &[u32]) -> Vec<u8>) -> Vec<u8> {
    let names = Vec::from_iter((0..200).map(|kind| format!("bench:block{kind}")));
    let indices = Vec::from_iter((0..scale << 22).map(|at| pattern(at / 3, names.len()) as u32));
    gzip(&write([256 * scale as u16, 64, 256], &Vec::from_iter(names.iter().map(String::as_str)), &indices))
}

fn litematic(size: [u16; 3], names: &[&str], indices: &[u32]) -> Vec<u8> {
    nbt::litematic(&[("only", nbt::region([0; 3], size.map(i32::from), names, indices))])
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = loading::arguments();
    if let [flag, path] = &arguments[..]
        && flag == loading::CHILD
    {
        return loading::measure(|| Ok(formats::load(path, &LoadOptions::new())?));
    }
    loading::print_heading();
    if !arguments.is_empty() {
        let mut paths = arguments.iter().map(Path::new);
        return paths
            .try_for_each(|path| loading::report(&path.file_name().unwrap_or_default().to_string_lossy(), path, &[]));
    }
    let readers: [(_, MakeFile); 7] = [
        ("vox", listed_models),
        ("vox, packed", packed_models),
        ("vxl", map),
        ("kv6", |scale| sprite(scale, voxlap::kv6)),
        ("kvx", |scale| sprite(scale, |size, voxels| voxlap::kvx(size, voxels, 1))),
        ("schem", |scale| schematic(scale, |size, names, indices| nbt::schem(3, size, names, indices))),
        ("litematic", |scale| schematic(scale, litematic)),
    ];
    let file = tempfile::NamedTempFile::new()?;
    for (name, make) in readers {
        for (scale, size) in [(1, "small"), (10, "large")] {
            std::fs::write(file.path(), make(scale))?;
            loading::report(&format!("{name}, {size}"), file.path(), &[])?;
        }
    }
    Ok(())
}
