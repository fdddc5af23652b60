//! Maps and sprites, in the files' own axes: z points down.

use std::ops::Range;

use super::words;

/// Cells and their colours, sorted by x, then y, then z.
type Voxels<'a> = &'a [([i32; 3], [u8; 3])];

fn bgr([red, green, blue]: [u8; 3]) -> [u8; 4] {
    [blue, green, red, 128]
}

/// `column` gives the solid runs at (x, y) from the top down. Each is coloured on its first cell, and on its last
/// unless it is the final run, which always reaches the floor.
pub fn vxl(side: usize, header: bool, column: impl Fn(usize, usize) -> Vec<(Range<usize>, [u8; 3])>) -> Vec<u8> {
    let mut bytes =
        if header { [words(&[0x0907_2000, side as i32, side as i32]), vec![0; 96]].concat() } else { vec![] };
    for index in 0..side * side {
        let (runs, mut air) = (column(index % side, index / side), 0);
        for (number, (run, color)) in runs.iter().enumerate() {
            let last = number + 1 == runs.len();
            let colors = if last { 1 } else { run.len().min(2) };
            bytes.extend([if last { 0 } else { 1 + colors }, run.start, run.start, air].map(|value| value as u8));
            bytes.extend(bgr(*color).repeat(colors));
            air = run.end;
        }
    }
    bytes
}

fn column_lengths(size: [i32; 3], voxels: Voxels) -> Vec<u16> {
    let mut lengths = vec![0; (size[0] * size[1]) as usize];
    for ([x, y, _], _) in voxels {
        lengths[(x * size[1] + y) as usize] += 1;
    }
    lengths
}

pub fn kv6(size: [i32; 3], voxels: Voxels) -> Vec<u8> {
    let mut bytes = [b"Kvxl", &*words(&size), &[0; 12], &words(&[voxels.len() as i32])].concat();
    for &([.., z], color) in voxels {
        bytes.extend(bgr(color).into_iter().chain((z as u16).to_le_bytes()).chain([63, 0]));
    }
    let lengths = column_lengths(size, voxels);
    bytes
        .extend(lengths.chunks(size[1] as usize).flat_map(|slice| words(&[slice.iter().map(|&n| i32::from(n)).sum()])));
    bytes.extend(lengths.iter().flat_map(|length| length.to_le_bytes()));
    bytes
}

/// Colours have six bits a channel. Every voxel is a slab of its own, and the mip levels are all alike.
pub fn kvx(size: [i32; 3], voxels: Voxels, levels: usize) -> Vec<u8> {
    let (mut palette, mut slabs) = (Vec::new(), Vec::new());
    for &([.., z], color) in voxels {
        let index = palette.iter().position(|&known| known == color).unwrap_or(palette.len());
        palette.resize(palette.len().max(index + 1), color);
        slabs.extend([z as u8, 1, 63, index as u8]);
    }
    let (mut slices, mut columns) = (vec![4 * (size[0] + 1) + 2 * size[0] * (size[1] + 1)], Vec::new());
    for slice in column_lengths(size, voxels).chunks(size[1] as usize) {
        let mut offset = 0;
        for length in [0].iter().chain(slice) {
            offset += 4 * length;
            columns.extend(offset.to_le_bytes());
        }
        slices.push(slices[slices.len() - 1] + i32::from(offset));
    }
    let level = [words(&size), vec![0; 12], words(&slices), columns, slabs].concat();
    palette.resize(256, [0; 3]);
    [[words(&[level.len() as i32]), level].concat().repeat(levels), palette.concat()].concat()
}
