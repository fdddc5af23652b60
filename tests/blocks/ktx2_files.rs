//! KTX2 files as other tools write them, and damaged ones.

use std::io::Write;

use ktx2::Format;
use voxcast::blocks::{Atlas, AtlasFormat, BakedAtlas, BlockPack};
use voxcast::{Face, Palette};

use crate::support::*;

const BUILTIN: &[u8] = include_bytes!("../../assets/blocks.ktx2");
const ZSTD: u32 = 2;
const ZLIB: u32 = 3;

/// A file with one mip and an empty descriptor.
fn ktx2_file(format: Format, [width, height, layers]: [u32; 3], scheme: u32, data: &[u8]) -> Vec<u8> {
    let header = [format.value(), 1, width, height, 0, layers, 1, 1, scheme, 104, 4, 0, 0, 0, 0, 0, 0];
    let level_and_descriptor = [108, 0, data.len() as u32, 0, 0, 0, 4];
    let words = header.into_iter().chain(level_and_descriptor).flat_map(u32::to_le_bytes);
    ktx2::MAGIC.into_iter().chain(words).chain(data.iter().copied()).collect()
}

#[test]
fn layers_load_plain_or_packed() {
    let layers = [RED.repeat(4), GREEN.repeat(4)].concat();
    let mut zlib = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    zlib.write_all(&layers).unwrap();
    for (scheme, data) in [(ZSTD, zstd::encode_all(&*layers, 1).unwrap()), (ZLIB, zlib.finish().unwrap()), (0, layers)]
    {
        let atlas = Atlas::from_ktx2(&ktx2_file(Format::R8G8B8A8_SRGB, [2, 2, 2], scheme, &data)).unwrap();
        assert_eq!((atlas.tile_count(), atlas.tile_bytes(1, 0).unwrap()), (2, GREEN.repeat(4).as_slice()));
    }
}

#[test]
fn another_tool_s_atlas_works_with_a_written_index_and_gains_mips() {
    let folder = Folder::new();
    folder.write(
        "t/sheet.ktx2",
        ktx2_file(Format::B8G8R8A8_SRGB, [2, 2, 2], 0, &[[GREEN; 4], [RED; 4]].concat().concat()),
    );
    folder.write("t/sheet.json", r#"{"version": 1, "textures": {"sea.png": {"tile": 1}}}"#);
    let catalog = folder.write("mod.ron", r#"(atlas: "t/sheet.ktx2", blocks: [(id: "a:b", faces: (all: "sea.png"))])"#);
    let palette = palette_of(&[BlockPack::load(&catalog).unwrap()]);
    assert_eq!(face_texels(&palette, "a:b", Face::PosY, 1), [BLUE]);

    folder.write("t/sheet.json", r#"{"version": 1, "textures": {"sea.png": {"tile": 2}}}"#);
    assert_mentions(Palette::from_catalogs(&[catalog]).unwrap_err(), &["sheet.ktx2", "tile 2", "has 2 tiles"]);
}

#[test]
fn refusals_give_the_reason() {
    let rgba8 = |shape, scheme, data: &[u8]| ktx2_file(Format::R8G8B8A8_SRGB, shape, scheme, data);
    let bomb = zstd::encode_all(std::io::Read::take(std::io::repeat(0), 50 << 20), 1).unwrap();
    let cases = [
        (plain_png(RED), "not a KTX2"),
        (rgba8([4, 2, 0], 0, &[0; 32]), "4 × 2"),
        (rgba8([u32::MAX, u32::MAX, u32::MAX], 0, &[0]), "power of two"),
        (rgba8([1024, 1024, 60_000], 0, &[0]), "over the limit"),
        (rgba8([2, 2, 0], 0, &[0; 15]), "15 of the 16 bytes"),
        (rgba8([2, 2, 0], ZSTD, &bomb), "more than the 16 bytes"),
        (ktx2_file(Format::R16_SFLOAT, [1, 1, 0], 0, &[0; 2]), "R16_SFLOAT"),
    ];
    for (bytes, reason) in cases {
        assert_mentions(Atlas::from_ktx2(&bytes).unwrap_err(), &[reason]);
    }
}

#[test]
fn random_blocks_decode_without_a_panic() {
    use Format as F;
    let mut next = random(3);
    let formats = [
        (F::BC1_RGBA_SRGB_BLOCK, 64 * 64 * 8),
        (F::BC3_SRGB_BLOCK, 64 * 64 * 16),
        (F::BC7_SRGB_BLOCK, 64 * 64 * 16),
        (F::ETC2_R8G8B8A8_SRGB_BLOCK, 64 * 64 * 16),
        (F::ASTC_4x4_SRGB_BLOCK, 64 * 64 * 16),
        (F::ASTC_8x5_SRGB_BLOCK, 32 * 52 * 16),
        (F::ASTC_12x12_SRGB_BLOCK, 22 * 22 * 16),
    ];
    for (format, tile_bytes) in formats {
        let data: Vec<_> = (0..4 * tile_bytes).map(|_| next() as u8).collect();
        let atlas = Atlas::from_ktx2(&ktx2_file(format, [256, 256, 4], 0, &data)).unwrap().decoded();
        assert_eq!((atlas.format(), atlas.tile_bytes(3, 0).unwrap().len()), (AtlasFormat::Rgba8, 256 * 256 * 4));
    }
}

#[test]
fn a_damaged_atlas_never_panics_and_damaged_texels_are_noticed() {
    let whole = BakedAtlas::from_ktx2(BUILTIN).unwrap();
    for length in (0..BUILTIN.len()).step_by(37) {
        assert!(BakedAtlas::from_ktx2(&BUILTIN[..length]).is_err(), "cut at {length}");
    }
    let mut next = random(4);
    let places = (0..400).chain((400..BUILTIN.len()).step_by(53));
    for place in places {
        let mut bytes = BUILTIN.to_vec();
        bytes[place] ^= 1 << (next() % 8);
        if let Ok(damaged) = BakedAtlas::from_ktx2(&bytes) {
            assert_eq!(damaged.atlas().tile_bytes(5, 0), whole.atlas().tile_bytes(5, 0), "flipped at {place}");
        }
    }
}

#[test]
fn an_extreme_value_in_any_byte_before_the_index_never_panics() {
    let sections = ktx2::Reader::new(BUILTIN).unwrap().header().index;
    let with_byte = |place: u32, value| {
        let mut bytes = BUILTIN.to_vec();
        bytes[place as usize] = value;
        Atlas::from_ktx2(&bytes)
    };
    for place in 0..sections.kvd_byte_offset + 64 {
        for atlas in [0, 1, 255].into_iter().flat_map(|value| with_byte(place, value)) {
            assert_eq!(atlas.tile_size(), 32, "byte {place}");
        }
    }
    assert_mentions(with_byte(sections.dfd_byte_offset + 16, 255).unwrap_err(), &["descriptor"]);
}
