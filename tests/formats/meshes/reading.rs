//! The geometry of each format, as people really save it.

use std::collections::BTreeSet;
use std::fs;

use serde_json::json;
use voxcast::formats::{self, Format};
use voxcast::glam::{Mat4, Vec3};
use voxcast::{CellBox, Grid, Voxel};

use super::{at, clean, grid, load, read, size};
use crate::build::mesh::{Mesh, samples};
use crate::{Cell, assert_warned, colors, only_grid};

fn cells(grid: &Grid) -> BTreeSet<Cell> {
    grid.solid_cells().map(|(cell, _)| cell.into()).collect()
}

fn cells_of(boxes: &[(Cell, Cell)]) -> BTreeSet<Cell> {
    boxes.iter().flat_map(|&(low, high)| CellBox::new(low, high).cells()).map(Into::into).collect()
}

/// Three arms of different lengths, which no turn or mirror maps onto themselves.
fn arms() -> Mesh {
    let arm = |high| Mesh::cuboid([0.0; 3], high);
    arm([10.0, 1.0, 1.0]).and(arm([1.0, 6.0, 1.0])).and(arm([1.0, 1.0, 3.0]))
}

fn cells_of_arms() -> BTreeSet<Cell> {
    cells_of(&[([0; 3], [9, 0, 0]), ([0; 3], [0, 5, 0]), ([0; 3], [0, 0, 2])])
}

#[test]
fn every_format_gives_the_same_cells_with_y_up_and_no_mirror() {
    let mesh = arms();
    for (format, bytes) in [
        (Format::Glb, mesh.gltf().glb()),
        (Format::Gltf, mesh.gltf().embedded()),
        (Format::Obj, mesh.obj()),
        (Format::Stl, mesh.stl()),
        (Format::Stl, mesh.stl_text()),
        (Format::Ply, mesh.ply("ascii")),
        (Format::Ply, mesh.ply("binary_little_endian")),
        (Format::Ply, mesh.ply("binary_big_endian")),
    ] {
        assert_eq!((read(&bytes, at(10)).format, cells(&grid(&bytes, at(10)))), (format, cells_of_arms()));
    }
}

#[test]
fn the_axis_that_points_up_can_be_chosen() {
    let mut lying = arms();
    lying.positions.iter_mut().for_each(|point| *point = Vec3::new(point.x, -point.z, point.y));
    assert_eq!(cells(&grid(&lying.obj(), at(10).z_up(true))), cells_of_arms());
    assert_eq!(size(&grid(&arms().stl(), at(10).z_up(false))), [10, 3, 6]);
}

#[test]
fn text_reads_alike_with_any_line_ends_byte_order_mark_or_indent() {
    let mesh = arms();
    for bytes in [mesh.gltf().embedded(), mesh.obj(), mesh.stl_text(), mesh.ply("ascii")] {
        let text = String::from_utf8(bytes).unwrap();
        let wide = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let variants = [
            format!("\u{feff}{}", text.replace('\n', "\r\n")),
            text.replace('\n', "\r"),
            format!("\n{}", text.replace('\n', " \n\t")),
        ];
        for variant in variants.map(Vec::from).into_iter().chain([wide]) {
            assert_eq!(cells(&grid(&variant, at(10))), cells_of_arms(), "{:?}", &variant[..20]);
        }
    }
    assert_eq!(cells(&grid(&mesh.stl_text().to_ascii_uppercase(), at(10))), cells_of_arms());
    assert_eq!(cells(&grid(&[mesh.stl(), vec![0; 128]].concat(), at(10))), cells_of_arms());
}

#[test]
fn meshes_are_told_by_content_and_kept_from_the_extensions_that_an_engine_would_claim() {
    for (extension, bytes) in samples() {
        assert!(read(&bytes, at(4)).format.to_string().ends_with(extension));
        assert!(formats::MESH_EXTENSIONS.contains(&extension) && !formats::EXTENSIONS.contains(&extension));
    }
}

#[test]
fn a_concave_polygon_keeps_its_notch_and_lines_are_counted() {
    let corners = "v 0 0 0\nv 4 0 0\nv 4 1 0\nv 1 1 0\nv 1 4 0\nv 0 4 0\nv 99 99 99\n";
    let loaded = read(format!("{corners}f 3 4 5 \\\n -2 1 2 # An L\nl 1 7\n").as_bytes(), at(4));
    assert_eq!(cells(only_grid(&loaded.scene)), cells_of(&[([0; 3], [3, 0, 0]), ([0; 3], [0, 3, 0])]));
    assert_warned(&loaded.warnings, "points and lines have no surface, and were left out: 1");
}

#[test]
fn nodes_place_shared_meshes_through_all_their_parents() {
    let mut gltf = Mesh::cuboid([0.0; 3], [1.0; 3]).gltf();
    let half = 0.5_f32.sqrt();
    gltf.json["scenes"] = json!([{ "nodes": [4] }, { "nodes": [0, 1] }]);
    gltf.json["scene"] = 1.into();
    gltf.json["nodes"] = json!([
        { "mesh": 0, "scale": [10, 1, 1] },
        // A quarter turn about Z, which takes X to Y.
        { "children": [2, 3], "rotation": [0, 0, half, half], "translation": [1, 0, 0] },
        { "mesh": 0, "scale": [6, 1, 1] },
        { "mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -3, 0, 0, 0, 3, 1] },
        { "mesh": 0, "translation": [50, 0, 0] },
    ]);
    let loaded = read(&gltf.glb(), at(10));
    assert_eq!(cells(only_grid(&loaded.scene)), cells_of_arms());
    assert_warned(&loaded.warnings, "scenes other than the default one were left out: 1");
}

#[test]
fn strips_fans_and_short_indices_make_the_same_square() {
    let square = Mesh::sheet([1, 1], |uv| uv.extend(0.0));
    for (mode, indices) in [(5, [0, 1, 2, 3]), (6, [0, 1, 3, 2])] {
        let mut gltf = square.gltf();
        gltf.primitive()["indices"] = gltf.accessor("SCALAR", 5121, 4, indices).into();
        gltf.primitive()["mode"] = mode.into();
        assert_eq!(cells(&grid(&gltf.glb(), at(8))), cells_of(&[([0; 3], [7, 7, 0])]));
    }
}

#[test]
fn skins_and_sparse_morph_targets_pose_the_mesh() {
    let cube = Mesh::cuboid([0.0; 3], [1.0; 3]);
    let mut gltf = cube.gltf();
    let follows = cube.positions.iter().flat_map(|point| [point.y as u8, 0, 0, 0]);
    gltf.primitive()["attributes"]["JOINTS_0"] = gltf.accessor("VEC4", 5121, 8, follows).into();
    gltf.primitive()["attributes"]["WEIGHTS_0"] = gltf.floats("VEC4", 4, [1.0, 0.0, 0.0, 0.0].repeat(8)).into();
    let unbinds = [Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_Y)].map(|matrix| matrix.to_cols_array());
    gltf.json["skins"] =
        json!([{ "joints": [1, 2], "inverseBindMatrices": gltf.floats("MAT4", 16, unbinds.concat()) }]);
    gltf.json["nodes"] =
        json!([{ "mesh": 0, "skin": 0, "children": [1] }, { "children": [2] }, { "translation": [0, 4, 0] }]);
    assert_eq!(size(&grid(&gltf.glb(), at(8))), [2, 8, 2]);

    let mut gltf = cube.gltf();
    let moved = gltf.accessor("SCALAR", 5121, 4, [1, 3, 5, 7]);
    let offsets = gltf.floats("VEC3", 3, [2.0, 0.0, 0.0].repeat(4));
    let sparse = json!({ "count": 4, "indices": { "bufferView": moved, "componentType": 5121 }, "values": { "bufferView": offsets } });
    gltf.json["accessors"][offsets] = json!({ "componentType": 5126, "count": 8, "type": "VEC3", "sparse": sparse });
    gltf.primitive()["targets"] = json!([{ "POSITION": offsets }]);
    gltf.json["meshes"][0]["weights"] = json!([0.5]);
    assert_eq!(size(&grid(&gltf.glb(), at(8))), [8, 4, 4]);
}

#[test]
fn a_buffer_is_found_by_its_escaped_name_in_any_case() {
    let (folder, gltf) = (tempfile::tempdir().unwrap(), arms().gltf());
    fs::create_dir(folder.path().join("Données")).unwrap();
    fs::write(folder.path().join("Données/My Arms.BIN"), &gltf.buffer).unwrap();
    fs::write(folder.path().join("arms.GLTF"), gltf.text("donn%C3%A9es/my%20arms.bin")).unwrap();
    assert_eq!(cells(only_grid(&load(folder.path().join("arms.GLTF"), at(10)).scene)), cells_of_arms());
}

#[test]
fn a_ply_may_colour_its_faces() {
    let text = "ply\nformat ascii 1.0\nelement vertex 6\nproperty double x\nproperty double y\nproperty double z\n\
        element face 2\nproperty list uchar uint vertex_index\nproperty uchar red\nproperty uchar green\n\
        property uchar blue\nend_header\n0 0 0\n1 0 0\n2 0 0\n0 1 0\n1 1 0\n2 1 0\n4 0 1 4 3 10 20 30\n4 1 2 5 4 200 100 0\n";
    let found = colors(&clean(text.as_bytes(), at(2)));
    assert_eq!(found, [([0, 0, 0], [10, 20, 30]), ([1, 0, 0], [200, 100, 0])].into());
}

#[test]
fn the_size_and_place_of_a_mesh_in_its_own_units_do_not_matter() {
    for (scale, shift) in [(1e-20, 0.0), (1e20, 0.0), (1.0, 4e6)] {
        let mut mesh = arms();
        mesh.positions.iter_mut().for_each(|point| *point = *point * scale + shift);
        let found = grid(&mesh.gltf().glb(), at(10));
        assert_eq!(cells(&found), cells_of_arms());
        assert_eq!(found.get([0; 3]), Voxel::color([203; 3]), "what has no colour is light grey");
    }
}
