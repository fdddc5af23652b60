//! Pictures of heights.

use png::ColorType;
use voxcast::Grid;
use voxcast::formats::ErrorKind;

use super::{at, grid, size};
use crate::assert_refused;
use crate::build::mesh::png;

/// The number of cells in each column, north row first. They must stand on y = 0 with no gap.
fn columns(grid: &Grid) -> Vec<usize> {
    let [width, _, depth] = size(grid).map(|side| side as i32);
    let height = |at: i32| (0..).take_while(|&y| !grid.get([at % width, y, at / width]).is_empty()).count();
    let columns = Vec::from_iter((0..width * depth).map(height));
    assert_eq!(columns.iter().sum::<usize>() as u64, grid.solid_count());
    columns
}

#[test]
fn every_kind_of_heightmap_gives_the_same_terrain() {
    let steps = [0_u8, 10, 20, 50, 40, 3];
    // Only the low byte tells these apart.
    let deep = steps.map(|step| (0x8000 + u16::from(step)).to_be_bytes());
    // From 100 m up in steps of 30 m, as tenths of a metre above −10,000 m.
    let coded = steps.map(|step| (101_000 + 300 * u32::from(step)).to_be_bytes()).map(|[_, rest @ ..]| rest);
    for (color, samples) in [
        (ColorType::Grayscale, steps.into()),
        (ColorType::Grayscale, deep.concat()),
        (ColorType::Rgb, steps.map(|step| [step; 3]).concat()),
        (ColorType::Rgb, coded.concat()),
    ] {
        let terrain = grid(&png([3, 2], color, &samples), at(3).relief(50));
        assert_eq!(columns(&terrain), steps.map(|step| usize::from(step) + 1), "{color:?}");
    }
}

#[test]
fn a_slope_stays_even_at_other_resolutions() {
    let slope = png([64, 16], ColorType::Grayscale, &Vec::from_iter((0..64 * 16).map(|at| (at % 64 * 4) as u8)));
    for resolution in [20, 100] {
        let terrain = grid(&slope, at(resolution));
        assert_eq!(size(&terrain), [resolution, resolution / 4 + 1, resolution / 4]);
        let row = &columns(&terrain)[..resolution as usize];
        assert!(row.windows(2).all(|pair| pair[1] == pair[0] || pair[1] == pair[0] + 1), "{row:?}");
    }
}

#[test]
fn level_ground_and_pixels_with_no_data_are_one_cell_thick() {
    assert_eq!(columns(&grid(&png([2, 2], ColorType::Grayscale, &[77; 4]), at(5))), [1; 25]);
    let holed = png([3, 1], ColorType::GrayscaleAlpha, &[100, 255, 255, 0, 110, 255]);
    assert_eq!(columns(&grid(&holed, at(3).relief(5))), [1, 1, 6]);
}

#[test]
fn other_pictures_are_refused() {
    assert_refused(&png([1, 1], ColorType::Rgb, &[200, 30, 30]), ErrorKind::Unsupported, "grey or Terrain-RGB");
    assert_refused(&png([1, 1], ColorType::Rgba, &[0; 4]), ErrorKind::Unsupported, "fully transparent");
    let wide = png([16_385, 1], ColorType::Grayscale, &[0; 16_385]);
    assert_refused(&wide, ErrorKind::TooLarge, "16385 pixels along a picture's side, and the limit is 16384");
    assert_refused(&png([9, 9], ColorType::Grayscale, &[0; 81])[..45], ErrorKind::Damaged, "cut short");
}
