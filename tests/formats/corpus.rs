//! Files that other people made, against counts from readers written apart from this one.

use std::path::PathBuf;

use voxcast::Palette;
use voxcast::formats::{self, LoadOptions, Loaded};

use crate::parts::{assert_survives, compare_pictures, open};
use crate::writing::through;
use crate::{colors, materials, only_grid};

pub fn corpus() -> PathBuf {
    std::env::var_os("VOXCAST_CORPUS").expect("VOXCAST_CORPUS names the folder of test files").into()
}

fn load(path: &str) -> Loaded {
    formats::load(corpus().join(path), &LoadOptions::new()).unwrap()
}

/// The path, the number of solid cells, and the size of their box or else `-`.
fn expected() -> Vec<[String; 3]> {
    let table = std::fs::read_to_string(corpus().join("expected.tsv")).unwrap();
    let rows = table.lines().filter(|line| !line.starts_with('#'));
    let rows: Vec<_> = rows.map(|row| std::array::from_fn(|at| row.split('\t').nth(at).unwrap().into())).collect();
    assert!(rows.len() > 40);
    rows
}

#[test]
#[ignore = "needs VOXCAST_CORPUS"]
fn every_file_has_its_expected_count_and_size_and_no_unknown_block() {
    for [path, solid, size] in expected() {
        let loaded = load(&path);
        let grid = only_grid(&loaded.scene);
        assert_eq!((grid.solid_count().to_string(), &loaded.warnings), (solid, &vec![]), "{path}");
        let found = grid.bounds().map(|bounds| bounds.size()).unwrap_or_default();
        assert!(size == "-" || size == format!("{} {} {}", found.x, found.y, found.z), "{path}: {found}");
    }
}

#[test]
#[ignore = "needs VOXCAST_CORPUS"]
fn every_vox_survives_vxc_and_vox() {
    for [path, ..] in expected().iter().filter(|[path, ..]| path.ends_with(".vox")) {
        let scene = load(path).scene;
        let (back, warnings) = through("back.vox", &through("between.vxc", &scene).0);
        assert!(warnings.is_empty() && materials(&back) == materials(&scene), "{path}: {warnings:?}");
    }
}

#[test]
#[ignore = "needs VOXCAST_CORPUS"]
fn every_vox_keeps_all_its_parts() {
    for [path, ..] in expected().iter().filter(|[path, ..]| path.ends_with(".vox")) {
        let bytes = std::fs::read(corpus().join(path)).unwrap();
        let written = assert_survives(path, &bytes);
        let (by_parts, flat) = (open(&bytes).scene, load(path).scene);
        let (shown, differing) =
            if by_parts.objects().len() > 1 { compare_pictures(&by_parts, &flat, 256) } else { (0, 0) };
        println!("{path}: {} to {} bytes, {differing} of {shown} pixels differ", bytes.len(), written.len());
        assert!(differing * 1000 <= shown, "{path}");
    }
}

#[test]
#[ignore = "needs VOXCAST_CORPUS"]
fn one_sprite_saved_as_kv6_and_as_kvx_reads_alike() {
    let [kv6, kvx] = ["kv6", "kvx"].map(|kind| colors(&load(&format!("{kind}/vengi/slab6_vox_test.{kind}")).scene));
    assert!(kv6.keys().eq(kvx.keys()));
    assert!(kv6.values().flatten().zip(kvx.values().flatten()).all(|(a, b)| a >> 2 == b >> 2));
}

#[test]
#[ignore = "needs VOXCAST_CORPUS"]
fn lookalikes_are_told_what_they_are() {
    for (path, words) in [
        ("vengi/simple.vxl", "Command & Conquer"),
        ("vengi/slab6_vox_test.vox", "SLAB6"),
        ("dot_vox/not_a.vox", "signature is \"DOOD\""),
    ] {
        let error = formats::load(corpus().join("lookalikes").join(path), &LoadOptions::new()).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
#[ignore = "needs VOXCAST_CORPUS"]
fn a_real_pack_textures_nearly_all_of_a_real_house() {
    let folder = tempfile::tempdir().unwrap();
    let catalog = folder.path().join("pack.ron");
    assert_eq!(formats::catalog_from_pack(corpus().join("textures/goodvibes"), &catalog).unwrap().warnings, [""; 0]);
    let options = LoadOptions::new().palette(Palette::from_catalogs(&[catalog]).unwrap().0);
    let scene = formats::load(corpus().join("schem/prismarine/smallhouse1.schem"), &options).unwrap().scene;
    let blocks = only_grid(&scene).solid_cells().map(|(_, voxel)| scene.palette().block(voxel.as_block().unwrap()));
    let textured = blocks.filter(|block| block.unwrap().texture.is_some()).count();
    assert!(textured > 3201 * 9 / 10, "{textured} of 3201 blocks");
}

#[test]
#[ignore = "needs VOXCAST_CORPUS"]
fn real_builds_keep_every_state_through_a_save_and_a_schem() {
    let options = LoadOptions::new().block_states(true);
    for path in ["schem/prismarine/smallhouse1.schem", "litematic/nucleation/brewer.litematic"] {
        let first = formats::load(corpus().join(path), &options).unwrap().scene;
        let folder = tempfile::tempdir().unwrap();
        let written = folder.path().join("back.schem");
        assert_eq!(formats::save(&written, &crate::states::through_vxc(&first).scene).unwrap(), [""; 0]);
        let back = formats::load(written, &options).unwrap().scene;
        assert!(crate::minecraft::ids(&back).values().eq(crate::minecraft::ids(&first).values()), "{path}");
    }
}

#[cfg(feature = "archives")]
#[test]
#[ignore = "needs VOXCAST_CORPUS"]
fn real_packs_load_with_no_fault_and_change_a_real_house() {
    let house = corpus().join("schem/prismarine/smallhouse1.schem");
    let elements = |scene: &voxcast::Scene| {
        scene.palette().blocks().filter_map(|(_, block)| Some(block.shape.as_ref()?.elements().len())).sum::<usize>()
    };
    let own = formats::load(&house, &LoadOptions::new().block_states(true)).unwrap().scene;
    for name in ["3d-default.zip", "bluemap-extensions.zip"] {
        let packs = formats::ResourcePacks::open(&[corpus().join("minecraft/packs").join(name)]).unwrap();
        assert_eq!(packs.warnings(), [""; 0]);
        let loaded = formats::load(&house, &LoadOptions::new().resource_packs(packs)).unwrap();
        assert!(
            matches!(&loaded.warnings[..], [summary] if summary.starts_with("the packs lack")),
            "{:?}",
            loaded.warnings
        );
        assert_ne!(elements(&loaded.scene), elements(&own), "{name}");
    }
}
