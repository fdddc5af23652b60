//! Edits as bytes: their size, what is refused, and peers that end up equal.

use voxcast::formats::ErrorKind;
use voxcast::glam::{IVec3, ivec3};
use voxcast::terrain::Terrain;
use voxcast::world::{EditError, Patch};
use voxcast::{CellBox, Chunk, Grid, Material, Palette, Shape, Voxel};

use crate::common::Random;

/// Gives a body the header and the checksum that the manual specifies.
fn sealed(coding: u8, body: &[u8]) -> Vec<u8> {
    let bytes = [&[0xD7, 1, coding], body].concat();
    [&bytes[..], &crc32fast::hash(&bytes).to_le_bytes()].concat()
}

/// Every kind of edit and of voxel, in under 600 bytes before compression.
fn sample(palette: &mut Palette) -> Patch {
    let stairs = Voxel::named(palette, "core:plank_stairs[facing=west]").unwrap();
    let glass = Voxel::with_material(palette, Material::glass([1, 2, 3]));
    Patch::new()
        .fill(CellBox::new([-3; 3], [3; 3]), stairs)
        .paint(Shape::sphere([0.5; 3], 2.0), glass)
        .set([i32::MIN, 0, i32::MAX], Voxel::color([4, 5, 6]))
        .insert_chunk(ivec3(9, -9, 0), Chunk::uniform(glass))
        .erase(&Grid::from_iter([(IVec3::ONE, glass)]))
}

#[test]
fn one_voxel_takes_at_most_48_bytes_and_a_carved_sphere_4_kib() {
    let mut palette = Palette::builtin();
    let blocks = palette.blocks().map(|(id, _)| Voxel::block(id));
    for voxel in blocks.chain([Voxel::EMPTY, Voxel::color([255; 3])]) {
        let patch = Patch::new().set([i32::MIN, i32::MAX, i32::MIN], voxel);
        let bytes = patch.to_bytes(&palette).unwrap();
        assert!(bytes.len() <= 48, "{} bytes for {:?}", bytes.len(), palette.stable_id(voxel.as_block().unwrap()));
        assert_eq!(Patch::from_bytes(&bytes, &mut palette.clone()).unwrap(), patch);
    }
    let sphere = Shape::sphere([5.3, 40.1, -7.7], 32.0);
    assert_eq!(Patch::new().carve(sphere).to_bytes(&palette).unwrap().len(), 43);

    // A record holds the cells and not the shape.
    let mut land = Terrain::new(1, &mut palette).generate(sphere.bounds().unwrap());
    let mut peer = land.clone();
    let (_, edit) = land.record(|grid| grid.carve(sphere));
    assert!(peer.solid_count() - land.solid_count() > 100_000);
    let bytes = Patch::from(&edit).to_bytes(&palette).unwrap();
    peer.apply(&Patch::from_bytes(&bytes, &mut palette).unwrap()).unwrap();
    assert_eq!(peer, land);
    assert!(bytes.len() <= 4096, "{} bytes", bytes.len());
}

#[test]
fn bytes_written_from_the_manual_are_read() {
    let body = [&[2, 3][..], b"a:b", &[2, 128, 131], &[0, 2, 1, 0xAC, 0x02, 3], &[1, 0, 0, 0, 0, 2, 0, 0, 2]].concat();
    let (mut grid, mut palette) = (Grid::new(), Palette::builtin());
    grid.apply(&Patch::from_bytes(&sealed(0, &body), &mut palette).unwrap()).unwrap();
    let [unknown, stone] = ["a:b", "core:stone"].map(|id| Voxel::named(&palette, id).unwrap());
    assert_eq!(grid, Grid::from_iter([(ivec3(1, -1, 150), stone), (IVec3::ZERO, unknown), (IVec3::X, unknown)]));
}

#[test]
fn damaged_bytes_are_refused_and_change_nothing() {
    let mut palette = Palette::builtin();
    let (bytes, mut peer) = (sample(&mut palette).to_bytes(&palette).unwrap(), Palette::new());
    let revision = peer.revision();
    for at in 0..bytes.len() {
        assert!(Patch::from_bytes(&bytes[..at], &mut peer).is_err());
        for bit in 0..8 {
            let mut flipped = bytes.clone();
            flipped[at] ^= 1 << bit;
            assert!(Patch::from_bytes(&flipped, &mut peer).is_err());
        }
    }
    assert_eq!(peer.revision(), revision);

    // Behind a valid checksum, a change is either refused or another patch that works.
    let (body, mut random, mut refused) = (zstd::decode_all(&bytes[3..bytes.len() - 4]).unwrap(), Random(2), 0);
    for _ in 0..1500 {
        let (mut body, mut peer) = (body.clone(), Palette::new());
        body[random.below(170) as usize] = random.bits() as u8;
        match Patch::from_bytes(&sealed(0, &body), &mut peer) {
            Ok(patch) => _ = patch.to_bytes(&peer).unwrap(),
            Err(_) => {
                assert_eq!(peer.blocks().len(), 0);
                refused += 1;
            }
        }
    }
    assert!((200..1400).contains(&refused), "{refused}");
}

#[test]
fn a_refusal_names_the_cause() {
    let vast_box = [&[0, 1, 0, 0, 0, 0][..], &[0xfe, 0xff, 0xff, 0xff, 0x0f].repeat(3), &[0]].concat();
    let bomb = zstd::bulk::compress(&vec![0; (1 << 26) + 1], 1).unwrap();
    let no_radius = [&[0, 1, 1][..], &[0; 24], &f64::NAN.to_le_bytes(), &[0]].concat();
    for (bytes, kind, words) in [
        (sealed(0, &vast_box), ErrorKind::TooLarge, "may span 65536"),
        (sealed(1, &bomb), ErrorKind::TooLarge, "limit of a patch is 67108864"),
        (sealed(0, &[0xff, 0xff, 0x7f]), ErrorKind::TooLarge, "2097151 blocks"),
        (sealed(0, &no_radius), ErrorKind::Damaged, "finite radius"),
        (sealed(0, &[0, 0, 0, 0, 0, 2]), ErrorKind::Damaged, "the patch is damaged: the voxel"),
        (sealed(0, &[0, 3, 0xfe, 0xff, 0xff, 0xff, 0x0f, 0, 0, 1, 0, 0, 0, 0]), ErrorKind::Damaged, "lie beyond"),
        (vec![0xD7, 2, 0, 0, 0, 0, 0, 0], ErrorKind::Unsupported, "version 2"),
        (b"GET / HTTP/1.1".to_vec(), ErrorKind::Unsupported, "not a voxcast patch"),
    ] {
        let error = Patch::from_bytes(&bytes, &mut Palette::new()).unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(words), "{error}");
    }

    let (mut grid, red) = (Grid::new(), Voxel::color([255, 0, 0]));
    let too_large = Patch::new().set([0; 3], red).fill(CellBox::new([0; 3], [1000; 3]), red);
    assert!(matches!(grid.apply(&too_large), Err(EditError::PatchTooLarge { .. })) && grid.is_empty());
    assert_eq!(too_large.to_bytes(&Palette::new()).unwrap_err().kind(), ErrorKind::TooLarge);
}
