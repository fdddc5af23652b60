//! What a catalog may say, and what is said about a faulty one.

use voxcast::blocks::{BlockCatalog, BlockPack, Visibility};
use voxcast::{Face, Palette};

use crate::support::*;

const CATALOG: &str = r#"(blocks: [
    (id: "core:air", name: "Air", visibility: Empty),
    (id: "core:log", name: "Log", visibility: Opaque,
     faces: (top: "textures/rings.png", bottom: "textures/rings.png", side: "textures/bark.png")),
    (id: "core:clay", name: "Clay é", visibility: Opaque, faces: (all: "textures/clay.png")),
])"#;

#[test]
fn a_catalog_works_straight_from_its_pngs() {
    let folder = Folder::new();
    for (name, texel) in [("rings", RED), ("bark", GREEN), ("clay", BLUE)] {
        folder.write(&format!("my mod/textures/{name}.png"), plain_png(texel));
    }
    let (palette, warnings) = Palette::from_catalogs(&[folder.write("my mod/blocks.ron", CATALOG)]).unwrap();
    assert_eq!(warnings, [""; 0]);
    let log = Face::ALL.map(|face| face_texels(&palette, "core:log", face, 0)[0]);
    assert_eq!(log, [GREEN, RED, GREEN, GREEN, RED, GREEN]);
    assert_eq!(block(&palette, "core:clay").material.color, [0, 0, 255]);
    assert_eq!(block(&palette, "core:air").material.visibility, Visibility::Empty);
    let stone = |palette| face_texels(palette, "core:stone", Face::PosY, 0);
    assert_eq!(stone(&palette), stone(&Palette::builtin()));
}

#[test]
fn the_most_specific_face_wins() {
    let files = [("r", plain_png(RED)), ("g", plain_png(GREEN)), ("b", plain_png(BLUE))];
    let faces = |written: &str| {
        let palette = palette_of(&[pack(&format!(r#"(id: "a:b", faces: ({written}))"#), &files)]);
        Face::ALL.map(|face| face_texels(&palette, "a:b", face, 0)[0])
    };
    assert_eq!(faces(r#"north: "b", side: "g", all: "r""#), [GREEN, RED, BLUE, GREEN, RED, GREEN]);
    let names =
        ["west", "bottom", "north", "east", "top", "south", "neg_x", "neg_y", "neg_z", "pos_x", "pos_y", "pos_z"];
    for (index, name) in names.into_iter().enumerate() {
        let expected = std::array::from_fn(|face| if face == index % 6 { BLUE } else { RED });
        assert_eq!(faces(&format!(r#"all: "r", {name}: "b""#)), expected, "{name}");
    }
}

#[test]
fn optional_fields_reach_the_material() {
    let blocks = r##"
        (id: "a:ore", color: (10, 20, 30), emission: 2, roughness: 0.25, metal: 1),
        (id: "a:sea", color: "#0080Ff", visibility: Translucent, opacity: 0.5, absorption: 3.0, ior: 1.25),
        (id: "a:dyed", faces: (all: "half"), tint: [255, 0, 255])"##;
    let half = png(2, 2, |x, _| if x == 0 { [255; 4] } else { [0, 0, 0, 255] });
    let palette = palette_of(&[pack(blocks, &[("half", half)])]);
    let (ore, sea) = (block(&palette, "a:ore").material, block(&palette, "a:sea").material);
    assert_eq!((ore.color, ore.emission, ore.roughness, ore.metal), ([10, 20, 30], 2.0, 0.25, 1.0));
    assert_eq!((sea.color, sea.opacity, sea.absorption, sea.ior), ([0, 128, 255], 0.5, 3.0, 1.25));
    // Half of white's light is 188 in sRGB.
    assert_eq!(block(&palette, "a:dyed").material.color, [188, 0, 188]);
    assert_eq!(block(&palette, "a:dyed").texture.unwrap().tint, [255, 0, 255]);
}

#[test]
fn a_catalog_reads_the_same_however_it_was_saved() {
    let marked = format!("\u{feff}{}", CATALOG.replace('\n', "\r\n"));
    let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<_>>();
    let variants = [
        marked.clone().into_bytes(),
        CATALOG.replace('\n', " // note\r").into_bytes(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        CATALOG.replace("textures/", r".\\textures\\").into_bytes(),
        // Pasted from Windows, where `\r`, `\b` and `\c` are no escapes.
        CATALOG.replace('/', r"\").into_bytes(),
        CATALOG.replace(r#""textures/"#, r#"r"textures\"#).into_bytes(),
    ];
    let clean = BlockCatalog::parse(CATALOG.as_bytes(), "mod.ron").unwrap();
    assert_eq!(clean.texture_paths(), ["textures/bark.png", "textures/clay.png", "textures/rings.png"]);
    for (index, bytes) in variants.iter().enumerate() {
        assert_eq!(BlockCatalog::parse(bytes, "mod.ron").unwrap(), clean, "variant {index}");
    }
}

#[test]
fn only_paths_keep_their_backslashes() {
    let blocks = r#"
        // An odd quote: "
        (id: "a:b", name: "\"Big\" \u{e9}", /* "top: */ faces: (all: "new\tiles\u1.png", top : "x\\y.png"))"#;
    let pack = pack(blocks, &[("new/tiles/u1.png", plain_png(RED)), ("x/y.png", plain_png(RED))]);
    assert_eq!(block(&palette_of(&[pack]), "a:b").name, "\"Big\" é");
}

#[test]
fn each_fault_names_the_file_the_line_and_the_cause() {
    let png = plain_png(RED);
    let files = [("cut.png", png[..png.len() / 2].to_vec()), ("text.png", b"hello".to_vec()), ("ok.png", png)];
    let cases: [(&str, &[&str]); 14] = [
        (r#"(id: "a:first")"#, &["duplicate id", "a:first", "line 2"]),
        (r#"(id: "a:b", former_ids: ["a:first"])"#, &["a:b", "duplicate id", "a:first"]),
        (r#"(id: "stone")"#, &["\"stone\"", "namespace:name"]),
        (r#"(id: "a:Stone")"#, &["a:Stone", "a-z"]),
        (r#"(id: "a:b", former_ids: ["x"])"#, &["a:b", "former id", "\"x\""]),
        (r#"(id: "a:b", visibilty: Opaque)"#, &["visibilty", "`visibility`"]),
        (r#"(id: "a:b", visibility: Clear)"#, &["Clear", "Translucent"]),
        (r#"(id: "a:b", faces: (tops: "ok.png"))"#, &["tops", "`top`"]),
        (r#"(id: "a:b", faces: (top: "ok.png", side: "ok.png"))"#, &["a:b", "bottom face"]),
        (r#"(id: "a:b", color: (0.5, 0.5, 0.5))"#, &["0.5", "0 to 255"]),
        (r#"(id: "a:b", roughness: NaN)"#, &["a:b", "roughness", "0 to 1"]),
        (r#"(id: "a:b", faces: (all: "gone.png"))"#, &["a:b", "gone.png", "not found"]),
        (r#"(id: "a:b", faces: (all: "cut.png"))"#, &["a:b", "cut.png", "cut short"]),
        (r#"(id: "a:b", faces: (all: "text.png"))"#, &["a:b", "text.png", "not a PNG"]),
    ];
    for (faulty, parts) in cases {
        let error = try_pack(&format!("\n(id: \"a:first\"),\n{faulty},\n"), &files).unwrap_err();
        assert_mentions(&error, &["mod.ron:3: "]);
        assert_mentions(&error, parts);
    }
    assert_mentions(BlockCatalog::parse(b"", "mod.ron").unwrap_err(), &["mod.ron:1", "(blocks: ["]);
    assert_mentions(BlockCatalog::parse(b"(\n\xe9", "mod.ron").unwrap_err(), &["mod.ron:2", "UTF-8"]);
    assert_mentions(BlockCatalog::parse(b"(\0b\0", "mod.ron").unwrap_err(), &["mod.ron:1", "byte order mark"]);
    assert_mentions(BlockCatalog::parse(b"(tile_size: 12, blocks: [])", "m").unwrap_err(), &["power of two", "12"]);
}

#[test]
fn a_texture_that_is_a_folder_is_refused() {
    let folder = Folder::new();
    folder.write("textures/inside", "");
    let catalog = folder.write("mod.ron", r#"(blocks: [(id: "a:b", faces: (all: "textures"))])"#);
    assert_mentions(BlockPack::load(catalog).unwrap_err(), &["mod.ron:1", "textures", "not a regular file"]);
}

#[test]
fn deep_nesting_is_refused() {
    for opener in ["(", "[", "Some(", "/*"] {
        let text = format!(r#"(blocks: [(id: "a:b", color: {}"#, opener.repeat(200_000));
        assert!(BlockCatalog::parse(text.as_bytes(), "mod.ron").is_err());
    }
}

#[test]
fn mutated_catalogs_never_panic() {
    let mut next = random(1);
    let mut refused = 0;
    for _ in 0..3000 {
        let mut bytes = CATALOG.as_bytes().to_vec();
        for _ in 0..=next() % 3 {
            let place = next() as usize % bytes.len();
            bytes[place] = *b"\"\\/*r#(),:\0\xc3'".get(next() as usize % 20).unwrap_or(&(next() as u8));
        }
        refused += usize::from(BlockCatalog::parse(&bytes, "mod.ron").is_err());
    }
    assert!((1500..3000).contains(&refused), "{refused}");
}

#[test]
fn the_manual_s_catalogs_parse() {
    let examples: Vec<_> = [include_str!("../../docs/blocks.md"), include_str!("../../docs/shapes.md")]
        .iter()
        .flat_map(|page| page.split("```ron").skip(1))
        .collect();
    assert!(!examples.is_empty());
    for example in examples {
        BlockCatalog::parse(example.split("```").next().unwrap().as_bytes(), "blocks.md").unwrap();
    }
}
