//! Textures and KTX2 files that other people made.

use std::fs;
use std::path::PathBuf;

use voxcast::blocks::{Atlas, BakedAtlas};

use crate::bake::bake;
use crate::support::*;

fn corpus(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("VOXCAST_CORPUS").expect("VOXCAST_CORPUS names the folder of test files")).join(path)
}

fn files_in(folder: &str, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(corpus(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

fn load(name: &str) -> Atlas {
    Atlas::from_ktx2(&fs::read(corpus(&format!("ktx2/{name}.ktx2"))).unwrap()).unwrap().decoded()
}

fn mean_difference(a: &Atlas, b: &Atlas) -> f64 {
    let texels = |atlas: &Atlas| {
        (0..atlas.tile_count()).flat_map(|tile| atlas.tile_bytes(tile, 0).unwrap()).copied().collect::<Vec<_>>()
    };
    let (a, b) = (texels(a), texels(b));
    assert_eq!(a.len(), b.len());
    a.iter().zip(&b).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / a.len() as f64
}

#[test]
#[ignore = "needs VOXCAST_CORPUS"]
fn every_ktx2_file_loads_or_is_refused_with_the_reason() {
    let files = [files_in("ktx2/khronos-cts", "ktx2"), files_in("ktx2/ktx-parse", "ktx2")].concat();
    assert_eq!(files.len(), 23);
    for path in files {
        let (name, bytes) = (path.file_name().unwrap().to_str().unwrap(), fs::read(&path).unwrap());
        let result = Atlas::from_ktx2(&bytes);
        if name.starts_with("valid") && (name.contains("UASTC") || name.contains("BLZE")) {
            assert_mentions(result.unwrap_err(), &["Basis"]);
        } else if name.starts_with("data1") {
            assert_mentions(result.unwrap_err(), &["cube map"]);
        } else {
            let (atlas, header) = (result.expect(name).decoded(), ktx2::Reader::new(&bytes).unwrap().header());
            let shape = [header.pixel_width, header.layer_count.max(1), header.level_count];
            assert_eq!([atlas.tile_size(), atlas.tile_count(), atlas.mip_count()], shape, "{name}");
        }
    }
}

#[test]
#[ignore = "needs VOXCAST_CORPUS"]
fn the_same_picture_in_other_encodings_decodes_alike() {
    let transcoded = |format| format!("khronos-cts/output_R8G8B8A8_SRGB_2D_UASTC_to_{format}");
    let pairs = [
        (transcoded("rgba8"), transcoded("astc"), 1.0),
        (transcoded("rgba8"), transcoded("bc7"), 2.0),
        (transcoded("rgba8"), transcoded("etc-rgba"), 4.0),
        ("ktx-parse/orient-down-metadata-u".into(), "ktx-parse/orient-up-metadata-u".into(), 0.0),
        ("ktx-parse/arraytex_7_mipmap_reference_u".into(), "ktx-parse/astc_ldr_6x6_arraytex_7_mipmap".into(), 1.0),
    ];
    for (a, b, most) in pairs {
        let difference = mean_difference(&load(&a), &load(&b));
        println!("{b}: {difference}");
        assert!(difference <= most, "{b} is {difference} levels from {a}");
    }
}

#[test]
#[ignore = "needs VOXCAST_CORPUS"]
fn a_whole_resource_pack_bakes() {
    let (folder, textures) = (Folder::new(), files_in("textures/goodvibes", "png"));
    let entry = |(index, path)| format!("(id: \"pack:{index}\", faces: (all: {path:?})),\n");
    let blocks: String = textures.iter().enumerate().map(entry).collect();
    let warnings = bake(&folder.write("pack.ron", format!("(blocks: [{blocks}])")), &folder.path("pack.ktx2"), "rgba8");
    assert_eq!(warnings.matches("resampled").count(), 5, "{warnings}");

    let baked = BakedAtlas::from_ktx2(&fs::read(folder.path("pack.ktx2")).unwrap()).unwrap();
    let mut compared = 0;
    for path in &textures {
        let mut reader = png::Decoder::new(std::io::Cursor::new(fs::read(path).unwrap())).read_info().unwrap();
        if reader.info().width == 16 && reader.info().color_type == png::ColorType::Rgba {
            let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
            reader.next_frame(&mut pixels).unwrap();
            let tile = baked.tile_of(path.to_str().unwrap()).unwrap();
            assert_eq!(baked.atlas().tile_bytes(tile, 0).unwrap(), &pixels[..16 * 16 * 4], "{path:?}");
            compared += 1;
        }
    }
    assert_eq!((textures.len(), compared), (562, 471));
}
