//! Shapes and states in catalogs.

use voxcast::blocks::{Block, BlockPack, BlockShape, Element, Turn, Visibility};
use voxcast::glam::Vec3;
use voxcast::{Face, Material, Palette};

use crate::support::*;

fn elements<'a>(palette: &'a Palette, id: &str) -> &'a [Element] {
    block(palette, id).shape.as_ref().unwrap_or_else(|| panic!("{id} is a cube")).elements()
}

/// Which eighths of the cell a block fills: the lower layer and then the upper, each as NW NE SW SE.
fn octants(palette: &Palette, id: &str) -> String {
    let is_filled = |index: u8| {
        let point = Vec3::new((index & 1).into(), (index >> 2).into(), (index >> 1 & 1).into()) / 2.0 + 0.25;
        elements(palette, id).iter().any(|it| point.cmpgt(it.from).all() && point.cmplt(it.to).all())
    };
    (0..8).map(|index| if is_filled(index) { '#' } else { '.' }).collect()
}

fn first_texel(palette: &Palette, element: &Element, side: Face) -> Texel {
    let tile = element.faces[side as usize].unwrap().tile.unwrap();
    *palette.atlas().unwrap().tile_bytes(tile, 0).unwrap().first_chunk().unwrap()
}

#[test]
fn short_names_bring_their_states() {
    let palette = Palette::builtin();
    for (state, filled) in [
        ("core:plank_slab", "####...."),
        ("core:plank_slab[type=top]", "....####"),
        ("core:plank_stairs", "######.."),
        ("core:plank_stairs[half=top,facing=east]", ".#.#####"),
        ("core:plank_stairs[facing=east,shape=outer_left]", "####.#.."),
        ("core:plank_stairs[facing=south,shape=inner_right]", "#####.##"),
        ("core:plank_stairs[facing=west,half=top,shape=outer_right]", "#...####"),
    ] {
        assert_eq!(octants(&palette, state), filled, "{state}");
    }
    assert_eq!(block(&palette, "core:plank_slab[type=double]").shape, None);
    let default = palette.stable_id(palette.id_of("core:plank_stairs").unwrap()).unwrap();
    assert_eq!(default.as_str(), "core:plank_stairs[facing=north,half=bottom,shape=straight]");
    assert_eq!(palette.id_of("core:plank_stairs[facing=up]"), None);
    assert_eq!(elements(&palette, "core:fence[east=true]").len(), 7);
    let beam = elements(&palette, "core:beam[axis=x]")[0];
    assert_eq!(first_texel(&palette, &beam, Face::PosX), face_texels(&palette, "core:log", Face::PosY, 0)[0]);
}

const OVEN: &str = r##"(
    id: "a:oven", former_ids: ["a:stove"], faces: (all: "r"), solid: false,
    states: {"facing": ["north", "east"], "lit": ["false", "true"], "waterlogged": ["false", "true"]},
    fields: {"hardness": 2.5, "drops": ["a:brick"], "tool": (kind: "pick", tier: 1)},
    shape: Elements([
        (from: (0, 0, 4), to: (16, 12, 16), without: [bottom], faces: (north: (texture: "t\g", uv: (0, 0, 8, 4), rotation: 270))),
        (from: (4, 2, 2), to: (12, 6, 2), faces: (all: "b"), material: (emission: 7), when: {"lit": "true"}),
    ]),
)"##;

fn oven() -> BlockPack {
    pack(OVEN, &[("r", plain_png(RED)), ("t/g", plain_png(GREEN)), ("b", plain_png(BLUE))])
}

#[test]
fn elements_follow_their_state_and_keep_their_textures_under_other_packs() {
    let palette = palette_of(&[BlockPack::builtin(), oven()]);
    let [body] = elements(&palette, "a:oven") else { panic!("one element") };
    // Turned by three quarters, the picture's top right corner is the face's top left.
    assert_eq!(body.uv_at(Face::NegZ, body.to).map(Into::into), Some([0.5, 0.0]));
    assert_eq!(body.faces[Face::NegY as usize], None);
    let [body, fire, water] = elements(&palette, "a:stove[facing=east,lit=true,waterlogged=true]") else { panic!() };
    assert_eq!([Face::PosX, Face::PosY].map(|side| first_texel(&palette, body, side)), [GREEN, RED]);
    assert_eq!((fire.from.x, fire.material), (14.0 / 16.0, Some(Material::emissive([0, 0, 255], 7.0))));
    assert_eq!((water.is_fluid, water.material), (true, Some(block(&palette, "core:water").material)));
    let oven = block(&palette, "a:oven[lit=true]");
    assert!(!oven.solid && block(&palette, "core:stone").solid);
    assert_eq!((oven.fields["hardness"].as_f64(), oven.fields["tool"]["kind"].as_str()), (Some(2.5), Some("pick")));
}

#[cfg(feature = "bake")]
#[test]
fn baking_keeps_shapes() {
    let baked = voxcast::blocks::BakedAtlas::from_ktx2(&oven().textures().unwrap().to_ktx2().unwrap()).unwrap();
    let shipped = BlockPack::from_baked(oven().catalog().clone(), &baked).unwrap();
    let [shipped, direct] = [shipped, oven()].map(|pack| palette_of(&[pack]));
    assert!(shipped.blocks().eq(direct.blocks()) && shipped.atlas() == direct.atlas());
    assert_eq!(shipped.blocks().len(), 8);
}

#[test]
fn states_reserved_before_their_catalog_find_it_and_unlisted_ones_keep_their_ids() {
    let mut palette = Palette::new();
    let [renamed, unlisted] =
        ["a:stove[facing=east]", "a:oven[age=3,facing=east]"].map(|id| palette.reserve(&id.parse().unwrap()));
    palette.apply_packs(&[oven()]).unwrap();
    assert_eq!(palette.stable_id(renamed).unwrap().as_str(), "a:oven[facing=east,lit=false,waterlogged=false]");
    assert_eq!(palette.stable_id(unlisted).unwrap().as_str(), "a:oven[age=3,facing=east]");
    assert_eq!(palette.block(unlisted), palette.block(renamed));
    // The catalog has no oven that faces south.
    assert_eq!(palette.turned(renamed, Turn::clockwise(Face::PosY, 1)), renamed);
    palette.apply_packs(&[]).unwrap();
    assert!(!palette.is_defined(renamed) && !palette.is_defined(unlisted));
}

#[test]
fn a_catalog_s_cube_lends_its_textures_to_the_states_of_its_name() {
    let mut palette = Palette::new();
    let grey = Block::new("", Material::matte([99; 3]));
    palette.define(&"a:b[type=bottom]".parse().unwrap(), grey.clone().with_shape(BlockShape::slab()));
    palette.define(&"a:b[facing=west]".parse().unwrap(), grey);
    let files = [("r", plain_png(RED)), ("g", plain_png(GREEN))];
    palette.apply_packs(&[pack(r#"(id: "a:b", visibility: Cutout, faces: (all: "r", north: "g"))"#, &files)]).unwrap();
    let (slab, cube) = (block(&palette, "a:b[type=bottom]"), block(&palette, "a:b"));
    assert_eq!((&slab.shape, slab.texture), (&Some(BlockShape::slab()), cube.texture));
    assert_eq!(slab.material.visibility, Visibility::Cutout);
    assert_eq!(first_texel(&palette, &elements(&palette, "a:b[facing=west]")[0], Face::NegX), GREEN);
}

#[test]
fn faults_in_shapes_and_states_name_the_line_and_the_cause() {
    let element = |more: &str| format!("shape: Elements([(from: (0, 0, 0), to: (8, 8, 8), {more})])");
    let many: String = (0..13).map(|key| format!(r#""k{key}": ["a", "b"],"#)).collect();
    let crowd = "(from: (0, 0, 0), to: (1, 1, 1)),";
    let cases: [(String, &[&str]); 14] = [
        ("shape: Ladder".into(), &["Ladder", "Stairs"]),
        ("shape: Elements([(from: (0, 0, 0), to: (8, 99, 8))])".into(), &["element 1", "99", "-16 to 32"]),
        (element("rotation: (axis: Y, angle: NaN)"), &["element 1", "NaN"]),
        (element("faces: (top: (rotation: 45))"), &["45", "multiple of 90"]),
        (element("faces: (top: (uv: (0, 0, 17, 1)))"), &["17", "0 to 16"]),
        (element("faces: (top: (textures: \"a\"))"), &["textures", "`texture`"]),
        (element("faces: (top: \"gone.png\")"), &["gone.png", "not found"]),
        (element("when: {\"open\": \"true\"}"), &["open=true", "states"]),
        (element("material: (ior: 9)"), &["ior", "1 to 4"]),
        ("states: {\"open\": []}".into(), &["open", "no values"]),
        ("states: {\"open\": [\"Yes\"]}".into(), &["Yes", "a-z"]),
        (format!("states: {{{many}}}"), &["8192 states", "4096"]),
        (format!("shape: Elements([{}]), states: {{{}}}", crowd.repeat(200), &many[17..]), &["819200", "524288"]),
        ("fields: {\"tool\": Pickaxe}".into(), &["tool", "quotes"]),
    ];
    for (fields, parts) in cases {
        let error = try_pack(&format!("\n(id: \"a:b\", {fields}),\n"), &[]).unwrap_err();
        assert_mentions(&error, &["mod.ron:2: "]);
        assert_mentions(&error, parts);
    }
    assert_mentions(try_pack(r#"(id: "a:b[c=d]")"#, &[]).unwrap_err(), &["brackets", "`states`"]);
}
