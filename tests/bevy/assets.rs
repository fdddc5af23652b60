//! Loading, reloading, and files that are missing or damaged.

use std::fs;
use std::io::Write;
use std::path::Path;

use bevy::asset::LoadState;
use bevy::prelude::*;
use voxcast::bevy::{VoxelObject, VoxelPalette};
use voxcast::blocks::{BakedAtlas, BlockCatalog, BlockPack};
use voxcast::{Material, Palette, Scene, Voxel, formats};

use crate::picture::is_mostly;
use crate::stage::{ASSETS, BLUE, GREEN, RED, Stage, block, has_errors, play, take_errors};

/// Writes the files that never change. They are there before the app, so that no watcher loads them twice.
pub fn write_lasting_files(folder: &Path) {
    let write = |name: &str, bytes: &[u8]| fs::write(folder.join(name), bytes).unwrap();
    let lighthouse = include_bytes!("../../assets/lighthouse.vox");
    write("LIGHTHOUSE.VOX", lighthouse);
    write("cut.vox", &lighthouse[..1000]);
    write("baked.ron", include_bytes!("../../assets/blocks.ron"));
    write("baked.ktx2", include_bytes!("../../assets/blocks.ktx2"));
    write("broken.blocks.ron", b"(blocks: [\n(id: \"test:a\", colour: 3)])");
    write("bare.blocks.ron", br#"(blocks: [(id: "test:a", faces: (all: "absent.png"))])"#);
    write("prying.blocks.ron", br#"(blocks: [(id: "test:a", faces: (all: "../a.png"))])"#);

    // Its palette numbers the two blocks as no other does.
    let mut scene = Scene::with_palette(Palette::new());
    let [red, green] = [RED, GREEN].map(|color| {
        let voxel = Voxel::with_material(scene.palette_mut(), Material::emissive(color, 0.2));
        scene.add_grid(block(IVec3::ONE, voxel))
    });
    for (grid, x) in [(red, 0.0), (green, -3.0), (green, 3.0)] {
        scene.place(grid, voxcast::Transform::from_translation([x, 0.0, 0.0]));
    }
    formats::save(folder.join("three.vxc"), &scene).unwrap();
}

/// Starts a load, and waits until it has ended either way.
fn load<A: Asset>(stage: &mut Stage, name: &'static str) -> Handle<A> {
    let server = stage.world().resource::<AssetServer>().clone();
    let handle = server.load(name);
    stage.run_until(|_| matches!(server.load_state(&handle), LoadState::Loaded | LoadState::Failed(_)));
    handle
}

/// Waits for a changed file to turn the middle of the picture to a colour.
fn await_reload(stage: &mut Stage, name: &'static str, channel: usize) {
    // The other feature brings Bevy's file watcher.
    if !cfg!(feature = "bevy-examples") {
        stage.world().resource::<AssetServer>().reload(name);
    }
    stage.run_until(|stage| is_mostly(channel)(stage.picture().center()));
}

#[test]
fn a_voxel_file_shows_and_reloads() {
    play(|stage| {
        let path = ASSETS.join("cube.vox");
        let save = |color| formats::save(&path, &block(IVec3::splat(2), Voxel::color(color)).into()).unwrap();
        save(RED);
        let model = load(stage, "cube.vox");
        stage.spawn(VoxelObject(model));
        assert!(is_mostly(0)(stage.picture().center()));
        save(GREEN);
        await_reload(stage, "cube.vox", 1);
    });
}

#[test]
fn files_with_different_palettes_and_several_objects_keep_their_looks() {
    play(|stage| {
        let lighthouse = load(stage, "LIGHTHOUSE.VOX");
        let lighthouse = stage.spawn((VoxelObject(lighthouse), Transform::from_scale(Vec3::splat(0.1))));
        assert!(stage.picture().count(is_mostly(0)) > 50);
        stage.set(lighthouse, Visibility::Hidden);

        let three = load(stage, "three.vxc");
        stage.spawn((VoxelObject(three), Transform::from_xyz(0.0, 1.0, 0.0)));
        let picture = stage.picture();
        for (x, channel) in [(-3.0, 1), (0.0, 0), (3.0, 1)] {
            assert!(is_mostly(channel)(picture.at(stage.pixel_of(vec3(x, 1.5, 1.0)))), "at {x}");
        }
    });
}

#[test]
fn a_catalog_and_its_textures_reload() {
    play(|stage| {
        let (catalog, texture) = (ASSETS.join("paint.blocks.ron"), ASSETS.join("paint.png"));
        let define = |look| {
            let text = format!(r#"(blocks: [(id: "test:paint", {look})])"#);
            voxcast::write_atomically(&catalog, |file| file.write_all(text.as_bytes())).unwrap();
        };
        let draw = |color: [u8; 3]| {
            let mut bytes = Vec::new();
            let mut png = png::Encoder::new(&mut bytes, 32, 32);
            png.set_color(png::ColorType::Rgb);
            png.write_header().unwrap().write_image_data(&color.repeat(32 * 32)).unwrap();
            voxcast::write_atomically(&texture, |file| file.write_all(&bytes)).unwrap();
        };
        define(r##"color: "#c83c32""##);
        draw(GREEN);
        let pack = stage.world().load_asset("paint.blocks.ron");
        let mut palette = stage.world_mut().resource_mut::<VoxelPalette>();
        palette.add_catalog(pack);
        let paint = Voxel::block(palette.reserve(&"test:paint".parse().unwrap()));
        stage.spawn_grid(block(IVec3::splat(2), paint), default());
        stage.run_until(|stage| is_mostly(0)(stage.picture().center()));

        define(r#"faces: (all: "paint.png")"#);
        await_reload(stage, "paint.blocks.ron", 1);
        draw(BLUE);
        await_reload(stage, "paint.blocks.ron", 2);
    });
}

#[test]
fn a_baked_atlas_stands_in_for_pngs_and_other_ron_files_are_left_alone() {
    play(|stage| {
        let pack = load::<BlockPack>(stage, "baked.ron");
        let catalog = load::<BlockCatalog>(stage, "baked.ron");
        let atlas = load::<BakedAtlas>(stage, "baked.ktx2");
        let world = stage.world();
        let tile = world.resource::<Assets<BakedAtlas>>().get(&atlas).unwrap().tile_of("textures/stone.png").unwrap();
        let pack = world.resource::<Assets<BlockPack>>().get(&pack).unwrap();
        assert_eq!(pack.textures().unwrap().tile_of("textures/stone.png"), Some(tile));
        assert!(
            world.resource::<Assets<BlockCatalog>>().get(&catalog).unwrap().ids().any(|id| id.as_str() == "core:stone")
        );

        let is_claimed = |name| pollster::block_on(world.resource::<AssetServer>().get_path_asset_loader(name)).is_ok();
        assert_eq!(["level.ron", "sky.ron", "mod.blocks.ron"].map(is_claimed), [false, false, true]);
    });
}

#[test]
fn a_bad_file_logs_one_error_and_the_app_goes_on() {
    play(|stage| {
        stage.spawn_grid(block(IVec3::ONE, Voxel::color(GREEN)), default());
        let faults = [
            ("absent.vox", "not found"),
            ("cut.vox", "damaged"),
            ("broken.blocks.ron", "broken.blocks.ron:2"),
            ("bare.blocks.ron", "absent.png"),
            ("prying.blocks.ron", "outside the folder"),
        ];
        for (name, cause) in faults {
            if name.ends_with(".vox") {
                let model = load(stage, name);
                stage.spawn(VoxelObject(model));
            } else {
                let pack = load(stage, name);
                stage.world_mut().resource_mut::<VoxelPalette>().add_catalog(pack);
            }
            // Bevy logs a failure on another thread after it has set the state, and first resolves a backtrace.
            stage.run_until(|_| has_errors());
            assert!(is_mostly(1)(stage.picture().center()));
            let errors = take_errors();
            assert!(matches!(&errors[..], [error] if error.contains(name) && error.contains(cause)), "{errors:?}");
        }
    });
}
