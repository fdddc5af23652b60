//! Worlds, schematics and structures that other people made, against counts from readers written apart from this one.

use std::path::PathBuf;

use voxcast::formats::{self, LoadOptions};
use voxcast::glam::IVec3;
use voxcast::minecraft::MinecraftWorld;

use crate::only_grid;

fn corpus() -> PathBuf {
    PathBuf::from(std::env::var_os("VOXCAST_CORPUS").expect("VOXCAST_CORPUS names the folder of test files"))
        .join("minecraft")
}

fn spaced(vector: IVec3) -> String {
    format!("{} {} {}", vector.x, vector.y, vector.z)
}

#[test]
#[ignore = "needs VOXCAST_CORPUS"]
fn every_row_matches_and_no_block_is_unknown() {
    let table = std::fs::read_to_string(corpus().join("expected.tsv")).unwrap();
    let rows = Vec::from_iter(table.lines().filter(|line| !line.starts_with('#')));
    assert!(rows.len() > 30);
    for row in rows {
        let [path, solid, size, notes] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let noted = |key: &str| notes.split("; ").find_map(|note| note.strip_prefix(key));
        if let Some(spawn) = noted("spawn ") {
            let world = MinecraftWorld::open(corpus().join(path), &LoadOptions::new()).unwrap();
            assert_eq!(spaced(world.spawn().unwrap()), spawn, "{path}");
            continue;
        }
        let loaded = super::load(corpus().join(path));
        let (grid, none) = (only_grid(&loaded.scene), || "-".to_owned());
        assert_eq!(grid.solid_count().to_string(), solid, "{path}");
        assert_eq!(grid.bounds().map_or_else(none, |cells| spaced(cells.size().as_ivec3())), size, "{path}");
        let corner = grid.bounds().map_or_else(none, |cells| spaced(cells.min()));
        assert!(noted("low corner ").is_none_or(|noted| noted == corner), "{path}: {corner}");
        assert!(loaded.warnings.is_empty() || solid == "0", "{path}: {:?}", loaded.warnings);
    }
}

#[test]
#[ignore = "needs VOXCAST_CORPUS"]
fn a_real_structure_of_bedrock_s_is_named() {
    let error = formats::load(corpus().join("bedrock/flip-flop.mcstructure"), &LoadOptions::new()).unwrap_err();
    assert!(error.to_string().contains("Bedrock"), "{error}");
}
