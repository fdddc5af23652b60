//! Each rule of the pack format, on pixels. A picture is four rows of four letters, worked out by hand from the rule.

use serde_json::{Value, json};
use voxcast::Face::{self, NegX, NegY, NegZ, PosX, PosY, PosZ};
use voxcast::formats::{self, LoadOptions, ResourcePacks};
use voxcast::glam::DVec3;
use voxcast::{Camera, Frame, Mode};

use super::files::{COLORS, Files, cube, element, one_box, png};
use crate::build::nbt::{litematic_row, state};
use crate::common::upload;

/// Blocks stand this far apart, so that none is in another's picture.
const SPACING: usize = 6;
const QUARTERS: &str = "RRGG RRGG BBYY BBYY";
const RED: &str = "RRRR RRRR RRRR RRRR";
const GREEN: &str = "GGGG GGGG GGGG GGGG";
const NOTHING: &str = ".... .... .... ....";

/// Two packs, and what some states should look like with them.
#[derive(Default)]
struct Rules {
    lower: Files,
    upper: Files,
    expected: Vec<(String, Face, &'static str)>,
}

impl Rules {
    fn expect(&mut self, state: &str, side: Face, picture: &'static str) {
        self.expected.push((state.into(), side, picture));
    }

    fn model(&mut self, name: &str, model: Value, side: Face, picture: &'static str) {
        self.lower.block(name, model);
        self.expect(name, side, picture);
    }

    fn placed(&mut self, name: &str, placement: Value, side: Face, picture: &'static str) {
        self.lower.blockstate(name, json!({"variants": {"": placement}}));
        self.expect(name, side, picture);
    }

    fn faces(&mut self) {
        // Without `uv`, a face shows the part of the texture that it would cover on a whole cube.
        self.model("default_uv", one_box([8, 0, 8], [16, 8, 16], "quarters"), PosZ, ".... .... ..YY ..YY");
        self.expect("default_uv", NegZ, ".... .... BB.. BB..");
        self.expect("default_uv", PosX, ".... .... BB.. BB..");
        self.expect("default_uv", NegX, ".... .... ..YY ..YY");
        self.expect("default_uv", PosY, ".... .... ..YY ..YY");
        self.expect("default_uv", NegY, "..GG ..GG .... ....");
        // A whole cube and a lower one take different ways to the screen.
        for (kind, depth) in [("cube", 16), ("box", 12)] {
            for (name, mut face, picture) in [
                ("uv", json!({"uv": [8, 0, 16, 8]}), GREEN),
                ("mirrored", json!({"uv": [16, 0, 0, 16]}), "GGRR GGRR YYBB YYBB"),
                ("face_90", json!({"rotation": 90}), "BBRR BBRR YYGG YYGG"),
                ("face_270", json!({"rotation": 270, "uv": [0, 16, 16, 0]}), "YYGG YYGG BBRR BBRR"),
                ("cullface", json!({"cullface": "south"}), QUARTERS),
            ] {
                face["texture"] = "#t".into();
                let model = json!({"parent": "block/quarters", "elements": [element([0; 3], [16, 16, depth], face)]});
                self.model(&format!("{name}_{kind}"), model, PosZ, picture);
            }
        }
        let plane = json!({"from": [0, 0, 8], "to": [16, 16, 8], "faces": {"north": {"texture": "#t"}}});
        self.model("one_sided", json!({"parent": "block/quarters", "elements": [plane]}), NegZ, QUARTERS);
        self.expect("one_sided", PosZ, NOTHING);

        let layers = ["#t", "#over"].map(|texture| element([0; 3], [16; 3], json!({"texture": texture})));
        let overlay = json!({"parent": "block/red", "textures": {"over": "block/holes"}, "elements": layers});
        self.model("overlay", overlay, PosZ, "GGRR GGRR RRGG RRGG");
        let mut inside_out = one_box([16; 3], [0; 3], "red");
        inside_out["elements"].as_array_mut().unwrap().push(element([4; 3], [12; 3], json!({"texture": "#core"})));
        inside_out["textures"]["core"] = "block/green".into();
        self.model("inside_out", inside_out, PosZ, "RRRR RGGR RGGR RRRR");
        self.model("past_the_cell", one_box([-8, 0, 0], [8, 24, 16], "red"), PosZ, "RR.. RR.. RR.. RR..");
    }

    fn rotations(&mut self) {
        let bar = ([0, 7, 0], [16, 9, 16]);
        for (name, (from, to), rotation, side, picture) in [
            ("tilted", bar, json!({"origin": [8, 8, 8], "axis": "z", "angle": 45}), PosZ, ".... ..R. .R.. ...."),
            (
                "rescaled",
                bar,
                json!({"origin": [8, 8, 8], "axis": "z", "angle": -45, "rescale": true}),
                PosZ,
                "R... .R.. ..R. ...R",
            ),
            (
                "origin",
                ([0; 3], [16, 4, 16]),
                json!({"origin": [4, 4, 0], "axis": "z", "angle": 90}),
                PosZ,
                ".R.. .R.. .R.. .R..",
            ),
            ("euler", ([0; 3], [8; 3]), json!({"origin": [8, 8, 8], "x": 90, "y": 90}), PosY, ".... .... RR.. RR.."),
        ] {
            let mut model = one_box(from, to, "red");
            model["elements"][0]["rotation"] = rotation;
            self.model(name, model, side, picture);
        }

        self.lower.model("north_half", one_box([0; 3], [16, 16, 8], "quarters"));
        self.lower.model("corner", one_box([0; 3], [8; 3], "red"));
        self.placed("y", json!({"model": "block/north_half", "y": 90}), PosY, "..RR ..RR ..GG ..GG");
        self.placed(
            "uvlock",
            json!({"model": "block/north_half", "y": 90, "uvlock": true}),
            PosY,
            "..GG ..GG ..YY ..YY",
        );
        self.placed("x", json!({"model": "block/corner", "x": 90}), PosY, ".... .... RR.. RR..");
        self.placed("x_then_y", json!({"model": "block/corner", "x": 90, "y": 90}), PosY, "RR.. RR.. .... ....");
        self.placed("z", json!({"model": "block/corner", "z": 90}), PosZ, "RR.. RR.. .... ....");
        self.placed("cube_y", json!({"model": "block/quarters", "y": -90}), PosY, "GGYY GGYY RRBB RRBB");
        self.placed(
            "cube_uvlock",
            json!({"model": "block/quarters", "x": 90, "y": 90, "uvlock": true}),
            PosY,
            QUARTERS,
        );
    }

    fn parents(&mut self) {
        self.model("child_texture", json!({"parent": "block/red", "textures": {"t": "block/green"}}), PosZ, GREEN);
        let lower_half = element([0; 3], [16, 8, 16], json!({"texture": "t"}));
        self.lower.model("middle", json!({"parent": "minecraft:block/red", "elements": [lower_half]}));
        self.model("nearest_elements", json!({"parent": "block/middle"}), PosZ, ".... .... RRRR RRRR");
        self.lower.model("alias", json!({"parent": "block/red", "textures": {"t": "#all", "all": "block/red"}}));
        self.model("variable", json!({"parent": "block/alias", "textures": {"all": "block/green"}}), PosZ, GREEN);
        let sprite = json!({"sprite": "block/green", "force_translucent": true});
        self.model("sprite", json!({"parent": "block/red", "textures": {"t": sprite}}), PosZ, GREEN);
        self.placed("old_path", json!({"model": "green"}), PosZ, GREEN);

        self.lower.add("assets/mod/blockstates/thing.json", r#"{"variants": {"normal": {"model": "mod:thing"}}}"#);
        let model = "\u{feff}{\r\n\"parent\": \"block/red\", \"textures\": {\"t\": \"x\", \"t\": \"mod:own\"}}\r\n";
        self.lower.add("assets/mod/models/thing.json", model);
        self.lower.add("assets/mod/textures/Own.PNG", png(16, 16, |_, _| 'G'));
        self.expect("mod:thing", PosZ, GREEN);
    }

    fn blockstates(&mut self) {
        let [red, green] = ["block/red", "block/green"].map(|model| json!({"model": model}));
        self.lower.blockstate("furnace", json!({"variants": {"lit=false": red, "facing=north,lit=true": green}}));
        self.expect("furnace[facing=east,lit=false]", PosZ, RED);
        // What a state leaves out has its default.
        self.expect("furnace[lit=true]", PosZ, GREEN);
        self.placed("weighted", json!([red, {"model": "block/green", "weight": 1000}]), PosZ, GREEN);

        let conditions = [
            json!({"a": "1|2", "b": true}),
            json!({"OR": [{"a": "2"}, {"AND": [{"a": 3}, {"b": "false"}]}]}),
            json!({"a": "!3"}),
        ];
        let mut cases = vec![json!({"apply": {"model": "block/column0"}})];
        for (column, when) in (1..).zip(conditions) {
            cases.push(json!({"when": when, "apply": {"model": format!("block/column{column}")}}));
        }
        (0..4).for_each(|x| self.lower.model(&format!("column{x}"), one_box([4 * x, 0, 0], [4 * x + 4, 4, 16], "red")));
        self.lower.blockstate("parts", json!({"multipart": cases}));
        self.expect("parts[a=1,b=true]", PosZ, ".... .... .... RR.R");
        self.expect("parts[a=2,b=false]", PosZ, ".... .... .... R.RR");
        self.expect("parts[a=3,b=false]", PosZ, ".... .... .... R.R.");
        self.expect("parts[a=3,b=true]", PosZ, ".... .... .... R...");

        self.lower.block("dirt_path", cube("green"));
        self.expect("grass_path", PosZ, GREEN);
        self.lower.block("chain", cube("red"));
        self.expect("iron_chain[axis=x]", PosZ, RED);
    }

    fn textures(&mut self) {
        for (name, rows, scale, picture) in [
            ("holes", "G. .G", 8, "GG.. GG.. ..GG ..GG"),
            ("strip", "RG BY WW WW WW WW", 8, QUARTERS),
            ("wide_strip", "RGWW BYWW", 8, QUARTERS),
            ("large", "RG BY", 16, QUARTERS),
            ("small", "RG BY", 2, QUARTERS),
            ("odd_size", "RG BY", 10, QUARTERS),
            ("oblong", "RRGG BBYY", 8, QUARTERS),
        ] {
            self.lower.texture(name, rows, scale);
            self.model(name, cube(name), PosZ, picture);
        }
        self.lower.add("assets/minecraft/textures/block/wide_strip.png.mcmeta", r#"{"animation": {}}"#);
    }

    fn tints(&mut self) {
        self.lower.texture("white", "W", 16);
        let halves = [(0, json!({"texture": "#t", "tintindex": 0})), (8, json!({"texture": "#t"}))];
        let elements = halves.map(|(x, face)| element([x, 0, 0], [x + 8, 16, 16], face));
        let model = json!({"textures": {"t": "block/white"}, "elements": elements});
        // The plains have a temperature of 0.8 and a downfall of 0.4.
        let colormap = png(256, 256, |x, y| if (50..52).contains(&x) && y == 173 { 'm' } else { 'R' });
        self.lower.add("assets/minecraft/textures/colormap/grass.png", colormap);
        self.model("fern", model.clone(), PosZ, "mmWW mmWW mmWW mmWW");
        self.model("stonecutter", model.clone(), PosZ, "WWWW WWWW WWWW WWWW");
        self.lower.block("redstone_wire", model);
        self.expect("redstone_wire[power=15]", PosZ, "rrWW rrWW rrWW rrWW");
        let leaves = element([0; 3], [16; 3], json!({"texture": "#t", "tintindex": 0}));
        let leaves = json!({"textures": {"t": "block/white"}, "elements": [leaves]});
        self.model("birch_leaves", leaves, PosZ, "bbbb bbbb bbbb bbbb");
    }

    fn layers(&mut self) {
        self.lower.texture("replaced", "R", 16);
        self.upper.texture("replaced", "G", 16);
        self.model("replaced", cube("replaced"), PosZ, GREEN);
        self.upper.model("remodelled", json!({"parent": "block/green"}));
        self.model("remodelled", cube("red"), PosZ, GREEN);

        self.lower.add("version.json", r#"{"pack_version": {"resource": 34, "data": 48}}"#);
        let entries = json!([
            {"directory": "first", "formats": [18, 40]},
            {"directory": "last", "min_format": 34, "max_format": [99, 0]},
            {"directory": "later", "formats": {"min_inclusive": 35, "max_inclusive": 99}},
        ]);
        self.upper
            .add("pack.mcmeta", json!({"pack": {"pack_format": 50}, "overlays": {"entries": entries}}).to_string());
        for (folder, letter) in [("", 'R'), ("first/", 'B'), ("last/", 'G'), ("later/", 'Y')] {
            self.upper
                .add(&format!("{folder}assets/minecraft/textures/block/overlaid.png"), png(16, 16, |_, _| letter));
        }
        self.model("overlaid", cube("overlaid"), PosZ, GREEN);
    }

    fn what_is_lacking(&mut self) {
        self.upper.texture("oak_planks", "RG BY", 8);
        self.expect("oak_slab[type=top]", PosZ, "RRGG RRGG .... ....");
        let orphan = json!({"parent": "block/slab", "textures": {"side": "block/green"}});
        self.model("brick_slab", orphan, PosZ, ".... .... GGGG GGGG");
    }
}

#[test]
fn each_rule_of_the_format_shows_in_the_picture() {
    let mut rules = Rules::default();
    for (name, rows, scale) in [("red", "R", 16), ("green", "G", 16), ("quarters", "RG BY", 8)] {
        rules.lower.texture(name, rows, scale);
        rules.lower.model(name, cube(name));
    }
    rules.faces();
    rules.rotations();
    rules.parents();
    rules.blockstates();
    rules.textures();
    rules.tints();
    rules.layers();
    rules.what_is_lacking();

    let folder = tempfile::tempdir().unwrap();
    let paths =
        [rules.lower.to_zip(&folder.path().join("game.JAR")), rules.upper.to_folder(&folder.path().join("é p"))];
    let options = LoadOptions::new().resource_packs(ResourcePacks::open(&paths).unwrap());
    let states = rules.expected.iter().flat_map(|(state, ..)| [state.as_str()].into_iter().chain(["air"; SPACING - 1]));
    let loaded = formats::read(&litematic_row(4786, &Vec::from_iter(states.map(state))), &options).unwrap();
    let summary = "the packs lack a model or a texture of these blocks, and voxcast's own stand in";
    assert_eq!(loaded.warnings, [format!("{summary}: minecraft:brick_slab, minecraft:oak_slab")]);

    let (headless, mut wrong) = (upload(&loaded.scene), Vec::new());
    for (index, (state, side, expected)) in rules.expected.iter().enumerate() {
        let middle = DVec3::X * (index * SPACING) as f64 + 0.5;
        let camera = Camera::looking_at(middle + 2.0 * side.normal().as_dvec3(), middle).orthographic(1.0);
        let picture = headless.render(&Frame::new(camera).with_mode(Mode::Albedo), [36, 36]).unwrap();
        let letter = |x: u32, y: u32| {
            let shown = if picture.depth_at(x, y) < 3.0 { picture.color_at(x, y) } else { [0; 4] };
            // GPUs differ by a level in decoding and encoding sRGB.
            let is_shown = |color: &[u8; 4]| color.iter().zip(shown).all(|(own, shown)| own.abs_diff(shown) <= 1);
            COLORS.iter().find(|(_, color)| is_shown(color)).map_or('?', |(letter, _)| *letter)
        };
        let shown = [4, 13, 22, 31].map(|y| String::from_iter([4, 13, 22, 31].map(|x| letter(x, y)))).join(" ");
        wrong.extend((shown != *expected).then(|| format!("{state} from {side:?}: {shown} for {expected}")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
