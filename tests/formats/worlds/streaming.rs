//! Streaming a world: its levels and their cache, its edits, and that it is never written to.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use voxcast::blocks::Visibility;
use voxcast::formats::LoadOptions;
use voxcast::glam::{DVec3, IVec3};
use voxcast::minecraft::MinecraftWorld;
use voxcast::stream::{ChunkSource, Settings, Streamer};
use voxcast::{CellBox, Grid, Palette, Voxel, open};

use super::{World, floor, ids, ids_of, load};
use crate::build::anvil::{self, Block, STONE, region};
use crate::only_grid;

const SAND: Block = ("minecraft:sand", 12, 0);

/// Four columns a side and 96 cells high, in the corner of a region.
fn mesa(corner: [i32; 2], block: Block) -> Vec<u8> {
    let data = floor([0, 0], block, 96).1;
    region((0..16).map(|index| ([corner[0] + index % 4, corner[1] + index / 4], data.clone())))
}

fn two_mesas() -> World {
    let world = World::new();
    world.write("region/r.0.0.mca", mesa([0, 0], STONE));
    world.write("region/r.-1.0.mca", mesa([-32, 0], SAND));
    world
}

fn open_with(world: &World, cache: Option<&Path>) -> MinecraftWorld {
    MinecraftWorld::open(world.root(), &LoadOptions::new()).unwrap().with_cache(cache.map(Path::to_owned))
}

/// The blocks of a level by the exact cell at their low corner.
fn level(world: &MinecraftWorld, level: u32, palette: &mut Palette) -> BTreeMap<[i32; 3], String> {
    let reach = (32 >> level).max(1);
    let positions = CellBox::new([-reach, -9, 0], [reach, 9, reach]);
    let chunks = world.coarse_chunks(level, positions).or_else(|_| {
        world.add_blocks(palette);
        world.coarse_chunks(level, positions)
    });
    let ids = ids_of(&Grid::from_iter(chunks.unwrap()), palette);
    ids.into_iter().map(|([x, y, z], id)| ([x << level, (y << level) + 64, z << level], id)).collect()
}

fn mesas_at(level: u32, [west, east]: [Block; 2]) -> BTreeMap<[i32; 3], String> {
    let cells = CellBox::new([0, -64 >> level, 0], [63 >> level, 31 >> level, 63 >> level]).cells();
    let both =
        |cell: IVec3| [(-512, west), (0, east)].map(|(x, block)| ((cell << level) + IVec3::new(x, 64, 0), block));
    cells.flat_map(both).map(|(cell, block)| (cell.to_array(), block.0.to_owned())).collect()
}

fn files_under(folder: &Path) -> BTreeMap<PathBuf, (Vec<u8>, SystemTime)> {
    let own =
        (folder.to_owned(), (fs::read(folder).unwrap_or_default(), folder.metadata().unwrap().modified().unwrap()));
    folder.read_dir().into_iter().flatten().flat_map(|entry| files_under(&entry.unwrap().path())).chain([own]).collect()
}

#[test]
fn every_level_has_the_world_s_shape_with_or_without_a_cache() {
    let (world, cache) = (two_mesas(), tempfile::tempdir().unwrap());
    for cache in [None, Some(cache.path()), Some(cache.path())] {
        let (source, mut palette) = (open_with(&world, cache), Palette::new());
        for number in 2..=6 {
            assert!(level(&source, number, &mut palette) == mesas_at(number, [SAND, STONE]), "level {number}");
        }
    }
}

#[test]
fn a_shallow_sea_has_a_floor_on_every_level() {
    let (world, block) = (World::new(), |[_, y, _]: [i32; 3]| if y == 0 { SAND } else { ("minecraft:water", 9, 0) });
    let column = anvil::compressed(2, &anvil::Column::new(anvil::Layout::Containers, [0, 0], &block).to_nbt());
    world.write("region/r.0.0.mca", region((0..16).map(|index| ([index % 4, index / 4], column.clone()))));
    let (source, mut palette) = (open_with(&world, None), Palette::new());
    for level in 1..=4 {
        let positions = CellBox::new([0, -9, 0], [1, 9, 1]);
        source.coarse_chunks(level, positions).ok();
        source.add_blocks(&mut palette);
        let grid = Grid::from_iter(source.coarse_chunks(level, positions).unwrap());
        let is_opaque = |voxel: Voxel| voxel.material(&palette).unwrap().visibility == Visibility::Opaque;
        assert_eq!(grid.solid_cells().filter(|&(_, voxel)| is_opaque(voxel)).count(), (64 >> level) * (64 >> level));
    }
}

#[test]
fn only_a_changed_region_is_built_again_and_the_cache_may_go_or_rot_at_any_time() {
    let (world, cache) = (two_mesas(), tempfile::tempdir().unwrap());
    let open = || open_with(&world, Some(cache.path()));
    let ready =
        |source: &MinecraftWorld| [-1, 0].map(|x| source.are_coarse_chunks_ready(5, CellBox::at([x, 0, 0].into())));
    assert_eq!(ready(&open()), [false, false]);
    level(&open(), 5, &mut Palette::new());
    assert_eq!(ready(&open()), [true, true]);

    let changed = fs::File::options().write(true).open(world.write("region/r.0.0.mca", mesa([0, 0], SAND))).unwrap();
    changed.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    assert_eq!(ready(&open()), [true, false]);
    assert!(level(&open(), 3, &mut Palette::new()) == mesas_at(3, [SAND, SAND]));

    let spoilers: [fn(&Path); 2] = [|file| fs::write(file, "rot").unwrap(), |file| fs::remove_file(file).unwrap()];
    for spoil in spoilers {
        let source = open();
        assert_eq!(ready(&source), [true, true]);
        cache.path().read_dir().unwrap().for_each(|entry| spoil(&entry.unwrap().path()));
        assert!(level(&source, 3, &mut Palette::new()) == mesas_at(3, [SAND, SAND]));
        assert!(level(&open(), 3, &mut Palette::new()) == mesas_at(3, [SAND, SAND]));
    }
}

#[test]
fn a_stream_holds_what_a_whole_load_does_and_tells_of_damage_once() {
    let (world, mut file) = (World::new(), anvil::sample());
    file[40..44].copy_from_slice(&[9, 9, 9, 1]);
    world.write("region/r.0.0.mca", file);
    let source = Arc::new(open_with(&world, None));
    let mut driver = open::Driver::new(Streamer::new(source, Settings::new().view_distance(192).horizon(1024)));
    let (mut grid, mut palette, mut warnings) = (Grid::new(), Palette::new(), Vec::new());
    while !driver.update(&mut grid, DVec3::ZERO).is_settled {
        driver.follow_palette(&mut palette);
        std::thread::yield_now();
    }
    warnings.extend([driver.take_warnings(), driver.take_warnings()].concat());
    let whole = load(world.root());
    assert!(!grid.is_empty() && ids_of(&grid, &palette) == ids(&whole.scene));
    assert!(warnings.len() == 1 && warnings == whole.warnings, "{warnings:?}");
}

#[test]
fn edits_are_saved_beside_the_world_and_no_byte_or_time_of_it_changes() {
    let world = World::of_stone("DIM-1/region", &[[0, 0], [1, 0]]);
    world.write("region/r.0.0.mca", mesa([0, 0], SAND));
    world.write("session.lock", "☃");
    let (before, save, red) = (files_under(&world.root()), world.0.path().join("edits.vxc"), Voxel::color([255, 0, 0]));
    let stream = |path: &Path, options: LoadOptions| {
        let mut opened = open::file(path, &options, Settings::new().view_distance(64)).unwrap();
        let mut endless = opened.endless.unwrap();
        endless.load(&mut opened.scene, DVec3::ZERO);
        (opened.scene, endless)
    };
    let (mut scene, endless) = stream(&world.root(), LoadOptions::new().dimension("nether"));
    scene[endless.grid].set([3, 0, 3], Voxel::EMPTY);
    scene[endless.grid].set([3, 40, 3], red);
    endless.driver.snapshot(&scene, endless.grid).save(&save).unwrap();

    let is_edited =
        |grid: &Grid| grid.solid_count() == 512 && grid.get([3, 40, 3]) == red && grid.get([3, 0, 3]).is_empty();
    assert!(is_edited(only_grid(&stream(&save, LoadOptions::new()).0)) && is_edited(only_grid(&load(&save).scene)));
    let source = open_with(&world, Some(&world.0.path().join("cache")));
    level(&source, 2, &mut Palette::new());
    source.visit_regions(|_| {}).and(source.overview(100)).unwrap();
    assert!(files_under(&world.root()) == before);

    fs::rename(world.root(), world.0.path().join("moved")).unwrap();
    let error = open::file(&save, &LoadOptions::new(), Settings::new()).unwrap_err().to_string();
    assert!(error.contains("edits.vxc: it holds edits to a Minecraft world") && error.contains("My wörld"), "{error}");
}

#[test]
fn a_large_world_s_map_is_coarse_and_lies_where_the_world_does() {
    let world = two_mesas();
    // These list a thousand columns each, none of which can be read.
    (1..9).for_each(|z| _ = world.write(&format!("region/r.0.{z}.mca"), [0, 0, 9, 1].repeat(2048)));
    let map = |options: LoadOptions| {
        MinecraftWorld::open(world.root(), &options).unwrap().with_cache(None).overview(1000).unwrap()
    };
    let whole = map(LoadOptions::new());
    assert_eq!(whole.scene.bounds(), Some(([-512.0, 0.0, 0.0].into(), [64.0, 96.0, 64.0].into())));
    crate::assert_warned(&whole.warnings, "each voxel of its map is 4 blocks wide");
    let cut = map(LoadOptions::new().clip(CellBox::new([-508, 0, -9999], [9999, 39, 9999])));
    assert_eq!(cut.scene.bounds(), Some(([-508.0, 0.0, 0.0].into(), [64.0, 40.0, 64.0].into())));
    let slice = map(LoadOptions::new().clip(CellBox::new([-508, 36, -9999], [9999, 36, 9999])));
    assert_eq!(slice.scene.bounds(), Some(([-508.0, 36.0, 0.0].into(), [64.0, 40.0, 64.0].into())));
}
