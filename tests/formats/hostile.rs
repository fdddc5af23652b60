//! Files that are damaged, malicious or something else altogether.

use std::panic::catch_unwind;

use voxcast::formats::ErrorKind::{self, Damaged, TooLarge, Unsupported};
use voxcast::formats::{self, LoadOptions};

use crate::build::nbt::{self, Tag};
use crate::build::vox::*;
use crate::build::{gzip, samples, voxlap, words};
use crate::vox::dot;
use crate::{Dice, assert_refused, only_grid, read};

#[test]
fn every_truncation_of_every_format_is_refused() {
    for (extension, bytes) in samples() {
        let whole = read(&bytes).scene;
        assert!(!only_grid(&whole).is_empty());
        for length in 0..bytes.len() {
            let result = formats::read(&bytes[..length], &LoadOptions::new());
            // A region shows the chunks that are whole, and its end is only padding.
            if let ("mca", Ok(cut)) = (extension, &result) {
                let is_told = cut.warnings.iter().any(|warning| warning.contains("damaged"));
                assert!(is_told || only_grid(&cut.scene) == only_grid(&whole), "{length} bytes: {:?}", cut.warnings);
                continue;
            }
            // Mip levels are not counted, so a cut that leaves one level and 768 bytes makes a valid .kvx.
            let valid = extension == "kvx" && length == (bytes.len() - 768) / 2 + 768;
            assert_eq!(result.is_ok(), valid, "the first {length} bytes of a .{extension}");
        }
    }
}

#[test]
fn seeded_mutations_never_panic() {
    const EXTREMES: [i32; 7] = [0, -1, i32::MAX, i32::MIN, 255, 256, 65_536];
    let mut dice = Dice(4);
    for (extension, original) in samples() {
        let mut accepted = 0;
        for round in 0..600 {
            let mut bytes = original.clone();
            for _ in 0..=dice.below(3) {
                // Headers and counts gather at the start.
                let reach = if dice.below(2) == 0 { bytes.len() - 4 } else { 150.min(bytes.len() - 4) };
                let (at, extreme) = (dice.below(reach), EXTREMES[dice.below(EXTREMES.len())]);
                match dice.below(5) {
                    0 => bytes[at..at + 4].copy_from_slice(&extreme.to_le_bytes()),
                    1 => bytes[at..at + 4].copy_from_slice(&extreme.to_be_bytes()),
                    2 => bytes[at] ^= 1 << dice.below(8),
                    3 => bytes[at] = dice.below(256) as u8,
                    _ => drop(bytes.remove(at)),
                }
            }
            let outcome = catch_unwind(|| formats::read(&bytes, &LoadOptions::new()).is_ok());
            accepted += usize::from(outcome.unwrap_or_else(|_| panic!("round {round} of the .{extension}")));
        }
        assert!(accepted < 600, "no mutation of the .{extension} was noticed");
    }
}

fn with_word(mut bytes: Vec<u8>, at: usize, word: i32) -> Vec<u8> {
    bytes[at..at + 4].copy_from_slice(&word.to_le_bytes());
    bytes
}

fn nbt_with(tag: Tag) -> Vec<u8> {
    gzip(&nbt::document("Schematic", &[("Extra", tag)]))
}

#[test]
fn absurd_counts_and_sizes_are_refused() {
    let huge = words(&[i32::MAX]);
    assert_refused(&file(&[record("SIZE", &words(&[1; 3])), record("XYZI", &huge)]), Damaged, "2147483647 voxels");
    assert_refused(&file(&[record("nGRP", &[words(&[0, 0]), huge.clone()].concat())]), Damaged, "2147483647 children");
    assert_refused(&file(&[record("MATL", &[words(&[1]), huge].concat())]), Damaged, "2147483647 attributes");
    assert_refused(&file(&[model([i32::MAX; 3], &[])]), TooLarge, "the limit is 2048");
    assert_refused(&file(&[dot(1), shape(0, &[], &[(0, 0), (u32::MAX, 0)])]), TooLarge, "frames");
    assert_refused(&with_word(voxlap::kv6([1; 3], &[]), 28, i32::MAX), Damaged, "2147483647 voxels");
    assert_refused(&with_word(voxlap::kv6([1; 3], &[]), 4, i32::MAX), TooLarge, "the limit is 2048");
    assert_refused(&words(&[0x0907_2000, 1 << 30, 1 << 30].repeat(9)), TooLarge, "the limit is 4096");
    assert_refused(&nbt::schem(2, [u16::MAX; 3], &["stone"], &[0]), TooLarge, "chunks");
    assert_refused(&nbt_with(Tag(9, vec![0, 0x7f, 0xff, 0xff, 0xff])), TooLarge, "NBT values");
    assert_refused(&nbt_with(Tag(9, vec![0, 0, 0, 0, 1])), Damaged, "0 is not a type");
    assert_refused(&nbt_with(Tag(7, vec![0xff; 4])), Damaged, "-1 items");
}

#[test]
fn decompression_bombs_are_refused_by_what_they_declare() {
    // Gzip members may follow one another, so a gigabyte of zeros takes no time to make.
    let gigabyte = gzip(&[0; 1 << 20]).repeat(1024);
    let head = [&nbt::document("Schematic", &[])[..12], &[7, 0, 0], &(1_i32 << 30).to_be_bytes()].concat();
    assert_refused(&[gzip(&head), gigabyte.clone()].concat(), TooLarge, "the limit is 536870912");
    assert_refused(&gigabyte, Unsupported, "gzip archive");
    assert_refused(&file(&[packed_model([2048; 3], &[0; 99])]), TooLarge, "cells in packed models");
}

#[test]
fn deep_nesting_is_refused() {
    let chain: Vec<_> = (0..50_000).map(|id| group(id, &[], &[id + 1])).collect();
    assert_refused(&file(&[chain.concat(), group(50_000, &[], &[])]), TooLarge, "levels of nesting");
    assert_refused(&nbt_with(Tag(10, [10, 0, 0].repeat(50_000))), TooLarge, "levels of nesting");
    assert_refused(&nbt_with(Tag(9, [9, 0, 0, 0, 1].repeat(50_000))), TooLarge, "levels of nesting");
}

#[test]
fn exploding_scene_graphs_are_refused() {
    // Each level shows the next one twice, the second time moved.
    let doubled = |levels: i32, step: &dyn Fn(i32) -> i32, model: Vec<u8>| {
        let level = |level: i32| {
            let moved = transform(2 * level + 1, 2 * level + 2, -1, &[], &[&[("_t", &format!("{} 0 0", step(level)))]]);
            [group(2 * level, &[], &[2 * level + 1, 2 * level + 2]), moved].concat()
        };
        file(&[model, (0..levels).flat_map(level).collect(), shape(2 * levels, &[], &[(0, 0)])])
    };
    assert_refused(&doubled(60, &|_| 0, dot(1)), TooLarge, "expanded scene graph");
    assert_refused(&doubled(18, &|_| 0, packed_model([32; 3], &[1; 32_768])), TooLarge, "voxels in all instances");
    let scattered: Vec<_> = (0..16).map(|tile| [0, 16 * tile, 0, 1]).collect();
    assert_refused(&doubled(17, &|level| 16 << level, model([1, 256, 1], &scattered)), TooLarge, "chunks");
    let colorful: Vec<_> = (0..40).map(|index| [index % 16, index / 16, 0, index + 1]).collect();
    assert_refused(&doubled(18, &|level| 16 << level, model([16; 3], &colorful)), TooLarge, "bytes to set aside");
}

#[test]
fn overflowing_coordinates_are_refused() {
    let far = |id| transform(id, id + 1, -1, &[], &[&[("_t", "2147483647 0 0")]]);
    assert_refused(&file(&[dot(1), far(0), far(1), shape(2, &[], &[(0, 0)])]), TooLarge, "4294967294 cells from");
    assert_refused(&file(&[transform(0, 0, -1, &[], &[&[("_t", "99999999999 0 0")]])]), Damaged, "_t cannot be");
    for (position, size) in [([i32::MAX; 3], [2; 3]), ([i32::MIN; 3], [i32::MIN; 3])] {
        assert_refused(&nbt::litematic(&[("a", nbt::region(position, size, &["stone"], &[0; 8]))]), TooLarge, "origin");
    }
}

#[test]
fn a_flipped_bit_in_gzip_is_caught_by_its_checksum() {
    let mut bytes = crate::minecraft::row(&["stone"]);
    *bytes.iter_mut().nth_back(6).unwrap() ^= 1;
    assert_refused(&bytes, Damaged, "checksum");
}

#[test]
fn other_kinds_of_file_are_named() {
    assert_refused(b"", Unsupported, "empty");
    assert_refused(&[0; 1 << 16], Unsupported, "not a known voxel format");
    assert_refused(b"\xef\xbb\xbf\r\n<!doctype html>", Unsupported, "web page");
    assert_refused(b"version https://git-lfs.github.com/spec/v1\n", Unsupported, "git lfs pull");
    assert_refused(b"Voxel Animation\0", Unsupported, "Command & Conquer");
    assert_refused(&[words(&[2, 3, 4]), vec![255; 24 + 768]].concat(), Unsupported, "SLAB6");
    assert_refused(b"\x1b[2J", Unsupported, r#""\u{1b}[2J""#);
}

#[test]
fn files_are_told_by_content_and_errors_name_them_once() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("wrong name.PNG");
    let missing = formats::load(&path, &LoadOptions::new()).unwrap_err();
    assert_eq!(missing.kind(), ErrorKind::Io(std::io::ErrorKind::NotFound));
    assert!(
        missing.to_string().matches("wrong name.PNG").count() == 1 && std::error::Error::source(&missing).is_none()
    );
    for (extension, bytes) in samples() {
        std::fs::write(&path, bytes).unwrap();
        let format = formats::load(&path, &LoadOptions::new()).unwrap().format;
        let name = if extension == "mca" { "Minecraft world" } else { extension };
        assert!(format.to_string().ends_with(name) && formats::EXTENSIONS.contains(&extension), "{format}");
    }
}
