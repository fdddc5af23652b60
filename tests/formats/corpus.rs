//! Files that other people made, against counts from readers written apart from this one.

use std::path::PathBuf;

use voxcast::formats::{self, LoadOptions};

pub fn corpus() -> PathBuf {
    std::env::var_os("VOXCAST_CORPUS").expect("VOXCAST_CORPUS names the folder of test files").into()
}

#[test]
#[ignore = "needs VOXCAST_CORPUS"]
fn every_file_has_its_expected_count_and_size() {
    let table = std::fs::read_to_string(corpus().join("expected.tsv")).unwrap();
    for row in table.lines().filter(|line| line.starts_with("vox")) {
        let [path, solid, size, _] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let loaded = formats::load(corpus().join(path), &LoadOptions::new()).unwrap();
        let grid = loaded.scene.grids().next().unwrap().1;
        assert_eq!(grid.solid_count().to_string(), solid, "{path}");
        let found = grid.bounds().map(|bounds| bounds.size()).unwrap_or_default();
        assert!(size == "-" || size == format!("{} {} {}", found.x, found.y, found.z), "{path}: {found}");
        println!("{path} {:?} {:?}", loaded.warnings, loaded.animation);
    }
}
