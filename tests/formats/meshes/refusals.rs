//! Meshes that are damaged, or ask for too much.

use std::fs;
use std::panic::catch_unwind;

use serde_json::{Value, json};
use voxcast::formats::ErrorKind::{Damaged, TooLarge, Unsupported};
use voxcast::formats::{self, LoadOptions};

use super::at;
use crate::build::mesh::{Mesh, samples};
use crate::{Dice, assert_refused};

fn cube() -> Mesh {
    Mesh::cuboid([0.0; 3], [1.0; 3])
}

fn glb_with(change: impl Fn(&mut Value)) -> Vec<u8> {
    let mut gltf = cube().gltf();
    change(&mut gltf.json);
    gltf.glb()
}

#[test]
fn a_vertex_that_is_no_number_is_named() {
    for value in [f32::NAN, f32::INFINITY] {
        let mut mesh = cube();
        mesh.positions[4].x = value;
        for (bytes, place) in [
            (mesh.gltf().glb(), "vertex 4 of mesh 0"),
            (mesh.obj(), "the vertex on line 7"),
            (mesh.stl(), "a vertex of facet 1"),
            (mesh.ply("binary_little_endian"), "vertex 4"),
        ] {
            assert_refused(&bytes, Damaged, &format!("{place} has the position ({value}, "));
        }
        assert_refused(&mesh.stl_text(), Damaged, "facet 1");
        assert_refused(&mesh.ply("ascii"), Damaged, &value.to_string());
    }
    assert_refused(&glb_with(|json| json["nodes"][0]["rotation"] = json!([0, 0, 0, 0])), Damaged, "no finite number");
}

#[test]
fn a_bad_index_is_given_with_the_count() {
    let mut mesh = cube();
    mesh.triangles[3][1] = 8;
    assert_refused(&mesh.gltf().glb(), Damaged, "mesh 0 refers to vertex 8, which is out of range: there are 8");
    assert_refused(&mesh.obj(), Damaged, "line 14 refers to vertex 9, which is out of range: there are 8");
    assert_refused(&mesh.ply("ascii"), Damaged, "face 3 refers to vertex 8, which is out of range: there are 8");
    assert_refused(b"v 0 0 0\nf 1 1 0", Damaged, "line 2 refers to vertex 0");
    assert_refused(b"v 0 0 0\nf 1/1 1/1 1/1", Damaged, "texture coordinate 1, which is out of range: there are 0");
    assert_refused(&glb_with(|json| json["nodes"][0]["mesh"] = 5.into()), Damaged, "mesh 5, which is out of range");
    assert_refused(&glb_with(|json| json["nodes"][0]["children"] = json!([0])), Damaged, "lies below itself");
}

#[test]
fn what_voxcast_lacks_is_named() {
    let draco = glb_with(|json| json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]));
    assert_refused(&draco, Unsupported, "\"KHR_draco_mesh_compression\", which voxcast lacks; export it without Draco");
    assert_refused(&glb_with(|json| json["asset"]["version"] = "1.0".into()), Unsupported, "this is glTF \"1.0\"");
    assert_refused(&Mesh { triangles: Vec::new(), ..cube() }.ply("ascii"), Unsupported, "point cloud");
    assert_refused(b"v 0 0 0\nv 1 1 1\nv 2 2 2\nf 1 2 3", Unsupported, "a point or a line");
}

#[test]
fn a_buffer_must_be_a_local_file_in_the_folder_of_its_mesh() {
    let (folder, gltf) = (tempfile::tempdir().unwrap(), cube().gltf());
    let (path, outside) = (folder.path().join("inner/a.gltf"), folder.path().join("outside.bin"));
    fs::create_dir(folder.path().join("inner")).unwrap();
    fs::write(&outside, &gltf.buffer).unwrap();
    for (uri, cause) in [
        ("https://buffers.invalid/a.bin", "only local files are read"),
        ("../outside.bin", "must lie in the folder of the mesh"),
        (outside.to_str().unwrap(), "there is no such file beside the mesh"),
    ] {
        fs::write(&path, gltf.text(uri)).unwrap();
        let error = formats::load(&path, &LoadOptions::new()).unwrap_err().to_string();
        assert!(error.contains("a.gltf: its buffer") && error.contains(cause), "{error}");
    }
    assert_refused(&gltf.text("a.bin"), Unsupported, "read from memory");
}

#[test]
fn absurd_resolutions_and_counts_are_refused_with_their_numbers() {
    let many = (0..3).fold(cube(), |mesh, _| mesh.clone().and(mesh));
    for (options, words) in [
        (at(0), "the resolution must be from 1 to 16384 cells, not 0"),
        (at(u32::MAX), "the resolution must be from 1 to 16384 cells, not 4294967295"),
        (at(9).relief(99_999), "the relief must be from 0 to 16384 cells, not 99999"),
        (at(16_384), "and the limit is 2147483648; choose a resolution below 16384"),
    ] {
        let error = formats::read(&many.obj(), &LoadOptions::new().mesh(options)).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
    assert_refused(&glb_with(|json| json["accessors"][0]["count"] = u64::MAX.into()), Damaged, "which has 96");
    let zeros = json!({ "componentType": 5126, "count": 1_u64 << 40, "type": "VEC3" });
    assert_refused(&glb_with(|json| json["accessors"][0] = zeros.clone()), TooLarge, "bytes in buffers");
    let endless = String::from_utf8(cube().ply("ascii")).unwrap().replace("face 12", "face 4000000000");
    assert_refused(endless.as_bytes(), Damaged, "cut short after 12 of 4000000000");
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    let (mesh, options) = (cube(), LoadOptions::new().mesh(at(2)));
    let stl_text = mesh.stl_text();
    // What follows `endsolid` is only a name.
    let stl_text = stl_text.strip_suffix(b"solid thing\n").unwrap().into();
    for bytes in [mesh.gltf().glb(), mesh.gltf().embedded(), mesh.stl(), stl_text, mesh.ply("binary_big_endian")] {
        for length in (0..bytes.len()).rev().step_by(7) {
            assert!(formats::read(&bytes[..length], &options).is_err(), "{length} bytes of {:?}", &bytes[..5]);
        }
    }
    assert_refused(&mesh.stl()[..600], Damaged, "counts 12 facets, and there is room for 10");
}

#[test]
fn seeded_mutations_never_panic() {
    const WORDS: [&[u8]; 8] = [b"0", b"-1", b"9", b"1e38", b"4294967295", b"\n", &[0xff; 4], &[0, 0, 0x7f, 0x7f]];
    let mut dice = Dice(21);
    for (extension, original) in samples() {
        let mut accepted = 0;
        for round in 0..200 {
            let mut bytes = original.clone();
            for _ in 0..=dice.below(2) {
                let (start, word) = (dice.below(bytes.len() - 10), WORDS[dice.below(WORDS.len())]);
                let digit = bytes[start..].iter().position(u8::is_ascii_digit).map_or(start, |offset| start + offset);
                match dice.below(4) {
                    0 => bytes[start] ^= 1 << dice.below(8),
                    1 => bytes[start..start + word.len()].copy_from_slice(word),
                    2 => bytes[digit] = b'0' + dice.below(10) as u8,
                    _ => drop(bytes.splice(digit..=digit, word.iter().copied())),
                }
            }
            let solid = at(5).solid(round % 8 == 0);
            let outcome = catch_unwind(|| formats::read(&bytes, &LoadOptions::new().mesh(solid)).is_ok());
            accepted += usize::from(outcome.unwrap_or_else(|_| panic!("round {round} of the .{extension}")));
        }
        assert!(accepted < 200, "no mutation of the .{extension} was noticed");
    }
}
