//! Layering, reloading and renaming.

use voxcast::blocks::{Block, BlockPack, StableBlockId, Visibility};
use voxcast::{Face, Grid, Material, Palette, Scene, Transform};

use crate::support::*;

fn id(text: &str) -> StableBlockId {
    text.parse().unwrap()
}

#[test]
fn the_embedded_atlas_is_what_the_pngs_make() {
    let from_pngs = BlockPack::load_from_pngs(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/blocks.ron")).unwrap();
    let embedded = BlockPack::builtin();
    assert!(from_pngs.textures() == embedded.textures(), "run the command at the top of assets/blocks.ron");
    assert_eq!(include_str!("../../assets/blocks.json").replace('\r', ""), embedded.textures().unwrap().index_json());
    assert_eq!(from_pngs.warnings(), [""; 0]);
}

#[test]
fn the_builtin_ids_stay() {
    let palette = Palette::builtin();
    let opaque = "stone cobblestone dirt grass sand sandstone gravel snow clay log birch_log planks bricks lamp gold \
                  cactus moss coal_ore";
    let groups = [
        (Visibility::Opaque, opaque),
        (Visibility::Empty, "air"),
        (Visibility::Cutout, "leaves pine_leaves"),
        (Visibility::Translucent, "ice water glass"),
    ];
    for (visibility, names) in groups {
        for name in names.split(' ') {
            assert_eq!(block(&palette, &format!("core:{name}")).material.visibility, visibility, "{name}");
        }
    }
}

#[test]
fn a_later_pack_overrides_and_tiles_of_different_sizes_keep_their_look() {
    let small = png(2, 2, |x, y| [[RED, GREEN], [BLUE, RED]][y as usize][x as usize]);
    let first = pack(r#"(id: "a:kept", faces: (all: "t")), (id: "a:covered", faces: (all: "t"))"#, &[("t", small)]);
    let second = pack(r#"(id: "a:covered", faces: (all: "t"))"#, &[("t", plain_png(BLUE))]);
    let (alone, both) = (palette_of(std::slice::from_ref(&first)), palette_of(&[first, second]));
    assert_eq!(face_texels(&both, "a:covered", Face::PosY, 0), [BLUE; 64]);
    let doubled = [[RED, RED, GREEN, GREEN], [RED, RED, GREEN, GREEN], [BLUE, BLUE, RED, RED], [BLUE, BLUE, RED, RED]];
    assert_eq!(face_texels(&both, "a:kept", Face::PosY, 1), doubled.concat());
    for mip in 0..2 {
        assert_eq!(face_texels(&both, "a:kept", Face::PosY, mip + 2), face_texels(&alone, "a:kept", Face::PosY, mip));
    }
}

#[test]
fn a_reload_moves_no_id_and_a_removed_block_shows_the_placeholder() {
    let files = [("r", plain_png(RED)), ("g", plain_png(GREEN))];
    let mut palette =
        palette_of(&[pack(r#"(id: "a:one", faces: (all: "r")), (id: "a:two", color: (1, 2, 3))"#, &files)]);
    let [one, two] = ["a:one", "a:two"].map(|id| palette.id_of(id).unwrap());
    let (glass, revision) = (palette.intern(Material::glass([9; 3])), palette.revision());

    let reloaded = pack(r#"(id: "a:new", faces: (all: "g")), (id: "a:one", faces: (all: "r"))"#, &files);
    palette.apply_packs(&[reloaded]).unwrap();
    assert_ne!(palette.revision(), revision);
    assert_eq!([palette.id_of("a:one"), palette.id_of("a:two")], [Some(one), Some(two)]);
    assert_eq!(face_texels(&palette, "a:one", Face::NegX, 0)[0], RED);
    assert_eq!((palette.block(two).unwrap().material, palette.is_defined(two)), (Palette::PLACEHOLDER, false));
    assert_eq!(palette.stable_id(two), Some(&id("a:two")));
    assert_eq!(palette.block(glass).unwrap().material, Material::glass([9; 3]));
}

#[test]
fn a_program_s_own_definition_returns_when_the_catalog_s_goes() {
    let mut palette = Palette::new();
    palette.define(&id("a:b"), Block::new("Own", Material::matte([1; 3])));
    palette.apply_packs(&[pack(r#"(id: "a:b", name: "Modded")"#, &[])]).unwrap();
    assert_eq!(block(&palette, "a:b").name, "Modded");
    palette.apply_packs(&[]).unwrap();
    assert_eq!(block(&palette, "a:b").name, "Own");
}

#[test]
fn a_former_id_resolves_whether_the_catalog_or_the_world_comes_first() {
    let renamed = [pack(r#"(id: "a:new", name: "New", former_ids: ["a:old"])"#, &[])];
    let mut early = palette_of(&renamed);
    assert_eq!(Some(early.reserve(&id("a:old"))), early.id_of("a:new"));

    let mut late = Palette::new();
    let old = late.reserve(&id("a:old"));
    late.apply_packs(&renamed).unwrap();
    assert_eq!((late.block(old).unwrap().name.as_str(), late.stable_id(old)), ("New", Some(&id("a:new"))));
    assert!(late.is_defined(old) && late.blocks().all(|(_, block)| block.name == "New"));
    assert_eq!(early.absorb(&late)[old.index()], early.id_of("a:new").unwrap());

    late.apply_packs(&[pack(r#"(id: "a:old", name: "Old")"#, &[])]).unwrap();
    assert_eq!((late.block(old).unwrap().name.as_str(), late.stable_id(old)), ("Old", Some(&id("a:old"))));
}

#[test]
fn renames_chain_through_layers_and_the_last_claim_wins() {
    let rename = |new: &str, old: &str| pack(&format!(r#"(id: "{new}", former_ids: ["{old}"])"#), &[]);
    let chained = palette_of(&[rename("a:2", "a:1"), rename("a:3", "a:2")]);
    assert_eq!(["a:1", "a:2", "a:3"].map(|id| block(&chained, id).name.as_str()), ["a:3"; 3]);
    let circular = palette_of(&[rename("a:2", "a:1"), rename("a:1", "a:2")]);
    assert_eq!(["a:1", "a:2"].map(|id| block(&circular, id).name.as_str()), ["a:1"; 2]);
}

#[test]
fn a_failed_reload_changes_nothing_and_the_missing_file_is_watched() {
    let folder = Folder::new();
    let paths = [folder.write("mod.ron", r#"(blocks: [(id: "a:b", faces: (all: "t/late.png"))])"#)];
    let mut palette = Palette::builtin();
    assert!(palette.reload_catalogs(&paths).is_err());
    assert_eq!(palette.revision(), Palette::builtin().revision());
    assert_eq!(BlockPack::files_to_watch(&paths[0]), [paths[0].clone(), folder.path("t/late.png")]);

    folder.write("t/late.png", plain_png(GREEN));
    palette.reload_catalogs(&paths).unwrap();
    assert_eq!(face_texels(&palette, "a:b", Face::PosZ, 0)[0], GREEN);
}

#[test]
fn merged_scenes_keep_the_textures_of_both_atlases() {
    let scene = |blocks, files| Scene::from_grid(Grid::new(), palette_of(&[pack(blocks, files)]));
    let (here, there) = ([("r", plain_png(RED))], [("b", plain_png(BLUE)), ("g", png(16, 16, |_, _| GREEN))]);
    let mut merged = scene(r#"(id: "a:both", faces: (all: "r"))"#, &here);
    let other = scene(r#"(id: "a:both", faces: (all: "b")), (id: "a:new", faces: (all: "b", top: "g"))"#, &there);
    merged.merge(&other, Transform::IDENTITY);
    let faces = [("a:both", Face::PosY), ("a:new", Face::PosY), ("a:new", Face::NegX)];
    assert_eq!(faces.map(|(id, face)| face_texels(merged.palette(), id, face, 0)[0]), [RED, GREEN, BLUE]);

    let revision = merged.palette().revision();
    merged.merge(&other, Transform::IDENTITY);
    assert_eq!(merged.palette().revision(), revision, "a second merge has nothing to add");
}
