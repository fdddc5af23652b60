//! From PNGs to tiles and their mips.

use voxcast::Face;
use voxcast::blocks::{Atlas, BlockPack, Visibility};

use crate::support::*;

fn one_texture(png: Vec<u8>) -> BlockPack {
    pack(r#"(id: "a:b", faces: (all: "t.png"))"#, &[("t.png", png)])
}

fn first_tile(pack: &BlockPack) -> &[u8] {
    pack.textures().unwrap().atlas().tile_bytes(0, 0).unwrap()
}

#[test]
fn mips_average_light_and_ignore_what_holes_hide() {
    let checker = rgba(2, 2, |x, y| if x == y { [255; 4] } else { [0, 0, 0, 255] });
    let holed = rgba(2, 2, |x, _| if x == 0 { RED } else { [0, 255, 0, 0] });
    let atlas = Atlas::from_rgba8(2, &[(checker, Visibility::Opaque), (holed, Visibility::Translucent)]).unwrap();
    assert_eq!(atlas.tile_bytes(0, 1).unwrap(), [188, 188, 188, 255]);
    assert_eq!(atlas.tile_bytes(1, 1).unwrap(), [255, 0, 0, 128]);
}

#[test]
fn the_mips_of_a_cutout_keep_its_coverage() {
    let mut next = random(2);
    for percent in [10, 30, 50, 70, 90] {
        let tile: Vec<u8> = (0..64 * 64).flat_map(|_| if next() % 100 < percent { GREEN } else { CLEAR }).collect();
        let atlas = Atlas::from_rgba8(64, &[(tile, Visibility::Cutout)]).unwrap();
        let solid = |mip| atlas.tile_bytes(0, mip).unwrap().chunks(4).filter(|texel| texel[3] >= 128).count() as f64;
        for mip in 1..7 {
            assert!((solid(mip) - solid(0) / 4f64.powi(mip as i32)).abs() <= 0.5, "{percent}% at mip {mip}");
        }
    }
}

#[test]
fn bad_tiles_are_refused_with_their_numbers() {
    let refusal = |size, count, bytes| Atlas::from_rgba8(size, &vec![(vec![0; bytes], Visibility::Opaque); count]);
    assert_mentions(refusal(3, 1, 36).unwrap_err(), &["power of two", "3"]);
    assert_mentions(refusal(4, 1, 60).unwrap_err(), &["60", "64"]);
    assert_mentions(refusal(1, 70_000, 4).unwrap_err(), &["65535", "70000"]);
    assert_mentions(refusal(1024, 200, 0).unwrap_err(), &["209715200", "134217728"]);
    let too_wide = try_pack(r#"(id: "a:b", faces: (all: "t"))"#, &[("t", png(5000, 1, |_, _| RED))]);
    assert_mentions(too_wide.unwrap_err(), &["5000", "4096"]);
}

#[test]
fn equal_pictures_share_a_tile_unless_their_mips_differ() {
    let holed = png(8, 8, |x, _| if x % 4 == 0 { RED } else { CLEAR });
    let files = [("a", plain_png(RED)), ("b", plain_png(RED)), ("holed", holed)];
    let blocks = r#"(id: "a:a", faces: (all: "a")), (id: "a:b", visibility: Cutout, faces: (all: "b")),
        (id: "a:fence", visibility: Cutout, faces: (all: "holed")),
        (id: "a:pane", visibility: Translucent, faces: (all: "holed"))"#;
    let palette = palette_of(&[pack(blocks, &files)]);
    assert_eq!(palette.atlas().unwrap().tile_count(), 3);
    assert_eq!(["a:fence", "a:pane"].map(|id| face_texels(&palette, id, Face::PosX, 3)[0][3]), [0, 64]);
}

#[test]
fn a_strip_gives_its_first_frame() {
    let pack = one_texture(png(4, 12, |_, y| if y < 4 { RED } else { GREEN }));
    assert_eq!((first_tile(&pack), pack.warnings()), (RED.repeat(16).as_slice(), &[][..]));
}

#[test]
fn a_tile_of_another_size_is_resampled_with_a_warning() {
    let halves = |size| png(size, size, move |x, _| if x < size / 2 { RED } else { BLUE });
    let files = [("a", halves(8)), ("b", plain_png(GREEN)), ("small", halves(2)), ("odd", halves(22))];
    let pack = pack(r#"(id: "a:b", faces: (all: "a", top: "b", east: "small", west: "odd"))"#, &files);
    assert_eq!(pack.textures().unwrap().atlas().tile_count(), 2, "all the halved tiles come out equal");
    let [odd, small] = pack.warnings() else { panic!("{:?}", pack.warnings()) };
    assert_mentions(odd, &["mod.ron", "odd", "22 × 22", "8 × 8"]);
    assert_mentions(small, &["small", "2 × 2"]);
}

#[test]
fn every_kind_of_png_reads_as_rgba() {
    use png::{BitDepth::*, ColorType::*};
    let cases: [(_, _, &[u8], Texel); 6] = [
        (Grayscale, One, &[0x80], [255; 4]),
        (Grayscale, Sixteen, &[7, 7], [7, 7, 7, 255]),
        (GrayscaleAlpha, Eight, &[7, 9], [7, 7, 7, 9]),
        (Rgb, Eight, &[1, 2, 3], [1, 2, 3, 255]),
        (Rgba, Sixteen, &[1, 1, 2, 2, 3, 3, 4, 4], [1, 2, 3, 4]),
        (Indexed, Four, &[0x10], [4, 5, 6, 77]),
    ];
    for (color, depth, data, expected) in cases {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, 1, 1);
        encoder.set_color(color);
        encoder.set_depth(depth);
        if color == Indexed {
            encoder.set_palette(vec![1, 2, 3, 4, 5, 6]);
            encoder.set_trns(vec![255, 77]);
        }
        encoder.write_header().unwrap().write_image_data(data).unwrap();
        assert_eq!(first_tile(&one_texture(bytes)), expected, "{color:?} {depth:?}");
    }
}
