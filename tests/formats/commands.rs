//! `voxcast convert` and `voxcast catalog`.

use std::fs;
use std::path::Path;
use std::process::Command;

use voxcast::Palette;
use voxcast::formats::{self, LoadOptions, vxc};

use crate::build::vox::{Pairs, file, group, shape, transform};
use crate::parts::house;
use crate::resource_packs::{Files, cube};
use crate::vox::{dot, red_ramp};
use crate::{colors, minecraft, read};

/// The exit code and standard error.
fn voxcast(folder: &Path, arguments: &str) -> (i32, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_voxcast")).current_dir(folder).args(arguments.split(' ')).output();
    let output = output.unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

fn only_color(path: &Path) -> [u8; 3] {
    colors(&formats::load(path, &LoadOptions::new()).unwrap().scene).into_values().next().unwrap()
}

#[test]
fn convert_says_when_it_drops_frames_and_can_pick_one() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in.vox"), file(&[dot(1), dot(2), red_ramp()])).unwrap();
    let (code, messages) = voxcast(folder.path(), "convert in.vox out.vxc --flatten");
    assert!(code == 0 && messages.starts_with("warning: in.vox: only the first of 2 frames"), "{messages}");
    assert_eq!(voxcast(folder.path(), "convert in.vox out.vox --frame 1"), (0, String::new()));
    assert_eq!(["out.vxc", "out.vox"].map(|name| only_color(&folder.path().join(name))), [[1, 0, 0], [2, 0, 0]]);
}

#[test]
fn convert_says_what_it_drops_and_other_commands_do_not() {
    let folder = tempfile::tempdir().unwrap();
    let shapes = [shape(1, &[], &[(0, 0)]), shape(2, &[("_hidden", "1")], &[(0, 0)])].concat();
    fs::write(folder.path().join("in.vox"), file(&[dot(1), group(0, &[], &[1, 2]), shapes])).unwrap();
    let said = "warning: in.vox: hidden objects and groups were left out: 1\n";
    assert_eq!(voxcast(folder.path(), "convert in.vox out.vxc --flatten"), (0, said.into()));
    assert_eq!(voxcast(folder.path(), "info in.vox"), (0, String::new()));
}

fn info(folder: &Path, arguments: &str) -> serde_json::Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_voxcast"));
    let output = command.current_dir(folder).args(["info", "--json"]).args(arguments.split(' ')).output();
    serde_json::from_slice(&output.unwrap().stdout).unwrap()
}

#[test]
fn convert_keeps_parts_unless_it_flattens_and_info_lists_them() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("in.vox"), house()).unwrap();
    for arguments in ["in.vox a.vxc", "a.vxc b.vxc", "b.vxc out.vox", "b.vxc doors.vxc --only door"] {
        assert_eq!(voxcast(folder, &format!("convert {arguments}")), (0, String::new()));
    }
    assert!(fs::read(folder.join("out.vox")).unwrap() == house());
    let (source, save) = (info(folder, "in.vox"), info(folder, "a.vxc"));
    assert_eq!(source["parts"], serde_json::json!(["walls", "door", "chairs", "chair", "chair", "ghost"]));
    assert_eq!(source["layers"], serde_json::json!(["shell", "furniture", "2"]));
    for key in ["parts", "layers", "cameras", "solid_voxels", "min", "size", "frames"] {
        assert_eq!(source[key], save[key], "{key}");
    }
    let counts = ["a.vxc", "a.vxc --hide furniture", "doors.vxc"].map(|it| info(folder, it)["solid_voxels"].clone());
    assert_eq!(counts, [10, 6, 2]);

    for arguments in ["a.vxc flat.vxc --flatten", "a.vxc flat.vxc --frame 0"] {
        let (code, messages) = voxcast(folder, &format!("convert {arguments}"));
        assert!(
            code == 0 && ["hidden", "names", "layers", "cameras"].iter().all(|it| messages.contains(it)),
            "{messages}"
        );
        assert_eq!(info(folder, "flat.vxc")["parts"], serde_json::json!([]));
    }
}

#[test]
fn render_hides_parts_and_looks_through_the_file_s_camera() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in.vox"), house()).unwrap();
    let render = |options: &str| {
        voxcast(folder.path(), &format!("render in.vox -o a.png --size 60x60 --mode albedo --adapter cpu {options}"))
    };
    let picture = |options: &str| {
        assert_eq!(render(options), (0, String::new()));
        fs::read(folder.path().join("a.png")).unwrap()
    };
    let whole = picture("--camera 3");
    assert!(whole == picture("--eye 35.641016151,23,-2 --target 1,3,-2 --fov 30"));
    let shell = picture("--camera 3 --only shell");
    assert!(shell != whole && shell == picture("--camera 3 --hide chairs"));
    assert_eq!(render("--camera 0"), (1, "error: in.vox: there is no camera 0; the file has 3\n".into()));
    assert!(render("--hide roof").1.starts_with("error: in.vox: no part or layer is named \"roof\"; the file has"));
}

#[test]
fn the_frames_of_an_animation_share_one_camera() {
    let folder = tempfile::tempdir().unwrap();
    // A still dot, and one that comes from far below it to hide behind it.
    let keys: [Pairs; 2] = [&[("_f", "0"), ("_t", "0 0 -9")], &[("_f", "1"), ("_t", "0 1 0")]];
    let graph = [group(0, &[], &[1, 3]), transform(1, 2, -1, &[], &keys), shape(2, &[], &[(0, 1)])].concat();
    fs::write(folder.path().join("in.vox"), file(&[dot(1), dot(2), graph, shape(3, &[], &[(0, 0)]), red_ramp()]))
        .unwrap();
    for view in ["--view=front", "--turn=-33", "--fov=60"] {
        let [first, second] = [0, 1].map(|frame| {
            let render =
                format!("render in.vox -o a.png --size 40x40 --mode albedo --adapter cpu --frame {frame} {view}");
            assert_eq!(voxcast(folder.path(), &render), (0, String::new()));
            let picture = std::io::Cursor::new(fs::read(folder.path().join("a.png")).unwrap());
            let mut pixels = vec![[0; 4]; 1600];
            png::Decoder::new(picture).read_info().unwrap().next_frame(pixels.as_flattened_mut()).unwrap();
            Vec::from_iter((0..1600).filter(|&at| pixels[at] == [1, 0, 0, 255]))
        });
        assert!(first == second && first.len() > 4, "{view}: {first:?} {second:?}");
    }
}

#[test]
fn convert_layers_its_catalogs_in_order() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in.schem"), minecraft::row(&["stone"])).unwrap();
    for (name, red) in [("a.ron", 1), ("b.ron", 2)] {
        fs::write(folder.path().join(name), format!("(blocks: [(id: \"minecraft:stone\", color: ({red}, 0, 0))])"))
            .unwrap();
    }
    assert_eq!(voxcast(folder.path(), "convert in.schem out.vox --catalog a.ron --catalog b.ron").0, 0);
    assert_eq!(only_color(&folder.path().join("out.vox")), [2, 0, 0]);
}

#[test]
fn packs_are_layered_in_order_under_catalogs() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in.schem"), minecraft::row(&["stone"])).unwrap();
    fs::write(folder.path().join("a.ron"), "(blocks: [(id: \"minecraft:stone\", color: (1, 2, 3))])").unwrap();
    let (mut lower, mut upper) = (Files::default(), Files::default());
    lower.block("stone", cube("rock"));
    lower.texture("rock", "R", 16);
    upper.texture("rock", "G", 16);
    lower.to_zip(&folder.path().join("game.jar"));
    upper.to_folder(&folder.path().join("mine"));
    for (options, color) in [
        ("--pack game.jar --pack mine", [0, 200, 0]),
        ("--pack mine --pack game.jar", [200, 0, 0]),
        ("--catalog a.ron --pack game.jar", [1, 2, 3]),
    ] {
        assert_eq!(voxcast(folder.path(), &format!("convert in.schem out.vox {options}")).0, 0);
        assert_eq!(only_color(&folder.path().join("out.vox")), color);
    }
    let (code, messages) = voxcast(folder.path(), "info in.schem --pack a.ron");
    assert!(code == 1 && messages.starts_with("error: a.ron: this is no zip archive"), "{messages}");
}

#[test]
fn convert_takes_states_through_a_save_and_info_counts_their_blocks() {
    let folder = tempfile::tempdir().unwrap();
    let file = minecraft::row(&["oak_log[axis=x]", "oak_log[axis=z]", "oak_slab[type=top,waterlogged=true]"]);
    fs::write(folder.path().join("in.schem"), &file).unwrap();
    for arguments in ["convert in.schem a.vxc", "convert a.vxc out --format SCHEM"] {
        assert_eq!(voxcast(folder.path(), arguments), (0, String::new()));
    }
    let states = |bytes: &[u8]| minecraft::ids(&crate::states::with_states(bytes).scene);
    assert_eq!(states(&fs::read(folder.path().join("out")).unwrap()), states(&file));

    let info = info(folder.path(), "a.vxc");
    assert_eq!(info["blocks"], serde_json::json!({"minecraft:oak_log": 2, "minecraft:oak_slab": 1}));
}

#[test]
fn convert_keeps_the_generator_of_a_save() {
    let folder = tempfile::tempdir().unwrap();
    let mut world = vxc::World::new(read(&file(&[dot(1)])).scene);
    world.generator = Some(vxc::Generator::new("test:flat", 3, 42));
    world.save(folder.path().join("in.vxc")).unwrap();
    assert_eq!(voxcast(folder.path(), "convert in.vxc out.VXC"), (0, String::new()));
    assert_eq!(vxc::load(folder.path().join("out.VXC"), Palette::new()).unwrap().generator, world.generator);
}

#[test]
fn a_failed_command_names_the_file_and_leaves_the_output() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("cut.vox"), &file(&[dot(1)])[..30]).unwrap();
    fs::write(folder.path().join("out.vox"), "old").unwrap();
    for (arguments, start) in [
        ("convert cut.vox out.vox", "error: cut.vox: the file is damaged: cut short at byte 20"),
        ("convert out.vox ./out.vox", "error: ./out.vox: it is named twice"),
        ("catalog . -o out.vox", "error: out.vox: the name of a catalog must end in .ron"),
        ("catalog cut.vox -o out.ron", "error: cut.vox: this is a file; unzip"),
    ] {
        let (code, messages) = voxcast(folder.path(), arguments);
        assert!(code == 1 && messages.starts_with(start) && messages.lines().count() == 1, "{messages}");
    }
    assert_eq!(fs::read(folder.path().join("out.vox")).unwrap(), b"old");
}
