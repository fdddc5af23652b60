//! The frames of MagicaVoxel scenes.

use voxcast::formats::{self, ErrorKind, LoadOptions};
use voxcast::{Scene, blocks::Visibility};

use crate::build::vox::*;
use crate::vox::{dot, red_ramp, z_up};
use crate::{Cell, Dice, colors, materials, only_grid, read};

/// The one voxel of each frame. Playing the animation and loading that frame must agree.
fn frames(records: &[Vec<u8>]) -> Vec<(Cell, u8)> {
    let bytes = file(&[records.concat(), red_ramp()]);
    let animation = read(&bytes).animation.expect("the file is animated");
    let frame = |frame| {
        let scene = formats::read(&bytes, &LoadOptions::new().frame(frame)).unwrap().scene;
        assert_eq!(only_grid(&scene), &animation.grid_at(frame).unwrap());
        let [voxel] = z_up(colors(&scene))[..] else { panic!("frame {frame} does not have one voxel") };
        voxel
    };
    (0..animation.frame_count()).map(frame).collect()
}

fn reds(records: &[Vec<u8>]) -> Vec<u8> {
    frames(records).into_iter().map(|(_, red)| red).collect()
}

#[test]
fn the_models_of_a_pack_are_frames() {
    let moved = |x: u8| model([4, 1, 1], &[[x, 0, 0, 1 + x]]);
    let pack = [record("PACK", &[4, 0, 0, 0]), moved(0), moved(1), moved(2), moved(3)];
    assert_eq!(frames(&pack), [([-2, 0, 0], 1), ([-1, 0, 0], 2), ([0, 0, 0], 3), ([1, 0, 0], 4)]);
}

#[test]
fn a_shape_holds_each_model_until_its_next_key() {
    let (models, range) = ([dot(1), dot(2)].concat(), record("META", &dict(&[("_anim_range", "0 7")])));
    assert_eq!(reds(&[models.clone(), shape(0, &[], &[(4, 1), (2, 0)])]), [1, 1, 1, 1, 2]);
    assert_eq!(reds(&[range.clone(), models.clone(), shape(0, &[], &[(0, 0), (2, 1)])]), [1, 1, 2, 2, 2, 2, 2, 2]);
    assert_eq!(reds(&[range, models, shape(0, &[("_loop", "1")], &[(0, 0), (2, 1)])]), [1, 1, 2, 1, 1, 2, 1, 1]);
}

#[test]
fn translation_glides_toward_zero_and_rotation_snaps() {
    let keys: [Pairs; 2] = [&[("_f", "0")], &[("_f", "4"), ("_t", "10 -10 0"), ("_r", "68")]];
    let path = frames(&[dot(1), transform(0, 1, -1, &[], &keys), shape(1, &[], &[(0, 0)])]);
    assert_eq!(path, [[0, 0, 0], [2, -2, 0], [5, -5, 0], [7, -7, 0], [10, -10, -1]].map(|cell| (cell, 1)));
}

#[test]
fn the_palette_holds_the_materials_of_later_frames() {
    let loaded = read(&file(&[dot(1), dot(2), material(2, &[("_type", "_glass"), ("_alpha", "0.5")])]));
    let later = Scene::from_grid(loaded.animation.unwrap().grid_at(1).unwrap(), loaded.scene.palette().clone());
    assert_eq!(materials(&later)[&[0, 0, -1]].visibility, Visibility::Translucent);
}

#[test]
fn a_frame_past_the_last_is_an_error_with_the_numbers() {
    let refusal = |bytes: &[u8], frame| formats::read(bytes, &LoadOptions::new().frame(frame)).unwrap_err();
    let error = refusal(&file(&[dot(1), dot(2), dot(3)]), 3);
    assert_eq!(error.to_string(), "there is no frame 3: the file has 3 frames, 0 to 2");
    for (extension, bytes) in crate::build::samples() {
        assert_eq!(refusal(&bytes, 10).kind(), ErrorKind::NoSuchFrame, "{extension}");
    }
}

#[test]
fn the_bounds_of_an_animation_are_those_of_all_its_frames() {
    let mut dice = Dice(5);
    for round in 0..60 {
        let mut track = |id: i32, keys: usize| {
            let keys = Vec::from_iter((0..keys).map(|key| {
                let [x, y, z] = [(); 3].map(|()| dice.below(60) as i32 - 30);
                let rotation = ["4", "17", "68", "40", "98"][dice.below(5)];
                [(3 * key + dice.below(3)).to_string(), format!("{x} {y} {z}"), rotation.into()]
            }));
            let keys = Vec::from_iter(keys.iter().map(|[f, t, r]| [("_f", &**f), ("_t", &**t), ("_r", &**r)]));
            let looping = [("_loop", if dice.below(2) == 0 { "0" } else { "1" })];
            transform(id, id + 1, -1, &looping, &Vec::from_iter(keys.iter().map(|key| &key[..])))
        };
        // Only where one moving node lies under another may the box have room to spare.
        let is_nested = round % 2 == 1;
        let graph = [track(0, if is_nested { 3 } else { 1 }), track(1, 4), group(2, &[], &[3, 4])].concat();
        let shapes = [shape(3, &[], &[(0, 0)]), shape(4, &[("_hidden", "1")], &[(0, 1)])].concat();
        let models = [model([5, 20, 3], &[[0, 1, 2, 1], [3, 18, 1, 1]]), model([200; 3], &[[0, 0, 0, 1]])].concat();
        let animation = read(&file(&[models, graph, shapes])).animation.unwrap();
        let frames = (0..animation.frame_count()).map(|frame| Scene::from(animation.grid_at(frame).unwrap()).bounds());
        let all = frames.flatten().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap();
        let (low, high) = animation.bounds().unwrap();
        assert!(
            low.cmple(all.0).all() && high.cmpge(all.1).all() && (is_nested || (low, high) == all),
            "round {round}"
        );
    }
}
