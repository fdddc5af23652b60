//! The solid cells of a chunk as bits.

use crate::world::Chunk;

/// Bit x of `rows[z][y]`.
pub(super) type Rows = [[u16; 16]; 16];

const ROW_BITS: [u16; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768];

/// The cells whose index is not `open`.
pub(super) fn rows_without(open: u16, indices: &[u16; Chunk::VOLUME]) -> Rows {
    let mut rows = Rows::default();
    for (row, cells) in rows.as_flattened_mut().iter_mut().zip(indices.as_chunks::<16>().0) {
        // With masks in place of shifts, the compiler does the whole row at once.
        *row = cells.iter().zip(ROW_BITS).fold(0, |row, (&index, bit)| row | if index == open { 0 } else { bit });
    }
    rows
}

/// Bricks run x fastest and z slowest. The cells within one run x fastest and y slowest.
pub(super) fn brick_masks(rows: &Rows) -> [u64; 64] {
    let mut masks = [0; 64];
    for (brick_z, slices) in rows.as_chunks::<4>().0.iter().enumerate() {
        for y in 0..16 {
            let rows = (0..4).fold(0, |all, z| all | u64::from(slices[z][y]) << (16 * z));
            for brick_x in 0..4 {
                let nibbles = (rows >> (4 * brick_x)) & 0x000F_000F_000F_000F;
                // The product gathers the four nibbles in its top 16 bits.
                let layer = nibbles.wrapping_mul(0x0001_0010_0100_1000) >> 48;
                masks[brick_x + 4 * (y / 4) + 16 * brick_z] |= layer << (16 * (y % 4));
            }
        }
    }
    masks
}
