//! What is said when a default stands in for something, and when a conversion drops something.

use voxcast::blocks::{Block, BlockTexture};
use voxcast::formats::{self, LoadOptions};
use voxcast::glam::IVec3;
use voxcast::{Grid, Material, Palette, Scene, Voxel};

use crate::build::nbt::{Tag, compound, document, int, region, schem};
use crate::build::vox::*;
use crate::build::voxlap::{kvx, vxl};
use crate::vox::{dot, red_ramp};
use crate::{assert_warned, colors, materials, minecraft, read};

fn warnings(records: &[Vec<u8>]) -> Vec<String> {
    read(&file(records)).warnings
}

#[track_caller]
fn assert_only(warnings: &[String], ending: &str) {
    assert!(matches!(warnings, [only] if only.ends_with(ending)), "{warnings:?} are not one that ends {ending:?}");
}

#[test]
fn colours_past_the_end_of_the_palette_are_named_if_they_are_used() {
    let (two, three_voxels) = (record("RGBA", &[255; 8]), model([3; 3], &[[0, 0, 0, 2], [1, 0, 0, 3], [2, 0, 0, 9]]));
    assert_only(&warnings(&[three_voxels, two.clone()]), "has 2 colours, and defaults stand in for colours: 3, 9");
    assert_eq!(warnings(&[dot(2), two]), [""; 0]);
}

#[test]
fn an_alpha_in_the_palette_is_named_unless_it_means_nothing() {
    let palette = record("RGBA", &[9, 9, 9, 255, 9, 9, 9, 128]);
    assert_only(&warnings(&[dot(2), palette.clone()]), ": 2 (alpha 128)");
    let glass = material(2, &[("_type", "_glass"), ("_trans", "0.5")]);
    for quiet in [vec![dot(1), palette.clone()], vec![dot(2), palette, glass], vec![dot(1), record("RGBA", &[0; 8])]] {
        assert_eq!(warnings(&quiet), [""; 0]);
    }
}

#[test]
fn a_faulty_material_is_named_only_where_it_shows() {
    for (faulty, ending) in [
        (material(2, &[("_type", "_velvet")]), ": 2 (the type \"_velvet\" is unknown)"),
        (material(2, &[("_type", "_metal"), ("_rough", "x")]), ": 2 (_rough is an unreadable number)"),
        (material(2, &[("_type", "_glass"), ("_trans", "1"), ("_ri", "7")]), ": 2 (ior 7 is out of range)"),
        (old_material(2, 9, 1.0, 0, &[]), ": 2 (the type 9 is unknown)"),
        (old_material(2, 1, 1.0, 0b10, &[]), ": 2 (its record is cut short)"),
    ] {
        assert_only(&warnings(&[dot(2), faulty.clone()]), ending);
        let hidden = [group(0, &[], &[1, 2]), shape(1, &[], &[(0, 0)]), shape(2, &[("_hidden", "1")], &[(0, 1)])];
        assert_eq!(warnings(&[dot(1), dot(2), hidden.concat(), faulty]), [""; 0]);
    }
    assert_eq!(warnings(&[dot(2), material(2, &[("_type", "_diffuse"), ("_rough", "x")])]), [""; 0]);
}

#[test]
fn plastic_is_a_glossy_non_metal_however_it_is_written() {
    for plastic in [
        material(1, &[("_type", "_plastic"), ("_weight", "1"), ("_rough", "0.25"), ("_spec", "0.5")]),
        material(1, &[("_type", "_metal"), ("_plastic", "1"), ("_weight", "1"), ("_rough", "0.25")]),
        old_material(1, 1, 1.0, 0b11, &[1.0, 0.25]),
    ] {
        let loaded = read(&file(&[dot(1), red_ramp(), plastic]));
        let Material { metal, roughness, .. } = materials(&loaded.scene)[&[0, 0, -1]];
        assert_eq!((metal, roughness, loaded.warnings), (0.0, 0.25, vec![]));
    }
}

#[test]
fn voxels_of_colour_zero_are_counted() {
    assert_only(&warnings(&[model([2; 3], &[[0, 0, 0, 0], [1, 0, 0, 0], [1, 1, 0, 1]])]), "dropped: 2");
}

#[test]
fn a_kvx_palette_of_eight_bits_is_not_clipped() {
    let loaded = read(&kvx([1; 3], &[([0; 3], [200, 100, 50])], 1));
    assert_eq!(colors(&loaded.scene)[&[0; 3]], [200, 100, 50]);
    assert_warned(&loaded.warnings, "up to 200");
}

#[test]
fn the_guessed_depth_of_a_map_is_told() {
    assert_warned(
        &read(&vxl(32, false, |_, _| vec![(100..256, [9; 3])])).warnings,
        "101 cells down; it was read as 256",
    );
}

#[test]
fn an_unknown_block_that_no_cell_holds_is_not_named() {
    assert_only(&read(&schem(2, [1; 3], &["mod:used", "mod:unused"], &[0])).warnings, ": mod:used");
}

#[test]
fn a_save_names_the_blocks_that_no_catalog_defines() {
    let mut palette = Palette::new();
    let id = palette.reserve(&"mod:oven".parse().unwrap());
    let mut bytes = Vec::new();
    let grid = Grid::from_iter([(IVec3::ZERO, Voxel::block(id))]);
    formats::vxc::write(&Scene::from_grid(grid, palette.clone()), &mut bytes).unwrap();
    assert_only(&read(&bytes).warnings, "magenta until a catalog defines them: mod:oven");

    palette.define(&"mod:oven".parse().unwrap(), Block::new("Oven", Material::matte([1; 3])));
    palette.reserve(&"mod:unused".parse().unwrap());
    assert_eq!(formats::read(&bytes, &LoadOptions::new().palette(palette)).unwrap().warnings, [""; 0]);
}

#[test]
fn saving_a_program_s_own_textured_block_says_that_it_loses_its_texture() {
    let (mut palette, mut block) = (Palette::builtin(), Block::new("Oven", Material::matte([1; 3])));
    block.texture = Some(BlockTexture::new([0; 6]));
    let oven = Voxel::block(palette.define(&"mod:oven".parse().unwrap(), block));
    let stone = Voxel::named(&palette, "core:stone").unwrap();
    let scene = Scene::from_grid(Grid::from_iter([(IVec3::ZERO, oven), (IVec3::X, stone)]), palette);
    let folder = tempfile::tempdir().unwrap();
    assert_only(&formats::save(folder.path().join("a.vxc"), &scene).unwrap(), "mean colour: mod:oven");
}

#[test]
fn a_vox_that_magicavoxel_would_clip_gets_a_warning_with_its_reach() {
    let written = |cell: [i32; 3]| {
        let grid = Grid::from_iter([IVec3::ZERO, cell.into()].map(|cell| (cell, Voxel::color([1; 3]))));
        crate::writing::through("far.vox", &grid.into()).1
    };
    assert_eq!(written([999, 999, -1000]), [""; 0]);
    assert_warned(&written([0, 0, 1000]), "[0, 0, 0] to [0, 0, 1000]");
    assert_warned(&written([-1001, 0, 0]), "[-1001, 0, 0] to [0, 0, 0]");
}

#[test]
fn what_only_a_conversion_loses_is_counted_apart() {
    let shapes = [shape(1, &[], &[(0, 0)]), shape(2, &[("_hidden", "1")], &[(0, 1)])].concat();
    let scene = read(&file(&[dot(1), dot(2), dot(3), group(0, &[], &[1, 1, 1, 2]), shapes]));
    let states = read(&minecraft::row(&["oak_log[axis=x]", "oak_log[axis=z]", "stone"]));

    let list = |count: u8| Tag(9, [vec![10, 0, 0, 0, count], vec![0; count.into()]].concat());
    let Tag(kind, mut fields) = region([0; 3], [1; 3], &["stone"], &[0]);
    fields.pop();
    fields.extend(compound(&[("TileEntities", list(3)), ("Entities", list(2))]).1);
    let entities = read(&document("", &[("Version", int(6)), ("Regions", compound(&[("a", Tag(kind, fields))]))]));

    for (loaded, expected) in [
        (scene, &["groups were left out: 1", "no object shows were left out: 1", "one grid: 3"][..]),
        (states, &["they face: 2"]),
        (entities, &["signs, were left out: 3", "entities were left out: 2"]),
    ] {
        assert_eq!((loaded.warnings.len(), loaded.left_out.len()), (0, expected.len()), "{:?}", loaded.left_out);
        expected.iter().for_each(|words| assert_warned(&loaded.left_out, words));
    }
}
