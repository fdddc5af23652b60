//! Files that keep their parts, as `dot_vox` reads them before and after.

use std::io::Read;

use dot_vox::{DotVoxData, SceneNode};
use voxcast::blocks::Turn;
use voxcast::formats::vxc::World;
use voxcast::formats::{self, ErrorKind, Format, LoadOptions};
use voxcast::glam::{DVec3, IVec3};
use voxcast::world::{Document, GridId};
use voxcast::{Camera, CellBox, Face, Frame, Material, Mode, Scene, Voxel};

use crate::build::vox::*;
use crate::build::words;
use crate::common::{render, upload};
use crate::vox::{dot, red_ramp, z_up};
use crate::{Dice, assert_warned, colors, materials, only_grid, read};

pub fn open(bytes: &[u8]) -> World {
    let loaded = formats::read(bytes, &LoadOptions::new().parts(true)).unwrap();
    let mut world = World::new(loaded.scene);
    world.document = loaded.document;
    world
}

fn both(world: &mut World) -> (&mut Document, &mut Scene) {
    (world.document.as_mut().unwrap(), &mut world.scene)
}

fn model_of(document: &Document, name: &str) -> GridId {
    document[document.find(name).unwrap()].models().unwrap().held_at(0)
}

/// The file and the warnings.
pub fn saved(world: &World, format: Format) -> (Vec<u8>, Vec<String>) {
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let warnings = formats::save_world(&path, format, world).unwrap();
    assert_eq!(formats::losses(format, world).unwrap(), warnings);
    (std::fs::read(path).unwrap(), warnings)
}

fn flat(scene: &Scene) -> Scene {
    Scene::from_grid(formats::flatten(scene).unwrap(), scene.palette().clone())
}

/// What `dot_vox` reads, with the voxels in order.
fn judged(bytes: &[u8]) -> DotVoxData {
    let mut data = dot_vox::load_bytes(bytes).unwrap();
    data.models.iter_mut().for_each(|model| model.voxels.sort_by_key(|it| [it.x, it.y, it.z]));
    data
}

/// Every record but the lists of voxels, for what `dot_vox` passes over. Packed models are unpacked.
fn other_records(bytes: &[u8]) -> Vec<Vec<u8>> {
    let (mut rest, mut records) = (&bytes[20..], Vec::new());
    while let Some(header) = rest.get(..12) {
        let word = |at: usize| u32::from_le_bytes(rest[at..at + 4].try_into().unwrap()) as usize;
        let (record, after) = rest.split_at(12 + word(4) + word(8));
        match &header[..4] {
            b"XYZI" | b"nTRN" | b"nGRP" | b"nSHP" => {}
            b"TDCZ" => {
                let mut cells = vec![0; word(12) * word(16) * word(20)];
                flate2::read::ZlibDecoder::new(&record[24..]).read_exact(&mut cells).unwrap();
                records.push(cells);
            }
            _ => records.push(record.to_vec()),
        }
        rest = after;
    }
    records
}

/// Checks `.vox` → `.vox` and `.vox` → `.vxc` → `.vox`, and returns the result.
pub fn assert_survives(name: &str, bytes: &[u8]) -> Vec<u8> {
    let world = open(bytes);
    let (direct, warnings) = saved(&world, Format::Vox);
    assert_eq!(warnings, [""; 0], "{name}");
    assert!(judged(&direct) == judged(bytes), "{name}: dot_vox reads another scene");
    assert!(other_records(&direct) == other_records(bytes), "{name}: another record has changed");
    assert!(direct.len() * 10 <= bytes.len() * 11, "{name}: {} bytes became {}", bytes.len(), direct.len());
    let save = saved(&world, Format::Vxc).0;
    assert!(saved(&open(&save), Format::Vox).0 == direct, "{name}: it differs after a .vxc");
    // With the file's palette, equal materials are equal blocks.
    let truth = read(bytes).scene;
    let flattened = formats::read(&save, &LoadOptions::new().palette(truth.palette().clone())).unwrap().scene;
    assert!(only_grid(&flattened) == only_grid(&truth), "{name}: the .vxc flattens otherwise");
    direct
}

/// A house with a mirrored door that swings, two chairs of one model, a hidden ghost and a model that nothing shows.
/// Colours 1, 2 and 9 look alike.
pub fn house() -> Vec<u8> {
    let named_layer = |id, pairs: Pairs| record("LAYR", &[words(&[id]), dict(pairs), words(&[-1])].concat());
    let lens = [("_mode", "pers"), ("_focus", "1 2 3"), ("_angle", "-30 90 0"), ("_radius", "40"), ("_fov", "30")];
    let swing: [Pairs; 2] =
        [&[("_f", "4"), ("_t", "9 4 0"), ("_r", "17")], &[("_f", "0"), ("_r", "20"), ("_t", "9 0 0")]];
    let mut palette: Vec<u8> = (1..=255).chain([0]).flat_map(|index| [index, 0, 0, 255]).collect();
    palette[4] = 1;
    palette[32] = 1;
    file(&[
        record("META", &dict(&[("_anim_range", "0 6")])),
        model([5, 4, 3], &[[0, 0, 0, 1], [4, 0, 0, 2], [2, 3, 1, 9], [4, 3, 2, 3]]),
        model([1, 3, 4], &[[0, 0, 0, 4], [0, 2, 3, 5]]),
        model([2, 2, 2], &[[1, 0, 0, 6], [0, 1, 1, 2]]),
        dot(7),
        dot(8),
        transform(0, 1, -1, &[], &[&[]]),
        group(1, &[], &[2, 4, 6, 12]),
        transform(2, 3, 0, &[("_name", "walls"), ("_mine", "kept")], &[&[("_r", "4"), ("_t", "0 0 1")]]),
        shape(3, &[], &[(0, 0)]),
        transform(4, 5, 0, &[("_name", "door"), ("_loop", "1")], &swing),
        shape(5, &[("_frm_id", "0")], &[(0, 1)]),
        transform(6, 7, 1, &[("_name", "chairs")], &[&[("_r", "33"), ("_t", "-8 0 0")]]),
        group(7, &[], &[8, 10]),
        transform(8, 9, -1, &[("_name", "chair")], &[&[]]),
        shape(9, &[], &[(0, 2)]),
        transform(10, 11, -1, &[("_name", "chair"), ("_hidden", "0")], &[&[("_t", "4 0 0")]]),
        shape(11, &[], &[(0, 2)]),
        transform(12, 13, 0, &[("_name", "ghost"), ("_hidden", "1")], &[&[("_t", "0 0 9")]]),
        shape(13, &[], &[(0, 3)]),
        named_layer(0, &[("_name", "shell"), ("_color", "1 2 3")]),
        named_layer(1, &[("_name", "furniture")]),
        named_layer(2, &[]),
        record("RGBA", &palette),
        record("IMAP", &(0..=255).rev().collect::<Vec<u8>>()),
        material(3, &[("_type", "_glass"), ("_trans", "0.50"), ("_att", "7")]),
        old_material(4, 1, 1.0, 0b10, &[0.25]),
        record("rCAM", &[words(&[3]), dict(&lens)].concat()),
        record("rOBJ", &dict(&[("_type", "_bloom"), ("_mix", "0.5")])),
        [b"WHAT", &*words(&[2, 12]), b"?!", &record("KID!", &[])].concat(),
    ])
}

/// Parts that overlap, turned and mirrored at random in nested groups. Some move, and some swap their models.
fn random_scene(dice: &mut Dice) -> Vec<u8> {
    let mut records = Vec::new();
    for _ in 0..4 {
        let size = [0; 3].map(|_| 3 + dice.below(6) as i32);
        let cells = CellBox::new([0; 3], IVec3::from(size) - 1).cells();
        let voxels = cells.map(|at| [at.x as u8, at.y as u8, at.z as u8, dice.below(200) as u8]);
        records.push(model(size, &Vec::from_iter(voxels.filter(|voxel| voxel[3] > 40))));
    }
    for id in (0..16).step_by(2) {
        let keys = [0, 3].map(|frame| {
            let rotation = [4, 8, 1, 9, 2, 6][dice.below(6)] + 16 * dice.below(8);
            let place = [0; 3].map(|_| (dice.below(9) as i32 - 4).to_string()).join(" ");
            [frame.to_string(), rotation.to_string(), place]
        });
        let keys = keys.each_ref().map(|[frame, rotation, place]| [("_f", &**frame), ("_r", rotation), ("_t", place)]);
        records.push(transform(id, id + 1, -1, &[], &[&keys[0], &keys[1]]));
        records.push(match id {
            0 => group(1, &[], &[2, 4, 6, 8]),
            4 => group(5, &[], &[10, 12, 14]),
            _ => shape(id + 1, &[], &[0, 2].map(|frame| (frame, dice.below(4) as i32))),
        });
    }
    records.push(record(
        "RGBA",
        &Vec::from_iter((0..256).flat_map(|_| [0; 3].map(|_| dice.below(6) as u8 * 50).into_iter().chain([255]))),
    ));
    let mut bytes = file(&records);
    bytes[4] = [150, 200][dice.below(2)];
    bytes
}

#[test]
fn a_file_that_is_not_edited_comes_back_byte_for_byte() {
    let shared = [group(1, &[], &[2, 4]), transform(2, 3, -1, &[], &[&[]]), shape(3, &[], &[(0, 0)])].concat();
    let shared = [transform(0, 1, -1, &[], &[&[]]), shared, transform(4, 3, -1, &[], &[&[("_t", "5 0 0")]])].concat();
    let frames = file(&[record("PACK", &words(&[2])), dot(1), dot(2)]);
    for bytes in [house(), file(&[dot(1), shared]), frames, file(&[dot(200)]), file(&[])] {
        assert!(assert_survives("a sample", &bytes) == bytes);
    }
    let mut dice = Dice(1);
    (0..10).for_each(|_| _ = assert_survives("a random scene", &random_scene(&mut dice)));
    assert_survives("a packed model", &file(&[packed_model([300, 2, 1], &[[0, 5, 6]; 200].concat()), red_ramp()]));
}

#[test]
fn a_name_that_is_not_utf8_keeps_its_bytes() {
    let mut bytes = house();
    let at = bytes.windows(5).position(|name| name == b"walls").unwrap();
    bytes[at + 1] = 0xe4;
    let world = open(&bytes);
    assert!(world.document.as_ref().unwrap().find("w\u{fffd}lls").is_some());
    assert!(saved(&open(&saved(&world, Format::Vxc).0), Format::Vox).0 == bytes);
}

#[test]
fn the_document_says_what_the_file_does() {
    let document = open(&house()).document.unwrap();
    let names: Vec<_> = document.parts().map(|(id, part)| (&*part.name, document.ancestry(id).count())).collect();
    assert_eq!(names, [("", 1), ("walls", 2), ("door", 2), ("chairs", 2), ("chair", 3), ("chair", 3), ("ghost", 2)]);
    assert_eq!(Vec::from_iter(document.layers().iter().map(|it| &it.name)), ["shell", "furniture", "2"]);
    assert_eq!((document.models().len(), document.frame_count(), document.swatches().order()[1]), (5, 7, 254));
    assert_eq!(document.models()[0].canvas(), Some(CellBox::new([-2, -1, -2], [2, 1, 1])));
    let camera = document.cameras()[0];
    let eye = camera.focus + camera.rotation * DVec3::Z * camera.distance;
    assert!(camera.id == 3 && eye.abs_diff_eq(DVec3::new(1.0 + 1200f64.sqrt(), 23.0, -2.0), 1e-9), "{eye}");

    let [by_parts, flat] =
        [true, false].map(|parts| formats::read(&house(), &LoadOptions::new().parts(parts)).unwrap());
    assert_eq!(format!("{:?}", by_parts.outline), format!("{:?}", flat.outline));
}

#[test]
fn every_frame_by_parts_has_the_cells_of_the_flattened_one() {
    let mut dice = Dice(2);
    for _ in 0..20 {
        let bytes = random_scene(&mut dice);
        let (mut world, animation) = (open(&bytes), read(&bytes).animation.unwrap());
        let of_save = read(&saved(&world, Format::Vxc).0).animation.unwrap();
        assert_eq!(of_save.bounds(), animation.bounds());
        for frame in 0..4 {
            let (document, scene) = both(&mut world);
            document.show_frame(frame, scene);
            let truth = animation.grid_at(frame).unwrap();
            assert!(colors(&flat(scene)) == colors(&truth.clone().into()) && of_save.grid_at(frame).unwrap() == truth);
        }
    }
}

/// Returns the number of pixels that show something, and of those that differ.
pub fn compare_pictures(by_parts: &Scene, flat: &Scene, side: u32) -> (usize, usize) {
    let camera = Camera::looking_at([31.3, 22.7, 40.9], [0.0; 3]).framing(flat, 1.0);
    let mut frame = Frame::new(camera).with_mode(Mode::Albedo);
    frame.samples = Some(1);
    let [found, truth] = [by_parts, flat].map(|scene| render(scene, &frame, [side; 2]));
    let differs = |&at: &usize| {
        let [a, b] = [found.depth[at], truth.depth[at]];
        found.color[at] != truth.color[at] || (a != b && (a - b).abs() > 1e-4 * b.min(a))
    };
    (truth.depth.iter().filter(|depth| depth.is_finite()).count(), (0..truth.depth.len()).filter(differs).count())
}

#[test]
fn parts_are_drawn_with_the_albedo_and_depth_of_the_flattened_scene() {
    let mut dice = Dice(3);
    for _ in 0..4 {
        let bytes = random_scene(&mut dice);
        let (shown, differing) = compare_pictures(&open(&bytes).scene, &read(&bytes).scene, 96);
        assert!(shown > 1500 && differing <= 2, "{differing} of {shown} pixels");
    }
}

#[test]
fn playing_uploads_no_voxels() {
    let mut world = open(&random_scene(&mut Dice(4)));
    let (document, scene) = both(&mut world);
    let mut headless = upload(scene);
    while headless.update(scene).unwrap().bytes > 0 {}
    for frame in [1, 2, 3, 0] {
        document.show_frame(frame, scene);
        let stats = headless.update(scene).unwrap();
        assert!(stats.changed_picture && stats.voxel_bytes == 0, "{stats:?}");
    }
}

#[test]
fn an_edit_changes_only_the_model_that_it_touched() {
    let mut world = open(&house());
    let (document, scene) = both(&mut world);
    let (walls, twin) = (model_of(document, "walls"), document.swatches().voxel(9, scene.palette_mut()));
    scene[walls].set([-1, -1, 1], twin);
    let mut expected = judged(&house());
    expected.models[0].voxels.insert(1, dot_vox::Voxel { x: 1, y: 0, z: 0, i: 8 });
    assert!(judged(&saved(&world, Format::Vox).0) == expected);

    // Beyond its canvas, the model grows round its pivot.
    world.scene[walls].set([7, -20, 3], Voxel::color([1, 2, 3]));
    let (bytes, warnings) = saved(&world, Format::Vox);
    assert_warned(&warnings, "unused ones in the palette, at: 255");
    let grown = judged(&bytes);
    assert!(grown.scenes == expected.scenes && grown.models[1..] == expected.models[1..]);
    assert!(grown.palette[..254] == expected.palette[..254] && grown.materials == expected.materials);
    assert!(materials(&read(&bytes).scene) == materials(&flat(&world.scene)));
}

#[test]
fn a_model_that_outgrows_the_format_is_cut_up_in_every_frame() {
    let mut world = open(&file(&[dot(1), dot(2), dot(3), red_ramp()]));
    let (document, scene) = both(&mut world);
    scene[document.models()[1].grid].fill(CellBox::new([-300, 5, 0], [300, 6, 1]), Voxel::color([9, 0, 0])).unwrap();
    let (bytes, warnings) = saved(&world, Format::Vox);
    assert_warned(&warnings, "groups of pieces: 1");
    assert!(judged(&bytes).models.iter().all(|model| model.size.x <= 256));
    let animation = read(&bytes).animation.unwrap();
    for frame in 0..3 {
        let (document, scene) = both(&mut world);
        document.show_frame(frame, scene);
        assert!(animation.grid_at(frame).unwrap() == formats::flatten(scene).unwrap(), "frame {frame}");
    }
}

#[test]
fn colours_beyond_a_full_palette_join_the_nearest() {
    let voxels = Vec::from_iter((1..=255).map(|index| [index, 0, 0, index]));
    let mut world = open(&file(&[model([256, 1, 1], &voxels), red_ramp()]));
    let grid = world.scene.first_grid().unwrap();
    world.scene[grid].set([-128, 0, -1], Voxel::color([77, 5, 0]));
    let (bytes, warnings) = saved(&world, Format::Vox);
    assert_warned(&warnings, "1 colours became the nearest that it has; no channel moved by more than 5");
    assert_eq!(colors(&read(&bytes).scene)[&[-128, 0, -1]], [77, 0, 0]);
}

#[test]
fn edits_of_parts_are_written() {
    let mut world = open(&house());
    let (document, scene) = both(&mut world);
    let [chair, door, walls, ghost] = ["chair", "door", "walls", "ghost"].map(|name| document.find(name).unwrap());
    let (before, turn) = (document.pose_in_scene(chair), Turn::clockwise(Face::PosY, 1).then(Turn::mirror(Face::PosY)));
    let copy = document.duplicate(chair).unwrap();
    document[copy].name = "stool".into();
    document.translate(copy, [0, 7, 2]);
    document.turn(copy, turn);
    let after = document.pose_in_scene(copy);
    assert_eq!((after.turn, (after.translation - before.translation).to_array()), (before.turn.then(turn), [0, 7, 2]));
    document.delete(door);
    document[walls].hidden = true;
    document[ghost].hidden = false;
    document.layers_mut()[2].hidden = true;
    document.arrange(scene);

    let bytes = saved(&open(&saved(&world, Format::Vxc).0), Format::Vox).0;
    assert!(materials(&read(&bytes).scene) == materials(&flat(&world.scene)));
    let data = judged(&bytes);
    let names = data.scenes.iter().filter_map(|node| match node {
        SceneNode::Transform { attributes, .. } => attributes.get("_name"),
        _ => None,
    });
    assert_eq!(Vec::from_iter(names), ["walls", "chairs", "chair", "chair", "ghost", "stool"]);
    assert!(data.models.len() == 4 && data.layers[2].hidden());
    assert_survives("the edited house", &bytes);
}

#[test]
fn a_swatch_changes_apart_from_those_that_look_like_it() {
    let mut world = open(&house());
    let (document, scene) = both(&mut world);
    let (glass, lamp) = (Material::glass([1, 0, 0]), Material::emissive([4, 5, 6], 3.0));
    assert_eq!(document.set_swatch(1, glass, scene).len(), 2);
    document.set_swatch(4, lamp, scene);
    let bytes = saved(&open(&saved(&world, Format::Vxc).0), Format::Vox).0;
    assert!(judged(&bytes).models == judged(&house()).models);
    let found = Vec::from_iter(materials(&read(&bytes).scene).into_values());
    let count = |material| found.iter().filter(|&&it| it == material).count();
    assert_eq!([glass, lamp, Material::matte([1, 0, 0])].map(count), [1, 1, 4]);
}

#[test]
fn parts_and_layers_are_chosen_by_name() {
    let reds = |options: LoadOptions| {
        let mut reds =
            Vec::from_iter(z_up(colors(&formats::read(&house(), &options).unwrap().scene)).iter().map(|it| it.1));
        reds.sort_unstable();
        reds
    };
    assert_eq!(reds(LoadOptions::new().hide(["walls", "chair"])), [4, 5]);
    assert_eq!(reds(LoadOptions::new().hide(["shell"])), [1, 1, 6, 6]);
    assert_eq!(reds(LoadOptions::new().only(["ghost", "chairs"])), [1, 1, 6, 6, 7]);
    assert_eq!(reds(LoadOptions::new().only(["shell"]).hide(["door"])), [1, 1, 1, 3]);
    let error = formats::read(&house(), &LoadOptions::new().only(["Door"])).unwrap_err();
    assert!(error.kind() == ErrorKind::NoSuchPart && error.to_string().contains("\"chairs\", \"door\""), "{error}");
}

#[test]
fn a_new_document_is_saved_with_no_warning() {
    let mut world = World::new(Scene::new());
    world.document = Some(Document::new(&mut world.scene));
    let grid = world.scene.first_grid().unwrap();
    world.scene[grid].fill(CellBox::new([-3, 0, -9], [2, 4, 1]), Voxel::color([1, 2, 3])).unwrap();
    let (bytes, warnings) = saved(&world, Format::Vox);
    assert!(warnings.is_empty() && colors(&read(&bytes).scene) == colors(&world.scene), "{warnings:?}");
    assert_eq!(judged(&bytes).scenes.len(), 4);
}

#[test]
fn stretches_and_priorities_are_saved() {
    let mut scene = read(&file(&[model([2, 1, 1], &[[0, 0, 0, 1], [1, 0, 0, 2]]), red_ramp()])).scene;
    let mirrored = *scene.objects().next().unwrap().1;
    let plain = scene.add_object(mirrored);
    let first = scene.objects_mut().next().unwrap().1;
    first.stretch = DVec3::new(-2.0, 1.0, 1.0);
    first.priority = 7;
    let world = World::new(scene);
    let back = read(&saved(&world, Format::Vxc).0).scene;
    assert!(back.objects().map(|it| it.1).eq(world.scene.objects().map(|it| it.1)) && back[plain].priority == 0);
    let merged = z_up(colors(&read(&saved(&world, Format::Vox).0).scene));
    assert_eq!(merged, [([-2, 0, 0], 2), ([-1, 0, 0], 2), ([0, 0, 0], 1), ([1, 0, 0], 1)]);
}

#[test]
fn a_damaged_file_is_refused_or_written_so_that_it_opens() {
    let (mut dice, house, mut opened) = (Dice(5), house(), 0);
    for _ in 0..400 {
        let mut bytes = house.clone();
        (0..2).for_each(|_| bytes[20 + dice.below(1100)] = [0, 1, 2, 7, 48, 255][dice.below(6)]);
        if formats::read(&bytes, &LoadOptions::new().parts(true)).is_ok() {
            let mut save = Vec::new();
            open(&bytes).write(&mut save).unwrap();
            assert!(materials(&read(&save).scene) == materials(&read(&bytes).scene));
            opened += 1;
        }
    }
    assert!((20..390).contains(&opened), "{opened}");
    let cycle = file(&[transform(0, 1, -1, &[("_hidden", "1")], &[]), group(1, &[], &[0])]);
    assert!(formats::read(&cycle, &LoadOptions::new().parts(true)).unwrap_err().to_string().contains("cycle"));
}
