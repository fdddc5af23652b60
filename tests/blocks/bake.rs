//! `voxcast bake`, and how its atlas is found again.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use voxcast::blocks::{AtlasFormat, BlockPack};
use voxcast::{Face, Palette};

use crate::support::*;

fn bake_command(catalog: &Path, output: &Path, format: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_voxcast"));
    command.arg("bake").arg(catalog).arg("-o").arg(output).args(["--format", format]);
    command
}

/// Bakes, and returns the warnings.
pub fn bake(catalog: &Path, output: &Path, format: &str) -> String {
    let Output { status, stderr, .. } = bake_command(catalog, output, format).output().unwrap();
    let stderr = String::from_utf8(stderr).unwrap();
    assert!(status.success(), "{stderr}");
    stderr
}

fn red_and_green_mod() -> (Folder, PathBuf) {
    let folder = Folder::new();
    folder.write("t/r.png", plain_png(RED));
    folder.write("t/g.png", plain_png(GREEN));
    let catalog = folder.write("mod.ron", r#"(blocks: [(id: "a:b", faces: (all: "t/r.png", top: "t/g.png"))])"#);
    (folder, catalog)
}

/// The colours of the block's bottom and top, and the warnings.
fn look(catalog: &Path) -> ([Texel; 2], String) {
    let (palette, warnings) = Palette::from_catalogs(&[catalog.to_owned()]).unwrap();
    ([Face::NegY, Face::PosY].map(|face| face_texels(&palette, "a:b", face, 0)[0]), warnings.join("\n"))
}

/// The peak signal-to-noise ratio in decibels, over alpha and the colour of texels that are not clear.
fn psnr(source: &[u8], decoded: &[u8]) -> f64 {
    assert_eq!(source.len(), decoded.len());
    let counted = (0..source.len()).filter(|index| source[index | 3] > 0 || index % 4 == 3);
    let errors: Vec<_> = counted.map(|index| f64::from(source[index].abs_diff(decoded[index])).powi(2)).collect();
    10.0 * (255.0 * 255.0 * errors.len() as f64 / errors.iter().sum::<f64>()).log10()
}

/// One mip of all layers, decoded with no code of the library's or the encoder's.
fn decode_level(file: &[u8], mip: usize) -> Vec<u8> {
    let reader = ktx2::Reader::new(file).unwrap();
    let header = reader.header();
    let data = zstd::decode_all(reader.levels().nth(mip).unwrap().data).unwrap();
    let decode = match header.format.unwrap() {
        ktx2::Format::R8G8B8A8_SRGB => return data,
        ktx2::Format::BC7_SRGB_BLOCK => texture2ddecoder::decode_bc7,
        ktx2::Format::ETC2_R8G8B8A8_SRGB_BLOCK => texture2ddecoder::decode_etc2_rgba8,
        ktx2::Format::ASTC_4x4_SRGB_BLOCK => texture2ddecoder::decode_astc_4_4,
        other => panic!("{other:?}"),
    };
    let side = header.pixel_width as usize >> mip;
    let decode_layer = |layer| {
        let mut bgra = vec![0; side * side];
        decode(layer, side, side, &mut bgra).unwrap();
        bgra.into_iter().flat_map(|texel| texel.rotate_left(8).to_be_bytes())
    };
    data.chunks(data.len() / header.layer_count as usize).flat_map(decode_layer).collect()
}

#[test]
fn each_format_is_close_to_its_source_and_the_same_on_any_thread_count() {
    let (folder, catalog) = (Folder::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/blocks.ron"));
    let source = BlockPack::load_from_pngs(&catalog).unwrap().textures().unwrap().atlas().clone();
    for (format, least) in [("rgba8", f64::INFINITY), ("bc7", 40.0), ("etc2", 30.0), ("astc", 40.0)] {
        let (first, second) = (folder.path("first.ktx2"), folder.path("second.ktx2"));
        bake(&catalog, &first, format);
        assert!(
            bake_command(&catalog, &second, format).env("RAYON_NUM_THREADS", "1").output().unwrap().status.success()
        );
        let file = fs::read(first).unwrap();
        assert!(file == fs::read(second).unwrap(), "{format}");

        let loaded = voxcast::blocks::Atlas::from_ktx2(&file).unwrap();
        assert_eq!((loaded.format().name(), loaded.mip_count()), (format, 6));
        for mip in 0..6 {
            let level = |atlas: &voxcast::blocks::Atlas| -> Vec<u8> {
                (0..atlas.tile_count()).flat_map(|tile| atlas.tile_bytes(tile, mip).unwrap().to_vec()).collect()
            };
            let decoded = decode_level(&file, mip as usize);
            let ratio = psnr(&level(&source), &decoded);
            println!("{format}, mip {mip}: {ratio:.1} dB, {} bytes in the file", file.len());
            assert!(ratio >= least, "{format}, mip {mip}: {ratio} dB");
            assert!(level(&loaded.decoded()) == decoded, "{format}, mip {mip}");
        }
    }
}

#[test]
fn an_atlas_of_any_name_is_found_and_needs_no_pngs_or_json() {
    let (folder, catalog) = red_and_green_mod();
    folder.write("another.ktx2", "not an atlas");
    assert_eq!(bake(&catalog, &folder.path("Sheet.KTX2"), "astc"), "");
    let index: serde_json::Value = serde_json::from_slice(&fs::read(folder.path("Sheet.json")).unwrap()).unwrap();
    assert_eq!((&index["format"], &index["textures"]["t/r.png"]["tile"]), (&"astc".into(), &1.into()));
    let format = || palette_of(&[BlockPack::load(&catalog).unwrap()]).atlas().unwrap().format();
    assert_eq!(format(), AtlasFormat::Astc);
    assert!(BlockPack::files_to_watch(&catalog).contains(&folder.path("Sheet.KTX2")));

    fs::remove_dir_all(folder.path("t")).unwrap();
    fs::remove_file(folder.path("Sheet.json")).unwrap();
    assert_eq!(look(&catalog), ([RED, GREEN], String::new()));
}

#[test]
fn a_stale_atlas_is_noticed_and_still_supplies_absent_pngs() {
    let (folder, catalog) = red_and_green_mod();
    bake(&catalog, &folder.path("mod.ktx2"), "rgba8");
    folder.write("t/r.png", plain_png(BLUE));
    fs::remove_file(folder.path("t/g.png")).unwrap();
    let (colors, warnings) = look(&catalog);
    assert_eq!(colors, [BLUE, GREEN]);
    assert_mentions(warnings, &["mod.ktx2", "stale", "t/r.png has changed"]);

    folder.write("t/g.png", plain_png(GREEN));
    bake(&catalog, &folder.path("newer.ktx2"), "rgba8");
    assert_eq!(look(&catalog).1, "", "a fresh atlas comes before a stale one");
}

#[test]
fn a_change_to_the_catalog_can_make_the_atlas_stale() {
    let (folder, catalog) = red_and_green_mod();
    bake(&catalog, &folder.path("atlas.ktx2"), "rgba8");
    folder.write("t/b.png", plain_png(BLUE));
    let original = fs::read_to_string(&catalog).unwrap();
    let edits = [
        ("t/g.png", "t/b.png", "lacks t/b.png"),
        ("faces", "visibility: Cutout, faces", "visibility"),
        ("blocks", "tile_size: 4, blocks", "tile_size"),
    ];
    for (from, to, reason) in edits {
        fs::write(&catalog, original.replace(from, to)).unwrap();
        assert_mentions(look(&catalog).1, &["atlas.ktx2", "stale", reason]);
    }
}

#[test]
fn a_damaged_atlas_is_a_warning_with_the_pngs_and_an_error_without() {
    let (folder, catalog) = red_and_green_mod();
    bake(&catalog, &folder.path("atlas.ktx2"), "bc7");
    let bytes = fs::read(folder.path("atlas.ktx2")).unwrap();
    folder.write("atlas.ktx2", &bytes[..bytes.len() - 5]);
    let (colors, warnings) = look(&catalog);
    assert_eq!(colors, [RED, GREEN]);
    assert_mentions(warnings, &["atlas.ktx2", "cut short"]);
    fs::remove_dir_all(folder.path("t")).unwrap();
    assert_mentions(BlockPack::load(&catalog).unwrap_err(), &["g.png", "atlas.ktx2", "cut short"]);
}

#[test]
fn an_atlas_out_of_reach_gets_a_warning() {
    let ((_folder, catalog), elsewhere) = (red_and_green_mod(), Folder::new());
    assert_mentions(bake(&catalog, &elsewhere.path("atlas.ktx2"), "rgba8"), &["warning:", "`atlas` field"]);
}

#[test]
fn a_failed_bake_exits_1_and_leaves_the_old_files() {
    let (folder, catalog) = red_and_green_mod();
    let fails = |output: &Path, parts: &[&str]| {
        let before = fs::read(output).unwrap();
        let result = bake_command(&catalog, output, "rgba8").output().unwrap();
        assert!(result.status.code() == Some(1) && result.stderr.starts_with(b"error: "), "{result:?}");
        assert_mentions(String::from_utf8(result.stderr).unwrap(), parts);
        assert_eq!(fs::read(output).unwrap(), before);
    };
    fails(&catalog, &["mod.ron", ".ktx2"]);
    folder.write("blocked.json/file", "");
    fails(&folder.write("blocked.ktx2", "old"), &["blocked.json"]);
    let notes = folder.write("notes.json", r#"{"version": 1, "textures": {"stone": "mine.png"}}"#);
    fails(&folder.write("notes.ktx2", "old"), &["notes.json", "another name"]);
    assert!(fs::read_to_string(notes).unwrap().contains("mine.png"));
    folder.write("t/g.png", "");
    fails(&folder.write("atlas.ktx2", "old"), &["mod.ron:1", "a:b", "g.png", "empty"]);
}
