//! Damaged saves are refused, and a failed save leaves the old one whole.

use std::io::{self, Cursor, Write};

use proptest::prelude::*;
use voxcast::Palette;
use voxcast::formats::ErrorKind;
use voxcast::formats::vxc::{self, Reader};

use crate::specification::{Draft, Page};
use crate::{bytes_of, seeded};

const SAVE: &[u8] = include_bytes!("version-1.vxc");

fn refusal(bytes: &[u8]) -> vxc::Error {
    vxc::read(bytes, Palette::new()).expect_err("the damage went unnoticed")
}

#[test]
fn every_truncation_is_detected() {
    for length in 0..SAVE.len() {
        let error = refusal(&SAVE[..length]);
        assert!(error.to_string().contains("cut short"), "{length} bytes: {error}");
        assert!(Reader::new(Cursor::new(&SAVE[..length]), Palette::new()).is_err());
    }
}

#[test]
fn every_flipped_bit_is_detected() {
    for bit in 0..8 * SAVE.len() {
        let mut bytes = SAVE.to_vec();
        bytes[bit / 8] ^= 1 << (bit % 8);
        let expected = if bit < 8 * vxc::MAGIC.len() { ErrorKind::Unsupported } else { ErrorKind::Damaged };
        assert_eq!(refusal(&bytes).kind(), expected, "bit {bit}");
    }
}

#[test]
fn added_and_dropped_bytes_are_detected() {
    for at in 0..SAVE.len() {
        refusal(&[&SAVE[..=at], &[0], &SAVE[at + 1..]].concat());
        refusal(&[&SAVE[..at], &SAVE[at + 1..]].concat());
    }
    refusal(&SAVE.repeat(2));
}

#[test]
fn a_damaged_page_spoils_only_its_own_chunks_and_the_error_names_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut bytes) = (folder.path().join("my world.vxc"), SAVE.to_vec());
    bytes[20] ^= 1;
    std::fs::write(&path, bytes).unwrap();
    let reader = Reader::open(&path, Palette::new()).unwrap();
    assert!(reader.chunk(0, [0, 0, 0].into()).unwrap().is_some());
    let message = reader.chunk(0, [1, 0, -4].into()).unwrap_err().to_string();
    assert!(
        message.contains("my world.vxc") && message.contains("byte 16") && message.contains("checksum"),
        "{message}"
    );
}

#[test]
fn a_newer_version_is_refused_by_name() {
    let error = refusal(&Draft { version: 3, ..Draft::sample() }.seal());
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(error.to_string().contains("version 3") && error.to_string().contains("up to version 2"), "{error}");
}

#[test]
fn lies_behind_correct_checksums_are_refused() {
    let check = |lie: &dyn Fn(&mut Draft), cause: &str| {
        let mut draft = Draft::sample();
        lie(&mut draft);
        let message = refusal(&draft.seal()).to_string();
        assert!(message.contains(cause), "{message}");
    };
    let bomb = Page { key: [0; 3], present: u64::MAX, weight: 64 * 16385, contents: vec![0; 64 * 16385] };
    check(&|draft| (draft.grids[1], draft.pads) = (vec![bomb.clone()], false), "128 times its length");
    check(&|draft| draft.grids[1] = vec![Page { weight: 320, ..bomb.clone() }], "at most 320 bytes");
    check(&|draft| draft.grids[0][1].weight = 500, "does not hold what its entry says");
    check(&|draft| draft.blocks[..4].fill(0xFF), "4294967295 blocks");
    check(&|draft| draft.rest[..4].fill(0xFF), "4294967295 objects");
    check(&|draft| draft.rest[4] = 2, "grid 2 is used, and there are 2");
    check(&|draft| draft.grids[1][0].key[1] = 1 << 25, "beyond the cells");
    check(&|draft| draft.grids[0].reverse(), "out of order");
    check(&|draft| draft.grids[0][0].contents[1] = 3, "none of 3 blocks");
    check(&|draft| draft.grids[0][1].contents[14] = 3, "entry 3 of a palette of 3");
    check(&|draft| draft.grids[0][1].contents[17] = 16, "more than 4096 cells");
}

#[test]
fn too_many_chunks_are_refused_before_any_is_read() {
    let empty = Page { key: [0; 3], present: u64::MAX, weight: 0, contents: Vec::new() };
    let pages = (0..=1 << 19).map(|y| Page { key: [0, y, 0], ..empty.clone() }).collect();
    let error = refusal(&Draft { grids: vec![pages], ..Draft::sample() }.seal());
    assert_eq!(error.kind(), ErrorKind::TooLarge, "{error}");
    assert!(error.to_string().contains("33554496 chunks"), "{error}");
}

proptest! {
    #![proptest_config(seeded(3000))]

    /// Checksums stop mutations of a file at the door, so these are made before sealing.
    #[test]
    fn mutated_contents_are_refused_or_make_a_world_that_saves(
        mutations in prop::collection::vec((0..5usize, any::<prop::sample::Index>(), any::<u8>(), 0..8), 1..4),
    ) {
        let mut draft = Draft::sample();
        for (part, at, byte, how) in mutations {
            let bytes = match part {
                0 => &mut draft.blocks,
                1 => &mut draft.rest,
                _ => &mut draft.grids[part / 4][part % 2].contents,
            };
            let at = at.index(if how < 3 { bytes.len().min(32) } else { bytes.len() });
            match how {
                0 | 3 => bytes.insert(at, byte),
                4 => bytes.truncate(at + 1),
                _ => bytes[at] = byte,
            }
        }
        if let Ok(world) = vxc::read(&draft.seal(), Palette::new()) {
            let bytes = bytes_of(&world);
            prop_assert!(bytes_of(&vxc::read(&bytes, Palette::new()).unwrap()) == bytes);
        }
    }
}

/// Passes on a number of bytes, and then fails as a full disk does.
struct Filling<W>(W, usize);

impl<W: Write> Write for Filling<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let room = bytes.len().min(self.1);
        self.1 -= room;
        if room == 0 { Err(io::ErrorKind::StorageFull.into()) } else { self.0.write_all(&bytes[..room]).map(|()| room) }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[test]
fn a_disk_that_fills_in_mid_save_leaves_the_old_save_and_no_litter() {
    let folder = tempfile::tempdir().unwrap();
    let (path, world) = (folder.path().join("world.vxc"), vxc::read(SAVE, Palette::new()).unwrap());
    std::fs::write(&path, "the old save").unwrap();
    for room in (0..bytes_of(&world).len()).rev().step_by(97) {
        let error = voxcast::write_atomically(&path, |file| world.write(Filling(file, room))).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Io(io::ErrorKind::StorageFull));
        assert_eq!(std::fs::read(&path).unwrap(), b"the old save");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    world.save(&path).unwrap();
    crate::specification::check_sample(&vxc::load(&path, Palette::new()).unwrap());
}
