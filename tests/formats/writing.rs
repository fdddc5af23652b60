//! Saving scenes.

use std::collections::BTreeSet;
use std::f64::consts::FRAC_PI_2;

use voxcast::formats::{self, ErrorKind, LoadOptions};
use voxcast::glam::{DQuat, DVec3, IVec3};
use voxcast::{CellBox, Grid, Material, Palette, Scene, Transform, Voxel};

use crate::{Dice, assert_warned, colors, materials, minecraft, only_grid, read};

const RED: Voxel = Voxel::color([255, 0, 0]);

/// The scene as it reads back from a file of that name, and the warnings of writing it.
pub fn through(name: &str, scene: &Scene) -> (Scene, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    let warnings = formats::save(folder.path().join(name), scene).unwrap();
    let loaded = formats::load(folder.path().join(name), &LoadOptions::new()).unwrap();
    assert_eq!(loaded.warnings, [""; 0]);
    (loaded.scene, warnings)
}

#[test]
fn a_large_grid_is_split_into_models_and_keeps_its_cells() {
    let mut dice = Dice(3);
    let mut voxel = |index: usize| {
        (
            IVec3::from([700, 300, 257].map(|side| dice.below(side) as i32 - 131)),
            Voxel::color([(index % 255) as u8, 7, 9]),
        )
    };
    let mut grid: Grid = (0..1500).map(&mut voxel).collect();
    grid.set([-1_000_000, 5, 1_000_000], Voxel::color([0, 7, 9]));
    let (back, warnings) = through("big.VOX", &grid.clone().into());
    assert_eq!((only_grid(&back), warnings.len()), (&grid, 1));
    assert_warned(&warnings, "MagicaVoxel clips");
}

#[test]
fn what_fits_one_model_is_written_as_one() {
    let folder = tempfile::tempdir().unwrap();
    for (last, models) in [(250, 1), (251, 2)] {
        let grid = Grid::from_iter([(IVec3::splat(-5), RED), (IVec3::splat(last), RED)]);
        formats::save(folder.path().join("a.vox"), &grid.into()).unwrap();
        let bytes = std::fs::read(folder.path().join("a.vox")).unwrap();
        assert_eq!(bytes.windows(4).filter(|tag| tag == b"XYZI").count(), models);
    }
}

#[test]
fn an_empty_scene_reads_back_empty() {
    assert!(only_grid(&through("empty.vox", &Scene::new()).0).is_empty());
}

fn row_of(looks: impl IntoIterator<Item = Material>) -> Scene {
    let mut palette = Palette::new();
    let cells = (0..).zip(looks).map(|(x, look)| (IVec3::X * x, Voxel::with_material(&mut palette, look)));
    Scene::from_grid(cells.collect(), palette)
}

#[test]
fn materials_are_kept_exactly() {
    let (mut glowing_glass, mut plastic) = (Material::glass([9, 8, 7]), Material::matte([9, 8, 7]));
    glowing_glass.emission = 0.7;
    glowing_glass.ior = 1.33;
    plastic.roughness = 0.3;
    let lights = [0.1, 3.3, 9000.0].map(|emission| Material::emissive([9, 8, 7], emission));
    let others = [Material::matte([9, 8, 7]), Material::glass([9, 8, 7]), Material::metal([9, 8, 7], 0.35)];
    let scene = row_of([lights, others].concat().into_iter().chain([glowing_glass, plastic]));
    let (back, warnings) = through("looks.vox", &scene);
    assert_eq!((materials(&back), warnings), (materials(&scene), vec![]));
}

#[test]
fn more_than_255_colours_are_quantised_with_a_warning_that_tells_the_truth() {
    let cube = (0..4096_u32).map(|at| Material::matte([at % 16, at / 16 % 16, at / 256].map(|step| step as u8 * 17)));
    let scene = row_of(cube.chain([Material::glass([1, 2, 3])]));
    let (back, warnings) = through("many.vox", &scene);
    let (before, after) = (colors(&scene), colors(&back));
    assert!(before.keys().eq(after.keys()) && after.values().collect::<BTreeSet<_>>().len() == 255);
    let moved = before.values().flatten().zip(after.values().flatten()).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
    assert!(moved <= 26, "a channel moved by {moved}");
    assert_warned(&warnings, "4097 colours");
    assert_warned(&warnings, &format!("more than {moved} of 255"));
    assert_eq!(materials(&back)[&[4096, 0, 0]], Material::glass([1, 2, 3]));
}

#[test]
fn more_than_255_materials_keep_their_kind() {
    let metals = (0..300).map(|step| Material::metal([200; 3], step as f32 / 300.0));
    let lights = (0..300).map(|step| Material::emissive([200; 3], 1.0 + step as f32 / 300.0));
    let scene = row_of(metals.chain(lights).chain([Material::glass([200; 3])]));
    let (back, warnings) = through("many.vox", &scene);
    for (before, after) in materials(&scene).values().zip(materials(&back).values()) {
        assert_eq!((before.metal, before.visibility), (after.metal, after.visibility));
        assert!((before.roughness - after.roughness).abs() < 0.05 && (before.emission - after.emission).abs() < 0.05);
    }
    assert_warned(&warnings, "601 kinds of material");
}

#[test]
fn objects_are_merged_and_every_loss_is_told() {
    let mut scene = Scene::new();
    let bar = scene.add_grid(Grid::from_iter([(IVec3::ZERO, RED), (IVec3::X, Voxel::color([0, 0, 255]))]));
    scene.add_grid(Grid::from_iter([(IVec3::ZERO, RED)]));
    scene.place(bar, Transform::IDENTITY);
    scene.place(bar, Transform::from_translation([1.0, 0.0, 0.0]));
    scene.place(
        bar,
        Transform { rotation: DQuat::from_rotation_z(FRAC_PI_2), ..Transform::from_translation([0.0, 31.0, 0.0]) },
    );
    scene.place(bar, Transform { scale: 2.0, ..Transform::from_translation(DVec3::Z * -50.0) });
    let hidden = scene.place(bar, Transform::from_translation([9.0; 3]));
    scene[hidden].visible = false;

    let mut expected = Grid::new();
    let blue = Voxel::color([0, 0, 255]);
    for (cell, voxel) in
        [([0, 0, 0], RED), ([1, 0, 0], RED), ([2, 0, 0], blue), ([-1, 31, 0], RED), ([-1, 32, 0], blue)]
    {
        expected.set(cell, voxel);
    }
    expected.fill(CellBox::new([0, 0, -50], [1, 1, -49]), RED).unwrap();
    expected.fill(CellBox::new([2, 0, -50], [3, 1, -49]), blue).unwrap();
    let (back, warnings) = through("objects.vox", &scene);
    assert_eq!(only_grid(&back), &expected);
    for words in
        ["hidden objects were left out: 1", "places were left out: 1", "one grid: 4", "resampled: 1", "object: 1"]
    {
        assert_warned(&warnings, words);
    }
}

#[test]
fn a_schematic_keeps_its_looks_in_vox_and_says_that_it_loses_its_ids() {
    let scene = read(&minecraft::row(&["stone", "water", "gold_block", "torch"])).scene;
    let (back, warnings) = through("build.vox", &scene);
    assert_eq!(materials(&back), materials(&scene));
    assert_warned(&warnings, "plain materials: 4");
}

#[test]
fn a_schematic_keeps_its_ids_and_looks_in_vxc() {
    let scene = read(&minecraft::row(&["stone", "water", "mod:gadget"])).scene;
    let (back, warnings) = through("build.vxc", &scene);
    assert_eq!(
        (minecraft::ids(&back), materials(&back), warnings),
        (minecraft::ids(&scene), materials(&scene), vec![])
    );
}

#[test]
fn a_refused_save_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let (mut solid, mut enlarged) = (Grid::new(), Scene::from(Grid::from_iter([(IVec3::ZERO, RED)])));
    solid.fill(CellBox::new([0; 3], [1023, 1023, 527]), RED).unwrap();
    enlarged.objects_mut().for_each(|(_, object)| object.transform.scale = 1e6);
    let far = Grid::from_iter([(IVec3::MIN, RED), (IVec3::MAX, RED)]);
    for (name, scene, kind) in [
        ("solid.vox", solid.into(), ErrorKind::TooLarge),
        ("enlarged.vox", enlarged, ErrorKind::TooLarge),
        ("far.vox", far.into(), ErrorKind::TooLarge),
        ("mesh.stl", Scene::new(), ErrorKind::Unsupported),
    ] {
        let path = folder.path().join(name);
        std::fs::write(&path, "old").unwrap();
        let error = formats::save(&path, &scene).unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(name), "{error}");
        assert_eq!(std::fs::read(&path).unwrap(), b"old");
    }
}
