//! Colours, textures and materials on their way to voxels.

use std::collections::BTreeMap;
use std::fs;

use png::ColorType;
use serde_json::{Value, json};
use voxcast::Material;
use voxcast::blocks::Visibility;
use voxcast::formats::Loaded;
use voxcast::glam::Vec3;

use super::{at, clean, load, read};
use crate::build::mesh::{Gltf, Mesh, png};
use crate::{Cell, assert_warned, colors, materials};

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const TAN: [u8; 3] = [200, 150, 100];

/// An upright square that shows a picture the right way up.
fn poster() -> Mesh {
    Mesh::sheet([1, 1], |uv| Vec3::new(uv.x, 1.0 - uv.y, 0.0))
}

/// Red and green above blue and tan.
fn quarters() -> Vec<u8> {
    png([2, 2], ColorType::Rgb, &[RED, GREEN, BLUE, TAN].concat())
}

fn cells_of_quarters() -> BTreeMap<Cell, [u8; 3]> {
    [([0, 1, 0], RED), ([1, 1, 0], GREEN), ([0, 0, 0], BLUE), ([1, 0, 0], TAN)].into()
}

fn textured(picture: Vec<u8>, material: impl Fn(Value) -> Value) -> Gltf {
    let mut gltf = poster().gltf();
    let texture = gltf.texture(picture);
    gltf.made_of(material(texture))
}

fn matte(texture: Value) -> Value {
    json!({ "pbrMetallicRoughness": { "baseColorTexture": texture, "metallicFactor": 0 } })
}

#[test]
fn a_texture_lies_upright_and_may_be_moved() {
    assert_eq!(colors(&clean(&textured(quarters(), matte).glb(), at(2))), cells_of_quarters());
    let moved = textured(quarters(), |mut texture| {
        texture["extensions"]["KHR_texture_transform"] = json!({ "offset": [1.5, 0], "scale": [0.5, 1] });
        matte(texture)
    });
    assert_eq!(Vec::from_iter(colors(&clean(&moved.glb(), at(2))).into_values()), [TAN, GREEN, TAN, GREEN]);
}

#[test]
fn a_fine_texture_is_averaged_in_linear_light() {
    let checks = Vec::from_iter((0..64 * 64).map(|at| if (at + at / 64) % 2 == 0 { 255 } else { 0 }));
    let found = colors(&clean(&textured(png([64; 2], ColorType::Grayscale, &checks), matte).glb(), at(5)));
    assert!(found.len() == 25 && found.values().all(|&color| color == [188; 3]), "{found:?}");
}

#[test]
fn vertex_colours_blend_in_linear_light_in_every_format() {
    let mesh = poster().painted(|point| if point.x == 0.0 { RED } else { BLUE });
    for bytes in [mesh.gltf().glb(), mesh.obj(), mesh.ply("ascii"), mesh.ply("binary_big_endian")] {
        // The centres of the cells are a quarter and three quarters of the way across.
        let found = colors(&clean(&bytes, at(2)));
        assert_eq!([found[&[0, 0, 0]], found[&[1, 1, 0]]], [[225, 0, 137], [137, 0, 225]]);
    }
}

#[test]
fn alpha_is_ignored_cuts_holes_or_blends_as_the_material_says() {
    let picture = png([3, 1], ColorType::Rgba, &[255, 0, 0, 0, 255, 0, 0, 128, 255, 0, 0, 255]);
    for (mode, expected) in [("OPAQUE", [1.0; 3]), ("MASK", [0.0, 1.0, 1.0]), ("BLEND", [0.0, 0.5, 1.0])] {
        let mut gltf = textured(picture.clone(), matte);
        gltf.json["materials"][0]["alphaMode"] = mode.into();
        let found = materials(&clean(&gltf.glb(), at(3)));
        assert_eq!([0, 1, 2].map(|x| found.get(&[x, 0, 0]).map_or(0.0, |it| it.opacity)), expected, "{mode}");
    }
}

#[test]
fn metal_glass_and_light_carry_over() {
    let material = |json| materials(&clean(&poster().gltf().made_of(json).glb(), at(1)))[&[0; 3]];
    let pbr =
        |metal, rough| json!({ "baseColorFactor": [1, 0, 0, 1], "metallicFactor": metal, "roughnessFactor": rough });
    assert_eq!(material(json!({ "pbrMetallicRoughness": pbr(1, 0.25) })), Material::metal(RED, 0.25));

    let extensions = json!({ "KHR_materials_emissive_strength": { "emissiveStrength": 6 } });
    let lamp = json!({ "pbrMetallicRoughness": pbr(0, 1.0), "emissiveFactor": [0.5, 0, 0], "extensions": extensions });
    assert_eq!(material(lamp), Material::emissive(RED, 3.0));

    let extensions =
        json!({ "KHR_materials_transmission": { "transmissionFactor": 0.75 }, "KHR_materials_ior": { "ior": 1.25 } });
    let glass = material(json!({ "pbrMetallicRoughness": pbr(0, 0.0), "extensions": extensions }));
    assert_eq!((glass.visibility, glass.color, glass.opacity, glass.ior), (Visibility::Translucent, RED, 0.25, 1.25));
}

#[test]
fn textures_say_where_there_is_metal_or_light() {
    let on_the_right = png([2, 1], ColorType::Rgb, &[0, 255, 0, 0, 0, 255]);
    let gltf =
        textured(on_the_right, |texture| json!({ "pbrMetallicRoughness": { "metallicRoughnessTexture": texture } }));
    let found = materials(&clean(&gltf.glb(), at(2)));
    assert_eq!([found[&[0; 3]], found[&[1, 0, 0]]], [Material::matte([255; 3]), Material::metal([255; 3], 0.0)]);

    let black = json!({ "baseColorFactor": [0, 0, 0, 1], "metallicFactor": 0 });
    let gltf = textured(
        png([2, 1], ColorType::Rgb, &[[0; 3], GREEN].concat()),
        |texture| json!({ "pbrMetallicRoughness": black, "emissiveTexture": texture, "emissiveFactor": [1, 1, 1] }),
    );
    let found = materials(&clean(&gltf.glb(), at(2)));
    assert_eq!([found[&[0; 3]], found[&[1, 0, 0]]], [Material::matte([0; 3]), Material::emissive(GREEN, 1.0)]);
}

/// A square with one material, in a folder that also holds `Maps/Four Colors.PNG`.
fn load_obj(library: &str, resolution: u32) -> Loaded {
    let folder = tempfile::tempdir().unwrap();
    let square = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n";
    fs::create_dir(folder.path().join("Maps")).unwrap();
    fs::write(folder.path().join("Maps/Four Colors.PNG"), quarters()).unwrap();
    fs::write(folder.path().join("my paints.mtl"), format!("\u{feff}newmtl old paint\r\n{library}\r\n")).unwrap();
    fs::write(folder.path().join("a.obj"), format!("mtllib my paints.mtl\nusemtl old paint\n{square}")).unwrap();
    load(folder.path().join("a.obj"), at(resolution))
}

#[test]
fn an_obj_finds_its_texture_however_the_path_is_spelt() {
    for path in ["Maps/Four Colors.PNG", r".\maps\four colors.png", "-bm 1 -s 1 1 1 \"Maps/Four Colors.PNG\""] {
        let Loaded { scene, warnings, .. } = load_obj(&format!("Kd 0 0 0\r\nmap_Kd {path}"), 2);
        assert_eq!((colors(&scene), warnings), (cells_of_quarters(), vec![]), "{path}");
    }
}

#[test]
fn an_mtl_gives_metal_light_and_transparency() {
    let material = |library| materials(&load_obj(library, 1).scene)[&[0; 3]];
    assert_eq!(material("Kd 1 0 0\nPm 1\nPr 0.25"), Material::metal(RED, 0.25));
    assert_eq!(material("Kd 0 1 0\nKe 0 4 0"), Material::emissive(GREEN, 4.0));
    for library in ["d 0.25", "Tr 0.75"] {
        assert_eq!((material(library).visibility, material(library).opacity), (Visibility::Translucent, 0.25));
    }
}

#[test]
fn a_texture_that_cannot_be_had_is_a_warning() {
    for (name, cause) in [
        ("gone.png", "there is no such file"),
        ("a.obj", "must be PNG or JPEG"),
        ("Maps", "there is no such file"),
        ("https://textures.invalid/a.png", "only local files are read"),
    ] {
        let Loaded { scene, warnings, .. } = load_obj(&format!("Kd 0 0 1\nmap_Kd {name}"), 1);
        assert_warned(&warnings, &format!("the texture {name:?} was left off"));
        assert_warned(&warnings, cause);
        assert_eq!(colors(&scene)[&[0; 3]], BLUE);
    }
    let cut = read(&textured(quarters()[..40].into(), matte).glb(), at(1));
    assert_warned(&cut.warnings, "the texture \"image 0\" was left off: the PNG is damaged");
    let without_library = read(&[b"mtllib gone.mtl\nusemtl a\n", &*poster().obj()].concat(), at(1));
    assert_warned(&without_library.warnings, "the materials of \"gone.mtl\" were left off");
}
