//! Things named by mistake, and numbers out of range.

use std::fs;

use crate::Folder;

#[test]
fn a_folder_an_archive_or_a_picture_is_told_what_it_is_and_what_to_do() {
    let folder = Folder::new();
    for name in ["plain", "pack/assets/minecraft", "world/level.dat"] {
        fs::create_dir_all(folder.path(name)).unwrap();
    }
    for (name, bytes) in [
        ("pack.zip", &b"PK\x03\x04\x14\0\xff"[..]),
        ("a.png", b"\x89PNG\r\n\x1a\n"),
        ("a.jpg", b"\xff\xd8\xff\xe0"),
        ("a.ktx2", b"\xabKTX 20\xbb"),
        ("big.7z", b"7z\xbc\xaf\x27\x1c"),
    ] {
        fs::write(folder.path(name), bytes).unwrap();
    }
    // Past the limit on a catalog's size.
    fs::File::options().write(true).open(folder.path("big.7z")).unwrap().set_len(33 << 20).unwrap();
    for (name, what, as_file, as_catalog) in [
        ("plain", "a folder", "name a file in it", "name a .ron catalog in it"),
        ("pack", "the folder of a resource pack", "give it with --pack", "make a .ron catalog"),
        ("pack.zip", "a zip archive", "unpack it", "unpack it"),
        ("big.7z", "a 7-Zip archive", "unpack it", "unpack it"),
        ("a.png", "a PNG picture", "it holds no voxels", "name a .ron catalog"),
        ("a.jpg", "a JPEG picture", "it holds no voxels", "name a .ron catalog"),
        ("a.ktx2", "a KTX texture", "to use a baked atlas", "name the .ron catalog"),
    ] {
        for command in ["info NAME", "convert NAME out.vxc", "render NAME -o out.png --adapter cpu"] {
            folder.fails(&command.replace("NAME", name), 1, &format!("{name}: this is {what}; {as_file}"));
        }
        for command in ["info model.vxc --catalog NAME", "bake NAME -o out.ktx2"] {
            folder.fails(&command.replace("NAME", name), 1, &format!("{name}: this is {what}; {as_catalog}"));
        }
    }
    folder.fails("info world", 1, "world: this Minecraft world has no region files");
    folder.fails("info model.vxc --catalog world", 1, "world: this is the folder of a Minecraft world; a catalog is");
    fs::write(folder.path("mod.ron"), "(blocks: [])").unwrap();
    folder.fails("info mod.ron", 1, "this is a block catalog; give it with --catalog");
    folder.fails("info model.vxc --catalog model.vxc", 1, "this is a voxcast save");
    folder.fails("bench --views plain", 1, "plain: this is a folder");
    folder.fails("bench --views a.png", 1, "a.png: this is a PNG picture");
}

#[test]
fn a_number_out_of_range_is_refused_with_the_range() {
    let folder = Folder::new();
    for (option, range) in [
        ("--sky-strength 1e38", "--sky-strength is 1e38, and must be from 0 to 1000"),
        ("--sky-strength -1", "--sky-strength is -1, and must be from 0 to 1000"),
        ("--sun-strength 1001", "--sun-strength is 1001, and must be from 0 to 1000"),
        ("--sun-strength nan", "--sun-strength is NaN"),
        ("--fog 1e38", "--fog is 1e38, and must be from 0 to 1000"),
        ("--light 0,0,0,1e38,0,0", "colour of a --light is 1e38, and must be from 0 to 1000000000"),
        ("--light 0,1e300,0,1,1,1", "position of a --light is 1e300, and must be from -2147483647 to 2147483647"),
        ("--ground-height 1e300", "--ground-height is 1e300"),
        ("--eye 0,0,0 --target 1e100,0,0", "--target is 1e100"),
        ("--turn 1e300", "--turn is 1e300"),
        ("--sun-radius 46", "from 0 to 45"),
        ("--exposure 41", "from -40 to 40"),
        ("--bounces 65", "from 1 to 64"),
        ("--fov 180", "below 180"),
        ("--ortho 1e9", "at most 10⁸"),
        ("--fog-end 0", "above 0"),
    ] {
        folder.fails(&format!("render model.vxc -o a.png --adapter cpu {option}"), 1, range);
    }
}

#[test]
fn the_brightest_light_that_is_allowed_gives_a_white_picture() {
    let folder = Folder::new();
    let light = "--sky-strength 1000 --sun-strength 1000 --light 0,7,0,1e9,1e9,1e9 --exposure 40";
    for mode in ["lit", "path"] {
        folder.run(&format!("render model.vxc -o a.png --size 8x8 --samples 2 --mode {mode} --no-ground {light}"));
        assert!(folder.pixels("a.png").iter().all(|pixel| pixel.iter().all(|&channel| channel > 200)), "{mode}");
    }
}

#[test]
fn the_help_of_every_number_states_its_range() {
    let is_number = |value: &str| {
        let names = "N FACTOR DEGREES DENSITY VOXELS STOPS Y HEIGHT FRAMES CELLS COUNT WxH";
        value.starts_with("X,Y,Z") || names.split(' ').any(|name| name == value)
    };
    let (folder, mut numbers) = (Folder::new(), 0);
    for command in ["render", "bench", "convert", "generate"] {
        let help = folder.run(&format!("{command} --help")).split_whitespace().collect::<Vec<_>>().join(" ");
        let starts: Vec<_> = help.match_indices('<').map(|(at, _)| at + 1).chain([help.len()]).collect();
        for entry in starts.windows(2).map(|pair| &help[pair[0]..pair[1]]) {
            if entry.split_once('>').is_some_and(|(value, _)| is_number(value)) {
                let has_range =
                    ["from 0 to", "from 0.001 to", "from 1 to", "from -", "above 0", "within ±", "not zero", "64 bits"];
                assert!(has_range.iter().any(|words| entry.contains(words)), "{command}: {entry}");
                numbers += 1;
            }
        }
    }
    assert!(numbers >= 26, "{numbers}");
}
