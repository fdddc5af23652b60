//! Maps and sprites.

use std::collections::BTreeMap;

use voxcast::formats::{ErrorKind, Format};
use voxcast::{CellBox, Voxel};

use crate::build::voxlap::{kv6, kvx, vxl};
use crate::{assert_refused, assert_warned, colors, only_grid, read};

/// A corner voxel at the bottom, with arms along the file's x, its y, and up.
const ARMS: [([i32; 3], [u8; 3]); 4] =
    [([0, 0, 0], [0, 0, 63]), ([0, 0, 19], [1, 2, 3]), ([0, 1, 19], [0, 63, 0]), ([2, 0, 19], [63, 0, 0])];

#[test]
fn a_kv6_stands_upright_and_unmirrored() {
    let loaded = read(&kv6([3, 2, 20], &ARMS));
    let expected = [([0, 0, 0], [1, 2, 3]), ([2, 0, 0], [63, 0, 0]), ([0, 0, 1], [0, 63, 0]), ([0, 19, 0], [0, 0, 63])];
    assert_eq!((loaded.format, colors(&loaded.scene)), (Format::Kv6, BTreeMap::from(expected)));
}

#[test]
fn a_kvx_does_too_with_its_colours_widened_and_its_mips_skipped() {
    let expected =
        [([0, 0, 0], [4, 8, 12]), ([2, 0, 0], [255, 0, 0]), ([0, 0, 1], [0, 255, 0]), ([0, 19, 0], [0, 0, 255])];
    for levels in [1, 5] {
        let loaded = read(&kvx([3, 2, 20], &ARMS, levels));
        assert_eq!((loaded.format, colors(&loaded.scene)), (Format::Kvx, BTreeMap::from(expected)));
    }
}

#[test]
fn a_voxel_below_a_sprites_box_is_dropped_with_a_warning() {
    for bytes in [kv6([3, 2, 19], &ARMS), kvx([3, 2, 19], &ARMS, 1)] {
        assert_warned(&read(&bytes).warnings, "dropped: 3");
    }
}

#[test]
fn a_map_has_its_caves_colours_and_solid_interior() {
    let column = |x: usize, y: usize| vec![(x..x + 1 + y, [200, x as u8, y as u8]), (100 + x + y..256, [1, 2, 3])];
    let loaded = read(&vxl(32, true, column));
    let grid = only_grid(&loaded.scene);
    assert_eq!((loaded.format, grid.bounds()), (Format::Vxl, Some(CellBox::new([0; 3], [31, 255, 31]))));
    for cell in grid.bounds().unwrap().cells() {
        let (depth, runs) = (255 - cell.y as usize, column(cell.x as usize, cell.z as usize));
        match runs.iter().find(|(run, _)| run.contains(&depth)) {
            None => assert!(grid.get(cell).is_empty(), "{cell}"),
            Some((run, color)) if depth <= run.start + 1 || depth == run.end - 1 && run.end < 256 => {
                assert_eq!(grid.get(cell), Voxel::color(*color), "{cell}");
            }
            Some(_) => {
                let [red, green, blue] = grid.get(cell).as_color().unwrap();
                assert!(red > green && green > blue, "{cell} is not the colour of earth");
            }
        }
    }
    assert!(grid.chunks().all(|(position, chunk)| position.y > 4 || chunk.as_uniform().is_some()));
}

#[test]
fn a_map_without_a_header_is_64_deep_and_says_when_its_size_is_unusual() {
    let bytes = vxl(32, false, |_, _| vec![(60..64, [9, 9, 9])]);
    let loaded = read(&bytes);
    assert_eq!(only_grid(&loaded.scene).bounds(), Some(CellBox::new([0; 3], [31, 3, 31])));
    assert_warned(&loaded.warnings, "32 × 32");
    assert_refused(&bytes[..bytes.len() - 8], ErrorKind::Damaged, "1023 columns");
}
