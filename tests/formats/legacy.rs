//! MCEdit's schematics and structures, and what their blocks take from their neighbours.

use voxcast::formats::{self, ErrorKind, Format, LoadOptions};

use crate::build::gzip;
use crate::build::nbt::{bytes, int, schematic, string, structure};
use crate::worlds::ids;
use crate::{Cell, assert_refused, read};

fn states_in(file: &[u8]) -> std::collections::BTreeMap<Cell, String> {
    ids(&formats::read(file, &LoadOptions::new().block_states(true)).unwrap().scene)
}

#[test]
fn a_schematic_puts_each_id_in_its_cell_whatever_follows_its_gzip() {
    let cells = [(1, 0), (35, 14), (0, 0), (17, 5), (44, 8), (0, 0), (0, 0), (200, 0)];
    let file = [gzip(&schematic([2, 2, 2], &cells, &[("Materials", string("Alpha"))])), vec![0; 300]].concat();
    assert_eq!(read(&file).format, Format::Schematic);
    let expected = [
        ([0, 0, 0], "minecraft:stone"),
        ([0, 1, 0], "minecraft:smooth_stone_slab[type=top]"),
        ([1, 0, 0], "minecraft:red_wool"),
        ([1, 0, 1], "minecraft:spruce_log[axis=x]"),
        ([1, 1, 1], "minecraft:chorus_flower[age=0]"),
    ];
    assert_eq!(states_in(&file), expected.map(|(cell, id)| (cell, id.into())).into());
}

#[test]
fn each_editor_s_high_bits_and_classic_s_cloth_are_understood() {
    let ids_with = |more: &[_]| Vec::from_iter(states_in(&schematic([2, 1, 1], &[(21, 0); 2], more)).into_values());
    let high = ("AddBlocks", bytes(&[0x01]));
    assert_eq!(ids_with(&[high.clone(), ("WEOffsetX", int(0))]), ["legacy:id_277", "minecraft:lapis_ore"]);
    assert_eq!(ids_with(&[high]), ["minecraft:lapis_ore", "legacy:id_277"]);
    assert_eq!(ids_with(&[("Materials", string("Classic"))]), ["minecraft:red_wool"; 2]);
}

#[test]
fn blocks_take_from_their_neighbours_what_old_ids_lack() {
    const EAST: (u8, u8) = (53, 0);
    const WEST: (u8, u8) = (53, 1);
    const SOUTH: (u8, u8) = (53, 2);
    const NORTH: (u8, u8) = (53, 3);
    const FENCE: (u8, u8) = (85, 0);
    let [east, west, south, north, up, down] = [[1, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 0, -1], [0, 1, 0], [0, -1, 0]];
    // The block, its neighbours, and what its id must hold.
    let cases: &[((u8, u8), &[(Cell, (u8, u8))], &str)] = &[
        (EAST, &[], "shape=straight"),
        (EAST, &[(east, NORTH)], "shape=outer_left"),
        (EAST, &[(east, SOUTH)], "shape=outer_right"),
        (EAST, &[(west, NORTH)], "shape=inner_left"),
        (EAST, &[(west, SOUTH)], "shape=inner_right"),
        (EAST, &[(east, WEST)], "shape=straight"),
        (EAST, &[(east, (53, 7))], "shape=straight"),
        (EAST, &[(east, NORTH), (south, EAST)], "shape=straight"),
        (EAST, &[(west, NORTH), (north, EAST)], "shape=straight"),
        (
            FENCE,
            &[(east, (188, 0)), (north, (1, 0)), (south, (18, 0)), (west, (113, 0))],
            "east=true,north=true,south=false,west=false",
        ),
        (
            FENCE,
            &[(east, (107, 0)), (north, (107, 0)), (south, (9, 0)), (west, EAST)],
            "east=true,north=false,south=false,west=true",
        ),
        ((102, 0), &[(east, (101, 0)), (north, (20, 0)), (south, FENCE)], "east=true,north=true,south=false"),
        ((139, 0), &[(east, (139, 0)), (west, (1, 0))], "east=true,north=false,south=false,up=false,west=true"),
        ((139, 0), &[(east, (139, 0))], "up=true"),
        ((107, 0), &[(east, (139, 0))], "in_wall=true"),
        ((64, 8), &[(down, (64, 6))], "facing=west,half=upper,hinge=left,open=true"),
        ((64, 1), &[(up, (64, 8))], "facing=south,half=lower,hinge=left"),
        ((175, 10), &[(down, (175, 4))], "rose_bush[half=upper]"),
        ((2, 0), &[(up, (78, 0))], "snowy=true"),
        ((54, 2), &[(east, (54, 2))], "type=left"),
        ((55, 0), &[(east, (1, 0)), ([1, 1, 0], (55, 0))], "east=up,north=none,power=0,south=none,west=side"),
    ];
    // In a corner of a chunk, so that half of the neighbours are in others.
    let (size, middle) = ([17, 3, 18], [15, 1, 16]);
    for (block, neighbours, expected) in cases {
        let mut cells = vec![(0, 0); 17 * 3 * 18];
        for (offset, block) in neighbours.iter().chain([&([0; 3], *block)]) {
            let [x, y, z] = [0, 1, 2].map(|axis| (middle[axis] + offset[axis]) as usize);
            cells[x + 17 * (z + 18 * y)] = *block;
        }
        let id = &states_in(&schematic(size, &cells, &[]))[&middle];
        assert!(id.contains(expected), "{block:?} among {neighbours:?} is {id}");
    }
}

#[test]
fn a_structure_places_its_blocks_and_only_an_old_one_is_linked() {
    let blocks = [([0, 0, 0], 0), ([1, 0, 0], 0), ([1, 2, 19], 1), ([0, 1, 0], 2)];
    let new =
        states_in(&structure(3465, [2, 3, 20], &["oak_fence[east=false]", "red_wool", "structure_void"], &blocks));
    let fence = "minecraft:oak_fence[east=false]".to_owned();
    assert_eq!(new, [([0, 0, 0], fence.clone()), ([1, 0, 0], fence), ([1, 2, 19], "minecraft:red_wool".into())].into());
    let old = states_in(&structure(1343, [2, 3, 20], &["fence[east=false]", "wool[color=red]", "air"], &blocks));
    assert!(old[&[0, 0, 0]].starts_with("minecraft:oak_fence[east=true") && old[&[1, 2, 19]] == new[&[1, 2, 19]]);
}

#[test]
fn files_that_contradict_themselves_or_are_bedrock_s_are_refused() {
    assert_refused(&schematic([9, 9, 9], &[(1, 0); 8], &[]), ErrorKind::Damaged, "data for 8");
    assert_refused(&schematic([1; 3], &[(1, 0)], &[("Materials", string("Pocket"))]), ErrorKind::Unsupported, "Pocket");
    assert_refused(&structure(3465, [1; 3], &["stone"], &[([0, 1, 0], 0)]), ErrorKind::Damaged, "lies outside");
    assert_refused(&structure(3465, [1; 3], &["stone"], &[([0; 3], 1)]), ErrorKind::Damaged, "not in the palette");
    assert_refused(b"\x0a\0\0\x03\x0e\0format_version\x01\0\0\0\0", ErrorKind::Unsupported, "Bedrock");
}
