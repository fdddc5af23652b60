//! Finding a world, its dimensions and its start.

use voxcast::CellBox;
use voxcast::formats::{self, LoadOptions};
use voxcast::glam::{DVec3, IVec3};
use voxcast::minecraft::MinecraftWorld;

use super::{World, floor, load};
use crate::build::anvil::{STONE, region};
use crate::build::gzip;
use crate::build::nbt::{Tag, compound, document, double, int, ints, list, string};
use crate::{assert_warned, only_grid};

fn level_dat(data: &[(&str, Tag)]) -> Vec<u8> {
    gzip(&document("", &[("Data", compound(data))]))
}

#[test]
fn a_world_opens_by_any_of_its_paths_and_a_renamed_region_keeps_its_place() {
    let (world, file) = (World::new(), region([floor([-30, 33], STONE, 1)]));
    let region = world.write("region/R.-1.1.MCA", &file);
    let paths = [world.write("level.dat", level_dat(&[])), world.root(), world.root().join("region"), region];
    for path in paths.into_iter().chain([world.write("copy.mca", &file), world.write("no extension", &file)]) {
        let cells = only_grid(&load(&path).scene).bounds();
        assert_eq!(cells, Some(CellBox::new([-480, 0, 528], [-465, 0, 543])), "{path:?}");
    }
}

#[test]
fn each_dimension_is_found_in_the_old_layout_and_the_new() {
    let old = ["region", "DIM-1/region", "DIM1/region", "dimensions/sky/isles/region"].map(String::from);
    let new = ["minecraft/overworld", "minecraft/the_nether", "minecraft/the_end", "sky/isles"];
    for folders in [old, new.map(|name| format!("dimensions/{name}/region"))] {
        let world = World::new();
        for (height, folder) in (1..).zip(&folders) {
            world.write(&format!("{folder}/r.0.0.mca"), region([floor([0, 0], STONE, height)]));
        }
        let height = |name| {
            formats::load(world.root(), &LoadOptions::new().dimension(name)).map(|it| it.scene.bounds().unwrap().1.y)
        };
        let names = ["overworld", "Nether", "minecraft:the_end", "sky:isles"];
        assert_eq!(names.map(|name| height(name).unwrap()), [1.0, 2.0, 3.0, 4.0]);
        assert_eq!(load(world.root()).scene.bounds().unwrap().1.y, 1.0);
        let error = height("moon").unwrap_err().to_string();
        assert!(
            error.contains(r#"no dimension "moon"; it has "overworld", "sky:isles", "the_end", "the_nether""#),
            "{error}"
        );
    }
}

#[test]
fn a_visit_starts_at_the_player_or_over_the_terrain_nearest_to_the_spawn() {
    let world = World::of_stone("region", &[[1, 1], [9, 9]]);
    let start = |data: &[(&str, Tag)]| {
        world.write("level.dat", level_dat(data));
        MinecraftWorld::open(world.root(), &LoadOptions::new()).unwrap().start()
    };
    let player = |dimension| {
        let facing_west = list(&[90_f32, 0.0].map(|angle| Tag(5, angle.to_be_bytes().into())));
        vec![("Pos", list(&[20.5, 1.0, 30.0].map(double))), ("Rotation", facing_west), ("Dimension", dimension)]
    };
    let is_the_player_s = |(eye, gaze): (DVec3, DVec3)| {
        eye.abs_diff_eq([20.5, 2.62, 30.0].into(), 1e-9) && gaze.abs_diff_eq(DVec3::NEG_X, 1e-9)
    };
    let cell = |(eye, _): (DVec3, DVec3)| eye.floor().as_ivec3();
    let spawn = [("SpawnX", int(150)), ("SpawnY", int(1)), ("SpawnZ", int(152))];
    let with_player = |dimension| [&spawn[..], &[("Player", compound(&player(dimension)))]].concat();
    assert!(
        is_the_player_s(start(&with_player(int(0))))
            && is_the_player_s(start(&with_player(string("minecraft:overworld"))))
    );
    assert_eq!(cell(start(&with_player(int(-1)))), IVec3::new(150, 12, 152));
    assert_eq!(cell(start(&[("spawn", compound(&[("pos", ints(&[900, 70, 150]))]))])), IVec3::new(159, 12, 150));

    world.write("players/data/00000001-0000-0002-ffff-ffff00000004.dat", gzip(&document("", &player(int(0)))));
    assert!(is_the_player_s(start(&[("singleplayer_uuid", ints(&[1, 2, -1, 4]))])));

    world.write("level.dat", b"half writ");
    assert_warned(&load(world.root()).warnings, "the spawn is not known: level.dat");
}

#[test]
fn other_editions_and_ages_are_refused_by_name() {
    let refusal = |files: &[(&str, &[u8])], path: &str| {
        let world = World::new();
        files.iter().for_each(|(name, bytes)| _ = world.write(name, bytes));
        formats::load(world.root().join(path), &LoadOptions::new()).unwrap_err().to_string()
    };
    assert!(refusal(&[("level.dat", b""), ("db/CURRENT", b"")], "").contains("Bedrock"));
    assert!(refusal(&[("level.dat", b"\x0a\0\0\0\x04\0\0\0\x0a\0\0\0")], "level.dat").contains("Bedrock"));
    assert!(refusal(&[("Home.MCWORLD", b"PK\x03\x04")], "Home.MCWORLD").contains("Bedrock"));
    assert!(refusal(&[("level.dat", b""), ("region/r.0.0.mcr", b"")], "").contains("McRegion"));
    assert!(refusal(&[("level.dat", &level_dat(&[]))], "level.dat").contains("no region files"));
}

#[test]
fn a_clip_reads_only_its_own_columns_and_a_world_too_large_to_hold_asks_for_one() {
    let (world, mut file) = (World::new(), region([floor([0, 0], STONE, 3)]));
    file[4..4096].copy_from_slice(&[0, 0, 9, 1].repeat(1023));
    (0..65).for_each(|x| _ = world.write(&format!("region/r.{x}.0.mca"), &file));
    let error = formats::load(world.root(), &LoadOptions::new()).unwrap_err().to_string();
    assert!(error.contains("the limit is 65536; --clip"), "{error}");
    let cells = CellBox::new([514, 1, 3], [520, 9, 4]);
    let loaded = formats::load(world.root(), &LoadOptions::new().clip(cells)).unwrap();
    assert_eq!((only_grid(&loaded.scene).solid_count(), loaded.warnings), (7 * 2 * 2, vec![]));
}
