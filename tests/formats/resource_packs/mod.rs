//! Resource packs.

mod files;
mod pixels;

use std::path::Path;

use serde_json::json;
use voxcast::blocks::Visibility;
use voxcast::formats::{self, ErrorKind, LoadOptions, Loaded, ResourcePacks};
use voxcast::{Face, Scene};

use crate::minecraft::row;
use crate::states::{block_at, through_vxc, with_states};
use crate::{Dice, assert_warned};
pub use files::{Files, cube};
use files::{element, one_box};

fn read_with(pack: &Path, states: &[&str]) -> Loaded {
    let packs = ResourcePacks::open(&[pack]).unwrap();
    let mut loaded = formats::read(&row(states), &LoadOptions::new().resource_packs(packs.clone())).unwrap();
    loaded.warnings.extend_from_slice(packs.warnings());
    loaded
}

/// The first texel of a cube's top.
fn top_texel(scene: &Scene, x: i32) -> &[u8] {
    let tile = block_at(scene, x).texture.unwrap().tiles[Face::PosY as usize];
    &scene.palette().atlas().unwrap().tile_bytes(tile, 0).unwrap()[..4]
}

fn red_stone() -> Files {
    let mut files = Files::default();
    files.texture("red", "R", 16);
    files.block("stone", cube("red"));
    files
}

#[test]
fn a_bad_file_is_named_with_its_fault_and_costs_only_its_own_blocks() {
    let mut files = red_stone();
    files.block("dirt", json!({"parent": "block/dirt"}));
    files.block("sand", json!({"parent": "block/other"}));
    files.model("other", json!({"parent": "block/sand"}));
    files.block("clay", cube("../../../../secret"));
    files.block("ice", json!({"parent": "/etc/passwd"}));
    files.add("assets/minecraft/blockstates/mud.json", "{\n\"variants\": {,}");
    files.block("tuff", one_box([0; 3], [16, 16, 9999], "red"));
    files.block("calcite", json!({"elements": vec![element([0; 3], [1; 3], json!({})); 513]}));
    files.block("gravel", cube("cut"));
    files.add("assets/minecraft/textures/block/cut.png", b"\x89PNG\r\n\x1a\n");
    files.blockstate("basalt", json!({"variants": {"": {"model": "block/stone", "y": 45}}}));
    files.add("assets/minecraft/blockstates/sponge.json", "[".repeat(100_000));

    let folder = tempfile::tempdir().unwrap();
    let pack = files.to_zip(&folder.path().join("pack.zip"));
    let blocks = ["stone", "dirt", "sand", "clay", "ice", "mud", "tuff", "calcite", "gravel", "basalt", "sponge"];
    let loaded = read_with(&pack, &blocks);
    assert_eq!(loaded.warnings.len(), 2, "{:?}", loaded.warnings);
    for (file, cause) in [
        ("models/block/dirt.json", "the model is its own parent)"),
        ("models/block/sand.json", "the model is its own parent, through minecraft/models/block/other.json"),
        ("models/block/clay.json", "the path \"block/../../../../secret\" leaves the pack"),
        ("models/block/ice.json", "the path \"/etc/passwd\" leaves the pack"),
        ("blockstates/mud.json", "broken JSON: key must be a string at line 2 column 14"),
        ("models/block/tuff.json", "element 1 reaches 624.9375 cells"),
        ("models/block/calcite.json", "with element 513 the shape passes its limit of 512"),
        ("textures/block/cut.png", "the PNG is cut short"),
        ("blockstates/basalt.json", "a model is turned by 45 degrees"),
        ("blockstates/sponge.json", "broken JSON: recursion limit"),
    ] {
        assert_warned(&loaded.warnings, &format!("minecraft/{file} in {} ({cause}", pack.display()));
    }
    let own = with_states(&row(&blocks)).scene;
    assert_eq!(top_texel(&loaded.scene, 0), [200, 0, 0, 255]);
    assert!((1..11).all(|x| top_texel(&loaded.scene, x) == top_texel(&own, x)));
}

#[cfg(feature = "archives")]
#[test]
fn an_archive_cannot_unpack_to_more_than_the_limit_or_than_it_states() {
    use crate::build::zip::archive;

    let folder = tempfile::tempdir().unwrap();
    let (path, mut files) = (folder.path().join("bomb.zip"), red_stone());
    files.add("../outside.png", "");
    files.add("assets/minecraft/blockstates/dirt.json", " ".repeat(1 << 20));
    let write = |size| std::fs::write(&path, archive(&files.0, |name| name.ends_with("dirt.json").then_some(size)));

    write(4_000_000_000).unwrap();
    let error = ResourcePacks::open(&[&path]).unwrap_err();
    let words = "dirt.json\": too large: at least 4000000000 bytes in one JSON file once unpacked";
    assert!(error.kind() == ErrorKind::TooLarge && error.to_string().contains(words), "{error}");

    write(100).unwrap();
    let warnings = read_with(&path, &["dirt"]).warnings;
    assert_warned(&warnings, "it unpacks to more than the 100 bytes that it states");
    assert_warned(&warnings, "bomb.zip: files whose paths leave the pack were left out: \"../outside.png\"");
}

#[cfg(unix)]
#[test]
fn a_link_may_not_leave_the_pack_and_a_loop_of_links_ends() {
    let folder = tempfile::tempdir().unwrap();
    let pack = red_stone().to_folder(&folder.path().join("pack"));
    let textures = pack.join("assets/minecraft/textures/block");
    std::fs::copy(textures.join("red.png"), folder.path().join("private.png")).unwrap();
    for (target, link) in [("../../../../../private.png", "dirt.png"), ("red.png", "sand.png"), ("..", "loop")] {
        std::os::unix::fs::symlink(target, textures.join(link)).unwrap();
    }
    let loaded = read_with(&pack, &["dirt", "sand"]);
    assert_warned(&loaded.warnings, "were not followed: \"assets/minecraft/textures/block/dirt.png\"");
    assert_eq!([0, 1].map(|x| top_texel(&loaded.scene, x) == [200, 0, 0, 255]), [false, true]);
}

#[test]
fn a_pack_may_be_wrapped_in_a_folder_or_be_only_its_textures_and_anything_else_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let wrapped = Files(red_stone().0.into_iter().map(|(path, bytes)| (format!("My Pack/{path}"), bytes)).collect());
    let loose = Files(vec![("stone.png".into(), red_stone().0.remove(0).1)]);
    for pack in [wrapped.to_zip(&folder.path().join("a.zip")), loose.to_folder(&folder.path().join("loose"))] {
        assert_eq!(top_texel(&read_with(&pack, &["stone"]).scene, 0), [200, 0, 0, 255]);
    }
    let other = Files(vec![("notes.json".into(), "{}".into())]).to_folder(&folder.path().join("other"));
    for (path, kind) in [
        (other.clone(), ErrorKind::Unsupported),
        (other.join("notes.json"), ErrorKind::Unsupported),
        (other.join("absent"), ErrorKind::Io(std::io::ErrorKind::NotFound)),
    ] {
        let error = ResourcePacks::open(&[&path]).unwrap_err();
        assert!(error.kind() == kind && error.to_string().starts_with(path.to_str().unwrap()), "{error}");
    }
}

#[test]
fn a_save_takes_a_pack_s_looks_and_holds_none_of_them() {
    let folder = tempfile::tempdir().unwrap();
    let pack = red_stone().to_folder(folder.path());
    let (mut with, mut without) = (Vec::new(), Vec::new());
    formats::vxc::write(&read_with(&pack, &["stone"]).scene, &mut with).unwrap();
    formats::vxc::write(&with_states(&row(&["stone"])).scene, &mut without).unwrap();
    assert_eq!(with, without);

    let options = LoadOptions::new().resource_packs(ResourcePacks::open(&[&pack]).unwrap());
    assert_eq!(top_texel(&formats::read(&with, &options).unwrap().scene, 0), [200, 0, 0, 255]);
    let mut scene = through_vxc(&crate::read(&row(&["stone"])).scene).scene;
    assert_eq!(ResourcePacks::open(&[&pack]).unwrap().apply(&mut scene), [""; 0]);
    assert_eq!(top_texel(&scene, 0), [200, 0, 0, 255]);
}

#[test]
fn a_pack_s_blocks_have_the_materials_and_the_light_of_the_game_s() {
    let mut files = red_stone();
    files.texture("frame", "WW W.", 8);
    files.block("glass", cube("frame"));
    files.block("oak_leaves", cube("frame"));
    files.block("glowstone", cube("red"));
    let mut glowing = one_box([0; 3], [8; 3], "red");
    glowing["elements"][0]["light_emission"] = 15.into();
    files.block("dirt", glowing);
    files.block("chest", json!({"textures": {"particle": "block/red"}}));

    let folder = tempfile::tempdir().unwrap();
    let loaded = read_with(&files.to_folder(folder.path()), &["glass", "oak_leaves", "glowstone", "dirt", "chest"]);
    let block = |x| block_at(&loaded.scene, x);
    // Translucent neighbours merge, which culls the faces between them.
    assert_eq!([0, 1].map(|x| block(x).material.visibility), [Visibility::Translucent, Visibility::Cutout]);
    let element = block(3).shape.as_ref().unwrap().elements()[0];
    assert!(block(2).material.emission > 0.0 && element.material.unwrap().emission > 0.0);
    // The game draws chests with its code, so no pack lacks them.
    assert!(!block(4).shape.as_ref().unwrap().elements().is_empty() && loaded.warnings.is_empty());
}

#[test]
fn what_glows_in_a_torch_is_no_larger_than_its_flame() {
    let mut files = Files::default();
    let plane = json!({"from": [0, 0, 8], "to": [16, 16, 8], "faces": {"south": {"texture": "#t", "rotation": 180}}});
    files.block("torch", json!({"textures": {"t": "block/torch"}, "elements": [plane]}));
    files.texture("torch", ".... ..W. ..m. ..m.", 4);
    let folder = tempfile::tempdir().unwrap();
    let loaded = read_with(&files.to_folder(folder.path()), &["torch"]);
    let &[_, flame] = block_at(&loaded.scene, 0).shape.as_ref().unwrap().elements() else { panic!("it has no flame") };
    assert_eq!([flame.from, flame.to].map(<[f32; 3]>::from), [[0.25, 0.25, 0.5], [0.5, 0.5, 0.5]]);
    assert_eq!(flame.uv_at(voxcast::Face::PosZ, flame.from).map(<[f32; 2]>::from), Some([0.75, 0.25]));
}

#[test]
fn damaged_packs_never_panic() {
    let folder = tempfile::tempdir().unwrap();
    let mut files = red_stone();
    let mut tilted = one_box([1, 2, 3], [14, 15, 16], "red");
    tilted["elements"][0]["rotation"] = json!({"origin": [8, 8, 8], "axis": "y", "angle": 22.5, "rescale": true});
    files.model("tilted", tilted);
    let case = json!({"when": {"lit": "true"}, "apply": {"model": "block/tilted", "x": 90, "uvlock": true}});
    files.blockstate("furnace", json!({"multipart": [case]}));
    let (mut dice, mut warned) = (Dice(3), 0);
    for round in 0..150 {
        let mut damaged = Files(files.0.clone());
        let content = &mut damaged.0[dice.below(files.0.len())].1;
        let at = dice.below(content.len());
        content[at] = b"-90e.\"#[0"[dice.below(9)];
        let pack = damaged.to_zip(&folder.path().join(format!("{round}.zip")));
        warned += usize::from(!read_with(&pack, &["stone", "furnace[lit=true]"]).warnings.is_empty());
    }
    assert!((50..150).contains(&warned), "{warned}");
}
