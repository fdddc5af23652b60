//! Schematics.

use std::collections::BTreeMap;

use voxcast::blocks::{Block, Visibility};
use voxcast::formats::{self, ErrorKind, Format, LoadOptions};
use voxcast::{Material, Palette, Scene};

use crate::build::gzip;
use crate::build::nbt::{document, int, litematic, region, schem};
use crate::{Cell, Dice, assert_refused, materials, only_grid, read};

pub fn ids(scene: &Scene) -> BTreeMap<Cell, String> {
    let id = |voxel: voxcast::Voxel| scene.palette().stable_id(voxel.as_block().unwrap()).unwrap().to_string();
    only_grid(scene).solid_cells().map(|(cell, voxel)| (cell.to_array(), id(voxel))).collect()
}

/// One block of each state, along x.
pub fn row(states: &[&str]) -> Vec<u8> {
    gzip(&schem(3, [states.len() as u16, 1, 1], states, &Vec::from_iter(0..states.len() as u32)))
}

/// A box of 35 × 18 × 19 random blocks of which index 1 is air, and what it should read as at `corner`.
fn random_box(kinds: usize, corner: Cell) -> (Vec<String>, Vec<u32>, BTreeMap<Cell, String>) {
    let mut names: Vec<_> = (0..kinds).map(|kind| format!("test:block{kind}")).collect();
    names[1] = "minecraft:cave_air".into();
    let (mut dice, mut indices, mut expected) = (Dice(kinds as u64), Vec::new(), BTreeMap::new());
    for (y, z, x) in (0..18).flat_map(|y| (0..19).flat_map(move |z| (0..35).map(move |x| (y, z, x)))) {
        let index = dice.below(kinds);
        indices.push(index as u32);
        expected.extend((index != 1).then(|| ([corner[0] + x, corner[1] + y, corner[2] + z], names[index].clone())));
    }
    (names, indices, expected)
}

#[test]
fn a_schem_of_each_version_puts_every_block_in_its_cell() {
    for (version, kinds) in [(1, 3), (2, 300), (3, 20_000)] {
        let (names, indices, expected) = random_box(kinds, [0; 3]);
        let bare = schem(version, [35, 18, 19], &Vec::from_iter(names.iter().map(String::as_str)), &indices);
        for loaded in [read(&bare), read(&gzip(&bare))] {
            assert!(loaded.format == Format::Schem && ids(&loaded.scene) == expected, "version {version}");
        }
    }
}

#[test]
fn a_litematic_does_at_every_width_of_index_and_with_negative_sizes() {
    for kinds in [2, 4, 5, 17, 33, 100, 300] {
        let (names, indices, expected) = random_box(kinds, [-29, -7, -9]);
        let region = region([5, -7, 9], [-35, 18, -19], &Vec::from_iter(names.iter().map(String::as_str)), &indices);
        let loaded = read(&gzip(&litematic(&[("only", region)])));
        assert!(loaded.format == Format::Litematic && ids(&loaded.scene) == expected, "{kinds} kinds");
    }
}

#[test]
fn the_air_of_one_region_does_not_erase_another() {
    let first = region([0; 3], [2, 1, 1], &["air", "stone"], &[1, 1]);
    let second = region([0; 3], [2, 1, 1], &["air", "dirt"], &[0, 1]);
    let found = ids(&read(&litematic(&[("a", first), ("b", second)])).scene);
    assert_eq!(Vec::from_iter(found.into_values()), ["minecraft:stone", "minecraft:dirt"]);
}

#[test]
fn a_side_above_32767_is_not_negative() {
    let loaded = read(&schem(2, [40_000, 1, 1], &["minecraft:stone"], &[0; 40_000]));
    assert_eq!(only_grid(&loaded.scene).bounds().unwrap().size().x, 40_000);
}

#[test]
fn a_schem_without_blocks_is_empty_whatever_its_size() {
    let mut bytes = schem(3, [u16::MAX; 3], &["stone"], &[0]);
    let key = bytes.windows(6).position(|name| name == b"Blocks").unwrap();
    bytes[key..key + 6].copy_from_slice(b"Biomes");
    assert!(only_grid(&read(&bytes).scene).is_empty());
}

#[test]
fn states_and_untidy_names_become_stable_ids() {
    let found = ids(&read(&row(&["minecraft:oak_log[axis=x]", "oak_log[axis=z]", "OldMod:Fancy Block"])).scene);
    assert_eq!(Vec::from_iter(found.into_values()), ["minecraft:oak_log", "minecraft:oak_log", "oldmod:fancy_block"]);
}

#[test]
fn families_of_blocks_look_like_what_they_are_made_of() {
    let look = |name| materials(&read(&row(&[name])).scene)[&[0; 3]];
    for (shape, whole) in [
        ("spruce_stairs", "spruce_planks"),
        ("stone_brick_wall", "stone_bricks"),
        ("red_carpet", "red_wool"),
        ("waxed_cut_copper_slab", "copper_block"),
        ("blue_stained_glass_pane", "blue_stained_glass"),
        ("birch_wood", "birch_log"),
        ("some_mod:oak_fence", "oak_planks"),
    ] {
        assert_eq!(look(shape), look(whole), "{shape}");
    }
    for name in ["red_wool", "red_concrete", "red_stained_glass", "red_terracotta", "redstone_block"] {
        let [red, green, blue] = look(name).color;
        assert!(red > green.max(blue) + 60, "{name} is not red");
    }
    for name in ["water", "glass", "lime_stained_glass", "oak_button", "poppy"] {
        assert_eq!(look(name).visibility, Visibility::Translucent, "{name}");
    }
    assert!(look("glowstone").emission > 0.0 && look("gold_block").metal > 0.0 && look("barrier").opacity == 0.0);
}

#[test]
fn unknown_blocks_are_listed_once() {
    let loaded = read(&row(&["mod:gadget[on=true]", "minecraft:stone", "mod:gadget[on=false]", "mod:gizmo"]));
    assert!(
        matches!(&loaded.warnings[..], [only] if only.ends_with(": mod:gadget, mod:gizmo")),
        "{:?}",
        loaded.warnings
    );
    assert_eq!(materials(&loaded.scene)[&[0; 3]], Material::matte([150; 3]));
}

#[test]
fn the_given_palette_wins_over_the_table() {
    let mut palette = Palette::new();
    for id in ["minecraft:stone", "mod:gadget"] {
        palette.define(&id.parse().unwrap(), Block::new("Mine", Material::matte([1, 2, 3])));
    }
    let loaded = formats::read(&row(&["stone", "mod:gadget"]), &LoadOptions::new().palette(palette)).unwrap();
    assert_eq!(Vec::from_iter(materials(&loaded.scene).into_values()), [Material::matte([1, 2, 3]); 2]);
    assert!(loaded.warnings.is_empty());
}

#[test]
fn a_schematic_that_contradicts_itself_is_refused() {
    assert_refused(&schem(2, [2, 1, 1], &["stone"], &[0, 9]), ErrorKind::Damaged, "block 9");
    assert_refused(&schem(3, [2, 1, 1], &["stone"], &[0; 3]), ErrorKind::Damaged, "data for 3");
    assert_refused(&schem(4, [1; 3], &["stone"], &[0]), ErrorKind::Unsupported, "version 4");
    assert_refused(
        &litematic(&[("a", region([0; 3], [40, 1, 1], &["stone"], &[0; 32]))]),
        ErrorKind::Damaged,
        "data for 32",
    );
    assert_refused(&document("Schematic", &[("Materials", int(0))]), ErrorKind::Damaged, "expected a string");
}
