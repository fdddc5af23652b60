//! Catalogs made from resource packs.

use std::fs;
use std::path::Path;

use voxcast::blocks::Visibility;
use voxcast::formats::{self, LoadOptions};
use voxcast::{Face, Palette};

use crate::{assert_warned, materials, minecraft};

/// A tile of one colour. With `holes`, every other texel is clear.
fn write_png(path: &Path, [red, green, blue]: [u8; 3], holes: bool) {
    let mut encoder = png::Encoder::new(fs::File::create(path).unwrap(), 16, 16);
    encoder.set_color(png::ColorType::Rgba);
    let texels = [red, green, blue, 255, red, green, blue, if holes { 0 } else { 255 }].repeat(128);
    encoder.write_header().unwrap().write_image_data(&texels).unwrap();
}

#[test]
fn a_pack_textures_blocks_and_the_shapes_made_of_them() {
    let root = tempfile::tempdir().unwrap();
    // Windows allows no quote in a name.
    let name = if cfg!(windows) { "my pack é" } else { "my \"pack\" é" };
    let (pack, catalog) = (root.path().join(name), root.path().join("out/blocks.ron"));
    let folder = pack.join("assets/minecraft/textures/block");
    fs::create_dir_all(&folder).and(fs::create_dir(root.path().join("out"))).unwrap();
    write_png(&folder.join("oak_log.png"), [10, 0, 0], false);
    write_png(&folder.join("oak_log_top.png"), [20, 0, 0], false);
    write_png(&folder.join("Oak_Planks.PNG"), [30, 0, 0], false);
    write_png(&folder.join("oak_leaves.png"), [160; 3], true);
    write_png(&folder.join("stone_bricks.png"), [40, 0, 0], false);
    fs::write(folder.join("dirt.png"), "not a picture").unwrap();

    let made = formats::catalog_from_pack(&pack, &catalog).unwrap();
    assert_eq!((made.textures, made.warnings.len()), (5, 1));
    assert_warned(&made.warnings, "dirt.png");
    assert!(!fs::read_to_string(&catalog).unwrap().contains(root.path().to_str().unwrap()));

    let palette = Palette::from_catalogs(&[catalog]).unwrap().0;
    let red_of = |id: &str, face: Face| {
        let texture = palette.block(palette.id_of(id).expect(id)).unwrap().texture.unwrap();
        palette.atlas().unwrap().tile_bytes(texture.tiles[face as usize], 0).unwrap()[0]
    };
    assert_eq!([Face::NegX, Face::PosY, Face::NegY].map(|face| red_of("minecraft:oak_log", face)), [10, 20, 20]);
    let shapes = ["minecraft:oak_stairs", "minecraft:stone_brick_slab", "minecraft:oak_wood"];
    assert_eq!(shapes.map(|id| red_of(id, Face::PosX)), [30, 40, 10]);

    let loaded = formats::read(&minecraft::row(&["oak_leaves", "dirt"]), &LoadOptions::new().palette(palette)).unwrap();
    let [leaves, dirt] = [0, 1].map(|x| materials(&loaded.scene)[&[x, 0, 0]]);
    assert!(leaves.visibility == Visibility::Cutout && leaves.color[1] > leaves.color[0] + 30, "{leaves:?}");
    let without_pack = crate::writing::through("build.vxc", &loaded.scene).0;
    assert_eq!(materials(&without_pack), materials(&crate::read(&minecraft::row(&["oak_leaves", "dirt"])).scene));
    assert!(dirt.color[0] > dirt.color[2], "a block without a texture keeps its colour: {dirt:?}");
}

#[test]
fn a_folder_without_textures_is_refused_and_nothing_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let error = formats::catalog_from_pack(folder.path(), folder.path().join("blocks.ron")).unwrap_err();
    assert!(error.to_string().starts_with(&format!("{}: there are no PNG", folder.path().display())), "{error}");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn a_pane_shows_its_glass_and_a_furnace_its_front_wherever_it_faces() {
    let folder = tempfile::tempdir().unwrap();
    for (name, red) in [("glass", 1), ("glass_pane_top", 2), ("furnace_side", 3), ("furnace_front", 4)] {
        write_png(&folder.path().join(format!("{name}.png")), [red, 0, 0], false);
    }
    let catalog = folder.path().join("blocks.ron");
    formats::catalog_from_pack(folder.path(), &catalog).unwrap();
    let options = LoadOptions::new().palette(Palette::from_catalogs(&[catalog]).unwrap().0).block_states(true);
    let file = minecraft::row(&["glass_pane[east=true]", "furnace", "furnace[facing=east,lit=false]"]);
    let scene = formats::read(&file, &options).unwrap().scene;
    let reds = |x: i32| {
        let block = crate::states::block_at(&scene, x);
        let on_shape = |side: Face| block.shape.as_ref()?.elements()[0].faces[side as usize]?.tile;
        let tiles =
            [Face::NegZ, Face::PosX].map(|side| on_shape(side).unwrap_or(block.texture.unwrap().tiles[side as usize]));
        tiles.map(|tile| scene.palette().atlas().unwrap().tile_bytes(tile, 0).unwrap()[0])
    };
    assert_eq!([0, 1, 2].map(reds), [[1, 1], [4, 3], [3, 4]]);
}
