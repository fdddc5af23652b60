//! Checksums, and what PNG and KTX2 files declare about their colours.

use ktx2::{ColorPrimaries, Format, TransferFunction, dfd};
use voxcast::Face;
use voxcast::blocks::{Atlas, BlockPack};

use crate::support::*;

const BLOCK: &str = r#"(id: "a:b", faces: (all: "t.png"))"#;

/// The texel that shows, and the warnings.
fn look(pack: BlockPack) -> (Texel, String) {
    let warnings = pack.warnings().join("\n");
    (face_texels(&palette_of(&[pack]), "a:b", Face::PosY, 0)[0], warnings)
}

#[test]
fn a_png_with_a_wrong_checksum_is_used_with_a_plain_warning() {
    for chunk in ["IHDR", "IDAT", "IEND"] {
        let mut bytes = plain_png(RED);
        let at = bytes.windows(4).position(|tag| tag == chunk.as_bytes()).unwrap();
        let length = u32::from_be_bytes(bytes[at - 4..at].try_into().unwrap()) as usize;
        bytes[at + 4 + length] ^= 1;
        let expected = format!("mod.ron: textures with a wrong checksum are used as they are: t.png (in {chunk})");
        assert_eq!(look(pack(BLOCK, &[("t.png", bytes.clone())])), (RED, expected));

        let folder = Folder::new();
        folder.write("pack/stone.png", bytes);
        let made = voxcast::formats::catalog_from_pack(folder.path("pack"), folder.path("pack.ron")).unwrap();
        assert_eq!((made.textures, made.warnings.len()), (1, 1));
    }
}

/// A red PNG with these chunks after its header.
fn png_with(chunks: &[(&[u8; 4], Vec<u8>)]) -> Vec<u8> {
    let mut bytes = plain_png(RED);
    for (tag, data) in chunks {
        let checked = [&tag[..], data].concat();
        let chunk =
            [&(data.len() as u32).to_be_bytes()[..], &checked, &crc32fast::hash(&checked).to_be_bytes()].concat();
        bytes.splice(33..33, chunk);
    }
    bytes
}

#[test]
fn a_damaged_png_is_described_in_plain_words() {
    let error = try_pack(BLOCK, &[("t.png", png_with(&[(b"IHDR", vec![0; 13])]))]).unwrap_err().to_string();
    assert!(error.contains("IHDR") && !error.contains(['{', '}']), "{error}");
}

fn words(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_be_bytes()).collect()
}

/// The content of an `iCCP` chunk, whose profile has this curve and this X for its red.
fn icc_profile(curve: &[u8], red_x: f32) -> Vec<u8> {
    let xyz = |values: [f32; 3]| [&b"XYZ \0\0\0\0"[..], &words(&values.map(|value| (value * 65536.0) as u32))].concat();
    let tags = [
        (b"rXYZ", xyz([red_x, 0.2225, 0.0139])),
        (b"gXYZ", xyz([0.3851, 0.7169, 0.0971])),
        (b"bXYZ", xyz([0.1431, 0.0606, 0.7141])),
        (b"gTRC", curve.to_vec()),
    ];
    let mut profile = [vec![0; 128], words(&[4])].concat();
    for (index, (name, data)) in (0..).zip(&tags) {
        profile.extend([&name[..], &words(&[180 + 20 * index, data.len() as u32])].concat());
    }
    profile.extend(tags.into_iter().flat_map(|(_, data)| data));
    let mut chunk = flate2::write::ZlibEncoder::new(b"sRGB\0\0".to_vec(), flate2::Compression::fast());
    std::io::Write::write_all(&mut chunk, &profile).unwrap();
    chunk.finish().unwrap()
}

#[test]
fn a_png_in_another_colour_space_is_named_and_one_in_srgb_is_not() {
    let formula = [&b"para"[..], &words(&[0, 3 << 16, 157_286])].concat();
    let table = [&b"curv"[..], &words(&[0, 3]), &[0, 0, 0x36, 0xcb, 0xff, 0xff]].concat();
    let linear = [&b"curv"[..], &words(&[0, 0])].concat();
    let primaries = |red_x| words(&[31270, 32900, red_x, 33000, 30000, 60000, 15000, 6000]);
    for (chunks, named) in [
        (vec![(b"gAMA", words(&[45455])), (b"cHRM", primaries(64000))], None),
        (vec![(b"gAMA", words(&[100_000])), (b"sRGB", vec![0])], None),
        (vec![(b"iCCP", icc_profile(&formula, 0.4361))], None),
        (vec![(b"iCCP", icc_profile(&table, 0.4361))], None),
        (vec![(b"cICP", vec![1, 13, 0, 1])], None),
        (vec![(b"gAMA", words(&[100_000]))], Some("gAMA with a gamma of 1.00")),
        (vec![(b"cHRM", primaries(68000))], Some("cHRM")),
        (vec![(b"iCCP", icc_profile(&linear, 0.4361))], Some("iCCP")),
        (vec![(b"iCCP", icc_profile(&formula, 0.5151))], Some("iCCP")),
        (vec![(b"cICP", vec![9, 16, 0, 1])], Some("cICP with primaries 9")),
    ] {
        let (texel, warnings) = look(pack(BLOCK, &[("t.png", png_with(&chunks))]));
        assert_eq!((texel, warnings.is_empty()), (RED, named.is_none()), "{chunks:?}: {warnings}");
        named.inspect(|named| assert_mentions(&warnings, &["mod.ron", "t.png", named]));
    }
}

/// One texel of (10, 20, 30, 40).
fn ktx2_file(transfer: TransferFunction, primaries: ColorPrimaries, swizzle: &str) -> Vec<u8> {
    let (mut basic, _) = dfd::Basic::from_format(Format::R8G8B8A8_UNORM).unwrap();
    basic.transfer_function = Some(transfer);
    basic.color_primaries = Some(primaries);
    let descriptor = dfd::Block::Basic(basic).to_vec();
    let (descriptor_bytes, pair) = (4 + descriptor.len() as u32, format!("KTXswizzle\0{swizzle}\0"));
    let (pairs_at, texel_at) = (104 + descriptor_bytes, 104 + descriptor_bytes + 20);
    let header = [37, 1, 1, 1, 0, 0, 1, 1, 0, 104, descriptor_bytes, pairs_at, 20, 0, 0, 0, 0, texel_at, 0, 4, 0, 4, 0];
    let header: Vec<_> = header.into_iter().chain([descriptor_bytes]).flat_map(u32::to_le_bytes).collect();
    [&ktx2::MAGIC[..], &header, &descriptor, &16_u32.to_le_bytes(), pair.as_bytes(), &[10, 20, 30, 40]].concat()
}

/// A catalog with no `atlas` field and no PNG, and beside it another tool's atlas.
fn beside_atlas(atlas: &[u8], index: &str) -> (Folder, std::path::PathBuf) {
    let folder = Folder::new();
    folder.write("sheet.ktx2", atlas);
    folder.write("sheet.json", index);
    let catalog = folder.write("mod.ron", format!("(blocks: [{BLOCK}])"));
    (folder, catalog)
}

#[test]
fn a_swizzle_is_obeyed_and_another_colour_space_is_named() {
    let look = |transfer, primaries, swizzle| {
        let index = r#"{"version": 1, "textures": {"t.png": {"tile": 0}}}"#;
        let (_folder, catalog) = beside_atlas(&ktx2_file(transfer, primaries, swizzle), index);
        look(BlockPack::load(catalog).unwrap())
    };
    let (srgb, usual) = (TransferFunction::SRGB, ColorPrimaries::BT709);
    assert_eq!(look(srgb, usual, "rgba"), ([10, 20, 30, 40], String::new()));
    assert_eq!(look(srgb, usual, "ar01"), ([40, 10, 0, 255], String::new()));
    assert_mentions(look(TransferFunction::Linear, usual, "rgba").1, &["sheet.ktx2", "transfer function Linear"]);
    assert_mentions(look(srgb, ColorPrimaries::BT2020, "rgba").1, &["sheet.ktx2", "BT2020"]);
    assert_mentions(Atlas::from_ktx2(&ktx2_file(srgb, usual, "xyzw")).unwrap_err(), &["KTXswizzle", "xyzw"]);
}

#[test]
fn a_broken_index_is_named_with_its_line_and_watched() {
    let atlas = ktx2_file(TransferFunction::SRGB, ColorPrimaries::BT709, "rgba");
    let (folder, catalog) = beside_atlas(&atlas, "{\"version\": 1,\n\"textures\": {\"t.png\": {\"tile\": 0},}}");
    assert_mentions(BlockPack::load(&catalog).unwrap_err(), &["t.png", "sheet.json", "line 2"]);
    assert!(BlockPack::files_to_watch(&catalog).contains(&folder.path("sheet.json")));
}
