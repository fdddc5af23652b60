//! Small reference pictures that guard the default look. `VOXCAST_UPDATE_PICTURES=1` rewrites them.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use voxcast::render::ViewPreset;
use voxcast::{Frame, Material, Mode, Palette, Scene, Shape, Voxel};

use crate::common::render;
use crate::scenes::boxes;

const SIZE: [u32; 2] = [128, 96];
/// The mean difference in levels that rounding on another driver may cause.
const TOLERANCE: f64 = 0.4;
/// The same within any one tile, so that a small fault cannot hide in the mean.
const TILE_TOLERANCE: f64 = 2.5;
const TILE: usize = 8;

/// An arch, a pool, a metal ball, a lamp and a textured bush.
fn courtyard() -> Scene {
    let mut palette = Palette::builtin();
    let mut material = |material| Voxel::with_material(&mut palette, material);
    let (metal, lamp) =
        (material(Material::metal([240, 200, 110], 0.35)), material(Material::emissive([255, 170, 80], 6.0)));
    let (glass, stone) = (material(Material::glass([130, 200, 240])), Voxel::color([225, 215, 195]));
    let mut grid = boxes(&[
        ([-12, -2, -10], [11, -1, 9], stone),
        ([-12, 0, -10], [11, 11, -6], Voxel::color([200, 90, 70])),
        ([-8, 0, -10], [-2, 7, -6], Voxel::EMPTY),
        ([-5, 7, -8], [-5, 7, -8], lamp),
        ([-9, 0, 2], [-3, 2, 7], glass),
        ([7, 0, 5], [9, 2, 7], Voxel::named(&palette, "core:leaves").unwrap()),
    ]);
    grid.fill(Shape::sphere([5.0, 3.5, -1.0], 3.6), metal).unwrap();
    Scene::from_grid(grid, palette)
}

#[test]
fn the_default_look_matches_its_reference_pictures() {
    let scene = courtyard();
    for (name, mode, samples) in [("lit", Mode::Lit, 8), ("path", Mode::Path, 24)] {
        let mut frame =
            Frame::new(ViewPreset::default().camera().framing(&scene, 4.0 / 3.0)).with_mode(mode).with_samples(samples);
        frame.lighting.ground = Some(-2.0);
        let picture = render(&scene, &frame, SIZE);
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/core/pictures/{name}.png"));
        if std::env::var_os("VOXCAST_UPDATE_PICTURES").is_some() {
            picture.save_png(&path).unwrap();
        }
        let mut reference = vec![0; 4 * picture.color.len()];
        png::Decoder::new(BufReader::new(File::open(&path).unwrap()))
            .read_info()
            .unwrap()
            .next_frame(&mut reference)
            .unwrap();
        let width = SIZE[0] as usize;
        let mut tiles = vec![0.0; picture.color.len() / (TILE * TILE)];
        for (index, (a, b)) in reference.iter().zip(picture.color.as_flattened()).enumerate() {
            let (x, y) = (index / 4 % width, index / 4 / width);
            tiles[y / TILE * (width / TILE) + x / TILE] += f64::from(a.abs_diff(*b)) / (4 * TILE * TILE) as f64;
        }
        let mean = tiles.iter().sum::<f64>() / tiles.len() as f64;
        assert!(mean <= TOLERANCE, "{name} differs by {mean} levels");
        let (tile, worst) = tiles.into_iter().enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
        assert!(worst <= TILE_TOLERANCE, "tile {tile} of {name} differs by {worst} levels");
    }
}
