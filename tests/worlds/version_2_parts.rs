//! Saves with parts, stretched objects and colours that look alike.

use voxcast::formats::vxc::{self, World};
use voxcast::glam::DVec3;
use voxcast::{Palette, Voxel};

use crate::bytes_of;
use crate::specification::{Draft, Page, Part};

/// What voxcast wrote of [`sample`] when parts were new. Every later voxcast must read it.
const SAVE: &[u8] = include_bytes!("version-2-parts.vxc");

fn record(tag: &[u8; 4], contents: Vec<u8>) -> Vec<u8> {
    bytes![tag.to_vec(), contents.len() as u32, 0u32, contents]
}

/// A `.vox` file of one hidden layer, and a door that glides from x = 5 to 9 in four frames.
fn vox_without_voxels() -> Vec<u8> {
    let keys = bytes![2u32, bytes![1u32, "_t", "5 0 0"], bytes![2u32, "_f", "4", "_t", "9 0 0"]];
    let records = bytes![
        record(b"SIZE", bytes![2u32, 2u32, 2u32]),
        record(b"XYZI", vec![]),
        record(b"nTRN", bytes![0u32, 1u32, "_name", "door", 1u32, -1i32, -1i32, keys]),
        record(b"nSHP", bytes![1u32, 0u32, 1u32, 0u32, 0u32]),
        record(b"LAYR", bytes![3u32, 2u32, "_name", "attic", "_hidden", "1", -1i32]),
        record(b"mine", vec![7, 8, 9]),
    ];
    bytes![b"VOX ".to_vec(), 200u32, b"MAIN".to_vec(), 0u32, records.len() as u32, records]
}

fn sample() -> Draft {
    let section = |tag: &[u8; 4], contents: Vec<u8>| bytes![tag.to_vec(), contents.len() as u32, contents];
    let objects = section(b"OBJS", bytes![1u32, 0u32, -1.0, 2.0, 0.5, 6u32]);
    let parts = section(b"PART", bytes![1u32, 1u32, vox_without_voxels().len() as u32, vox_without_voxels()]);
    let twin = bytes![4u8, 9u8, vec![9, 8, 7, 1], 0f32, 1f32, 0f32, 1f32, 0f32, 1.5f32];
    let grid = |voxel: u32| vec![Page { key: [0; 3], present: 1, weight: 5, contents: bytes![1u8, voxel] }];
    Draft {
        version: 2,
        blocks: bytes![2u32, objects, parts, 1u32, twin],
        grids: vec![grid(0x0100_00FF), grid(0x8000_0000)],
        rest: bytes![1u32, bytes![0u32, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1u32, 1u8], 0u8, 0u8],
        pads: true,
    }
}

fn check_sample(bytes: &[u8]) -> World {
    let mut world = vxc::read(bytes, Palette::new()).unwrap();
    let (scene, document) = (&mut world.scene, world.document.as_mut().unwrap());
    let door = document.object_of(document.find("door").unwrap()).unwrap();
    let loose = Vec::from_iter(scene.objects().filter(|&(id, _)| id != door).map(|(_, object)| *object));
    assert_eq!(Vec::from_iter(loose.iter().map(|it| (it.stretch, it.priority))), [(DVec3::new(-1.0, 2.0, 0.5), 6)]);
    assert_eq!(scene[loose[0].grid].get([1; 3]), Voxel::color([255, 0, 0]));

    let wood = scene[scene[door].grid].get([1; 3]);
    assert!(wood.as_block().is_some() && wood.material(scene.palette()).unwrap().color == [9, 8, 7]);
    let layer = &document.layers()[0];
    assert_eq!((layer.id, &*layer.name, layer.hidden, document.frame_count()), (3, "attic", true, 5));
    document.show_frame(2, scene);
    assert_eq!(scene[door].transform.translation, DVec3::X * 7.0);
    world
}

#[test]
fn a_file_made_from_the_specification_reads_and_saves() {
    check_sample(&bytes_of(&check_sample(&sample().seal())));
}

#[test]
fn the_first_save_with_parts_opens_whole() {
    let (world, folder) = (check_sample(SAVE), tempfile::tempdir().unwrap());
    voxcast::formats::save_world(folder.path().join("door.vox"), voxcast::formats::Format::Vox, &world).unwrap();
    let (written, unknown) = (std::fs::read(folder.path().join("door.vox")).unwrap(), record(b"mine", vec![7, 8, 9]));
    assert!(written.windows(unknown.len()).any(|bytes| bytes == unknown));
}
