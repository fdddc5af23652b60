//! Still MagicaVoxel scenes.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use voxcast::blocks::Visibility;
use voxcast::formats::{self, ErrorKind, Format, LoadOptions};
use voxcast::glam::{DMat3, DVec3, IVec3};
use voxcast::{Material, Transform, Voxel};

use crate::build::vox::*;
use crate::{Cell, Dice, assert_refused, assert_warned, colors, materials, only_grid, read};

/// A palette in which colour index `i` is (i, 0, 0).
pub fn red_ramp() -> Vec<u8> {
    record("RGBA", &(1..=255).flat_map(|index| [index, 0, 0, 255]).collect::<Vec<u8>>())
}

/// The cells in the file's own axes, each with the red of its colour.
pub fn z_up(colors: BTreeMap<Cell, [u8; 3]>) -> Vec<(Cell, u8)> {
    BTreeMap::from_iter(colors.into_iter().map(|([x, y, z], [red, ..])| ([x, -1 - z, y], red))).into_iter().collect()
}

fn cells(records: &[Vec<u8>]) -> Vec<(Cell, u8)> {
    z_up(colors(&read(&file(&[records.concat(), red_ramp()])).scene))
}

pub fn dot(color: u8) -> Vec<u8> {
    model([1; 3], &[[0, 0, 0, color]])
}

#[test]
fn a_flipped_model_of_odd_size_moves_by_one_cell() {
    for (rotation, cell) in [("4", [-1, 0, 0]), ("17", [-1, -1, 0]), ("20", [0, 0, 0])] {
        let graph = [transform(0, 1, -1, &[], &[&[("_r", rotation)]]), shape(1, &[], &[(0, 0)])];
        assert_eq!(cells(&[model([3, 1, 1], &[[0, 0, 0, 1]]), graph.concat()]), [(cell, 1)], "_r = {rotation}");
    }
}

fn matrix(rotation: u8) -> Option<DMat3> {
    let (first, second) = (usize::from(rotation % 4), usize::from(rotation / 4 % 4));
    let third = (0..3).find(|&column| column != first && column != second)?;
    let sign = |row: u8| if rotation & (16 << row) == 0 { 1.0 } else { -1.0 };
    let row = |index: u8, column: usize| Some(*DVec3::AXES.get(column)? * sign(index));
    (first != second).then_some(DMat3::from_cols(row(0, first)?, row(1, second)?, row(2, third)?).transpose())
}

#[test]
fn every_orientation_under_every_other_matches_the_matrices() {
    let rotations: Vec<_> = (0..128).filter_map(|byte| Some((byte, matrix(byte)?))).collect();
    assert_eq!(rotations.len(), 48);
    let mut dice = Dice(1);
    for (outer, inner) in rotations.iter().flat_map(|outer| rotations.iter().map(move |inner| (outer, inner))) {
        let size = [(); 3].map(|()| 1 + dice.below(40));
        let voxels: Vec<_> = (1..5).map(|color| (size.map(|side| dice.below(side) as u8), color)).collect();
        let moves = [(); 2].map(|()| IVec3::from([(); 3].map(|()| dice.below(200) as i32 - 100)));
        let node = |id, byte: u8, by: IVec3| {
            transform(
                id,
                id + 1,
                -1,
                &[],
                &[&[("_r", &byte.to_string()), ("_t", &format!("{} {} {}", by.x, by.y, by.z))]],
            )
        };
        let size = size.map(|side| side as i32);
        let listed: Vec<_> = voxels.iter().map(|&([x, y, z], color)| [x, y, z, color]).collect();
        let graph = [node(0, outer.0, moves[0]), node(1, inner.0, moves[1]), shape(2, &[], &[(0, 0)])];

        let place = |cell: [u8; 3]| {
            let centre = DVec3::from(cell.map(f64::from)) + 0.5 - (IVec3::from(size).as_dvec3() / 2.0).floor();
            (outer.1 * (inner.1 * centre + moves[1].as_dvec3()) + moves[0].as_dvec3()).floor().as_ivec3().to_array()
        };
        let expected: BTreeMap<_, _> = voxels.iter().map(|&(cell, color)| (place(cell), color)).collect();
        assert_eq!(cells(&[model(size, &listed), graph.concat()]), Vec::from_iter(expected));
    }
}

#[test]
fn a_rotated_parent_turns_its_childs_translation() {
    let graph = [transform(0, 1, -1, &[], &[&[("_r", "17")]]), transform(1, 2, -1, &[], &[&[("_t", "10 0 0")]])];
    assert_eq!(cells(&[dot(1), graph.concat(), shape(2, &[], &[(0, 0)])]), [([-1, 10, 0], 1)]);
}

#[test]
fn the_turn_to_y_up_keeps_handedness() {
    let arms = model([2; 3], &[[0, 0, 0, 1], [1, 0, 0, 2], [0, 1, 0, 3], [0, 0, 1, 4]]);
    let loaded = read(&file(&[arms, red_ramp()]));
    let at = |red| only_grid(&loaded.scene).solid_cells().find(|cell| cell.1 == Voxel::color([red, 0, 0])).unwrap().0;
    let [x, y, z] = [2, 3, 4].map(|red| at(red) - at(1));
    assert_eq!((x.cross(y), z), (z, IVec3::Y));
    assert_eq!(loaded.scene.objects().next().unwrap().1.transform, Transform::IDENTITY);
    assert!(loaded.format == Format::Vox && loaded.animation.is_none() && loaded.warnings.is_empty());
}

fn color_of(index: u8, records: &[Vec<u8>]) -> [u8; 3] {
    material_of(index, records).color
}

fn material_of(index: u8, records: &[Vec<u8>]) -> Material {
    materials(&read(&file(&[dot(index), records.concat()])).scene)[&[0, 0, -1]]
}

#[test]
fn colour_indices_count_from_one_and_bytes_are_kept() {
    let rgba = [record("RGBA", &(0..=255).flat_map(|entry| [entry, 128, 128, 255]).collect::<Vec<u8>>())];
    assert_eq!([1, 129, 255].map(|index| color_of(index, &rgba)), [[0, 128, 128], [128; 3], [254, 128, 128]]);
    let reversed_swatches = record("IMAP", &(0..=255).rev().collect::<Vec<u8>>());
    assert_eq!(color_of(1, &[rgba[0].clone(), reversed_swatches]), [0, 128, 128]);
}

#[test]
fn a_file_without_a_palette_gets_the_default_one() {
    let expected = [(1, [255; 3]), (2, [255, 255, 204]), (7, [255, 204, 255]), (215, [0, 0, 51]), (216, [238, 0, 0])];
    for (index, color) in expected.into_iter().chain([(228, [0, 187, 0]), (245, [0, 0, 17]), (255, [17; 3])]) {
        assert_eq!(color_of(index, &[]), color, "index {index}");
    }
}

#[test]
fn hidden_nodes_layers_and_groups_are_left_out() {
    let copy = |id: i32, layer, attributes| transform(id, 9, layer, attributes, &[&[("_t", &format!("{id} 0 0"))]]);
    let graph = [
        group(0, &[], &[1, 2, 3, 4, 5]),
        copy(1, 0, &[]),
        copy(2, -1, &[("_hidden", "0")]),
        copy(3, 1, &[]),
        copy(4, 0, &[("_hidden", "1")]),
        transform(5, 6, 0, &[("_hidden", "1")], &[]),
        group(6, &[], &[7]),
        copy(7, 0, &[]),
        shape(9, &[], &[(0, 0)]),
    ];
    assert_eq!(cells(&[dot(1), graph.concat(), layer(1, true), layer(0, false)]), [([1, 0, 0], 1), ([2, 0, 0], 1)]);
}

#[test]
fn the_first_instance_wins_an_overlap_from_version_200_and_the_last_before() {
    let shapes = [dot(1), dot(2), shape(1, &[], &[(0, 0), (1, 0)]), shape(2, &[], &[(0, 1)]), red_ramp()].concat();
    for (version, order, red) in [(150, [1, 2], 2), (150, [2, 1], 1), (200, [1, 2], 1), (200, [2, 1], 2)] {
        let mut bytes = file(&[shapes.clone(), group(0, &[], &order)]);
        bytes[4] = version;
        let loaded = read(&bytes);
        assert_eq!(z_up(colors(&loaded.scene)), [([0; 3], red)], "version {version}");
        assert_eq!(&loaded.animation.unwrap().grid_at(1).unwrap(), only_grid(&loaded.scene));
    }
}

#[test]
fn version_200_unknown_records_and_odd_names_read_alike() {
    let mut named = transform(0, 1, -1, &[("_name", "~~")], &[]);
    named.iter_mut().filter(|byte| **byte == b'~').for_each(|byte| *byte = 0xfe);
    let mut newer = file(&[record("NEW!", &[1, 2, 3]), dot(5), named, shape(1, &[], &[(0, 0)])]);
    newer[4] = 200;
    let loaded = read(&newer);
    assert_eq!((colors(&loaded.scene), loaded.warnings), (colors(&read(&file(&[dot(5)])).scene), vec![]));
}

#[test]
fn a_voxel_outside_its_model_is_dropped_with_a_warning() {
    let loaded = read(&file(&[model([2; 3], &[[1, 1, 1, 1], [2, 0, 0, 1], [0, 0, 0, 0]])]));
    assert_eq!(only_grid(&loaded.scene).solid_count(), 1);
    assert_warned(&loaded.warnings, "dropped: 1");
}

#[test]
fn a_graph_that_contradicts_itself_is_refused() {
    let refused =
        |records: &[Vec<u8>], words| assert_refused(&file(&[dot(1), records.concat()]), ErrorKind::Damaged, words);
    refused(&[group(0, &[], &[7])], "child 7");
    refused(&[shape(0, &[], &[(0, 3)])], "model 3");
    refused(&[group(1, &[], &[])], "no root");
    refused(&[group(0, &[], &[]), group(0, &[], &[])], "two nodes");
    refused(&[group(0, &[], &[1]), group(1, &[], &[2, 2]), group(2, &[], &[1, 1])], "cycle at node 1");
    refused(&[transform(0, 0, -1, &[], &[&[("_r", "0")]])], "0 is not a rotation");
    refused(&[transform(0, 0, -1, &[], &[&[("_t", "1 2")]])], "_t cannot be \"1 2\"");
    refused(&[record("SIZE", &[1; 12])], "no voxel data");
}

#[test]
fn a_packed_model_equals_the_listed_one() {
    let (size, mut dice) = ([37, 18, 33], Dice(2));
    let dense: Vec<u8> = (0..37 * 18 * 33).map(|_| dice.below(400).saturating_sub(200) as u8).collect();
    let listed = (0_usize..)
        .zip(&dense)
        .map(|(at, &color)| [(at % 37) as u8, (at / 37 % 18) as u8, (at / 37 / 18) as u8, color]);
    let packed = cells(&[packed_model(size, &dense)]);
    assert_eq!(packed.len(), dense.iter().filter(|&&color| color != 0).count());
    assert_eq!(packed, cells(&[model(size, &listed.collect::<Vec<_>>())]));
    assert_refused(&file(&[packed_model(size, &dense[1..])]), ErrorKind::Damaged, "does not unpack");
}

#[test]
fn the_type_of_a_material_decides_which_sliders_count() {
    let of = |kind| {
        let sliders = [("_metal", "0.75"), ("_rough", "0.25"), ("_emit", "0.5"), ("_alpha", "0.75"), ("_ior", "0.5")];
        material_of(
            7,
            &[material(7, &[&[("_type", kind)], &sliders[..]].concat()), material(256, &[("_type", "_glass")])],
        )
    };
    let summary = |m: Material| (m.visibility == Visibility::Translucent, m.metal, m.emission, m.opacity, m.roughness);
    assert_eq!(summary(of("_diffuse")), (false, 0.0, 0.0, 1.0, 1.0));
    assert_eq!(summary(of("_metal")), (false, 0.75, 0.0, 1.0, 0.25));
    assert_eq!(summary(of("_emit")), (false, 0.0, 1.0, 1.0, 1.0));
    assert_eq!(summary(of("_glass")), (true, 0.0, 0.0, 0.25, 0.25));
    assert_eq!(summary(of("_blend")), (true, 0.75, 1.0, 0.25, 0.25));
    assert_eq!((of("_glass").ior, of("_media").ior, of("_media").visibility), (1.5, 1.0, Visibility::Translucent));
}

#[test]
fn older_materials_give_their_strength_as_a_weight() {
    let newer =
        material_of(3, &[material(3, &[("_type", "_glass"), ("_trans", "0.5"), ("_rough", "0.25"), ("_ri", "1.5")])]);
    let weighted = material(3, &[("_type", "_glass"), ("_weight", "0.5"), ("_rough", "0.25"), ("_ior", "0.5")]);
    assert_eq!((newer.visibility, newer.opacity), (Visibility::Translucent, 0.5));
    assert_eq!(material_of(3, &[weighted]), newer);
    assert_eq!(material_of(3, &[old_material(3, 2, 0.5, 0b1110, &[0.25, 0.9, 0.5])]), newer);
}

#[test]
fn an_unreadable_material_gives_a_warning_and_no_nan() {
    let loaded = read(&file(&[dot(1), material(1, &[("_type", "_metal"), ("_metal", "1"), ("_rough", "NaN")])]));
    assert_eq!(materials(&loaded.scene)[&[0, 0, -1]], Material::metal([255; 3], 0.1));
    assert_warned(&loaded.warnings, "unreadable number");
}

#[test]
fn voxels_a_million_cells_apart_take_two_chunks() {
    let far = transform(1, 2, -1, &[], &[&[("_t", "1000000 -1000000 1000000")]]);
    let records = [dot(1), group(0, &[], &[1, 2]), far, shape(2, &[], &[(0, 0)])];
    assert_eq!(cells(&records), [([0; 3], 1), ([1_000_000, -1_000_000, 1_000_000], 1)]);
    assert!(only_grid(&read(&file(&records)).scene).cpu_bytes() < 10_000);
}

#[test]
fn progress_rises_to_one() {
    let shares = Arc::new(Mutex::new(Vec::new()));
    let seen = shares.clone();
    let options = LoadOptions::new().progress(move |share| seen.lock().unwrap().push(share));
    formats::read(&file(&[model([200; 3], &[[0, 0, 0, 1], [199, 0, 0, 1], [0, 199, 0, 1]])]), &options).unwrap();
    let shares = shares.lock().unwrap();
    assert!(shares.is_sorted() && shares[0] < 0.5 && shares.last() == Some(&1.0), "{shares:?}");
}
