//! Meshes that other people made, against extents from readers written apart from this one.

use std::collections::HashSet;

use voxcast::formats::{self, LoadOptions};
use voxcast::glam::{DVec3, UVec3};

use super::exported::{Exported, faults_of_glb};
use super::{at, load, size};
use crate::corpus::corpus;
use crate::only_grid;

#[test]
#[ignore = "needs VOXCAST_CORPUS"]
fn every_mesh_has_its_proportions_to_within_a_cell() {
    const CELLS: u32 = 64;
    let table = std::fs::read_to_string(corpus().join("meshes/expected.tsv")).unwrap();
    let rows =
        Vec::from_iter(table.lines().filter(|line| !line.starts_with('#')).map(|row| Vec::from_iter(row.split('\t'))));
    assert!(rows.len() >= 15);
    for row in rows {
        let extent = DVec3::from_slice(&Vec::from_iter(row[2].split(' ').map(|it| it.parse().unwrap())));
        let loaded = load(corpus().join("meshes").join(row[0]), at(CELLS));
        let (found, expected) =
            (UVec3::from(size(only_grid(&loaded.scene))), extent / extent.max_element() * f64::from(CELLS));
        assert!(found.as_dvec3().abs_diff_eq(expected, 1.0), "{}: {found} for {expected}", row[0]);
        assert_eq!(loaded.warnings, [""; 0], "{}", row[0]);
    }
}

#[test]
#[ignore = "needs VOXCAST_CORPUS"]
fn jpeg_textures_give_many_colours() {
    let scene = load(corpus().join("meshes/obj/trimesh/fuze.obj"), at(32)).scene;
    assert!(HashSet::<_>::from_iter(only_grid(&scene).solid_cells().map(|(_, voxel)| voxel)).len() > 300);
}

#[test]
#[ignore = "needs VOXCAST_CORPUS"]
fn mount_fuji_rises_out_of_low_land() {
    let scene = load(corpus().join("meshes/heightmap/fuji.png"), at(64)).scene;
    let fuji = only_grid(&scene);
    let above = |y| fuji.solid_cells().filter(|(cell, _)| cell.y == y).count();
    assert!(size(fuji) == [64, 17, 64] && above(0) == 64 * 64 && above(14) < 100, "{:?}", size(fuji));
}

#[test]
#[ignore = "needs VOXCAST_CORPUS"]
fn a_real_house_exports_with_no_fault_and_with_the_volume_of_its_cubes() {
    let (folder, house) = (tempfile::tempdir().unwrap(), corpus().join("schem/prismarine/smallhouse1.schem"));
    let path = folder.path().join("house.glb");
    formats::save(&path, &formats::load(&house, &LoadOptions::new().block_states(true)).unwrap().scene).unwrap();
    assert_eq!(faults_of_glb(&path), [""; 0]);
    formats::save(&path, &formats::load(&house, &LoadOptions::new()).unwrap().scene).unwrap();
    assert_eq!(Exported::open(&path).volume(), 3201.0);
}
