//! Every version's columns, in every compression.

use std::collections::BTreeMap;

use voxcast::formats::{self, Format, LoadOptions};

use super::{World, ids, load};
use crate::build::anvil::{self, AIR, Block, Column, LAYOUTS, Layout, PLAINS, STONE, compressed, region};
use crate::{Cell, Dice, colors, only_grid};

const DYES: [&str; 16] = [
    "white",
    "orange",
    "magenta",
    "light_blue",
    "yellow",
    "lime",
    "pink",
    "gray",
    "light_gray",
    "cyan",
    "purple",
    "blue",
    "brown",
    "green",
    "red",
    "black",
];

#[test]
fn every_layout_and_compression_puts_every_block_in_its_cell() {
    let dyed = [("wool", 35), ("terracotta", 159), ("concrete", 251), ("carpet", 171)].into_iter();
    let dyed = dyed
        .flat_map(|(kind, id)| (0..).zip(DYES).map(move |(data, dye)| (format!("minecraft:{dye}_{kind}"), id, data)));
    let dyed = Vec::from_iter(dyed);
    let mut blocks = vec![AIR, ("minecraft:oak_log[axis=x]", 17, 4), ("legacy:id_2049", 2049, 0)];
    blocks.extend(dyed.iter().map(|(name, id, data)| (name.as_str(), *id, *data)));

    let (world, mut dice, mut expected, mut columns) = (World::new(), Dice(18), BTreeMap::new(), Vec::new());
    for (x, layout) in (-32..).zip(LAYOUTS) {
        // The last is kept in a file of its own. The palettes need from no bits to seven.
        for (z, (kind, entries)) in (64..).zip([(1, 1), (2, 9), (3, 17), (4, 40), (128 + 2, 67)]) {
            let y = if layout == Layout::Numbered { dice.below(16) as i32 } else { dice.below(24) as i32 - 4 };
            let cells = Vec::from_iter((0..4096).map(|_| blocks[(1 + dice.below(entries)) % blocks.len()]));
            let block = |[x, y, z]: Cell| cells[(x * 256 + y.rem_euclid(16) * 16 + z) as usize];
            for cell in
                (0..4096).map(|cell| [cell % 16, 16 * y + cell / 16 % 16, cell / 256]).filter(|&at| block(at) != AIR)
            {
                expected.insert([16 * x + cell[0], cell[1], 16 * z + cell[2]], block(cell).0.to_owned());
            }
            let mut data =
                compressed(kind % 128, &Column { sections: y..y + 1, ..Column::new(layout, [x, z], &block) }.to_nbt());
            if kind > 128 {
                world.write(&format!("region/c.{x}.{z}.mcc"), &std::mem::replace(&mut data, vec![kind])[1..]);
            }
            columns.push(([x, z], data));
        }
    }
    world.write("region/r.-1.2.mca", region(columns));
    let loaded = load(world.root());
    let found = ids(&loaded.scene);
    assert_eq!(found.iter().zip(&expected).find(|(found, expected)| found != expected), None);
    assert_eq!((loaded.format, found.len()), (Format::MinecraftWorld, expected.len()));
    assert_eq!(
        loaded.warnings,
        ["unknown blocks are drawn grey, unless a pack or a catalog defines them: legacy:id_2049"]
    );
}

#[test]
fn unfinished_columns_are_skipped_in_silence() {
    let statuses = ["full", "minecraft:features", "empty", "liquid_carvers", "fullchunk", "minecraft:structure_starts"];
    let column = |(x, status)| {
        let column = Column { status: Some(status), ..Column::new(Layout::Containers, [x, 0], &|_| STONE) };
        ([x, 0], compressed(2, &column.to_nbt()))
    };
    let loaded = crate::read(&region((0..).zip(statuses).map(column)));
    let mut present = Vec::from_iter(only_grid(&loaded.scene).chunks().map(|(position, _)| position.x));
    present.sort_unstable();
    assert_eq!((present, loaded.warnings), (vec![0, 4], vec![]));
}

#[test]
fn a_bare_name_of_26_3_is_the_default_state() {
    let column = Column::new(Layout::BareNames, [0, 0], &|_| ("minecraft:oak_log", 0, 0));
    let world = World::new();
    let file = world.write("r.0.0.mca", region([([0, 0], compressed(2, &column.to_nbt()))]));
    assert_eq!(ids(&load(file).scene)[&[0; 3]], "minecraft:oak_log[axis=y]");
}

#[test]
fn old_fences_link_across_columns_and_regions() {
    let (world, fence) = (World::new(), ("", 85, 0));
    for (name, position, x) in [("r.-1.0.mca", [-1, 0], 15), ("r.0.0.mca", [0, 0], 0)] {
        let block = |cell: Cell| if cell == [x, 3, 5] { fence } else { AIR };
        let column = Column::new(Layout::Numbered, position, &block);
        world.write(&format!("region/{name}"), region([(position, compressed(2, &column.to_nbt()))]));
    }
    let ids = ids(&load(world.root()).scene);
    assert!(
        ids[&[-1, 3, 5]].contains("east=true")
            && ids[&[0, 3, 5]].contains("east=false,north=false,south=false,west=true")
    );
}

#[test]
fn biomes_tint_grass_leaves_and_water_in_every_layout_and_stay_out_of_a_schem() {
    let row: [Block; 4] = [("grass_block", 2, 0), ("oak_leaves", 18, 0), ("water[level=0]", 9, 0), STONE];
    let (desert, swamp): (anvil::Biome, anvil::Biome) = (("minecraft:desert", 2), ("minecraft:swamp", 6));
    for layout in LAYOUTS {
        let block = |[x, y, _]: Cell| if y == 21 { row[x as usize % 4] } else { AIR };
        let is_flat = matches!(layout, Layout::Numbered | Layout::Straddling);
        let biome = |[x, y, z]: Cell| match x / 4 {
            1 if z >= 12 && (is_flat || y / 4 == 5) => desert,
            2 if z >= 12 && (is_flat || y / 4 == 5) => swamp,
            _ => PLAINS,
        };
        let sections = if layout == Layout::Numbered { 0..2 } else { -1..2 };
        let column = Column { biome: &biome, sections, ..Column::new(layout, [0, 0], &block) };
        let file = region([([0, 0], compressed(2, &column.to_nbt()))]);
        let scene = formats::read(&file, &LoadOptions::new().block_states(true)).unwrap().scene;
        let colors = colors(&scene);
        let [plains, desert, swamp] = [0, 4, 8].map(|first| [0, 1, 2, 3].map(|x| colors[&[first + x, 21, 13]]));
        assert_eq!(colors[&[4, 21, 11]], plains[0], "{layout:?}");
        let yellowness = |[red, green, _]: [u8; 3]| f32::from(red) / f32::from(green);
        assert!(
            (0..2).all(|plant| yellowness(desert[plant]) > 1.05 * yellowness(plains[plant])),
            "{layout:?}: {desert:?} {plains:?}"
        );
        assert!(swamp[1][1] < plains[1][1] && swamp[3] == plains[3], "{layout:?}");
        assert_eq!([plains[2], desert[2], swamp[2]], [[0x3f, 0x76, 0xe4], [0x3f, 0x76, 0xe4], [0x61, 0x7b, 0x64]]);

        let folder = tempfile::tempdir().unwrap();
        assert_eq!(formats::save(folder.path().join("a.schem"), &scene).unwrap(), [""; 0]);
        assert!(ids(&load(folder.path().join("a.schem")).scene).values().all(|id| !id.contains("biome")));
    }
}
