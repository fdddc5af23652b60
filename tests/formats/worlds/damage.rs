//! Regions that are damaged, half written, or made to do harm.

use voxcast::formats::{self, ErrorKind, LoadOptions};

use super::{World, floor, load};
use crate::build::anvil::{Column, Layout, STONE, compressed, region};
use crate::build::nbt::{Tag, compound, document, int, list, longs, state};
use crate::only_grid;

/// Three columns of a sector each, from byte 8,192.
fn sound() -> Vec<u8> {
    let file = region([0, 1, 2].map(|x| floor([x, 0], STONE, 1)));
    assert_eq!(file.len(), 5 * 4096);
    file
}

fn patched(at: usize, bytes: &[u8]) -> Vec<u8> {
    let mut file = sound();
    file[at..at + bytes.len()].copy_from_slice(bytes);
    file
}

fn with_last(data: Vec<u8>) -> Vec<u8> {
    region([floor([0, 0], STONE, 1), floor([1, 0], STONE, 1), ([2, 0], data)])
}

#[test]
fn a_bad_column_is_skipped_and_counted_and_the_rest_shows() {
    const LAST: usize = 4 * 4096;
    let section = |words: &[u64]| {
        let states = compound(&[("palette", list(&[state("air"), state("stone")])), ("data", longs(words))]);
        compressed(2, &document("", &[("sections", list(&[compound(&[("Y", int(0)), ("block_states", states)])]))]))
    };
    let padded =
        |claimed: i32, zeros| [&document("", &[])[..3], &[7, 0, 0], &claimed.to_be_bytes(), &vec![0; zeros]].concat();
    let mut bad_lz4 = compressed(4, &Column::new(Layout::Containers, [2, 0], &|_| STONE).to_nbt());
    bad_lz4[18] ^= 1;
    let huge_lz4 = [&b"\x04LZ4Block\x26\x01\0\0\0"[..], &i32::MAX.to_le_bytes(), &[0; 5]].concat();
    let many_sections = document("", &[("sections", list(&vec![compound(&[("Y", Tag(1, vec![0]))]); 600]))]);
    let empty_sections = document("", &[("sections", list(&vec![compound(&[]); 1_000_000]))]);
    for (file, cause) in [
        (patched(8, &[0, 9, 0, 1]), "starts at byte 9437184"),
        (patched(8, &[0, 0, 1, 1]), "starts at byte 4096"),
        (patched(8, &[0, 0, 3, 1]), "another column's"),
        (patched(LAST, &[0x7f, 0, 0, 0]), "2130706432 bytes, in 1 sectors"),
        (patched(LAST, &[0; 4096]), "has 0 bytes"),
        (patched(LAST + 4, &[9]), "compression is number 9"),
        (patched(LAST + 4, &[130]), "c.2.0.mcc"),
        (patched(LAST + 40, &[0xff; 8]), ""),
        (sound()[..LAST + 30].to_vec(), ""),
        (with_last(section(&[0; 100])), "100 words"),
        (with_last(section(&[7; 256])), "entry 7 of a palette of 2"),
        (with_last(compressed(2, &padded(1 << 30, 1 << 20))), "too large: at least 1073741834 bytes"),
        (with_last(compressed(2, &[0; 1 << 16])), "not NBT"),
        (with_last(compressed(2, &many_sections)), "at most 512"),
        (with_last(compressed(2, &empty_sections)), "at least 1000001 NBT values"),
        (with_last(bad_lz4), "checksum"),
        (with_last(huge_lz4), "too large: at least 2147483647 bytes"),
    ] {
        let world = World::new();
        let loaded = load(world.write("r.0.0.mca", file));
        let [warning] = &loaded.warnings[..] else { panic!("{cause}: {:?}", loaded.warnings) };
        assert!(
            warning.contains("skipped: 1; the first is chunk 2, 0 of r.0.0.mca") && warning.contains(cause),
            "{warning}"
        );
        assert_eq!(only_grid(&loaded.scene).solid_count(), 512, "{cause}");
    }
}

#[test]
fn a_length_that_is_one_short_and_a_cut_last_sector_are_no_damage() {
    let mut file = sound();
    let length = u32::from_be_bytes(file[4 * 4096..][..4].try_into().unwrap());
    file[4 * 4096..][..4].copy_from_slice(&(length - 1).to_be_bytes());
    let loaded = crate::read(&file[..4 * 4096 + 4 + length as usize]);
    assert_eq!((only_grid(&loaded.scene).solid_count(), loaded.warnings), (768, vec![]));
}

#[test]
fn all_slots_of_all_regions_share_one_warning() {
    let (world, mut file) = (World::new(), sound());
    file[..4096].copy_from_slice(&[0, 0, 2, 1].repeat(1024));
    world.write("region/r.0.0.mca", &file);
    world.write("region/r.1.0.mca", &file);
    world.write("region/r.2.0.mca", []);
    let loaded = load(world.root());
    assert!(matches!(&loaded.warnings[..], [only] if only.contains("skipped: 2046;")), "{:?}", loaded.warnings);
    assert_eq!(only_grid(&loaded.scene).solid_count(), 512);
}

#[test]
fn a_file_that_is_no_region_at_all_is_refused() {
    let world = World::new();
    for bytes in [b"hello".to_vec(), b"not a region ".repeat(2000)] {
        let error = formats::load(world.write("r.0.0.mca", bytes), &LoadOptions::new()).unwrap_err();
        assert!(error.kind() == ErrorKind::Damaged && error.to_string().contains("r.0.0.mca: "), "{error}");
    }
}
