//! Files of every format, put together byte by byte with none of the library's code.
//!
//! The tests, the loading benchmark and the seeds of the fuzz targets all come from here.

// The benchmarks and the fuzzer each use a part of these.
#[allow(dead_code)]
pub mod anvil;
#[allow(dead_code)]
pub mod mesh;
#[allow(dead_code)]
pub mod nbt;
pub mod vox;
pub mod voxlap;
// Only the tests of archives and the fuzzer use it.
#[allow(dead_code)]
pub mod zip;

use std::io::Write;

use flate2::Compression;

pub fn words(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A small, valid file of each kind that uses every part of its format, with its extension.
pub fn samples() -> Vec<(&'static str, Vec<u8>)> {
    let scene = vox::file(&[
        vox::record("META", &vox::dict(&[("_anim_range", "0 9")])),
        vox::model([3, 20, 2], &[[0, 0, 0, 1], [2, 19, 1, 2], [1, 3, 1, 3]]),
        vox::packed_model([2, 2, 2], &[1, 0, 2, 0, 0, 3, 0, 4]),
        vox::transform(0, 1, -1, &[], &[&[]]),
        vox::group(1, &[], &[2, 4]),
        vox::transform(
            2,
            3,
            0,
            &[("_loop", "1")],
            &[&[("_r", "17"), ("_t", "5 -7 9")], &[("_f", "6"), ("_t", "1 1 1")]],
        ),
        vox::shape(3, &[], &[(0, 0), (3, 1)]),
        vox::transform(4, 3, 1, &[("_hidden", "0")], &[&[("_t", "-20 0 3")]]),
        vox::layer(0, false),
        vox::record("RGBA", &[200; 16]),
        vox::material(1, &[("_type", "_blend"), ("_trans", "0.5"), ("_emit", "0.2"), ("_flux", "1"), ("_d", "0.1")]),
        vox::material(2, &[("_type", "_media"), ("_d", "0.03")]),
        vox::old_material(3, 2, 0.5, 0b1010, &[0.2, 0.4]),
    ]);
    let sprite = [([0, 0, 0], [4, 8, 12]), ([0, 0, 1], [16, 20, 24]), ([2, 1, 18], [4, 8, 12])];
    let states = ["minecraft:air", "minecraft:oak_stairs[half=top]", "red_wool", "mod:thing", "minecraft:water"];
    let indices: Vec<u32> = (0..18 * 2 * 3).map(|cell| cell % 5).collect();
    let region = || nbt::region([1, 2, 3], [-18, 2, 3], &states, &indices);
    let caves = |x: usize, _| vec![(x % 4..6, [9, 8, 7]), (9..256, [1, 2, 3])];
    vec![
        ("vox", scene),
        ("vxl", voxlap::vxl(16, true, caves)),
        ("kv6", voxlap::kv6([3, 2, 19], &sprite)),
        ("kvx", voxlap::kvx([3, 2, 19], &sprite, 2)),
        ("schem", nbt::schem(2, [18, 2, 3], &states, &indices)),
        ("schem", nbt::schem(3, [18, 2, 3], &states, &indices)),
        ("schem", gzip(&nbt::schem(3, [18, 2, 3], &states, &indices))),
        ("litematic", nbt::litematic(&[("a", region()), ("b", region())])),
        ("schematic", nbt::schematic([3, 2, 1], &[(53, 1), (85, 0), (1, 0), (64, 8), (55, 3), (0, 0)], &[])),
        ("nbt", nbt::structure(1343, [2, 1, 20], &["fence", "wool[color=red]"], &[([0, 0, 0], 0), ([1, 0, 19], 1)])),
        ("mca", anvil::sample()),
    ]
}
