//! `voxcast info`.

use serde_json::json;
use voxcast::{Scene, formats};

use crate::Folder;

#[test]
fn it_counts_and_measures_with_no_gpu() {
    let folder = Folder::new();
    let output = folder.command("info model.vxc --json").env("WGPU_BACKEND", "metal").output().unwrap();
    let info: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        [&info["solid_voxels"], &info["min"], &info["size"]],
        [&json!(192), &json!([-2, 0, -4]), &json!([4, 6, 8])]
    );
    assert_eq!(info["storage_modes"], json!({"paletted_1_bit": 0.75, "paletted_2_bit": 0.25}));
    assert_eq!(info["distinct_voxels_per_chunk"], json!({"2": 3, "3": 1}));
    assert!(info["cpu_bytes"].as_u64() > Some(2048) && info["gpu_bytes"].as_u64() > Some(1024));
    assert!(folder.run("info model.vxc").contains("4 × 6 × 8"));
}

#[test]
fn an_empty_scene_has_zeros() {
    let folder = Folder::new();
    formats::save(folder.path("empty.vxc"), &Scene::new()).unwrap();
    let info = folder.json("info empty.vxc --json");
    assert_eq!([&info["solid_voxels"], &info["min"], &info["size"]], [&json!(0), &json!([0, 0, 0]), &json!([0, 0, 0])]);
}

#[test]
#[cfg(unix)]
fn a_files_name_stays_text() {
    let (folder, name) = (Folder::new(), "a \"b\"\u{1b}[31m\\.VXC");
    std::fs::rename(folder.path("model.vxc"), folder.path(name)).unwrap();
    let printed = |command: &str| folder.command(command).arg(name).output().unwrap().stdout;
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&printed("info --json")).unwrap()["file"], name);
    assert!(printed("info").starts_with(b"a \"b\"\\u{1b}"));
}

#[test]
fn two_voxels_far_apart_are_described_and_take_little_memory() {
    let (folder, red) = (Folder::new(), voxcast::Voxel::color([255, 0, 0]));
    let grid = voxcast::Grid::from_iter([0, 2_000_000].map(|at| (voxcast::glam::IVec3::splat(at), red)));
    formats::save(folder.path("wide.vxc"), &grid.into()).unwrap();
    let info = folder.json("info wide.vxc --json");
    assert!(info["size"][1] == 2_000_001 && info["gpu_bytes"].as_u64().unwrap() < 1 << 20);
}
