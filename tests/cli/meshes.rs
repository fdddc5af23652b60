//! Meshes in every command.

use std::fs;

use serde_json::json;

use crate::Folder;
use crate::build::mesh::{Mesh, png};

/// Holds `box.PLY`, which is green.
fn folder() -> Folder {
    let folder = Folder::new();
    let mesh = Mesh::cuboid([0.0; 3], [4.0, 2.0, 1.0]).painted(|_| [0, 255, 0]);
    fs::write(folder.path("box.PLY"), mesh.ply("ascii")).unwrap();
    folder
}

#[test]
fn the_mesh_options_reach_every_command() {
    let folder = folder();
    assert_eq!(folder.json("info box.PLY --json")["size"], json!([256, 128, 64]));
    assert_eq!(folder.json("info box.PLY --json --resolution 4 --up Z")["size"], json!([4, 1, 2]));
    folder.run("convert box.PLY box.vox --resolution 16 --solid");
    assert_eq!(folder.json("info box.vox --json")["solid_voxels"], 16 * 8 * 4);

    fs::write(folder.path("land.png"), png([2, 1], png::ColorType::Grayscale, &[0, 9])).unwrap();
    assert_eq!(folder.json("info land.png --json --resolution 8 --relief 30")["size"], json!([8, 31, 4]));

    // Only the inside of the box is left by this cut.
    for (option, shows) in [("", false), ("--solid", true)] {
        let render = "render box.PLY -o a.png --size 8x8 --adapter cpu --resolution 16 --clip 1,1,1,14,6,2";
        folder.command(&format!("{render} {option}")).output().unwrap();
        assert_eq!(folder.pixels("a.png").iter().any(|pixel| pixel[1] > 100 && pixel[0] < 40), shows);
    }
    folder.fails("info box.PLY --resolution 1000000", 2, "1000000 is not in 1..=16384");
    folder.fails("info box.PLY --resolution -5", 2, "-5 is not in 1..=16384");
}

#[test]
fn convert_writes_meshes_to_files_and_to_pipes() {
    let folder = folder();
    for name in ["out.glb", "out.obj"] {
        folder.run(&format!("convert model.vxc {name}"));
        let info = folder.json(&format!("info {name} --json --resolution 8 --solid"));
        assert_eq!((&info["size"], &info["solid_voxels"]), (&json!([4, 6, 8]), &json!(4 * 6 * 8)));
    }
    let piped = |format| folder.command(&format!("convert model.vxc - --format {format}")).output().unwrap();
    assert_eq!(piped("glb").stdout, fs::read(folder.path("out.glb")).unwrap());
    let obj = piped("obj");
    assert!(
        obj.stdout.starts_with(b"o model\n")
            && String::from_utf8_lossy(&obj.stderr).contains("materials were left out")
    );
    folder.fails("convert model.vxc out.gltf", 1, "out.gltf: the name must end in .vxc, .vox, .schem, .glb or .obj");
}

#[test]
fn a_damaged_mesh_is_an_error_and_a_missing_library_a_warning() {
    let folder = folder();
    fs::write(folder.path("bad.obj"), "v 0 0 0\nf 1 2 3\n").unwrap();
    folder.fails("convert bad.obj out.vox", 1, "bad.obj: the file is damaged: line 2 refers to vertex 2");
    fs::write(folder.path("a.obj"), "mtllib gone.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").unwrap();
    let output = folder.command("convert a.obj out.vox --resolution 4").output().unwrap();
    assert!(output.status.success() && output.stderr.starts_with(b"warning: a.obj: the materials of \"gone.mtl\""));
}
