//! The files in `tests/released/saves` were written by voxcast 0.1.0. They must open whole, and are never rewritten.

use std::path::{Path, PathBuf};

use voxcast::formats::vxc::{self, Generator, Reader};
use voxcast::formats::{self, LoadOptions};
use voxcast::glam::{DQuat, dvec3, ivec3};
use voxcast::stream::{SavedGrid, Settings, Streamer};
use voxcast::terrain::Terrain;
use voxcast::{CellBox, Grid, Material, Palette, Scene, Transform, Voxel, open};

use crate::only_grid;

const RED: Voxel = Voxel::color([200, 30, 30]);

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/saves").join(name)
}

fn load(name: &str) -> Scene {
    formats::load(path(name), &LoadOptions::new().palette(Palette::builtin())).unwrap().scene
}

fn red_box(min: [i32; 3], max: [i32; 3]) -> Grid {
    CellBox::new(min, max).cells().map(|cell| (cell, RED)).collect()
}

fn floor() -> Grid {
    red_box([-16; 3], [15, 1, 15])
}

#[test]
fn objects() {
    let scene = load("objects.vxc");
    let cells = CellBox::new([0; 3], [7; 3]).cells();
    let ramp: Grid = cells.map(|cell| (cell, Voxel::color(cell.to_array().map(|at| 30 * at as u8)))).collect();
    let (ids, grids): (Vec<_>, Vec<_>) = scene.grids().unzip();
    assert_eq!(grids, [&floor(), &ramp, &red_box([1 << 30, 0, 0], [1 << 30, 2, 0])]);

    let rotation = DQuat::from_xyzw(0.0, 0.6, 0.0, 0.8);
    let turned = Transform { translation: dvec3(20.5, -3.0, 1e6), rotation, scale: 0.25 };
    let objects: Vec<_> = scene.objects().map(|(_, it)| (it.grid, it.transform, it.visible, it.layers)).collect();
    let raised = Transform::from_translation([0.0, 9.0, 0.0]);
    assert_eq!(
        objects,
        [(ids[0], Transform::IDENTITY, true, 1), (ids[1], turned, true, 1), (ids[1], raised, false, 6)]
    );
}

#[test]
fn blocks() {
    let scene = load("blocks.vxc");
    let (grid, palette) = (only_grid(&scene), scene.palette());
    let named = ["core:stone", "mod:missing", "mod:gel"].map(|id| Voxel::named(palette, id).unwrap());
    assert_eq!([0, 1, 2].map(|x| grid.get([x, 0, 0])), named);
    assert_eq!((grid.get([5, 0, 0]), grid.solid_count()), (RED, 6));

    let mut gel = Material::glass([10, 200, 90]);
    gel.ior = 1.25;
    gel.opacity = 0.5;
    gel.absorption = 0.75;
    gel.roughness = 0.125;
    let materials = [1, 2, 3, 4].map(|x| grid.get([x, 0, 0]).material(palette).unwrap());
    let (lamp, metal) = (Material::emissive([255, 200, 90], 3.0), Material::metal([9, 8, 7], 0.25));
    assert_eq!(materials, [Palette::PLACEHOLDER, gel, lamp, metal]);
    let block = |voxel: Voxel| palette.block(voxel.as_block().unwrap()).unwrap();
    assert!(block(named[0]).texture.is_some() && block(named[2]).name == "Gel");
}

#[test]
fn an_endless_world() {
    let options = LoadOptions::new().palette(Palette::builtin());
    let opened = open::file(path("endless.vxc"), &options, Settings::new().view_distance(96)).unwrap();
    assert_eq!(opened.generator, Some(Generator::new("voxcast:terrain", 1, 5)));
    let (mut scene, mut endless) = (opened.scene, opened.endless.unwrap());
    assert_eq!(endless.start, dvec3(1000.0, 90.0, -2000.0));
    endless.load(&mut scene, endless.start);

    let region = CellBox::new([976, 0, -2016], [1023, 511, -1969]);
    let mut expected = Terrain::new(5, scene.palette_mut()).generate(region);
    expected.carve(CellBox::new([992, 0, -2000], [1010, 20, -1980])).unwrap();
    expected.set([1000, 500, -2000], Voxel::named(scene.palette(), "core:gold").unwrap());
    let streamed = scene[endless.grid].chunks_in(region.cells_to_chunks());
    assert_eq!(streamed.map(|(position, chunk)| (position, chunk.clone())).collect::<Grid>(), expected);

    let (_, marker) = scene.objects().nth(1).unwrap();
    assert_eq!(marker.transform, Transform::from_translation([1000.0, 300.0, -2000.0]));
    assert_eq!(scene[marker.grid], red_box([0; 3], [1; 3]));
}

#[test]
fn edits_over_a_saved_grid() {
    let base = SavedGrid::new(Reader::open(path("objects.vxc"), Palette::new()).unwrap(), 0);
    let edits = vxc::load(path("edits-over-objects.vxc"), Palette::new()).unwrap();
    let mut resumed = Streamer::resume(edits, base, Settings::new().view_distance(64)).unwrap();
    resumed.streamer.load(&mut resumed.scene[resumed.grid], resumed.eye);
    let mut expected = floor();
    expected.set(ivec3(3, 2, 3), Voxel::color([30, 30, 200]));
    assert_eq!(only_grid(&resumed.scene), &expected);
}
