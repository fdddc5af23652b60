//! Minecraft's block states: their names in each version, our own shapes for them, and writing them back.

use std::collections::BTreeMap;
use std::io::Read;

use voxcast::blocks::{Block, Element, Visibility};
use voxcast::formats::{self, ErrorKind, LoadOptions, Loaded};
use voxcast::glam::{IVec3, Vec3};
use voxcast::{Grid, Material, Palette, Scene, Voxel};

use crate::build::nbt::{Tag, compound, litematic_row, schem, state, string};
use crate::minecraft::{ids, row};
use crate::{Dice, assert_warned, only_grid};

pub fn with_states(bytes: &[u8]) -> Loaded {
    formats::read(bytes, &LoadOptions::new().block_states(true)).unwrap_or_else(|error| panic!("{error}"))
}

pub fn block_at(scene: &Scene, x: i32) -> &Block {
    scene.palette().block(only_grid(scene).get([x, 0, 0]).as_block().unwrap()).unwrap()
}

fn block(state: &str) -> Block {
    block_at(&with_states(&row(&[state])).scene, 0).clone()
}

fn names(scene: &Scene) -> Vec<String> {
    ids(scene).into_values().map(|id| id.replace("minecraft:", "")).collect()
}

fn elements(block: &Block) -> &[Element] {
    block.shape.as_ref().expect("the block has a shape").elements()
}

#[test]
fn states_are_kept_only_on_request_and_in_one_spelling() {
    let file = row(&["oak_stairs[half=top,facing=east]", "minecraft:oak_stairs[facing=east, half=TOP]", "oak_stairs"]);
    let kept = with_states(&file);
    assert_eq!(
        names(&kept.scene),
        ["oak_stairs[facing=east,half=top]", "oak_stairs[facing=east,half=top]", "oak_stairs"]
    );
    assert!(kept.left_out.is_empty() && kept.warnings.is_empty());
    let plain = crate::read(&file).scene;
    assert!(names(&plain) == ["oak_stairs"; 3] && block_at(&plain, 0).shape.is_none());
}

#[test]
fn names_mean_what_they_did_in_the_file_s_version() {
    let read = |version, states: &[&str]| {
        names(&with_states(&litematic_row(version, &Vec::from_iter(states.iter().map(|text| state(text))))).scene)
    };
    let (old, new): (Vec<_>, Vec<_>) = [
        ("grass[snowy=false]", "grass_block[snowy=false]"),
        ("tallgrass[type=tall_grass]", "grass"),
        ("wool[color=silver]", "light_gray_wool"),
        ("silver_glazed_terracotta[facing=east]", "light_gray_glazed_terracotta[facing=east]"),
        ("stone[variant=smooth_granite]", "polished_granite"),
        (
            "stone_stairs[facing=west,half=top,shape=straight]",
            "cobblestone_stairs[facing=west,half=top,shape=straight]",
        ),
        ("stone_slab[half=top,variant=stone]", "smooth_stone_slab[type=top]"),
        ("double_wooden_slab[variant=birch]", "birch_slab[type=double]"),
        ("log2[axis=x,variant=dark_oak]", "dark_oak_log[axis=x]"),
        ("lit_furnace[facing=south]", "furnace[facing=south,lit=true]"),
        ("torch[facing=up]", "torch"),
        ("unlit_redstone_torch[facing=west]", "redstone_wall_torch[facing=west,lit=false]"),
        ("lever[facing=down_x,powered=true]", "lever[face=ceiling,facing=west,powered=true]"),
        ("snow", "snow_block"),
        ("snow_layer[layers=3]", "snow[layers=3]"),
        ("double_plant[half=upper,variant=double_rose]", "rose_bush[half=upper]"),
        ("quartz_block[variant=lines_z]", "quartz_pillar[axis=z]"),
        ("mod:wool[color=red]", "mod:wool[color=red]"),
    ]
    .into_iter()
    .unzip();
    assert_eq!(read(1343, &old), new);
    assert_eq!(read(1631, &["stone_slab[type=top]", "grass"]), ["smooth_stone_slab[type=top]", "grass"]);
    assert_eq!(read(1976, &["stone_slab[type=top]", "snow"]), ["stone_slab[type=top]", "snow"]);
    // 1.12 has no honey, so this file's version is false.
    assert_eq!(read(1343, &["stone_stairs", "honey_block"]), ["stone_stairs", "honey_block"]);
}

#[test]
fn every_form_of_a_palette_s_entry_is_read() {
    let properties = compound(&[("axis", string("x"))]);
    let compounds = [
        compound(&[("id", string("minecraft:oak_log")), ("properties", properties)]),
        compound(&[("", string("minecraft:furnace"))]),
        compound(&[("id", string("stone"))]),
    ];
    let found = names(&with_states(&litematic_row(5023, &compounds)).scene);
    assert_eq!(found, ["oak_log[axis=x]", "furnace[facing=north,lit=false]", "stone"]);
    assert_eq!(names(&with_states(&litematic_row(5023, &[string("oak_log")])).scene), ["oak_log[axis=y]"]);
    crate::assert_refused(&litematic_row(5023, &[Tag(1, vec![0])]), ErrorKind::Damaged, "neither a name nor");
}

/// The octants whose centres lie in a shape: the lower four and then the upper, each as NW, NE, SW, SE.
fn octants(state: &str) -> String {
    let block = block(state);
    let sign = |octant: u32| {
        let centre = Vec3::from([1, 4, 2].map(|bit| if octant & bit == 0 { 0.25 } else { 0.75 }));
        let holds = |element: &Element| centre.cmpgt(element.from).all() && centre.cmplt(element.to).all();
        if elements(&block).iter().any(holds) { '#' } else { '.' }
    };
    (0..8).map(sign).collect()
}

#[test]
fn stairs_and_slabs_fill_the_octants_that_they_do_in_the_game() {
    for (state, expected) in [
        ("oak_slab[type=bottom]", "####...."),
        ("oak_slab[type=top]", "....####"),
        ("oak_stairs", "######.."),
        ("oak_stairs[facing=east]", "####.#.#"),
        ("oak_stairs[facing=west,half=top]", "#.#.####"),
        ("oak_stairs[facing=south,shape=outer_left]", "####...#"),
        ("oak_stairs[facing=east,shape=inner_left]", "######.#"),
        ("oak_stairs[facing=north,half=top,shape=outer_right]", ".#..####"),
    ] {
        assert_eq!(octants(state), expected, "{state}");
    }
    assert!(block("oak_slab[type=double]").shape.is_none() && block("oak_log[axis=x]").shape.is_none());
}

#[test]
fn shapes_lie_where_their_states_say() {
    for (state, low, high) in [
        ("oak_fence[east=true,south=true]", [6., 0., 6.], [16., 16., 16.]),
        ("cobblestone_wall[up=false,north=true,south=true]", [5., 0., 0.], [11., 14., 16.]),
        ("glass_pane[west=true]", [0., 0., 7.], [9., 16., 9.]),
        ("oak_door[facing=east,half=upper]", [0., 0., 0.], [3., 16., 16.]),
        ("oak_door[facing=east,half=upper,open=true,hinge=right]", [0., 0., 13.], [16., 16., 16.]),
        ("oak_trapdoor[half=top]", [0., 13., 0.], [16., 16., 16.]),
        ("oak_trapdoor[facing=south,open=true]", [0., 0., 0.], [16., 16., 3.]),
        ("snow[layers=3]", [0., 0., 0.], [16., 6., 16.]),
        ("stone_button[face=wall,facing=east]", [0., 6., 5.], [2., 10., 11.]),
        ("stone_button[face=ceiling,facing=north]", [5., 14., 6.], [11., 16., 10.]),
        ("chest[facing=north,type=left]", [1., 0., 0.], [16., 14., 15.]),
        ("end_rod[facing=down]", [6., 0., 6.], [10., 16., 10.]),
        ("water[level=5]", [0., 0., 0.], [16., 16. / 3., 16.]),
        ("lava[level=2]", [0., 0., 0.], [16., 32. / 3., 16.]),
    ] {
        let block = block(state);
        let found_low = elements(&block).iter().fold(Vec3::ONE, |low, element| low.min(element.from)) * 16.0;
        let found_high = elements(&block).iter().fold(Vec3::ZERO, |high, element| high.max(element.to)) * 16.0;
        let is_right = found_low.abs_diff_eq(low.into(), 0.01) && found_high.abs_diff_eq(high.into(), 0.01);
        assert!(is_right, "{state} spans {found_low} to {found_high}");
    }
}

#[test]
fn lit_states_glow_and_wet_ones_stand_in_the_same_water() {
    let glows = |state: &str| {
        let block = block(state);
        let parts = block.shape.iter().flat_map(|shape| shape.elements()).filter_map(|element| element.material);
        parts.chain([block.material]).any(|material| material.emission > 0.0)
    };
    for name in ["furnace", "redstone_lamp", "redstone_torch", "campfire", "candle", "copper_bulb"] {
        assert!(glows(&format!("{name}[lit=true]")) && !glows(&format!("{name}[lit=false]")), "{name}");
    }
    assert!(["torch", "lantern", "glowstone", "lava", "jack_o_lantern"].into_iter().all(glows) && !glows("stone"));

    let fluid = |state| elements(&block(state)).iter().find(|element| element.is_fluid).and_then(|it| it.material);
    let water = block("water").material;
    assert_eq!(["oak_slab[waterlogged=true]", "kelp", "oak_slab"].map(fluid), [Some(water), Some(water), None]);
    assert!(water.visibility == Visibility::Translucent && !block("poppy").solid && block("oak_fence").solid);
}

/// Each block of the game's table, with its properties and their values.
fn table() -> Vec<(&'static str, Vec<(&'static str, Vec<&'static str>)>)> {
    let (mut blocks, mut properties) = (Vec::new(), Vec::new());
    for line in include_str!("../../src/formats/minecraft/states/blocks.txt").lines().skip(3) {
        if line.starts_with('[') {
            let pairs = line.trim_end_matches(']').split(' ').filter_map(|word| word.split_once('='));
            properties = pairs.map(|(key, values)| (key, values.split('|').collect())).collect();
        } else {
            blocks.extend(line.split(' ').map(|name| (name, properties.clone())));
        }
    }
    blocks
}

#[test]
fn every_block_of_every_release_is_known_and_shows_in_a_random_state() {
    let mut dice = Dice(17);
    let random_state = |(name, properties): (&str, Vec<(&str, Vec<&str>)>)| {
        let pairs = properties.iter().map(|(key, values)| format!("{key}={}", values[dice.below(values.len())]));
        format!("{name}[{}]", pairs.collect::<Vec<_>>().join(","))
    };
    let mut states = Vec::from_iter(table().into_iter().map(random_state));
    states.extend(["cake[bites=200]", "snow[layers=0]", "wheat[age=99]", "oak_sign[rotation=x]"].map(String::from));
    let loaded = with_states(&litematic_row(4786, &Vec::from_iter(states.iter().map(|text| state(text)))));
    assert!(states.len() > 1200 && loaded.warnings.is_empty(), "{:?}", loaded.warnings);
    for (x, state) in (0..).zip(&states[..states.len() - 4]).filter(|(_, state)| !state.ends_with("air[]")) {
        let shape = &block_at(&loaded.scene, x).shape;
        let is_bare_wall = state.contains("_wall[") && state.contains("up=false");
        assert!(is_bare_wall || shape.as_ref().is_none_or(|shape| !shape.elements().is_empty()), "{state}");
    }
}

#[test]
fn a_catalog_s_block_covers_all_states_of_its_name_and_of_a_former_name() {
    let mut palette = Palette::new();
    for id in ["minecraft:oak_stairs", "minecraft:dirt_path", "minecraft:chain"] {
        palette.define(&id.parse().unwrap(), Block::new("Mine", Material::matte([1, 2, 3])));
    }
    let file = row(&["oak_stairs[facing=east]", "grass_path", "iron_chain[axis=x]"]);
    for block_states in [false, true] {
        let options = LoadOptions::new().palette(palette.clone()).block_states(block_states);
        let scene = formats::read(&file, &options).unwrap().scene;
        assert_eq!([0, 1, 2].map(|x| block_at(&scene, x).material.color), [[1, 2, 3]; 3]);
    }
}

/// A `.schem` of version 2.
#[derive(serde::Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Written {
    version: i32,
    data_version: i32,
    width: i16,
    height: i16,
    length: i16,
    palette: BTreeMap<String, usize>,
    block_data: fastnbt::ByteArray,
}

impl Written {
    fn of(scene: &Scene) -> (Self, Vec<String>) {
        let folder = tempfile::tempdir().unwrap();
        let warnings = formats::save(folder.path().join("out.SCHEM"), scene).unwrap();
        let (file, mut nbt) = (std::fs::File::open(folder.path().join("out.SCHEM")).unwrap(), Vec::new());
        flate2::read::GzDecoder::new(file).read_to_end(&mut nbt).unwrap();
        assert!(nbt.starts_with(b"\x0a\x00\x09Schematic"));
        (fastnbt::from_bytes(&nbt).unwrap(), warnings)
    }

    /// The state of each cell, in the file's order.
    fn cells(&self) -> Vec<&str> {
        let by_number: BTreeMap<_, _> = self.palette.iter().map(|(state, &number)| (number, state.as_str())).collect();
        let number = |bytes: &[i8]| bytes.iter().rev().fold(0, |sum, &byte| sum * 128 + (byte & 127) as usize);
        self.block_data.split_inclusive(|&byte| byte >= 0).map(|bytes| by_number[&number(bytes)]).collect()
    }
}

pub fn through_vxc(scene: &Scene) -> Loaded {
    let mut bytes = Vec::new();
    formats::vxc::write(scene, &mut bytes).unwrap();
    with_states(&bytes)
}

#[test]
fn a_schem_keeps_every_state_through_a_save() {
    let mut states = vec!["minecraft:air".to_owned(), "mod:machine[on=true]".into(), "minecraft:grass".into()];
    for (facing, shape) in
        ["north", "east"].into_iter().flat_map(|it| ["straight", "inner_left"].map(|shape| (it, shape)))
    {
        states.push(format!("minecraft:oak_stairs[facing={facing},half=top,shape={shape},waterlogged=true]"));
    }
    states.extend((0..26).map(|age| format!("minecraft:kelp[age={age}]")));
    states.extend((0..128).map(|n| format!("minecraft:redstone_wire[east={},power={}]", ["up", "side"][n % 2], n / 8)));
    states.extend((0..100).map(|n| format!("mod:block[n={n}]")));
    let states = Vec::from_iter(std::collections::BTreeSet::from_iter(states.iter().map(String::as_str)));
    let mut dice = Dice(5);
    let indices = Vec::from_iter((0..19 * 3 * 18).map(|_| dice.below(states.len()) as u32));
    let first = with_states(&schem(3, [19, 3, 18], &states, &indices)).scene;

    let (written, warnings) = Written::of(&through_vxc(&first).scene);
    assert_eq!((written.version, [written.width, written.height, written.length]), (2, [19, 3, 18]));
    assert_eq!(written.cells(), Vec::from_iter(indices.iter().map(|&index| states[index as usize])));
    assert!(written.palette.len() > 128 && warnings.is_empty(), "{warnings:?}");
}

#[test]
fn a_save_looks_as_its_schematic_did_and_a_save_of_cubes_stays_cubes() {
    let file = row(&["oak_stairs[facing=east]", "stone", "poppy", "mod:oak_fence[north=true]"]);
    let first = with_states(&file).scene;
    let (again, cubes) = (through_vxc(&first), through_vxc(&crate::read(&file).scene).scene);
    assert_eq!(again.warnings, [""; 0]);
    for x in 0..4 {
        let look = |block: &Block| {
            (block.material, block.texture.is_some(), block.shape.as_ref().map(|it| it.elements().len()))
        };
        assert_eq!(look(block_at(&again.scene, x)), look(block_at(&first, x)));
        assert!(block_at(&cubes, x).shape.is_none() && block_at(&cubes, x).texture.is_none());
    }
}

#[test]
fn a_schem_names_the_oldest_release_that_has_all_its_blocks() {
    let write = |states: &[&str]| {
        let (written, warnings) = Written::of(&with_states(&row(states)).scene);
        (written.data_version, written.cells().join(" ").replace("minecraft:", ""), warnings.len())
    };
    assert_eq!(write(&["stone", "grass_path"]), (2578, "stone grass_path".into(), 0));
    assert_eq!(write(&["cherry_log[axis=x]", "grass_path"]).1, "cherry_log[axis=x] dirt_path");
    assert_eq!(write(&["iron_chain", "short_grass"]).0, 4554);
    assert_eq!(write(&["cobblestone_wall[north=true]"]), (1976, "cobblestone_wall[north=true]".into(), 0));
    assert_eq!(write(&["stone[wet=true]"]), (2578, "stone[wet=true]".into(), 1));
}

#[test]
fn what_the_game_lacks_is_replaced_and_said() {
    let mut palette = Palette::builtin();
    let voxels = [
        Voxel::color([160, 40, 35]),
        Voxel::with_material(&mut palette, Material::glass([50, 60, 160])),
        Voxel::named(&palette, "core:planks").unwrap(),
    ];
    let grid = Grid::from_iter((-1..).map(|x| IVec3::new(x, -40, 7)).zip(voxels));
    let (written, warnings) = Written::of(&Scene::from_grid(grid, palette));
    assert_eq!(written.cells(), ["minecraft:red_wool", "minecraft:blue_stained_glass", "minecraft:oak_planks"]);
    assert_warned(&warnings, "nearest in colour: 2");
    assert_warned(&warnings, "counterparts in the game: core:planks");

    let far = Grid::from_iter([IVec3::ZERO, IVec3::new(70_000, 0, 0)].map(|cell| (cell, voxels[0])));
    let folder = tempfile::tempdir().unwrap();
    let error = formats::save(folder.path().join("far.schem"), &far.into()).unwrap_err();
    assert!(error.kind() == ErrorKind::TooLarge && error.to_string().contains("70001 cells along a side"), "{error}");
    assert_eq!(Written::of(&Grid::new().into()).0.cells(), ["minecraft:air"]);
}
