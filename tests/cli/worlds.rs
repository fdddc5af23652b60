//! Minecraft's worlds, and `--clip`.

use std::fs;

use serde_json::json;

use crate::Folder;
use crate::build::anvil::{AIR, Column, Layout, STONE, compressed, region};

const WOOL: (&str, u16, u8) = ("minecraft:red_wool", 35, 14);

/// `Home` has a floor of red wool under a roof of stone, 32 × 16 cells from (−16, 0, 0).
fn with_world() -> Folder {
    let folder = Folder::new();
    let block = |[_, y, _]: [i32; 3]| match y {
        0 => WOOL,
        5 | 6 => STONE,
        _ => AIR,
    };
    for (dimension, x) in [("region", -1), ("region", 0), ("DIM-1/region", 0)] {
        let column = compressed(2, &Column::new(Layout::Containers, [x, 0], &block).to_nbt());
        fs::create_dir_all(folder.path(&format!("Home/{dimension}"))).unwrap();
        fs::write(folder.path(&format!("Home/{dimension}/r.{x}.0.mca")), region([([x, 0], column)])).unwrap();
    }
    folder
}

#[test]
fn info_lists_a_world_s_blocks_and_dimensions() {
    let folder = with_world();
    let info = folder.json("info Home --json");
    assert_eq!(info["blocks"], json!({"minecraft:red_wool": 512, "minecraft:stone": 1024}));
    assert_eq!([&info["min"], &info["size"]], [&json!([-16, 0, 0]), &json!([32, 7, 16])]);
    assert_eq!([&info["dimension"], &info["dimensions"]], [&json!("overworld"), &json!(["overworld", "the_nether"])]);
    assert_eq!(folder.json("info Home --json --dimension nether")["solid_voxels"], 768);
    let text = folder.run("info Home");
    assert!(
        text.contains("1,024  minecraft:stone\n") && text.trim_end().ends_with(" 512  minecraft:red_wool"),
        "{text}"
    );
}

#[test]
fn a_world_too_large_to_hold_is_counted_region_by_region() {
    let folder = with_world();
    let small = folder.json("info Home --json");
    // These list a thousand columns each, none of which can be read.
    (1..10)
        .for_each(|z| fs::write(folder.path(&format!("Home/region/r.0.{z}.mca")), [0, 0, 9, 1].repeat(2048)).unwrap());
    let output = folder.command("info Home --json").output().unwrap();
    let large: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    for key in ["blocks", "min", "size", "solid_voxels", "chunks", "storage_modes"] {
        assert_eq!(large[key], small[key], "{key}");
    }
    assert!(String::from_utf8_lossy(&output.stderr).contains("chunks were skipped: 9216"));
}

#[test]
fn a_clipped_piece_converts_to_every_format() {
    let folder = with_world();
    for (input, clip, count, size) in
        [("Home", "-2,0,3,1,5,4", 16, [4, 6, 2]), ("model.vxc", "0,9,9,-9,4,2", 12, [3, 2, 2])]
    {
        assert_eq!(folder.json(&format!("info {input} --json --clip {clip}"))["solid_voxels"], count);
        for piece in ["piece.schem", "piece.vox", "piece.vxc"] {
            assert!(
                folder.command(&format!("convert {input} {piece} --clip {clip}")).output().unwrap().status.success()
            );
            let info = folder.json(&format!("info {piece} --json"));
            assert_eq!([&info["solid_voxels"], &info["size"]], [&json!(count), &json!(size)], "{input} to {piece}");
        }
    }
    folder.fails("info Home --clip 1,2,3", 2, "--clip");
}

#[test]
fn a_roof_that_is_cut_away_neither_shows_nor_casts_a_shadow() {
    let folder = with_world();
    let middle = |options: &str| {
        folder.run(&format!("render Home -o top.png --size 9x9 --samples 1 --sun 0,1,0 {options}"));
        folder.pixels("top.png")[40]
    };
    let (from_above, roofless) = ("--eye 0.5,20,8 --target 0.5,0,8.5", "--clip -99,0,-99,99,4,99");
    let [roof, shaded] = ["--view top", "--eye 0.5,3,8 --target 0.5,0,8.5"].map(middle);
    assert!(roof[0].abs_diff(roof[1]) < 20 && shaded[0] / 2 > shaded[1], "{roof:?} {shaded:?}");
    for camera in ["--view top", from_above, &format!("{from_above} --view-distance 64")] {
        let floor = middle(&format!("{camera} {roofless}"));
        assert!(floor[0] / 2 > floor[1] && floor[0] > shaded[0] + 30, "{camera}: {floor:?} against {shaded:?}");
    }
}

#[test]
fn no_output_replaces_a_file_of_a_world() {
    let (folder, region) = (with_world(), "Home/region/r.0.0.mca");
    fs::write(folder.path("Home/level.dat"), "").unwrap();
    let before = fs::read(folder.path(region)).unwrap();
    folder.fails(&format!("convert model.vxc {region} --format vxc"), 1, "voxcast never changes");
    assert!(fs::read(folder.path(region)).unwrap() == before);
}
